package io.coord.testkit.ensemble;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.fixture.FourLetterCommandClient;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientPortEndToEndTest {
    @ParameterizedTest
    @ValueSource(strings = {"ffffffff", "00100000", "7fffffff", "00000000", "00000003010203"})
    void malformedOrOversizedFrameClosesOnlyItsConnection(String frameHex) {
        try (CoordEnsemble ensemble = CoordEnsemble.start(1);
                WireClient healthy = WireClient.connect(ensemble.connectString());
                WireClient afterHandshake = WireClient.connect(ensemble.connectString());
                WireClient beforeHandshake = WireClient.open(ensemble.connectString())) {
            afterHandshake.sendRaw(HexFormat.of().parseHex(frameHex));
            beforeHandshake.sendRaw(HexFormat.of().parseHex(frameHex));

            assertThat(afterHandshake.readUntilClosed()).isEmpty();
            assertThat(beforeHandshake.readUntilClosed()).isEmpty();
            healthy.call(WireRequest.exists("/", false)).requireOk();
            try (WireClient resumed = afterHandshake.resumeSession(ensemble.connectString())) {
                assertThat(resumed.getSessionId()).isEqualTo(afterHandshake.getSessionId());
            }
        }
    }

    @Test
    void srvrMatchesZooKeeperFormat() throws Exception {
        try (CoordEnsemble ensemble = CoordEnsemble.start(3)) {
            assertThat(FourLetterCommandClient.sendCommand(ensemble.leader().connectString(), "srvr"))
                    .matches("""
                    Zookeeper version: 3\\.9\\.6-coord-\\S+, built on \\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d UTC
                    Latency min/avg/max: 0/0\\.0+/0
                    Received: 0
                    Sent: 0
                    Connections: 1
                    Outstanding: 0
                    Zxid: 0x\\p{XDigit}{9}
                    Mode: leader
                    Node count: 5
                    Proposal sizes last/min/max: -?\\d+/-?\\d+/-?\\d+
                    """);
            assertThat(FourLetterCommandClient.sendCommand(
                            ensemble.followers().get(0).connectString(), "srvr\n"))
                    .contains("Mode: follower\n");
        }
    }

    @Test
    void onlySrvrIsWhitelistedByDefault() throws Exception {
        try (CoordEnsemble ensemble = CoordEnsemble.start(1)) {
            assertThat(FourLetterCommandClient.sendCommand(ensemble.connectString(), "srvr"))
                    .contains("Mode: standalone\n");
            assertThat(FourLetterCommandClient.sendCommand(ensemble.connectString(), "ruok"))
                    .isEqualTo("ruok is not executed because it is not in the whitelist.\n");
            assertThat(FourLetterCommandClient.sendCommand(ensemble.connectString(), "what"))
                    .isEmpty();
        }
    }

    @Test
    void ruokRepliesImokAndSrvrReportsNotServingWithoutQuorum() throws Exception {
        try (CoordEnsemble ensemble =
                CoordEnsemble.builder().set("4lw.commands.whitelist", "ruok").start()) {
            String survivorAddress = ensemble.members().get(0).connectString();
            ensemble.members().stream().skip(1).forEach(EnsembleMember::kill);

            awaitWithTimeout()
                    .untilAsserted(() -> assertThat(FourLetterCommandClient.sendCommand(survivorAddress, "srvr"))
                            .isEqualTo("This ZooKeeper instance is not currently serving requests\n"));
            assertThat(FourLetterCommandClient.sendCommand(survivorAddress, "ruok"))
                    .isEqualTo("imok");
        }
    }
}
