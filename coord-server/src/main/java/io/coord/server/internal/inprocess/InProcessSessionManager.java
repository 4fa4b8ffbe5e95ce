package io.coord.server.internal.inprocess;

import io.coord.core.internal.command.Command;
import io.coord.server.CoordException;
import io.coord.server.CoordException.Reason;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.executor.CallbackExecutorFactory;
import io.coord.server.internal.executor.ListenerRegistry;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.recipe.InternalSession;
import io.coord.server.internal.security.Authenticator;
import io.coord.server.internal.security.ClientEndpoint;
import io.coord.server.session.SessionState;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Opens and closes the in-process sessions of one server. */
public final class InProcessSessionManager {
    private static final Duration CALLBACK_THREAD_KEEP_ALIVE = Duration.ofMinutes(1);
    private static final Duration OPEN_TIMEOUT = Duration.ofSeconds(10);

    private final ServerConfig config;
    private final EventLoopHandle eventLoop;
    private final CallbackExecutorFactory callbackExecutorFactory;
    private final ScheduledExecutorService timer;
    private final Map<SessionConnectionManager, InProcessSession> openSessions = new ConcurrentHashMap<>();
    private boolean stopped;

    /**
     * Creates a manager with no sessions.
     *
     * @param timer an executor that runs no blocking tasks
     */
    public InProcessSessionManager(
            ServerConfig config,
            EventLoopHandle eventLoop,
            CallbackExecutorFactory callbackExecutorFactory,
            ScheduledExecutorService timer) {
        this.config = config;
        this.eventLoop = eventLoop;
        this.callbackExecutorFactory = callbackExecutorFactory;
        this.timer = timer;
    }

    public InternalSession openSession(Duration timeout) {
        if (timeout.isNegative() || timeout.isZero()) {
            throw new IllegalArgumentException("session timeout (" + timeout + ") must be positive");
        }
        Authenticator authenticator = new Authenticator(config);
        int timeoutMillis = (int) Math.min(Integer.MAX_VALUE, TimeUnit.MILLISECONDS.convert(timeout));
        SessionResumeState resumeState = new SessionResumeState(
                timeoutMillis,
                authenticator.getConnectionIdentities(ClientEndpoint.IN_PROCESS).getFirst());
        SessionStateTracker stateTracker = new SessionStateTracker(
                eventLoop::getMonotonicMillis, timer, new ListenerRegistry<>(callbackExecutorFactory));
        SessionConnectionManager connectionManager = new SessionConnectionManager(
                config,
                eventLoop,
                stateTracker,
                resumeState,
                () -> callbackExecutorFactory.newExecutor(CALLBACK_THREAD_KEEP_ALIVE));
        InProcessSession session = new InProcessSession(
                connectionManager, callbackExecutorFactory, authenticator, config.get(Settings.JUTE_MAXBUFFER), false);
        connectionManager.getTerminationFuture().thenRun(connectionManager.getCallbackDispatcher()::disableKeepAlive);
        startSession(connectionManager, session);
        String failureReason;
        Reason reason;
        try {
            SessionState state = stateTracker.awaitNotInDoubt(OPEN_TIMEOUT);
            if (state == SessionState.CONNECTED) {
                return session;
            }
            failureReason =
                    state == SessionState.CLOSED ? "it has stopped" : connectionManager.getConnectFailureReason();
            reason = state == SessionState.CLOSED
                    ? Reason.STOPPED
                    : failureReason.equals(SessionConnectionManager.NO_QUORUM) ? Reason.NO_QUORUM : Reason.OTHER;
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            failureReason = "the calling thread was interrupted";
            reason = Reason.INTERRUPTED;
        }
        connectionManager.closeLocally();
        throw new CoordException(reason, "member " + config.getId() + " cannot open a session: " + failureReason);
    }

    /**
     * Expires the in-process sessions that ended without a quorum, in this process or in an earlier one on the same data
     * directory. Call it on the event loop, when {@code member} has caught up.
     */
    public void expireAbandonedSessions(MemberServer member) {
        Set<Long> openSessionIds = openSessions.keySet().stream()
                .map(connectionManager -> connectionManager.getResumeState().getSessionId())
                .collect(Collectors.toSet());
        for (long sessionId : member.findInProcessSessionIds()) {
            if (!openSessionIds.contains(sessionId)) {
                member.propose(Command.ExpireSession.forAnyConnection(sessionId));
            }
        }
    }

    /**
     * Closes every session, so that its ephemeral nodes are deleted now. Waits at most
     * {@link InProcessSession#CLOSE_TIMEOUT} in total.
     */
    public void closeAll() {
        List<InProcessSession> sessions = List.copyOf(openSessions.values());
        sessions.forEach(InProcessSession::beginClose);
        long deadlineNanos = System.nanoTime() + InProcessSession.CLOSE_TIMEOUT.toNanos();
        sessions.forEach(session -> session.awaitClosed(deadlineNanos));
    }

    /**
     * Ends every session locally, without notifying the ensemble, and rejects new ones. The event loop must still
     * accept tasks.
     */
    public synchronized void stop() {
        stopped = true;
        openSessions.keySet().forEach(SessionConnectionManager::closeLocally);
    }

    private synchronized void startSession(SessionConnectionManager connectionManager, InProcessSession session) {
        if (stopped) {
            connectionManager.getStateTracker().transitionTo(SessionState.CLOSED);
        } else {
            openSessions.put(connectionManager, session);
            connectionManager.getTerminationFuture().thenRun(() -> openSessions.remove(connectionManager));
            eventLoop.execute(connectionManager::onTick);
        }
    }
}
