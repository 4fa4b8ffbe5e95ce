package io.coord.server.internal.config;

import io.coord.server.internal.config.Setting.Kind;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The TLS settings, which are defined once as {@link Settings#CLIENT_TLS} and once as {@link Settings#PEER_TLS}. */
public final class TlsSettings {
    /**
     * The settings of a key store or trust store.
     *
     * @param passwordPath a file that contains the password; takes precedence over {@code password}
     * @param type the store type in upper case; empty to detect it from the file
     */
    public record StoreSettings(
            Setting<Optional<Path>> location,
            Setting<Optional<String>> password,
            Setting<Optional<Path>> passwordPath,
            Setting<String> type) {
        private static StoreSettings define(String prefix) {
            return new StoreSettings(
                    Settings.defineOptional(prefix + "location", Kind.PATH, ValueParsers::parsePath),
                    Settings.defineOptional(prefix + "password", Kind.SECRET, text -> text),
                    Settings.defineOptional(prefix + "passwordPath", Kind.PATH, ValueParsers::parsePath),
                    Settings.define(prefix + "type", "", text -> text.toUpperCase(Locale.ROOT)));
        }
    }

    /** This member's private key and certificate chain. */
    public final StoreSettings keyStore;
    /** The certificate authorities that are trusted to sign the remote endpoint's certificate. */
    public final StoreSettings trustStore;
    /** The highest protocol version, unless {@link #enabledProtocols} is set. */
    public final Setting<String> protocol;
    /** The enabled protocol versions. */
    public final Setting<List<String>> enabledProtocols;
    /** The enabled cipher suites; empty for the JDK's defaults. */
    public final Setting<List<String>> cipherSuites;
    /** Whether revocation lists are checked. */
    public final Setting<Boolean> crl;
    /** Whether OCSP responders are queried. */
    public final Setting<Boolean> ocsp;
    /** Whether host names are verified against certificates. */
    public final Setting<Boolean> hostnameVerification;
    /** Whether the stores are reloaded when their files change. */
    public final Setting<Boolean> reload;

    TlsSettings(String prefix, String reloadKey) {
        keyStore = StoreSettings.define(prefix + "keyStore.");
        trustStore = StoreSettings.define(prefix + "trustStore.");
        protocol = Settings.define(prefix + "protocol", "TLSv1.3", TlsSettings::parseProtocol);
        enabledProtocols = Settings.define(prefix + "enabledProtocols", List.of(), ValueParsers::parseCommaList);
        cipherSuites = Settings.define(prefix + "ciphersuites", List.of(), ValueParsers::parseCommaList);
        crl = Settings.defineBoolean(prefix + "crl", false);
        ocsp = Settings.defineBoolean(prefix + "ocsp", false);
        hostnameVerification = Settings.defineBoolean(prefix + "hostnameVerification", true);
        reload = Settings.defineBoolean(reloadKey, true);
    }

    private static String parseProtocol(String text) {
        return switch (text) {
            case "TLSv1.2" -> text;
            case "TLSv1.3", "TLS" -> "TLSv1.3";
            default -> throw new IllegalArgumentException("must be TLSv1.3 or TLSv1.2");
        };
    }
}
