package io.coord.zab.internal.storage;

import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Runs tasks on the three {@link StorageExecutors} until the first failure or {@link #close}. Thread-safe. */
final class StorageTaskRunner {
    /** A task that may block on I/O. */
    @FunctionalInterface
    interface IoTask {
        void run() throws IOException;
    }

    private final StorageExecutors executors;
    private final Consumer<StorageException> onFailure;
    private final Object logLock = new Object();
    private final Object backgroundLock = new Object();
    private final AtomicBoolean failed = new AtomicBoolean();
    private volatile boolean closed;

    StorageTaskRunner(StorageExecutors executors, Consumer<StorageException> onFailure) {
        this.executors = executors;
        this.onFailure = onFailure;
    }

    boolean isRunning() {
        return !closed && !failed.get();
    }

    void runOnLogExecutor(IoTask task) {
        submitTask(executors.log(), logLock, task);
    }

    void runInBackground(IoTask task) {
        submitTask(executors.background(), backgroundLock, task);
    }

    void runOnEventLoop(Runnable completion) {
        if (isRunning()) {
            executors.eventLoop().execute(() -> {
                if (isRunning()) {
                    completion.run();
                }
            });
        }
    }

    /** Waits for the running tasks. The first call then runs {@code cleanup}, passing true if no task has failed. */
    void close(Consumer<Boolean> cleanup) {
        boolean isFirstClose;
        synchronized (this) {
            isFirstClose = !closed;
            closed = true;
        }
        synchronized (backgroundLock) {
            synchronized (logLock) {
                if (isFirstClose) {
                    cleanup.accept(!failed.get());
                }
            }
        }
    }

    private void submitTask(Executor executor, Object lock, IoTask task) {
        if (isRunning()) {
            executor.execute(() -> {
                synchronized (lock) {
                    runTask(task);
                }
            });
        }
    }

    private void runTask(IoTask task) {
        try {
            if (isRunning()) {
                task.run();
            }
        } catch (IOException | RuntimeException e) {
            reportFailure(e);
        } catch (Error e) {
            reportFailure(e);
            throw e;
        }
    }

    /** Stops all further tasks, and reports {@code cause} unless a failure has been reported. */
    void reportFailure(Throwable cause) {
        if (failed.compareAndSet(false, true) && !closed) {
            StorageException failure = StorageException.of("Storage failed", cause);
            executors.eventLoop().execute(() -> {
                if (!closed) {
                    onFailure.accept(failure);
                }
            });
        }
    }
}
