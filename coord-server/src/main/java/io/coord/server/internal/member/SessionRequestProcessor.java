package io.coord.server.internal.member;

import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.Request;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.NodePrefetcher;
import io.coord.server.internal.member.audit.ConnectionAuditLogger;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Processes the requests of a connection that is bound to a replicated session. The session outlives it. */
public final class SessionRequestProcessor extends RequestProcessor {
    /**
     * Requests up to this size bypass the in-flight limit, so pings and reads do not wait for other clients' writes.
     */
    private static final int SMALL_REQUEST_BYTES = 1024;

    private final RequestProcessorManager manager;
    private final SessionNegotiation negotiation;
    private final RequestQueue queue;
    private final SessionLease lease;
    private final @Nullable RequestObserver observer;

    private @Nullable Session session;
    private @Nullable ConnectionAuditLogger auditLogger;
    private boolean touchUnreported;
    private boolean extensionUnreported;

    SessionRequestProcessor(
            RequestProcessorManager manager,
            SessionNegotiation negotiation,
            ResponseSink responseSink,
            long nowMillis) {
        super(manager.getScheduler(), manager.getStateMachineAdapter(), responseSink);
        this.manager = manager;
        this.negotiation = negotiation;
        this.observer = manager.getRequestObserver();
        this.queue = new RequestQueue(new QueueContext(), manager.getInflightLimiter());
        this.lease = new SessionLease(negotiation.getTimeoutMillis(), nowMillis);
    }

    @Override
    public void processRead(ReadRequest request, int requestBytes, ReplyCallback callback) {
        queue.addRead(request, requestBytes, observeRequest(request, callback));
    }

    @Override
    public void processWrite(WriteRequest request, int requestBytes, ReplyCallback callback) {
        auditRequest(request);
        queue.addWrite(request, requestBytes, observeRequest(request, callback));
    }

    @Override
    public void processExclusiveWrite(WriteRequest request, int requestBytes, ReplyCallback callback) {
        auditRequest(request);
        queue.addExclusiveWrite(request, requestBytes, observeRequest(request, callback));
    }

    @Override
    public void processSync(int requestBytes, ReplyCallback callback) {
        manager.getSubmitter().runAfterReadBarrier(queue.addFence(requestBytes, callback));
    }

    @Override
    public void replyInOrder(RequestResult result, ReplyCallback callback) {
        queue.addResult(result, callback);
    }

    @Override
    public void touchSession() {
        if (!touchUnreported && getState() == State.OPEN) {
            touchUnreported = true;
            manager.getTouchReporter().addTouch(this);
        }
    }

    @Override
    public long getSessionId() {
        return negotiation.getSessionId();
    }

    @Override
    public OptionalLong getConfirmedTouchMillis() {
        return getState() == State.OPEN ? OptionalLong.of(lease.getConfirmedTouchMillis()) : OptionalLong.empty();
    }

    @Override
    public int getPendingRequestCount() {
        return queue.size();
    }

    @Override
    public long getDeferredBytes() {
        return queue.getDeferredBytes();
    }

    @Override
    public Session session() {
        return Objects.requireNonNull(session);
    }

    @Override
    boolean admitRequest(int requestBytes) {
        if (hasCapacity() || (queue.isEmpty() && requestBytes <= SMALL_REQUEST_BYTES)) {
            return true;
        }
        pause();
        return false;
    }

    @Override
    boolean hasCapacity() {
        return !queue.isFull() && !manager.getInflightLimiter().isFull();
    }

    @Override
    void onResumed() {
        queue.startDeferredRequests();
    }

    @Override
    void onClosing() {
        manager.removeRoutes(this);
    }

    @Override
    void onReleased() {
        manager.removeProcessor(this);
        if (auditLogger != null) {
            auditLogger.onConnectionClosed();
        }
        queue.clear();
    }

