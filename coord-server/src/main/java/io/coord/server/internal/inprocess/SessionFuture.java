package io.coord.server.internal.inprocess;

import io.coord.server.internal.executor.SerialExecutor;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A future that throws instead of deadlocking if it is awaited on the callback thread that must complete it. */
class SessionFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    private final SerialExecutor callbackExecutor;

    SessionFuture(SerialExecutor callbackExecutor) {
        this.callbackExecutor = callbackExecutor;
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
        return new SessionFuture<>(callbackExecutor);
    }

    @Override
    public T join() {
        checkNotOnCallbackThread();
        return super.join();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        checkNotOnCallbackThread();
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        checkNotOnCallbackThread();
        return super.get(timeout, unit);
    }

    private void checkNotOnCallbackThread() {
        if (!isDone() && callbackExecutor.isCurrentThread()) {
            throw new IllegalStateException(
                    "a callback cannot wait for a future of its own session: chain the future, or wait on another thread");
        }
    }
}
