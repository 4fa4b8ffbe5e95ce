package io.coord.server.internal.member;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.session.Session;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.netty.util.collection.LongObjectHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Creates and closes a member's request processors, and routes applied results to them. */
final class RequestProcessorManager {
    /** More than this in flight adds latency and no throughput. */
    private static final long MAX_INFLIGHT_BYTES = 32 << 20;

    /** The memory that a handshake takes while it waits for the leader. */
    private static final int HANDSHAKE_BYTES = 512;

    private final ServerConfig config;
    private final MemberContext context;
    private final ProposalSubmitter submitter;
    private final StateMachineAdapter stateMachineAdapter;
    private final SessionTouchReporter touchReporter;
    private final InflightBytesLimiter inflightLimiter;
    private final RequestScheduler scheduler;

    private final Set<SessionRequestProcessor> processors = new LinkedHashSet<>();
    private final LongObjectHashMap<SessionRequestProcessor> connectingById = new LongObjectHashMap<>();
    private final LongObjectHashMap<SessionRequestProcessor> openBySession = new LongObjectHashMap<>();
    private final Set<ReadOnlySessionProcessor> readOnlyProcessors = new LinkedHashSet<>();
    private int openingSessionCount;

    RequestProcessorManager(
            ServerConfig config,
            MemberContext context,
            ProposalSubmitter submitter,
            StateMachineAdapter stateMachineAdapter) {
        this.config = config;
        this.context = context;
        this.submitter = submitter;
        this.stateMachineAdapter = stateMachineAdapter;
        touchReporter = new SessionTouchReporter(config, submitter);
        scheduler = new RequestScheduler(context, stateMachineAdapter);
        inflightLimiter = new InflightBytesLimiter(
                Math.min(MAX_INFLIGHT_BYTES, config.get(Settings.MAX_QUEUED_BYTES) / 4),
                submitter::runAfterReadBarrier);
    }

    SessionRequestProcessor connect(
            ConnectParameters parameters, LongUnaryOperator connectionIdOfSession, ResponseSink responseSink) {
        SessionNegotiation negotiation =
                new SessionNegotiation(parameters, config, context.getRandom(), submitter, connectionIdOfSession);
        SessionRequestProcessor processor =
                new SessionRequestProcessor(this, negotiation, responseSink, context.getMonotonicMillis());
        String refusalReason = findRefusalReason(parameters);
        processors.add(processor);
        connectingById.put(negotiation.getConnectionId(), processor);
        openingSessionCount += negotiation.opensSession() ? 1 : 0;
        if (refusalReason != null) {
            responseSink.onLimitExceeded(refusalReason);
            processor.abort();
        } else if (negotiation.isClientAhead()) {
            // This member usually lags only briefly, so wait for a read barrier instead of rejecting the client.
            submitter.runAfterReadBarrier(() -> submitIfCaughtUp(processor));
        } else {
            negotiation.submit();
        }
        return processor;
    }

    /** Opens a read-only session with the values of {@code negotiation}, without submitting its command. */
    RequestProcessor connectReadOnly(
            SessionNegotiation negotiation, List<Identity> identities, ResponseSink responseSink) {
        Session session = Session.createLocal(negotiation.getSessionId(), negotiation.getTimeoutMillis(), identities);
        ReadOnlySessionProcessor processor = new ReadOnlySessionProcessor(this, session, responseSink);
        readOnlyProcessors.add(processor);
        processor.open(negotiation);
        return processor;
    }

    /** Returns why a handshake must be refused, or null. */
    private @Nullable String findRefusalReason(ConnectParameters parameters) {
        if (inflightLimiter.isFullOfAbandonedRequests()) {
            return "the writes of closed connections fill the member's share of coord.maxQueuedBytes";
        }
        CoordStateMachine state = stateMachineAdapter.getStateMachine();
        int maxSessions = config.get(Settings.MAX_SESSIONS);
        return parameters.sessionId() != 0
                        || SessionLimiter.admitsSession(
                                maxSessions,
                                state.getSessions().size() + openingSessionCount,
                                state.getSessionCountsByAddress(),
                                Session.findAddress(parameters.identities()))
                ? null
                : "the session count has reached coord.maxSessions=" + maxSessions;
    }

    /** Stops counting the handshake of {@code connectionId}. Returns its processor, or null if it had ended. */
    private @Nullable SessionRequestProcessor endHandshake(long connectionId) {
        SessionRequestProcessor processor = connectingById.remove(connectionId);
        if (processor != null && processor.getNegotiation().opensSession()) {
            openingSessionCount--;
        }
        return processor;
    }

    private void submitIfCaughtUp(SessionRequestProcessor processor) {
        SessionNegotiation negotiation = processor.getNegotiation();
        if (negotiation.isClientAhead()) {
            processor.abort();
        } else if (connectingById.containsKey(negotiation.getConnectionId())) {
            negotiation.submit();
        }
    }

