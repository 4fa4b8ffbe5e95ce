package io.coord.server.client;

import io.coord.server.Registration;
import java.util.function.Consumer;

/**
 * A copy of a subtree in memory, which the member keeps current without a read per change. It holds the nodes that the client
 * may read. Without a quorum it keeps its last view.
 */
public interface SubtreeCache extends AutoCloseable {
    /** Returns the latest view, without blocking. It includes every write of the same client that has returned. */
    SubtreeView view();

    /**
     * Registers {@code listener}, which is called on a dedicated thread with a creation for each current node, and then for each
     * write that creates or deletes a node or sets its data. After a reconnect, or if the listener falls far behind, the missed
     * writes are merged into one change per node.
     *
     * @return a registration that removes the listener when it is closed
     */
    Registration onChange(Consumer<NodeChange> listener);

    /** Stops updating the cache. */
    @Override
    void close();
}
