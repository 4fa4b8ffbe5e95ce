package io.coord.server.client;

import io.coord.server.Registration;
import io.coord.server.recipe.Hold;
import java.util.Optional;
import java.util.function.Consumer;

/** An election among an application's instances. Any client can observe it without being a candidate. */
public interface Election {
    /** The work of a leader. */
    @FunctionalInterface
    interface LeaderTask {
        /**
         * Runs for one term, on a dedicated thread that is interrupted when the term ends. Returning or throwing resigns.
         *
         * @param term the hold for this term, which supplies the fencing token
         */
        void run(Hold term) throws Exception;
    }

    /** Reads the leader's name, which is empty if there is no candidate. Like any read, it may be stale. */
    Optional<String> leader() throws InterruptedException;

    /**
     * Registers {@code listener}, which is called with the leader's name and after each change, on a dedicated thread.
     *
     * @return a registration that removes the listener when it is closed
     */
    Registration onLeaderChange(Consumer<Optional<String>> listener);

    /**
     * Becomes a candidate, and runs {@code task} in each term. The next leader is elected when the task has returned, or when the
     * session expires if that is sooner. The candidate then rejoins the end of the queue: after 100 ms, or after a growing delay
     * if the task threw an exception.
     *
     * @param name the value that {@link #leader} returns while this candidate leads
     * @return a registration that leaves the election when it is closed, and waits up to five seconds for the task to return
     */
    Registration runWhileLeader(String name, LeaderTask task);
}
