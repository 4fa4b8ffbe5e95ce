package io.coord.core.internal.tree;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The childless container and TTL nodes, in expiry order. */
public final class NodeExpiryQueue {
    private static final Comparator<Entry> ENTRY_ORDER =
            Comparator.comparingLong(Entry::timeMillis).thenComparingLong(Entry::sequence);

    private final Set<Entry> entriesByDeadline = new TreeSet<>(ENTRY_ORDER);

    /** Containers that never had a child, sorted by mtime because their deadline depends on a changeable setting. */
    private final Set<Entry> neverUsedContainers = new TreeSet<>(ENTRY_ORDER);

    private long nextSequence;

    record Entry(long timeMillis, long sequence, DataNode node) {}

    NodeExpiryQueue() {}

    /**
     * Returns true if {@code node} is a childless container or TTL node that is expired at {@code nowMillis}.
     *
     * @param maxNeverUsedMillis the retention time of a container that never had a child; 0 means unlimited
     */
    public static boolean isExpired(DataNode node, long nowMillis, long maxNeverUsedMillis) {
        if (!isContainerOrTtl(node) || node.getChildCount() > 0) {
            return false;
        }
        return isNeverUsed(node)
                ? maxNeverUsedMillis > 0 && nowMillis - node.mtime > maxNeverUsedMillis
                : nowMillis > getDeadlineMillis(node);
    }

    /** Returns the paths of nodes that are expired at {@code nowMillis}, until they reach {@code limit} or {@code maxBytes}. */
    public List<NodePath> findExpiredPaths(long nowMillis, long maxNeverUsedMillis, int limit, long maxBytes) {
        long pathBytes = 0;
        List<NodePath> paths = new ArrayList<>();
        for (Set<Entry> queue : List.of(entriesByDeadline, neverUsedContainers)) {
            for (Entry entry : queue) {
                if (paths.size() >= limit
                        || pathBytes >= maxBytes
                        || !isExpired(entry.node(), nowMillis, maxNeverUsedMillis)) {
                    break;
                }
                paths.add(entry.node().getPath());
                pathBytes += paths.getLast().getBytes().length;
            }
        }
        return paths;
    }

    /** Requeues {@code node} after its creation or a change to its data or children. */
    void update(DataNode node) {
        if (!isContainerOrTtl(node)) {
            return;
        }
        remove(node);
        if (node.getChildCount() == 0) {
            boolean neverUsed = isNeverUsed(node);
            Entry entry = new Entry(neverUsed ? node.mtime : getDeadlineMillis(node), nextSequence++, node);
            (neverUsed ? neverUsedContainers : entriesByDeadline).add(entry);
            node.getOrCreateOptionalFields().expiryEntry = entry;
        }
    }

    void remove(DataNode node) {
        Entry entry = isContainerOrTtl(node) ? node.getOrCreateOptionalFields().expiryEntry : null;
        if (entry != null) {
            entriesByDeadline.remove(entry);
            neverUsedContainers.remove(entry);
            node.getOrCreateOptionalFields().expiryEntry = null;
        }
    }

    private static boolean isContainerOrTtl(DataNode node) {
        NodeType.Kind kind = node.getType().kind();
        return kind == NodeType.Kind.CONTAINER || kind == NodeType.Kind.TTL;
    }

    private static boolean isNeverUsed(DataNode node) {
        return node.getType().kind() == NodeType.Kind.CONTAINER && !node.hasEverHadChildren();
    }

    private static long getDeadlineMillis(DataNode node) {
        NodeType type = node.getType();
        return type.kind() == NodeType.Kind.TTL ? node.mtime + type.value() : Long.MIN_VALUE;
    }
}
