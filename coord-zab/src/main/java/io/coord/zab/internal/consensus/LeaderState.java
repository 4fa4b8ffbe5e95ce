package io.coord.zab.internal.consensus;

import static io.coord.zab.internal.consensus.Replica.NO_MEMBER;

import io.coord.zab.internal.api.Membership;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.api.Role;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.membership.QuorumConfig;
import io.coord.zab.internal.message.MessageEnvelope;
import io.coord.zab.internal.message.QuorumMessage.AppendAck;
import io.coord.zab.internal.message.QuorumMessage.AppendReject;
import io.coord.zab.internal.message.QuorumMessage.ConfirmRequest;
import io.coord.zab.internal.message.QuorumMessage.ConfirmResponse;
import io.coord.zab.internal.message.QuorumMessage.ForwardRequest;
import io.coord.zab.internal.message.QuorumMessage.LeaderCommitInfo;
import io.coord.zab.internal.message.QuorumMessage.LeaderMessage;
import io.coord.zab.internal.message.QuorumMessage.MembershipHint;
import io.coord.zab.internal.message.QuorumMessage.PreVoteRequest;
import io.coord.zab.internal.message.QuorumMessage.PreVoteResponse;
import io.coord.zab.internal.message.QuorumMessage.ProgressReport;
import io.coord.zab.internal.message.QuorumMessage.StaleEpochResponse;
import io.coord.zab.internal.message.QuorumMessage.TimeoutNow;
import io.coord.zab.internal.message.QuorumMessage.VoteRequest;
import io.coord.zab.internal.message.QuorumMessage.VoteResponse;
import io.coord.zab.internal.message.QuorumMessage.WindowUpdate;
import io.coord.zab.internal.replicatedlog.LogApplier;
import io.coord.zab.internal.replicatedlog.ProtocolLimits;
import io.coord.zab.internal.replicatedlog.ReplicatedLog;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The leader role: orders the commands of its epoch. It replicates its log to every connected peer, member or not, so
 * that a joiner catches up before it becomes a voter.
 *
 * <p>The leader is <em>established</em>, and accepts commands, once it has applied the first entry of its epoch, and a quorum has confirmed its digest since it started. Where
 * possible it steps down gracefully: it stops accepting commands, commits the accepted ones, and sends TimeoutNow to a
 * transferee.
 */
