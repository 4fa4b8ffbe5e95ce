package io.coord.server.client;

import io.coord.server.recipe.Hold;
import java.time.Duration;
import java.util.Optional;

/**
 * A fair distributed lock or semaphore. It is not owned by a thread and is not reentrant: each call is a separate waiter. A
 * call that does not return a hold leaves the queue.
 */
public interface SharedLock {
    /** Blocks until the lock is granted, without a timeout. After a session expiry, the waiter rejoins the end of the queue. */
    Hold acquire() throws InterruptedException;

    /**
     * Blocks until the lock is granted, or returns empty after {@code timeout}. Even with a zero timeout, a lock that is free is
     * granted if a quorum confirms that within a second.
     */
    Optional<Hold> tryAcquire(Duration timeout) throws InterruptedException;
}
