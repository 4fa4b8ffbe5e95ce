package io.coord.core.internal.command;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The type of a new znode, and whether a sequence number is appended to its name. */
public enum NodeCreateMode {
    PERSISTENT(0),
    EPHEMERAL(1),
    PERSISTENT_SEQUENTIAL(2),
    EPHEMERAL_SEQUENTIAL(3),
    CONTAINER(4),
    TTL(5),
    TTL_SEQUENTIAL(6);

    private static final List<NodeCreateMode> BY_FLAGS = List.of(values());

    private final int flags;

    NodeCreateMode(int flags) {
        this.flags = flags;
    }

    /** Returns the mode with the wire value {@code flags}, or null if it is unknown. */
    public static @Nullable NodeCreateMode of(int flags) {
        return flags >= 0 && flags < BY_FLAGS.size() ? BY_FLAGS.get(flags) : null;
    }

    /** Returns the wire value. */
    public int getFlags() {
        return flags;
    }

    public boolean isSequential() {
        return this == PERSISTENT_SEQUENTIAL || this == EPHEMERAL_SEQUENTIAL || this == TTL_SEQUENTIAL;
    }

    public boolean isEphemeral() {
        return this == EPHEMERAL || this == EPHEMERAL_SEQUENTIAL;
    }

    public boolean hasTtl() {
        return this == TTL || this == TTL_SEQUENTIAL;
    }
}
