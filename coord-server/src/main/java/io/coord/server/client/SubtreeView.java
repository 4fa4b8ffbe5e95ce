package io.coord.server.client;

import io.coord.server.session.NodeData;
import java.util.Optional;
import java.util.SortedMap;

/** An immutable subtree, exactly as it was at one zxid. Paths are those of the client, including the subtree's own path. */
public interface SubtreeView {
    /** Returns the zxid of the last write that this view reflects. */
    long zxid();

    /** Returns the node at {@code path}, or empty if the view has none. */
    Optional<NodeData> getData(String path);

    /** Returns the children of the node at {@code path} by name. */
    SortedMap<String, NodeData> getChildren(String path);

    /** Returns the number of nodes. */
    int size();
}
