package io.coord.server.internal.simulation;

import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.storage.HardState;
import io.coord.zab.internal.storage.LogReadResult;
import io.coord.zab.internal.storage.RecoveredState;
import io.coord.zab.internal.storage.SnapshotInfo;
import io.coord.zab.internal.storage.SnapshotSink;
import io.coord.zab.internal.storage.SnapshotSource;
import io.coord.zab.internal.storage.Storage;
import io.coord.zab.internal.storage.StorageStats;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Delegates to real storage and reports each appended batch to the {@link CommittedLogTracker}. */
record RecordingStorage(Storage delegate, CommittedLogTracker committedLog) implements Storage {
    @Override
    public void append(List<EntryBatch> batches, Runnable onSynced) {
        batches.forEach(committedLog::onBatchAppended);
        delegate.append(batches, onSynced);
    }

    @Override
    public RecoveredState getRecoveredState() {
        return delegate.getRecoveredState();
    }

    @Override
    public void truncateAfter(long zxid, Runnable onDone) {
        delegate.truncateAfter(zxid, onDone);
    }

    @Override
    public void saveHardState(HardState hardState, Runnable onDone) {
        delegate.saveHardState(hardState, onDone);
    }

    @Override
    public void read(long afterZxid, int maxBytes, Consumer<LogReadResult> callback) {
        delegate.read(afterZxid, maxBytes, callback);
    }

    @Override
    public SnapshotSink writeSnapshot(long zxid, byte[] metadata) {
        return delegate.writeSnapshot(zxid, metadata);
    }

    @Override
    public Optional<SnapshotInfo> getNewestSnapshot() {
        return delegate.getNewestSnapshot();
    }

    @Override
    public void loadSnapshot(Consumer<ByteBuffer> chunkConsumer, Runnable onLoaded) {
        delegate.loadSnapshot(chunkConsumer, onLoaded);
    }

    @Override
    public SnapshotSource openSnapshot() {
        return delegate.openSnapshot();
    }

    @Override
    public void purgeFiles(long retainedZxid) {
        delegate.purgeFiles(retainedZxid);
    }

    @Override
    public long getUsableBytes() {
        return delegate.getUsableBytes();
    }

    @Override
    public long getBytesSinceSnapshot() {
        return delegate.getBytesSinceSnapshot();
    }

    @Override
    public void recordCommittedZxid(long zxid) {
        delegate.recordCommittedZxid(zxid);
    }

    @Override
    public void quarantine(String reason) {
        delegate.quarantine(reason);
    }

    @Override
    public StorageStats getStats() {
        return delegate.getStats();
    }

    @Override
    public void close() {
        delegate.close();
    }
}
