package io.coord.server.internal.member;

import io.coord.zab.internal.api.AdaptiveWindow;
import java.util.function.Consumer;

/**
 * Limits the bytes of a member's in-flight requests, which wait for a write to be applied. The limit follows the throughput,
 * so on a slow link the clients take turns, and each gets a reply well within its read timeout.
 */
final class InflightBytesLimiter {
    private static final long MIN_BYTES = 1 << 20;
    private static final int TARGET_TICKS = 4;

    private final long maxBytes;
    private final Consumer<Runnable> runAfterReadBarrier;
    private final AdaptiveWindow window = new AdaptiveWindow(MIN_BYTES, TARGET_TICKS);
    private long abandonedBytes;

    /**
     * Creates a limiter.
     *
     * @param runAfterReadBarrier runs an action once every command submitted so far has been applied or lost
     */
    InflightBytesLimiter(long maxBytes, Consumer<Runnable> runAfterReadBarrier) {
        this.maxBytes = maxBytes;
        this.runAfterReadBarrier = runAfterReadBarrier;
    }

    void acquire(long requestBytes) {
        window.start(requestBytes);
    }

    void release(long requestBytes) {
        window.complete(requestBytes);
    }

    /** Releases the bytes of a closed connection, but only when its commands no longer wait for the leader. */
    void abandon(long requestBytes) {
        if (requestBytes > 0) {
            abandonedBytes += requestBytes;
            runAfterReadBarrier.accept(() -> {
                abandonedBytes -= requestBytes;
                release(requestBytes);
            });
        }
    }

    boolean isFull() {
        return window.getAvailableBytes() <= 0 || window.getInflightBytes() >= maxBytes;
    }

    /** Returns true if closed connections alone fill the largest limit, so that no new one may add to the queue. */
    boolean isFullOfAbandonedRequests() {
        return abandonedBytes >= Math.max(maxBytes, MIN_BYTES);
    }

    void tick() {
        window.tick();
    }
}
