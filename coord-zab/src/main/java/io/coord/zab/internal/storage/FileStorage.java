package io.coord.zab.internal.storage;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.log.EntryBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** {@link Storage} in the files of a {@link Disk}. It starts no thread. The formats are in docs/storage.md. */
public final class FileStorage implements Storage {
    private final StorageDirectories directories;
    private final StorageTaskRunner taskRunner;
    private final SegmentedLog log;
    private final LogWriteQueue writeQueue;
    private final SnapshotStore snapshotStore;
    private final RecoveredState recovered;
    private long bytesSinceSnapshot;

    /** At most one write of the commit checkpoint is queued, however slow the disk is. */
    private final AtomicBoolean checkpointQueued = new AtomicBoolean();

    private volatile long committedZxid;

    private FileStorage(
            StorageDirectories directories, StorageTaskRunner taskRunner, Recovery.Result recoveryResult, long seed) {
        this.directories = directories;
        this.taskRunner = taskRunner;
        this.log = recoveryResult.log();
        this.recovered = recoveryResult.recovered();
        this.bytesSinceSnapshot = recoveryResult.bytesSinceSnapshot();
        this.writeQueue = new LogWriteQueue(taskRunner, log, directories, recovered);
        this.snapshotStore = new SnapshotStore(directories, taskRunner, writeQueue, recoveryResult, seed);
    }

    /**
     * Locks the directories and recovers their contents. Blocks, and uses none of the executors. If the files are corrupt
     * and there are peers, the result has the origin {@link RecoveredState.Origin#CORRUPT}.
     *
     * @param random generates the storage id and the checksum salts, which clients must not be able to predict; it is
     *     used here and then on the log executor
     * @param onFailure runs on the event loop, at most once, when the storage fails
     * @throws CorruptionException if files are corrupt and there are no peers to resynchronize from; the files are left
     *     unchanged
     * @throws StorageException if the directories are in use, unwritable, mismatched or of a newer format
     */
    public static Storage open(
            StorageConfig config,
            Disk disk,
            StorageExecutors executors,
            RandomGenerator random,
            Consumer<StorageException> onFailure)
            throws StorageException {
        StorageDirectories directories = new StorageDirectories(config, disk);
        try {
            Recovery.Result recoveryResult = new Recovery(directories, random).recover();
            return new FileStorage(
                    directories, new StorageTaskRunner(executors, onFailure), recoveryResult, random.nextLong());
        } catch (IOException e) {
            if (e instanceof CorruptionException corruption && config.hasPeers()) {
                return new CorruptStorage(directories, new StorageTaskRunner(executors, onFailure), corruption);
            }
            directories.close();
            throw StorageException.of("Cannot open storage", e);
        } catch (RuntimeException | Error e) {
            directories.close();
            throw e;
        }
    }

    @Override
    public RecoveredState getRecoveredState() {
        return recovered;
    }

    @Override
    public void append(List<EntryBatch> batches, Runnable onSynced) {
        writeQueue.append(batches, onSynced);
        for (EntryBatch batch : batches) {
            bytesSinceSnapshot += batch.getEncodedLength();
            snapshotStore.onBytesWritten(batch.getEncodedLength());
        }
    }

    @Override
    public void truncateAfter(long zxid, Runnable onDone) {
        writeQueue.truncateAfter(zxid, onDone);
    }

    @Override
    public void saveHardState(HardState hardState, Runnable onDone) {
        writeQueue.saveHardState(hardState, onDone);
    }

    @Override
    public void read(long afterZxid, int maxBytes, Consumer<LogReadResult> callback) {
        long rewriteCount = writeQueue.getRewriteCount();
        Consumer<LogReadResult> deliverResult = result -> taskRunner.runOnEventLoop(() -> {
            if (writeQueue.getRewriteCount() == rewriteCount) {
                callback.accept(result);
            } else {
                read(afterZxid, maxBytes, callback);
            }
        });
        writeQueue.submitTask(() -> {
            if (afterZxid < log.getLogStartZxid()) {
                deliverResult.accept(new LogReadResult.Purged(log.getLogStartZxid()));
            } else {
                List<Segment.Span> spans = log.findSpansAfter(afterZxid);
                taskRunner.runInBackground(
                        () -> deliverResult.accept(new LogReadResult.Batches(readBatches(spans, afterZxid, maxBytes))));
            }
        });
    }

    @Override
    public SnapshotSink writeSnapshot(long zxid, byte[] metadata) {
        bytesSinceSnapshot = 0;
        return snapshotStore.createSink(zxid, metadata);
    }

    @Override
    public Optional<SnapshotInfo> getNewestSnapshot() {
        return snapshotStore.getNewestSnapshot();
    }

    @Override
    public void loadSnapshot(Consumer<ByteBuffer> chunkConsumer, Runnable onLoaded) {
        snapshotStore.loadNewestSnapshot(chunkConsumer, onLoaded);
    }

    @Override
    public SnapshotSource openSnapshot() {
        return snapshotStore.openSource();
    }

    @Override
    public void recordCommittedZxid(long zxid) {
        // A snapshot needs no checkpoint, and an imported one is not committed until a leader has appended to it.
        if (zxid > Math.max(committedZxid, Math.max(recovered.committedZxid(), recovered.snapshotZxid()))) {
            committedZxid = zxid;
            if (!checkpointQueued.getAndSet(true)) {
                taskRunner.runInBackground(this::writeCommitCheckpoint);
            }
        }
    }

    @Override
    public void quarantine(String reason) {
        directories.requestQuarantine();
        taskRunner.reportFailure(new StorageException(reason, null));
    }

    @Override
    public void purgeFiles(long retainedZxid) {
        snapshotStore.purgeFiles(retainedZxid);
    }

    @Override
    public long getUsableBytes() {
        return directories.getUsableBytes();
    }

    @Override
    public long getBytesSinceSnapshot() {
        return bytesSinceSnapshot;
    }

    @Override
    public StorageStats getStats() {
        return log.getStats();
    }

    @Override
    public void close() {
        taskRunner.close(healthy -> {
            if (healthy) {
                StorageDirectories.closeQuietly(this::writeCommitCheckpoint);
            }
            snapshotStore.close();
            log.close(healthy);
            directories.close();
        });
    }

    private void writeCommitCheckpoint() throws IOException {
        if (checkpointQueued.getAndSet(false)) {
            log.getCheckpoints().writeCommittedZxid(committedZxid);
        }
    }

    private List<EntryBatch> readBatches(List<Segment.Span> spans, long afterZxid, int maxBytes) throws IOException {
        List<EntryBatch> batches = new ArrayList<>();
        long totalBytes = 0;
        for (Segment.Span span : spans) {
            try (LogReader reader = span.openReader(directories.getDisk())) {
                for (EntryBatch batch = reader.readBatch(); batch != null; batch = reader.readBatch()) {
                    if (batch.getLastZxid() > afterZxid) {
                        totalBytes += batch.getEncodedLength();
                        if (totalBytes > maxBytes && !batches.isEmpty()) {
                            return batches;
                        }
                        batches.add(batch.copy());
                    }
                }
            }
        }
        return batches;
    }
}
