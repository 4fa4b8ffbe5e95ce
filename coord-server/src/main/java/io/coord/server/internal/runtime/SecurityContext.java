package io.coord.server.internal.runtime;

import io.coord.server.internal.client.netty.ClientTls;
import io.coord.server.internal.config.SecretFile;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.peer.PeerSettings;
import io.coord.server.internal.peer.PeerTls;
import io.coord.server.internal.security.AuthExecutor;
import io.coord.server.internal.security.Authenticator;
import io.coord.server.internal.security.SaslService;
import io.coord.server.internal.security.TlsContexts;
import io.netty.handler.ssl.ClientAuth;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A server's keys, secrets and SASL login. They load before any thread or port exists, so a failure leaks nothing. */
final class SecurityContext {
    private static final Logger LOG = LoggerFactory.getLogger(SecurityContext.class);
    private static final long RELOAD_INTERVAL_MILLIS = 1_000;
    private static final int MIN_SAFE_SECRET_LENGTH = 16;

    private final ServerConfig config;
    private final Optional<TlsContexts> clientTls;
    private final Optional<TlsContexts> peerTls;
    private final Optional<String> peerSecret;
    private final Optional<SaslService> sasl;

    SecurityContext(ServerConfig config) {
        this.config = config;
        clientTls = config.getSecurity().hasClientTls()
                ? Optional.of(new TlsContexts(config, Settings.CLIENT_TLS, getClientAuth()))
                : Optional.empty();
        peerTls = config.getSecurity().hasPeerTls()
                ? Optional.of(new TlsContexts(config, Settings.PEER_TLS, ClientAuth.REQUIRE))
                : Optional.empty();
        peerSecret = SecretFile.of(config, Settings.PEER_SECRET_FILE)
                .map(SecurityContext::readSecret)
                .or(() -> config.get(Settings.PEER_SECRET));
        if (peerSecret
                .filter(secret -> secret.length() < MIN_SAFE_SECRET_LENGTH)
                .isPresent()) {
            LOG.warn("The peer secret is short enough to be guessed; use at least 16 random characters");
        }
        sasl = SaslService.start(config);
    }

    PeerSettings applyPeerSecurity(PeerSettings settings) {
        boolean hostnameVerification = config.get(Settings.PEER_TLS.hostnameVerification);
        return settings.withSecret(peerSecret.orElse(null))
                .withTls(peerTls.map(
                                tls -> new PeerTls(tls::getClientContext, tls::getServerContext, hostnameVerification))
                        .orElse(null));
    }

    Authenticator newAuthenticator(ServerThreads threads) {
        return new Authenticator(
                config,
                sasl,
                new AuthExecutor(
                        threads.getAuthExecutor(), ServerThreads.discardAfterShutdown(threads.getEventLoop())));
    }

    /**
     * Returns the TLS configuration of the secure port if {@code securePort}, otherwise of the ordinary client port.
     */
    Optional<ClientTls> newClientTls(ServerThreads threads, boolean securePort) {
        return clientTls
                .filter(_ -> securePort || config.get(Settings.CLIENT_PORT_UNIFICATION))
                .map(tls -> new ClientTls(tls, threads.getHandshakeExecutor(), !securePort));
    }

    /** Reloads the key and trust stores when their files change, until {@code threads} stop. */
    void watchKeyStores(ServerThreads threads) {
        Stream.concat(clientTls.stream(), peerTls.stream())
                .filter(TlsContexts::isReloadEnabled)
                .forEach(tls -> scheduleReload(tls, threads));
    }

    private static void scheduleReload(TlsContexts tls, ServerThreads threads) {
        threads.scheduleBlockingTask(RELOAD_INTERVAL_MILLIS, () -> {
            try {
                tls.reloadIfChanged();
            } finally {
                scheduleReload(tls, threads);
            }
        });
    }

    private ClientAuth getClientAuth() {
        return switch (config.get(Settings.CLIENT_AUTH)) {
            case NEED -> ClientAuth.REQUIRE;
            case WANT -> ClientAuth.OPTIONAL;
            case NONE -> ClientAuth.NONE;
        };
    }

    private static String readSecret(SecretFile file) {
        String secret = file.readText();
        if (secret.isBlank()) {
            throw file.createException("is empty");
        }
        return secret;
    }
}
