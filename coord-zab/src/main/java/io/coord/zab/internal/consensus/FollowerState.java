package io.coord.zab.internal.consensus;

import io.coord.zab.internal.api.DigestReport;
import io.coord.zab.internal.api.FeatureLevel;
import io.coord.zab.internal.api.ReplicaException;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.api.Role;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.membership.EpochHistory;
import io.coord.zab.internal.membership.QuorumConfigCodec;
import io.coord.zab.internal.message.MessageEnvelope;
import io.coord.zab.internal.message.QuorumMessage.AppendAck;
import io.coord.zab.internal.message.QuorumMessage.AppendEntries;
import io.coord.zab.internal.message.QuorumMessage.AppendReject;
import io.coord.zab.internal.message.QuorumMessage.ConfirmRequest;
import io.coord.zab.internal.message.QuorumMessage.ConfirmResponse;
import io.coord.zab.internal.message.QuorumMessage.ForwardRequest;
import io.coord.zab.internal.message.QuorumMessage.InstallSnapshotChunk;
import io.coord.zab.internal.message.QuorumMessage.LeaderCommitInfo;
import io.coord.zab.internal.message.QuorumMessage.MembershipHint;
import io.coord.zab.internal.message.QuorumMessage.PreVoteRequest;
import io.coord.zab.internal.message.QuorumMessage.PreVoteResponse;
import io.coord.zab.internal.message.QuorumMessage.ProgressReport;
import io.coord.zab.internal.message.QuorumMessage.Resynchronize;
import io.coord.zab.internal.message.QuorumMessage.StaleEpochResponse;
import io.coord.zab.internal.message.QuorumMessage.TimeoutNow;
import io.coord.zab.internal.message.QuorumMessage.VoteRequest;
import io.coord.zab.internal.message.QuorumMessage.VoteResponse;
import io.coord.zab.internal.message.QuorumMessage.WindowUpdate;
import io.coord.zab.internal.replicatedlog.LogApplier;
import io.coord.zab.internal.replicatedlog.ProtocolLimits;
import io.coord.zab.internal.replicatedlog.ReplicatedLog;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The follower role: replicates one leader's log, as a voter or as an observer. */
final class FollowerState implements RoleState {
    private static final Logger LOG = LoggerFactory.getLogger(FollowerState.class);

    private final Replica replica;
    private final ReplicatedLog log;
    private final ProtocolLimits limits;
    private final ElectionState election;
    private final LogApplier applier;
    private final MessageSender sender;
    private final ListenerNotifier notifier;
    private final int leaderId;
    private final ProposalForwarder forwarder;
    private final SnapshotReceiver snapshotReceiver;

    /** The zxid up to which the log is known to match the leader's. Later entries may be from an earlier epoch. */
    private long matchZxid;

    private long leaderCommittedZxid;

    /** The leader's committed zxid when it first accepted this member's commands, or -1 before that. */
    private long readyAtZxid = -1;

    private boolean stateDisputed;
    private long heartbeatSequence;
    private int electionElapsedTicks;

    private int ticksSinceAck;
    private boolean leaderActiveSinceAck;
    private boolean ackedBackpressure;
    private long ackedZxid;
    private long ackedHeartbeatSequence;
    private int ackedSnapshotChunkCount;
    private DigestReport ackedDigestReport = DigestReport.NONE;
    private @Nullable AppendReject pendingReject;
    private List<ReplicaStatus.MemberProgress> memberProgress = List.of();

    FollowerState(Replica replica, int leaderId, SnapshotReceiver snapshotReceiver) {
        this.replica = replica;
        this.leaderId = leaderId;
        this.snapshotReceiver = snapshotReceiver;
        log = replica.getLog();
        limits = replica.getLimits();
        election = replica.getElection();
        applier = replica.getApplier();
        sender = replica.getSender();
        notifier = replica.getNotifier();
        forwarder = new ProposalForwarder(leaderId, replica.getLiveness().getLink(leaderId), sender, limits);
        election.resetAttemptCount();
        applier.getDigestVerifier().reset();
    }

