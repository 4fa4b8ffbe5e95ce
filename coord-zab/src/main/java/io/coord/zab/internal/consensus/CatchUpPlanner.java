package io.coord.zab.internal.consensus;

import io.coord.zab.internal.consensus.FollowerProgress.State;
import io.coord.zab.internal.replicatedlog.LogCursor;
import io.coord.zab.internal.replicatedlog.ProtocolLimits;
import io.coord.zab.internal.replicatedlog.ReplicatedLog;
import io.coord.zab.internal.replicatedlog.Snapshotter;
import io.coord.zab.internal.storage.SnapshotInfo;

/**
 * Switches a follower that is catching up to a newer snapshot, when that saves time at the rate that its link has shown. The
 * log is always tried first: it needs no waiting, and keeps the follower's clients connected.
 */
final class CatchUpPlanner {
    private final ReplicatedLog log;
    private final Snapshotter snapshotter;
    private final ProtocolLimits limits;
    private final boolean mayHaveClients;

    private long streamId;
    private int streamTicks;
    private long deliveredBytesAtStart;
    private boolean snapshotRequested;

    /** Creates the planner for one link. A follower that {@code mayHaveClients} leaves the log only to save much more. */
    CatchUpPlanner(ReplicatedLog log, Snapshotter snapshotter, ProtocolLimits limits, boolean mayHaveClients) {
        this.log = log;
        this.snapshotter = snapshotter;
        this.limits = limits;
        this.mayHaveClients = mayHaveClients;
    }

    /** Counts a tick. Returns true if {@code follower} should restart with the newest snapshot. */
    boolean tickAndCheckSnapshotIsFaster(FollowerProgress follower) {
        long deliveredBytes = follower.getLink().getDeliveredBytes();
        if (streamId != follower.getStreamId()) {
            streamId = follower.getStreamId();
            streamTicks = 0;
            deliveredBytesAtStart = deliveredBytes;
            return false;
        }
        if (follower.hasCaughtUp()
                || ++streamTicks < limits.heartbeatIntervalTicks()
                || deliveredBytes == deliveredBytesAtStart) {
            return false;
        }
        long remainingBytes = switch (follower.getState()) {
            case State.Replicate(LogCursor cursor) -> log.getBytesAfter(cursor.getLastReadZxid());
            case State.AwaitSnapshot _ -> 0;
            case State.Snapshot(SnapshotSender sender) -> sender.getUnsentBytes() + log.getBytesAfter(sender.getZxid());
        };
        long bytesPerTick = (deliveredBytes - deliveredBytesAtStart) / streamTicks;
        long minSavedBytes = Math.max(limits.windowBytes(), bytesPerTick * 2 * limits.electionTimeoutTicks());
        long minSwitchBytes = mayHaveClients && follower.getState() instanceof State.Replicate
                ? Math.max(minSavedBytes, bytesPerTick * limits.slowPeerTimeoutTicks())
                : minSavedBytes;
        long newestSnapshotBytes =
                snapshotter.getNewestSnapshot().map(this::getBytesFrom).orElse(remainingBytes);
        long nextSnapshotBytes = snapshotter.estimateSnapshotBytes();
        if (!snapshotRequested
                && remainingBytes - nextSnapshotBytes > minSwitchBytes
                && newestSnapshotBytes - nextSnapshotBytes > minSavedBytes) {
            snapshotRequested = true;
            snapshotter.requestSnapshot();
        }
        return remainingBytes - newestSnapshotBytes > minSwitchBytes;
    }

    private long getBytesFrom(SnapshotInfo snapshot) {
        return snapshot.sizeBytes() + log.getBytesAfter(snapshot.zxid());
    }
}
