package io.coord.server.internal.executor;

import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs tasks in submission order, on a thread that exists only while there is work. It never rejects a task. */
public final class SerialExecutor implements Executor {
    private static final Logger LOG = LoggerFactory.getLogger(SerialExecutor.class);

    private final ThreadPoolExecutor pool;
    private volatile @Nullable Thread currentThread;

    /** Creates an executor over {@code pool}, which must run one task at a time, in order. */
    public SerialExecutor(ThreadPoolExecutor pool) {
        this.pool = pool;
    }

    /** Calls the application's {@code callback} with {@code value}, and logs anything that it throws. */
    public static <T> void invokeCallback(Consumer<T> callback, T value) {
        try {
            callback.accept(value);
        } catch (Throwable e) {
            LOG.warn("A callback threw an exception", e);
        }
    }

    @Override
    public void execute(Runnable task) {
        pool.execute(() -> {
            currentThread = Thread.currentThread();
            invokeCallback(Runnable::run, task);
        });
    }

    /** Returns true if the caller is running on this executor's thread. */
    public boolean isCurrentThread() {
        return Thread.currentThread().equals(currentThread);
    }

    /** Returns the stack of this executor's thread, or an empty one if it has no thread. */
    public StackTraceElement[] getStackTrace() {
        Thread thread = currentThread;
        return thread == null ? new StackTraceElement[0] : thread.getStackTrace();
    }

    /** Makes the thread exit as soon as it is idle. */
    public void disableKeepAlive() {
        pool.setKeepAliveTime(0, TimeUnit.NANOSECONDS);
    }
}
