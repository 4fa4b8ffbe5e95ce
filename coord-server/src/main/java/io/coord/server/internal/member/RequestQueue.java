package io.coord.server.internal.member;

import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.Request;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.tree.NodePrefetcher;
import java.util.ArrayDeque;

/**
 * Replies to one connection's requests in arrival order, while pipelining its writes through the log.
 *
 * <p>A read must see the session's earlier writes and none of its later ones. So whenever a write is in flight, the
 * head of the queue is a write, and the reads behind it run as soon as it is applied. With no write in flight, reads
 * wait until the output is not backlogged.
 */
final class RequestQueue {
    /**
     * A read that is pipelined between writes cannot wait for a slow client, so this bounds the output of such reads.
     */
    private static final int MAX_PIPELINED_READS = 64;

    private static final int MAX_INFLIGHT_BYTES = 4 << 20;
    private static final int MAX_DEFERRED_BYTES = 256 << 10;

    /** The memory that a queued request uses in addition to its encoded size. */
    private static final int OVERHEAD_BYTES = 160;

    /** The operations that the queue needs from its request processor. */
    interface Context {
        RequestResult executeRead(ReadRequest request);

        NodePrefetcher getPrefetcher();

        /** Returns true if {@code request} must not run between writes, where it could not be deferred. */
        boolean isExpensive(ReadRequest request);

        /**
         * Returns true if {@code request} must wait for a later iteration, which calls {@link #startDeferredRequests}.
         */
        boolean deferIfThrottled(ReadRequest request);

        void submitWrite(long sequence, WriteRequest request);

        void sendReply(ReplyCallback callback, RequestResult result);

        boolean isBacklogged();
    }

    private sealed interface Action {}

    private record Read(ReadRequest request) implements Action {}

    private record Write(WriteRequest request, long sequence) implements Action {}

    private record PrecomputedResult(RequestResult result) implements Action {}

    /**
     * Blocks later requests until it is released: by the read barrier of a sync, or the reply to an exclusive write.
     */
    private static final class Fence implements Action {
        boolean released;
    }

    private record QueuedRequest(Action action, int sizeBytes, ReplyCallback callback) {}

    private final Context context;
    private final InflightBytesLimiter inflightLimiter;

    /** The writes in flight, with the reads between and behind them. The first is always a write. */
    private final ArrayDeque<QueuedRequest> inflight = new ArrayDeque<>(1);

    private final ArrayDeque<QueuedRequest> deferred = new ArrayDeque<>(1);

    private int pipelinedReadCount;
    private long nextSequence = Command.Write.FIRST_SEQUENCE;
    private long inflightBytes;
    private long deferredBytes;

    RequestQueue(Context context, InflightBytesLimiter inflightLimiter) {
        this.context = context;
        this.inflightLimiter = inflightLimiter;
    }

    boolean isEmpty() {
        return inflight.isEmpty() && deferred.isEmpty();
    }

    boolean isFull() {
        return inflightBytes >= MAX_INFLIGHT_BYTES || deferredBytes >= MAX_DEFERRED_BYTES;
    }

    long getDeferredBytes() {
        return deferredBytes;
    }

    int size() {
        return inflight.size() + deferred.size();
    }

    void addRead(ReadRequest request, int requestBytes, ReplyCallback callback) {
        if (isEmpty() && !context.deferIfThrottled(request)) {
            context.sendReply(callback, context.executeRead(request));
        } else {
            enqueue(new Read(request), requestBytes, callback);
        }
    }

    void addWrite(WriteRequest request, int requestBytes, ReplyCallback callback) {
        enqueue(new Write(request, nextSequence++), requestBytes, callback);
    }

    void addExclusiveWrite(WriteRequest request, int requestBytes, ReplyCallback callback) {
        Fence fence = new Fence();
        addWrite(request, requestBytes, (zxid, result) -> {
            fence.released = true;
            callback.onReply(zxid, result);
        });
        enqueue(fence, 0, (_, _) -> {});
    }

    void addResult(RequestResult result, ReplyCallback callback) {
        enqueue(new PrecomputedResult(result), 0, callback);
    }

