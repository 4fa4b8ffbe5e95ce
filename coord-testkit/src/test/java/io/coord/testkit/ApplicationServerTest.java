package io.coord.testkit;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.CoordServer;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ApplicationServerTest {
    @Test
    void faultsApplyToServersThatTheApplicationBuilds() throws Exception {
        try (CoordEnsemble ensemble =
                CoordEnsemble.builder().set("coord.electionTimeoutMs", "200").build()) {
            int port = ensemble.member(1).clientPort();
            assertThat(ensemble.members()).noneMatch(EnsembleMember::isRunning);
            List<CoordServer> servers = ensemble.members().stream()
                    .map(ApplicationServerTest::startApplication)
                    .toList();
            EnsembleMember leader = ensemble.leader();
            CoordServer leaderServer = servers.get(leader.id() - 1);
            leaderServer.openClient().put("/node", new byte[0]);

            ensemble.isolate(leader);
            awaitWithTimeout().until(() -> !leaderServer.status().ready());
            ensemble.heal();
            leader.kill();

            assertThat(leaderServer.termination()).isDone();
            assertThat(startApplication(leader).openClient().getData("/node")).isPresent();
            assertThat(ensemble.member(1).server().connectString()).endsWith(":" + port);
            assertThatThrownBy(() -> startApplication(leader)).hasMessageContaining("is running");
        }
    }

    /** The application sets its production addresses after the test's hook. */
    private static CoordServer startApplication(EnsembleMember member) {
        return member.configure(CoordServer.builder())
                .id(9)
                .member(9, "orders-9.invalid:2888")
                .join("orders-0.invalid")
                .dataDir(Path.of("target/never-written"))
                .start();
    }
}
