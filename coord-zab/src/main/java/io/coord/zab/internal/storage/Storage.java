package io.coord.zab.internal.storage;

import io.coord.zab.internal.log.EntryBatch;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A member's durable state: its hard state, its log and its snapshots.
 *
 * <p>Call every method on the event loop. None blocks, except {@link #close()}. Callbacks run on the event loop unless
 * stated otherwise, and never inside the call that registered them.
 *
 * <p>The changes ({@link #append}, {@link #truncateAfter}, {@link #saveHardState} and {@link SnapshotSink#install})
 * become durable and complete in call order: a crash preserves a prefix of them, which includes every completed one.
 * Reads and local snapshots run concurrently with the changes and never delay an append.
 *
 * <p>A failed write or sync, or corruption detected by a read, is reported once to the failure callback passed at
 * opening. After that no operation completes and calls have no effect: close the storage, and reopen it to recover.
 */
public interface Storage extends AutoCloseable {
    /** Returns the state that was on disk at opening. All of it is durable. */
    RecoveredState getRecoveredState();

    /**
     * Appends {@code batches}. Waiting appends share one write and one sync (group commit). The list is copied; an
     * empty list acts as a write barrier that completes after every earlier change. The caller bounds the bytes in
     * flight.
     *
     * @throws IllegalArgumentException if a batch's {@code prevZxid} is not the last zxid of the log after all earlier
     *     changes
     */
    void append(List<EntryBatch> batches, Runnable onSynced);

    /**
     * Removes every batch after {@code zxid}, which must be the last zxid of a batch or the start of the log.
     *
     * @throws IllegalArgumentException if {@code zxid} is past the end of the log or before the newest snapshot
     */
    void truncateAfter(long zxid, Runnable onDone);

    /** Replaces the hard state. */
    void saveHardState(HardState hardState, Runnable onDone);

    /**
     * Reads the batches that end after {@code afterZxid}, up to an encoded size of {@code maxBytes}, but at least one
     * if there is one. The read sees every change requested before it. It restarts if a truncation or an installation
     * is requested while it runs, so the result is always consistent with the log at the time of the callback.
     */
    void read(long afterZxid, int maxBytes, Consumer<LogReadResult> callback);

    /**
     * Starts a local or received snapshot of the state at {@code zxid}. Several may be in progress.
     *
     * @param metadata opaque bytes that are returned in {@link SnapshotInfo}
     */
    SnapshotSink writeSnapshot(long zxid, byte[] metadata);

    /** Returns the newest snapshot whose {@code finish} or {@code install} has completed, or else the recovered one. */
    Optional<SnapshotInfo> getNewestSnapshot();

    /**
     * Passes each chunk of {@link #getNewestSnapshot()} to {@code chunkConsumer}, validated and in order, <em>on the
     * background executor</em>, and then runs {@code onLoaded} on the event loop. Each buffer is backed by an array and
     * is valid only during the call. An exception from {@code chunkConsumer} fails the storage.
     *
     * @throws IllegalStateException if there is no snapshot, or an installation is in progress
     */
    void loadSnapshot(Consumer<ByteBuffer> chunkConsumer, Runnable onLoaded);

    /**
     * Opens {@link #getNewestSnapshot()} for a transfer. Until the source is closed, neither the snapshot nor the log
     * after it is purged.
     *
     * @throws IllegalStateException if there is no snapshot, or an installation is in progress
     */
    SnapshotSource openSnapshot();

    /**
     * Deletes the files that are no longer needed, and measures the free space. Call it about once a second.
     *
     * @param retainedZxid the log after this zxid is kept from now on, unless the volume is short of space
     */
    void purgeFiles(long retainedZxid);

    /** Returns the free space as last measured, which happens at every purge and after each MiB or so written. */
    long getUsableBytes();

    /**
     * Returns the encoded size of the batches appended since a snapshot was last started, or since the recovered one.
     */
    long getBytesSinceSnapshot();

    /**
     * Records, lazily and without a sync, that {@code zxid} is committed. It must be synced in this log. Recovery treats
     * a log that ends before it as corrupt, and a backup ends there.
     */
    void recordCommittedZxid(long zxid);

    /**
     * Fails the storage with {@code reason}, and makes {@link #close} move its files to a quarantine directory, so that
     * it reopens empty.
     */
    void quarantine(String reason);

    /** Returns sizes and timings as of the last completed disk operation. Thread-safe. */
    StorageStats getStats();

    /**
     * Waits for the disk operation in progress, discards the queued ones, and releases the files and locks. No
     * operation completes afterwards. It may be called from any thread, and uses none of the executors.
     */
    @Override
    void close();
}
