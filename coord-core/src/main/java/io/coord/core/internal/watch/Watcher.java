package io.coord.core.internal.watch;

import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.NodePath;

/** A client connection to this member. Watchers are compared by reference identity. */
public interface Watcher {
    /** The zxid of an event for a change that occurred while the client was disconnected. */
    long MISSED_EVENT_ZXID = -1;

    /** Returns the session whose identities authorize this connection's reads and watch events. */
    Session session();

    /**
     * Receives a watch event. It is called during an apply or a read, so it must not throw, and may only read
     * from the state machine without setting a watch. All watchers of one change receive the same {@code path} instance.
     */
    void onEvent(EventType type, NodePath path, long zxid);

    /** Called during another watcher's read, when the watch limit has removed all watches of this one. It must disconnect. */
    default void onEvicted() {}

    /**
     * Returns true if this watcher keeps a copy of the nodes under its recursive watches. It then also gets the events of
     * nodes that it may not read, and a {@link EventType#DATA_CHANGED} event for a new ACL.
     */
    default boolean isMirror() {
        return false;
    }
}
