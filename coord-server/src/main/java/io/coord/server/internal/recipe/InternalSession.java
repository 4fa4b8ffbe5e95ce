package io.coord.server.internal.recipe;

import static java.util.Objects.requireNonNull;

import io.coord.server.Registration;
import io.coord.server.internal.executor.CallbackExecutorFactory;
import io.coord.server.session.CoordSession;

/** An in-process session, as coord's own recipes see it. */
public interface InternalSession extends CoordSession {
    /**
     * Returns {@code session} as an internal session.
     *
     * @throws IllegalArgumentException if {@code session} was not opened by a server
     */
    static InternalSession of(CoordSession session) {
        if (requireNonNull(session, "session") instanceof InternalSession internalSession) {
            return internalSession;
        }
        throw new IllegalArgumentException("session must come from CoordServer.openSession, but is a "
                + session.getClass().getName());
    }

    /**
     * Returns a view whose futures and watchers have a thread of their own, where the application's code must never run. Its
     * requests keep their order with the session's others. All fail in read-only mode, where a read could miss a write whose
     * reply was lost.
     */
    InternalSession getRecipeView();

    /** Returns the ensemble's feature level as of the last heartbeat. */
    int getFeatureLevel();

    CallbackExecutorFactory getExecutorFactory();

    /** Passes the subtree at {@code path} and its changes to {@code mirror}, until the session ends. */
    Registration addMirror(String path, SubtreeMirror mirror);
}
