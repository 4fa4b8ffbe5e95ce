package io.coord.server.internal.inprocess;

import io.coord.core.internal.tree.NodePath;
import io.coord.server.Registration;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.executor.SerialExecutor;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.member.RequestProcessor;
import io.coord.server.internal.member.ResponseSink;
import io.coord.server.internal.recipe.SubtreeMirror;
import io.coord.server.session.SessionException.Code;
import io.coord.server.session.SessionState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Connects one session to the member, sends its heartbeats and reconnects it until it ends. Methods run on the event
 * loop unless documented as thread-safe.
 */
final class SessionConnectionManager {
    static final String NO_QUORUM = "it has no quorum";

    private static final int HEARTBEATS_PER_TIMEOUT = 12;
    private static final long INITIAL_RETRY_MILLIS = 5;
    private static final long MAX_RETRY_MILLIS = 200;

    private final ServerConfig config;
    private final EventLoopHandle eventLoop;
    private final SessionStateTracker stateTracker;
    private final SessionResumeState resumeState;
    private final OutgoingRequestQueue requestQueue;
    private final CallbackDispatcher callbackDispatcher;

    /** Completed on the event loop, so application code must never be chained to it. */
    private final CompletableFuture<Void> terminationFuture = new CompletableFuture<>();

    private final Map<SubtreeMirror, NodePath> mirrorRoots = new LinkedHashMap<>();

    private @Nullable InProcessConnection connection;
    private @Nullable Future<?> nextTick;
    private long lastConnectionId;
    private long retryMillis = INITIAL_RETRY_MILLIS;
    private long requestWaitStartMillis;
    private boolean closing;
    private volatile int featureLevel;
    private volatile String connectFailureReason = NO_QUORUM;

    SessionConnectionManager(
            ServerConfig config,
            EventLoopHandle eventLoop,
            SessionStateTracker stateTracker,
            SessionResumeState resumeState,
            Supplier<SerialExecutor> executorFactory) {
        this.config = config;
        this.eventLoop = eventLoop;
        this.stateTracker = stateTracker;
        this.resumeState = resumeState;
        requestQueue = new OutgoingRequestQueue(config.get(Settings.MAX_QUEUED_BYTES_PER_CONNECTION), this::wakeUp);
        callbackDispatcher = new CallbackDispatcher(executorFactory, () -> eventLoop.execute(this::onCallbacksDrained));
        requestWaitStartMillis = eventLoop.getMonotonicMillis();
    }

    SessionStateTracker getStateTracker() {
        return stateTracker;
    }

    SessionResumeState getResumeState() {
        return resumeState;
    }

    OutgoingRequestQueue getRequestQueue() {
        return requestQueue;
    }

    CallbackDispatcher getCallbackDispatcher() {
        return callbackDispatcher;
    }

    CompletableFuture<Void> getTerminationFuture() {
        return terminationFuture;
    }

    /** Thread-safe. */
    int getFeatureLevel() {
        return featureLevel;
    }

    /** Feeds {@code mirror} on this connection and every later one. Thread-safe. */
    Registration addMirror(NodePath root, SubtreeMirror mirror) {
        eventLoop.execute(() -> {
            mirrorRoots.put(mirror, root);
            withConnection(currentConnection -> currentConnection.startFeed(mirror, root));
        });
        return () -> eventLoop.execute(() -> {
            mirrorRoots.remove(mirror);
            withConnection(currentConnection -> currentConnection.stopFeed(mirror));
        });
    }

    /** Makes the event loop submit the queued requests. Thread-safe. */
    void wakeUp() {
        eventLoop.execute(() -> withConnection(InProcessConnection::resumeInput));
    }

    /**
     * Queues {@code closeRequest} after the waiting requests. The state becomes {@code CLOSED} first, so that lock
     * holders are notified before their nodes can be deleted. Thread-safe.
     */
    void beginClose(PendingRequest<?> closeRequest) {
        stateTracker.transitionTo(SessionState.CLOSED);
        boolean queued = requestQueue.offer(closeRequest) == null;
        requestQueue.rejectNewRequests(Code.SESSION_CLOSED);
        eventLoop.execute(() -> {
            if (!closing && (!queued || connection == null || !connection.isServing())) {
                endSession(SessionState.CLOSED);
            }
            closing = true;
            scheduleTick(0);
        });
    }

    /** Ends the session in this process only, and leaves it to expire in the ensemble. Thread-safe. */
    void closeLocally() {
        stateTracker.transitionTo(SessionState.CLOSED);
        eventLoop.execute(() -> endSession(SessionState.CLOSED));
    }

    void onTick() {
        if (terminationFuture.isDone()) {
            return;
        }
        callbackDispatcher.checkForBlockedCallback(
                resumeState.getSessionId(),
                eventLoop.getMonotonicMillis(),
                Math.min(ResponseSink.STALL_TIMEOUT_MILLIS, resumeState.getTimeoutMillis() / 3));
        if (connection != null && connection.isServing()) {
            sendHeartbeat(connection);
            return;
        }
        if (eventLoop.getMonotonicMillis() - requestWaitStartMillis > resumeState.getTimeoutMillis()) {
            failRequests(List.of(), Code.CONNECTION_LOSS);
        }
        if (connection == null && !callbackDispatcher.isBacklogged()) {
            eventLoop.runWithMember(this::connectToMember);
        }
        retryMillis = Math.min(MAX_RETRY_MILLIS, 2 * retryMillis);
        scheduleTick(retryMillis);
    }

