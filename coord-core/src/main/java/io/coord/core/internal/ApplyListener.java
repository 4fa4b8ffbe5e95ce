package io.coord.core.internal;

import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.NodePath;

/**
 * Receives the result of each applied command. The state is consistent during every callback, so a callback may read it
 * and remove watchers, but must not apply entries. A command that has no effect triggers no callback.
 */
public interface ApplyListener {
    /** Called when {@code session} is opened or resumed. Any previous connection of the session is now stale. */
    void onSessionBound(Session session, long connectionId);

    /** Called when the connection's attempt to open or resume a session is rejected. */
    void onBindRejected(long connectionId);

    /** Called after the session's next write is applied and its watch events are delivered. */
    void onWriteApplied(Session session, RequestResult result);

    /** Called before {@code session} is closed, while its ephemeral nodes still exist. */
    default void onSessionClosing(Session session) {}

    /** Called after an expired container or TTL node is deleted. */
    default void onExpiredNodeDeleted(NodePath path) {}

    /**
     * Called after {@code session} and its ephemeral nodes are removed. If the client closed the session,
     * {@link #onWriteApplied} is called first.
     */
    void onSessionClosed(Session session, boolean expired);

    /** Called when the session's next write is a reconfig request. The listener, not the state machine, replies. */
    default void onReconfigRequest(Session session, byte[] payload) {}

    /** Called for a membership change step that is not associated with a session. */
    default void onReconfigCommand(byte[] payload) {}
}
