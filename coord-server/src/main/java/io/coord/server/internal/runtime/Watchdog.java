package io.coord.server.internal.runtime;

import io.coord.server.CoordException;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Stops a server after a fatal error, on a thread of its own: the failed thread cannot join itself, and with a full heap it
 * could not start another. Reporting an error allocates nothing.
 */
final class Watchdog {
    private static final long CHECK_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();
    private static final long RETRY_INTERVAL_NANOS = Duration.ofMillis(100).toNanos();

    /** Enough to close the connections and drop the state. */
    private static final int RESERVE_BYTES = 1 << 20;

    private final Thread thread;
    private final BooleanSupplier eventLoopRunning;
    private final Consumer<Throwable> stopServer;
    private volatile @Nullable Throwable fatalCause;
    private volatile boolean closed;

    @SuppressWarnings("UnusedVariable") // It is only ever released.
    private byte @Nullable [] reserve;

    /**
     * Creates a watchdog that is not started yet.
     *
     * @param stopServer is repeated for as long as it throws an {@code OutOfMemoryError}
     */
    Watchdog(int memberId, BooleanSupplier eventLoopRunning, Consumer<Throwable> stopServer) {
        this.eventLoopRunning = eventLoopRunning;
        this.stopServer = stopServer;
        thread = Thread.ofPlatform()
                .name("coord-" + memberId + "-watchdog")
                .daemon()
                .unstarted(this::run);
    }

    /** Throws an {@code OutOfMemoryError} unless the heap has room for a short sequence of steps that cannot be repeated. */
    @SuppressWarnings("ReachabilityFenceUsage") // The fence only keeps the JIT from removing the allocation.
    static void requireFreeHeap() {
        Reference.reachabilityFence(new byte[RESERVE_BYTES]);
    }

    void start() {
        thread.start();
    }

    /** Reports {@code cause}, unless an earlier one was reported. */
    synchronized void report(Throwable cause) {
        if (fatalCause == null) {
            fatalCause = cause;
            reserve = null;
            LockSupport.unpark(thread);
        }
    }

    /** Ends the thread, after it has stopped the server if an error was reported. */
    void close() {
        closed = true;
        if (!thread.equals(Thread.currentThread())) {
            LockSupport.unpark(thread);
            ServerThreads.joinThread(thread);
        }
    }

    private void run() {
        while (fatalCause != null || !closed) {
            try {
                Throwable cause = fatalCause;
                if (cause != null) {
                    stopServer.accept(cause);
                    return;
                }
                LockSupport.parkNanos(CHECK_INTERVAL_NANOS);
                checkServer();
            } catch (OutOfMemoryError _) {
                LockSupport.parkNanos(RETRY_INTERVAL_NANOS);
            }
        }
    }

    private synchronized void checkServer() {
        if (fatalCause != null || closed) {
            return;
        }
        if (!eventLoopRunning.getAsBoolean()) {
            report(new CoordException("its event loop has ended, most likely after an OutOfMemoryError"));
        } else if (reserve == null) {
            reserve = new byte[RESERVE_BYTES];
        }
    }
}
