package io.coord.server.internal.recipe;

import io.coord.server.internal.executor.Interrupts;
import io.coord.server.recipe.Hold;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The application's future of a lock, or a future that is derived from it. Giving up on any of them before the grant leaves the
 * queue: by cancelling or completing it, which includes {@link #orTimeout}, or by a {@code get} that does not return.
 */
public final class AcquireFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    /** How long a caller that gives up during a grant waits for the result to reach its future. */
    private static final Duration DELIVERY_TIMEOUT = Duration.ofMillis(100);

    /** Decides, for a future and those derived from it, between the grant and giving up. */
    private static final class Waiter {
        final LockAcquisition acquisition;
        final AtomicBoolean decided = new AtomicBoolean();
        final CompletableFuture<Void> delivered = new CompletableFuture<>();
        final AcquireFuture<Hold> root = new AcquireFuture<>(this);

        Waiter(LockAcquisition acquisition) {
            this.acquisition = acquisition;
        }
    }

    private final Waiter waiter;

    private AcquireFuture(Waiter waiter) {
        this.waiter = waiter;
    }

    /** Returns a future of the result of {@code acquisition}, whose callbacks run on {@code executor}. */
    public static CompletableFuture<Hold> of(LockAcquisition acquisition, Executor executor) {
        Waiter waiter = new Waiter(acquisition);
        acquisition.getGrantFuture().whenCompleteAsync(waiter.root::deliverResult, executor);
        return waiter.root;
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
        return new AcquireFuture<>(waiter);
    }

    @Override
    public boolean complete(T value) {
        return giveUp(() -> super.complete(value));
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
        return giveUp(() -> super.completeExceptionally(failure));
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return giveUp(this::cancelFuture);
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        try {
            return super.get();
        } catch (InterruptedException e) {
            return getIfGranted(e);
        }
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        try {
            return super.get(timeout, unit);
        } catch (InterruptedException e) {
            return getIfGranted(e);
        } catch (TimeoutException e) {
            return getIfGranted(e);
        }
    }

    /** Gives up and throws {@code waitFailure}, unless the result has just arrived. */
    private <E extends Exception> T getIfGranted(E waitFailure) throws E, InterruptedException, ExecutionException {
        giveUp(() -> equals(waiter.root) && cancelFuture());
        if (waiter.root.isCancelled() || !isDone()) {
            throw waitFailure;
        }
        if (waitFailure instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        return super.get();
    }

    private boolean giveUp(BooleanSupplier completion) {
        if (!waiter.decided.compareAndSet(false, true)) {
            Interrupts.awaitUninterruptibly(waiter.delivered, isDone() ? Duration.ZERO : DELIVERY_TIMEOUT);
            return completion.getAsBoolean();
        }
        waiter.acquisition.cancel();
        waiter.delivered.complete(null);
        boolean completed = completion.getAsBoolean();
        waiter.root.cancelFuture();
        return completed;
    }

    private boolean cancelFuture() {
        return super.cancel(false);
    }

    private void deliverResult(T value, @Nullable Throwable failure) {
        if (waiter.decided.compareAndSet(false, true)) {
            if (!(failure == null ? super.complete(value) : super.completeExceptionally(failure))) {
                waiter.acquisition.cancel();
            }
            waiter.delivered.complete(null);
        }
    }
}
