package org.apache.curator.test;

import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;

/** An executor that records whether it has been given a task. */
public class ExecuteCalledWatchingExecutorService extends AbstractExecutorService {
    private final ExecutorService delegate;
    private volatile boolean executeCalled;

    /** Creates an executor that runs its tasks on {@code delegate}. */
    public ExecuteCalledWatchingExecutorService(ExecutorService delegate) {
        this.delegate = delegate;
    }

    /** Returns whether a task has been executed or submitted since the last reset. */
    public boolean isExecuteCalled() {
        return executeCalled;
    }

    /** Sets the value of {@link #isExecuteCalled}. */
    public void setExecuteCalled(boolean executeCalled) {
        this.executeCalled = executeCalled;
    }

    @Override
    public void execute(Runnable task) {
        executeCalled = true;
        delegate.execute(task);
    }

    @Override
    public void shutdown() {
        delegate.shutdown();
    }

    @Override
    public List<Runnable> shutdownNow() {
        return delegate.shutdownNow();
    }

    @Override
    public boolean isShutdown() {
        return delegate.isShutdown();
    }

    @Override
    public boolean isTerminated() {
        return delegate.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return delegate.awaitTermination(timeout, unit);
    }
}
