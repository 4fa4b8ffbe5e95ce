package io.coord.server.internal.config;

import io.coord.core.internal.acl.Identity;
import io.coord.server.AuthenticationScheme;
import io.coord.server.ClientCertificates;
import io.coord.server.CoordException;
import io.coord.server.internal.text.TextEscaper;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** The resolved TLS and authentication settings. Reads no files. */
public final class SecurityConfig {
    /** The scheme by which a client names the ensemble that it expects. */
    public static final String ENSEMBLE_SCHEME = "ensemble";

    private static final Set<String> BUILT_IN_SCHEMES = Set.of(
            Identity.WORLD,
            Identity.AUTH,
            Identity.DIGEST,
            Identity.IP,
            Identity.SASL,
            Identity.X509,
            Identity.SUPER.scheme(),
            ENSEMBLE_SCHEME);

    private final ServerConfig config;
    private final AuthPlugins plugins;
    private final String defaultHost;

    /** @param defaultHost the host that the source of {@code secureClientPort} implies for a port without a host */
    SecurityConfig(ServerConfig config, AuthPlugins plugins, String defaultHost) {
        this.config = config;
        this.plugins = plugins;
        this.defaultHost = defaultHost;
    }

    /** Returns the authentication plugins that the application supplied. */
    public AuthPlugins getPlugins() {
        return plugins;
    }

    /** Returns the <em>unresolved</em> listen address for TLS clients, if one is configured. */
    public Optional<InetSocketAddress> getSecureClientAddress() {
        String host = config.get(Settings.SECURE_CLIENT_PORT_ADDRESS).orElse(defaultHost);
        return config.get(Settings.SECURE_CLIENT_PORT).map(port -> InetSocketAddress.createUnresolved(host, port));
    }

    /** Returns whether any client port accepts TLS. */
    public boolean hasClientTls() {
        return getSecureClientAddress().isPresent() || config.get(Settings.CLIENT_PORT_UNIFICATION);
    }

    /** Returns whether connections between members use TLS. */
    public boolean hasPeerTls() {
        return config.get(Settings.SSL_QUORUM) && !config.isStandalone();
    }

    /** Returns whether an {@code authProvider} line selects {@code provider}. */
    public boolean hasAuthProvider(AuthProvider provider) {
        return config.get(Settings.AUTH_PROVIDERS).contains(provider);
    }

    /**
     * Returns the schemes of which a client must authenticate with at least one; empty if authentication is not
     * enforced.
     */
    public List<String> getRequiredSchemes() {
        if (config.get(Settings.REQUIRE_SASL)) {
            return List.of(Identity.SASL);
        }
        return config.get(Settings.ENFORCE_AUTH) ? config.get(Settings.ENFORCE_AUTH_SCHEMES) : List.of();
    }

    /** Returns the schemes that an ACL may use in addition to world, auth, digest and ip. */
    public Set<String> getExtraSchemes() {
        Set<String> schemes = new TreeSet<>();
        if (hasAuthProvider(AuthProvider.SASL) || config.get(Settings.JAAS_FILE).isPresent()) {
            schemes.add(Identity.SASL);
        }
        if (hasAuthProvider(AuthProvider.X509) || hasClientTls()) {
            schemes.add(Identity.X509);
        }
        plugins.schemes().forEach(scheme -> schemes.add(scheme.name()));
        return schemes;
    }

    void validate(Consumer<String> warnings) {
        validatePorts();
        validateStores(Settings.CLIENT_TLS, hasClientTls(), requestsClientCertificates(), warnings);
        if (!config.isStandalone()) {
            validateStores(Settings.PEER_TLS, hasPeerTls(), true, warnings);
            validatePeerAuthentication(warnings);
        }
        validateCustomSchemes();
        validateRequiredSchemes(warnings);
    }

    private boolean requestsClientCertificates() {
        return hasClientTls() && config.get(Settings.CLIENT_AUTH) != ClientCertificates.NONE;
    }

    private void validatePorts() {
        Optional<InetSocketAddress> secureAddress = getSecureClientAddress();
        if (secureAddress.isEmpty()
                && config.get(Settings.SECURE_CLIENT_PORT_ADDRESS).isPresent()) {
            throw new CoordException("secureClientPortAddress is set, but secureClientPort is not");
        }
        if (config.get(Settings.CLIENT_PORT_UNIFICATION)
                && config.getClientAddress().isEmpty()) {
            throw new CoordException("client.portUnification is set, but clientPort is not");
        }
        if (secureAddress.filter(address -> address.getPort() != 0).isPresent()
                && secureAddress.equals(config.getClientAddress())) {
            throw new CoordException(
                    "clientPort and secureClientPort are the same; for plaintext and TLS clients on one"
                            + " port, set client.portUnification and no secureClientPort");
        }
    }

