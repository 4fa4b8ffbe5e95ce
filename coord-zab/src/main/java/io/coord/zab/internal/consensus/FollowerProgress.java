package io.coord.zab.internal.consensus;

import io.coord.zab.internal.api.DigestReport;
import io.coord.zab.internal.api.FeatureLevel;
import io.coord.zab.internal.membership.QuorumConfig;
import io.coord.zab.internal.message.QuorumMessage.AppendAck;
import io.coord.zab.internal.message.QuorumMessage.AppendReject;
import io.coord.zab.internal.message.QuorumMessage.ForwardRequest;
import io.coord.zab.internal.message.QuorumMessage.LeaderCommitInfo;
import io.coord.zab.internal.replicatedlog.LogCursor;
import io.coord.zab.internal.replicatedlog.ProtocolLimits;
import io.coord.zab.internal.replicatedlog.ReplicatedLog;
import java.util.function.LongSupplier;

/**
 * The leader's state for one connected member, for the lifetime of their link (etcd's {@code Progress}). Raft's
 * matchIndex is {@code matchZxid}, and its nextIndex is the entry after {@link #getSentZxid}.
 *
 * <p>Invariant: the follower has synced the leader's log up to {@code matchZxid}, which never exceeds the leader's last
 * zxid and decreases only on a rejection. {@code inflight} holds only messages of the current stream, and is empty
 * outside {@link State.Replicate}.
 *
 * <p>Replication starts optimistically at the end of the log. Heartbeats carry the last zxid sent, so the follower
 * detects a lost message like any other gap, and no probe state is needed. These are all the transitions; those marked
 * with * start a new stream:
 *
 * <pre>
 * any           -> Replicate       * a rejection's hintZxid is in the log
 * any           -> AwaitSnapshot   * a rejection's hintZxid precedes the start of the log
 * any           -> AwaitSnapshot   * the newest snapshot is faster than the rest of the stream
 * Replicate     -> AwaitSnapshot   * the next batch has been purged
 * AwaitSnapshot -> Snapshot          a durable snapshot includes the start of the log
 * Snapshot      -> Replicate         the last chunk was sent
 * Snapshot      -> Replicate       * the follower re-entered its role, and so left the stream
 * </pre>
 */
final class FollowerProgress {
    /** What the leader sends to the follower besides heartbeats. */
    sealed interface State {
        /** Batches. {@code cursor} is positioned after the last one sent. */
        record Replicate(LogCursor cursor) implements State {}

        /** Nothing, until the leader has a snapshot from which its log continues. */
        record AwaitSnapshot() implements State {}

        /** The chunks of a snapshot. */
        record Snapshot(SnapshotSender sender) implements State {}
    }

    static final long UNKNOWN_ZXID = -1;

    private final int id;
    private final PeerLink link;
    private final CatchUpPlanner planner;
    private final long epochStartZxid;
    private final ReplicatedLog log;
    private final ProtocolLimits limits;
    private final LongSupplier streamIdAllocator;

    private State state = new State.AwaitSnapshot();
    private InflightWindow inflight = new InflightWindow(0);
    private long streamId;
    private long matchZxid;
    private long catchUpZxid;
    private long sentCommittedZxid;
    private int stalledTicks;
    private int lastContactTick;
    private boolean backpressure;

    /** The zxid after which the follower asked for the log, or {@link #UNKNOWN_ZXID}. */
    private long hintZxid = UNKNOWN_ZXID;

    private final ConfirmationQueue confirmations = new ConfirmationQueue();

    private ReadBarrierQueue barriers = new ReadBarrierQueue();
    private long directoryId;
    private long rejoinZxid;
    private long ackedHeartbeatSequence;
    private long forwardingId;
    private long forwardCount;
    private DigestReport digestReport = DigestReport.NONE;
    private long sentDigestZxid;
    private LeaderCommitInfo commitInfo = new LeaderCommitInfo(0, 0, 0, 0, 0, 0);

    FollowerProgress(
            int id,
            PeerLink link,
            long epochStartZxid,
            ReplicatedLog log,
            ProtocolLimits limits,
            CatchUpPlanner planner,
            LongSupplier streamIdAllocator) {
        this.planner = planner;
        this.id = id;
        this.link = link;
        this.epochStartZxid = epochStartZxid;
        this.log = log;
        this.limits = limits;
        this.streamIdAllocator = streamIdAllocator;
        restartStreamAfter(log.getLastZxid());
    }

    int getId() {
        return id;
    }

    /** Returns the protocol version of the link. */
    int getVersion() {
        return link.getVersion();
    }

