package io.coord.server.recipe;

import io.coord.server.session.Op;
import io.coord.server.session.SessionState;
import java.util.concurrent.CompletableFuture;

/**
 * One grant of a lock, or one term as leader. A hold ends permanently when it is released, when its session leaves
 * {@link SessionState#CONNECTED}, or when its node is modified or deleted.
 *
 * <p>A process can be paused just after {@link #isHeld} has returned true. Therefore pass the {@link #fencingToken}
 * with each write to the protected resource, and make that resource reject a token lower than the highest it has seen.
 * For a write to coord itself, use {@link #fence}.
 *
 * <p>Applications must not extend this class: a later release may add methods to it.
 */
public abstract class Hold implements AutoCloseable {
    /** Creates a hold. Only coord's recipes call this. */
    protected Hold() {}

    /**
     * Returns the fencing token: the zxid that created this hold's node. It is greater than the token of every earlier
     * grant at the same path.
     */
    public abstract long fencingToken();

    /**
     * Returns an operation that fails a multi once this hold has ended. The multi's other operations therefore take effect only
     * before the lock is granted to anyone else.
     */
    public abstract Op fence();

    /**
     * Returns whether the hold is still valid. It checks the clock itself, and does not depend on a notification from
     * another thread.
     */
    public abstract boolean isHeld();

    /**
     * Returns a future that completes as soon as the hold ends. If the cause is that the session is
     * {@link SessionState#IN_DOUBT}, at least one third of the session timeout remains before the session can expire.
     * Stop the protected work, then call {@link #release}: until then, the hold's node may still block other waiters.
     */
    public abstract CompletableFuture<Void> ended();

    /**
     * Ends the hold and deletes its node, so that the next waiter can acquire the lock. The deletion follows the session's earlier
     * requests, and does not depend on its callback thread.
     *
     * @return a future that completes once the node is deleted or the session has ended
     */
    public abstract CompletableFuture<Void> release();

    /** Calls {@link #release} without waiting for it to complete. */
    @Override
    public abstract void close();
}
