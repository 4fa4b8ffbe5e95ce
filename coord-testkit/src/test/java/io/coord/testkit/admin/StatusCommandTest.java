package io.coord.testkit.admin;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.fixture.FourLetterCommandClient;
import io.coord.testkit.fixture.JavaProcess;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.Test;
import tools.jackson.jr.ob.JSON;

class StatusCommandTest {
    private record StatusCommandResult(int exitCode, String output) {}

    @Test
    void verdictAndExitCodeReflectEnsembleHealth() throws Exception {
        try (CoordEnsemble ensemble = CoordEnsemble.start(3)) {
            StatusCommandResult healthy = runStatusCommand(ensemble.connectString() + "/chroot");
            assertThat(healthy.output())
                    .containsSubsequence(
                            "HOST", "ok   leader", "2 of 2 synced", "outstanding", "latency", "Verdict: healthy");
            assertThat(healthy.exitCode()).isZero();

            String leaderAddress = ensemble.leader().connectString();
            EnsembleMember firstFollower = ensemble.followers().get(0);
            EnsembleMember secondFollower = ensemble.followers().get(1);
            firstFollower.kill();
            StatusCommandResult degraded = runStatusCommand("--json", ensemble.connectString());
            assertThat(JSON.std.mapFrom(degraded.output())).containsEntry("verdict", "degraded");
            assertThat(degraded.output()).contains("1 of 2 synced; out: " + firstFollower.connectString());
            assertThat(degraded.exitCode()).isEqualTo(1);

            secondFollower.kill();
            awaitWithTimeout()
                    .until(() -> FourLetterCommandClient.sendCommand(leaderAddress, "srvr")
                            .contains("not currently serving"));
            StatusCommandResult down = runStatusCommand(ensemble.connectString());
            assertThat(down.output()).contains("not serving", "unreachable", "Verdict: down");
            assertThat(down.exitCode()).isEqualTo(3);
        }
    }

    @Test
    void reportsHealthOfApacheZooKeeper() throws Exception {
        try (TestingServer zooKeeper = new TestingServer()) {
            StatusCommandResult result = runStatusCommand(zooKeeper.getConnectString());

            assertThat(result.output()).contains("standalone", "Verdict: healthy");
            assertThat(result.exitCode()).isZero();
        }
    }

    private static StatusCommandResult runStatusCommand(String... arguments) throws IOException, InterruptedException {
        Process process = JavaProcess.of(
                        Stream.concat(Stream.of("io.coord.cli.Main", "status", "--timeout=30000"), Stream.of(arguments))
                                .toArray(String[]::new))
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new StatusCommandResult(process.waitFor(), output);
    }
}
