package io.coord.server.internal.executor;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Shields cleanup from a thread's interrupt status, which would end its waits and close its file channels. */
public final class Interrupts {
    private Interrupts() {}

    /** Runs {@code action} with the interrupt status cleared, and then restores it. */
    public static void runWithStatusCleared(Runnable action) {
        boolean interrupted = Thread.interrupted();
        try {
            action.run();
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Waits until {@code future} is done or {@code timeout} elapses, despite interrupts. Returns true if it is done. */
    public static boolean awaitUninterruptibly(CompletableFuture<?> future, Duration timeout) {
        long startNanos = System.nanoTime();
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    future.get(
                            TimeUnit.NANOSECONDS.convert(timeout) - (System.nanoTime() - startNanos),
                            TimeUnit.NANOSECONDS);
                    return true;
                } catch (InterruptedException _) {
                    interrupted = true;
                } catch (ExecutionException | CancellationException | TimeoutException _) {
                    return future.isDone();
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
