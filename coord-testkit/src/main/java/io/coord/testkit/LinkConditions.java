package io.coord.testkit;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The faults of one {@link ClientLink}. Thread-safe. */
final class LinkConditions {
    private boolean partitioned;
    private Duration delay = Duration.ZERO;

    synchronized void setPartitioned(boolean partitioned) {
        this.partitioned = partitioned;
        notifyAll();
    }

    synchronized void setDelay(Duration delay) {
        this.delay = delay;
        notifyAll();
    }

    /** Blocks until something that entered the link at {@code sentNanos} may leave it. */
    synchronized void awaitDelivery(long sentNanos) throws InterruptedException {
        while (partitioned || System.nanoTime() - sentNanos < delay.toNanos()) {
            TimeUnit.NANOSECONDS.timedWait(
                    this, partitioned ? Long.MAX_VALUE : sentNanos + delay.toNanos() - System.nanoTime());
        }
    }

    @Override
    public synchronized String toString() {
        return (partitioned ? "partitioned" : "connected")
                + (delay.isZero() ? "" : ", delay " + delay.toMillis() + " ms");
    }
}
