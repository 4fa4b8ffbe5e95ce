package io.coord.testkit.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;

/** Creates nodes and records the acknowledged ones for later verification. */
final class AcknowledgedWrites {
    private final List<String> acknowledgedPaths = new ArrayList<>();

    void createNodes(String address, int nodeCount) {
        try (WireClient client = WireClient.connect(address)) {
            for (int i = 0; i < nodeCount; i++) {
                String path = "/write-" + acknowledgedPaths.size();
                client.call(WireRequest.create(path, new byte[200], CreateMode.PERSISTENT))
                        .requireOk();
                acknowledgedPaths.add(path);
            }
            client.call(WireRequest.closeSession()).requireOk();
        }
    }

    void assertPresentOn(String address) {
        try (WireClient client = WireClient.connect(address)) {
            client.call(WireRequest.sync()).requireOk();
            assertThat(acknowledgedPaths)
                    .allMatch(
                            path -> client.call(WireRequest.exists(path, false)).code() == Code.OK);
            client.call(WireRequest.closeSession()).requireOk();
        }
    }

    /**
     * Waits until every member is ready, and asserts that all have the same tree with every acknowledged write, before
     * and after a power loss on all members.
     */
    void assertDurableOnAllMembers(CoordEnsemble ensemble) {
        assertTreesMatch(ensemble);
        ensemble.members().forEach(EnsembleMember::kill);
        ensemble.members().forEach(EnsembleMember::restart);
        assertTreesMatch(ensemble);
    }

    private void assertTreesMatch(CoordEnsemble ensemble) {
        ensemble.awaitReady();
        ensemble.awaitConvergence();
        String leaderTree = ensemble.leader().dumpTree();
        assertThat(ensemble.members())
                .allSatisfy(member -> assertThat(member.dumpTree()).isEqualTo(leaderTree));
        assertPresentOn(ensemble.leader().connectString());
    }
}
