package io.coord.server.internal.inprocess;

import io.coord.server.Registration;
import io.coord.server.internal.executor.ListenerRegistry;
import io.coord.server.session.SessionState;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Tracks a session's state; thread-safe. The state is {@code CONNECTED} only until a deadline, which the event loop
 * extends as the leader confirms the session. Both a timer and {@link #getState} check the deadline, so the state
 * becomes {@code IN_DOUBT} even if the event loop stalls.
 */
final class SessionStateTracker {
    private final LongSupplier clock;
    private final ScheduledExecutorService timer;
    private final ListenerRegistry<SessionState> listeners;

    private SessionState state = SessionState.IN_DOUBT;
    private long deadlineMillis;
    private @Nullable Future<?> deadlineCheckTask;

    SessionStateTracker(LongSupplier clock, ScheduledExecutorService timer, ListenerRegistry<SessionState> listeners) {
        this.clock = clock;
        this.timer = timer;
        this.listeners = listeners;
    }

    synchronized SessionState getState() {
        if (state == SessionState.CONNECTED && clock.getAsLong() >= deadlineMillis) {
            transitionTo(SessionState.IN_DOUBT);
        }
        return state;
    }

    synchronized Registration addListener(Consumer<SessionState> listener) {
        getState();
        return listeners.addListener(listener);
    }

    synchronized void markConnectedUntil(long newDeadlineMillis) {
        if (!state.isFinal() && newDeadlineMillis > clock.getAsLong()) {
            deadlineMillis = newDeadlineMillis;
            if (state != SessionState.CONNECTED) {
                transitionTo(SessionState.CONNECTED);
                scheduleDeadlineCheck();
                notifyAll();
            }
        }
    }

    synchronized void transitionTo(SessionState newState) {
        if (state != newState && !state.isFinal()) {
            state = newState;
            if (deadlineCheckTask != null) {
                deadlineCheckTask.cancel(false);
            }
            listeners.publish(newState);
            notifyAll();
        }
    }

    /** Waits until the state is not {@code IN_DOUBT} or {@code timeout} elapses, and returns the state. */
    synchronized SessionState awaitNotInDoubt(Duration timeout) throws InterruptedException {
        long waitEndMillis = clock.getAsLong() + timeout.toMillis();
        for (long remainingMillis = timeout.toMillis(); remainingMillis > 0 && state == SessionState.IN_DOUBT; ) {
            wait(remainingMillis);
            remainingMillis = waitEndMillis - clock.getAsLong();
        }
        return state;
    }

    private synchronized void scheduleDeadlineCheck() {
        if (getState() == SessionState.CONNECTED) {
            deadlineCheckTask = timer.schedule(
                    this::scheduleDeadlineCheck, deadlineMillis - clock.getAsLong(), TimeUnit.MILLISECONDS);
        }
    }
}
