package io.coord.core.internal.tree;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.encoding.SeededHash;
import java.util.List;

/** The nodes that exist in every tree and that clients cannot delete. */
public final class SystemNodes {
    public static final NodePath ZOOKEEPER = NodePath.of("/zookeeper");
    public static final NodePath QUOTA = NodePath.of("/zookeeper/quota");
    public static final NodePath CONFIG = NodePath.of("/zookeeper/config");

    private static final List<NodePath> ALL_PATHS = List.of(NodePath.ROOT, ZOOKEEPER, QUOTA, CONFIG);

    private SystemNodes() {}

    /** Creates the tree of a new ensemble. */
    public static DataTree createInitialTree(SeededHash hasher) {
        DataTree tree = new DataTree(hasher);
        tree.restoreNode(createInitialRecord(ZOOKEEPER, AclEntry.OPEN, 0));
        tree.restoreNode(createInitialRecord(QUOTA, AclEntry.OPEN, 0));
        tree.restoreNode(createInitialRecord(CONFIG, List.of(new AclEntry(AclEntry.READ, Identity.ANYONE)), -1));
        return tree;
    }

    public static boolean isSystemPath(NodePath path) {
        return ALL_PATHS.contains(path);
    }

    /** Returns true if {@code tree} contains every system node as a persistent node. */
    public static boolean areAllPresent(DataTree tree) {
        return ALL_PATHS.stream()
                .map(tree::findNode)
                .allMatch(node -> node != null && node.getType().equals(NodeType.PERSISTENT));
    }

    /** Returns true if {@code path} is {@code /zookeeper} or a descendant of it. */
    public static boolean isReserved(NodePath path) {
        int prefixLength = ZOOKEEPER.getBytes().length;
        return path.startsWith(ZOOKEEPER)
                && (path.getBytes().length == prefixLength || path.getBytes()[prefixLength] == '/');
    }

    private static NodeRecord createInitialRecord(NodePath path, List<AclEntry> acl, int aversion) {
        NodeStat stat = new NodeStat(0, 0, 0, 0, 0, 0, aversion, 0, 0, 0, 0);
        return new NodeRecord(path, new byte[0], acl, stat, 0, NodeType.PERSISTENT);
    }
}
