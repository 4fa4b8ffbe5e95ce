package io.coord.core.internal;

import io.coord.core.internal.tree.DataNode;
import io.coord.core.internal.tree.DataTree;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.NodeStat;
import java.util.zip.CRC32C;

/** A running hash of command results. Members that applied the same log have the same value unless one diverged. */
final class StateDigest {
    private static final long ODD_MULTIPLIER = 0x9E3779B97F4A7C15L;

    private final CRC32C crc = new CRC32C();
    private long value;

    StateDigest(long value) {
        this.value = value;
    }

    long getValue() {
        return value;
    }

    /** Mixes in {@code input}. The step is a bijection of the previous value, so equal inputs preserve a divergence. */
    void update(long input) {
        value = Long.rotateLeft((value ^ input) * ODD_MULTIPLIER, 29) + 1;
    }

    void update(NodeStat stat) {
        update(stat.czxid());
        update(stat.mzxid());
        update(stat.pzxid());
        update(stat.ctime());
        update(stat.mtime());
        update(stat.ephemeralOwner());
        update(packInts(stat.version(), stat.cversion()));
        update(packInts(stat.aversion(), stat.dataLength()));
    }

    /** Mixes in the path, data and ACL of {@code node}. */
    void updateWithContent(NodePath path, DataNode node) {
        byte[] data = node.getData();
        update(packInts(computeChecksum(path.getBytes()), data == null ? -1 : computeChecksum(data)));
        update(node.getAcl().getContentHash());
    }

    /** Mixes in every node of {@code tree}, so that a difference from before the content was covered is found too. */
    void updateWithTree(DataTree tree) {
        StateDigest nodeDigest = new StateDigest(0);
        // A sum, because the order of siblings differs between members.
        long sum = 0;
        for (DataNode node = tree.getRoot(); node != null; node = node.getNextInSubtree(tree.getRoot())) {
            nodeDigest.value = 0;
            nodeDigest.updateWithContent(node.getPath(), node);
            nodeDigest.update(node.getStat());
            sum += nodeDigest.value;
        }
        update(sum);
    }

    private int computeChecksum(byte[] bytes) {
        crc.reset();
        crc.update(bytes, 0, bytes.length);
        return (int) crc.getValue();
    }

    private static long packInts(int high, int low) {
        return ((long) high << Integer.SIZE) | Integer.toUnsignedLong(low);
    }
}
