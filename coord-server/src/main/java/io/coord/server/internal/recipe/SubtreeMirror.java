package io.coord.server.internal.recipe;

import io.coord.server.session.NodeData;
import io.coord.server.session.SessionException;
import io.coord.server.session.Stat;
import java.util.List;

/** Receives a copy of a subtree. It is called on the session's callback thread, in order with the session's replies. */
public interface SubtreeMirror {
    /** The new state of one node. */
    sealed interface Update {
        String path();
    }

    record NodeWritten(String path, NodeData node) implements Update {}

    /** Only the metadata has changed. It has no effect on a node that the mirror does not have. */
    record StatChanged(String path, Stat stat) implements Update {}

    /** The node does not exist, or the session may not read it. */
    record NodeAbsent(String path) implements Update {}

    /** Called before the first updates, and after each reconnect. The following updates start from an empty subtree. */
    void onLoadStarted();

    /**
     * Receives a part of the load, or all changes of one write.
     *
     * @param complete whether the updates since {@link #onLoadStarted} now give exactly the subtree at {@code zxid}
     */
    void onUpdates(long zxid, List<Update> updates, boolean complete);

    /** Called if the member refuses the mirror. */
    void onFailure(SessionException failure);
}
