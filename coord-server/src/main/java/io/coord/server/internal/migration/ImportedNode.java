package io.coord.server.internal.migration;

import io.coord.core.internal.acl.AclEntry;
import java.util.List;
import org.apache.zookeeper.data.StatPersisted;
import org.jspecify.annotations.Nullable;

/** A znode as ZooKeeper stores it. */
final class ImportedNode {
    final StatPersisted stat;
    byte @Nullable [] data;

    /** Null if the snapshot's ACL table lacks the entry. A later transaction may still set it. */
    @Nullable
    List<AclEntry> acl;

    @Nullable
    ImportedNode parent;

    boolean removed;

    ImportedNode(byte @Nullable [] data, @Nullable List<AclEntry> acl, StatPersisted stat) {
        this.data = data;
        this.acl = acl;
        this.stat = stat;
    }

    /** Returns whether neither this node nor an ancestor has been removed. */
    boolean isInTree() {
        for (ImportedNode node = this; node != null; node = node.parent) {
            if (node.removed) {
                return false;
            }
        }
        return true;
    }
}
