package io.coord.core.internal.tree;

/**
 * Records the index at which a snapshot wrote each node, using one int per node that need not be cleared afterwards.
 * Each snapshot allocates a new range of ints, and a node whose mark is outside that range has not been written yet.
 */
final class SnapshotMarks {
    private int rangeStart;
    private int rangeSize = 1;

    /** The number of consecutive ints, ending with the current range, that may still be in use as marks. */
    private long liveMarkSpan = 1;

    /** Allocates a range of {@code nodeCount} marks that no node uses yet. */
    void beginSnapshot(DataNode root, int nodeCount) {
        if (liveMarkSpan + nodeCount > 1L << Integer.SIZE) {
            // After many aborted snapshots, the new range would wrap around to marks still in use, so reset all marks.
            for (DataNode node = root; node != null; node = node.getNextInSubtree(root)) {
                excludeNode(node);
            }
            liveMarkSpan = rangeSize;
        }
        rangeStart += rangeSize;
        rangeSize = nodeCount;
        liveMarkSpan += nodeCount;
    }

    /** Records that every node has a mark in the current range. */
    void onSnapshotCompleted() {
        liveMarkSpan = rangeSize;
    }

    /** Excludes {@code node} from the snapshot in progress, if any. */
    void excludeNode(DataNode node) {
        node.snapshotMark = rangeStart;
    }

    boolean isPending(DataNode node) {
        return Integer.compareUnsigned(getRecordIndex(node), rangeSize) >= 0;
    }

    void markWritten(DataNode node, int recordIndex) {
        node.snapshotMark = rangeStart + recordIndex;
    }

    int getRecordIndex(DataNode node) {
        return node.snapshotMark - rangeStart;
    }
}
