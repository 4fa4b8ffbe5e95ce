package io.coord.zab.internal.api;

import org.jspecify.annotations.Nullable;

/** Serializes a point-in-time state chunk by chunk, on the event loop, while commands continue to be applied. */
public interface SnapshotWriter {
    /** Returns the next chunk, which the caller then owns, or null after the last. An empty chunk is skipped. */
    byte @Nullable [] nextChunk();

    /** Returns the memory that holds parts of the state which commands changed before they were written. */
    long getBufferedBytes();

    /** Cancels an unfinished snapshot, and releases the resources that preserve the point-in-time state. */
    void abort();
}
