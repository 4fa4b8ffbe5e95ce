package io.coord.zab.internal.storage;

import java.util.function.Consumer;

/** A snapshot being read chunk by chunk, used on the event loop. It is pinned until it is closed. */
public interface SnapshotSource extends AutoCloseable {
    /** Returns a random number that identifies the chunks of this snapshot, also across restarts. */
    long getId();

    SnapshotInfo getInfo();

    /**
     * Reads the next chunk into a new array and passes it to {@code onChunk}, or runs {@code onEnd} if none is left.
     * Several calls may be in flight; they complete in order.
     */
    void readChunk(Consumer<byte[]> onChunk, Runnable onEnd);

    /** Unpins the snapshot, so that it can be purged. Calls in flight do not complete. */
    @Override
    void close();
}
