package io.coord.server.internal.executor;

import org.jspecify.annotations.Nullable;

/**
 * Passes an {@link OutOfMemoryError} to the current thread's uncaught exception handler, which on a server thread stops the
 * server. Netty would only log it, and the task that it interrupted, such as a timer or a reconnect, would be lost.
 */
public final class FatalErrors {
    private static final int MAX_CAUSE_DEPTH = 8;

    private FatalErrors() {}

    /** Escalates {@code failure} and returns true if it, or one of its causes, is an {@code OutOfMemoryError}. */
    public static boolean escalateIfOutOfMemory(@Nullable Throwable failure) {
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MAX_CAUSE_DEPTH; depth++, cause = cause.getCause()) {
            if (cause instanceof OutOfMemoryError) {
                Thread thread = Thread.currentThread();
                thread.getUncaughtExceptionHandler().uncaughtException(thread, cause);
                return true;
            }
        }
        return false;
    }

    /** Returns a task that runs {@code task}, and escalates an {@code OutOfMemoryError} from it. */
    public static Runnable guardTask(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (OutOfMemoryError e) {
                escalateIfOutOfMemory(e);
            }
        };
    }
}
