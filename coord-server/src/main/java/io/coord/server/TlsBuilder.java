package io.coord.server;

import io.coord.server.internal.config.ServerConfigBuilder;
import io.coord.server.internal.config.Setting;
import io.coord.server.internal.config.TlsSettings;
import java.nio.file.Path;

/**
 * Configures TLS for client or peer connections. A key store or trust store is a JKS, PKCS12 or PEM file.
 *
 * @see CoordServerBuilder#clientTls
 * @see CoordServerBuilder#peerTls
 */
public final class TlsBuilder {
    private final ServerConfigBuilder configBuilder;
    private final TlsSettings settings;

    TlsBuilder(ServerConfigBuilder configBuilder, TlsSettings settings) {
        this.configBuilder = configBuilder;
        this.settings = settings;
    }

    /**
     * Sets the key store, which contains this member's private key and certificate chain. {@code password} may be
     * empty.
     */
    public TlsBuilder keyStore(Path file, String password) {
        return set(settings.keyStore.location(), file).set(settings.keyStore.password(), password);
    }

    /** Like {@link #keyStore(Path, String)}, but reads the password from {@code passwordFile}. */
    public TlsBuilder keyStore(Path file, Path passwordFile) {
        return set(settings.keyStore.location(), file).set(settings.keyStore.passwordPath(), passwordFile);
    }

    /**
     * Sets the key store's format: {@code PEM} or a {@link java.security.KeyStore} type. Default: detected from the
     * file.
     */
    public TlsBuilder keyStoreType(String type) {
        return set(settings.keyStore.type(), type);
    }

    /** Sets the trust store, which contains the certificate authorities for validating remote certificates. */
    public TlsBuilder trustStore(Path file, String password) {
        return set(settings.trustStore.location(), file).set(settings.trustStore.password(), password);
    }

    /** Like {@link #trustStore(Path, String)}, but reads the password from {@code passwordFile}. */
    public TlsBuilder trustStore(Path file, Path passwordFile) {
        return set(settings.trustStore.location(), file).set(settings.trustStore.passwordPath(), passwordFile);
    }

    /** Sets the trust store's format, as for {@link #keyStoreType}. Default: detected from the file. */
    public TlsBuilder trustStoreType(String type) {
        return set(settings.trustStore.type(), type);
    }

    /** Sets the enabled TLS protocol versions. Default: TLSv1.3 and TLSv1.2. */
    public TlsBuilder protocols(String... protocols) {
        return set(settings.enabledProtocols, String.join(",", protocols));
    }

    /** Sets the enabled cipher suites. Default: the JDK's default suites. */
    public TlsBuilder cipherSuites(String... suites) {
        return set(settings.cipherSuites, String.join(",", suites));
    }

    /**
     * Sets whether a remote certificate is checked against the revocation lists (CRLs) that it references. Default:
     * false.
     */
    public TlsBuilder checkRevocationLists(boolean enabled) {
        return set(settings.crl, enabled);
    }

    /** Sets whether a remote certificate is checked with the OCSP responder that it references. Default: false. */
    public TlsBuilder checkOcsp(boolean enabled) {
        return set(settings.ocsp, enabled);
    }

    /**
     * Sets whether a peer's certificate must match its configured host. Default: true. For client TLS, false overrides
     * {@link AuthenticationBuilder#verifyClientAddress}.
     */
    public TlsBuilder hostnameVerification(boolean verify) {
        return set(settings.hostnameVerification, verify);
    }

    /** Sets whether the key store and trust store are reloaded when their files change. Default: true. */
    public TlsBuilder reload(boolean reload) {
        return set(settings.reload, reload);
    }

    private TlsBuilder set(Setting<?> setting, Object value) {
        configBuilder.set(setting.getKey(), value.toString());
        return this;
    }
}
