package io.coord.server;

import io.coord.server.internal.config.AuthProvider;
import io.coord.server.internal.config.ServerConfigBuilder;
import io.coord.server.internal.config.Setting;
import io.coord.server.internal.config.Settings;
import java.nio.file.Path;
import javax.security.auth.login.Configuration;

/**
 * Configures client authentication.
 *
 * @see CoordServerBuilder#authentication
 */
public final class AuthenticationBuilder {
    private final ServerConfigBuilder configBuilder;

    AuthenticationBuilder(ServerConfigBuilder configBuilder) {
        this.configBuilder = configBuilder;
    }

    /**
     * Serves only clients that have an identity in at least one of {@code schemes} ({@code enforce.auth.schemes}).
     * Default: no authentication is required.
     */
    public AuthenticationBuilder require(String... schemes) {
        return set(Settings.ENFORCE_AUTH, true).set(Settings.ENFORCE_AUTH_SCHEMES, String.join(",", schemes));
    }

    /** Registers a custom authentication scheme. */
    public AuthenticationBuilder scheme(AuthenticationScheme scheme) {
        configBuilder.updatePlugins(plugins -> plugins.withScheme(scheme));
        return this;
    }

    /**
     * Sets whether a TLS client must present a certificate ({@code ssl.clientAuth}). Default:
     * {@link ClientCertificates#NEED}.
     */
    public AuthenticationBuilder clientCertificates(ClientCertificates mode) {
        return set(Settings.CLIENT_AUTH, mode);
    }

    /**
     * Sets whether a client's certificate must match the IP address that it connects from
     * ({@code ssl.clientHostnameVerification}). Default: false.
     */
    public AuthenticationBuilder verifyClientAddress(boolean verify) {
        return set(Settings.CLIENT_HOSTNAME_VERIFICATION, verify);
    }

    /** Sets the certificate subject, in RFC 2253 format, that bypasses all ACL checks. Default: none. */
    public AuthenticationBuilder x509SuperUser(String subject) {
        return set(Settings.X509_SUPER_USER, subject);
    }

    /** Enables SASL with the JAAS configuration in {@code file}. It applies to this server only, not to the JVM. */
    public AuthenticationBuilder jaas(Path file) {
        return set(Settings.JAAS_FILE, file).addProvider(AuthProvider.SASL);
    }

    /** Enables SASL with an in-memory JAAS {@code configuration}, which takes precedence over a JAAS file. */
    public AuthenticationBuilder jaas(Configuration configuration) {
        configBuilder.updatePlugins(plugins -> plugins.withJaas(configuration));
        return addProvider(AuthProvider.SASL);
    }

    /** Sets the name of this server's section in the JAAS configuration. Default: {@code Server}. */
    public AuthenticationBuilder jaasSection(String name) {
        return set(Settings.JAAS_SECTION, name);
    }

    /**
     * Sets FIPS mode ({@code fips-mode}), which disables the SASL mechanism DIGEST-MD5. Default: true, as in ZooKeeper.
     */
    public AuthenticationBuilder fipsMode(boolean enabled) {
        return set(Settings.FIPS_MODE, enabled);
    }

    /** Adds a SASL user that bypasses all ACL checks. */
    public AuthenticationBuilder saslSuperUser(String name) {
        configBuilder.set(Settings.SASL_SUPER_USERS.getKey() + "." + name, name);
        return this;
    }

    /** Adds the DIGEST-MD5 user {@code super} with {@code password}. That user bypasses all ACL checks. */
    public AuthenticationBuilder saslSuperPassword(String password) {
        return set(Settings.SASL_SUPER_PASSWORD, password);
    }

    /**
     * Sets whether a client whose SASL authentication fails may continue without a SASL identity. It has no effect if
     * SASL is {@linkplain #require required}. Default: false.
     */
    public AuthenticationBuilder allowSaslFailedClients(boolean allow) {
        return set(Settings.ALLOW_SASL_FAILED_CLIENTS, allow);
    }

    /** Sets the {@code auth_to_local} rules that map Kerberos principals to short names. Default: {@code DEFAULT}. */
    public AuthenticationBuilder kerberosRules(String rules) {
        return set(Settings.AUTH_TO_LOCAL, rules);
    }

    /** Sets whether the host component is removed from a Kerberos client's name. Default: false. */
    public AuthenticationBuilder removeHostFromPrincipal(boolean remove) {
        return set(Settings.REMOVE_HOST_FROM_PRINCIPAL, remove);
    }

    /** Sets whether the realm is removed from a Kerberos client's name. Default: false. */
    public AuthenticationBuilder removeRealmFromPrincipal(boolean remove) {
        return set(Settings.REMOVE_REALM_FROM_PRINCIPAL, remove);
    }

    /**
     * Enables the {@code ensemble} scheme, which disconnects a client that expects an ensemble name not in
     * {@code names}.
     */
    public AuthenticationBuilder ensembleNames(String... names) {
        return set(Settings.ENSEMBLE_NAMES, String.join(",", names)).addProvider(AuthProvider.ENSEMBLE);
    }

    private AuthenticationBuilder addProvider(AuthProvider provider) {
        configBuilder.set(Settings.AUTH_PROVIDERS.getKey() + "." + provider, provider.getClassName());
        return this;
    }

    private AuthenticationBuilder set(Setting<?> setting, Object value) {
        configBuilder.set(setting.getKey(), value.toString());
        return this;
    }
}
