package io.coord.core.internal.tree;

import io.coord.core.internal.encoding.SeededHash;
import io.coord.core.internal.table.HashTableEntry;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Loads the nodes at a batch of paths into the CPU cache shortly before they are used.
 *
 * <p>A lookup is a chain of dependent loads, each of which may miss the cache. This class interleaves many lookups,
 * with one tight loop per kind of load, so that their cache misses overlap.
 */
public final class NodePrefetcher {
    private static final int MAX_PATHS = 128;

    /** Smaller batches have too few cache misses to overlap. */
    private static final int MIN_PATHS = 4;

    /** Prevents one very deep path from prolonging the loops for the whole batch. */
    private static final int MAX_DEPTH = 16;

    private static final int CACHE_LINE_BYTES = 64;

    private static final byte[] EMPTY_PATH = {};

    private final DataTree tree;
    private final SeededHash hasher;
    private final int[] segmentEnds = new int[MAX_PATHS];
    private final int[] hashes = new int[MAX_PATHS];
    private final byte[][] paths = new byte[MAX_PATHS][];
    private int pathCount;

    /** Consumes every loaded value, to prevent dead-code elimination of the loads. */
    @SuppressWarnings("UnusedVariable")
    private long sink;

    public NodePrefetcher(DataTree tree, SeededHash hasher) {
        this.tree = tree;
        this.hasher = hasher;
    }

    /** Adds {@code path} to the batch. It need not exist or be valid. */
    public void add(NodePath path) {
        paths[pathCount++] = path.getBytes();
        if (pathCount == MAX_PATHS) {
            prefetchNodes();
        }
    }

    /** Prefetches the nodes of the batch and clears it. */
    public void prefetchNodes() {
        if (pathCount >= MIN_PATHS) {
            traversePaths();
        }
        Arrays.fill(paths, 0, pathCount, EMPTY_PATH);
        pathCount = 0;
    }

    private void traversePaths() {
        @Nullable DataNode[] nodes = new DataNode[pathCount];
        Arrays.fill(nodes, tree.getRoot());
        Arrays.fill(segmentEnds, 0, pathCount, 0);
        for (int depth = 0; depth < MAX_DEPTH && hashNextSegments(nodes); depth++) {
            for (int i = 0; i < pathCount; i++) {
                DataNode parent = nodes[i];
                nodes[i] = parent == null ? null : parent.getChildBucketHead(hashes[i]);
            }
            for (DataNode candidate : nodes) {
                sink += candidate == null ? 0 : candidate.getHash();
            }
            for (int i = 0; i < pathCount; i++) {
                nodes[i] = HashTableEntry.findCeilingInChain(hashes[i], nodes[i]);
            }
            for (DataNode node : nodes) {
                if (node != null) {
                    loadNode(node);
                }
            }
        }
    }

    /** Advances each lookup by one path segment, or terminates it. Returns true if any lookup is still active. */
    private boolean hashNextSegments(@Nullable DataNode[] nodes) {
        boolean anyActive = false;
        for (int i = 0; i < pathCount; i++) {
            byte[] path = paths[i];
            int from = segmentEnds[i] + 1;
            if (nodes[i] == null || from >= path.length) {
                nodes[i] = null;
            } else {
                segmentEnds[i] = PathSegments.findSegmentEnd(path, from, path.length);
                hashes[i] = hasher.hashBytes(path, from, segmentEnds[i]);
                anyActive = true;
            }
        }
        return anyActive;
    }

    private void loadNode(DataNode node) {
        sink += node.getKey().length + node.pzxid + node.getAversion();
        byte[] data = node.data;
        if (data != null && data.length > 0) {
            sink += data[Math.min(CACHE_LINE_BYTES, data.length - 1)] + data[data.length - 1];
        }
    }
}
