package io.coord.server.internal.member;

import io.coord.core.internal.acl.AuthContext;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.session.Session;
import java.util.List;

/**
 * Processes the requests of a client of a member that has no quorum. The session is not replicated and ends with the
 * connection. No request waits for a leader, so each gets an immediate reply.
 */
final class ReadOnlySessionProcessor extends RequestProcessor {
    private static final RequestResult NOT_READ_ONLY = new RequestResult.ErrorResult(ErrorCode.NOT_READ_ONLY);

    private final RequestProcessorManager manager;

    private Session session;
    private long idleMillis;

    ReadOnlySessionProcessor(RequestProcessorManager manager, Session session, ResponseSink responseSink) {
        super(manager.getScheduler(), manager.getStateMachineAdapter(), responseSink);
        this.manager = manager;
        this.session = session;
    }

    @Override
    public void processRead(ReadRequest request, int requestBytes, ReplyCallback callback) {
        replyImmediately(stateMachineAdapter.getStateMachine().read(request, this), callback);
    }

    @Override
    public void processWrite(WriteRequest request, int requestBytes, ReplyCallback callback) {
        switch (request) {
            case WriteRequest.Authenticate authenticate ->
                replyImmediately(addIdentities(authenticate.identities()), callback);
            case WriteRequest.CloseSession _ -> {
                replyImmediately(RequestResult.EMPTY, callback);
                close();
            }
            case WriteRequest.SetData _,
                    WriteRequest.Create _,
                    WriteRequest.Delete _,
                    WriteRequest.Check _,
                    WriteRequest.SetAcl _,
                    WriteRequest.Multi _,
                    WriteRequest.Reconfigure _,
                    WriteRequest.Reject _ -> replyImmediately(NOT_READ_ONLY, callback);
        }
    }

    @Override
    public void processExclusiveWrite(WriteRequest request, int requestBytes, ReplyCallback callback) {
        processWrite(request, requestBytes, callback);
    }

    @Override
    public void processSync(int requestBytes, ReplyCallback callback) {
        replyImmediately(NOT_READ_ONLY, callback);
    }

    @Override
    public void replyInOrder(RequestResult result, ReplyCallback callback) {
        replyImmediately(result, callback);
    }

    @Override
    public void touchSession() {
        idleMillis = 0;
    }

    @Override
    public long getSessionId() {
        return session.getId();
    }

    @Override
    public Session session() {
        return session;
    }

    /** There is no queue in which an expensive read could wait, so an exhausted read budget defers every request. */
    @Override
    boolean admitRequest(int requestBytes) {
        ExpensiveReadThrottler readThrottler = scheduler.getReadThrottler();
        if (readThrottler.isBudgetExhausted()) {
            readThrottler.deferProcessor(this);
            return false;
        }
        return true;
    }

    @Override
    void onResumed() {
        touchSession();
    }

    @Override
    void onReleased() {
        manager.removeProcessor(this);
    }

    void tick(long elapsedMillis) {
        idleMillis += elapsedMillis;
        if (idleMillis > session.getTimeoutMillis()) {
            abort();
        }
    }

    private RequestResult addIdentities(List<Identity> identities) {
        AuthContext extendedAuthContext = session.getAuthContext()
                .withIdentities(
                        identities,
                        stateMachineAdapter.getStateMachine().getSettings().maxIdentities());
        if (extendedAuthContext == null) {
            return new RequestResult.ErrorResult(ErrorCode.AUTH_FAILED);
        }
        session = Session.createLocal(session.getId(), session.getTimeoutMillis(), extendedAuthContext.getIdentities());
        return RequestResult.EMPTY;
    }
}
