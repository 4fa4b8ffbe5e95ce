package io.coord.server.recipe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coord.server.internal.executor.ExponentialBackoff;
import io.coord.server.internal.executor.Interrupts;
import io.coord.server.internal.executor.SerialExecutor;
import io.coord.server.internal.recipe.InternalSession;
import io.coord.server.internal.recipe.InterruptibleCall;
import io.coord.server.internal.recipe.LockAcquisition;
import io.coord.server.internal.recipe.LockKind;
import io.coord.server.internal.recipe.LockQueue;
import io.coord.server.internal.recipe.QueueHold;
import io.coord.server.session.CoordSession;
import io.coord.server.session.SessionException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One candidate in an application-level leader election at a path. A candidate that loses the leadership automatically
 * rejoins the end of the queue, for as long as its session lasts. The election is independent of which member leads the
 * ensemble.
 */
public final class LeaderElection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderElection.class);

    /** The share of the session timeout for which an interrupted {@link Listener#elected} may delay {@link Listener#deposed}. */
    private static final int INTERRUPT_TIMEOUT_DIVISOR = 12;

    /** Receives the start and end of a candidate's terms. The two methods are called alternately, on dedicated threads. */
    public interface Listener {
        /**
         * Called when this candidate becomes the leader. Start the leader's work and return, or do it here: the thread is
         * interrupted when the term ends. Releasing {@code term} resigns the leadership. So does throwing an exception, after
         * which the candidate rejoins with a growing delay of up to ten seconds.
         *
         * @param term the hold for this term, which supplies the fencing token
         */
        void elected(Hold term);

        /**
         * Called when this candidate's term has ended, even if {@link #elected} ignores its interrupt and is still running. Stop
         * the leader's work before returning: the next candidate is elected when both methods have returned, or when the
         * session ends if that is sooner.
         */
        void deposed();
    }

    private final InternalSession session;
    private final String path;
    private final byte[] name;
    private final Listener listener;
    private final Executor threadPerTaskExecutor;
    private final ExponentialBackoff backoff = new ExponentialBackoff();
    private final CompletableFuture<Void> terminationFuture = new CompletableFuture<>();

    private @Nullable LockAcquisition acquisition;
    private @Nullable QueueHold currentTerm;
    private @Nullable CompletableFuture<Void> rejoinTimer;
    private boolean closed;

    private LeaderElection(CoordSession session, String path, String name, Listener listener) {
        this.session = InternalSession.of(session);
        this.path = LockQueue.validatePath(path);
        this.name = name.getBytes(UTF_8);
        this.listener = requireNonNull(listener);
        threadPerTaskExecutor = this.session.getExecutorFactory()::runInNewThread;
    }

    /**
     * Joins the election at {@code path} as a candidate. Missing nodes on the path are created as for a
     * {@link CoordLock}.
     *
     * @param session the session that owns the candidacy
     * @param path the election's node
     * @param name the value that {@link #leader} returns while this candidate leads, such as its address
     * @param listener receives the start and end of this candidate's terms
     * @throws IllegalArgumentException if {@code path} is malformed or is the root
     */
    public static LeaderElection join(CoordSession session, String path, String name, Listener listener) {
        LeaderElection election = new LeaderElection(session, path, name, listener);
        election.joinQueue();
        return election;
    }

    /** Returns whether this candidate is the leader. Like {@link Hold#isHeld}, it checks the clock itself. */
    public synchronized boolean isLeader() {
        return currentTerm != null && currentTerm.isHeld();
    }

    /**
     * Reads the name of the first candidate in the queue. The read is served by the local member and may be stale.
     *
     * @return a future of the name, which is empty if there is no candidate
     */
    public CompletableFuture<Optional<String>> leader() {
        return LockQueue.readFirstEntry(session, path);
    }

    /**
     * Returns a future that completes when the candidacy ends: normally after {@link #close}, and with a
     * {@link SessionException} if the session ends or is not permitted to join.
     */
    public CompletableFuture<Void> termination() {
        return terminationFuture.copy();
    }

    /**
     * Leaves the election without blocking. If this candidate is the leader, {@link Listener#deposed} is called first.
     */
    @Override
    public void close() {
        LockAcquisition currentAcquisition;
        CompletableFuture<Void> currentTimer;
        synchronized (this) {
            closed = true;
            currentAcquisition = requireNonNull(acquisition);
            currentTimer = rejoinTimer;
        }
        if (currentAcquisition.getGrantFuture().cancel(false)) {
            currentAcquisition.cancel();
        }
        currentAcquisition.getGrantFuture().thenAccept(QueueHold::markEnded);
        if (currentTimer != null) {
            currentTimer.complete(null);
        }
    }

    private synchronized void joinQueue() {
        if (closed) {
            threadPerTaskExecutor.execute(() -> terminationFuture.complete(null));
        } else {
            acquisition = LockAcquisition.start(session, path, LockKind.EXCLUSIVE, name);
            acquisition.getGrantFuture().whenCompleteAsync(this::onAcquireCompleted, threadPerTaskExecutor);
        }
    }

    private void onAcquireCompleted(QueueHold hold, @Nullable Throwable failure) {
        if (failure == null) {
            runTerm(hold);
        } else if (failure instanceof CancellationException) {
            terminationFuture.complete(null);
        } else {
            terminationFuture.completeExceptionally(failure);
        }
    }

    private void runTerm(QueueHold hold) {
        synchronized (this) {
            currentTerm = hold;
        }
        long startNanos = System.nanoTime();
        InterruptibleCall electedCall = new InterruptibleCall();
        AtomicReference<Duration> rejoinDelay = new AtomicReference<>(Duration.ZERO);
        hold.ended()
                .thenRun(electedCall::interrupt)
                .thenRunAsync(() -> endTerm(hold, electedCall, rejoinDelay::get), threadPerTaskExecutor);
        electedCall.run(() -> listener.elected(hold), failure -> {
            rejoinDelay.set(backoff.getNextDelay(Duration.ofNanos(System.nanoTime() - startNanos)));
            LOG.warn(
                    "The leader at {} failed. It resigns, and rejoins after {} ms",
                    path,
                    requireNonNull(rejoinDelay.get()).toMillis(),
                    failure);
            hold.markEnded();
        });
    }

    private void endTerm(Hold hold, InterruptibleCall electedCall, Supplier<Duration> rejoinDelay) {
        Interrupts.awaitUninterruptibly(
                electedCall.getReturnFuture(), session.timeout().dividedBy(INTERRUPT_TIMEOUT_DIVISOR));
        SerialExecutor.invokeCallback(Listener::deposed, listener);
        electedCall.getReturnFuture().thenCompose(_ -> hold.release()).whenComplete((_, failure) -> {
            if (failure == null) {
                rejoinAfter(rejoinDelay.get());
            } else {
                terminationFuture.completeExceptionally(failure);
            }
        });
    }

    private synchronized void rejoinAfter(Duration delay) {
        if (closed || delay.isZero()) {
            joinQueue();
        } else {
            rejoinTimer = new CompletableFuture<>();
            rejoinTimer
                    .completeOnTimeout(null, delay.toMillis(), TimeUnit.MILLISECONDS)
                    .thenRun(this::joinQueue);
        }
    }
}