    @Override
    public Role getRole() {
        return log.getLatestConfig().isVoter(replica.getId()) ? Role.FOLLOWING : Role.OBSERVING;
    }

    @Override
    public int getLeaderId() {
        return leaderId;
    }

    @Override
    public List<ReplicaStatus.MemberProgress> getMemberProgress() {
        return memberProgress;
    }

    @Override
    public void onMessage(int senderId, MessageEnvelope envelope) {
        if (senderId != leaderId || envelope.epoch() != election.getEpoch()) {
            return;
        }
        switch (envelope.message()) {
            case AppendEntries append -> onAppendEntries(append, envelope.bootstrapSnapshotId());
            case InstallSnapshotChunk chunk -> onSnapshotChunk(chunk, envelope.bootstrapSnapshotId());
            case ConfirmResponse response -> notifier.notifyConfirmed(response.requestId(), response.payload());
            case ProgressReport report -> memberProgress = report.members();
            case Resynchronize _ -> {
                if (getDigestReport().differs()) {
                    replica.quarantineDivergedState(getDigestReport().zxid());
                }
            }
            case TimeoutNow _ -> {
                if (replica.canBecomeCandidate()) {
                    replica.transitionToCandidate("received TimeoutNow from leader " + leaderId);
                }
            }
            case PreVoteRequest _ -> {
                replica.transitionToLooking("leader " + leaderId + " stepped down and requested a pre-vote");
                replica.redeliverMessage(senderId, envelope);
            }
            case PreVoteResponse _,
                    VoteRequest _,
                    VoteResponse _,
                    StaleEpochResponse _,
                    MembershipHint _,
                    AppendAck _,
                    AppendReject _,
                    ForwardRequest _,
                    ConfirmRequest _,
                    WindowUpdate _ -> {}
        }
    }

    @Override
    public long getConfirmedZxid() {
        return getDigestReport().differs() ? 0 : getDigestReport().zxid();
    }

    @Override
    public void onPartialFrame(int peerId) {
        if (peerId == leaderId) {
            onLeaderActive();
        }
    }

    @Override
    public void onLinkDown(int peerId) {
        if (peerId == leaderId) {
            replica.transitionToLooking("link to leader " + leaderId + " closed");
        }
    }

    @Override
    public void tick() {
        ticksSinceAck++;
        ElectionTimeout timeout = replica.getElectionTimeout();
        if (stateDisputed && getConfirmedZxid() != 0) {
            replica.transitionToLooking("a snapshot has replaced its disputed state");
        } else if (++electionElapsedTicks > timeout.getTicks()) {
            timeout.onExpired(List.of(leaderId));
            replica.transitionToLooking(
                    "no message from leader " + leaderId + " within electionTimeoutMillis=" + timeout.getMillis());
        }
    }

    @Override
    public void submitCommand(byte[] command, int offset, int length) {
        forwarder.submitCommand(command, offset, length);
    }

    @Override
    public void requestReadBarrier(long barrierId, byte[] payload) {
        forwarder.requestReadBarrier(barrierId, payload);
    }

    @Override
    public void requestConfirmation(long requestId, byte[] payload) {
        sender.sendMessage(leaderId, new ConfirmRequest(requestId, payload));
    }

    @Override
    public void processPendingWork() {
        if (election.isDurable()) {
            sendAckIfDue();
        }
        forwarder.flush();
    }

