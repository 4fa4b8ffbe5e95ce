package io.coord.testkit.membership;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.coord.server.CoordServer;
import io.coord.testkit.fixture.BackgroundWriter;
import io.coord.testkit.fixture.FourLetterCommandClient;
import io.coord.testkit.fixture.StockClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests membership changes with reconfig disabled: edits to each member's static config, followed by a rolling restart.
 */
class StaticMembershipChangeTest {
    @TempDir
    Path directory;

    private StaticConfigCluster cluster;

    @BeforeEach
    void createCluster() {
        cluster = new StaticConfigCluster(directory, "127.0.0.1");
    }

    @AfterEach
    void closeCluster() throws IOException {
        cluster.close();
    }

    @Test
    void rollingRestartAddsAndRemovesMemberUnderLoad() throws Exception {
        Map<Integer, String> threeMembers = cluster.buildMemberList(1, 2, 3);
        Map<Integer, String> fourMembers = cluster.buildMemberList(1, 2, 3, 4);
        cluster.startAll(threeMembers);
        try (BackgroundWriter writer = new BackgroundWriter(cluster.getConnectString(1, 2, 3))) {
            cluster.startMember(4, fourMembers);
            cluster.restartSequentially(fourMembers, 1);
            writer.awaitProgress();
            assertThat(cluster.getServer(1).members()).isEqualTo(threeMembers);
            assertThat(cluster.getServer(4).status().ready()).isFalse();

            cluster.restartSequentially(fourMembers, 2, 3);
            cluster.awaitMembership(fourMembers);
            writer.awaitProgress();

            cluster.restartSequentially(threeMembers, 1, 2, 3);
            cluster.stopMember(4);
            cluster.awaitMembership(threeMembers);
            writer.stopAndVerify(cluster.getConnectString(1), cluster.getConnectString(2), cluster.getConnectString(3));
        }
    }

    @Test
    void ignoresStaticConfigOfSingleMemberEvenIfLeader() throws Exception {
        Map<Integer, String> threeMembers = cluster.buildMemberList(1, 2, 3);
        cluster.startAll(threeMembers);
        cluster.restartSequentially(cluster.buildMemberList(1, 2), 1);
        int leaderId = cluster.getServer(1).status().leader().orElseThrow();
        if (leaderId != 1) {
            cluster.getServer(leaderId).transferLeadership(1, StaticConfigCluster.TIMEOUT);
        }

        try (BackgroundWriter writer = new BackgroundWriter(cluster.getConnectString(3))) {
            writer.stopAndVerify(cluster.getConnectString(1));
        }
        assertThat(cluster.getServer(1).members()).isEqualTo(threeMembers);
    }

    @Test
    void standaloneServerGrowsIntoEnsembleAndKeepsData() throws Exception {
        cluster.startMember(1, cluster.buildMemberList(1)).awaitReady(StaticConfigCluster.TIMEOUT);
        try (StockClient client = StockClient.connect(cluster.getConnectString(1))) {
            client.create("/kept", "from the start");
        }
        Map<Integer, String> threeMembers = cluster.buildMemberList(1, 2, 3);

        CoordServer firstServer = cluster.startMember(1, threeMembers);
        awaitWithTimeout()
                .untilAsserted(() -> assertThatThrownBy(() -> firstServer.awaitReady(Duration.ZERO))
                        .hasMessageEndingWith("it waits for a majority of the voters [1, 2, 3]"));
        cluster.restartSequentially(threeMembers, 2, 3);

        cluster.awaitMembership(threeMembers);
        cluster.stopMember(1);
        try (StockClient client = StockClient.connect(cluster.getConnectString(3))) {
            assertThat(client.getText("/kept")).isEqualTo("from the start");
        }
    }

    @Test
    void startupFailsWhenStoredMembershipConflictsWithConfig() throws Exception {
        cluster.startAll(cluster.buildMemberList(1, 2));
        cluster.startMember(5, cluster.buildMemberList(5)).awaitReady(StaticConfigCluster.TIMEOUT);
        cluster.stopAll();

        assertThatThrownBy(() -> cluster.startMember(1, cluster.buildMemberList(1)))
                .hasMessage("the data belongs to an ensemble of the members [1, 2], but the configuration is that of a"
                        + " standalone server");
        assertThatThrownBy(() -> cluster.newServerBuilder(5).id(6).start())
                .hasMessage("the data belongs to a standalone server with the id 5, but this member's id is 6");
    }

    @Test
    void staleStaticConfigDoesNotRevertReconfig() throws Exception {
        Map<Integer, String> threeMembers = cluster.buildMemberList(1, 2, 3);
        Map<Integer, String> twoMembers = cluster.buildMemberList(1, 2);
        cluster.setReconfigEnabled(true);
        cluster.startAll(threeMembers);
        cluster.getServer(1).reconfigure(Map.of(), Set.of(3), StaticConfigCluster.TIMEOUT);

        cluster.setReconfigEnabled(false);
        cluster.restartSequentially(threeMembers, 1, 2);
        String configAfterReconfig;
        try (BackgroundWriter writer = new BackgroundWriter(cluster.getConnectString(1))) {
            writer.stopAndVerify(cluster.getConnectString(2));
            configAfterReconfig = writer.getClient().getText("/zookeeper/config");
        }
        assertThat(cluster.getServer(1).members()).isEqualTo(twoMembers);

        // Once the static configs match the committed membership, later edits take effect again.
        cluster.restartSequentially(twoMembers, 1, 2);
        try (ReconfigClient client = new ReconfigClient(cluster.getConnectString(1))) {
            awaitWithTimeout().until(() -> !client.readConfig().equals(configAfterReconfig));
        }
        cluster.restartSequentially(threeMembers, 1, 2);
        cluster.awaitMembership(threeMembers);
    }

    @Test
    void allMembersChangeAddressesInOneRestart() throws Exception {
        cluster.startAll(cluster.buildMemberList(1, 2, 3));
        cluster.stopAll();
        for (int id = 1; id <= 3; id++) {
            cluster.assignNewPorts(id);
        }

        cluster.startAll(cluster.buildMemberList(1, 2, 3));

        cluster.awaitMembership(cluster.buildMemberList(1, 2, 3));
        assertThat(FourLetterCommandClient.sendCommand(cluster.getConnectString(2), "srvr"))
                .contains("Mode: ");
    }

    @Test
    void membersConnectOverIpv6() throws Exception {
        assumeTrue(NetworkInterface.getByInetAddress(InetAddress.getByName("::1")) != null);
        cluster = new StaticConfigCluster(directory, "[::1]");
        cluster.startAll(cluster.buildMemberList(1, 2));

        try (ReconfigClient client = new ReconfigClient(cluster.getConnectString(2))) {
            assertThat(client.readConfig()).contains("server.1=" + cluster.getMemberAddress(1), "server.2=[::1]:");
        }
    }
}
