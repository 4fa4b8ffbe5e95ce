package io.coord.server.internal.security;

import javax.security.sasl.SaslException;
import javax.security.sasl.SaslServer;
import org.jspecify.annotations.Nullable;

/**
 * A thread-safe SASL mechanism. Its servers use the authenticated name as the authorization id, and ignore any other
 * authorization id that the client requests.
 */
interface SaslMechanism {
    SaslServer newServer() throws SaslException;

    default byte @Nullable [] evaluateResponse(SaslServer server, byte[] token) throws SaslException {
        return server.evaluateResponse(token);
    }
}
