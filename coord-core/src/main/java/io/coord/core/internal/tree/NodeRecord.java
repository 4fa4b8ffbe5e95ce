package io.coord.core.internal.tree;

import io.coord.core.internal.acl.AclEntry;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * All stored fields of one znode, for tools that export or import a complete state.
 *
 * @param childCreateCount the number of children ever created, which is the next sequence number
 */
public record NodeRecord(
        NodePath path, byte @Nullable [] data, List<AclEntry> acl, NodeStat stat, int childCreateCount, NodeType type) {
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof NodeRecord node
                && path.equals(node.path)
                && Arrays.equals(data, node.data)
                && acl.equals(node.acl)
                && stat.equals(node.stat)
                && childCreateCount == node.childCreateCount
                && type.equals(node.type);
    }

    @Override
    public int hashCode() {
        return Objects.hash(path, stat);
    }
}
