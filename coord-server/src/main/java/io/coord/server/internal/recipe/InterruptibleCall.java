package io.coord.server.internal.recipe;

import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One call of the application's code, which another thread can interrupt without affecting that thread's later work. */
public final class InterruptibleCall {
    private final CompletableFuture<Void> returned = new CompletableFuture<>();
    private @Nullable Thread thread;
    private boolean interruptRequested;

    /** Runs {@code call} on the current thread, and passes anything that it throws to {@code failureHandler}. */
    public void run(Runnable call, Consumer<Throwable> failureHandler) {
        setThread(Thread.currentThread());
        try {
            call.run();
        } catch (Throwable e) {
            failureHandler.accept(e);
        } finally {
            setThread(null);
            Thread.interrupted();
            returned.complete(null);
        }
    }

    /** Interrupts the call, unless it has returned or is the caller. */
    public synchronized void interrupt() {
        interruptRequested = true;
        if (thread != null && !thread.equals(Thread.currentThread())) {
            thread.interrupt();
        }
    }

    public CompletableFuture<Void> getReturnFuture() {
        return returned;
    }

    private synchronized void setThread(@Nullable Thread newThread) {
        thread = newThread;
        if (newThread != null && interruptRequested) {
            newThread.interrupt();
        }
    }
}