    private void sendAckIfDue() {
        // The leader's heartbeats may be behind a large frame, and it must hear from this member meanwhile.
        boolean isKeepaliveDue = leaderActiveSinceAck && ticksSinceAck > limits.heartbeatIntervalTicks();
        long durableZxid = Math.min(matchZxid, log.getSyncedZxid());
        if (durableZxid > ackedZxid
                || heartbeatSequence > ackedHeartbeatSequence
                || snapshotReceiver.getWrittenChunkCount() != ackedSnapshotChunkCount
                || isKeepaliveDue
                || replica.appliesBackpressure() != ackedBackpressure
                || isDigestReportUrgent()) {
            ticksSinceAck = 0;
            leaderActiveSinceAck = false;
            ackedBackpressure = replica.appliesBackpressure();
            ackedDigestReport = getDigestReport();
            ackedZxid = durableZxid;
            ackedHeartbeatSequence = heartbeatSequence;
            ackedSnapshotChunkCount = snapshotReceiver.getWrittenChunkCount();
            sender.sendMessage(
                    leaderId,
                    new AppendAck(
                            ackedZxid,
                            heartbeatSequence,
                            forwarder.getForwardingId(),
                            forwarder.getForwardCount(),
                            snapshotReceiver.getStreamId(),
                            ackedSnapshotChunkCount,
                            ackedDigestReport,
                            ackedBackpressure));
        }
        if (pendingReject != null) {
            sender.sendMessage(leaderId, pendingReject);
            pendingReject = null;
        }
    }

    @Override
    public void onEntriesApplied() {
        updateServingState();
        if (isDigestReportUrgent() && election.isDurable()) {
            replica.requestIteration();
        }
        long appliedZxid = applier.getAppliedZxid();
        // A voter is ready only once it counts toward quorums, so that a rolling restart never loses the quorum.
        if (!notifier.isReady()
                && appliedZxid >= readyAtZxid
                && applier.getAppliedConfig().matchesDirectoryId(replica.getId(), replica.getDirectoryId())) {
            notifier.notifyCaughtUp();
        }
        notifier.notifyReadBarrierCompleted(forwarder.completeReadBarriers(appliedZxid));
    }

    @Override
    public void onExit() {
        snapshotReceiver.suspend();
    }

    private void onLeaderActive() {
        replica.getElectionTimeout().recordSilence(electionElapsedTicks);
        electionElapsedTicks = 0;
        leaderActiveSinceAck = true;
    }

    private void onAppendEntries(AppendEntries append, long bootstrapSnapshotId) {
        onLeaderActive();
        if (!log.hasBootstrapSnapshot(bootstrapSnapshotId)) {
            requestLeaderSnapshot(append);
            return;
        }
        log.truncateConflictingEpoch(append.prevZxid(), append.prevEpochId());
        if (log.containsZxid(append.prevZxid())) {
            for (EntryBatch batch : append.batches()) {
                appendIfAbsent(batch);
            }
            matchZxid = Math.max(matchZxid, append.lastZxid());
            if (matchZxid != 0) {
                snapshotReceiver.abortIfSuspended();
            }
        } else {
            rejectAppendEntries(append, log.getRejectHintZxid(append.prevZxid()), "prevZxid is not in the log");
        }
        onCommitInfo(append.commitInfo());
    }

    /** Truncates only on a conflict, so that a delayed or duplicate message removes no entry. */
    private void appendIfAbsent(EntryBatch batch) {
        if (batch.getKind() == EntryBatch.Kind.CONTROL) {
            EpochHistory history =
                    QuorumConfigCodec.decode(batch.getFirstEntry()).epochHistory();
            log.truncateConflictingEpoch(batch.getFirstZxid(), history.getEpochId(batch.getFirstZxid()));
        }
        if (log.containsZxid(batch.getLastZxid())) {
            return;
        }
        if (batch.getPrevZxid() != log.getLastZxid()) {
            LOG.debug(
                    "Member {} truncates its log after zxid {}: the entries up to lastZxid={} conflict with leader {}",
                    replica.getId(),
                    Zxid.toString(batch.getPrevZxid()),
                    Zxid.toString(log.getLastZxid()),
                    leaderId);
            log.truncateAfter(batch.getPrevZxid());
        }
        log.append(batch);
    }

