package io.coord.testkit.membership;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.CoordServer;
import io.coord.server.ServerStatus;
import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.fixture.BackgroundWriter;
import io.coord.testkit.fixture.FourLetterCommandClient;
import io.coord.testkit.fixture.StockClient;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ObserverMemberTest {
    @Test
    void observersServeClientsButDoNotCountTowardQuorum() throws Exception {
        try (CoordEnsemble ensemble =
                CoordEnsemble.builder().members(2).observers(2).start()) {
            EnsembleMember observer = ensemble.member(3);
            try (StockClient client = StockClient.connect(observer.connectString())) {
                ensemble.member(4).kill();
                client.exists("/a", true);
                client.create("/a", "written through an observer");

                awaitWithTimeout()
                        .untilAsserted(() -> assertThat(client.getWatchEvents()).containsExactly("NodeCreated /a"));
                assertThat(client.getText("/zookeeper/config"))
                        .containsPattern("server.3=.*:observer\n")
                        .endsWith("version=0");
                assertThat(FourLetterCommandClient.sendCommand(observer.connectString(), "srvr"))
                        .contains("Mode: observer");
            }
            ensemble.member(4).restart();
            ensemble.awaitReady();

            ensemble.member(1).kill();

            awaitWithTimeout().until(() -> ensemble.members().stream().noneMatch(EnsembleMember::isReady));
        }
    }

    @Test
    void voterLimitExcludesObserversAndRejectsEighthVoter() throws Exception {
        try (CoordEnsemble ensemble =
                CoordEnsemble.builder().members(7).observers(1).reconfigurable().start()) {
            CoordServer addedObserver = ensemble.addObserver().server();
            Map<Integer, String> promotion =
                    Map.of(9, addedObserver.members().get(9).replace("observer", "participant"));

            assertThatThrownBy(() -> addedObserver.reconfigure(promotion, Set.of(), StaticConfigCluster.TIMEOUT))
                    .hasMessageEndingWith("the member list has 8 voters, but the maximum is 7");
        }
    }

    @Test
    void reconfigSwapsLeaderAndObserverRolesUnderLoad() throws Exception {
        try (CoordEnsemble ensemble = CoordEnsemble.builder()
                        .members(2)
                        .observers(1)
                        .reconfigurable()
                        .start();
                BackgroundWriter writer = new BackgroundWriter(ensemble.leader().connectString())) {
            EnsembleMember demoted = ensemble.leader();
            EnsembleMember promoted = ensemble.member(3);
            Map<Integer, String> addresses = demoted.server().members();

            promoted.server()
                    .reconfigure(
                            Map.of(
                                    demoted.id(), addresses.get(demoted.id()).replace("participant", "observer"),
                                    promoted.id(), addresses.get(promoted.id()).replace("observer", "participant")),
                            Set.of(),
                            StaticConfigCluster.TIMEOUT);
            ensemble.moveLeadershipTo(promoted);

            awaitWithTimeout().until(() -> demoted.server().status().role() == ServerStatus.Role.OBSERVING);
            writer.stopAndVerify(demoted.connectString(), promoted.connectString());
        }
    }
}
