package io.coord.server.internal.managed;

import io.coord.server.CoordException;
import io.coord.server.CoordException.Reason;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The time at which a blocking call fails. */
record Deadline(long startNanos, Duration timeout) {
    private static final Duration FOREVER = Duration.ofNanos(Long.MAX_VALUE);

    static Deadline after(Duration timeout) {
        return new Deadline(System.nanoTime(), timeout);
    }

    static Deadline never() {
        return after(FOREVER);
    }

    long getRemainingNanos() {
        return Math.max(0, TimeUnit.NANOSECONDS.convert(timeout)) - (System.nanoTime() - startNanos);
    }

    boolean hasPassed() {
        return getRemainingNanos() <= 0;
    }

    /** Waits for {@code future}, and returns false if it is not done by the deadline. */
    boolean awaitDone(Future<?> future) throws InterruptedException {
        try {
            future.get(getRemainingNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException | CancellationException | TimeoutException _) {
            return future.isDone();
        }
        return true;
    }

    /** Returns the result of {@code future}, or throws its failure with the stack of the calling thread. */
    <T extends @Nullable Object> T awaitResult(Future<T> future) throws InterruptedException {
        try {
            return future.get(getRemainingNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException _) {
            throw createException(Reason.TIMEOUT);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof CoordException failure) {
                failure.fillInStackTrace();
                throw failure;
            }
            throw new CoordException("the request failed: " + e.getCause(), e.getCause());
        }
    }

    CoordException createException(Reason reason) {
        return new CoordException(
                reason,
                reason == Reason.NO_QUORUM
                        ? "the member had no quorum within timeout=" + timeout
                        : "the call did not complete within timeout=" + timeout + "; a write may still take effect");
    }
}
