package io.coord.zab.internal.consensus;

import io.coord.zab.internal.api.FeatureLevel;
import io.coord.zab.internal.api.Membership;
import io.coord.zab.internal.api.ReplicaConfig;
import io.coord.zab.internal.api.ReplicaContext;
import io.coord.zab.internal.api.ReplicaException;
import io.coord.zab.internal.api.ReplicaListener;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.api.StateMachine;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.membership.QuorumConfig;
import io.coord.zab.internal.membership.QuorumConfigCodec;
import io.coord.zab.internal.message.MalformedFrameException;
import io.coord.zab.internal.message.MessageCodec;
import io.coord.zab.internal.message.MessageEnvelope;
import io.coord.zab.internal.message.QuorumMessage;
import io.coord.zab.internal.replicatedlog.LogApplier;
import io.coord.zab.internal.replicatedlog.ProtocolLimits;
import io.coord.zab.internal.replicatedlog.ReplicatedLog;
import io.coord.zab.internal.replicatedlog.Snapshotter;
import io.coord.zab.internal.storage.RecoveredState;
import io.coord.zab.internal.storage.Storage;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One member of an ensemble, as a pure state machine: it has no thread, socket or clock. The protocol is Raft, with
 * ZooKeeper's epochs and zxids in place of terms and log indexes.
 *
 * <p>The application calls every method on one event loop, which also runs the storage's completion callbacks. It
 * passes in the pending inputs, such as frames, commands and ticks, and then calls {@link #endIteration}, which
 * processes them together. An exception from the state machine or the listener fails the replica.
 *
 * <p>Each role is a {@link RoleState}. These are all the transitions:
 *
 * <pre>
 * Looking   -> Candidate   a quorum granted its pre-vote
 * Candidate -> Leader      a quorum granted its vote
 * Candidate -> Looking     the election timed out
 * Follower  -> Looking     the leader's link closed, the election timeout elapsed, or the leader stepped down
 * Follower  -> Candidate   it received TimeoutNow
 * Leader    -> Looking     no quorum was heard from, or a leadership transfer timed out
 * Leader    -> Candidate   the zxid counter of its epoch passed the limit
 * any       -> Follower    it received a message from the leader of its epoch or a later one
 * any       -> Looking     it received any other message of a later epoch
 * any       -> Stopped     it failed or was stopped
 * </pre>
 */
public final class Replica {
    /** The member id that means no member, or any member. */
    public static final int NO_MEMBER = -1;

    private static final Logger LOG = LoggerFactory.getLogger(Replica.class);

    private final int id;
    private final ProtocolLimits limits;
    private final Storage storage;
    private final ReplicaContext context;
    private final ReplicaListener listener;
    private final Runnable wakeUp;
    private final ReplicatedLog log;
    private final LogApplier applier;
    private final Snapshotter snapshotter;
    private final ElectionState election;
    private final PeerLivenessTracker liveness;
    private final ElectionTimeout electionTimeout;
    private final SnapshotReceiver snapshotReceiver;
    private final MessageSender sender;
    private final ListenerNotifier notifier;
    private final PeerAddressTracker addressTracker;
    private final ClusterIdentityValidator identityValidator;
    private RoleState state = new RoleState.StoppedState();
    private boolean started;
    private boolean iterationRequested;
    private boolean backpressure;
    private long lastConfirmationId;

    /**
     * Creates a replica, which is inactive until {@link #start}.
     *
     * @param storage newly opened; the application closes it after the replica has stopped or failed
     * @param stateMachine must be empty
     */
    public Replica(
            ReplicaConfig config,
            Storage storage,
            ReplicaContext context,
            StateMachine stateMachine,
            ReplicaListener listener) {
        this.storage = storage;
        this.context = context;
        this.listener = listener;
        id = config.id();
        limits = new ProtocolLimits(config);
        wakeUp = context::wakeUp;
        log = new ReplicatedLog(storage, limits, wakeUp);
        applier = new LogApplier(log, storage, stateMachine, listener, limits);
        snapshotter = new Snapshotter(log, applier, storage, stateMachine, limits);
        snapshotReceiver = new SnapshotReceiver(id, storage, log, applier, snapshotter, wakeUp);
        election = new ElectionState(id, storage, wakeUp);
        electionTimeout = new ElectionTimeout(limits);
        liveness = new PeerLivenessTracker(limits);
        sender = new MessageSender(getDirectoryId(), log, election, liveness, context);
        notifier = new ListenerNotifier(listener);
        addressTracker = new PeerAddressTracker(config.bootstrapMembership(), log, applier, sender, notifier);
        identityValidator = new ClusterIdentityValidator(id, log, election);
    }

    /** Returns the last membership in the recovered snapshot and log, committed or not, or empty if there is none. */
    public static Optional<Membership> findLoggedMembership(RecoveredState recovered) {
        return QuorumConfigCodec.findLatestConfig(recovered).map(QuorumConfig::membership);
    }

    /** Starts loading the snapshot and looking for a leader. Earlier input is ignored. */
    public void start() {
        if (started) {
            throw new IllegalStateException("Replica " + id + " was already started or stopped");
        }
        started = true;
        sender.randomizeStreamIds();
        state = new LookingState(this);
        int featureLevel = log.getLatestConfig().featureLevel();
        if (featureLevel > limits.config().maxFeatureLevel()) {
            fail(new ReplicaException("the data is at feature level " + featureLevel + ", above coord.maxFeatureLevel="
                    + limits.config().maxFeatureLevel() + ", and the level cannot be lowered"));
            return;
        }
        reportRoleChange("started");
        reportPeerChanges();
        context.wakeUp();
    }

    /** Stops permanently, without notifying the listener or the peers. A leader should transfer leadership first. */
    public void stop() {
        started = true;
        log.checkpointCommittedZxid();
        state.onExit();
        state = new RoleState.StoppedState();
        notifier.clearLeader();
        liveness.getConnectedPeers().forEach(liveness::removePeer);
        snapshotter.abort();
        snapshotReceiver.abort();
    }

    /** Stops permanently and reports {@code cause} to the listener. The application calls this on a storage failure. */
    public void fail(Throwable cause) {
        if (isRunning()) {
            stop();
            listener.onFailure(cause);
        }
    }

    /**
     * Registers a new link to {@code peerId}, replacing any earlier one. No frame of the earlier link may follow.
     *
     * @param version the lower of the two members' {@link ReplicaConfig#maxFeatureLevel}
     */
    public void onLinkUp(int peerId, int version) {
        if (peerId < 0 || peerId == id) {
            throw new IllegalArgumentException(
                    "peerId (" + peerId + ") must be non-negative and differ from the local member id (" + id + ")");
        }
        handleInput(() -> {
            removeLink(peerId);
            liveness.addPeer(peerId, version);
            state.onLinkUp(peerId);
        });
    }

    public void onLinkDown(int peerId) {
        handleInput(() -> removeLink(peerId));
    }

    /** Handles a frame from {@code peerId}, and takes ownership of the array. A malformed frame resets the link. */
    public void onFrame(int peerId, byte[] frame) {
        handleInput(() -> handleFrame(peerId, frame));
    }

    /** Reports that part of a frame has arrived from {@code peerId}. On a slow link, a frame can outlast the timeouts. */
    public void onPartialFrame(int peerId) {
        PeerLink link = liveness.findLink(peerId);
        if (link != null) {
            link.resetIdleTime();
            state.onPartialFrame(peerId);
        }
    }

    /** Advances the timers by one {@link ReplicaConfig#tickMillis}. Do not replay ticks missed during a pause. */
    public void tick() {
        handleInput(() -> {
            log.tick();
            snapshotter.tick(state.getConfirmedZxid());
            election.tick();
            electionTimeout.tick();
            liveness.forEachLink((_, link) -> link.tick());
            state.tick();
        });
    }

    /**
     * Submits a copy of a command to the leader. Commands are applied in submission order. A command may be lost,
     * together with all later ones up to the next {@link ReplicaListener#onLeaderReachable}. The replica does not bound
     * its queue: the application bounds the bytes that it has submitted and not yet seen applied.
     */
    public void submitCommand(byte[] command, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, command.length);
        if (notifier.isLeaderReachable()) {
            state.submitCommand(command, offset, length);
            iterationRequested = true;
        }
    }

    /**
     * Requests a read barrier, using Raft's ReadIndex protocol. The barrier completes when a quorum has confirmed the
     * leader after the request reached it, and this member has applied every entry that the leader had accepted by the
     * time it had processed {@code payload}. Like a command, the request may be lost.
     *
     * @param payload passed to the leader's {@link ReplicaListener#onBarrierPayload} unless empty; it must not be
     *     modified
     * @return the barrier id, which is higher than every earlier one
     */
    public long requestReadBarrier(byte[] payload) {
        long barrierId = notifier.allocateBarrierId();
        if (notifier.isLeaderReachable()) {
            state.requestReadBarrier(barrierId, payload);
            iterationRequested = true;
        }
        return barrierId;
    }

    /**
     * Passes {@code payload} to the leader's {@link ReplicaListener#onConfirmationRequest}. The response arrives once a quorum
     * has confirmed that leader after the call. Unlike a read barrier, the request waits for no command and no disk. It may
     * be lost, and requires {@link FeatureLevel#INTEGRITY_CHECKS}.
     *
     * @return the request id, which is higher than every earlier one
     */
    public long requestConfirmation(byte[] payload) {
        long requestId = ++lastConfirmationId;
        if (notifier.isLeaderReachable()) {
            state.requestConfirmation(requestId, payload);
            iterationRequested = true;
        }
        return requestId;
    }

    /** Sets whether this member asks the leader to propose slowly, because the application cannot keep up. */
    public void setBackpressure(boolean backpressure) {
        this.backpressure = backpressure;
    }

    /** Returns the memory that the newest entries of the log take. */
    public long getLogCacheBytes() {
        return log.getCacheBytes();
    }

    /** Returns the election timeout in effect, which exceeds the configured one while peers are slow. */
    public long getElectionTimeoutMillis() {
        return electionTimeout.getMillis();
    }

    /**
     * Ends an event loop iteration: seals, writes and sends the batches and messages that result from its inputs,
     * applies a bounded slice of the committed entries, and advances any snapshot in progress.
     *
     * @return true if work remains, in which case the application must call this method again soon
     */
    public boolean endIteration() {
        try {
            return isRunning() && runIteration();
        } catch (RuntimeException e) {
            fail(e);
            return false;
        }
    }

    /**
     * Starts a leadership transfer: stops accepting commands, commits the accepted ones, and sends TimeoutNow to
     * another voter. If no voter becomes leader within the election timeout, this member steps down anyway.
     *
     * @param transfereeId a voter, or {@link #NO_MEMBER} for the first voter that is up to date
     * @return false if this member is not the leader, or no such voter has caught up
     */
    public boolean transferLeadership(int transfereeId) {
        iterationRequested = true;
        return state instanceof LeaderState leader && leader.transferLeadership(transfereeId);
    }

    /**
     * Requests a membership change on the leader. The change is pending until a majority of the new voters has caught
     * up, and until then another call replaces it. {@link ReplicaListener#onMembershipChanged} reports completion. A
     * change of leader may lose the request, so the application repeats it on the next leader.
     *
     * @return false if this member is not an established leader, or an earlier change has not been applied yet
     */
    public boolean changeMembership(Membership targetMembership) {
        iterationRequested = true;
        return state instanceof LeaderState leader && leader.changeMembership(targetMembership);
    }

    /**
     * Cancels the membership change that is still waiting for its voters to catch up, if any.
     *
     * @return true if no change is in progress now; false in the same cases as {@link #changeMembership}
     */
    public boolean cancelMembershipChange() {
        return state instanceof LeaderState leader
                && leader.changeMembership(log.getLatestConfig().membershipToRestore());
    }

    /** Returns the last membership in the log, committed or not, or the bootstrap membership if there is none. */
    public Membership getLatestMembership() {
        return log.getLatestConfig().membership();
    }

    /**
     * Requests a snapshot of all applied entries. {@link ReplicaListener#onSnapshotTaken} reports completion.
     *
     * @return false if such a snapshot already exists or is being written
     */
    public boolean requestSnapshot() {
        iterationRequested = true;
        return isRunning() && snapshotter.requestSnapshot();
    }

    /**
     * Returns the zxid of the last applied entry, which may be a control entry. While the state machine is applying a
     * batch, returns the zxid that precedes the batch.
     */
    public long getAppliedZxid() {
        return applier.getAppliedZxid();
    }

    /**
     * Returns the progress of every member, including the leader, as last reported by the leader. The list is empty
     * while there is no leader.
     */
    public List<ReplicaStatus.MemberProgress> getMemberProgress() {
        return List.copyOf(state.getMemberProgress());
    }

    /** Returns the ensemble's feature level as of the last applied entry. */
    public int getFeatureLevel() {
        return applier.getAppliedConfig().featureLevel();
    }

    public ReplicaStatus getStatus() {
        return new ReplicaStatus(
                state.getRole(),
                state.getLeaderId(),
                election.getEpoch(),
                log.getLastZxid(),
                log.getCommittedZxid(),
                applier.getAppliedZxid(),
                notifier.isReady(),
                applier.getAppliedConfig().membership(),
                state instanceof LeaderState leader ? leader.getFollowerProgress() : List.of(),
                notifier.getPendingBarrierCount());
    }

    int getId() {
        return id;
    }

    long getDirectoryId() {
        return storage.getRecoveredState().directoryId();
    }

    ProtocolLimits getLimits() {
        return limits;
    }

    ReplicaContext getContext() {
        return context;
    }

    ReplicatedLog getLog() {
        return log;
    }

    LogApplier getApplier() {
        return applier;
    }

    Snapshotter getSnapshotter() {
        return snapshotter;
    }

    ElectionState getElection() {
        return election;
    }

    ElectionTimeout getElectionTimeout() {
        return electionTimeout;
    }

    int getDiskStallTimeoutTicks() {
        return limits.diskStallTimeoutTicks(log.getWriteLatencyTicks());
    }

    boolean appliesBackpressure() {
        return backpressure || snapshotter.isShortOfSpace();
    }

    PeerLivenessTracker getLiveness() {
        return liveness;
    }

    MessageSender getSender() {
        return sender;
    }

    ListenerNotifier getNotifier() {
        return notifier;
    }

    void transitionToLooking(String reason) {
        transitionTo(new LookingState(this), reason);
    }

    /** Starts an election without a pre-vote. */
    void transitionToCandidate(String reason) {
        transitionToCandidate(new VoteTally(limits.config(), getDirectoryId()), reason);
    }

    void transitionToCandidate(VoteTally preVotes, String reason) {
        log.flush();
        election.advanceEpoch(election.getEpoch() + 1);
        election.voteFor(id);
        transitionTo(new CandidateState(this, preVotes.startElection()), reason);
    }

    void transitionToLeader(VoteTally votes) {
        snapshotReceiver.abort();
        var appender = new LogAppender(id, log, snapshotter, sender, limits, wakeUp, this::requestIteration);
        transitionTo(new LeaderState(this, appender, votes), "elected for epoch " + election.getEpoch());
    }

    /** Passes the message that caused a transition to the new role. */
    void redeliverMessage(int peerId, MessageEnvelope envelope) {
        state.onMessage(peerId, envelope);
    }

    /**
     * Returns true if this member may become a candidate. A member that is being removed still may until it knows that
     * the removal is committed, because it might hold the only copy of that entry.
     */
    boolean canBecomeCandidate() {
        // As leader, such a member would overwrite the ensemble's later entries with its bootstrap snapshot.
        boolean isSnapshotSuperseded = election.isEnsembleBootstrapped()
                && log.getLatestConfig().identity().hasOnlyBootstrapSnapshot();
        return !isCorrupt()
                && log.isVoterSinceCommittedConfig(id)
                && election.isEligibleLog(log.getLastZxid())
                && !isSnapshotSuperseded;
    }

    /** Stops serving and gives up this member's data, whose digest at {@code zxid} differs from that of a quorum. */
    void quarantineDivergedState(long zxid) {
        notifier.notifyStateDisputed();
        storage.quarantine("its state differs from that of a quorum at zxid " + Zxid.toString(zxid)
                + ", so it quarantines its files and resynchronizes");
    }

    /** Closes the link to {@code peerId}, and treats it as down without waiting for the application to report that. */
    void resetLink(int peerId) {
        context.resetLink(peerId);
        removeLink(peerId);
    }

    /** Requests another iteration, for work that arose after this iteration's messages were sent. */
    void requestIteration() {
        iterationRequested = true;
    }

    private void transitionToFollower(int leaderId) {
        election.voteFor(leaderId);
        transitionTo(
                new FollowerState(this, leaderId, snapshotReceiver),
                "member " + leaderId + " is the leader of epoch " + election.getEpoch());
    }

    private void transitionTo(RoleState nextState, String reason) {
        if (!isRunning()) {
            return;
        }
        state.onExit();
        // The previous role's appends must become durable before any hard state that the new role saves.
        log.flush();
        state = nextState;
        liveness.forEachLink((_, link) -> link.resetIdleTime());
        notifier.notifyLeaderLost();
        reportRoleChange(reason);
    }

    private boolean isRunning() {
        return !(state instanceof RoleState.StoppedState);
    }

    private void handleInput(Runnable input) {
        try {
            if (isRunning()) {
                input.run();
            }
        } catch (RuntimeException e) {
            fail(e);
        }
    }

    private void removeLink(int peerId) {
        if (liveness.removePeer(peerId)) {
            electionTimeout.onLinkDown(peerId);
            state.onLinkDown(peerId);
        }
    }

    private void handleFrame(int peerId, byte[] frame) {
        PeerLink link = liveness.findLink(peerId);
        if (link == null) {
            return;
        }
        int version = link.getVersion();
        MessageEnvelope envelope;
        try {
            envelope = MessageCodec.forVersion(version).decode(frame);
        } catch (MalformedFrameException e) {
            LOG.warn(
                    "Member {} is resetting its link to member {}, which sent a malformed frame: {}",
                    id,
                    peerId,
                    e.getMessage());
            resetLink(peerId);
            return;
        }
        link.resetIdleTime();
        link.onReceive(envelope.linkOffsets());
        electionTimeout.onPeerActive(peerId);
        if (envelope.message() instanceof QuorumMessage.WindowUpdate
                || !identityValidator.validateSender(peerId, version, envelope)) {
            return;
        }
        if (envelope.message() instanceof QuorumMessage.MembershipHint hint) {
            addressTracker.onMembershipHint(peerId, hint);
        } else if (isCorrupt()) {
            quarantineIfLeaderIsEstablished(peerId, envelope);
        } else if (reconcileEpochs(peerId, envelope)) {
            state.onMessage(peerId, envelope);
        }
    }

    /** Returns true if this member has corrupt files, and waits for a leader in order to quarantine them. */
    public boolean isCorrupt() {
        return storage.getRecoveredState().origin() == RecoveredState.Origin.CORRUPT;
    }

    /** A leader that has committed an entry of its own epoch has every committed entry that the corrupt files hold. */
    private void quarantineIfLeaderIsEstablished(int peerId, MessageEnvelope envelope) {
        if (envelope.message() instanceof QuorumMessage.AppendEntries append
                && Zxid.getEpoch(append.commitInfo().committedZxid()) == envelope.epoch()) {
            storage.quarantine("it quarantines its corrupt files and resynchronizes from leader " + peerId);
        }
    }

    /**
     * Makes the transition that the sender's epoch requires. Returns true if the resulting role must handle the
     * message.
     */
    private boolean reconcileEpochs(int peerId, MessageEnvelope envelope) {
        QuorumMessage message = envelope.message();
        boolean isFromLeader = message instanceof QuorumMessage.LeaderMessage;
        if (envelope.epoch() < election.getEpoch()) {
            // A candidate announces its epoch with its vote request. Any sooner, the old leader would compete with it.
            if ((isFromLeader || message instanceof QuorumMessage.VoteRequest) && !(state instanceof CandidateState)) {
                LOG.debug(
                        "Member {} rejects a message from member {}: epoch {} < local epoch {}",
                        id,
                        peerId,
                        envelope.epoch(),
                        election.getEpoch());
                sender.sendMessage(peerId, new QuorumMessage.StaleEpochResponse());
            }
            return message instanceof QuorumMessage.PreVoteRequest;
        }
        int leaderId = state.getLeaderId();
        if (envelope.epoch() > election.getEpoch()) {
            boolean isPreVote =
                    message instanceof QuorumMessage.PreVoteRequest || message instanceof QuorumMessage.PreVoteResponse;
            if (isPreVote && leaderId != NO_MEMBER && leaderId != peerId) {
                LOG.debug(
                        "Member {} ignores a pre-vote message from member {}: member {} is the leader",
                        id,
                        peerId,
                        leaderId);
                return false;
            }
            election.advanceEpoch(envelope.epoch());
            leaderId = NO_MEMBER;
            if (!isFromLeader && !(state instanceof LookingState)) {
                transitionToLooking("member " + peerId + " has the higher epoch " + envelope.epoch());
            }
        }
        if (isFromLeader && leaderId != peerId) {
            if (leaderId != NO_MEMBER) {
                throw new IllegalStateException(
                        "Members " + leaderId + " and " + peerId + " are both leaders of epoch " + envelope.epoch());
            }
            transitionToFollower(peerId);
        }
        return true;
    }

    private boolean runIteration() {
        RoleState previousState;
        do {
            previousState = state;
            iterationRequested = false;
            previousState.processPendingWork();
        } while (!state.equals(previousState));
        log.flush();
        sender.sendWindowUpdates();
        boolean hasMoreWork = isRunning() && !snapshotter.isBacklogged() && applier.advance(wakeUp);
        log.trimCache(applier.getAppliedZxid());
        state.onEntriesApplied();
        hasMoreWork |= isRunning() && snapshotter.advance(state::getConfirmedZxid, wakeUp, listener::onSnapshotTaken);
        if (isRunning()) {
            reportRoleChange("membership changed");
            reportPeerChanges();
        }
        return isRunning() && (hasMoreWork || iterationRequested);
    }

    private void reportRoleChange(String reason) {
        if (notifier.isNewRole(state.getRole(), state.getLeaderId())) {
            notifier.notifyRoleChanged(getStatus(), reason);
        }
    }

    private void reportPeerChanges() {
        // A follower that is catching up replays old memberships, which could disconnect it from current members.
        if (!(state instanceof FollowerState) || notifier.isReady()) {
            addressTracker.updateAddresses(
                    state.getLeaderId(), state instanceof LeaderState leader ? leader.getPendingMembership() : null);
        }
    }
}
