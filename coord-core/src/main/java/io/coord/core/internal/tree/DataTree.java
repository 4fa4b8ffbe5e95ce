package io.coord.core.internal.tree;

import static java.util.Objects.requireNonNull;

import io.coord.core.internal.acl.AclCache;
import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.CompiledAcl;
import io.coord.core.internal.encoding.ChunkWriter;
import io.coord.core.internal.encoding.SeededHash;
import io.coord.core.internal.table.HeapSizes;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The znodes with their indexes and counters. Mutators do not validate: callers check that a change is allowed. */
public final class DataTree {
    private final SeededHash hasher;
    private final NameCache nameCache = new NameCache();
    private final AclCache aclCache = new AclCache();
    private final EphemeralIndex ephemeralIndex = new EphemeralIndex();
    private final NodeExpiryQueue expiryQueue = new NodeExpiryQueue();
    private final SnapshotMarks snapshotMarks = new SnapshotMarks();
    private final DataNode root;
    private int size = 1;
    private long dataSizeBytes;
    private long nodeHeapBytes;

    /** The undo actions of the open transaction, newest first, or null outside a transaction. */
    private @Nullable Deque<Runnable> undoLog;

    private @Nullable TreeWriter snapshotWriter;

    /** Creates a tree that contains only the root, with the open ACL and empty data. */
    public DataTree(SeededHash hasher) {
        this.hasher = hasher;
        root = new DataNode(null, new byte[0], 0, aclCache.getOrCompile(AclEntry.OPEN));
        root.data = new byte[0];
        aclCache.retain(root.acl);
    }

    public DataNode getRoot() {
        return root;
    }

    public int size() {
        return size;
    }

    /** Returns the total size in bytes of all node names and data. */
    public long getDataSizeBytes() {
        return dataSizeBytes;
    }

    /** Returns the {@link HeapSizes} of all nodes and ACLs. */
    public long getHeapBytes() {
        return nodeHeapBytes + aclCache.getSizeBytes();
    }

    public int getAclCount() {
        return aclCache.size();
    }

    public int getEphemeralCount() {
        return ephemeralIndex.size();
    }

    public Set<Long> getEphemeralOwners() {
        return ephemeralIndex.getOwnerSessionIds();
    }

    /** Returns a new list of the session's ephemeral nodes. The order may differ between members. */
    public List<DataNode> getEphemeralNodes(long sessionId) {
        return ephemeralIndex.getNodes(sessionId);
    }

    public NodeExpiryQueue getExpiryQueue() {
        return expiryQueue;
    }

    /** Returns the node at {@code path}, or null. The empty path resolves to the root. */
    public @Nullable DataNode findNode(NodePath path) {
        return findNode(path.getBytes(), path.getBytes().length);
    }

    /** Returns the node at the path in the first {@code length} bytes of {@code path}, or null. */
    public @Nullable DataNode findNode(byte[] path, int length) {
        if (length > 0 && path[0] != '/') {
            return null;
        }
        if (length <= 1) {
            return root;
        }
        DataNode node = root;
        for (int from = 1; node != null && from <= length; ) {
            int to = PathSegments.findSegmentEnd(path, from, length);
            node = findChild(node, path, from, to);
            from = to + 1;
        }
        return node;
    }

    public @Nullable DataNode findChild(DataNode parent, byte[] name, int from, int to) {
        return parent.findChild(hasher, name, from, to);
    }

    /** Creates a node for {@link #addNode}, named by the last segment of {@code path}. {@code data} is not copied. */
    public DataNode createUnlinkedChild(
            DataNode parent, NodePath path, byte @Nullable [] data, List<AclEntry> acl, NodeType type) {
        DataNode node = allocateNode(
                parent,
                path.getBytes(),
                path.lastIndexOfSlash() + 1,
                path.getBytes().length,
                aclCache.getOrCompile(acl));
        node.data = data;
        node.setType(type);
        return node;
    }

