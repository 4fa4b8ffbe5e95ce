package io.coord.core.internal;

import static java.util.Objects.requireNonNull;

import io.coord.core.internal.tree.DataNode;
import io.coord.core.internal.tree.DataTree;
import io.coord.core.internal.tree.NodeStat;
import io.coord.core.internal.tree.SystemNodes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Overlays this member's view of the membership on {@code /zookeeper/config}. The overlay is visible only to reads: no
 * write depends on it, and it is excluded from the digest and from snapshots.
 */
final class ConfigNodeOverlay {
    private final DataNode configNode;
    private byte[] text = new byte[0];
    private long version;

    ConfigNodeOverlay(DataTree tree) {
        configNode = requireNonNull(tree.findNode(SystemNodes.CONFIG));
    }

    DataNode getNode() {
        return configNode;
    }

    byte[] getText() {
        return text;
    }

    /** Replaces the text and version. Returns true if either changed. */
    boolean publish(byte[] newText, long newVersion) {
        boolean changed = version != newVersion || !Arrays.equals(text, newText);
        text = newText.clone();
        version = newVersion;
        return changed;
    }

    /** Returns the data of {@code node}, with the overlay applied if it is the config node. */
    byte @Nullable [] getVisibleData(DataNode node) {
        return isOverlaid(node) ? text : node.getData();
    }

    /** Returns the stat of {@code node}, with the overlay applied if it is the config node. */
    NodeStat getVisibleStat(DataNode node) {
        return isOverlaid(node) ? overlayStat(node.getStat()) : node.getStat();
    }

    /** Returns true for the config node if text is published. A standalone server publishes none. */
    private boolean isOverlaid(DataNode node) {
        return node == configNode && text.length > 0;
    }

    private NodeStat overlayStat(NodeStat storedStat) {
        return new NodeStat(
                storedStat.czxid(),
                version,
                storedStat.ctime(),
                storedStat.mtime(),
                -1,
                storedStat.cversion(),
                storedStat.aversion(),
                storedStat.ephemeralOwner(),
                text.length,
                storedStat.numChildren(),
                storedStat.pzxid());
    }
}
