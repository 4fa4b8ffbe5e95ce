package io.coord.testkit.repair;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.fixture.ServerLogCapture;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FullDiskTest {
    @AutoClose
    private final ServerLogCapture log = new ServerLogCapture();

    private final AcknowledgedWrites writes = new AcknowledgedWrites();

    @ParameterizedTest
    @EnumSource
    void memberStopsServingLogsCauseAndRejoinsWhenSpaceIsFreed(DiskFaultTarget targetRole) {
        try (CoordEnsemble ensemble = CoordEnsemble.start(targetRole.ensembleSize)) {
            EnsembleMember target = targetRole == DiskFaultTarget.FOLLOWER
                    ? ensemble.followers().get(0)
                    : ensemble.leader();
            writes.createNodes(target.connectString(), 5);
            try (WireClient client = WireClient.connect(target.connectString())) {
                target.fillDisk();
                client.send(WireRequest.create("/during", CreateMode.PERSISTENT));
                targetRole.assertDisconnected(client);
            }
            log.awaitLine("Member " + target.id() + " stops serving", "space");
            log.awaitLine("Member " + target.id() + " cannot open its storage yet");
            assertThat(target.isReady()).isFalse();
            if (targetRole != DiskFaultTarget.STANDALONE) {
                writes.createNodes(ensemble.leader().connectString(), 5);
            }

            target.repairDisk();

            writes.assertDurableOnAllMembers(ensemble);
        }
    }
}
