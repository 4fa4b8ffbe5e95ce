package io.coord.testkit.ensemble;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.time.Duration;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SessionLifecycleTest {
    @AutoClose
    private final CoordEnsemble ensemble = CoordEnsemble.builder()
            .set("minSessionTimeout", "300")
            .set("maxSessionTimeout", "20000")
            .start();

    @Test
    void clampsSessionTimeoutToConfiguredBounds() {
        String address = ensemble.leader().connectString();
        try (WireClient belowMinimum = WireClient.connect(address, Duration.ofMillis(1));
                WireClient withinBounds = WireClient.connect(address, Duration.ofSeconds(7));
                WireClient aboveMaximum = WireClient.connect(address, Duration.ofDays(1))) {
            assertThat(belowMinimum.getConnectResponse().getTimeOut()).isEqualTo(300);
            assertThat(withinBounds.getConnectResponse().getTimeOut()).isEqualTo(7000);
            assertThat(aboveMaximum.getConnectResponse().getTimeOut()).isEqualTo(20_000);
        }
    }

    @Test
    void sessionCloseDeletesEphemeralsOnOtherMembers() throws Exception {
        try (StockClient watcher = StockClient.connect(getFollowerAddress(0))) {
            try (StockClient owner = StockClient.connect(getFollowerAddress(1))) {
                owner.create("/here", "", CreateMode.EPHEMERAL);
                watcher.sync("/");
                assertThat(watcher.exists("/here", true).getEphemeralOwner()).isEqualTo(owner.getSessionId());
            }

            awaitWithTimeout()
                    .untilAsserted(() -> assertThat(watcher.getWatchEvents()).containsExactly("NodeDeleted /here"));
        }
    }

    @Test
    void idleSessionExpiresAndPingingSessionDoesNot() throws Exception {
        try (StockClient pingingClient = StockClient.connect(getFollowerAddress(0), Duration.ofSeconds(2));
                WireClient idleClient = WireClient.connect(getFollowerAddress(1), Duration.ofSeconds(3))) {
            pingingClient.create("/pinging", "", CreateMode.EPHEMERAL);
            idleClient.call(WireRequest.create("/silent", CreateMode.EPHEMERAL)).requireOk();

            assertThat(idleClient.readUntilClosed()).isEmpty();

            pingingClient.sync("/");
            assertThat(pingingClient.getChildren("/", false)).containsOnly("zookeeper", "pinging");
        }
    }

    @Test
    void sessionResumesOnAnyMemberAndClosesPreviousConnection() {
        WireClient current = WireClient.connect(getFollowerAddress(0));
        current.call(WireRequest.create("/mine", CreateMode.EPHEMERAL)).requireOk();

        for (EnsembleMember member : ensemble.members()) {
            try (WireClient previous = current) {
                current = previous.resumeSession(member.connectString());
                assertThat(current.getSessionId()).isEqualTo(previous.getSessionId());
                assertThat(previous.readUntilClosed()).isEmpty();
            }
            current.call(WireRequest.setData("/mine", new byte[1], -1)).requireOk();
        }
        current.close();
    }

    @Test
    void reconnectRestoresWatchesAndDeliversMissedEvents() throws Exception {
        EnsembleMember watcherMember = ensemble.followers().get(0);
        try (StockClient writer = StockClient.connect(getFollowerAddress(1));
                StockClient watcher = StockClient.connect(watcherMember.connectString())) {
            watcher.create("/missed", "");
            watcher.create("/later", "");
            watcher.getData("/missed", true, null);
            watcher.getData("/later", true, null);

            watcherMember.kill();
            writer.setText("/missed", "changed");
            watcherMember.restart();
            awaitWithTimeout().until(() -> watcher.getWatchEvents().size() == 1);
            writer.setText("/later", "changed");

            awaitWithTimeout()
                    .untilAsserted(() -> assertThat(watcher.getWatchEvents())
                            .containsExactly("NodeDataChanged /missed", "NodeDataChanged /later"));
            assertThat(watcher.getStateChanges()).doesNotContain(KeeperState.Expired);
        }
    }

    @Test
    void sessionsAndEphemeralsSurviveFullEnsembleRestart() {
        try (WireClient original = WireClient.connect(getFollowerAddress(0))) {
            original.call(WireRequest.create("/mine", CreateMode.EPHEMERAL)).requireOk();

            ensemble.members().forEach(EnsembleMember::kill);
            ensemble.members().forEach(EnsembleMember::restart);
            ensemble.awaitReady();

            try (WireClient resumed = original.resumeSession(getFollowerAddress(1))) {
                assertThat(resumed.getSessionId()).isEqualTo(original.getSessionId());
                resumed.call(WireRequest.exists("/mine", false)).requireOk();
            }
        }
    }

    private String getFollowerAddress(int index) {
        return ensemble.followers().get(index).connectString();
    }
}
