package io.coord.core.internal.quota;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coord.core.internal.tree.DataNode;
import io.coord.core.internal.tree.DataTree;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.PathSegments;
import io.coord.core.internal.tree.SystemNodes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Tracks quota usage and checks it against hard limits. All state is stored in the tree, so snapshots and rollbacks
 * need no special handling. The root and the {@code /zookeeper} subtree cannot have a quota.
 */
public final class QuotaManager {
    private static final byte[] LIMITS_NODE_NAME = "zookeeper_limits".getBytes(UTF_8);
    private static final byte[] STATS_NODE_NAME = "zookeeper_stats".getBytes(UTF_8);
    private static final NodePath QUOTA_PREFIX = NodePath.of(SystemNodes.QUOTA + "/");

    private final DataTree tree;
    private final DataNode quotaRoot;

    public QuotaManager(DataTree tree) {
        this.tree = tree;
        this.quotaRoot = requireNonNull(tree.findNode(SystemNodes.QUOTA));
    }

    /**
     * Returns true if adding {@code addedNodes} and {@code addedBytes} at {@code path} would leave the usage above a
     * hard limit. A zero delta is not checked.
     */
    public boolean wouldExceedHardLimit(NodePath path, int addedNodes, long addedBytes) {
        DataNode statsNode = findStatsNode(path);
        if (statsNode == null) {
            return false;
        }
        QuotaValues usage = new QuotaValues(statsNode.getData());
        QuotaValues limits = new QuotaValues(requireNonNull(findChild(statsNode.getParent(), LIMITS_NODE_NAME))
                .getData());
        return exceedsLimit(usage.getCount(), addedNodes, limits.getCountHardLimit())
                || exceedsLimit(usage.getBytes(), addedBytes, limits.getByteHardLimit());
    }

    /** Adds the deltas to the usage of the nearest quota at or above {@code path}. */
    public void updateUsage(NodePath path, int addedNodes, long addedBytes) {
        DataNode statsNode = addedNodes == 0 && addedBytes == 0 ? null : findStatsNode(path);
        if (statsNode != null) {
            QuotaValues usage = new QuotaValues(statsNode.getData());
            tree.replaceData(
                    statsNode, QuotaValues.formatUsage(usage.getCount() + addedNodes, usage.getBytes() + addedBytes));
        }
    }

    /** Recomputes the usage from the quota's subtree if {@code node} is a stats node. Returns the nodes visited. */
    public long recomputeUsageIfStatsNode(DataNode node, NodePath path) {
        if (!node.hasKey(STATS_NODE_NAME, 0, STATS_NODE_NAME.length) || !path.startsWith(QUOTA_PREFIX)) {
            return 0;
        }
        NodePath subtreePath = NodePath.of(
                Arrays.copyOfRange(path.getBytes(), SystemNodes.QUOTA.getBytes().length, path.lastIndexOfSlash()));
        DataNode subtreeRoot = subtreePath.getBytes().length == 0 || SystemNodes.isReserved(subtreePath)
                ? null
                : tree.findNode(subtreePath);
        long nodeCount = 0;
        long dataBytes = 0;
        for (DataNode descendant = subtreeRoot;
                subtreeRoot != null && descendant != null;
                descendant = descendant.getNextInSubtree(subtreeRoot)) {
            nodeCount++;
            dataBytes += descendant.getDataLength();
        }
        tree.replaceData(node, QuotaValues.formatUsage(nodeCount, dataBytes));
        return nodeCount;
    }

    public void recomputeAllUsage() {
        for (DataNode node = quotaRoot; node != null; node = node.getNextInSubtree(quotaRoot)) {
            recomputeUsageIfStatsNode(node, node.getPath());
        }
    }

    private @Nullable DataNode findStatsNode(NodePath path) {
        if (quotaRoot.getChildCount() == 0 || SystemNodes.isReserved(path)) {
            return null;
        }
        byte[] pathBytes = path.getBytes();
        DataNode nearestQuotaNode = null;
        DataNode node = quotaRoot;
        for (int from = 1; node != null && from < pathBytes.length; ) {
            int to = PathSegments.findSegmentEnd(pathBytes, from, pathBytes.length);
            node = tree.findChild(node, pathBytes, from, to);
            if (node != null && findChild(node, LIMITS_NODE_NAME) != null) {
                nearestQuotaNode = node;
            }
            from = to + 1;
        }
        return nearestQuotaNode == null ? null : findChild(nearestQuotaNode, STATS_NODE_NAME);
    }

    private @Nullable DataNode findChild(DataNode parent, byte[] name) {
        return tree.findChild(parent, name, 0, name.length);
    }

    private static boolean exceedsLimit(long used, long added, long limit) {
        return added != 0 && limit > QuotaValues.UNSET && used + added > limit;
    }
}