    /** Adds a request that blocks later ones, and gets its reply once the returned action has run. */
    Runnable addFence(int requestBytes, ReplyCallback callback) {
        Fence fence = new Fence();
        enqueue(fence, requestBytes, callback);
        return () -> {
            fence.released = true;
            startDeferredRequests();
        };
    }

    /** Replies to the oldest in-flight write with {@code result}, and runs the reads that waited for it. */
    void onWriteApplied(RequestResult result) {
        context.sendReply(removeFirstInflight().callback, result);
        if (pipelinedReadCount > 0) {
            prefetchNextReads();
        }
        while (!inflight.isEmpty() && !(inflight.getFirst().action instanceof Write)) {
            pipelinedReadCount--;
            completeRequest(removeFirstInflight());
        }
        startDeferredRequests();
    }

    /** Submits the in-flight writes again. Their sequence numbers prevent any from being applied twice. */
    void resubmitWrites() {
        for (QueuedRequest queued : inflight) {
            if (queued.action instanceof Write write) {
                context.submitWrite(write.sequence, write.request);
            }
        }
    }

    /** Starts as many deferred requests as ordering and output backpressure allow. */
    void startDeferredRequests() {
        while (!deferred.isEmpty() && !context.isBacklogged()) {
            Action action = deferred.getFirst().action;
            if (action instanceof Write write) {
                addInflight(removeFirstDeferred());
                context.submitWrite(write.sequence, write.request);
            } else if (mustWait(action)) {
                return;
            } else if (inflight.isEmpty()) {
                completeRequest(removeFirstDeferred());
            } else if (pipelinedReadCount < MAX_PIPELINED_READS) {
                pipelinedReadCount++;
                addInflight(removeFirstDeferred());
            } else {
                return;
            }
        }
    }

    void clear() {
        inflightLimiter.abandon(inflightBytes);
        inflightBytes = 0;
        deferredBytes = 0;
        inflight.clear();
        deferred.clear();
    }

    private void prefetchNextReads() {
        NodePrefetcher prefetcher = context.getPrefetcher();
        for (QueuedRequest queued : inflight) {
            if (!(queued.action instanceof Read read)) {
                break;
            }
            Request.addPaths(read.request, prefetcher);
        }
        prefetcher.prefetchNodes();
    }

    /**
     * Returns true if {@code action} cannot start yet. An expensive read is never pipelined, as it could then not be
     * throttled.
     */
    private boolean mustWait(Action action) {
        return switch (action) {
            case Read read ->
                inflight.isEmpty() ? context.deferIfThrottled(read.request) : context.isExpensive(read.request);
            case Fence fence -> !fence.released;
            case Write _, PrecomputedResult _ -> false;
        };
    }

    private void enqueue(Action action, int requestBytes, ReplyCallback callback) {
        QueuedRequest queued = new QueuedRequest(action, requestBytes + OVERHEAD_BYTES, callback);
        deferred.add(queued);
        deferredBytes += queued.sizeBytes;
        startDeferredRequests();
    }

    private QueuedRequest removeFirstDeferred() {
        QueuedRequest queued = deferred.removeFirst();
        deferredBytes -= queued.sizeBytes;
        return queued;
    }

    private void addInflight(QueuedRequest queued) {
        inflight.add(queued);
        inflightBytes += queued.sizeBytes;
        inflightLimiter.acquire(queued.sizeBytes);
    }

    private QueuedRequest removeFirstInflight() {
        QueuedRequest queued = inflight.removeFirst();
        inflightBytes -= queued.sizeBytes;
        inflightLimiter.release(queued.sizeBytes);
        return queued;
    }

    private void completeRequest(QueuedRequest queued) {
        RequestResult result = switch (queued.action) {
            case Read read -> context.executeRead(read.request);
            case PrecomputedResult precomputed -> precomputed.result;
            case Fence _ -> RequestResult.EMPTY;
            case Write write ->
                throw new IllegalStateException("the write with sequence=" + write.sequence + " has not been applied");
        };
        context.sendReply(queued.callback, result);
    }
}
