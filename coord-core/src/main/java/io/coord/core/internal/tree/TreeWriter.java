package io.coord.core.internal.tree;

import io.coord.core.internal.acl.AclCodec;
import io.coord.core.internal.acl.CompiledAcl;
import io.coord.core.internal.acl.IdentityDictionary;
import io.coord.core.internal.encoding.ByteWriter;
import io.coord.core.internal.encoding.ChunkWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes a point-in-time snapshot of a tree that continues to change. An incremental traversal writes the nodes, and a
 * node that is about to be modified or removed before the traversal reaches it is written immediately. Parents always
 * precede their children, so a record references its parent by relative index. An ACL is written in full on first use
 * and referenced by index afterwards.
 */
public final class TreeWriter {
    private final DataTree tree;
    private final SnapshotMarks snapshotMarks;
    private final ChunkWriter chunkWriter;
    private final int nodeCount;
    private final IdentityHashMap<CompiledAcl, Integer> aclIndexes = new IdentityHashMap<>();
    private final Deque<DataNode> pendingAncestors = new ArrayDeque<>();
    private final @Nullable IdentityDictionary identityDictionary;
    private int writtenCount;

    /** The next node of the traversal. All earlier nodes are written or excluded. */
    private @Nullable DataNode cursor;

    private boolean closed;

    TreeWriter(DataTree tree, SnapshotMarks snapshotMarks, ChunkWriter chunkWriter, boolean sharesIdentities) {
        this.identityDictionary = sharesIdentities ? new IdentityDictionary() : null;
        this.tree = tree;
        this.snapshotMarks = snapshotMarks;
        this.chunkWriter = chunkWriter;
        this.nodeCount = tree.size();
        this.cursor = tree.getRoot();
    }

    /** Returns true if every node has been written or the snapshot was aborted. */
    public boolean isClosed() {
        return closed;
    }

    /** Continues the traversal until a chunk is full or {@code maxNodes} nodes have been visited. */
    public void advance(int maxNodes) {
        for (int i = 0; i < maxNodes && cursor != null && !chunkWriter.hasChunk(); i++) {
            if (snapshotMarks.isPending(cursor)) {
                writeNode(cursor);
            }
            cursor = cursor.getNextInSubtree(tree.getRoot());
        }
        if (writtenCount == nodeCount && !closed) {
            snapshotMarks.onSnapshotCompleted();
            close();
        } else if (cursor == null && !closed) {
            throw new IllegalStateException(
                    "snapshot traversal ended after writing " + writtenCount + " of " + nodeCount + " nodes");
        }
    }

    /** Stops tracking changes to the tree. */
    public void close() {
        if (!closed) {
            closed = true;
            cursor = null;
            tree.endSnapshot();
        }
    }

    void beforeChange(DataNode node) {
        for (DataNode ancestor = node;
                ancestor != null && snapshotMarks.isPending(ancestor);
                ancestor = ancestor.parent) {
            pendingAncestors.push(ancestor);
        }
        while (!pendingAncestors.isEmpty()) {
            writeNode(pendingAncestors.pop());
        }
    }

    void beforeRemoval(DataNode node) {
        beforeChange(node);
        if (node == cursor) {
            cursor = node.getNextInSubtree(tree.getRoot());
        }
    }

    private void writeNode(DataNode node) {
        ByteWriter out = chunkWriter.getRecordWriter();
        if (node.parent != null) {
            out.writeVarInt(writtenCount - snapshotMarks.getRecordIndex(node.parent));
            out.writeBytes(node.getKey());
        }
        writeAcl(out, node.acl);
        out.writeBytes(node.data);
        NodeCodec.writeFields(out, node);
        chunkWriter.endRecord();
        snapshotMarks.markWritten(node, writtenCount++);
    }

    private void writeAcl(ByteWriter out, CompiledAcl acl) {
        Integer aclIndex = aclIndexes.get(acl);
        if (aclIndex != null) {
            out.writeVarInt(aclIndex);
        } else {
            out.writeVarInt(aclIndexes.size());
            if (identityDictionary == null) {
                AclCodec.writeAcl(out, acl.getEntries());
            } else {
                identityDictionary.writeAcl(out, acl.getEntries());
            }
            aclIndexes.put(acl, aclIndexes.size());
        }
    }
}