    @Override
    boolean permitsOutput(long nowMillis) {
        if (lease.permitsOutput(nowMillis)) {
            return true;
        }
        if (getState() == State.OPEN && !touchUnreported && lease.tryExtend(nowMillis)) {
            extensionUnreported = true;
            manager.getTouchReporter().addTouch(this);
        }
        return false;
    }

    @Override
    boolean hasUnreportedTouch() {
        return touchUnreported || extensionUnreported;
    }

    SessionNegotiation getNegotiation() {
        return negotiation;
    }

    SessionLease getLease() {
        return lease;
    }

    void onSessionBound(Session boundSession) {
        session = boundSession;
        auditLogger = manager.isAuditEnabled()
                ? new ConnectionAuditLogger(boundSession.getId(), boundSession.getIdentities())
                : null;
        open(negotiation);
        // The lease may have lapsed during the handshake, and requests may be buffered behind the connect request.
        onOutputDrained();
    }

    void onSessionRejected() {
        responseSink.onSessionRejected();
        closeWithoutSession();
    }

    /** Flushes and closes. The lease is not checked, because there is no session to protect. */
    void closeWithoutSession() {
        responseSink.flush();
        abort();
    }

    void onWriteApplied(RequestResult result) {
        if (auditLogger != null) {
            auditLogger.onWriteCompleted(result);
        }
        queue.onWriteApplied(result);
    }

    void resubmit() {
        if (getState() == State.OPEN) {
            queue.resubmitWrites();
        } else if (getState() == State.CONNECTING) {
            negotiation.resubmit();
        }
    }

    /** Returns the touch to report at {@code nowMillis}: the client's activity, or else the extension of its lease. */
    MemberReport.Touch takeTouch(long nowMillis) {
        long touchMillis = touchUnreported ? nowMillis : lease.getExtensionTouchMillis();
        if (touchUnreported) {
            lease.onTouchReported(nowMillis);
        }
        touchUnreported = false;
        extensionUnreported = false;
        return new MemberReport.Touch(getSessionId(), Math.clamp(nowMillis - touchMillis, 0, Integer.MAX_VALUE));
    }

    void renewLease(long touchMillis) {
        lease.renew(touchMillis);
        retryFlush();
    }

    private boolean deferForMemory(ReadRequest request) {
        return responseSink.isShortOfMemory()
                && stateMachineAdapter.getStateMachine().hasLargeReply(request)
                && responseSink.deferLargeReply();
    }

    private ReplyCallback observeRequest(Request request, ReplyCallback callback) {
        return observer == null ? callback : observer.onRequest(getSessionId(), request, callback);
    }

    private void auditRequest(WriteRequest request) {
        if (auditLogger != null) {
            auditLogger.onWriteSubmitted(request);
        }
    }

    private final class QueueContext implements RequestQueue.Context {
        @Override
        public RequestResult executeRead(ReadRequest request) {
            return stateMachineAdapter.getStateMachine().read(request, SessionRequestProcessor.this);
        }

        @Override
        public NodePrefetcher getPrefetcher() {
            return stateMachineAdapter.getStateMachine().getPrefetcher();
        }

        @Override
        public boolean isExpensive(ReadRequest request) {
            return stateMachineAdapter.getStateMachine().isExpensive(request) || deferForMemory(request);
        }

        @Override
        public boolean deferIfThrottled(ReadRequest request) {
            return scheduler.getReadThrottler().deferIfThrottled(request, SessionRequestProcessor.this)
                    || deferForMemory(request);
        }

        @Override
        public void submitWrite(long sequence, WriteRequest request) {
            manager.getSubmitter()
                    .submit(new Command.Write(getSessionId(), session().getConnectionZxid(), sequence, request));
        }

        @Override
        public void sendReply(ReplyCallback callback, RequestResult result) {
            replyImmediately(result, callback);
        }

        @Override
        public boolean isBacklogged() {
            return getState() != State.OPEN || responseSink.isBacklogged();
        }
    }
}
