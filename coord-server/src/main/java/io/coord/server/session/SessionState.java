package io.coord.server.session;

/** The state of a session, which determines whether its ephemeral nodes can be relied on. */
public enum SessionState {
    /** A quorum has recently confirmed the session, so it cannot expire for at least one third of its timeout. */
    CONNECTED,
    /** The session may be about to expire, or may have expired. It keeps trying to reach a quorum. */
    IN_DOUBT,
    /** The ensemble has expired the session. Open a new one. */
    EXPIRED,
    /** The session was closed, or its server has stopped. */
    CLOSED;

    /** Returns whether this is a terminal state: {@link #EXPIRED} or {@link #CLOSED}. */
    public boolean isFinal() {
        return this == EXPIRED || this == CLOSED;
    }
}
