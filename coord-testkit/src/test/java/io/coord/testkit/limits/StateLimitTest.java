package io.coord.testkit.limits;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.fixture.FourLetterCommandClient;
import io.coord.testkit.fixture.JavaProcess;
import io.coord.testkit.fixture.ServerLogCapture;
import io.coord.testkit.fixture.StockClient;
import java.nio.charset.StandardCharsets;
import org.apache.zookeeper.KeeperException.QuotaExceededException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StateLimitTest {
    private static final String TEN_KILOBYTES = "x".repeat(10_000);

    @AutoClose
    private final ServerLogCapture log = new ServerLogCapture();

    @AutoClose
    private final CoordEnsemble ensemble = CoordEnsemble.builder()
            .observers(1)
            .set("coord.maxStateBytes", "1000000")
            .set(1, "coord.maxStateBytes", "100000")
            .set(4, "coord.maxStateBytes", "5000")
            .start();

    @Test
    void smallestVoterLimitsGrowthWhichIsReportedEverywhere() throws Exception {
        awaitLimit(100_000);
        try (StockClient client = StockClient.connect(ensemble.member(2).connectString())) {
            for (int i = 0; i < 9; i++) {
                client.create("/" + i, TEN_KILOBYTES);
            }

            assertThatExceptionOfType(QuotaExceededException.class)
                    .isThrownBy(() -> client.create("/9", TEN_KILOBYTES));
            log.awaitLine("% of the limit of 100000", "coord.maxStateBytes");
            assertThat(ensemble.member(2)
                            .server()
                            .metrics()
                            .get("state_size_bytes")
                            .longValue())
                    .isBetween(90_000L, 100_000L);
            assertThat(FourLetterCommandClient.sendCommand(ensemble.member(2).connectString(), "size"))
                    .matches("State bytes: 9\\d{4}\nState limit: 100000\n");
            Process status = JavaProcess.of("io.coord.cli.Main", "status", "--timeout=30000", ensemble.connectString())
                    .start();
            assertThat(new String(status.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                    .containsPattern("BAD  state +9\\d% of the limit of 100000 bytes");
            assertThat(status.waitFor()).isOne();

            client.setText("/0", "y".repeat(10_000));
            client.delete("/1", -1);
            client.create("/9", TEN_KILOBYTES);
        }
    }

    @Test
    void limitOutlastsAbsenceOfSmallestVoterAndStateAboveLoweredLimitOpens() throws Exception {
        awaitLimit(100_000);
        EnsembleMember smallest = ensemble.member(1);
        smallest.stop();
        ensemble.moveLeadershipTo(ensemble.member(ensemble.leader().id() == 2 ? 3 : 2));
        try (StockClient client = StockClient.connect(ensemble.leader().connectString())) {
            client.create("/a", TEN_KILOBYTES);
            assertThatExceptionOfType(QuotaExceededException.class)
                    .isThrownBy(() -> client.create("/b", TEN_KILOBYTES.repeat(20)));

            smallest.set("coord.maxStateBytes", "2000000");
            smallest.restart();
            awaitLimit(1_000_000);
            client.create("/b", TEN_KILOBYTES.repeat(20));
        }

        ensemble.members().forEach(EnsembleMember::stop);
        smallest.set("coord.maxStateBytes", "2000");
        ensemble.members().forEach(EnsembleMember::restart);
        awaitLimit(2000);
        try (StockClient client = StockClient.connect(smallest.connectString())) {
            assertThat(client.getText("/b")).hasSize(200_000);
            client.delete("/b", -1);
        }
    }

    private void awaitLimit(long limitBytes) {
        awaitWithTimeout()
                .until(() -> ensemble.members().stream()
                        .allMatch(member -> Long.valueOf(limitBytes)
                                .equals(member.server().metrics().get("state_limit_bytes"))));
    }
}
