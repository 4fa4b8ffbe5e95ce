package io.coord.server.client;

import io.coord.server.session.NodeData;
import java.util.Optional;

/**
 * A change of one node in a {@link SubtreeCache}.
 *
 * @param path the node's path
 * @param before the node before the change, or empty if it was created
 * @param after the node after the change, or empty if it was deleted
 * @param view the whole subtree after the write, which includes the other changes of a multi
 */
public record NodeChange(String path, Optional<NodeData> before, Optional<NodeData> after, SubtreeView view) {}
