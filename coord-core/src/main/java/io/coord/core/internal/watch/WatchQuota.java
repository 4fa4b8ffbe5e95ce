package io.coord.core.internal.watch;

/** Tracks the count and the memory usage of watches, and limits both. */
public final class WatchQuota {
    /** The heap size of a watch excluding its path bytes: two table entries and an array header. */
    private static final int OVERHEAD_BYTES = 128;

    private final int maxWatches;
    private final long maxBytes;
    private int watchCount;
    private long usedBytes;

    public WatchQuota(int maxWatches, long maxBytes) {
        this.maxWatches = maxWatches;
        this.maxBytes = maxBytes;
    }

    static long getWatchBytes(byte[] path) {
        return OVERHEAD_BYTES + (long) path.length;
    }

    int getWatchCount() {
        return watchCount;
    }

    long getUsedBytes() {
        return usedBytes;
    }

    boolean canAcquire(byte[] path) {
        return watchCount < maxWatches && usedBytes + getWatchBytes(path) <= maxBytes;
    }

    void acquire(byte[] path) {
        watchCount++;
        usedBytes += getWatchBytes(path);
    }

    void release(byte[] path) {
        watchCount--;
        usedBytes -= getWatchBytes(path);
    }
}
