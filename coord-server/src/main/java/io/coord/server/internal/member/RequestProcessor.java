package io.coord.server.internal.member;

import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.watch.EventType;
import io.coord.core.internal.watch.Watcher;
import java.util.OptionalLong;

/**
 * Processes the requests of one client connection. Call {@link #tryAccept} before passing it each request. This class holds the connection's scheduling state, and a subclass executes the requests.
 */
public abstract sealed class RequestProcessor implements Watcher
        permits SessionRequestProcessor, ReadOnlySessionProcessor {
    /** The most requests that one connection may start in one event loop iteration. */
    private static final int MAX_REQUESTS_PER_ITERATION = 1024;

    enum State {
        CONNECTING,
        OPEN,
        CLOSED
    }

    final RequestScheduler scheduler;
    final StateMachineAdapter stateMachineAdapter;
    final ResponseSink responseSink;

    private State state = State.CONNECTING;
    private boolean released;
    private boolean hasOutput;
    private boolean flushScheduled;
    private boolean resumeScheduled;
    private long iteration;
    private int requestsThisIteration;

    RequestProcessor(RequestScheduler scheduler, StateMachineAdapter stateMachineAdapter, ResponseSink responseSink) {
        this.scheduler = scheduler;
        this.stateMachineAdapter = stateMachineAdapter;
        this.responseSink = responseSink;
    }

    /**
     * Returns true if a request of {@code requestBytes} can be processed now. Otherwise the caller retries after
     * {@link ResponseSink#resumeInput}.
     */
    public final boolean tryAccept(int requestBytes) {
        if (state != State.OPEN || responseSink.isBacklogged()) {
            return false;
        }
        if (iteration != scheduler.getIteration()) {
            iteration = scheduler.getIteration();
            requestsThisIteration = 0;
        }
        if (requestsThisIteration++ >= MAX_REQUESTS_PER_ITERATION) {
            resumeNextIteration();
            return false;
        }
        return admitRequest(requestBytes);
    }

    public abstract void processRead(ReadRequest request, int requestBytes, ReplyCallback callback);

    public abstract void processWrite(WriteRequest request, int requestBytes, ReplyCallback callback);

    /** Submits a write whose reply may come after its entry is applied. No later request starts before that reply. */
    public abstract void processExclusiveWrite(WriteRequest request, int requestBytes, ReplyCallback callback);

    /** Replies once this member has applied every write that was committed before this call. */
    public abstract void processSync(int requestBytes, ReplyCallback callback);

    /** Replies with {@code result} after the replies to all earlier requests. */
    public abstract void replyInOrder(RequestResult result, ReplyCallback callback);

    /** Replies with {@code result} ahead of the pending requests. */
    public final void replyImmediately(RequestResult result, ReplyCallback callback) {
        if (state != State.CLOSED) {
            scheduleFlush();
            callback.onReply(stateMachineAdapter.getZxid(), result);
        }
    }

    /** Records activity from the client, which keeps its session alive. */
    public abstract void touchSession();

    /** Called when the response sink can take more output again. */
    public final void onOutputDrained() {
        touchSession();
        retryFlush();
        resumeNextIteration();
    }

    /** Closes the connection at the end of this event loop iteration, after flushing the output that may be sent. */
    public final void close() {
        if (state != State.CLOSED) {
            state = State.CLOSED;
            retryFlush();
            onClosing();
            scheduler.scheduleRelease(this);
        }
    }

    /** Closes the connection and discards its output. */
    public final void abort() {
        hasOutput = false;
        close();
    }

    public abstract long getSessionId();

    /** Returns a time at or after which the leader is known to have restarted the session's timer; empty unless open. */
    public OptionalLong getConfirmedTouchMillis() {
        return OptionalLong.empty();
    }

    /** Returns the memory held by requests that wait for a sync or for the client to read. The caller must bound it. */
    public long getDeferredBytes() {
        return 0;
    }

    /** Returns the number of accepted requests that have no reply yet. */
    public int getPendingRequestCount() {
        return 0;
    }

    @Override
    public final void onEvent(EventType type, NodePath path, long zxid) {
        if (state == State.OPEN) {
            responseSink.onWatchEvent(type, path, zxid);
            onUnsolicitedOutput();
        }
    }

    /** Called when the response sink has buffered output that is not a reply. */
    public final void onUnsolicitedOutput() {
        if (state == State.OPEN) {
            scheduleFlush();
            if (responseSink.isLagging()) {
                scheduler.addLaggingReader(this);
            }
        }
    }

    @Override
    public final void onEvicted() {
        responseSink.onLimitExceeded(
                "it holds the most watches, and the member has reached coord.maxWatches or coord.maxWatchBytes");
        close();
    }

    /** Returns true if the subclass's limits allow a request of {@code requestBytes}. Otherwise schedules a resume. */
    abstract boolean admitRequest(int requestBytes);

    /** Called when the processor resumes, before it receives more input. */
    abstract void onResumed();

    /** Called once, by {@link #close}. An entry may be partly applied. */
    void onClosing() {}

    /** Called once after {@link #onClosing}, when no entry is being applied. */
    abstract void onReleased();

    /** Returns false while the pending requests fill a limit. */
    boolean hasCapacity() {
        return true;
    }

    boolean permitsOutput(long nowMillis) {
        return true;
    }

    boolean hasUnreportedTouch() {
        return false;
    }

    final State getState() {
        return state;
    }

    /** Starts serving the session of {@code negotiation}, and writes the connect response. */
    final void open(SessionNegotiation negotiation) {
        state = State.OPEN;
        scheduleFlush();
        responseSink.onSessionBound(
                negotiation.getSessionId(), negotiation.getPassword(), negotiation.getTimeoutMillis());
    }

    /** Stops accepting requests until an iteration begins in which {@link #canResume} is true. */
    final void pause() {
        if (!released) {
            scheduler.pause(this);
        }
    }

    final boolean canResume() {
        return resumeScheduled || hasCapacity();
    }

    final void resumeProcessing() {
        resumeScheduled = false;
        if (state == State.OPEN) {
            onResumed();
            responseSink.resumeInput();
        }
    }

    /** Touches the session while the member is not reading from the client, unless the output is backlogged. */
    final void touchWhilePaused() {
        if (!responseSink.isBacklogged()) {
            touchSession();
        }
    }

    /** Flushes the output if {@link #permitsOutput} is true. Returns true if output still waits for an unreported touch. */
    final boolean flush(long nowMillis) {
        flushScheduled = false;
        if (hasOutput && (state == State.CLOSED || responseSink.acceptsFlush()) && permitsOutput(nowMillis)) {
            hasOutput = false;
            responseSink.flush();
        }
        return hasOutput && responseSink.acceptsFlush() && hasUnreportedTouch();
    }

    /** Schedules another flush if there is output that {@link #permitsOutput} has deferred. */
    final void retryFlush() {
        if (hasOutput) {
            scheduleFlush();
        }
    }

    final void releaseResources() {
        released = true;
        stateMachineAdapter.getStateMachine().removeWatcher(this);
        onReleased();
        responseSink.onClosed();
    }

    /** Retries the deferred requests, and asks for more input, in the next event loop iteration. */
    public final void resumeNextIteration() {
        resumeScheduled = true;
        pause();
    }

    private void scheduleFlush() {
        hasOutput = true;
        if (!flushScheduled) {
            flushScheduled = true;
            scheduler.scheduleFlush(this);
        }
    }
}