    PeerLink getLink() {
        return link;
    }

    /** Returns the leader's tick at which this member last acted as its follower, or 0. */
    int getLastContactTick() {
        return lastContactTick;
    }

    void setLastContactTick(int tick) {
        lastContactTick = tick;
    }

    boolean appliesBackpressure() {
        return backpressure;
    }

    ConfirmationQueue getConfirmations() {
        return confirmations;
    }

    /** Returns the zxid after which the follower still needs the log, or {@link #UNKNOWN_ZXID}. */
    long getNeededZxid() {
        return switch (state) {
            case State.Replicate _ -> matchZxid == 0 ? hintZxid : Math.max(matchZxid, hintZxid);
            case State.AwaitSnapshot _ -> UNKNOWN_ZXID;
            case State.Snapshot(SnapshotSender sender) -> sender.getZxid();
        };
    }

    DigestReport getDigestReport() {
        return digestReport;
    }

    /**
     * Returns true if the leader's digest at {@code zxid} is new to this follower, and a comparison is urgent: until the
     * first one succeeds, the follower or the leader may not serve.
     */
    boolean needsDigest(long zxid, boolean leaderEstablished) {
        return zxid > sentDigestZxid
                && getVersion() >= FeatureLevel.INTEGRITY_CHECKS
                && (!leaderEstablished || digestReport.zxid() == 0 || digestReport.differs())
                && hasCaughtUp();
    }

    void setSentDigestZxid(long zxid) {
        sentDigestZxid = zxid;
    }

    State getState() {
        return state;
    }

    long getStreamId() {
        return streamId;
    }

    InflightWindow getInflight() {
        return inflight;
    }

    long getMatchZxid() {
        return matchZxid;
    }

    /** Returns the zxid after which the next batch will be sent, or 0 while the follower needs a snapshot. */
    long getSentZxid() {
        return state instanceof State.Replicate(LogCursor cursor) ? cursor.getLastReadZxid() : 0;
    }

    /** Returns the highest zxid that the messages of this stream let the follower commit, or -1 in a new stream. */
    long getSentCommittedZxid() {
        return sentCommittedZxid;
    }

    void setSentCommittedZxid(long zxid) {
        sentCommittedZxid = zxid;
    }

    /** Returns true if the follower has every entry that was committed when the stream last started. */
    boolean hasCaughtUp() {
        return state instanceof State.Replicate && matchZxid >= catchUpZxid;
    }

    /** Returns the entry that must commit without this member before its new directory id is recorded, or 0. */
    long getRejoinZxid() {
        return rejoinZxid;
    }

    void setRejoinZxid(long zxid) {
        rejoinZxid = zxid;
    }

    /** Returns the id of the member's data directory, or 0 before its first ack. */
    long getDirectoryId() {
        return directoryId;
    }

    /** Returns the highest heartbeat sequence that the member has acknowledged. */
    long getAckedHeartbeatSequence() {
        return ackedHeartbeatSequence;
    }

    boolean hasMatchingDirectoryId(QuorumConfig config) {
        return directoryId != 0 && config.matchesDirectoryId(id, directoryId);
    }

    boolean countsTowardQuorum(QuorumConfig config) {
        return hasMatchingDirectoryId(config) && !digestReport.differs();
    }

    /**
     * Handles {@code ack}. Returns false if the link must be reset, because a forward request was lost or the directory
     * id changed.
     */
    boolean onAck(AppendAck ack, long senderDirectoryId) {
        if (directoryId != 0 && directoryId != senderDirectoryId) {
            return false;
        }
        directoryId = senderDirectoryId;
        backpressure = ack.backpressure();
        if (ack.forwardingId() > forwardingId) {
            if (forwardingId != 0 && state instanceof State.Snapshot) {
                restartStreamAfter(log.getLastZxid());
            }
            forwardingId = ack.forwardingId();
            forwardCount = 0;
            barriers = new ReadBarrierQueue();
        }
        if (ack.digestReport().zxid() > digestReport.zxid()) {
            digestReport = ack.digestReport();
        }
        ackedHeartbeatSequence = Math.max(ackedHeartbeatSequence, ack.heartbeatSequence());
        matchZxid = Math.max(matchZxid, Math.min(ack.matchZxid(), log.getLastZxid()));
        if (releaseAcknowledgedData(ack)) {
            stalledTicks = 0;
        }
        return ack.forwardingId() < forwardingId || ack.forwardCount() <= forwardCount;
    }

