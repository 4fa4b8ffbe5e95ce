package io.coord.server.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.core.internal.acl.Identity;
import io.coord.server.AuthenticationScheme;
import io.coord.server.internal.config.AuthProvider;
import io.coord.server.internal.config.SecurityConfig;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.security.AuthResult.Accepted;
import io.coord.server.internal.text.TextEscaper;
import java.security.MessageDigest;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import javax.naming.InvalidNameException;
import org.jspecify.annotations.Nullable;

/**
 * Authenticates clients with a server's schemes. It is called on the event loop and delivers its results there,
 * possibly asynchronously.
 */
public final class Authenticator {
    private final ServerConfig config;
    private final Optional<SaslService> saslService;
    private final AuthExecutor authExecutor;
    private final Map<String, AuthenticationScheme> customSchemes;
    private final List<String> requiredSchemes;

    /** Creates an authenticator without SASL that checks credentials on the calling thread. */
    public Authenticator(ServerConfig config) {
        this(config, Optional.empty(), AuthExecutor.INLINE);
    }

    public Authenticator(ServerConfig config, Optional<SaslService> saslService, AuthExecutor authExecutor) {
        this.config = config;
        this.saslService = saslService;
        this.authExecutor = authExecutor;
        customSchemes = config.getSecurity().getPlugins().schemes().stream()
                .collect(Collectors.toMap(AuthenticationScheme::name, Function.identity()));
        requiredSchemes = config.getSecurity().getRequiredSchemes();
    }

    /** Returns the identities that {@code client} has from its IP address and its certificate. */
    public List<Identity> getConnectionIdentities(ClientEndpoint client) {
        List<Identity> identities = new ArrayList<>(List.of(new Identity(Identity.IP, client.getHostAddress())));
        if (authenticateX509(client.certificate()) instanceof Accepted accepted) {
            identities.addAll(accepted.identities());
        }
        return identities;
    }

    /**
     * Returns false if client host name verification is enabled and the client's certificate does not match its
     * address.
     */
    public boolean isAddressPermitted(ClientEndpoint client) {
        X509Certificate certificate = client.certificate();
        if (certificate == null
                || !config.get(Settings.CLIENT_HOSTNAME_VERIFICATION)
                || !config.get(Settings.CLIENT_TLS.hostnameVerification)) {
            return true;
        }
        try {
            return CertificateHosts.of(certificate).stream()
                    .anyMatch(name -> CertificateHosts.matches(name, client.getHostAddress()));
        } catch (CertificateParsingException | InvalidNameException e) {
            return false;
        }
    }

    /** Returns whether {@code identities} include one of a required scheme, or no scheme is required. */
    public boolean hasRequiredIdentity(List<Identity> identities) {
        return requiredSchemes.isEmpty()
                || identities.stream().anyMatch(identity -> requiredSchemes.contains(identity.scheme()));
    }

    public boolean requiresSasl() {
        return requiredSchemes.contains(Identity.SASL);
    }

    /** Checks the {@code credentials} of an auth packet, and passes the result to {@code callback}. */
    public void authenticate(String scheme, byte[] credentials, ClientEndpoint client, Consumer<AuthResult> callback) {
        AuthenticationScheme customScheme = customSchemes.get(scheme);
        if (customScheme == null) {
            callback.accept(authenticateBuiltIn(scheme, credentials, client));
            return;
        }
        authExecutor.submitCheck(
                credentials,
                () -> {
                    List<Identity> identities = customScheme.authenticate(credentials, client.address()).stream()
                            .map(id -> new Identity(scheme, id))
                            .sorted()
                            .toList();
                    return identities.isEmpty()
                            ? new AuthResult.Rejected("the " + TextEscaper.escapeNonPrintable(scheme)
                                    + " scheme rejected the credentials")
                            : new Accepted(identities, null);
                },
                callback);
    }

    /** Returns a new SASL exchange for one connection. */
    public SaslExchange newSaslExchange() {
        boolean allowFailedClients = config.get(Settings.ALLOW_SASL_FAILED_CLIENTS) && !requiresSasl();
        return new SaslExchange(saslService, authExecutor, allowFailedClients);
    }

    private AuthResult authenticateBuiltIn(String scheme, byte[] credentials, ClientEndpoint client) {
        if (scheme.equals(Identity.IP)) {
            return Accepted.EMPTY;
        }
        if (scheme.equals(Identity.DIGEST) && config.get(Settings.DIGEST_ENABLED)) {
            return authenticateDigest(credentials);
        }
        if (scheme.equals(Identity.X509)) {
            return authenticateX509(client.certificate());
        }
        if (scheme.equals(SecurityConfig.ENSEMBLE_SCHEME)
                && config.getSecurity().hasAuthProvider(AuthProvider.ENSEMBLE)) {
            return checkEnsembleName(new String(credentials, UTF_8));
        }
        // Omit the scheme name: a client that swaps its arguments sends its password in that field.
        return new AuthResult.Rejected("the auth packet's scheme is unknown, disabled or does not accept auth packets");
    }

    /** Returns the identities for digest {@code credentials}, or none if that scheme is disabled. Thread-safe. */
    public List<Identity> getDigestIdentities(byte[] credentials) {
        return config.get(Settings.DIGEST_ENABLED) && authenticateDigest(credentials) instanceof Accepted accepted
                ? accepted.identities()
                : List.of();
    }

    private AuthResult authenticateDigest(byte[] credentials) {
        Identity identity = Identity.fromDigestCredentials(credentials, config.get(Settings.DIGEST_ALG));
        boolean isSuperUser = config.get(Settings.SUPER_DIGEST)
                .filter(superDigest -> MessageDigest.isEqual(
                        superDigest.getBytes(UTF_8), identity.id().getBytes(UTF_8)))
                .isPresent();
        return Accepted.of(identity, isSuperUser, null);
    }

    private AuthResult authenticateX509(@Nullable X509Certificate certificate) {
        if (certificate == null) {
            return new AuthResult.Rejected("the x509 scheme requires a client certificate");
        }
        String subject = certificate.getSubjectX500Principal().getName();
        boolean isSuperUser = !subject.isEmpty() && subject.equals(config.get(Settings.X509_SUPER_USER));
        return Accepted.of(new Identity(Identity.X509, subject), isSuperUser, null);
    }

    private AuthResult checkEnsembleName(String expectedName) {
        List<String> ensembleNames = config.get(Settings.ENSEMBLE_NAMES);
        return expectedName.isEmpty() || ensembleNames.isEmpty() || ensembleNames.contains(expectedName)
                ? Accepted.EMPTY
                : new AuthResult.Dropped("the client expects an ensemble name that is not in ensembleAuthName");
    }
}
