package io.coord.testkit.membership;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.CoordServer;
import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.ReservedPorts;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.data.Stat;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReconfigValidationTest {
    private static ReservedPorts ports;
    private static CoordEnsemble ensemble;
    private static ReconfigClient admin;
    private static ReconfigClient anonymousClient;

    @BeforeAll
    static void startEnsemble() throws Exception {
        ports = new ReservedPorts();
        ensemble = CoordEnsemble.builder()
                .set("reconfigEnabled", "true")
                .set("coord.electionTimeoutMs", "500")
                .set(ReconfigClient.SUPER_DIGEST_KEY, ReconfigClient.generateSuperDigest())
                .start();
        admin = ReconfigClient.connectAsSuperuser(ensemble.followers().get(0).connectString());
        anonymousClient = new ReconfigClient(ensemble.followers().get(1).connectString());
    }

    @AfterAll
    static void stopEnsemble() throws Exception {
        admin.close();
        anonymousClient.close();
        ensemble.close();
        ports.close();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "server.4 | |",
                "4=a.invalid:1:2;3 | |",
                "server.4=a.invalid:1:2 | |",
                "server.4=a.invalid:1:1;3 | |",
                "server.256=a.invalid:1:2;3 | |",
                "server.4=a.invalid:1:2;3,server.5=A.invalid:1:4;5 | |",
                "server.4=a.invalid:1:2;c.invalid:3,server.5=b.invalid:1:2;c.invalid:3 | |",
                "server.4=a.invalid:1;9,server.5=a.invalid:2;9,server.6=a.invalid:3;9,server.7=a.invalid:4;9,"
                        + "server.8=a.invalid:5;9 | |",
                "| server.3 |",
                "| 2,3 |",
                "| | ''",
                "| | server.1=a.invalid:1:2,server.2=b.invalid:1:2,group.1=1:2"
            })
    void validatesArgumentsAfterVersionAndBeforeAcl(String joining, String leaving, String newMembers)
            throws Exception {
        String originalConfig = admin.readConfig();

        assertThat(anonymousClient.tryReconfigure(joining, leaving, newMembers, 7))
                .isEqualTo(Code.BADVERSION);
        assertThat(anonymousClient.tryReconfigure(joining, leaving, newMembers, -1))
                .isEqualTo(Code.BADARGUMENTS);
        assertThat(admin.tryReconfigure(joining, leaving, newMembers, -1)).isEqualTo(Code.BADARGUMENTS);
        assertThat(admin.readConfig()).isEqualTo(originalConfig);
    }

    @Test
    void rejectsUnauthorizedReconfigWithNoAuth() throws Exception {
        String originalConfig = admin.readConfig();

        assertThat(anonymousClient.tryReconfigure(null, "3", null, -1)).isEqualTo(Code.NOAUTH);
        assertThat(admin.readConfig()).isEqualTo(originalConfig);
    }

    @Test
    void rejectsConfigWithoutReachableQuorumWhileWritesContinue() throws Exception {
        String originalConfig = admin.readConfig();
        String offlineVoters = newOfflineVoterLine(4) + "," + newOfflineVoterLine(5) + "," + newOfflineVoterLine(6);
        assertThat(anonymousClient.tryReconfigure(offlineVoters, null, null, -1))
                .isEqualTo(Code.NEWCONFIGNOQUORUM);

        CompletableFuture<Code> resultCode = new CompletableFuture<>();
        admin.reconfigure(
                offlineVoters,
                null,
                null,
                -1,
                (code, path, context, data, stat) -> resultCode.complete(Code.get(code)),
                null);

        awaitWithTimeout()
                .until(() -> anonymousClient.tryReconfigure("nonsense", null, null, 7) == Code.RECONFIGINPROGRESS);
        assertThat(anonymousClient.setData("/", new byte[1], -1).getDataLength())
                .isOne();
        assertThat(resultCode).succeedsWithin(StaticConfigCluster.TIMEOUT).isEqualTo(Code.NEWCONFIGNOQUORUM);
        assertThat(admin.readConfig()).isEqualTo(originalConfig);
    }

    @Test
    void noOpReconfigCommitsAndTriggersConfigWatch() throws Exception {
        Stat statBefore = new Stat();
        CompletableFuture<String> event = new CompletableFuture<>();
        anonymousClient.sync("/");
        anonymousClient.getConfig(
                watchedEvent -> event.complete(watchedEvent.getType() + " " + watchedEvent.getPath()), statBefore);

        Stat statAfter = new Stat();
        String configText =
                new String(admin.reconfigure(null, "9,1000", null, statBefore.getMzxid(), statAfter), UTF_8);

        assertThat(event).succeedsWithin(StaticConfigCluster.TIMEOUT).isEqualTo("NodeDataChanged /zookeeper/config");
        assertThat(statAfter.getMzxid()).isGreaterThan(statBefore.getMzxid());
        assertThat(statAfter.getVersion()).isEqualTo(-1);
        assertThat(configText)
                .isEqualTo(anonymousClient.readConfig())
                .endsWith("\nversion=" + Long.toHexString(statAfter.getMzxid()));
        assertThat(admin.tryReconfigure(null, null, null, statBefore.getMzxid()))
                .isEqualTo(Code.BADVERSION);
    }

    @Test
    void acceptsOfflineJoinerAndNeverStoresWildcardAddress() throws Exception {
        String originalConfig = admin.readConfig();
        String joiner = newOfflineVoterLine(4);

        assertThat(admin.reconfigureIncrementally(joiner.replace("=127.0.0.1", "=0.0.0.0"), null))
                .contains(joiner);
        assertThat(admin.tryReconfigure(null, null, originalConfig.replace("1=127.0.0.1", "1=0.0.0.0"), -1))
                .isEqualTo(Code.OK);
        assertThat(admin.readConfig())
                .startsWith(originalConfig.substring(0, originalConfig.indexOf("version")) + "version");
    }

    @Test
    void reconfigIsDisabledByDefaultAndUnimplementedOnStandalone() throws Exception {
        try (CoordEnsemble standalone = CoordEnsemble.start(1)) {
            try (ReconfigClient client = new ReconfigClient(standalone.connectString())) {
                assertThat(client.tryReconfigure("nonsense", null, null, 7)).isEqualTo(Code.RECONFIGDISABLED);
            }
            assertThatThrownBy(standalone::addMember).hasMessageContaining("reconfigEnabled is false");
            standalone.member(1).set("reconfigEnabled", "true");
            standalone.member(1).restart();
            standalone.awaitReady();
            try (ReconfigClient client = new ReconfigClient(standalone.connectString())) {
                assertThat(client.tryReconfigure("nonsense", null, null, 7)).isEqualTo(Code.UNIMPLEMENTED);
            }
        }
    }

    @Test
    void embeddingApiReportsValidationErrors() {
        CoordServer server = ensemble.member(1).server();

        assertThatThrownBy(() -> server.reconfigure(Map.of(4, "nowhere"), Set.of(), StaticConfigCluster.TIMEOUT))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith("server.4 must be host:port");
        assertThatThrownBy(() -> server.reconfigure(Map.of(), Set.of(1, 2, 3), StaticConfigCluster.TIMEOUT))
                .hasMessage(
                        "member 1 cannot change the membership: the member list has 0 voters, but an ensemble needs a voter");
    }

    private static String newOfflineVoterLine(int id) throws IOException {
        return "server.%d=127.0.0.1:%d:%d:participant;127.0.0.1:%d"
                .formatted(id, ports.reservePort(), ports.reservePort(), ports.reservePort());
    }
}
