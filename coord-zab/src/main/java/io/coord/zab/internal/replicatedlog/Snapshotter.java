package io.coord.zab.internal.replicatedlog;

import io.coord.zab.internal.api.SnapshotWriter;
import io.coord.zab.internal.api.StateMachine;
import io.coord.zab.internal.membership.QuorumConfigCodec;
import io.coord.zab.internal.storage.SnapshotInfo;
import io.coord.zab.internal.storage.SnapshotSink;
import io.coord.zab.internal.storage.SnapshotSource;
import io.coord.zab.internal.storage.Storage;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Decides when to take a snapshot, and writes it from the state machine to storage, one chunk per iteration. */
public final class Snapshotter {
    private static final int MAX_CHUNKS_IN_FLIGHT = 4;

    /** The most that a small volume shortens the log between two snapshots. */
    private static final int MAX_LOG_BYTES_DIVISOR = 16;

    private record ActiveSnapshot(long zxid, SnapshotWriter writer, SnapshotSink sink) {}

    private final ReplicatedLog log;
    private final LogApplier applier;
    private final Storage storage;
    private final StateMachine stateMachine;
    private final ProtocolLimits limits;

    private @Nullable ActiveSnapshot activeSnapshot;
    private int chunksInFlight;
    private long lastConfirmedZxid;
    private long spareBytesAtStart;
    private int ticksSinceChunkWritten;
    private boolean allChunksWritten;
    private boolean finishing;
    private boolean snapshotRequested;

    /** The zxid of the newest snapshot that was started, recovered or received. */
    private long newestZxid;

    /** The zxid of a durable snapshot that has not been reported yet, or 0. */
    private long unreportedZxid;

    public Snapshotter(
            ReplicatedLog log, LogApplier applier, Storage storage, StateMachine stateMachine, ProtocolLimits limits) {
        this.log = log;
        this.applier = applier;
        this.storage = storage;
        this.stateMachine = stateMachine;
        this.limits = limits;
        newestZxid = storage.getRecoveredState().snapshotZxid();
    }

    /** Requests a snapshot of all applied entries. Returns false if one exists or is being written. */
    public boolean requestSnapshot() {
        snapshotRequested = !applier.isLoadingSnapshot() && applier.getAppliedZxid() > newestZxid;
        return snapshotRequested;
    }

    public Optional<SnapshotInfo> getNewestSnapshot() {
        return storage.getNewestSnapshot();
    }

    public long estimateSnapshotBytes() {
        return stateMachine.estimateSnapshotBytes();
    }

    /**
     * Opens the newest durable snapshot if it includes {@code zxid}. Otherwise returns empty, and requests such a
     * snapshot once that zxid is applied.
     */
    public Optional<SnapshotSource> openSnapshotIncluding(long zxid) {
        if (newestZxid < zxid && applier.getAppliedZxid() >= zxid) {
            requestSnapshot();
        }
        return storage.getNewestSnapshot().filter(info -> info.zxid() >= zxid).map(_ -> storage.openSnapshot());
    }

    /** Aborts any local snapshot, because the snapshot at {@code zxid} was received from the leader. */
    public void onSnapshotReceived(long zxid) {
        abort();
        snapshotRequested = false;
        lastConfirmedZxid = 0;
        newestZxid = zxid;
    }

    /** Counts a tick, and remembers {@code confirmedZxid}, which stays confirmed when the other members are lost. */
    public void tick(long confirmedZxid) {
        lastConfirmedZxid = Math.max(lastConfirmedZxid, Math.min(confirmedZxid, applier.getDigestZxid()));
        ticksSinceChunkWritten = Math.min(ticksSinceChunkWritten + 1, limits.slowPeerTimeoutTicks());
    }

    /** Returns true if applying further entries must wait, because the snapshot in progress buffers too much state. */
    public boolean isBacklogged() {
        return activeSnapshot != null && activeSnapshot.writer().getBufferedBytes() > limits.maxUnappliedCacheBytes();
    }

    /** Returns true if a snapshot is advancing, and the log must grow slowly until that has freed some space. */
    public boolean isShortOfSpace() {
        return (activeSnapshot != null || finishing)
                && ticksSinceChunkWritten < limits.slowPeerTimeoutTicks()
                && storage.getBytesSinceSnapshot() + 2L * limits.windowBytes() > spareBytesAtStart / 2;
    }

