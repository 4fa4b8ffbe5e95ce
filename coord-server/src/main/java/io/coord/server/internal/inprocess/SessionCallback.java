package io.coord.server.internal.inprocess;

/** Completes a future or notifies a watcher, on one of the session's two callback threads. */
interface SessionCallback extends Runnable {
    /** Returns true if this callback runs on the recipe thread, which the application cannot block. */
    default boolean isForRecipe() {
        return false;
    }
}