    /** Called when a session is opened or resumed on any member. Closes its previous, now fenced, connection. */
    void onSessionBound(Session session, long connectionId) {
        SessionRequestProcessor previousProcessor = openBySession.get(session.getId());
        if (previousProcessor != null) {
            previousProcessor.close();
        }
        SessionRequestProcessor processor = endHandshake(connectionId);
        if (processor != null) {
            openBySession.put(session.getId(), processor);
            processor.onSessionBound(session);
        }
    }

    void onSessionRejected(long connectionId) {
        SessionRequestProcessor processor = connectingById.get(connectionId);
        if (processor != null) {
            processor.onSessionRejected();
        }
    }

    void onWriteApplied(Session session, RequestResult result) {
        SessionRequestProcessor processor = openBySession.get(session.getId());
        if (processor != null) {
            processor.onWriteApplied(result);
        }
    }

    /**
     * Returns the callback for a write whose reply comes after it is applied; null if the session is not connected
     * here.
     */
    @Nullable
    Consumer<RequestResult> newDeferredResultCallback(Session session) {
        SessionRequestProcessor processor = findProcessor(session.getId());
        return processor == null
                ? null
                : result -> {
                    if (processor.equals(findProcessor(session.getId()))) {
                        processor.onWriteApplied(result);
                    }
                };
    }

    void onSessionClosed(Session session, boolean expired) {
        SessionRequestProcessor processor = openBySession.get(session.getId());
        if (processor == null) {
            return;
        }
        if (expired) {
            processor.abort();
        } else {
            processor.closeWithoutSession();
        }
    }

    @Nullable
    SessionRequestProcessor findProcessor(long sessionId) {
        return openBySession.get(sessionId);
    }

    int getPendingRequestCount() {
        return processors.stream()
                .mapToInt(SessionRequestProcessor::getPendingRequestCount)
                .sum();
    }

    void resubmit() {
        processors.forEach(SessionRequestProcessor::resubmit);
    }

    void tick() {
        inflightLimiter.tick();
        scheduler.updateLaggingReaders();
        touchReporter.retryRefusedTouches();
        long tickMillis = MemberSettings.getTickMillis(config);
        readOnlyProcessors.forEach(processor -> processor.tick(tickMillis));
        reportTouches();
    }

    void reportTouches() {
        scheduler.touchPausedSessions();
        touchReporter.reportTouches(context.getMonotonicMillis());
    }

    void closeIfLeaderlessTooLong(long leaderlessMillis) {
        for (SessionRequestProcessor processor : processors) {
            if (processor.getLease().isLeaderlessTooLong(leaderlessMillis)) {
                processor.close();
            }
        }
    }

    void closeAll() {
        processors.forEach(SessionRequestProcessor::abort);
        closeReadOnlySessions();
        scheduler.releaseClosedProcessors();
    }

    void closeReadOnlySessions() {
        readOnlyProcessors.forEach(ReadOnlySessionProcessor::abort);
    }

    /** Flushes each processor once and releases the closed ones. Returns true if a paused processor can resume. */
    boolean endIteration() {
        if (scheduler.flushProcessors()) {
            touchReporter.reportTouches(context.getMonotonicMillis());
        }
        return scheduler.endIteration();
    }

    /** Stops routing applied results to {@code processor}. */
    void removeRoutes(SessionRequestProcessor processor) {
        SessionNegotiation negotiation = processor.getNegotiation();
        if (endHandshake(negotiation.getConnectionId()) != null && negotiation.isSubmitted()) {
            inflightLimiter.acquire(HANDSHAKE_BYTES);
            inflightLimiter.abandon(HANDSHAKE_BYTES);
        }
        if (processor.equals(openBySession.get(processor.getSessionId()))) {
            openBySession.remove(processor.getSessionId());
        }
    }

    void removeProcessor(RequestProcessor processor) {
        switch (processor) {
            case SessionRequestProcessor sessionProcessor -> processors.remove(sessionProcessor);
            case ReadOnlySessionProcessor readOnlyProcessor -> readOnlyProcessors.remove(readOnlyProcessor);
        }
    }

    @Nullable
    RequestObserver getRequestObserver() {
        return context.getRequestObserver().orElse(null);
    }

    boolean isAuditEnabled() {
        return config.get(Settings.AUDIT_ENABLED);
    }

    RequestScheduler getScheduler() {
        return scheduler;
    }

    ProposalSubmitter getSubmitter() {
        return submitter;
    }

    StateMachineAdapter getStateMachineAdapter() {
        return stateMachineAdapter;
    }

    SessionTouchReporter getTouchReporter() {
        return touchReporter;
    }

    InflightBytesLimiter getInflightLimiter() {
        return inflightLimiter;
    }
}
