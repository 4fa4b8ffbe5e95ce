package io.coord.zab.internal.consensus;

import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.message.QuorumMessage.InstallSnapshotChunk;
import io.coord.zab.internal.replicatedlog.LogApplier;
import io.coord.zab.internal.replicatedlog.ReplicatedLog;
import io.coord.zab.internal.replicatedlog.Snapshotter;
import io.coord.zab.internal.storage.SnapshotSink;
import io.coord.zab.internal.storage.Storage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a leader's snapshot to storage as it arrives. The local log and state are unchanged until the last chunk. A partial
 * snapshot outlasts its link and its epoch, so that a later transfer of the same snapshot resumes it.
 */
final class SnapshotReceiver {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotReceiver.class);

    private final int localId;
    private final Storage storage;
    private final ReplicatedLog log;
    private final LogApplier applier;
    private final Snapshotter snapshotter;
    private final Runnable wakeUp;
    private @Nullable SnapshotSink sink;
    private byte[] metadata = new byte[0];
    private long snapshotId;

    /** The stream of the current leader that delivers the snapshot, or 0 if there is none yet. */
    private long streamId;

    /** Increases whenever the partial snapshot is replaced. */
    private int transferCount;

    private int receivedChunkCount;
    private int writtenChunkCount;

    SnapshotReceiver(
            int localId,
            Storage storage,
            ReplicatedLog log,
            LogApplier applier,
            Snapshotter snapshotter,
            Runnable wakeUp) {
        this.localId = localId;
        this.storage = storage;
        this.log = log;
        this.applier = applier;
        this.snapshotter = snapshotter;
        this.wakeUp = wakeUp;
    }

    long getStreamId() {
        return streamId;
    }

    int getWrittenChunkCount() {
        return streamId == 0 ? 0 : writtenChunkCount;
    }

    /** Handles {@code chunk}. Returns false if an earlier chunk is missing. */
    boolean acceptChunk(InstallSnapshotChunk chunk, long bootstrapSnapshotId) {
        if (chunk.streamId() > streamId && chunk.index() == 0) {
            streamId = chunk.streamId();
            if (sink != null && snapshotId != 0 && snapshotId == chunk.snapshotId()) {
                LOG.info(
                        "Member {} resumes the snapshot at zxid {} with chunk {}",
                        localId,
                        Zxid.toString(chunk.zxid()),
                        receivedChunkCount);
            } else {
                beginSnapshot(chunk);
            }
            return true;
        }
        if (chunk.streamId() < streamId || (chunk.streamId() == streamId && chunk.index() < receivedChunkCount)) {
            return true;
        }
        if (sink == null || chunk.streamId() != streamId || chunk.index() != receivedChunkCount) {
            return false;
        }
        receivedChunkCount++;
        if (chunk.last()) {
            finishSnapshot(sink, chunk.zxid(), bootstrapSnapshotId);
        } else {
            int transfer = transferCount;
            sink.writeChunk(chunk.bytes(), () -> {
                if (transfer == transferCount) {
                    writtenChunkCount = chunk.index() + 1;
                    wakeUp.run();
                }
            });
        }
        return true;
    }

    /** Forgets the current leader's stream, and keeps the partial snapshot. */
    void suspend() {
        streamId = 0;
    }

    /** Discards a partial snapshot that the current leader has not resumed. */
    void abortIfSuspended() {
        if (streamId == 0) {
            abort();
        }
    }

    void abort() {
        if (sink != null) {
            sink.abort();
            sink = null;
        }
    }

    private void beginSnapshot(InstallSnapshotChunk firstChunk) {
        LOG.debug(
                "Member {} starts receiving the snapshot at zxid {} (streamId={})",
                localId,
                Zxid.toString(firstChunk.zxid()),
                firstChunk.streamId());
        abort();
        transferCount++;
        snapshotId = firstChunk.snapshotId();
        receivedChunkCount = 1;
        writtenChunkCount = 1;
        metadata = new byte[firstChunk.bytes().remaining()];
        firstChunk.bytes().get(metadata);
        sink = storage.writeSnapshot(firstChunk.zxid(), metadata);
    }

    private void finishSnapshot(SnapshotSink completedSink, long zxid, long bootstrapSnapshotId) {
        // Installing discards the log, and a log that contains zxid may have acknowledged entries after it.
        if (log.hasBootstrapSnapshot(bootstrapSnapshotId) && log.containsZxid(zxid)) {
            LOG.debug(
                    "Member {} discards the received snapshot: its log contains zxid {}", localId, Zxid.toString(zxid));
            abort();
        } else {
            log.checkSnapshotKeepsCommittedEntries(metadata);
            sink = null;
            if (log.getLatestConfig().identity().hasOnlyBootstrapSnapshot()) {
                LOG.warn(
                        "Member {} is replacing its imported data (lastZxid={}) with the leader's snapshot",
                        localId,
                        Zxid.toString(log.getLastZxid()));
            }
            snapshotter.onSnapshotReceived(zxid);
            applier.installSnapshot(completedSink, zxid, metadata);
        }
    }
}