    /** Links {@code node} into the tree. Its parent must not have a child with the same name. */
    public void addNode(DataNode node, long zxid, long timeMillis) {
        DataNode parent = node.getParent();
        beforeChange(parent);
        node.initZxidsAndTimes(zxid, timeMillis);
        parent.childCreateCount++;
        parent.pzxid = zxid;
        linkNode(node);
        if (undoLog != null) {
            undoLog.push(() -> unlinkNode(node));
        }
    }

    /** Removes {@code node}, which must have no children. */
    public void removeNode(DataNode node, long zxid) {
        DataNode parent = node.getParent();
        beforeChange(parent);
        parent.pzxid = zxid;
        unlinkNode(node);
        if (undoLog != null) {
            undoLog.push(() -> linkNode(node));
        }
    }

    /** Sets the data to a copy of a range of {@code source}, and updates the version, mzxid and mtime. */
    public void setData(DataNode node, byte @Nullable [] source, int offset, int length, long zxid, long timeMillis) {
        beforeChange(node);
        if (source != null && node.data != null && node.data.length == length) {
            overwriteData(node.data, source, offset);
        } else {
            assignData(node, source == null ? null : Arrays.copyOfRange(source, offset, offset + length));
        }
        node.version = incrementVersion(node.version);
        node.mzxid = zxid;
        node.mtime = timeMillis;
        expiryQueue.update(node);
    }

    /** Replaces the data without updating the version, mzxid or mtime. */
    public void replaceData(DataNode node, byte[] data) {
        beforeChange(node);
        assignData(node, data);
    }

    public void setAcl(DataNode node, List<AclEntry> acl) {
        beforeChange(node);
        assignAcl(node, aclCache.getOrCompile(acl));
        node.setAversion(incrementVersion(node.getAversion()));
    }

    /**
     * Stores {@code nodeRecord} verbatim without updating the parent's fields, or replaces the fields of an existing
     * node of the same type. Only for building a tree before its first use.
     *
     * @throws IllegalArgumentException if {@code nodeRecord} is invalid for this tree
     */
    public void restoreNode(NodeRecord nodeRecord) {
        NodePath path = nodeRecord.path();
        DataNode parent = path.isValid() ? findNode(path.getParent()) : null;
        if (parent == null
                || parent.getType().getEphemeralOwner() != 0
                || nodeRecord.acl().isEmpty()) {
            throw new IllegalArgumentException(
                    "a restored node requires a valid path, a non-empty ACL and an existing non-ephemeral parent");
        }
        DataNode node = findNode(path);
        if (node == null) {
            node = createUnlinkedChild(parent, path, null, AclEntry.OPEN, nodeRecord.type());
            linkNode(node);
        } else if (!node.getType().equals(nodeRecord.type())) {
            throw new IllegalArgumentException(
                    "cannot change the type of an existing node from " + node.getType() + " to " + nodeRecord.type());
        }
        NodeStat stat = nodeRecord.stat();
        assignData(node, nodeRecord.data() == null ? null : nodeRecord.data().clone());
        assignAcl(node, aclCache.getOrCompile(nodeRecord.acl()));
        node.initZxidsAndTimes(stat.czxid(), stat.ctime());
        node.mzxid = stat.mzxid();
        node.mtime = stat.mtime();
        node.pzxid = stat.pzxid();
        node.version = stat.version();
        node.childCreateCount = nodeRecord.childCreateCount();
        node.setAversion(stat.aversion());
        expiryQueue.update(node);
    }

    /** Starts recording changes so that {@link #rollBackTransaction} can undo them. */
    public void beginTransaction() {
        undoLog = new ArrayDeque<>();
    }

    public void commitTransaction() {
        undoLog = null;
    }

    public void rollBackTransaction() {
        requireNonNull(undoLog).forEach(Runnable::run);
        undoLog = null;
    }

    /** Starts a point-in-time snapshot of the tree, which later changes do not affect. */
    public TreeWriter beginSnapshot(ChunkWriter chunkWriter, boolean sharesIdentities) {
        if (snapshotWriter != null) {
            throw new IllegalStateException("a snapshot is already in progress");
        }
        snapshotMarks.beginSnapshot(root, size);
        snapshotWriter = new TreeWriter(this, snapshotMarks, chunkWriter, sharesIdentities);
        return snapshotWriter;
    }

