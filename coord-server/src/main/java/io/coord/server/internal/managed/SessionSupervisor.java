package io.coord.server.internal.managed;

import io.coord.server.CoordException;
import io.coord.server.CoordException.Reason;
import io.coord.server.Registration;
import io.coord.server.internal.executor.ExponentialBackoff;
import io.coord.server.internal.executor.Interrupts;
import io.coord.server.internal.recipe.InternalSession;
import io.coord.server.session.CoordSession;
import io.coord.server.session.SessionException;
import io.coord.server.session.SessionException.Code;
import io.coord.server.session.SessionState;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one session open for a client, and runs the client's background tasks on each of its sessions. */
final class SessionSupervisor {
    private static final Logger LOG = LoggerFactory.getLogger(SessionSupervisor.class);
    private static final Duration OUTAGE_RETRY_DELAY = Duration.ofMillis(20);
    private static final Duration TASK_STOP_TIMEOUT = Duration.ofSeconds(5);

    /** Maintains something in one session. It is run again after it returns or fails, and interrupted when it must stop. */
    @FunctionalInterface
    interface SessionTask {
        void run(InternalSession session) throws InterruptedException;

        /** Removes what the task has left in {@code session}, if the task is stopped and the client stays open. */
        default void cleanUp(InternalSession session) throws InterruptedException {}
    }

    private record Credentials(String scheme, byte[] bytes) {}

    private final Supplier<InternalSession> sessionFactory;
    private final Consumer<SessionSupervisor> onClosed;
    private final Thread supervisorThread =
            Thread.ofVirtual().name("coord-client").unstarted(this::superviseSessions);
    private final Set<Thread> taskThreads = ConcurrentHashMap.newKeySet();
    private final List<Credentials> credentials = new CopyOnWriteArrayList<>();
    private @Nullable InternalSession session;
    private volatile boolean closed;

    SessionSupervisor(Supplier<InternalSession> sessionFactory, Consumer<SessionSupervisor> onClosed) {
        this.sessionFactory = sessionFactory;
        this.onClosed = onClosed;
    }

    void start() {
        supervisorThread.start();
    }

    synchronized SessionState getState() {
        if (closed) {
            return SessionState.CLOSED;
        }
        return session != null && session.state() == SessionState.CONNECTED
                ? SessionState.CONNECTED
                : SessionState.IN_DOUBT;
    }

    /**
     * Returns a session that has not ended. While the client is closing, its tasks can still use the last one.
     *
     * @param connected whether to wait until a quorum has confirmed the session
     */
    synchronized InternalSession awaitSession(Deadline deadline, boolean connected) throws InterruptedException {
        while (true) {
            SessionState state = session == null ? SessionState.EXPIRED : session.state();
            if (session != null && (connected ? state == SessionState.CONNECTED : !state.isFinal())) {
                return session;
            }
            if (closed) {
                throw new CoordException(Reason.STOPPED, "the client is closed, or its server has stopped");
            }
            if (deadline.hasPassed()) {
                throw deadline.createException(Reason.NO_QUORUM);
            }
            TimeUnit.NANOSECONDS.timedWait(this, deadline.getRemainingNanos());
        }
    }

    /** Records credentials that {@code authenticatedSession} has accepted. Returns false if that session has been replaced. */
    synchronized boolean addCredentials(CoordSession authenticatedSession, String scheme, byte[] bytes) {
        boolean isCurrent = authenticatedSession.equals(session);
        if (isCurrent) {
            credentials.add(new Credentials(scheme, bytes));
        }
        return isCurrent;
    }

    /** Runs {@code task} on a virtual thread. Closing the registration interrupts the task, and waits for it to end. */
    synchronized Registration startTask(String description, SessionTask task) {
        if (closed) {
            throw new CoordException(Reason.STOPPED, "the client is closed, or its server has stopped");
        }
        Thread thread = Thread.ofVirtual().name("coord-client-task").unstarted(() -> runTask(description, task));
        taskThreads.add(thread);
        thread.start();
        AtomicBoolean stopped = new AtomicBoolean();
        return () -> stopThreads(stopped.getAndSet(true) ? List.of() : List.of(thread));
    }

