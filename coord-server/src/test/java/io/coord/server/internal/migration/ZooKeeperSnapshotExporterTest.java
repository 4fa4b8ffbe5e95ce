package io.coord.server.internal.migration;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.server.internal.backup.StateAndZxid;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.zookeeper.data.StatPersisted;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZooKeeperSnapshotExporterTest {
    @Test
    void snapshotPreservesStatNullDataAndSupplementaryCharactersInAcl(@TempDir Path directory) throws IOException {
        List<AclEntry> acl = List.of(new AclEntry(AclEntry.READ, new Identity(Identity.DIGEST, "𠮷田:hash")));
        StatPersisted stat = new StatPersisted(1, 2, 3, 4, 5, 6, 7, 0, 8);
        ImportDataTree tree = ImportDataTree.ofNewServer();
        tree.putNode("/größe", new ImportedNode(null, acl, stat));
        CoordStateMachine state = new ZooKeeperStateConverter(8).convertTree(tree, 8);

        Path snapshot = ZooKeeperSnapshotExporter.exportState(new StateAndZxid(state, 8), directory);

        ImportDataTree parsedTree = new ImportDataTree();
        SnapshotParser.parse(snapshot, parsedTree);
        ImportedNode node = parsedTree.findNode("/größe");
        assertThat(node.acl).isEqualTo(acl);
        assertThat(node.stat).isEqualTo(stat);
        assertThat(node.data).isNull();
    }
}