    /** Restarts replication after the hint in {@code reject}. Returns false if it is for an earlier stream. */
    boolean onReject(AppendReject reject) {
        if (reject.streamId() != streamId) {
            return false;
        }
        matchZxid = Math.min(matchZxid, reject.hintZxid());
        restartStreamAfter(reject.hintZxid());
        hintZxid = state instanceof State.Replicate ? getSentZxid() : UNKNOWN_ZXID;
        return true;
    }

    /** Starts a new stream that begins with a snapshot. */
    void restartStreamWithSnapshot() {
        restartStream(new State.AwaitSnapshot());
    }

    /** Counts a tick. Returns true if it has started a new stream, because the newest snapshot is faster. */
    boolean tickAndSwitchToSnapshot() {
        boolean switches = planner.tickAndCheckSnapshotIsFaster(this);
        if (switches) {
            restartStreamWithSnapshot();
        }
        return switches;
    }

    /** Enters {@code nextState} within the current stream, and closes the snapshot that was being sent, if any. */
    void transitionTo(State nextState) {
        if (state instanceof State.Snapshot(SnapshotSender sender)) {
            hintZxid = sender.getZxid();
            sender.close();
        }
        state = nextState;
    }

    void close() {
        transitionTo(new State.AwaitSnapshot());
    }

    /**
     * Counts a tick. Returns true if the follower has received data, and stored none within {@code timeoutTicks}.
     */
    boolean tickAndCheckStalled(int timeoutTicks) {
        boolean awaitingAck = switch (state) {
            case State.Replicate _ -> inflight.getEntryCount() > 0;
            case State.AwaitSnapshot _ -> false;
            case State.Snapshot(SnapshotSender sender) -> sender.isAwaitingAck();
        };
        stalledTicks = awaitingAck && link.hasCapacity() ? stalledTicks + 1 : 0;
        return stalledTicks > timeoutTicks;
    }

    /** Returns true if {@code forward} is a duplicate, or has an earlier forwarding id. */
    boolean isStale(ForwardRequest forward) {
        return forward.forwardingId() < forwardingId
                || (forward.forwardingId() == forwardingId && forward.sequence() <= forwardCount);
    }

    /** Counts {@code forward}. Returns false if an earlier request is missing. */
    boolean acceptForwardRequest(ForwardRequest forward) {
        return forward.forwardingId() == forwardingId && forward.sequence() == ++forwardCount;
    }

    ReadBarrierQueue getBarriers() {
        return barriers;
    }

    LeaderCommitInfo getCommitInfo() {
        return commitInfo;
    }

    /**
     * Computes the commit info for this follower.
     *
     * @param sharedCommitInfo the commit info for all followers, without a forwarding id or a barrier id
     * @param confirmedSequence the highest heartbeat sequence acknowledged by a quorum, or 0 until the leader is
     *     established
     * @return true if it has a new forwarding id or barrier id, and so must be sent immediately
     */
    boolean updateCommitInfo(LeaderCommitInfo sharedCommitInfo, long confirmedSequence) {
        long acceptedForwardingId = confirmedSequence == 0 ? 0 : forwardingId;
        long barrierId = barriers.completeThrough(confirmedSequence, sharedCommitInfo.committedZxid());
        boolean hasNewId = acceptedForwardingId != commitInfo.forwardingId() || barrierId != commitInfo.barrierId();
        commitInfo = new LeaderCommitInfo(
                sharedCommitInfo.committedZxid(),
                sharedCommitInfo.heartbeatSequence(),
                acceptedForwardingId,
                barrierId,
                sharedCommitInfo.digestZxid(),
                sharedCommitInfo.digest());
        return hasNewId;
    }

    /** Releases the batches or snapshot chunks that {@code ack} covers. Returns true if there were any. */
    private boolean releaseAcknowledgedData(AppendAck ack) {
        return switch (state) {
            case State.Replicate _ -> inflight.releaseThrough(matchZxid);
            case State.AwaitSnapshot _ -> false;
            case State.Snapshot(SnapshotSender sender) ->
                ack.snapshotStreamId() == streamId && sender.onChunksAcked(ack.snapshotChunkCount());
        };
    }

    private void restartStreamAfter(long zxid) {
        restartStream(
                zxid < log.getStartZxid()
                        ? new State.AwaitSnapshot()
                        : new State.Replicate(log.openCursorAfter(log.getFloorZxid(zxid))));
    }

    private void restartStream(State initialState) {
        transitionTo(initialState);
        streamId = streamIdAllocator.getAsLong();
        inflight = new InflightWindow(limits.windowBytes());
        catchUpZxid = Math.max(log.getCommittedZxid(), epochStartZxid);
        sentCommittedZxid = -1;
    }
}
