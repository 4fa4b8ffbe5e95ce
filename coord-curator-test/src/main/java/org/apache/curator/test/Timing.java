package org.apache.curator.test;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** A base duration from which a test derives its timeouts. */
public class Timing {
    private final long value;
    private final TimeUnit unit;
    private final int waitingMultiple;

    /** Creates a timing of ten seconds, times the system property {@code timing-multiple}. */
    public Timing() {
        this(Integer.getInteger("timing-multiple", 1));
    }

    /** Creates a timing of {@code multiple} times ten seconds. */
    public Timing(double multiple) {
        this((long) (10 * multiple), TimeUnit.SECONDS);
    }

    /** Creates a timing of {@code multiple} times ten seconds, whose waits are {@code waitingMultiple} times as long. */
    public Timing(double multiple, int waitingMultiple) {
        this((long) (10 * multiple), TimeUnit.SECONDS, waitingMultiple);
    }

    /** Creates a timing whose waits are five times as long, or as the system property {@code timing-waiting-multiple} says. */
    public Timing(long value, TimeUnit unit) {
        this(value, unit, Integer.getInteger("timing-waiting-multiple", 5));
    }

    /** Creates a timing whose waits are {@code waitingMultiple} times as long. */
    public Timing(long value, TimeUnit unit, int waitingMultiple) {
        this.value = value;
        this.unit = unit;
        this.waitingMultiple = waitingMultiple;
    }

    /** Returns the duration in milliseconds. */
    public int milliseconds() {
        return (int) unit.toMillis(value);
    }

    /** Returns the duration in its own unit, which is seconds unless a constructor was given another. */
    public int seconds() {
        return (int) value;
    }

    /** Returns the session timeout for a client, in milliseconds: one and a half times the duration. */
    public int session() {
        return multiple(1.5).milliseconds();
    }

    /** Returns the connection timeout for a client, in milliseconds. */
    public int connection() {
        return milliseconds();
    }

    /** Returns a timing that is {@code factor} times as long, rounded down to its unit. */
    public Timing multiple(double factor) {
        return new Timing(scaleValue(factor), unit);
    }

    /** Returns the timing of a wait. */
    public Timing forWaiting() {
        return multiple(waitingMultiple);
    }

    /** Sleeps for a quarter of the duration. */
    public void sleepABit() throws InterruptedException {
        unit.sleep(scaleValue(0.25));
    }

    /** Waits for {@code latch}. Returns false after {@link #forWaiting} or an interrupt. */
    public boolean awaitLatch(CountDownLatch latch) {
        return waitUnlessInterrupted(timeoutMillis -> latch.await(timeoutMillis, TimeUnit.MILLISECONDS));
    }

    /** Waits for one permit. Returns false after {@link #forWaiting} or an interrupt. */
    public boolean acquireSemaphore(Semaphore semaphore) {
        return acquireSemaphore(semaphore, 1);
    }

    /** Waits for {@code permits}. Returns false after {@link #forWaiting} or an interrupt. */
    public boolean acquireSemaphore(Semaphore semaphore, int permits) {
        return waitUnlessInterrupted(
                timeoutMillis -> semaphore.tryAcquire(permits, timeoutMillis, TimeUnit.MILLISECONDS));
    }

    /** Returns the duration times {@code factor}, in {@link #getUnit}. */
    protected final long scaleValue(double factor) {
        return (long) (value * factor);
    }

    /** Returns the unit of the duration. */
    protected final TimeUnit getUnit() {
        return unit;
    }

    private boolean waitUnlessInterrupted(TimedWait wait) {
        try {
            return wait.run(forWaiting().milliseconds());
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private interface TimedWait {
        boolean run(long timeoutMillis) throws InterruptedException;
    }
}
