package io.coord.zab.internal.storage;

import java.nio.ByteBuffer;

/**
 * A snapshot being written, used on the event loop. End it with {@link #finish}, {@link #install} or {@link #abort};
 * the first two may be called while writes are in flight. A crash before it ends discards it.
 */
public interface SnapshotSink {
    /**
     * Appends the remaining bytes of {@code chunk}. Readers get the same chunks, with the same boundaries.
     *
     * @param onWritten runs when the caller may reuse the buffer. This provides backpressure: keep only a few chunks in
     *     flight.
     */
    void writeChunk(ByteBuffer chunk, Runnable onWritten);

    /**
     * Ends a locally taken snapshot, and purges obsolete files. Its zxid must have been passed to
     * {@link Storage#append}, but need not be synced: the snapshot takes effect only after the log is synced up to it.
     * A snapshot that a newer one or an installation has superseded is discarded, and {@code onDone} still runs.
     */
    void finish(Runnable onDone);

    /**
     * Ends a received snapshot, and atomically replaces the entire log and every other snapshot with it. The log then
     * starts at the snapshot's zxid, and appends may follow immediately.
     */
    void install(Runnable onDone);

    /** Discards the snapshot, unless it has already ended. Writes in flight still complete. */
    void abort();
}
