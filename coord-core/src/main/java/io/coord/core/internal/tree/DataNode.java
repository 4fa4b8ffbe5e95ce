package io.coord.core.internal.tree;

import static java.util.Objects.requireNonNull;

import io.coord.core.internal.acl.CompiledAcl;
import io.coord.core.internal.encoding.SeededHash;
import io.coord.core.internal.table.HashTableEntry;
import io.coord.core.internal.table.IntrusiveHashTable;
import org.jspecify.annotations.Nullable;

/**
 * A znode in a {@link DataTree}, keyed by its name. An instance occupies 96 bytes without padding, so rarely used
 * fields are stored in {@link OptionalFields}.
 */
public final class DataNode extends HashTableEntry<DataNode> {
    final @Nullable DataNode parent;
    byte @Nullable [] data;
    CompiledAcl acl;
    long czxid;
    long ctime;
    long mzxid;
    long mtime;
    long pzxid;
    int version;
    int childCreateCount;

    /** Records whether the current snapshot has written this node. See {@link SnapshotMarks}. */
    int snapshotMark;

    /** Null, a single {@code DataNode}, or a {@link ChildTable}. */
    private @Nullable Object children;

    private @Nullable OptionalFields optionalFields;

    /** Fields that most nodes do not need, allocated on first use. */
    static final class OptionalFields {
        int aversion;
        NodeType type = NodeType.PERSISTENT;

        @Nullable
        DataNode previousEphemeral;

        @Nullable
        DataNode nextEphemeral;

        NodeExpiryQueue.@Nullable Entry expiryEntry;
    }

    /** The children of a node that has had several at once. The count fits into the padding of the table. */
    private static final class ChildTable extends IntrusiveHashTable<DataNode> {
        int descendantCount;

        ChildTable(int expectedSize, int descendantCount) {
            super(expectedSize);
            this.descendantCount = descendantCount;
        }
    }

    DataNode(@Nullable DataNode parent, byte[] name, int hash, CompiledAcl acl) {
        super(name, hash);
        this.parent = parent;
        this.acl = acl;
    }

    /** Returns the internal data array. Do not modify it; the next write may overwrite it in place. */
    public byte @Nullable [] getData() {
        return data;
    }

    public int getDataLength() {
        return data == null ? 0 : data.length;
    }

    public CompiledAcl getAcl() {
        return acl;
    }

    public int getVersion() {
        return version;
    }

    public int getAversion() {
        return optionalFields == null ? 0 : optionalFields.aversion;
    }

    public long getPzxid() {
        return pzxid;
    }

    /** Returns the number of children ever created, which is the next sequence number. It wraps on overflow. */
    public int getChildCreateCount() {
        return childCreateCount;
    }

    public boolean hasEverHadChildren() {
        return childCreateCount != 0 || pzxid != czxid;
    }

    public NodeType getType() {
        return optionalFields == null ? NodeType.PERSISTENT : optionalFields.type;
    }

    /** Returns the parent. Must not be called on the root. */
    public DataNode getParent() {
        return requireNonNull(parent);
    }

    public NodeStat getStat() {
        int childCount = getChildCount();
        // cversion counts creates plus deletes, and deletes = childCreateCount - childCount.
        int cversion = 2 * childCreateCount - childCount;
        return new NodeStat(
                czxid,
                mzxid,
                ctime,
                mtime,
                version,
                cversion,
                getAversion(),
                getType().getEphemeralOwner(),
                getDataLength(),
                childCount,
                pzxid);
    }

    public NodePath getPath() {
        int length = 0;
        for (DataNode node = this; node.parent != null; node = node.parent) {
            length += 1 + node.getKey().length;
        }
        byte[] path = new byte[length];
        for (DataNode node = this; node.parent != null; node = node.parent) {
            length -= node.getKey().length;
            System.arraycopy(node.getKey(), 0, path, length, node.getKey().length);
            path[--length] = '/';
        }
        return parent == null ? NodePath.ROOT : NodePath.of(path);
    }

    /** Returns a copy of all stored fields. */
    public NodeRecord toRecord() {
        return new NodeRecord(
                getPath(),
                data == null ? null : data.clone(),
                acl.getEntries(),
                getStat(),
                childCreateCount,
                getType());
    }

    public int getChildCount() {
        if (children == null) {
            return 0;
        }
        return children instanceof DataNode ? 1 : getChildTable().size();
    }

