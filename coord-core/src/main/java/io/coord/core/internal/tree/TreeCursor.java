package io.coord.core.internal.tree;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An incremental traversal of a subtree. A node that exists throughout the traversal is visited exactly once. */
public final class TreeCursor {
    private final DataTree tree;
    private final @Nullable DataNode root;
    private @Nullable DataNode nextNode;

    /** Starts at {@code rootPath}. The traversal is empty if that node does not exist. */
    public TreeCursor(DataTree tree, NodePath rootPath) {
        this.tree = tree;
        root = tree.findNode(rootPath);
        nextNode = root;
    }

    /** Visits up to {@code maxNodes} nodes and returns true if more remain. The tree may change between calls. */
    public boolean advance(int maxNodes, Consumer<DataNode> visitor) {
        if (root == null || nextNode == null || !isInTree(root)) {
            return false;
        }
        DataNode node = findResumeNode(nextNode);
        for (int remaining = maxNodes; node != null && remaining > 0; remaining--) {
            visitor.accept(node);
            node = node.getNextInSubtree(root);
        }
        nextNode = node;
        return node != null;
    }

    /** Returns {@code start}, or its first remaining successor in traversal order if it was deleted. */
    private @Nullable DataNode findResumeNode(DataNode start) {
        if (isInTree(start)) {
            return start;
        }
        for (DataNode node = start; node != root && node.parent != null; node = node.parent) {
            DataNode successor = isInTree(node) ? node.getNextSibling() : node.parent.findCeilingChild(node.getHash());
            if (successor != null) {
                return successor;
            }
        }
        return null;
    }

    private boolean isInTree(DataNode node) {
        return node.parent == null || tree.findChild(node.parent, node.getKey(), 0, node.getKey().length) == node;
    }
}
