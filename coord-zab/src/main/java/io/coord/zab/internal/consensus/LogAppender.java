package io.coord.zab.internal.consensus;

import io.coord.zab.internal.consensus.FollowerProgress.State;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.message.QuorumMessage.AppendEntries;
import io.coord.zab.internal.replicatedlog.LogCursor;
import io.coord.zab.internal.replicatedlog.ProtocolLimits;
import io.coord.zab.internal.replicatedlog.ReplicatedLog;
import io.coord.zab.internal.replicatedlog.Snapshotter;
import io.coord.zab.internal.storage.SnapshotSource;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends the leader's batches, snapshots and heartbeats to followers, as each {@link FollowerProgress} requires. */
final class LogAppender {
    private static final Logger LOG = LoggerFactory.getLogger(LogAppender.class);

    private final int localId;
    private final ReplicatedLog log;
    private final Snapshotter snapshotter;
    private final MessageSender sender;
    private final ProtocolLimits limits;
    private final Runnable wakeUp;
    private final Runnable requestIteration;

    LogAppender(
            int localId,
            ReplicatedLog log,
            Snapshotter snapshotter,
            MessageSender sender,
            ProtocolLimits limits,
            Runnable wakeUp,
            Runnable requestIteration) {
        this.localId = localId;
        this.log = log;
        this.snapshotter = snapshotter;
        this.sender = sender;
        this.limits = limits;
        this.wakeUp = wakeUp;
        this.requestIteration = requestIteration;
    }

    /**
     * Sends as many batches or snapshot chunks as the follower's in-flight window and its link allow.
     *
     * @param forceSend whether to send the commit info even if there is no batch to piggyback it on
     */
    void sendPendingMessages(FollowerProgress follower, boolean forceSend) {
        if (follower.getState() instanceof State.AwaitSnapshot) {
            snapshotter.openSnapshotIncluding(log.getStartZxid()).ifPresent(source -> startSnapshot(follower, source));
        }
        boolean startsReplicating = switch (follower.getState()) {
            case State.Replicate _ -> follower.getSentCommittedZxid() < 0;
            case State.AwaitSnapshot _ -> false;
            case State.Snapshot(SnapshotSender snapshotSender) -> continueSnapshot(follower, snapshotSender);
        };
        boolean sent =
                follower.getState() instanceof State.Replicate(LogCursor cursor) && sendBatches(follower, cursor);
        long committedZxid = Math.min(follower.getCommitInfo().committedZxid(), follower.getSentZxid());
        if (!sent && (forceSend || startsReplicating || committedZxid > follower.getSentCommittedZxid())) {
            sendAppendEntries(follower, follower.getSentZxid(), List.of());
        }
        follower.setSentCommittedZxid(committedZxid);
    }

    /** Sends the batches after {@code cursor}, or switches to a snapshot. Returns true if any batch was sent. */
    private boolean sendBatches(FollowerProgress follower, LogCursor cursor) {
        boolean sent = false;
        InflightWindow inflight = follower.getInflight();
        inflight.releaseThrough(follower.getMatchZxid());
        PeerLink link = follower.getLink();
        while (inflight.hasCapacity() && link.hasCapacity() && cursor.getLastReadZxid() < log.getLastZxid()) {
            long prevZxid = cursor.getLastReadZxid();
            List<EntryBatch> batches = new ArrayList<>(2);
            long sizeBytes = 0;
            long maxBytes = Math.min(limits.sliceBytes(), link.getAvailableBytes());
            for (EntryBatch batch; sizeBytes < maxBytes && (batch = cursor.nextBatch()) != null; ) {
                batches.add(batch);
                sizeBytes += ProtocolLimits.estimateSizeBytes(batch);
            }
            if (batches.isEmpty()) {
                break;
            }
            sendAppendEntries(follower, prevZxid, batches);
            inflight.add(cursor.getLastReadZxid(), sizeBytes);
            sent = true;
        }
        if (cursor.isInvalid()) {
            LOG.debug(
                    "Member {} needs a snapshot for member {}: the log has no batch after zxid {}",
                    localId,
                    follower.getId(),
                    Zxid.toString(cursor.getLastReadZxid()));
            follower.restartStreamWithSnapshot();
            requestIteration.run();
        }
        return sent;
    }

    private void sendAppendEntries(FollowerProgress follower, long prevZxid, List<EntryBatch> batches) {
        long prevEpochId = log.getLatestConfig().epochHistory().getEpochId(prevZxid);
        sender.sendMessage(
                follower.getId(),
                new AppendEntries(follower.getStreamId(), prevZxid, prevEpochId, batches, follower.getCommitInfo()));
    }

    private void startSnapshot(FollowerProgress follower, SnapshotSource source) {
        LOG.info(
                "Member {} is sending its snapshot at zxid {} to member {}",
                localId,
                Zxid.toString(source.getInfo().zxid()),
                follower.getId());
        follower.transitionTo(new State.Snapshot(new SnapshotSender(
                follower.getId(), follower.getStreamId(), source, sender, wakeUp, limits.windowBytes())));
    }

    /** Continues the snapshot transfer. Returns true once it is complete and replication continues after it. */
    private boolean continueSnapshot(FollowerProgress follower, SnapshotSender snapshotSender) {
        boolean complete = snapshotSender.sendNextChunk(follower.getLink());
        if (complete) {
            follower.transitionTo(new State.Replicate(log.openCursorAfter(snapshotSender.getZxid())));
        }
        return complete;
    }
}
