package io.coord.server.internal.migration;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.tree.SystemNodes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.zookeeper.data.StatPersisted;
import org.jspecify.annotations.Nullable;

/**
 * ZooKeeper's nodes and sessions during replay. ZooKeeper's snapshots are fuzzy (written while the tree changes), so a
 * node may be newer than the transaction being replayed. A transaction that does not apply is skipped, because a later
 * one produces the correct state.
 */
final class ImportDataTree {
    /** The root path as ZooKeeper's files store it. */
    static final String ROOT = "";

    /** Create transactions in logs from before ZooKeeper 3.4 do not record the parent's cversion. */
    static final int UNKNOWN_CVERSION = -1;

    /** Parents precede their children. Descendants of a removed node stay in the map but are ignored. */
    private final Map<String, ImportedNode> nodes = new LinkedHashMap<>();

    private final Map<Long, Integer> sessionTimeouts = new TreeMap<>();
    private final Map<Long, Set<String>> pathsByOwner = new HashMap<>();

    static ImportDataTree ofNewServer() {
        ImportDataTree tree = new ImportDataTree();
        for (String path : List.of(ROOT, SystemNodes.ZOOKEEPER.toString(), SystemNodes.QUOTA.toString())) {
            tree.putNode(path, new ImportedNode(new byte[0], AclEntry.OPEN, new StatPersisted()));
        }
        return tree;
    }

    Map<String, ImportedNode> getNodes() {
        return nodes;
    }

    Map<Long, Integer> getSessionTimeouts() {
        return sessionTimeouts;
    }

    @Nullable
    ImportedNode findNode(String path) {
        ImportedNode node = nodes.get(path.equals("/") ? ROOT : path);
        return node != null && node.isInTree() ? node : null;
    }

    /** Stores {@code node} at {@code path}, replacing any existing node. Returns false if the parent does not exist. */
    boolean putNode(String path, ImportedNode node) {
        node.parent = findParent(path);
        if (node.parent == null && !path.equals(ROOT)) {
            return false;
        }
        removeNode(path);
        nodes.put(path, node);
        if (node.stat.getEphemeralOwner() != 0) {
            pathsByOwner
                    .computeIfAbsent(node.stat.getEphemeralOwner(), _ -> new HashSet<>())
                    .add(path);
        }
        return true;
    }

    /**
     * Replays a create. An existing node is replaced: it stems from later transactions, which will recreate it and its
     * children.
     */
    void createNode(String path, ImportedNode node, int parentCversion) {
        boolean alreadyCounted = parentCversion == UNKNOWN_CVERSION && findNode(path) != null;
        if (putNode(path, node) && node.parent != null && !alreadyCounted) {
            StatPersisted parentStat = node.parent.stat;
            int cversion = parentCversion == UNKNOWN_CVERSION ? parentStat.getCversion() + 1 : parentCversion;
            // Compare by difference, because the counter wraps around.
            if (cversion - parentStat.getCversion() > 0) {
                parentStat.setCversion(cversion);
                parentStat.setPzxid(node.stat.getCzxid());
            }
        }
    }

    void deleteNode(String path, long zxid) {
        ImportedNode parent = findParent(path);
        if (parent != null) {
            parent.stat.setPzxid(Math.max(parent.stat.getPzxid(), zxid));
            removeNode(path);
        }
    }

    void closeSession(long sessionId, long zxid) {
        sessionTimeouts.remove(sessionId);
        deleteNodesOwnedBy(sessionId, zxid);
    }

    /** Deletes the ephemeral nodes whose sessions no longer exist, as ZooKeeper does at startup. */
    void deleteOrphanedEphemerals(long zxid) {
        for (long owner : List.copyOf(pathsByOwner.keySet())) {
            if (EphemeralOwnerCodec.decode(owner, sessionTimeouts.keySet()).isEmpty()) {
                deleteNodesOwnedBy(owner, zxid);
            }
        }
    }

    private void deleteNodesOwnedBy(long owner, long zxid) {
        Set<String> paths = pathsByOwner.remove(owner);
        for (String path : paths == null ? Set.<String>of() : paths) {
            deleteNode(path, zxid);
        }
    }

    private void removeNode(String path) {
        ImportedNode node = nodes.remove(path);
        if (node != null) {
            node.removed = true;
            Set<String> ownedPaths = pathsByOwner.get(node.stat.getEphemeralOwner());
            if (ownedPaths != null) {
                ownedPaths.remove(path);
            }
        }
    }

    private @Nullable ImportedNode findParent(String path) {
        int slashIndex = path.lastIndexOf('/');
        return slashIndex < 0 ? null : findNode(path.substring(0, slashIndex));
    }
}
