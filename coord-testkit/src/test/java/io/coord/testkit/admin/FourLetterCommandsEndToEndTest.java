package io.coord.testkit.admin;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.fixture.FourLetterCommandClient;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FourLetterCommandsEndToEndTest {
    @AutoClose
    private final CoordEnsemble ensemble =
            CoordEnsemble.builder().set("4lw.commands.whitelist", "*").start();

    @AutoClose
    private StockClient client;

    private String leaderAddress;
    private String sessionIdHex;

    @BeforeEach
    void createEphemeralAndWatches() throws Exception {
        leaderAddress = ensemble.leader().connectString();
        client = StockClient.connect(leaderAddress);
        sessionIdHex = "0x" + Long.toHexString(client.getSessionId());
        client.create("/lock", "12345", CreateMode.EPHEMERAL);
        client.getData("/lock", true, null);
        client.getChildren("/", true);
    }

    @Test
    void mntrReportsCurrentValues() throws Exception {
        awaitWithTimeout()
                .untilAsserted(() -> assertThat(fetchMntrValues(leaderAddress))
                        .containsEntry("zk_server_state", "leader")
                        .containsEntry("zk_peer_state", "leading - broadcast")
                        .containsEntry("zk_znode_count", "6")
                        .containsEntry("zk_ephemerals_count", "1")
                        .containsEntry("zk_watch_count", "2")
                        .containsEntry("zk_global_sessions", "1")
                        .containsEntry("zk_outstanding_requests", "0")
                        .containsEntry("zk_quorum_size", "3")
                        .containsEntry("zk_followers", "2")
                        .containsEntry("zk_learners", "2")
                        .containsEntry("zk_synced_followers", "2")
                        .containsEntry("zk_pending_syncs", "0")
                        .containsEntry("zk_cnt_updatelatency", "1")
                        .containsEntry("zk_commit_count", "3") // The replicated settings, the session and the node.
                        .containsKeys("zk_avg_latency", "zk_open_file_descriptor_count", "zk_p99_readlatency"));
        assertThat(Long.parseLong(fetchMntrValues(leaderAddress).get("zk_cnt_fsynctime")))
                .isPositive();
        assertThat(fetchMntrValues(ensemble.followers().get(0).connectString()))
                .containsEntry("zk_server_state", "follower")
                .doesNotContainKey("zk_synced_followers");

        ensemble.followers().get(0).kill();

        awaitWithTimeout()
                .untilAsserted(() -> assertThat(fetchMntrValues(leaderAddress))
                        .containsEntry("zk_followers", "1")
                        .containsEntry("zk_synced_followers", "1"));
    }

    @Test
    void consAndStatListConnectionsAndCrstAndSrstResetCounters() throws Exception {
        assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "cons"))
                .containsPattern(" /127\\.0\\.0\\.1:\\d+\\[1]\\(queued=0,recved=\\d+,sent=\\d+,sid=" + sessionIdHex
                        + ",lop=(GETC|PING),est=\\d{13},to=30000,lcxid=0x3,lzxid=0x\\w+,lresp=\\d+,llat=\\d+,minlat=\\d+,"
                        + "avglat=\\d+,maxlat=\\d+\\)\n")
                .endsWith(")\n\n");
        assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "stat"))
                .containsPattern(
                        "\nClients:\n( /127.0.0.1:\\d+\\[1]\\(queued=0,recved=\\d+,sent=\\d+\\)\n){2}\nLatency");

        assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "crst")).isEqualTo("Connection stats reset.\n");
        assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "srst")).isEqualTo("Server stats reset.\n");

        assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "cons")).doesNotContain("lcxid");
        assertThat(fetchMntrValues(leaderAddress)).containsEntry("zk_cnt_updatelatency", "0");
    }

    @Test
    void watchListingsOmitChildWatches() throws Exception {
        assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "wchs"))
                .isEqualTo("1 connections watching 1 paths\nTotal watches:1\n");
        assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "wchc"))
                .isEqualTo(sessionIdHex + "\n\t/lock\n\n");
        assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "wchp"))
                .isEqualTo("/lock\n\t" + sessionIdHex + "\n\n");
    }

    @Test
    void wchpEscapesNewlineInWatchedPath() throws Exception {
        try (WireClient watcher = WireClient.connect(leaderAddress)) {
            watcher.call(WireRequest.exists("/a\n0xforged", true));

            assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "wchp"))
                    .contains("0xforged")
                    .doesNotContain("\n0xforged");
        }
    }

    @Test
    void wchcListsTenThousandWatchesWithoutTruncation() throws Exception {
        try (WireClient watcher = WireClient.connect(leaderAddress)) {
            for (int round = 0; round < 20; round++) {
                int firstIndex = round * 500;
                watcher.send(IntStream.range(firstIndex, firstIndex + 500)
                        .mapToObj(i -> WireRequest.exists("/absent-" + i, true))
                        .toArray(WireRequest[]::new));
                IntStream.range(0, 500).forEach(i -> watcher.readReply());
            }

            assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "wchs"))
                    .isEqualTo("2 connections watching 10001 paths\nTotal watches:10001\n");
            assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "wchc")
                            .lines()
                            .filter(line -> line.startsWith("\t/absent-")))
                    .hasSize(10_000);
        }
    }

    @Test
    void dumpShowsSessionsAndEphemerals() throws Exception {
        String expectedEphemerals = "ephemeral nodes dump:\nSessions with Ephemerals (1):\n" + sessionIdHex
                + ":\n\t/lock\nConnections dump:\n";
        ensemble.awaitConvergence();

        assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "dump"))
                .containsPattern(
                        "^SessionTracker dump:\nSession Sets \\(1\\)/\\(1\\):\n1 expire at .*:\n\t" + sessionIdHex)
                .endsWith(expectedEphemerals);
        assertThat(FourLetterCommandClient.sendCommand(
                        ensemble.followers().get(0).connectString(), "dump"))
                .isEqualTo("SessionTracker dump:\nGlobal Sessions(1):\n" + sessionIdHex + "\t30000ms\n"
                        + expectedEphemerals);
    }

    @Test
    void hashIsEqualOnLeaderAndFollower() throws Exception {
        for (int i = 0; i < 130; i++) {
            client.setText("/lock", "again");
        }
        ensemble.awaitConvergence();

        assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "hash"))
                .matches("\\p{XDigit}+80: -?\\d+\n")
                .isEqualTo(FourLetterCommandClient.sendCommand(
                        ensemble.followers().get(0).connectString(), "hash"));
    }

    @Test
    void isroDirsEnviConfAndTraceMaskMatchZooKeeperFormat() throws Exception {
        assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "isro")).isEqualTo("rw");
        assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "dirs"))
                .matches("datadir_size: \\d+\nlogdir_size: [1-9]\\d*\n");
        assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "envi"))
                .startsWith("Environment:\nzookeeper.version=3.9.6-coord-")
                .contains("\nos.name=");
        assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "conf"))
                .startsWith(
                        "clientPort=" + URI.create("//" + leaderAddress).getPort() + "\nsecureClientPort=-1\ndataDir=")
                .contains("\nserverId=" + ensemble.leader().id() + "\n", "\nmembership: \nserver.1=127.0.0.1:");
        assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "gtmk")).isEqualTo("306");
        assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "stmk\0\0\0\0\0\0\1\0"))
                .isEqualTo("256");
        assertThat(FourLetterCommandClient.sendCommand(leaderAddress, "gtmk")).isEqualTo("256");
    }

    @Test
    void repliesAfterClientHalfClosesSocket() throws Exception {
        URI address = URI.create("//" + leaderAddress);
        try (Socket socket = new Socket(address.getHost(), address.getPort())) {
            socket.getOutputStream().write("dump\n".getBytes(StandardCharsets.US_ASCII));
            socket.shutdownOutput();

            assertThat(socket.getInputStream()).asString(StandardCharsets.UTF_8).contains("/lock");
        }
    }

    private static Map<String, String> fetchMntrValues(String address) throws IOException {
        return FourLetterCommandClient.sendCommand(address, "mntr")
                .lines()
                .map(line -> line.split("\t"))
                .collect(Collectors.toMap(fields -> fields[0], fields -> fields[1]));
    }
}