    /** Stops the tasks, and then closes the session. */
    void close() {
        synchronized (this) {
            closed = true;
            notifyAll();
        }
        Interrupts.runWithStatusCleared(() -> {
            stopThreads(List.copyOf(taskThreads));
            stopThreads(List.of(supervisorThread));
        });
    }

    private void superviseSessions() {
        ExponentialBackoff backoff = new ExponentialBackoff();
        try {
            while (!closed) {
                long startNanos = System.nanoTime();
                try {
                    runSession();
                } catch (CoordException e) {
                    if (e.reason() == Reason.STOPPED) {
                        return;
                    } else if (e.reason() == Reason.OTHER) {
                        LOG.warn("A client cannot open its session yet: {}", e.getMessage());
                        Thread.sleep(backoff.getNextDelay(Duration.ofNanos(System.nanoTime() - startNanos)));
                    }
                }
            }
        } catch (InterruptedException _) {
            LOG.debug("A client was closed");
        } finally {
            synchronized (this) {
                closed = true;
                notifyAll();
            }
            taskThreads.forEach(Thread::interrupt);
            onClosed.accept(this);
        }
    }

    /** Opens a session, and blocks until it expires. */
    private void runSession() throws InterruptedException {
        try (InternalSession newSession = sessionFactory.get()) {
            for (Credentials identity : credentials) {
                Deadline.never().awaitResult(newSession.authenticate(identity.scheme(), identity.bytes()));
            }
            newSession.onStateChange(_ -> wakeWaiters());
            synchronized (this) {
                session = newSession;
                notifyAll();
                while (!newSession.state().isFinal()) {
                    wait();
                }
                session = null;
            }
            if (newSession.state() == SessionState.CLOSED) {
                throw new SessionException(Code.SESSION_CLOSED, "");
            }
            LOG.info("The {} of a client has expired, so the client opens a new one", newSession);
        }
    }

    private synchronized void wakeWaiters() {
        notifyAll();
    }

    private void runTask(String description, SessionTask task) {
        try {
            repeatUntilInterrupted(description, task);
            if (!closed) {
                task.cleanUp(awaitSession(Deadline.never(), false));
            }
        } catch (InterruptedException | CoordException _) {
            LOG.debug("A client was closed before it had removed {}", description);
        } finally {
            taskThreads.remove(Thread.currentThread());
        }
    }

    private void repeatUntilInterrupted(String description, SessionTask task) {
        ExponentialBackoff backoff = new ExponentialBackoff();
        try {
            while (!closed && !Thread.interrupted()) {
                long startNanos = System.nanoTime();
                try {
                    task.run(awaitSession(Deadline.never(), false));
                } catch (CoordException e) {
                    boolean isOutage = e.reason() != Reason.OTHER
                            || SessionException.is(e, Code.SESSION_EXPIRED)
                            || SessionException.is(e, Code.CONNECTION_LOSS);
                    Duration delay = isOutage
                            ? OUTAGE_RETRY_DELAY
                            : backoff.getNextDelay(Duration.ofNanos(System.nanoTime() - startNanos));
                    Thread.sleep(delay);
                    if (!isOutage) {
                        LOG.warn("A client could not restore {}, and retries: {}", description, e.getMessage());
                    }
                }
            }
        } catch (InterruptedException _) {
            LOG.debug("A client stops {}", description);
        }
    }

    /** An interrupt ends the wait, because a leader task that closes its own registration is among those it waits for. */
    private static void stopThreads(List<Thread> threads) {
        threads.forEach(Thread::interrupt);
        Deadline deadline = Deadline.after(TASK_STOP_TIMEOUT);
        try {
            for (Thread thread : threads) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline.getRemainingNanos());
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
