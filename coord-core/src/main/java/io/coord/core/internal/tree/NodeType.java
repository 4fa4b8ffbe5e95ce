package io.coord.core.internal.tree;

/**
 * The type of a znode, which determines when it is deleted automatically.
 *
 * @param value the owner session id of an ephemeral node, the TTL in milliseconds of a TTL node, and otherwise 0
 */
public record NodeType(Kind kind, long value) {
    public static final long MAX_TTL_MILLIS = (1L << 40) - 1;
    public static final NodeType PERSISTENT = new NodeType(Kind.PERSISTENT, 0);
    public static final NodeType CONTAINER = new NodeType(Kind.CONTAINER, 0);

    public enum Kind {
        PERSISTENT,
        EPHEMERAL,
        CONTAINER,
        TTL
    }

    public NodeType {
        boolean valid = switch (kind) {
            case PERSISTENT, CONTAINER -> value == 0;
            case EPHEMERAL -> value != 0;
            case TTL -> isValidTtl(value);
        };
        if (!valid) {
            throw new IllegalArgumentException("value " + value + " is invalid for node kind " + kind);
        }
    }

    public static NodeType ephemeral(long sessionId) {
        return new NodeType(Kind.EPHEMERAL, sessionId);
    }

    public static NodeType ttl(long ttlMillis) {
        return new NodeType(Kind.TTL, ttlMillis);
    }

    public static boolean isValidTtl(long ttlMillis) {
        return ttlMillis > 0 && ttlMillis <= MAX_TTL_MILLIS;
    }

    /** Returns the owner session id, or 0 if the node is not ephemeral. */
    public long getEphemeralOwner() {
        return kind == Kind.EPHEMERAL ? value : 0;
    }
}
