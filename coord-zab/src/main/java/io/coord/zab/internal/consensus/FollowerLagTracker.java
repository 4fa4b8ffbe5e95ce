package io.coord.zab.internal.consensus;

import io.coord.zab.internal.replicatedlog.ProtocolLimits;
import io.coord.zab.internal.replicatedlog.ReplicatedLog;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;

/**
 * Keeps followers from falling behind the leader's log, which would cost them a snapshot and their clients' connections. It
 * retains the log for each follower that is connected or recently was, and limits the write rate while one lags far behind.
 */
final class FollowerLagTracker {
    /** The write rate while no follower limits it. */
    static final long UNLIMITED = Long.MAX_VALUE;

    private record Position(long zxid, int seenAtTick) {}

    private final ReplicatedLog log;
    private final ProtocolLimits limits;
    private final Map<Integer, Position> positionsByPeerId = new TreeMap<>();

    FollowerLagTracker(ReplicatedLog log, ProtocolLimits limits) {
        this.log = log;
        this.limits = limits;
    }

    /** Updates the retained part of the log. Returns the bytes that the leader may propose until the next tick. */
    long tick(Collection<FollowerProgress> followers, int currentTick) {
        long allowedBytes = UNLIMITED;
        for (FollowerProgress follower : followers) {
            long ackedBytes = follower.getInflight().takeReleasedBytes();
            long zxid = follower.getNeededZxid();
            if (zxid == FollowerProgress.UNKNOWN_ZXID) {
                continue;
            }
            positionsByPeerId.put(follower.getId(), new Position(zxid, currentTick));
            long lagBytes = log.getBytesAfter(zxid);
            if (follower.getState() instanceof FollowerProgress.State.Replicate
                    && lagBytes > limits.throttlingLagBytes()
                    && lagBytes <= limits.maxRetainedLagBytes()) {
                // Half the follower's rate lets it catch up. The constant keeps a failing one from stopping the
                // ensemble.
                allowedBytes = Math.min(allowedBytes, limits.sliceBytes() + ackedBytes / 2);
            }
        }
        positionsByPeerId
                .values()
                .removeIf(position -> currentTick - position.seenAtTick() > limits.slowPeerTimeoutTicks()
                        || log.getBytesAfter(position.zxid()) > limits.maxRetainedLagBytes());
        long retainedZxid = positionsByPeerId.values().stream()
                .mapToLong(Position::zxid)
                .min()
                .orElse(Long.MAX_VALUE);
        log.retainAfter(retainedZxid);
        return allowedBytes;
    }

    /** Returns true if {@code peerId} has been connected so recently that it may still have clients. */
    boolean wasRecentlyConnected(int peerId) {
        return positionsByPeerId.containsKey(peerId);
    }
}
