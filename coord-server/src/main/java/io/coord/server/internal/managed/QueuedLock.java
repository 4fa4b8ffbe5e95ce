package io.coord.server.internal.managed;

import io.coord.server.CoordException;
import io.coord.server.CoordException.Reason;
import io.coord.server.client.SharedLock;
import io.coord.server.internal.recipe.InternalSession;
import io.coord.server.internal.recipe.LockAcquisition;
import io.coord.server.internal.recipe.LockKind;
import io.coord.server.internal.recipe.QueueHold;
import io.coord.server.recipe.Hold;
import io.coord.server.session.SessionException;
import io.coord.server.session.SessionException.Code;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Blocks on a {@link LockAcquisition}, and starts another one in the next session after an expiry. */
record QueuedLock(SessionSupervisor supervisor, String path, LockKind kind) implements SharedLock {
    /** How long a caller with a shorter timeout waits to learn whether the lock is free. */
    private static final Duration FIRST_CHECK_TIMEOUT = Duration.ofSeconds(1);

    @Override
    public Hold acquire() throws InterruptedException {
        return tryAcquire(Deadline.never()).orElseThrow();
    }

    @Override
    public Optional<Hold> tryAcquire(Duration timeout) throws InterruptedException {
        return tryAcquire(Deadline.after(timeout));
    }

    Optional<Hold> tryAcquire(Deadline deadline) throws InterruptedException {
        Deadline firstCheckDeadline =
                deadline.timeout().compareTo(FIRST_CHECK_TIMEOUT) > 0 ? deadline : Deadline.after(FIRST_CHECK_TIMEOUT);
        while (true) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            try {
                return tryAcquireIn(supervisor.awaitSession(firstCheckDeadline, true), firstCheckDeadline, deadline);
            } catch (CoordException e) {
                if (e.reason() == Reason.NO_QUORUM) {
                    return Optional.empty();
                } else if (!SessionException.is(e, Code.SESSION_EXPIRED)) {
                    throw e;
                }
            }
        }
    }

    private Optional<Hold> tryAcquireIn(InternalSession session, Deadline firstCheckDeadline, Deadline deadline)
            throws InterruptedException {
        LockAcquisition acquisition = LockAcquisition.start(session, path, kind, new byte[0]);
        CompletableFuture<QueueHold> grant = acquisition.getGrantFuture();
        Hold hold = null;
        try {
            firstCheckDeadline.awaitDone(CompletableFuture.anyOf(grant, acquisition.getBlockedFuture()));
            hold = deadline.awaitDone(grant) ? deadline.awaitResult(grant) : null;
            return Optional.ofNullable(hold);
        } finally {
            if (hold == null) {
                acquisition.cancel();
            }
        }
    }
}