    /** Called when the connection has restored the session's watches and accepts requests. */
    void onConnectionServing() {
        retryMillis = INITIAL_RETRY_MILLIS;
        withConnection(servingConnection -> mirrorRoots.forEach(servingConnection::startFeed));
        onTick();
        wakeUp();
    }

    void onConnectRejected(String reason) {
        connectFailureReason = reason;
    }

    /** Returns the reason why the session has not opened. Thread-safe. */
    String getConnectFailureReason() {
        return connectFailureReason;
    }

    void onConnectionClosed(InProcessConnection closedConnection) {
        if (!closedConnection.equals(connection)) {
            return;
        }
        if (stateTracker.getState() == SessionState.CLOSED) {
            endSession(SessionState.CLOSED);
            return;
        }
        connection = null;
        stateTracker.transitionTo(SessionState.IN_DOUBT);
        if (closedConnection.isServing()) {
            // Fail the queued requests too; otherwise they would run without the earlier requests that were lost.
            failRequests(closedConnection.drainUnflushedRequests(), Code.CONNECTION_LOSS);
            scheduleTick(0);
        }
    }

    void endSession(SessionState finalState) {
        if (terminationFuture.isDone()) {
            return;
        }
        Code code = finalState == SessionState.EXPIRED ? Code.SESSION_EXPIRED : Code.SESSION_CLOSED;
        stateTracker.transitionTo(finalState);
        requestQueue.rejectNewRequests(code);
        InProcessConnection lastConnection = connection;
        connection = null;
        if (lastConnection != null) {
            lastConnection.getRequestProcessor().abort();
        }
        if (nextTick != null) {
            nextTick.cancel(false);
        }
        failRequests(lastConnection == null ? List.of() : lastConnection.drainUnflushedRequests(), code);
        callbackDispatcher.dispatchBatch(resumeState.getWatchManager().endAllWatches(), 0);

        terminationFuture.complete(null);
    }

    private void sendHeartbeat(InProcessConnection servingConnection) {
        MemberServer member = servingConnection.getMember();
        if (closing && !member.isAcceptingClients()) {
            // Waiting for a quorum would delay the shutdown. The member expires the session when it has one again.
            endSession(SessionState.CLOSED);
            return;
        }
        featureLevel = member.getReplica().getFeatureLevel();
        servingConnection.getRequestProcessor().touchSession();
        extendConnectedDeadline(servingConnection.getRequestProcessor());
        scheduleTick(Math.clamp(
                resumeState.getTimeoutMillis() / HEARTBEATS_PER_TIMEOUT,
                1,
                closing ? MAX_RETRY_MILLIS : Integer.MAX_VALUE));
    }

    private void connectToMember(MemberServer member) {
        if (member.isAcceptingClients()) {
            connection = new InProcessConnection(this, ++lastConnectionId, config, member, false);
        } else if (resumeState.getSessionId() != 0
                && member.isReadOnly()
                && resumeState.getLastZxid() <= member.getReplica().getAppliedZxid()) {
            connection = new InProcessConnection(this, ++lastConnectionId, config, member, true);
        }
    }

    /**
     * Keeps the session {@code CONNECTED} for two thirds of its timeout after the last confirmed touch. The leader
     * waits a full timeout after that touch, which leaves the application one third to stop its work.
     */
    void extendConnectedDeadline(RequestProcessor requestProcessor) {
        requestProcessor
                .getConfirmedTouchMillis()
                .ifPresent(touchMillis ->
                        stateTracker.markConnectedUntil(touchMillis + resumeState.getTimeoutMillis() * 2L / 3));
    }

    private void failRequests(List<PendingRequest<?>> submittedRequests, Code code) {
        List<PendingRequest<?>> failedRequests = new ArrayList<>(submittedRequests);
        failedRequests.addAll(requestQueue.removeAll());
        long sizeBytes = 0;
        for (PendingRequest<?> request : failedRequests) {
            sizeBytes += request.getSizeBytes() + OutgoingRequestQueue.OVERHEAD_BYTES;
            if (request.getSessionRequest() instanceof SessionRequest.Unwatch unwatch) {
                // An Unwatch still succeeds: the member removed its watch when the connection closed.
                resumeState.getWatchManager().removeWatcher(request.getPath(), unwatch.watcher());
            } else {
                request.setFailure(code);
            }
        }
        callbackDispatcher.dispatchBatch(failedRequests, sizeBytes);
        requestWaitStartMillis = eventLoop.getMonotonicMillis();
    }

    private void onCallbacksDrained() {
        withConnection(
                currentConnection -> currentConnection.getRequestProcessor().onOutputDrained());
    }

    private void withConnection(Consumer<InProcessConnection> action) {
        InProcessConnection currentConnection = connection;
        if (currentConnection != null) {
            eventLoop.runWithMember(_ -> action.accept(currentConnection));
        }
    }

    private void scheduleTick(long delayMillis) {
        if (nextTick != null) {
            nextTick.cancel(false);
        }
        nextTick = eventLoop.schedule(this::onTick, delayMillis);
    }
}
