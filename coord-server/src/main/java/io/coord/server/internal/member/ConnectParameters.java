package io.coord.server.internal.member;

import io.coord.core.internal.acl.Identity;
import java.util.List;

/**
 * A client's request to open or resume a session.
 *
 * @param sessionId the session to resume, or 0 for a new session
 * @param timeoutMillis the requested session timeout
 * @param identities the client's identities before it sends any credential
 */
public record ConnectParameters(
        long sessionId, byte[] password, int timeoutMillis, long lastZxidSeen, List<Identity> identities) {}
