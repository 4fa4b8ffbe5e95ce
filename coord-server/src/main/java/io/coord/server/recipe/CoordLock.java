package io.coord.server.recipe;

import io.coord.server.internal.recipe.AcquireFuture;
import io.coord.server.internal.recipe.InternalSession;
import io.coord.server.internal.recipe.LockAcquisition;
import io.coord.server.internal.recipe.LockKind;
import io.coord.server.internal.recipe.LockQueue;
import io.coord.server.session.CoordSession;
import io.coord.server.session.SessionException;
import java.util.concurrent.CompletableFuture;

/**
 * A fair distributed lock. Waiters acquire it in arrival order, and a release wakes only the next waiter.
 *
 * <pre>{@code
 * try (Hold hold = new CoordLock(session, "/locks/billing").acquire().get()) {
 *     store.write(hold.fencingToken(), invoice);
 * }
 * }</pre>
 *
 * <p>The lock is not owned by a thread and is not reentrant: each call to {@link #acquire} is a separate waiter. It and
 * Curator's {@code InterProcessMutex} exclude each other at the same path.
 */
public final class CoordLock {
    private final InternalSession session;
    private final String path;

    /**
     * Creates a handle for the lock at {@code path}, without sending a request. {@link #acquire} creates missing nodes
     * on the path as containers with an open ACL. To restrict access to the lock, create its node with an ACL first.
     *
     * @param session the session that owns this handle's queue entries
     * @param path the lock's node
     * @throws IllegalArgumentException if {@code path} is malformed or is the root
     */
    public CoordLock(CoordSession session, String path) {
        this.session = InternalSession.of(session);
        this.path = LockQueue.validatePath(path);
    }

    /**
     * Joins the lock's queue. The wait continues across a connection loss.
     *
     * <p>A waiter that gives up leaves the queue, and never holds the lock. It gives up when this future, or one derived from it,
     * is cancelled or times out, or when a {@code get} on it is interrupted or times out. If {@code cancel} returns false, the lock
     * may have been granted and must be released.
     *
     * @return a future that completes when the lock is granted, or fails with a {@link SessionException} if the session
     *     ends
     */
    public CompletableFuture<Hold> acquire() {
        return AcquireFuture.of(
                LockAcquisition.start(session, path, LockKind.EXCLUSIVE, new byte[0]),
                session.getExecutorFactory()::runInNewThread);
    }
}
