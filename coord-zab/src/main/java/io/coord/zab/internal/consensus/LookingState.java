package io.coord.zab.internal.consensus;

import static io.coord.zab.internal.consensus.Replica.NO_MEMBER;

import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.membership.ClusterIdentity;
import io.coord.zab.internal.membership.QuorumConfig;
import io.coord.zab.internal.message.MessageEnvelope;
import io.coord.zab.internal.message.QuorumMessage.AppendAck;
import io.coord.zab.internal.message.QuorumMessage.AppendReject;
import io.coord.zab.internal.message.QuorumMessage.ConfirmRequest;
import io.coord.zab.internal.message.QuorumMessage.ConfirmResponse;
import io.coord.zab.internal.message.QuorumMessage.ForwardRequest;
import io.coord.zab.internal.message.QuorumMessage.LeaderMessage;
import io.coord.zab.internal.message.QuorumMessage.MembershipHint;
import io.coord.zab.internal.message.QuorumMessage.PreVoteRequest;
import io.coord.zab.internal.message.QuorumMessage.PreVoteResponse;
import io.coord.zab.internal.message.QuorumMessage.ProgressReport;
import io.coord.zab.internal.message.QuorumMessage.StaleEpochResponse;
import io.coord.zab.internal.message.QuorumMessage.VoteRequest;
import io.coord.zab.internal.message.QuorumMessage.VoteResponse;
import io.coord.zab.internal.message.QuorumMessage.WindowUpdate;
import io.coord.zab.internal.replicatedlog.ProtocolLimits;
import io.coord.zab.internal.replicatedlog.ReplicatedLog;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The role of a member without a leader (etcd's pre-candidate). It grants votes, and runs a pre-vote before it becomes
 * a candidate, so that it cannot disrupt a working leader.
 *
 * <p>No step waits for a timer. Members that still have a leader ignore a pre-vote request, but send their own when
 * they lose the leader, and any member that outranks them by (last zxid, id) then repeats its request. A member that
 * knows of a higher-ranked one defers its candidacy briefly, so split votes are rare.
 */
final class LookingState implements RoleState {
    private static final Logger LOG = LoggerFactory.getLogger(LookingState.class);

    private final Replica replica;
    private final ReplicatedLog log;
    private final ProtocolLimits limits;
    private final ElectionState election;
    private final PeerLivenessTracker liveness;
    private final MessageSender sender;
    private final int stepTimeoutTicks;

    /** The pre-votes granted in {@link #preVoteEpoch}. */
    private final VoteTally preVotes;

    /** The bootstrap snapshot of each member that has granted a pre-vote and has the same last zxid as this one. */
    private final Map<Integer, Long> peerSnapshotIds = new HashMap<>();

    private boolean missingVotersReported;
    private int preVoteEpoch;
    private int currentTick;
    private boolean preVoteRequestsDue = true;
    private boolean voteResponseDue;

    /** Until this tick, this member does not compete with the candidate that it voted for. */
    private int awaitCandidateUntilTick;

    /** Until this tick, a higher-ranked member is assumed to be running a pre-vote too. */
    private int outrankedUntilTick;

    /** The tick at which this member becomes a candidate although outranked, or 0 before it has a pre-vote quorum. */
    private int deferUntilTick;

    LookingState(Replica replica) {
        this.replica = replica;
        log = replica.getLog();
        limits = replica.getLimits();
        election = replica.getElection();
        liveness = replica.getLiveness();
        sender = replica.getSender();
        preVotes = new VoteTally(limits.config(), replica.getDirectoryId());
        stepTimeoutTicks = limits.electionStepTimeoutTicks();
    }

    @Override
    public void onMessage(int senderId, MessageEnvelope envelope) {
        switch (envelope.message()) {
            case PreVoteRequest request -> onPreVoteRequest(senderId, request.lastZxid());
            case PreVoteResponse response -> onPreVoteResponse(senderId, envelope, response.lastZxid());
            case VoteRequest request -> onVoteRequest(senderId, request.lastZxid());
            case VoteResponse _,
                    StaleEpochResponse _,
                    MembershipHint _,
                    LeaderMessage _,
                    ProgressReport _,
                    AppendAck _,
                    AppendReject _,
                    ForwardRequest _,
                    ConfirmRequest _,
                    ConfirmResponse _,
                    WindowUpdate _ -> {}
        }
    }

    @Override
    public void onLinkUp(int peerId) {
        preVoteRequestsDue = true;
    }

    @Override
    public void onLinkDown(int peerId) {
        preVotes.removeVote(peerId);
        peerSnapshotIds.remove(peerId);
        if (peerId == election.getVotedFor()) {
            // The candidate may restart without its own vote, so a vote is returned only on the link that requested it.
            voteResponseDue = false;
            awaitCandidateUntilTick = 0;
            preVoteRequestsDue = true;
        }
    }

    @Override
    public void tick() {
        currentTick++;
        if (currentTick > limits.electionTimeoutTicks()) {
            reportMissingVoters();
        }
        preVoteRequestsDue = true;
        if (voteResponseDue) {
            awaitVotedCandidate();
        }
        if (currentTick % (2 * stepTimeoutTicks) == 0) {
            preVotes.reset();
        }
        if (currentTick % stepTimeoutTicks == 0) {
            liveness.getConnectedPeers().forEach(sender::sendMembershipHint);
        }
        // Members that have a leader do not reply, so only a much longer idle time indicates a failed link.
        liveness.findIdlePeers(5 * limits.linkTimeoutTicks()).forEach(replica::resetLink);
    }

    @Override
    public void processPendingWork() {
        if (voteResponseDue && election.isDurable()) {
            voteResponseDue = false;
            if (election.getVotedFor() != NO_MEMBER) {
                awaitVotedCandidate();
                sender.sendMessage(election.getVotedFor(), new VoteResponse());
            }
        }
        if (!canCampaign()) {
            return;
        }
        if (preVoteRequestsDue) {
            preVoteRequestsDue = false;
            liveness.getConnectedPeers().forEach(this::sendPreVoteRequest);
        }
        if (refreshPreVotes().hasWon(log.getLatestConfig())
                && log.isSynced()
                && !hasMinoritySnapshot()
                && !shouldDeferCandidacy()) {
            replica.transitionToCandidate(preVotes, "pre-vote granted by members " + preVotes.getVoterIds());
        }
    }

    private void onPreVoteRequest(int senderId, long candidateLastZxid) {
        if (isAwaitingVotedCandidate() && senderId != election.getVotedFor()) {
            logDecision("denies a pre-vote", senderId, candidateLastZxid, "the candidate in votedFor may still win");
            return;
        }
        long lastZxid = log.getLastZxid();
        if (candidateLastZxid > lastZxid || (candidateLastZxid == lastZxid && senderId > replica.getId())) {
            outrankedUntilTick = currentTick + stepTimeoutTicks;
        } else if (canCampaign()) {
            // Sent before the response, so that the sender knows that it is outranked by the time it has a quorum.
            sendPreVoteRequest(senderId);
        }
        String denialReason = findDenialReason(candidateLastZxid);
        if (denialReason != null) {
            logDecision("denies a pre-vote", senderId, candidateLastZxid, denialReason);
            return;
        }
        logDecision("grants a pre-vote", senderId, candidateLastZxid, "the candidate's log is up to date");
        sender.sendMessage(senderId, new PreVoteResponse(lastZxid));
    }

    private void onVoteRequest(int senderId, long candidateLastZxid) {
        String denialReason = findDenialReason(candidateLastZxid);
        if (denialReason != null) {
            logDecision("denies a vote", senderId, candidateLastZxid, denialReason);
            return;
        }
        election.voteFor(senderId);
        if (election.getVotedFor() != senderId) {
            logDecision("denies a vote", senderId, candidateLastZxid, "votedFor is another member");
            return;
        }
        logDecision("grants a vote", senderId, candidateLastZxid, "the candidate's log is up to date");
        if (voteResponseDue && !election.isDurable()) {
            // Tells a candidate that repeats its request to keep waiting.
            sender.sendMessage(senderId, new PreVoteResponse(log.getLastZxid()));
        }
        voteResponseDue = true;
        awaitVotedCandidate();
    }

    private void onPreVoteResponse(int senderId, MessageEnvelope envelope, long lastZxid) {
        refreshPreVotes().addVote(senderId, envelope.directoryId());
        if (lastZxid == log.getLastZxid()) {
            peerSnapshotIds.put(senderId, envelope.bootstrapSnapshotId());
        }
    }

    private VoteTally refreshPreVotes() {
        if (preVoteEpoch != election.getEpoch()) {
            preVoteEpoch = election.getEpoch();
            preVotes.reset();
            deferUntilTick = 0;
        }
        return preVotes;
    }

    /** Returns true if more members imported one other state with the same zxid than imported this member's. */
    private boolean hasMinoritySnapshot() {
        ClusterIdentity identity = log.getLatestConfig().identity();
        Collection<Long> snapshotIds = peerSnapshotIds.values();
        int localCount = 1
                + Collections.frequency(
                        snapshotIds, identity.bootstrapSnapshot().id());
        return identity.hasOnlyBootstrapSnapshot()
                && snapshotIds.stream().anyMatch(id -> Collections.frequency(snapshotIds, id) > localCount);
    }

    /** Explains, once, why a majority that is present elects no leader. */
    private void reportMissingVoters() {
        QuorumConfig config = log.getLatestConfig();
        if (missingVotersReported || !preVotes.hasMajority(config) || preVotes.hasWon(config)) {
            return;
        }
        missingVotersReported = true;
        if (config.identity().ensembleId() == 0) {
            LOG.warn(
                    "Member {} waits for the members {}: the first election needs every voter, because an absent one may"
                            + " hold data. To start a new ensemble without them, set coord.bootstrapWithMajority=true.",
                    replica.getId(),
                    preVotes.findMissingVoterIds(config));
        } else {
            LOG.warn(
                    "Member {} waits for the members {}: of the members {}, too few are known to have kept their data."
                            + " If the absent ones are permanently lost, see `coord force-quorum --help`.",
                    replica.getId(),
                    preVotes.findMissingVoterIds(config),
                    preVotes.getVoterIds());
        }
    }

    /**
     * Returns true while this member defers to a higher-ranked one. The delay is bounded, because that member may be
     * unable to win, for example in a partial partition.
     */
    private boolean shouldDeferCandidacy() {
        if (currentTick >= outrankedUntilTick) {
            return false;
        }
        if (deferUntilTick == 0 || currentTick > deferUntilTick + stepTimeoutTicks) {
            deferUntilTick = currentTick
                    + stepTimeoutTicks
                    + replica.getContext().getRandom().nextInt(stepTimeoutTicks);
        }
        return currentTick < deferUntilTick;
    }

    /** Returns why a log that ends at {@code candidateLastZxid} gets no vote or pre-vote, or null if it may. */
    private @Nullable String findDenialReason(long candidateLastZxid) {
        if (candidateLastZxid < log.getLastZxid()) {
            return "the candidate's log is behind";
        }
        return election.isEligibleLog(candidateLastZxid)
                ? null
                : "the candidate's log is empty, but the ensemble has data";
    }

    private void logDecision(String decision, int candidateId, long candidateLastZxid, String reason) {
        if (LOG.isDebugEnabled()) {
            LOG.debug(
                    "Member {} {} to member {}: {} (epoch={}, votedFor={}, candidateLastZxid={}, lastZxid={})",
                    replica.getId(),
                    decision,
                    candidateId,
                    reason,
                    election.getEpoch(),
                    election.getVotedFor(),
                    Zxid.toString(candidateLastZxid),
                    Zxid.toString(log.getLastZxid()));
        }
    }

    /** Waits long enough for a candidate whose disk is as slow as this member's. */
    private void awaitVotedCandidate() {
        awaitCandidateUntilTick = currentTick + stepTimeoutTicks + election.getSaveLatencyTicks();
    }

    private boolean isAwaitingVotedCandidate() {
        return currentTick < awaitCandidateUntilTick;
    }

    private boolean canCampaign() {
        return !isAwaitingVotedCandidate() && replica.canBecomeCandidate();
    }

    private void sendPreVoteRequest(int peerId) {
        sender.sendMessage(peerId, new PreVoteRequest(log.getLastZxid()));
    }
}
