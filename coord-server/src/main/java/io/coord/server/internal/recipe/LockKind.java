package io.coord.server.internal.recipe;

/**
 * The rule by which a queue entry is granted.
 *
 * @param marker the text before the sequence number in the entry's name. The locks have Curator's markers.
 * @param permits the number of entries that can be granted together, unless they are readers
 */
public record LockKind(String marker, int permits) {
    public static final LockKind EXCLUSIVE = new LockKind("lock-", 1);
    public static final LockKind READ = new LockKind("__READ__", 1);
    public static final LockKind WRITE = new LockKind("__WRIT__", 1);

    /**
     * Returns the kind of a semaphore's entries.
     *
     * @throws IllegalArgumentException if {@code permits} is less than 1
     */
    public static LockKind ofSemaphore(int permits) {
        if (permits < 1) {
            throw new IllegalArgumentException("permits (" + permits + ") must be at least 1");
        }
        return new LockKind("permit-", permits);
    }
}
