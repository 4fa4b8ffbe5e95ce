package org.apache.curator.test.compatibility;

import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.curator.test.Timing;

/** A {@link Timing} with further waits. */
public class Timing2 extends Timing {
    /** Creates a timing like {@link Timing#Timing()}. */
    public Timing2() {}

    /** Creates a timing like {@link Timing#Timing(double)}. */
    public Timing2(double multiple) {
        super(multiple);
    }

    /** Creates a timing like {@link Timing#Timing(double, int)}. */
    public Timing2(double multiple, int waitingMultiple) {
        super(multiple, waitingMultiple);
    }

    /** Creates a timing like {@link Timing#Timing(long, TimeUnit)}. */
    public Timing2(long value, TimeUnit unit) {
        super(value, unit);
    }

    /** Creates a timing like {@link Timing#Timing(long, TimeUnit, int)}. */
    public Timing2(long value, TimeUnit unit, int waitingMultiple) {
        super(value, unit, waitingMultiple);
    }

    @Override
    public Timing2 multiple(double factor) {
        return new Timing2(scaleValue(factor), getUnit());
    }

    /** Returns a timing that is {@code factor} times as long, whose waits are {@code waitingMultiple} times that. */
    public Timing2 multiple(double factor, int waitingMultiple) {
        return new Timing2(scaleValue(factor), getUnit(), waitingMultiple);
    }

    @Override
    public Timing2 forWaiting() {
        return new Timing2(super.forWaiting().seconds(), getUnit());
    }

    /** Returns the time after which a disconnected client's session has certainly expired: 1.75 session timeouts. */
    public Timing2 forSessionSleep() {
        return multiple(1.5 * 1.75, 1);
    }

    /** Returns the timing of {@link #sleepABit}. */
    public Timing2 forSleepingABit() {
        return multiple(0.25);
    }

    /** Sleeps for the duration. */
    public void sleep() throws InterruptedException {
        getUnit().sleep(scaleValue(1));
    }

    /** Returns a server's tick time in milliseconds: a tenth of the duration. */
    public int tickTime() {
        return Math.max(1, milliseconds() / 10);
    }

    /** Waits up to {@link #forWaiting} for the result of {@code future}. */
    public <T> T getFuture(CompletableFuture<T> future)
            throws InterruptedException, ExecutionException, TimeoutException {
        return future.get(forWaiting().milliseconds(), TimeUnit.MILLISECONDS);
    }

    /** Waits up to {@link #forWaiting} for an element of {@code queue}. */
    public <T> T takeFromQueue(BlockingQueue<T> queue) throws Exception {
        int timeoutMillis = forWaiting().milliseconds();
        return Optional.ofNullable(queue.poll(timeoutMillis, TimeUnit.MILLISECONDS))
                .orElseThrow(() -> new TimeoutException("the queue stayed empty for " + timeoutMillis + " ms"));
    }
}
