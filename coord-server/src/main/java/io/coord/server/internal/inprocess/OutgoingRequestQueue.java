package io.coord.server.internal.inprocess;

import io.coord.server.session.SessionException.Code;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A double-buffered queue of requests from application threads to the event loop. The event loop is woken once per
 * burst, and takes the whole burst with one swap.
 */
final class OutgoingRequestQueue {
    /** The memory that a queued request is assumed to occupy in addition to its wire size. */
    static final int OVERHEAD_BYTES = 256;

    private final long maxBytes;
    private final Runnable wakeUpEventLoop;

    /** Confined to the event loop, so it needs no lock. */
    private ArrayDeque<PendingRequest<?>> consumerQueue = new ArrayDeque<>();

    private ArrayDeque<PendingRequest<?>> producerQueue = new ArrayDeque<>();
    private long producerQueueBytes;
    private boolean drainPending;
    private @Nullable Code rejectionCode;

    OutgoingRequestQueue(long maxBytes, Runnable wakeUpEventLoop) {
        // Each of the two queues may hold half of the limit.
        this.maxBytes = maxBytes / 2;
        this.wakeUpEventLoop = wakeUpEventLoop;
    }

    /** Queues {@code request} and returns null, or returns the error code with which it is rejected. */
    @Nullable
    Code offer(PendingRequest<?> request) {
        boolean needsWakeUp;
        synchronized (this) {
            if (rejectionCode != null) {
                return rejectionCode;
            }
            if (producerQueueBytes > maxBytes) {
                return Code.OVERLOADED;
            }
            producerQueue.add(request);
            producerQueueBytes += request.getSizeBytes() + OVERHEAD_BYTES;
            needsWakeUp = !drainPending;
            drainPending = true;
        }
        if (needsWakeUp) {
            wakeUpEventLoop.run();
        }
        return null;
    }

    /** Rejects all later requests with {@code code}. Only the first call has an effect. */
    synchronized void rejectNewRequests(Code code) {
        if (rejectionCode == null) {
            rejectionCode = code;
        }
    }

    /** Returns the next request, or null. The event loop is not woken again until this method has returned null. */
    @Nullable
    PendingRequest<?> peek() {
        if (consumerQueue.isEmpty()) {
            synchronized (this) {
                ArrayDeque<PendingRequest<?>> emptyQueue = consumerQueue;
                consumerQueue = producerQueue;
                producerQueue = emptyQueue;
                producerQueueBytes = 0;
                drainPending = !consumerQueue.isEmpty();
            }
        }
        return consumerQueue.peek();
    }

    void remove() {
        consumerQueue.remove();
    }

    synchronized List<PendingRequest<?>> removeAll() {
        List<PendingRequest<?>> requests = new ArrayList<>(consumerQueue);
        requests.addAll(producerQueue);
        consumerQueue.clear();
        producerQueue.clear();
        producerQueueBytes = 0;
        drainPending = false;
        return requests;
    }
}
