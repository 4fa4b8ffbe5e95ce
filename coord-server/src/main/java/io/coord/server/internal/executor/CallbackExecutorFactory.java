package io.coord.server.internal.executor;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Creates {@link SerialExecutor}s, and tracks their threads. */
public final class CallbackExecutorFactory {
    private static final Duration JOIN_TIMEOUT = Duration.ofSeconds(2);

    private final String threadName;
    private final Map<Thread, SerialExecutor> executorsByThread = new ConcurrentHashMap<>();

    public CallbackExecutorFactory(String threadName) {
        this.threadName = threadName;
    }

    /** Creates an executor for infrequent callbacks, whose thread exits as soon as it is idle. */
    public SerialExecutor newExecutor() {
        return newExecutor(Duration.ZERO);
    }

    /** Creates an executor whose idle thread waits {@code keepAlive} for more tasks. */
    public SerialExecutor newExecutor(Duration keepAlive) {
        // With no core thread every task goes through the queue, which preserves their order.
        ThreadPoolExecutor pool =
                new ThreadPoolExecutor(0, 1, keepAlive.toNanos(), TimeUnit.NANOSECONDS, new LinkedBlockingQueue<>());
        SerialExecutor executor = new SerialExecutor(pool);
        pool.setThreadFactory(task -> {
            executorsByThread.keySet().removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
            Thread thread = new Thread(task, threadName);
            thread.setDaemon(true);
            executorsByThread.put(thread, executor);
            return thread;
        });
        return executor;
    }

    /** Runs {@code task} on a thread of its own. */
    public void runInNewThread(Runnable task) {
        newExecutor().execute(task);
    }

    /** Waits for the queued callbacks, and interrupts those that exceed {@link #JOIN_TIMEOUT}. */
    public void close() {
        executorsByThread.values().forEach(SerialExecutor::disableKeepAlive);
        // Two callbacks that both close the server must not wait for each other.
        if (!executorsByThread.containsKey(Thread.currentThread())) {
            joinThreads();
            executorsByThread.keySet().forEach(Thread::interrupt);
            joinThreads();
        }
    }

    private void joinThreads() {
        long deadlineNanos = System.nanoTime() + JOIN_TIMEOUT.toNanos();
        try {
            for (Thread thread : executorsByThread.keySet()) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadlineNanos - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
