package io.coord.server.client;

/** A linearizable 64-bit counter that starts at 0. Its node holds eight bytes, like Curator's {@code DistributedAtomicLong}. */
public interface SharedCounter {
    /** Returns the current value, which includes every update that has completed. */
    long get() throws InterruptedException;

    /**
     * Adds {@code delta}, and returns the new value. Under contention, callers take turns.
     *
     * @throws ArithmeticException if the value would overflow
     */
    long addAndGet(long delta) throws InterruptedException;

    /** Adds 1, and returns the new value. */
    default long incrementAndGet() throws InterruptedException {
        return addAndGet(1);
    }
}