    private void rejectAppendEntries(AppendEntries append, long hintZxid, String reason) {
        if (LOG.isDebugEnabled()) {
            LOG.debug(
                    "Member {} rejects AppendEntries from leader {}: {} (prevZxid={}, lastZxid={}, hintZxid={})",
                    replica.getId(),
                    leaderId,
                    reason,
                    Zxid.toString(append.prevZxid()),
                    Zxid.toString(log.getLastZxid()),
                    Zxid.toString(hintZxid));
        }
        pendingReject = new AppendReject(append.streamId(), hintZxid);
    }

    private void onSnapshotChunk(InstallSnapshotChunk chunk, long bootstrapSnapshotId) {
        onLeaderActive();
        if (!snapshotReceiver.acceptChunk(chunk, bootstrapSnapshotId)) {
            LOG.debug(
                    "Member {} rejects snapshot chunk {} from leader {}: an earlier chunk is missing",
                    replica.getId(),
                    chunk.index(),
                    leaderId);
            long hintZxid =
                    log.hasBootstrapSnapshot(bootstrapSnapshotId) ? log.getRejectHintZxid(log.getLastZxid()) : 0;
            pendingReject = new AppendReject(chunk.streamId(), hintZxid);
        }
    }

    /**
     * Rejects {@code append} with hint 0, which makes the leader send a snapshot. A heartbeat with {@code prevZxid} 0
     * is not rejected, because the leader sends those during the transfer.
     */
    private void requestLeaderSnapshot(AppendEntries append) {
        heartbeatSequence = Math.max(heartbeatSequence, append.commitInfo().heartbeatSequence());
        if (append.prevZxid() != 0) {
            rejectAppendEntries(append, 0, "the logs started from different bootstrap snapshots");
        }
    }

    private void onCommitInfo(LeaderCommitInfo commitInfo) {
        heartbeatSequence = Math.max(heartbeatSequence, commitInfo.heartbeatSequence());
        leaderCommittedZxid = Math.max(leaderCommittedZxid, commitInfo.committedZxid());
        log.advanceCommittedZxid(Math.min(leaderCommittedZxid, matchZxid));
        applier.expectDigest(commitInfo.digestZxid(), commitInfo.digest());
        if (commitInfo.forwardingId() == forwarder.getForwardingId()) {
            forwarder.onReadIndexResponse(commitInfo.barrierId(), commitInfo.committedZxid());
            if (readyAtZxid < 0) {
                readyAtZxid = commitInfo.committedZxid();
            }
        }
        updateServingState();
    }

    /** Reports the leader as reachable once this member's digest is confirmed, and as lost once it differs. */
    private void updateServingState() {
        DigestReport report = getDigestReport();
        if (report.differs() && !stateDisputed) {
            stateDisputed = true;
            String description = "its state differs from that of leader " + leaderId + " at zxid "
                    + Zxid.toString(report.zxid()) + " (digest=" + Long.toHexString(report.digest()) + ")";
            if (replica.getLiveness().getLink(leaderId).getVersion() < FeatureLevel.INTEGRITY_CHECKS) {
                throw new ReplicaException(description + ", and protocol version 1 cannot tell which is wrong");
            }
            LOG.error("Member {} stops serving until a quorum has compared digests: {}", replica.getId(), description);
            notifier.notifyStateDisputed();
        }
        if (readyAtZxid >= 0
                && !stateDisputed
                && !notifier.isLeaderReachable()
                && (notifier.isStateConfirmed() || report.zxid() != 0)) {
            notifier.notifyLeaderReachable();
        }
    }

    /** Returns true if the leader waits for the latest report: to begin serving, or to resolve a difference. */
    private boolean isDigestReportUrgent() {
        DigestReport report = getDigestReport();
        return report.zxid() > ackedDigestReport.zxid()
                && (report.differs() || ackedDigestReport.zxid() == 0 || readyAtZxid < 0);
    }

    private DigestReport getDigestReport() {
        return applier.getDigestVerifier().getReport();
    }
}