    void endSnapshot() {
        snapshotWriter = null;
    }

    AclCache getAclCache() {
        return aclCache;
    }

    DataNode allocateNode(DataNode parent, byte[] name, int from, int to, CompiledAcl acl) {
        int hash = hasher.hashBytes(name, from, to);
        DataNode node = new DataNode(parent, nameCache.internName(name, from, to, hash), hash, acl);
        snapshotMarks.excludeNode(node);
        return node;
    }

    private void linkNode(DataNode node) {
        node.getParent().addChild(node);
        indexNode(node);
    }

    /** Adds a node that its parent already has to the counters and indexes. */
    void indexNode(DataNode node) {
        size++;
        dataSizeBytes += node.getKey().length + (long) node.getDataLength();
        nodeHeapBytes += getHeapBytes(node);
        aclCache.retain(node.acl);
        if (node.getType().getEphemeralOwner() != 0) {
            ephemeralIndex.add(node);
        }
        expiryQueue.update(node);
        expiryQueue.update(node.getParent());
    }

    private void unlinkNode(DataNode node) {
        if (snapshotWriter != null) {
            snapshotWriter.beforeRemoval(node);
        }
        node.getParent().removeChild(node);
        size--;
        dataSizeBytes -= node.getKey().length + (long) node.getDataLength();
        nodeHeapBytes -= getHeapBytes(node);
        aclCache.release(node.acl);
        if (node.getType().getEphemeralOwner() != 0) {
            ephemeralIndex.remove(node);
        }
        expiryQueue.remove(node);
        expiryQueue.update(node.getParent());
    }

    void assignData(DataNode node, byte @Nullable [] data) {
        dataSizeBytes -= node.getDataLength();
        nodeHeapBytes -= HeapSizes.getArrayBytes(node.getDataLength());
        node.data = data;
        dataSizeBytes += node.getDataLength();
        nodeHeapBytes += HeapSizes.getArrayBytes(node.getDataLength());
    }

    void assignAcl(DataNode node, CompiledAcl acl) {
        aclCache.retain(acl);
        aclCache.release(node.acl);
        node.acl = acl;
    }

    /** Overwrites in place, which avoids an old-to-young reference that the GC would have to track and copy. */
    private void overwriteData(byte[] data, byte[] source, int offset) {
        if (undoLog != null) {
            byte[] previousData = data.clone();
            undoLog.push(() -> System.arraycopy(previousData, 0, data, 0, previousData.length));
        }
        System.arraycopy(source, offset, data, 0, data.length);
    }

    private void beforeChange(DataNode node) {
        if (snapshotWriter != null) {
            snapshotWriter.beforeChange(node);
        }
        if (undoLog != null) {
            undoLog.push(createUndoAction(node));
        }
    }

    /** Returns an action that restores the current field values of {@code node}. */
    private Runnable createUndoAction(DataNode node) {
        byte[] data = node.data;
        CompiledAcl acl = node.acl;
        long mzxid = node.mzxid;
        long mtime = node.mtime;
        long pzxid = node.pzxid;
        int version = node.version;
        int aversion = node.getAversion();
        int childCreateCount = node.childCreateCount;
        return () -> {
            assignData(node, data);
            assignAcl(node, acl);
            node.mzxid = mzxid;
            node.mtime = mtime;
            node.pzxid = pzxid;
            node.version = version;
            node.setAversion(aversion);
            node.childCreateCount = childCreateCount;
            expiryQueue.update(node);
        };
    }

    private static long getHeapBytes(DataNode node) {
        return HeapSizes.NODE_BYTES
                + (node.getType().kind() == NodeType.Kind.PERSISTENT ? 0 : HeapSizes.NON_PERSISTENT_NODE_BYTES)
                + HeapSizes.getArrayBytes(node.getKey().length)
                + HeapSizes.getArrayBytes(node.getDataLength());
    }

    /** Returns the next version, skipping -1, which means "any version" in a request. */
    private static int incrementVersion(int version) {
        return version == -2 ? 0 : version + 1;
    }
}
