package io.coord.core.internal.tree;

import io.coord.core.internal.acl.AclCodec;
import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.CompiledAcl;
import io.coord.core.internal.acl.IdentityDictionary;
import io.coord.core.internal.encoding.ByteReader;
import io.coord.core.internal.encoding.DecodeException;
import io.coord.core.internal.encoding.SeededHash;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds a tree from the records of a {@link TreeWriter}, validating each one. */
public final class TreeLoader {
    private final DataTree tree;
    private @Nullable IdentityDictionary identityDictionary;
    private final List<DataNode> nodes = new ArrayList<>();
    private final List<CompiledAcl> acls = new ArrayList<>();

    public TreeLoader(SeededHash hasher) {
        tree = new DataTree(hasher);
    }

    /** Declares, before the first record, that the writer shared identities between ACLs. */
    public void expectSharedIdentities() {
        identityDictionary = new IdentityDictionary();
    }

    public int getNodeCount() {
        return nodes.size();
    }

    public void readNode(ByteReader in) throws DecodeException {
        DataNode node = nodes.isEmpty() ? readRoot(in) : readChild(in);
        NodeCodec.readFields(in, node);
        nodes.add(node);
    }

    /** Links the nodes and returns the tree. Linking is deferred so that child tables are allocated at final size. */
    public DataTree finish() throws DecodeException {
        for (DataNode node : nodes) {
            node.presizeChildTable(node.snapshotMark);
            node.snapshotMark = 0;
            if (node.parent != null) {
                linkNode(node);
            }
        }
        acls.forEach(tree.getAclCache()::release);
        tree.getRoot().recountDescendants();
        return tree;
    }

    private void linkNode(DataNode node) throws DecodeException {
        if (tree.findChild(node.getParent(), node.getKey(), 0, node.getKey().length) != null) {
            throw new DecodeException("snapshot has two nodes with the same path");
        }
        node.getParent().insertChild(node);
        tree.indexNode(node);
    }

    private DataNode readRoot(ByteReader in) throws DecodeException {
        tree.assignAcl(tree.getRoot(), readAcl(in));
        tree.assignData(tree.getRoot(), in.readNullableBytes());
        return tree.getRoot();
    }

    private DataNode readChild(ByteReader in) throws DecodeException {
        int parentDistance = in.readVarInt();
        if (parentDistance < 1 || parentDistance > nodes.size()) {
            throw new DecodeException(
                    "node record " + nodes.size() + " has an out-of-range parentDistance " + parentDistance);
        }
        DataNode parent = nodes.get(nodes.size() - parentDistance);
        if (parent.getType().getEphemeralOwner() != 0) {
            throw new DecodeException("node record " + nodes.size() + " has an ephemeral parent");
        }
        int nameLength = in.readVarInt();
        int nameOffset = in.skip(nameLength);
        if (!PathSegments.isValid(in.array(), nameOffset, nameOffset + nameLength)) {
            throw new DecodeException("node record " + nodes.size() + " has an invalid name");
        }
        DataNode node = tree.allocateNode(parent, in.array(), nameOffset, nameOffset + nameLength, readAcl(in));
        node.data = in.readNullableBytes();
        // Snapshot marks start at 0 and are unused while loading, so they serve as child counters.
        parent.snapshotMark++;
        return node;
    }

    private CompiledAcl readAcl(ByteReader in) throws DecodeException {
        int aclIndex = in.readVarInt();
        if (aclIndex == acls.size()) {
            List<AclEntry> entries = identityDictionary == null ? AclCodec.readAcl(in) : identityDictionary.readAcl(in);
            if (entries == null || entries.isEmpty()) {
                throw new DecodeException("node record " + nodes.size() + " has a null or empty ACL");
            }
            CompiledAcl acl = tree.getAclCache().getOrCompile(entries);
            tree.getAclCache().retain(acl);
            acls.add(acl);
        } else if (aclIndex < 0 || aclIndex > acls.size()) {
            throw new DecodeException(
                    "node record " + nodes.size() + " has aclIndex " + aclIndex + ", expected 0 to " + acls.size());
        }
        return acls.get(aclIndex);
    }
}
