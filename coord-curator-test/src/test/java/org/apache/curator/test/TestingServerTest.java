package org.apache.curator.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class TestingServerTest {
    private final List<ZooKeeper> clients = new ArrayList<>();

    @AfterEach
    void closeClients() throws InterruptedException {
        for (ZooKeeper client : clients) {
            client.close();
        }
    }

    @Test
    void serverHasCuratorsDefaultsAndKeepsItsPortAndDataUntilClosed() throws Exception {
        File directory;
        try (TestingServer server = new TestingServer()) {
            directory = server.getTempDirectory();
            ZooKeeper client = connect(server.getConnectString(), 1000);
            createNode(client);
            assertThat(client.getSessionTimeout()).isEqualTo(1000);

            server.stop();
            server.restart();

            assertThat(connect(server.getConnectString(), 60_000).getSessionTimeout())
                    .isEqualTo(20_000);
            assertThat(server.ensemble().dumpTree()).contains("/node");
        }
        assertThat(directory).doesNotExist();
    }

    @Test
    void serverReadsSystemPropertiesAndCustomPropertiesAndKeepsADirectory(@TempDir File directory) throws Exception {
        InstanceSpec spec = new InstanceSpec(
                directory,
                InstanceSpec.getRandomPort(),
                -1,
                -1,
                false,
                700,
                -1,
                -1,
                Map.of("maxSessionTimeout", 3000, "unknownKey", "x"));
        System.setProperty("zookeeper.extendedTypesEnabled", "true");
        System.setProperty("zookeeper.clientCnxnSocket", "org.apache.zookeeper.ClientCnxnSocketNIO");
        try (TestingServer server = new TestingServer(spec, true)) {
            ZooKeeper client = connect(spec.getConnectString(), 60_000);
            client.create("/node", null, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT_WITH_TTL, null, 600_000);

            assertThat(client.getSessionTimeout()).isEqualTo(3000);
            assertThatThrownBy(() -> new TestingServer(server.getPort()))
                    .isInstanceOf(FailedServerStartException.class);
        } finally {
            System.clearProperty("zookeeper.extendedTypesEnabled");
            System.clearProperty("zookeeper.clientCnxnSocket");
        }

        try (TestingServer server = new TestingServer(-1, directory)) {
            assertThat(server.ensemble().dumpTree()).contains("/node");
        }
    }

    @Test
    void clusterFindsAndRestartsAClientsServerAndLeadsToTheKitsFaults() throws Exception {
        try (TestingCluster cluster = new TestingCluster(3)) {
            cluster.start();
            ZooKeeper client = connect(cluster.getConnectString(), 10_000);
            createNode(client);
            InstanceSpec connectedSpec = cluster.findConnectionInstance(client);

            assertThat(cluster.killServer(connectedSpec)).isTrue();
            assertThat(cluster.ensemble().member(connectedSpec.getServerId()).isRunning())
                    .isFalse();
            assertThat(cluster.restartServer(connectedSpec)).isTrue();
            cluster.ensemble().expireSession(client.getSessionId());

            await().atMost(Duration.ofSeconds(30))
                    .until(() -> !client.getState().isAlive());
        }
    }

    private ZooKeeper connect(String connectString, int sessionTimeoutMillis) throws Exception {
        ZooKeeper client = new ZooKeeper(connectString, sessionTimeoutMillis, _ -> {});
        clients.add(client);
        client.exists("/", false);
        return client;
    }

    private static void createNode(ZooKeeper client) throws Exception {
        client.create("/node", null, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
    }
}