    /** Returns the number of nodes below this one. It visits only a chain of single children, never the subtree. */
    public int getDescendantCount() {
        int chainLength = 0;
        Object next = children;
        for (; next instanceof DataNode onlyChild; next = onlyChild.children) {
            chainLength++;
        }
        return chainLength + (next instanceof ChildTable table ? table.descendantCount : 0);
    }

    /** Returns the first child in hash order whose hash is at least {@code hash}, or null. */
    public @Nullable DataNode findCeilingChild(int hash) {
        if (children instanceof DataNode onlyChild) {
            return onlyChild.getHash() >= hash ? onlyChild : null;
        }
        return children == null ? null : getChildTable().findCeiling(hash);
    }

    public @Nullable DataNode getFirstChild() {
        return findCeilingChild(0);
    }

    public @Nullable DataNode getNextSibling() {
        return parent == null || parent.children == this
                ? null
                : parent.getChildTable().getSuccessor(this);
    }

    /** Returns the next node in a pre-order traversal of {@code subtreeRoot}, or null at the end. Uses no stack. */
    public @Nullable DataNode getNextInSubtree(DataNode subtreeRoot) {
        DataNode next = getFirstChild();
        for (DataNode node = this; next == null && node != subtreeRoot; node = node.getParent()) {
            next = node.getNextSibling();
        }
        return next;
    }

    @Nullable
    DataNode findChild(SeededHash hasher, byte[] bytes, int from, int to) {
        if (children instanceof DataNode onlyChild) {
            return onlyChild.hasKey(bytes, from, to) ? onlyChild : null;
        }
        return children == null ? null : getChildTable().find(hasher.hashBytes(bytes, from, to), bytes, from, to);
    }

    /** Returns the child at which a lookup of {@code hash} starts, or null. */
    @Nullable
    DataNode getChildBucketHead(int hash) {
        if (children instanceof DataNode onlyChild) {
            return onlyChild;
        }
        return children == null ? null : getChildTable().getBucketHead(hash);
    }

    /** Allocates the child table for {@code childCount} children. The node must have no children yet. */
    void presizeChildTable(int childCount) {
        if (childCount > 1) {
            children = new ChildTable(childCount, 0);
        }
    }

    /** Adds {@code child}, which must have no children. */
    void addChild(DataNode child) {
        insertChild(child);
        addToDescendantCounts(1);
    }

    /** Adds {@code child} without visiting the ancestors. {@link #recountDescendants} must follow. */
    void insertChild(DataNode child) {
        if (children == null) {
            children = child;
            return;
        }
        if (children instanceof DataNode onlyChild) {
            children = new ChildTable(2, getDescendantCount());
            getChildTable().add(onlyChild);
        }
        getChildTable().add(child);
    }

    /** Sets the descendant counts of this subtree in one pass, without a stack. */
    void recountDescendants() {
        int visitedCount = 0;
        for (DataNode node = this; ; ) {
            visitedCount++;
            if (node.children instanceof ChildTable table) {
                table.descendantCount = -visitedCount;
            }
            DataNode next = node.getFirstChild();
            while (next == null) {
                if (node.children instanceof ChildTable table) {
                    table.descendantCount += visitedCount;
                }
                if (node == this) {
                    return;
                }
                next = node.getNextSibling();
                node = node.getParent();
            }
            node = next;
        }
    }

    void removeChild(DataNode child) {
        if (getChildCount() == 1) {
            children = null;
        } else {
            getChildTable().remove(child);
        }
        addToDescendantCounts(-1);
    }

    void setAversion(int aversion) {
        if (aversion != getAversion()) {
            getOrCreateOptionalFields().aversion = aversion;
        }
    }

    /** Sets the node type. Must be called before the node is linked into a tree. */
    void setType(NodeType type) {
        if (type.kind() != NodeType.Kind.PERSISTENT) {
            getOrCreateOptionalFields().type = type;
        }
    }

    /** Sets all zxids and timestamps to their values for a newly created node. */
    void initZxidsAndTimes(long zxid, long timeMillis) {
        czxid = zxid;
        mzxid = zxid;
        pzxid = zxid;
        ctime = timeMillis;
        mtime = timeMillis;
    }

    OptionalFields getOrCreateOptionalFields() {
        if (optionalFields == null) {
            optionalFields = new OptionalFields();
        }
        return optionalFields;
    }

    private void addToDescendantCounts(int delta) {
        for (DataNode node = this; node != null; node = node.parent) {
            if (node.children instanceof ChildTable table) {
                table.descendantCount += delta;
            }
        }
    }

    private ChildTable getChildTable() {
        return (ChildTable) requireNonNull(children);
    }
}
