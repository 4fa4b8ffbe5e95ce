package io.coord.zab.internal.consensus;

import java.util.ArrayDeque;

/** A flow control window: the unacknowledged bytes, as entries with increasing keys such as zxids. */
final class InflightWindow {
    private record InflightEntry(long key, long sizeBytes) {}

    private final ArrayDeque<InflightEntry> entries = new ArrayDeque<>();
    private final long capacityBytes;
    private long inflightBytes;
    private long releasedBytes;

    InflightWindow(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    /** Returns true if another entry may be sent. It may have any size, so that a very large entry is never blocked. */
    boolean hasCapacity() {
        return inflightBytes < capacityBytes;
    }

    int getEntryCount() {
        return entries.size();
    }

    /** Returns the bytes released since the last call. */
    long takeReleasedBytes() {
        long byteCount = releasedBytes;
        releasedBytes = 0;
        return byteCount;
    }

    void add(long key, long sizeBytes) {
        entries.add(new InflightEntry(key, sizeBytes));
        inflightBytes += sizeBytes;
    }

    /** Releases the entries up to and including {@code key}. Returns true if there were any. */
    boolean releaseThrough(long key) {
        int previousCount = entries.size();
        while (!entries.isEmpty() && entries.getFirst().key() <= key) {
            long sizeBytes = entries.remove().sizeBytes();
            inflightBytes -= sizeBytes;
            releasedBytes += sizeBytes;
        }
        return entries.size() < previousCount;
    }
}