    private void validateStores(
            TlsSettings tls, boolean tlsEnabled, boolean needsTrustStore, Consumer<String> warnings) {
        Setting<?> keyStore = tls.keyStore.location();
        boolean hasKeyStore = config.get(tls.keyStore.location()).isPresent();
        if (!tlsEnabled) {
            if (hasKeyStore) {
                warnings.accept(keyStore + " is set, but TLS is disabled without "
                        + (tls.equals(Settings.PEER_TLS) ? "sslQuorum" : "secureClientPort or client.portUnification"));
            }
        } else if (!hasKeyStore) {
            throw new CoordException("TLS is enabled, but " + keyStore + " is not set");
        } else if (needsTrustStore && config.get(tls.trustStore.location()).isEmpty()) {
            throw new CoordException("TLS requests a certificate from the remote endpoint, but "
                    + tls.trustStore.location() + " is not set");
        }
    }

    private void validatePeerAuthentication(Consumer<String> warnings) {
        boolean hasInlineSecret = config.get(Settings.PEER_SECRET).isPresent();
        boolean hasSecretFile = config.get(Settings.PEER_SECRET_FILE).isPresent();
        if (hasInlineSecret && hasSecretFile) {
            throw new CoordException("set " + Settings.PEER_SECRET + " or " + Settings.PEER_SECRET_FILE + ", not both");
        }
        if (config.isJoining() && !hasInlineSecret && !hasSecretFile && !hasPeerTls()) {
            throw new CoordException(Settings.JOIN
                    + " requires peer credentials, because a seed admits only a member that has them; give every member the same "
                    + Settings.PEER_SECRET + " or " + Settings.PEER_SECRET_FILE + ", or set sslQuorum");
        }
        List.of(Settings.QUORUM_SASL, Settings.QUORUM_SASL_LEARNER, Settings.QUORUM_SASL_SERVER).stream()
                .filter(config::get)
                .findFirst()
                .ifPresent(saslSetting -> {
                    if (!hasInlineSecret && !hasSecretFile && !hasPeerTls()) {
                        throw new CoordException(
                                saslSetting + " requires authenticated peers, but coord does not use SASL"
                                        + " between members; configure every member with the same "
                                        + Settings.PEER_SECRET + " or "
                                        + Settings.PEER_SECRET_FILE + ", or set sslQuorum");
                    }
                });
        if (hasPeerTls() && !config.get(Settings.PEER_TLS.hostnameVerification)) {
            warnings.accept(Settings.PEER_TLS.hostnameVerification
                    + " is false, so a member's certificate is not bound to its id");
        }
    }

    private void validateCustomSchemes() {
        Set<String> usedNames = new TreeSet<>(BUILT_IN_SCHEMES);
        for (AuthenticationScheme scheme : plugins.schemes()) {
            if (scheme.name().isEmpty() || !usedNames.add(scheme.name())) {
                throw new CoordException(
                        "an authentication scheme must have a unique, non-empty name, but its name is '"
                                + TextEscaper.escapeNonPrintable(scheme.name()) + "'");
            }
        }
    }

    private void validateRequiredSchemes(Consumer<String> warnings) {
        if (config.get(Settings.ENFORCE_AUTH) && getRequiredSchemes().isEmpty()) {
            throw new CoordException(
                    Settings.ENFORCE_AUTH + " is set, but " + Settings.ENFORCE_AUTH_SCHEMES + " is not");
        }
        for (String scheme : getRequiredSchemes()) {
            boolean available = switch (scheme) {
                case Identity.IP -> true;
                case Identity.DIGEST -> config.get(Settings.DIGEST_ENABLED);
                case Identity.X509 -> requestsClientCertificates();
                default -> getExtraSchemes().contains(scheme);
            };
            if (!available) {
                throw new CoordException("clients are required to authenticate with "
                        + TextEscaper.escapeNonPrintable(scheme) + ", but that scheme is not configured");
            }
            if (scheme.equals(Identity.IP) || scheme.equals(Identity.DIGEST)) {
                warnings.accept("requiring the " + scheme
                        + " scheme does not restrict access, because any client can obtain such an identity");
            }
        }
    }
}