final class LeaderState implements RoleState {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderState.class);

    private final Replica replica;
    private final ReplicatedLog log;
    private final ProtocolLimits limits;
    private final LogApplier applier;
    private final MessageSender sender;
    private final ListenerNotifier notifier;
    private final long epochStartZxid;
    private final Map<Integer, FollowerProgress> followers = new TreeMap<>();
    private final LogAppender appender;
    private final BatchAccumulator accumulator;
    private final ConfigChangeProposer configProposer;
    private final DivergenceArbiter arbiter;
    private final FollowerLagTracker lagTracker;
    private final ProposalThrottle throttle;
    private final ConfirmationQueue localConfirmations = new ConfirmationQueue();
    private final ReadBarrierQueue localBarriers = new ReadBarrierQueue();
    private final List<byte[]> localBarrierPayloads = new ArrayList<>();
    private long localBarrierId;
    private boolean established;

    /**
     * Numbers the heartbeats, which also serve ReadIndex. A quorum of acks for one proves that no later leader existed
     * when it was sent.
     */
    private long heartbeatSequence;

    private long confirmedSequence;
    private boolean confirmationRequested;
    private boolean heartbeatDue = true;
    private int currentTick;
    private int quorumContactTick;

    private long lastObservedSyncedZxid;
    private int syncedAtTick;
    private List<ReplicaStatus.MemberProgress> reportedHealth = List.of();

    private boolean steppingDown;
    private int stepDownStartTick;
    private boolean timeoutNowDue;

    /** The next leader: a peer, this member in a new epoch, or {@code NO_MEMBER} for any eligible voter. */
    private int transfereeId = NO_MEMBER;

    LeaderState(Replica replica, LogAppender appender, VoteTally votes) {
        this.replica = replica;
        this.appender = appender;
        log = replica.getLog();
        limits = replica.getLimits();
        applier = replica.getApplier();
        sender = replica.getSender();
        notifier = replica.getNotifier();
        replica.getElection().resetAttemptCount();
        epochStartZxid = Zxid.of(replica.getElection().getEpoch(), 1);
        lagTracker = new FollowerLagTracker(log, limits);
        replica.getLiveness().getConnectedPeers().forEach(this::onLinkUp);
        throttle = new ProposalThrottle(limits);
        accumulator = new BatchAccumulator(
                log, limits, replica.getContext()::getWallClockMillis, notifier, throttle, epochStartZxid);
        configProposer = new ConfigChangeProposer(limits.config(), log, applier, accumulator, followers);
        arbiter = new DivergenceArbiter(replica.getId(), log, followers);
        configProposer.proposeEpochStart(votes, replica.getContext().getRandom());
    }

    @Override
    public Role getRole() {
        return Role.LEADING;
    }

    @Override
    public int getLeaderId() {
        return replica.getId();
    }

    @Override
    public void onMessage(int senderId, MessageEnvelope envelope) {
        FollowerProgress follower = followers.get(senderId);
        if (follower == null) {
            return;
        }
        switch (envelope.message()) {
            case AppendAck ack -> {
                follower.setLastContactTick(currentTick);
                if (ack.heartbeatSequence() > heartbeatSequence || !follower.onAck(ack, envelope.directoryId())) {
                    resetLink(
                            senderId, "its AppendAck has an unexpected heartbeatSequence, directoryId or forwardCount");
                } else if (ack.digestReport().differs()) {
                    resolveDivergence();
                }
            }
            case ForwardRequest forward -> onForwardRequest(follower, forward);
            case AppendReject reject -> onAppendReject(follower, reject);
            case ConfirmRequest request ->
                enqueueConfirmation(follower.getConfirmations(), request.requestId(), request.payload());
            case PreVoteRequest _,
                    PreVoteResponse _,
                    VoteRequest _,
                    VoteResponse _,
                    StaleEpochResponse _,
                    MembershipHint _,
                    LeaderMessage _,
                    ProgressReport _,
                    ConfirmResponse _,
                    WindowUpdate _ -> {}
        }
    }

    @Override
    public long getConfirmedZxid() {
        return arbiter.getConfirmedZxid();
    }

    @Override
    public void onPartialFrame(int peerId) {
        FollowerProgress follower = followers.get(peerId);
        if (follower != null) {
            follower.setLastContactTick(currentTick);
        }
    }

    @Override
    public void onLinkUp(int peerId) {
        followers.put(
                peerId,
                new FollowerProgress(
                        peerId,
                        replica.getLiveness().getLink(peerId),
                        epochStartZxid,
                        log,
                        limits,
                        new CatchUpPlanner(
                                log, replica.getSnapshotter(), limits, lagTracker.wasRecentlyConnected(peerId)),
                        sender::allocateStreamId));
    }

    @Override
    public void onLinkDown(int peerId) {
        FollowerProgress follower = followers.remove(peerId);
        if (follower != null) {
            follower.close();
        }
    }

    @Override
    public void tick() {
        currentTick++;
        heartbeatDue |= currentTick % limits.heartbeatIntervalTicks() == 0;
        timeoutNowDue = true;
        replica.getLiveness()
                .findIdlePeers(limits.linkTimeoutTicks()
                        - limits.electionTimeoutTicks()
                        + replica.getElectionTimeout().getTicks())
                .forEach(peerId -> resetLink(peerId, "no message arrived within the link timeout"));
        for (FollowerProgress follower : List.copyOf(followers.values())) {
            // Resetting a follower that the commits are waiting for would gain nothing, and could cost the quorum.
            if (follower.tickAndCheckStalled(replica.getDiskStallTimeoutTicks())
                    && follower.getMatchZxid() < log.getCommittedZxid()) {
                resetLink(follower.getId(), "it acknowledged no data within the disk stall timeout");
            } else if (follower.tickAndSwitchToSnapshot()) {
                notifier.notifyCatchUpStarted(true);
            }
        }
        reportProgress();
        throttle.tick(lagTracker.tick(followers.values(), currentTick));
        checkLocalDiskStall();
        checkQuorum();
    }

    /** Tells the followers about each other, periodically and whenever a member's health changes. */
    private void reportProgress() {
        List<ReplicaStatus.MemberProgress> progressList = getMemberProgress();
        List<ReplicaStatus.MemberProgress> health = progressList.stream()
                .map(member -> new ReplicaStatus.MemberProgress(
                        member.id(), member.voter(), 0, member.connected(), member.synced()))
                .toList();
        if (currentTick % limits.electionTimeoutTicks() == 0 || !health.equals(reportedHealth)) {
            reportedHealth = health;
            followers.keySet().forEach(peerId -> sender.sendMessage(peerId, new ProgressReport(progressList)));
        }
    }

    /** Steps down if no quorum has been heard from within the election timeout, or a leadership transfer takes as long. */
    private void checkQuorum() {
        ElectionTimeout timeout = replica.getElectionTimeout();
        int contactTick = (int) computeQuorumValue(currentTick, FollowerProgress::getLastContactTick);
        if (contactTick > quorumContactTick) {
            timeout.recordSilence(contactTick - quorumContactTick);
            quorumContactTick = contactTick;
        }
        if (currentTick - quorumContactTick > timeout.getTicks()) {
            timeout.onExpired(replica.getLiveness().findIdlePeers(timeout.getTicks() - 1));
            if (arbiter.hasOpenDispute()) {
                LOG.error(
                        "Member {} stops serving: a follower's state differs from its own, and no quorum agrees with either."
                                + " Start the other voters, or see `coord force-quorum --help`.",
                        replica.getId());
                notifier.notifyStateDisputed();
            }
            replica.transitionToLooking(
                    "no heartbeat ack from a quorum within electionTimeoutMillis=" + timeout.getMillis());
        } else if (steppingDown
                && currentTick - stepDownStartTick > timeout.getTicks() + 3 * log.getWriteLatencyTicks()) {
            replica.transitionToLooking(
                    "leadership transfer did not complete within electionTimeoutMillis=" + timeout.getMillis());
        }
    }

    @Override
    public void submitCommand(byte[] command, int offset, int length) {
        if (checkAcceptingProposals()) {
            accumulator.addCommand(command, offset, length);
        }
    }

    @Override
    public void requestReadBarrier(long barrierId, byte[] payload) {
        if (checkAcceptingProposals()) {
            localBarrierId = barrierId;
            if (payload.length > 0) {
                localBarrierPayloads.add(payload);
            }
        }
    }

    @Override
    public void requestConfirmation(long requestId, byte[] payload) {
        enqueueConfirmation(localConfirmations, requestId, payload);
    }

    @Override
    public void processPendingWork() {
        enqueueLocalBarriers();
        long quorumMatchZxid = computeQuorumValue(log.getSyncedZxid(), FollowerProgress::getMatchZxid);
        // An entry of an earlier epoch can be overwritten even if a majority has it, so it commits only together with
        // an entry of this epoch (Raft's commit rule).
        if (quorumMatchZxid >= epochStartZxid) {
            log.advanceCommittedZxid(quorumMatchZxid);
        }
        if (log.isLatestConfigCommitted() && !log.getLatestConfig().isVoter(replica.getId())) {
            beginStepDown(NO_MEMBER);
        }
        if (!steppingDown) {
            configProposer.proposeNextConfig();
        }
        throttle.setBackpressure(!steppingDown && hasBackpressure());
        accumulator.appendReadyBatches();
        log.flush();
        sendToFollowers();
        if (steppingDown && accumulator.isDrained()) {
            sendTimeoutNow();
        }
    }

    @Override
    public void onEntriesApplied() {
        long appliedZxid = applier.getAppliedZxid();
        for (FollowerProgress follower : followers.values()) {
            if (follower.needsDigest(applier.getDigestZxid(), established)) {
                replica.requestIteration();
            }
        }
        if (!established
                && appliedZxid >= epochStartZxid
                && (notifier.isStateConfirmed() || arbiter.isLeaderConfirmedAt(epochStartZxid))) {
            established = true;
            replica.requestIteration();
            notifier.notifyLeaderReachable();
            notifier.notifyCaughtUp();
        }
        localConfirmations.completeThrough(confirmedSequence, notifier::notifyConfirmed);
        notifier.notifyReadBarrierCompleted(localBarriers.completeThrough(confirmedSequence, appliedZxid));
    }

    @Override
    public void onExit() {
        followers.values().forEach(FollowerProgress::close);
        log.retainAfter(Long.MAX_VALUE);
    }

    /** Starts a leadership transfer to {@code targetId}. Returns false if no such voter has caught up. */
    boolean transferLeadership(int targetId) {
        boolean hasTransferee =
                followers.values().stream().anyMatch(follower -> isEligibleTransferee(follower, targetId));
        if (hasTransferee) {
            beginStepDown(targetId);
        }
        return hasTransferee;
    }

    boolean changeMembership(@Nullable Membership targetMembership) {
        return checkAcceptingProposals() && configProposer.setPendingMembership(targetMembership);
    }

    @Nullable
    Membership getPendingMembership() {
        return configProposer.getPendingMembership();
    }

    @Override
    public List<ReplicaStatus.MemberProgress> getMemberProgress() {
        List<ReplicaStatus.MemberProgress> progressList = new ArrayList<>(getFollowerProgress());
        progressList.add(new ReplicaStatus.MemberProgress(
                replica.getId(), log.getLatestConfig().isVoter(replica.getId()), log.getLastZxid(), true, established));
        progressList.sort(Comparator.comparingInt(ReplicaStatus.MemberProgress::id));
        return progressList;
    }

    List<ReplicaStatus.MemberProgress> getFollowerProgress() {
        QuorumConfig config = log.getLatestConfig();
        Set<Integer> peerIds = new TreeSet<>(config.addresses().keySet());
        peerIds.addAll(followers.keySet());
        peerIds.remove(replica.getId());
        List<ReplicaStatus.MemberProgress> progressList = new ArrayList<>();
        for (int peerId : peerIds) {
            FollowerProgress follower = followers.get(peerId);
            long matchZxid = follower == null ? 0 : follower.getMatchZxid();
            boolean synced = follower != null && follower.hasCaughtUp() && follower.countsTowardQuorum(config);
            boolean connected = follower != null && follower.getDirectoryId() != 0;
            progressList.add(
                    new ReplicaStatus.MemberProgress(peerId, config.isVoter(peerId), matchZxid, connected, synced));
        }
        return List.copyOf(progressList);
    }

    /**
     * Returns true if proposals are accepted, and starts stepping down if the zxid counter has passed its limit. After
     * one rejection all later proposals are rejected, so the accepted commands of each member have no gap.
     */
    private boolean checkAcceptingProposals() {
        if (!steppingDown
                && Zxid.getCounter(accumulator.getNextZxid()) > limits.config().zxidCounterLimit()) {
            beginStepDown(replica.getId());
        }
        return established && !steppingDown;
    }

    private void onForwardRequest(FollowerProgress follower, ForwardRequest forward) {
        follower.setLastContactTick(currentTick);
        if (follower.isStale(forward)) {
            return;
        }
        if (!follower.acceptForwardRequest(forward)) {
            // A new link makes the follower's application resubmit the lost commands.
            resetLink(follower.getId(), "an earlier ForwardRequest is missing");
        } else if (!forward.commands().stream().allMatch(applier::isDecodable)) {
            LOG.warn(
                    "Member {} is resetting its link to member {}, which forwarded a command that cannot be decoded",
                    replica.getId(),
                    follower.getId());
            replica.resetLink(follower.getId());
        } else if (checkAcceptingProposals()) {
            forward.commands().forEach(accumulator::addForwardedCommands);
            forward.barrierPayloads().forEach(notifier::notifyBarrierPayload);
            if (forward.barrierId() != 0) {
                enqueueReadIndexRequest(follower.getBarriers(), forward.barrierId());
            }
        }
    }

    private void resolveDivergence() {
        arbiter.resynchronizeDivergedFollowers(sender);
        arbiter.findQuorumAgainstLeader().ifPresent(report -> replica.quarantineDivergedState(report.zxid()));
    }

    private void onAppendReject(FollowerProgress follower, AppendReject reject) {
        if (follower.onReject(reject)) {
            boolean usesSnapshot = follower.getState() instanceof FollowerProgress.State.AwaitSnapshot;
            LOG.debug(
                    "Member {} restarts replication to member {} after a rejection (hintZxid={}, usesSnapshot={})",
                    replica.getId(),
                    follower.getId(),
                    Zxid.toString(reject.hintZxid()),
                    usesSnapshot);
            notifier.notifyCatchUpStarted(usesSnapshot);
        }
    }

    private void resetLink(int peerId, String reason) {
        LOG.debug("Member {} resets its link to member {}: {}", replica.getId(), peerId, reason);
        replica.resetLink(peerId);
    }

    private boolean hasBackpressure() {
        for (FollowerProgress follower : followers.values()) {
            if (follower.appliesBackpressure()) {
                return true;
            }
        }
        return replica.appliesBackpressure();
    }

    private void enqueueConfirmation(ConfirmationQueue confirmations, long requestId, byte[] payload) {
        if (established) {
            confirmationRequested = true;
            confirmations.add(requestId, notifier.notifyConfirmationRequest(payload), heartbeatSequence + 1);
        }
    }

    private void enqueueReadIndexRequest(ReadBarrierQueue barriers, long barrierId) {
        confirmationRequested = true;
        barriers.add(barrierId, heartbeatSequence + 1, accumulator.getNextZxid() - 1);
    }

    /**
     * Enqueues the leader's own read barriers. As for a forwarded barrier, the payloads are delivered first, so that
     * the barrier covers every command that the application submitted before them.
     */
    private void enqueueLocalBarriers() {
        // Iterate by index, because the callback may request another barrier.
        for (int i = 0; i < localBarrierPayloads.size(); i++) {
            notifier.notifyBarrierPayload(localBarrierPayloads.get(i));
        }
        localBarrierPayloads.clear();
        if (localBarrierId != 0) {
            enqueueReadIndexRequest(localBarriers, localBarrierId);
            localBarrierId = 0;
        }
    }

    private void sendToFollowers() {
        updateConfirmedSequence();
        boolean isHeartbeat = heartbeatDue;
        // Barriers that arrive while a heartbeat is unconfirmed share the next one.
        boolean advancesSequence = isHeartbeat || (confirmationRequested && confirmedSequence == heartbeatSequence);
        if (advancesSequence) {
            heartbeatSequence++;
            heartbeatDue = false;
            confirmationRequested = false;
            updateConfirmedSequence();
        }
        long digestZxid = applier.getDigestZxid();
        LeaderCommitInfo commitInfo =
                new LeaderCommitInfo(log.getCommittedZxid(), heartbeatSequence, 0, 0, digestZxid, applier.getDigest());
        for (FollowerProgress follower : followers.values()) {
            boolean needsHeartbeat =
                    isHeartbeat || (advancesSequence && log.getLatestConfig().isVoter(follower.getId()));
            boolean hasNewId = follower.updateCommitInfo(commitInfo, established ? confirmedSequence : 0);
            boolean needsDigest = follower.needsDigest(digestZxid, established);
            if (needsDigest) {
                follower.setSentDigestZxid(digestZxid);
            }
            follower.getConfirmations()
                    .completeThrough(
                            confirmedSequence,
                            (requestId, response) ->
                                    sender.sendMessage(follower.getId(), new ConfirmResponse(requestId, response)));
            appender.sendPendingMessages(follower, hasNewId || needsHeartbeat || needsDigest);
        }
    }

    private void updateConfirmedSequence() {
        if (confirmedSequence < heartbeatSequence) {
            long quorumSequence = computeQuorumValue(heartbeatSequence, FollowerProgress::getAckedHeartbeatSequence);
            confirmedSequence = Math.max(confirmedSequence, quorumSequence);
        }
    }

    private long computeQuorumValue(long localValue, ToLongFunction<FollowerProgress> valueOfFollower) {
        QuorumConfig config = log.getLatestConfig();
        return config.computeQuorumValue(peerId -> {
            if (peerId == replica.getId()) {
                return localValue;
            }
            FollowerProgress follower = followers.get(peerId);
            return follower != null && follower.countsTowardQuorum(config) ? valueOfFollower.applyAsLong(follower) : 0;
        });
    }

    /**
     * Steps down if the followers have been committing entries that the local disk has not synced within the disk stall
     * timeout.
     */
    private void checkLocalDiskStall() {
        if (log.getSyncedZxid() != lastObservedSyncedZxid || log.getSyncedZxid() >= log.getCommittedZxid()) {
            lastObservedSyncedZxid = log.getSyncedZxid();
            syncedAtTick = currentTick;
        } else if (currentTick - syncedAtTick > replica.getDiskStallTimeoutTicks()) {
            beginStepDown(NO_MEMBER);
        }
    }

    private void beginStepDown(int targetId) {
        transfereeId = targetId;
        if (!steppingDown) {
            steppingDown = true;
            stepDownStartTick = currentTick;
            timeoutNowDue = true;
        }
    }

    private void sendTimeoutNow() {
        if (transfereeId == replica.getId()) {
            replica.transitionToCandidate(
                    "zxid counter of epoch " + replica.getElection().getEpoch() + " exceeded zxidCounterLimit="
                            + limits.config().zxidCounterLimit());
            return;
        }
        for (FollowerProgress follower : followers.values()) {
            if (timeoutNowDue
                    && isEligibleTransferee(follower, transfereeId)
                    && follower.getMatchZxid() == log.getLastZxid()) {
                timeoutNowDue = false;
                sender.sendMessage(follower.getId(), new TimeoutNow());
            }
        }
    }

    private boolean isEligibleTransferee(FollowerProgress follower, int targetId) {
        QuorumConfig config = log.getLatestConfig();
        return (targetId == NO_MEMBER || targetId == follower.getId())
                && config.isVoter(follower.getId())
                && follower.countsTowardQuorum(config)
                && follower.hasCaughtUp();
    }
}
