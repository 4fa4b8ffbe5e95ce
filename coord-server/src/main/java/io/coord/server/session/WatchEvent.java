package io.coord.server.session;

/**
 * A notification delivered to a watcher.
 *
 * @param type the event type
 * @param path the path of the affected node; for {@link Type#GAP} and {@link Type#SESSION_ENDED}, the watched path
 */
public record WatchEvent(Type type, String path) {
    /** The event types. */
    public enum Type {
        /** The node was created. */
        CREATED,
        /** The node was deleted. */
        DELETED,
        /** The node's data was set. */
        DATA_CHANGED,
        /** A child of the node was created or deleted. */
        CHILDREN_CHANGED,
        /**
         * A persistent or recursive watch was restored after a reconnect, and may have missed changes. Read the watched
         * nodes again.
         */
        GAP,
        /** The session has expired or was closed, so the watch is removed. */
        SESSION_ENDED
    }
}
