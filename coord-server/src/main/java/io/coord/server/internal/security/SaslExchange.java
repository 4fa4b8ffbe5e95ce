package io.coord.server.internal.security;

import io.coord.core.internal.acl.Identity;
import io.coord.server.internal.security.AuthResult.Accepted;
import io.coord.server.internal.text.TextEscaper;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javax.security.sasl.SaslException;
import javax.security.sasl.SaslServer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The SASL exchange of one connection. The caller passes a token only after it has the previous token's result. */
public final class SaslExchange {
    private static final Logger LOG = LoggerFactory.getLogger(SaslExchange.class);
    private static final int MAX_REASON_CHARACTERS = 300;

    private final Optional<SaslService> saslService;
    private final AuthExecutor authExecutor;
    private final boolean allowFailedClients;

    /** The server between two tokens. Null while a worker thread evaluates a token and therefore owns the server. */
    private @Nullable SaslServer incompleteServer;

    private boolean closed;

    SaslExchange(Optional<SaslService> saslService, AuthExecutor authExecutor, boolean allowFailedClients) {
        this.saslService = saslService;
        this.authExecutor = authExecutor;
        this.allowFailedClients = allowFailedClients;
    }

    public void processToken(byte[] token, Consumer<AuthResult> callback) {
        if (saslService.isPresent()) {
            authExecutor.submitCheck(token, () -> evaluateToken(saslService.get(), token), callback);
        } else {
            // A reply without a token tells the client that this server does not support SASL.
            callback.accept(Accepted.EMPTY);
        }
    }

    /** Disposes an incomplete exchange, now or when the running evaluation ends. Call it when the connection closes. */
    public synchronized void close() {
        closed = true;
        dispose(takeIncompleteServer());
    }

    private AuthResult evaluateToken(SaslService service, byte[] token) {
        SaslServer server = takeIncompleteServer();
        boolean retained = false;
        try {
            server = server == null ? service.getMechanism().newServer() : server;
            byte[] challenge = service.getMechanism().evaluateResponse(server, token);
            if (!server.isComplete()) {
                retained = retainUnlessClosed(server);
                return new Accepted(List.of(), challenge);
            }
            String authorizationId = server.getAuthorizationID();
            return Accepted.of(
                    new Identity(Identity.SASL, authorizationId),
                    service.getSuperUsers().contains(authorizationId),
                    challenge);
        } catch (SaslException | RuntimeException e) {
            return allowFailedClients
                    ? Accepted.EMPTY
                    : new AuthResult.Rejected("SASL authentication failed: " + describeFailure(e));
        } finally {
            if (!retained) {
                dispose(server);
            }
        }
    }

    private synchronized @Nullable SaslServer takeIncompleteServer() {
        SaslServer server = incompleteServer;
        incompleteServer = null;
        return server;
    }

    private synchronized boolean retainUnlessClosed(SaslServer server) {
        if (!closed) {
            incompleteServer = server;
        }
        return !closed;
    }

    private static void dispose(@Nullable SaslServer server) {
        if (server != null) {
            try {
                server.dispose();
            } catch (SaslException | RuntimeException e) {
                LOG.debug("Cannot dispose a SaslServer", e);
            }
        }
    }

    /** Truncates and escapes the JDK's message, which quotes client input: never a password, but possibly long. */
    private static String describeFailure(Exception e) {
        String text = e.getCause() == null ? String.valueOf(e.getMessage()) : e.getMessage() + ": " + e.getCause();
        return TextEscaper.truncateAndEscape(text, MAX_REASON_CHARACTERS);
    }
}
