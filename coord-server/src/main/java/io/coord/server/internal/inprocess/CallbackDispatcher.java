package io.coord.server.internal.inprocess;

import io.coord.server.internal.executor.SerialExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes batches of callbacks from the event loop to the callback threads, and tracks their undelivered bytes. */
final class CallbackDispatcher {
    /** Above this much undelivered output, the session's requests are paused. */
    static final long BACKLOG_THRESHOLD_BYTES = 4 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(CallbackDispatcher.class);

    private final SerialExecutor applicationExecutor;
    private final SerialExecutor recipeExecutor;
    private final Runnable onDrained;
    private final AtomicLong undeliveredBytes = new AtomicLong();
    private final AtomicLong deliveredCount = new AtomicLong();
    private final AtomicInteger urgentRequestCount = new AtomicInteger();

    // Confined to the event loop.
    private long dispatchedCount;
    private long checkedDeliveredCount = -1;
    private long lastProgressMillis;
    private boolean stallLogged;

    /**
     * Creates a dispatcher.
     *
     * @param onDrained runs, on any thread, when the session's requests no longer have to wait for its callbacks
     */
    CallbackDispatcher(Supplier<SerialExecutor> executorFactory, Runnable onDrained) {
        applicationExecutor = executorFactory.get();
        recipeExecutor = executorFactory.get();
        this.onDrained = onDrained;
    }

    SerialExecutor getExecutor(boolean forRecipes) {
        return forRecipes ? recipeExecutor : applicationExecutor;
    }

    long getUndeliveredBytes() {
        return undeliveredBytes.get();
    }

    /** Returns the number of the application's callbacks that have returned. */
    long getDeliveredCount() {
        return deliveredCount.get();
    }

    boolean isBacklogged() {
        return getUndeliveredBytes() > BACKLOG_THRESHOLD_BYTES && urgentRequestCount.get() == 0;
    }

    /** Lets the session's requests proceed until {@code request} completes, so that a blocked callback cannot delay it. */
    void ignoreBacklogUntil(CompletableFuture<?> request) {
        urgentRequestCount.incrementAndGet();
        request.whenComplete((_, _) -> urgentRequestCount.decrementAndGet());
        if (getUndeliveredBytes() > BACKLOG_THRESHOLD_BYTES) {
            onDrained.run();
        }
    }

    void dispatchBatch(List<? extends SessionCallback> batch, long batchBytes) {
        List<SessionCallback> applicationCallbacks = new ArrayList<>(batch.size());
        for (SessionCallback callback : batch) {
            if (callback.isForRecipe()) {
                recipeExecutor.execute(callback);
            } else {
                applicationCallbacks.add(callback);
            }
        }
        if (!applicationCallbacks.isEmpty()) {
            dispatchedCount += applicationCallbacks.size();
            undeliveredBytes.addAndGet(batchBytes);
            applicationExecutor.execute(() -> deliverBatch(applicationCallbacks, batchBytes));
        }
    }

    /** Logs the stack of a callback, once, when it has been running for {@code timeoutMillis}. */
    void checkForBlockedCallback(long sessionId, long nowMillis, long timeoutMillis) {
        long currentCount = deliveredCount.get();
        if (currentCount == dispatchedCount || currentCount != checkedDeliveredCount) {
            checkedDeliveredCount = currentCount == dispatchedCount ? -1 : currentCount;
            lastProgressMillis = nowMillis;
            stallLogged = false;
        } else if (!stallLogged && nowMillis - lastProgressMillis >= timeoutMillis) {
            stallLogged = true;
            Exception stack = new Exception("the stack of the callback thread");
            stack.setStackTrace(applicationExecutor.getStackTrace());
            LOG.warn(
                    "A callback of in-process session 0x{} has been blocked for {} ms, and delays the session's futures and watchers",
                    Long.toHexString(sessionId),
                    nowMillis - lastProgressMillis,
                    stack);
        }
    }

    /** Makes the threads exit as soon as they are idle. */
    void disableKeepAlive() {
        applicationExecutor.disableKeepAlive();
        recipeExecutor.disableKeepAlive();
    }

    private void deliverBatch(List<SessionCallback> batch, long batchBytes) {
        for (SessionCallback callback : batch) {
            callback.run();
            deliveredCount.lazySet(deliveredCount.getPlain() + 1);
        }
        long remainingBytes = undeliveredBytes.addAndGet(-batchBytes);
        if (remainingBytes <= BACKLOG_THRESHOLD_BYTES && remainingBytes + batchBytes > BACKLOG_THRESHOLD_BYTES) {
            onDrained.run();
        }
    }
}