    public void abort() {
        ActiveSnapshot abortedSnapshot = activeSnapshot;
        activeSnapshot = null;
        if (abortedSnapshot != null) {
            abortedSnapshot.sink().abort();
            abortedSnapshot.writer().abort();
        }
    }

    /**
     * Starts a snapshot if one is due, and writes at most one chunk.
     *
     * @param confirmedZxid the zxid up to which other members have confirmed this member's digest. A later snapshot is
     *     not finished yet: a member that installed it would side with a state that may have diverged
     * @param wakeUp runs when work that was waiting for the disk can continue
     * @param onSnapshotTaken receives the zxid of each snapshot that has become durable
     * @return true if more work can be done immediately
     */
    public boolean advance(LongSupplier confirmedZxid, Runnable wakeUp, LongConsumer onSnapshotTaken) {
        if (unreportedZxid != 0) {
            long zxid = unreportedZxid;
            unreportedZxid = 0;
            onSnapshotTaken.accept(zxid);
        }
        if (activeSnapshot == null && isSnapshotDue()) {
            snapshotRequested = false;
            allChunksWritten = false;
            spareBytesAtStart = getSpareBytes();
            ticksSinceChunkWritten = 0;
            newestZxid = applier.getAppliedZxid();
            byte[] metadata = QuorumConfigCodec.encode(applier.getAppliedConfig());
            activeSnapshot = new ActiveSnapshot(
                    newestZxid, stateMachine.beginSnapshot(), storage.writeSnapshot(newestZxid, metadata));
        }
        if (activeSnapshot != null && canWriteChunk()) {
            writeChunk(activeSnapshot, wakeUp);
        }
        if (activeSnapshot != null
                && allChunksWritten
                && Math.max(lastConfirmedZxid, confirmedZxid.getAsLong()) >= activeSnapshot.zxid()) {
            finishSnapshot(activeSnapshot, wakeUp);
        }
        return activeSnapshot != null && canWriteChunk();
    }

    private boolean canWriteChunk() {
        return !allChunksWritten && chunksInFlight < MAX_CHUNKS_IN_FLIGHT;
    }

    private boolean isSnapshotDue() {
        if (finishing || applier.isLoadingSnapshot() || applier.getAppliedZxid() <= newestZxid) {
            return false;
        }
        // A snapshot that cannot fit would only fail the storage. The purge after the last one may not have run yet.
        if (getSpareBytes() < 0) {
            return false;
        }
        long logBytes = storage.getBytesSinceSnapshot();
        long minLogBytes = limits.config().snapshotLogBytes();
        if (snapshotRequested || logBytes < minLogBytes / MAX_LOG_BYTES_DIVISOR) {
            return snapshotRequested;
        }
        // Only a snapshot frees the log's space, so it starts while half of the spare space is left.
        if (getSpareBytes() <= logBytes) {
            return true;
        }
        // Waiting until the log is as large as the last snapshot bounds write amplification.
        long thresholdBytes = Math.max(
                minLogBytes,
                storage.getNewestSnapshot().map(SnapshotInfo::sizeBytes).orElse(0L));
        // A snapshot taken during replay would include few entries, so the threshold doubles while applying lags.
        return applier.getAppliedZxid() == log.getCommittedZxid()
                ? logBytes >= thresholdBytes
                : logBytes / 2 >= thresholdBytes;
    }

    /** Returns the free space that another snapshot would leave. */
    private long getSpareBytes() {
        return storage.getUsableBytes() - estimateSnapshotBytes();
    }

    private void writeChunk(ActiveSnapshot snapshot, Runnable wakeUp) {
        byte[] chunk = snapshot.writer().nextChunk();
        if (chunk == null) {
            allChunksWritten = true;
        } else if (chunk.length > 0) {
            chunksInFlight++;
            snapshot.sink().writeChunk(ByteBuffer.wrap(chunk), () -> {
                chunksInFlight--;
                ticksSinceChunkWritten = 0;
                wakeUp.run();
            });
        }
    }

    private void finishSnapshot(ActiveSnapshot snapshot, Runnable wakeUp) {
        activeSnapshot = null;
        finishing = true;
        long previousZxid = storage.getNewestSnapshot().map(SnapshotInfo::zxid).orElse(0L);
        snapshot.sink().finish(() -> {
            finishing = false;
            unreportedZxid = snapshot.zxid();
            // A member that is behind the previous snapshot catches up faster from a snapshot than from the log.
            log.compactThrough(previousZxid);
            wakeUp.run();
        });
    }
}
