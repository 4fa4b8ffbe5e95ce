package io.coord.server.internal.managed;

import io.coord.server.client.SubtreeView;
import io.coord.server.internal.recipe.SubtreeMirror;
import io.coord.server.session.NodeData;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.pcollections.TreePMap;

/** A subtree in a persistent sorted map, so that an update shares all but a few objects with the view before it. */
final class PersistentView implements SubtreeView {
    /** Orders the children of one parent next to each other, after all shallower nodes. */
    record NodeKey(int depth, String path) implements Comparable<NodeKey> {
        private static final Comparator<NodeKey> ORDER =
                Comparator.comparingInt(NodeKey::depth).thenComparing(NodeKey::path);

        static NodeKey of(String path) {
            return new NodeKey(
                    path.equals("/")
                            ? 0
                            : (int) path.chars()
                                    .filter(character -> character == '/')
                                    .count(),
                    path);
        }

        @Override
        public int compareTo(NodeKey other) {
            return ORDER.compare(this, other);
        }
    }

    /** A node that was created or deleted, or whose data was set. Its arrays are shared with the views. */
    record Difference(
            String path,
            @Nullable NodeData before,
            @Nullable NodeData after) {}

    static final PersistentView EMPTY = new PersistentView(0, TreePMap.<NodeKey, NodeData>empty());

    private final long zxid;
    private final TreePMap<NodeKey, NodeData> nodes;

    private PersistentView(long zxid, TreePMap<NodeKey, NodeData> nodes) {
        this.zxid = zxid;
        this.nodes = nodes;
    }

    static Optional<NodeData> copyNode(@Nullable NodeData node) {
        return Optional.ofNullable(node)
                .map(shared -> new NodeData(shared.data().clone(), shared.stat()));
    }

    @Override
    public long zxid() {
        return zxid;
    }

    @Override
    public Optional<NodeData> getData(String path) {
        return copyNode(nodes.get(NodeKey.of(path)));
    }

    @Override
    public SortedMap<String, NodeData> getChildren(String path) {
        int childDepth = NodeKey.of(path).depth() + 1;
        String parent = path.equals("/") ? "" : path;
        SortedMap<String, NodeData> children = new TreeMap<>();
        // '0' is the character after '/'.
        nodes.subMap(new NodeKey(childDepth, parent + '/'), new NodeKey(childDepth, parent + '0'))
                .forEach((key, node) -> children.put(
                        key.path().substring(parent.length() + 1),
                        copyNode(node).orElseThrow()));
        return Collections.unmodifiableSortedMap(children);
    }

    @Override
    public int size() {
        return nodes.size();
    }

    @Override
    public String toString() {
        return "SubtreeView[zxid=0x" + Long.toHexString(zxid) + ", size=" + size() + "]";
    }

    /** Returns the view after {@code updates}, and passes what they change to {@code differences}. */
    PersistentView applyUpdates(
            long newZxid, List<SubtreeMirror.Update> updates, Namespace namespace, Consumer<Difference> differences) {
        TreePMap<NodeKey, NodeData> newNodes = nodes;
        for (SubtreeMirror.Update update : updates) {
            NodeKey key = NodeKey.of(namespace.toRelative(update.path()));
            NodeData before = newNodes.get(key);
            NodeData after = switch (update) {
                case SubtreeMirror.NodeWritten written -> written.node();
                // If the write also set the data, an update with both follows.
                case SubtreeMirror.StatChanged changed ->
                    before == null || before.stat().mzxid() != changed.stat().mzxid()
                            ? before
                            : new NodeData(before.data(), changed.stat());
                case SubtreeMirror.NodeAbsent _ -> null;
            };
            newNodes = after == null ? newNodes.minus(key) : newNodes.plus(key, after);
            findDifference(key, before, after).ifPresent(differences);
        }
        return new PersistentView(Math.max(zxid, newZxid), newNodes);
    }

    /** Returns what has changed since {@code earlier}: deletions from the deepest node up, and then the rest from the top. */
    List<Difference> findDifferences(PersistentView earlier) {
        List<Difference> differences = new ArrayList<>();
        earlier.nodes.descendingMap().forEach((key, before) -> {
            if (!nodes.containsKey(key)) {
                differences.add(new Difference(key.path(), before, null));
            }
        });
        nodes.forEach((key, after) ->
                findDifference(key, earlier.nodes.get(key), after).ifPresent(differences::add));
        return differences;
    }

    private static Optional<Difference> findDifference(
            NodeKey key, @Nullable NodeData before, @Nullable NodeData after) {
        return getDataZxid(before) == getDataZxid(after)
                ? Optional.empty()
                : Optional.of(new Difference(key.path(), before, after));
    }

    private static long getDataZxid(@Nullable NodeData node) {
        return node == null ? -1 : node.stat().mzxid();
    }
}
