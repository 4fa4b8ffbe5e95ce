package io.coord.core.internal.command;

import org.jspecify.annotations.Nullable;

/** The watch types, and the wildcard {@link #ANY} for checking or removing watches of all types. */
public enum WatchType {
    CHILDREN,
    DATA,
    PERSISTENT,
    RECURSIVE,
    ANY;

    /**
     * Returns the type with the wire value {@code code} in checkWatches and removeWatches, or null if it is unknown.
     */
    public static @Nullable WatchType of(int code) {
        return switch (code) {
            case 1 -> CHILDREN;
            case 2 -> DATA;
            case 3 -> ANY;
            case 4 -> PERSISTENT;
            case 5 -> RECURSIVE;
            default -> null;
        };
    }
}
