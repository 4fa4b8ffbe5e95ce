package io.coord.server.internal.runtime;

import io.coord.server.CoordException.Reason;
import io.coord.server.internal.executor.FatalErrors;
import io.coord.server.internal.transport.NettyTransport;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Owns all the threads of one server. Each starts when it is first needed. */
final class ServerThreads {
    /** A DNS lookup cannot be interrupted, and must not delay {@link #close} for long. */
    private static final long JOIN_TIMEOUT_MILLIS = 5_000;

    private static final int AUTH_THREAD_COUNT = 16;
    private static final int MAX_QUEUED_TASKS = 4096;

    private final int memberId;
    private final Consumer<Throwable> onOutOfMemory;
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final EventLoopGroup eventLoopGroup;
    private final EventLoopGroup ioGroup;
    private final ExecutorService logExecutor;
    private final ExecutorService backgroundExecutor;
    private final ExecutorService lookupExecutor;
    private final ExecutorService handshakeExecutor;
    private final ExecutorService authExecutor;
    private final ExecutorService reportExecutor;
    private final ScheduledThreadPoolExecutor timer;
    private final List<EventLoopGroup> adminGroups = new CopyOnWriteArrayList<>();

    ServerThreads(int memberId, NettyTransport transport, int ioThreadCount, Consumer<Throwable> onOutOfMemory) {
        this.onOutOfMemory = onOutOfMemory;
        this.memberId = memberId;
        eventLoopGroup = transport.newEventLoopGroup(1, newThreadFactory("event-loop"));
        ioGroup = ioThreadCount == 0
                ? eventLoopGroup
                : transport.newEventLoopGroup(ioThreadCount, newThreadFactory("socket"));
        logExecutor = Executors.newSingleThreadExecutor(newThreadFactory("log"));
        backgroundExecutor = Executors.newSingleThreadExecutor(newThreadFactory("snapshot"));
        lookupExecutor = Executors.newCachedThreadPool(newThreadFactory("lookup"));
        handshakeExecutor = newBoundedPool(Math.max(2, Runtime.getRuntime().availableProcessors()), "tls");
        authExecutor = newBoundedPool(AUTH_THREAD_COUNT, "login");
        reportExecutor = Executors.newFixedThreadPool(2, newThreadFactory("report"));
        timer = new ScheduledThreadPoolExecutor(1, newThreadFactory("timer"));
        timer.setRemoveOnCancelPolicy(true);
    }

    /** Returns the event loop that owns the data tree, the sessions and the replica. Its tasks must never block. */
    EventLoop getEventLoop() {
        return eventLoopGroup.next();
    }

    EventLoopGroup getIoGroup() {
        return ioGroup;
    }

    Executor getLogExecutor() {
        return discardAfterShutdown(logExecutor);
    }

    Executor getBackgroundExecutor() {
        return discardAfterShutdown(backgroundExecutor);
    }

    Executor getLookupExecutor() {
        return discardAfterShutdown(lookupExecutor);
    }

    /** Runs {@code task} on the lookup executor after {@code delayMillis}, unless the threads have stopped by then. */
    void scheduleBlockingTask(long delayMillis, Runnable task) {
        EventLoop eventLoop = getEventLoop();
        Runnable submitTask = () -> getLookupExecutor().execute(task);
        discardAfterShutdown(eventLoop)
                .execute(() -> eventLoop.schedule(submitTask, delayMillis, TimeUnit.MILLISECONDS));
    }

    /** Returns the scheduler for tasks that must run on time even if the event loop is stalled. */
    ScheduledExecutorService getTimer() {
        return timer;
    }

    /**
     * Returns the executor for the expensive steps of client TLS handshakes. It rejects tasks when its queue is full.
     */
    Executor getHandshakeExecutor() {
        return discardAfterShutdown(handshakeExecutor);
    }

    /** Returns the executor for credential checks, which may block. It rejects tasks when its queue is full. */
    Executor getAuthExecutor() {
        return discardAfterShutdown(authExecutor);
    }

    /**
     * Returns the executor that renders admin responses. It has two threads, so a long listing does not delay a probe.
     */
    Executor getReportExecutor() {
        return discardAfterShutdown(reportExecutor);
    }

    /** Creates the admin server's event loop group, which {@link #close} shuts down. */
    EventLoopGroup newAdminEventLoopGroup(NettyTransport transport) {
        EventLoopGroup group = transport.newEventLoopGroup(1, newThreadFactory("admin"));
        adminGroups.add(group);
        return group;
    }

    /** Wraps {@code executor} so that tasks escalate an OutOfMemoryError, and are discarded after its shutdown. */
    static Executor discardAfterShutdown(ExecutorService executor) {
        return task -> {
            try {
                executor.execute(FatalErrors.guardTask(task));
            } catch (RejectedExecutionException e) {
                if (!executor.isShutdown()) {
                    throw e;
                }
            }
        };
    }

    /**
     * Shuts down the threads, which closes the sockets on their event loops, and joins them. Call it from another
     * thread.
     */
    void close() {
        logExecutor.shutdown();
        backgroundExecutor.shutdown();
        lookupExecutor.shutdownNow();
        handshakeExecutor.shutdownNow();
        authExecutor.shutdownNow();
        reportExecutor.shutdownNow();
        timer.shutdownNow();
        adminGroups.forEach(group -> group.shutdownGracefully(0, JOIN_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS));
        for (EventLoopGroup group : List.of(ioGroup, eventLoopGroup)) {
            group.shutdownGracefully(0, JOIN_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
        }
        threads.forEach(ServerThreads::joinThread);
    }

    /**
     * Returns the result of {@code future}, or null on timeout, failure or interrupt. Preserves the interrupt status.
     */
    static <T> @Nullable T awaitResult(Future<T> future, Duration timeout) {
        try {
            return future.get(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return null;
        } catch (ExecutionException | TimeoutException e) {
            return null;
        }
    }

    /** Returns why a wait of the calling thread has ended without a result. */
    static Reason getWaitFailureReason() {
        return Thread.currentThread().isInterrupted() ? Reason.INTERRUPTED : Reason.TIMEOUT;
    }

    static void joinThread(Thread thread) {
        boolean interrupted = Thread.interrupted();
        try {
            thread.join(JOIN_TIMEOUT_MILLIS);
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private ExecutorService newBoundedPool(int threadCount, String nameSuffix) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threadCount,
                threadCount,
                1,
                TimeUnit.MINUTES,
                new LinkedBlockingQueue<>(MAX_QUEUED_TASKS),
                newThreadFactory(nameSuffix));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    private void onUncaughtException(Thread thread, Throwable cause) {
        if (cause instanceof OutOfMemoryError) {
            onOutOfMemory.accept(cause);
        } else {
            thread.getThreadGroup().uncaughtException(thread, cause);
        }
    }

    private ThreadFactory newThreadFactory(String nameSuffix) {
        return task -> {
            threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
            Thread thread = new FastThreadLocalThread(task, "coord-" + memberId + "-" + nameSuffix);
            thread.setDaemon(!nameSuffix.equals("event-loop"));
            thread.setUncaughtExceptionHandler(this::onUncaughtException);
            threads.add(thread);
            return thread;
        };
    }
}
