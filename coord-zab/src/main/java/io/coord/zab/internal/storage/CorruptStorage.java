package io.coord.zab.internal.storage;

import io.coord.zab.internal.log.EntryBatch;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps corrupt directories locked and unchanged while their member waits for a leader. Until one can resynchronize the
 * member, these files may be the only copy of some writes.
 */
final class CorruptStorage implements Storage {
    private static final Logger LOG = LoggerFactory.getLogger(CorruptStorage.class);

    private final StorageDirectories directories;
    private final StorageTaskRunner taskRunner;
    private final RecoveredState recovered = RecoveredState.ofEmpty(0, RecoveredState.Origin.CORRUPT);

    CorruptStorage(StorageDirectories directories, StorageTaskRunner taskRunner, CorruptionException corruption) {
        this.directories = directories;
        this.taskRunner = taskRunner;
        LOG.error(
                "{}. This member neither votes nor serves, and leaves its files unchanged, until the others have a leader"
                        + " that can resynchronize it. If they cannot elect one, see `coord force-quorum --help`",
                corruption.getMessage());
    }

    @Override
    public RecoveredState getRecoveredState() {
        return recovered;
    }

    @Override
    public void quarantine(String reason) {
        directories.requestQuarantine();
        taskRunner.reportFailure(new StorageException(reason, null));
    }

    @Override
    public void recordCommittedZxid(long zxid) {}

    @Override
    public Optional<SnapshotInfo> getNewestSnapshot() {
        return Optional.empty();
    }

    @Override
    public void purgeFiles(long retainedZxid) {}

    @Override
    public long getUsableBytes() {
        return directories.getUsableBytes();
    }

    @Override
    public long getBytesSinceSnapshot() {
        return 0;
    }

    @Override
    public StorageStats getStats() {
        return new StorageStats(0, 0, 0, 0, 0, 0);
    }

    @Override
    public void close() {
        taskRunner.close(_ -> directories.close());
    }

    @Override
    public void append(List<EntryBatch> batches, Runnable onSynced) {
        throw createUnsupportedException();
    }

    @Override
    public void truncateAfter(long zxid, Runnable onDone) {
        throw createUnsupportedException();
    }

    @Override
    public void saveHardState(HardState hardState, Runnable onDone) {
        throw createUnsupportedException();
    }

    @Override
    public void read(long afterZxid, int maxBytes, Consumer<LogReadResult> callback) {
        throw createUnsupportedException();
    }

    @Override
    public SnapshotSink writeSnapshot(long zxid, byte[] metadata) {
        throw createUnsupportedException();
    }

    @Override
    public void loadSnapshot(Consumer<ByteBuffer> chunkConsumer, Runnable onLoaded) {
        throw createUnsupportedException();
    }

    @Override
    public SnapshotSource openSnapshot() {
        throw createUnsupportedException();
    }

    private IllegalStateException createUnsupportedException() {
        return new IllegalStateException(directories.getDataDirectory() + " is corrupt, and can only be quarantined");
    }
}
