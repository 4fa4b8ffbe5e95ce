package io.coord.server.internal.member;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.NodePath;
import io.coord.server.CoordException;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.member.audit.ServerAuditLogger;
import io.coord.server.internal.membership.EntryApplier;
import io.coord.server.internal.membership.MembershipChange;
import io.coord.server.internal.membership.MembershipManager;
import io.coord.server.internal.membership.ReconfigCommand;
import io.coord.server.internal.membership.ReconfigOutcome;
import io.coord.server.internal.membership.ReconfigResult;
import io.coord.zab.internal.api.Membership;
import io.coord.zab.internal.api.ReplicaConfig;
import io.coord.zab.internal.api.ReplicaException;
import io.coord.zab.internal.api.ReplicaListener;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.api.Role;
import io.coord.zab.internal.consensus.Replica;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.storage.Storage;
import io.coord.zab.internal.storage.StorageStats;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One member of the ensemble, from the opening of its storage until it fails or closes.
 *
 * <p>The caller supplies peer frames through {@link #getReplica}, clients through {@link #connect}, and time through
 * {@link #tick}. None of these produces output: {@link #endIteration} does, once for all the input of an event loop
 * iteration.
 */
public final class MemberServer {
    private static final Logger LOG = LoggerFactory.getLogger(MemberServer.class);

    private static final int CATCH_UP_ELECTION_TIMEOUTS = 10;

    private final ServerConfig config;
    private final MemberContext context;
    private final Storage storage;
    private final MemberMetrics metrics;
    private final StateMachineAdapter stateMachineAdapter;
    private final Replica replica;
    private final ProposalSubmitter submitter;
    private final RequestProcessorManager processors;
    private final ServerAuditLogger auditLogger;
    private final MembershipManager membershipManager;
    private final StateSizeMonitor stateSizeMonitor;
    private final InProcessConnectionIds inProcessIds;

    private @Nullable LeaderTasks leaderTasks;
    private boolean ready;
    private boolean stateDisputed;
    private long unreadySinceMillis;

    public MemberServer(ServerConfig config, Storage storage, MemberContext context) {
        this(config, storage, context, UnaryOperator.identity());
    }

    /**
     * Creates a member whose {@code configCustomizer} sets protocol limits that have no setting, such as the zxids per
     * epoch.
     */
    public MemberServer(
            ServerConfig config,
            Storage storage,
            MemberContext context,
            UnaryOperator<ReplicaConfig> configCustomizer) {
        this.config = config;
        this.context = context;
        this.storage = storage;
        inProcessIds = new InProcessConnectionIds(storage.getRecoveredState().directoryId());
        metrics = new MemberMetrics(context::getMonotonicMillis);
        stateMachineAdapter = new StateMachineAdapter(
                config, context.getRandom().nextLong(), new ApplyEventHandler(), metrics, this::onStateReplaced);
        stateSizeMonitor = new StateSizeMonitor(config.getId());
        replica = new Replica(
                configCustomizer.apply(MemberSettings.toReplicaConfig(config)),
                storage,
                context,
                stateMachineAdapter,
                new ReplicaEventHandler());
        auditLogger = new ServerAuditLogger(config);
        auditLogger.logServerStart();
        submitter = new ProposalSubmitter(replica, context::wakeUp);
        processors = new RequestProcessorManager(config, context, submitter, stateMachineAdapter);
        membershipManager = new MembershipManager(
                config,
                replica,
                stateMachineAdapter.getApplier(),
                context.getRandom(),
                submitter::submit,
                submitter::runAfterReadBarrier,
                context::onEndpointsChanged);
        unreadySinceMillis = context.getMonotonicMillis();
    }

    public Replica getReplica() {
        return replica;
    }

    public MembershipManager getMembershipManager() {
        return membershipManager;
    }

    /** Returns the replica's status, except that a member with an outage reason is never ready. */
    public ReplicaStatus getStatus() {
        ReplicaStatus status = replica.getStatus();
        return getOutageReason() == null ? status : status.asNotReady();
    }

    /** Returns the state machine as of the last applied entry. Installing a snapshot replaces the instance. */
    public CoordStateMachine getStateMachine() {
        return stateMachineAdapter.getStateMachine();
    }

    /** Returns why this member would not serve even with a quorum, or null. */
    public @Nullable String getOutageReason() {
        if (replica.isCorrupt()) {
            return "its files are corrupt, and no leader has resynchronized it yet";
        }
        return stateMachineAdapter.isStateDiscarded()
                ? "it is loading a snapshot"
                : membershipManager.getExclusionReason();
    }

    public long getMonotonicMillis() {
        return context.getMonotonicMillis();
    }

    public MemberMetrics getMetrics() {
        return metrics;
    }

    public StorageStats getStorageStats() {
        return storage.getStats();
    }

    /** Returns the time until the session expires unless it is touched, or -1 if this member is not the leader. */
    public long getMillisUntilExpiry(long sessionId) {
        return leaderTasks == null ? -1 : leaderTasks.getMillisUntilExpiry(sessionId);
    }

    public int getPendingRequestCount() {
        return processors.getPendingRequestCount();
    }

    /**
     * Returns true if new clients should connect here. This stays true for one election timeout after losing the
     * leader, because no other member could reply sooner.
     */
    public boolean isAcceptingClients() {
        return getOutageReason() == null
                && !stateDisputed
                && (ready
                        || context.getMonotonicMillis() - unreadySinceMillis
                                <= config.get(Settings.ELECTION_TIMEOUT_MS));
    }

    /**
     * Returns true if this member has no quorum and serves read-only sessions. It must have caught up once: until then
     * it does not know how much of its log is committed, and has applied none of it.
     */
    public boolean isReadOnly() {
        return config.get(Settings.READ_ONLY_MODE_ENABLED)
                && membershipManager.hasServed()
                && !stateDisputed
                && getOutageReason() == null
                && !submitter.isLeaderReachable()
                && !isAcceptingClients();
    }

    /** Opens a read-only session. Returns null if the client should try another member. */
    public @Nullable RequestProcessor connectReadOnly(ConnectParameters parameters, ResponseSink responseSink) {
        if (!isReadOnly() || parameters.sessionId() != 0) {
            return null;
        }
        SessionNegotiation negotiation =
                new SessionNegotiation(parameters, config, context.getRandom(), submitter, _ -> 0);
        return negotiation.isClientAhead()
                ? null
                : processors.connectReadOnly(negotiation, parameters.identities(), responseSink);
    }

    /** Starts opening or resuming a session. {@code responseSink} is notified of the outcome later. */
    public SessionRequestProcessor connect(ConnectParameters parameters, ResponseSink responseSink) {
        return processors.connect(parameters, _ -> context.getRandom().nextLong(), responseSink);
    }

    /** Like {@link #connect}, for the connection with {@code connectionNumber} of a session in this process. */
    public SessionRequestProcessor connectInProcess(
            ConnectParameters parameters, long connectionNumber, ResponseSink responseSink) {
        return processors.connect(
                parameters, sessionId -> inProcessIds.createId(sessionId, connectionNumber), responseSink);
    }

    /** Returns the open sessions that were opened in any process that has held this member's data directory. */
    public List<Long> findInProcessSessionIds() {
        return getStateMachine().getSessions().stream()
                .filter(inProcessIds::isInProcess)
                .map(Session::getId)
                .toList();
    }

    /** Returns the open processor of {@code sessionId}, or null if the session is not connected to this member. */
    public @Nullable SessionRequestProcessor findProcessor(long sessionId) {
        return processors.findProcessor(sessionId);
    }

    /** Starts a membership change for the application. Returns false if this member is not accepting clients. */
    public boolean reconfigure(MembershipChange change, Consumer<ReconfigResult> callback) {
        boolean accepted = isAcceptingClients();
        if (accepted) {
            membershipManager.requestChange(change, context.getRandom().nextLong(), callback);
        }
        return accepted;
    }

    /** Submits {@code command} to the leader. It is lost if there is no leader or the leader changes. */
    public void propose(Command command) {
        submitter.submit(command);
    }

    /** Reports pending touches, and runs {@code action} once every entry proposed so far is applied on this member. */
    public void runAfterCatchUp(Runnable action) {
        processors.reportTouches();
        submitter.runAfterReadBarrier(action);
    }

    /**
     * Advances the leader's clock by {@code millis}, which counts against every session for which {@code isTouched} is
     * false. Does nothing on other members.
     */
    public void advanceLeaderClock(long millis, LongPredicate isTouched) {
        if (leaderTasks != null) {
            leaderTasks.advanceClock(millis, isTouched);
        }
    }

    /** Runs the timers. Must be called every {@link MemberSettings#getTickMillis} milliseconds. */
    public void tick() {
        replica.tick();
        processors.tick();
        stateSizeMonitor.checkSize(getStateMachine());
        membershipManager.tick(MemberSettings.getTickMillis(config));
        if (leaderTasks != null) {
            leaderTasks.tick();
        }
        if (!ready) {
            // A member that has a leader and is only catching up would interrupt its clients for nothing.
            long catchUpMillis = submitter.isLeaderReachable()
                    ? (long) CATCH_UP_ELECTION_TIMEOUTS * config.get(Settings.ELECTION_TIMEOUT_MS)
                    : 0;
            processors.closeIfLeaderlessTooLong(context.getMonotonicMillis() - unreadySinceMillis - catchUpMillis);
        }
    }

    /** Checks for expired container and TTL nodes between ticks, when the check interval is shorter than a tick. */
    public void deleteExpiredNodes() {
        if (leaderTasks != null) {
            leaderTasks.deleteExpiredNodes();
        }
    }

    /** Performs one log write, one send per peer and one flush per client. Returns true if work remains. */
    public boolean endIteration() {
        processors.getScheduler().beginIteration();
        submitter.endIteration();
        replica.setBackpressure(processors.getScheduler().hasLaggingReaders());
        boolean replicaHasWork = replica.endIteration();
        context.flushPeers();
        return processors.endIteration() || replicaHasWork;
    }

    /** Stops the replica and closes every client connection. The sessions stay open. */
    public void close() {
        replica.stop();
        disconnectClients();
        auditLogger.logServerStop();
    }

    /** Disconnects the clients, whose watches miss the changes that a snapshot skips. */
    private void onStateReplaced() {
        disconnectClients();
        context.onStatusChanged(getStatus());
    }

    private void disconnectClients() {
        processors.closeAll();
        membershipManager.failPendingRequests();
    }

    private void proposeSettingsIfLeader() {
        if (leaderTasks != null) {
            leaderTasks.getSettingsProposer().proposeIfChanged();
        }
    }

    private void setReady(boolean newReady) {
        if (ready && !newReady) {
            unreadySinceMillis = context.getMonotonicMillis();
        }
        ready = newReady;
        context.onStatusChanged(getStatus());
    }

    private final class ReplicaEventHandler implements ReplicaListener {
        @Override
        public void onRoleChanged(ReplicaStatus status, String reason) {
            metrics.recordRoleChange(status.role());
            String roleName = status.role().name().toLowerCase(Locale.ROOT);
            LOG.info(
                    "Member {} is {} in epoch {} at zxid {}: {}",
                    config.getId(),
                    status.role() == Role.FOLLOWING ? roleName + " member " + status.leaderId() : roleName,
                    status.epoch(),
                    Zxid.toString(status.lastZxid()),
                    reason);
            context.onStatusChanged(getStatus());
        }

        @Override
        public void onLeaderReachable() {
            boolean leading = replica.getStatus().role() == Role.LEADING;
            leaderTasks = leading ? new LeaderTasks(config, context, replica, submitter, stateMachineAdapter) : null;
            submitter.onLeaderReachable();
            onFeatureLevelChanged(replica.getFeatureLevel());
            stateDisputed = false;
            processors.resubmit();
            processors.closeReadOnlySessions();
            membershipManager.onLeaderReachable(leading);
        }

        @Override
        public void onFeatureLevelChanged(int featureLevel) {
            processors.getTouchReporter().requestReport();
            proposeSettingsIfLeader();
        }

        @Override
        public void onStateDisputed() {
            stateDisputed = true;
            disconnectClients();
        }

        @Override
        public void onLeaderLost() {
            submitter.onLeaderLost();
            leaderTasks = null;
            membershipManager.onLeaderLost();
            setReady(false);
        }

        @Override
        public void onCaughtUp() {
            membershipManager.onCaughtUp();
            setReady(true);
        }

        @Override
        public void onBarrierPayload(byte[] payload) {
            if (!membershipManager.handleBarrierPayload(payload) && leaderTasks != null) {
                leaderTasks.onTouchReport(payload);
            }
        }

        @Override
        public byte[] onConfirmationRequest(byte[] payload) {
            return Objects.requireNonNull(leaderTasks).onMemberReport(MemberReport.decode(payload));
        }

        @Override
        public void onConfirmed(long requestId, byte[] response) {
            submitter.onConfirmed(requestId, response);
        }

        @Override
        public void onReadBarrierCompleted(long barrierId) {
            submitter.onReadBarrierCompleted(barrierId);
        }

        @Override
        public void onMembershipChanged(Membership newMembership, long zxid) {
            stateMachineAdapter.getApplier().applyMembership(newMembership, zxid);
            membershipManager.onMembershipApplied(zxid);
            proposeSettingsIfLeader();
            if (membershipManager.getExclusionReason() != null) {
                processors.closeIfLeaderlessTooLong(Long.MAX_VALUE);
            }
            context.onStatusChanged(getStatus());
        }

        @Override
        public void onPeersChanged(Map<Integer, String> addresses) {
            membershipManager.onPeersChanged(addresses);
        }

        @Override
        public void onBatchProposed(int entryCount, int sizeBytes) {
            metrics.recordProposals(entryCount, sizeBytes);
        }

        @Override
        public void onCatchUpStarted(boolean bySnapshot) {
            metrics.recordCatchUp(bySnapshot);
        }

        @Override
        public void onSnapshotTaken(long zxid) {
            metrics.recordSnapshotEnd();
        }

        @Override
        public void onFailure(Throwable cause) {
            context.onFailure(
                    cause instanceof ReplicaException
                            ? new CoordException(String.valueOf(cause.getMessage()), cause)
                            : cause);
        }
    }

    private final class ApplyEventHandler implements EntryApplier.Listener {
        @Override
        public void onCommandApplied(long zxid, long digest) {
            metrics.recordCommit(zxid, digest);
        }

        @Override
        public void onSessionBound(Session session, long connectionId) {
            if (leaderTasks != null) {
                leaderTasks.onSessionBound(session);
            }
            processors.onSessionBound(session, connectionId);
        }

        @Override
        public void onBindRejected(long connectionId) {
            processors.onSessionRejected(connectionId);
        }

        @Override
        public void onWriteApplied(Session session, RequestResult result) {
            processors.onWriteApplied(session, result);
        }

        @Override
        public void onReconfigRequestApplied(Session session, ReconfigOutcome outcome) {
            membershipManager.onRequestApplied(outcome, processors.newDeferredResultCallback(session));
        }

        @Override
        public void onReconfigCommandApplied(ReconfigCommand command, ReconfigOutcome outcome) {
            membershipManager.onCommandApplied(command, outcome);
        }

        @Override
        public void onSessionClosing(Session session) {
            context.getRequestObserver()
                    .ifPresent(observer -> observer.onSessionClosing(session.getId(), getStateMachine()));
            if (shouldAuditSystemEvents()) {
                auditLogger.logEphemeralDeletions(
                        session.getId(), () -> getStateMachine().getEphemeralPaths(session.getId()));
            }
        }

        @Override
        public void onExpiredNodeDeleted(NodePath path) {
            if (shouldAuditSystemEvents()) {
                auditLogger.logExpiredNodeDeletion(path);
            }
        }

        /** Returns true on a ready leader. One that is not ready may be replaying old entries. */
        private boolean shouldAuditSystemEvents() {
            return leaderTasks != null && ready;
        }

        @Override
        public void onSessionClosed(Session session, boolean expired) {
            if (leaderTasks != null) {
                leaderTasks.onSessionClosed(session);
                if (expired) {
                    metrics.recordSessionExpiry();
                    LOG.info(
                            "Session 0x{} expired (timeout {} ms)",
                            Long.toHexString(session.getId()),
                            session.getTimeoutMillis());
                }
            }
            processors.onSessionClosed(session, expired);
        }
    }
}
