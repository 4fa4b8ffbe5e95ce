package io.coord.compat;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.apache.zookeeper.CreateMode.EPHEMERAL;
import static org.apache.zookeeper.CreateMode.PERSISTENT;
import static org.apache.zookeeper.CreateMode.PERSISTENT_SEQUENTIAL;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.coord.server.CoordServer;
import io.coord.server.internal.backup.OfflineStateLoader;
import io.coord.server.internal.migration.ZooKeeperSnapshotExporter;
import io.coord.zab.internal.storage.StorageConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Migrates one client's session and nodes from an older ZooKeeper release to coord, and back. */
class MigrationTest {
    @TempDir
    Path tempDirectory;

    /** With a high snapCount, 3.4 writes a transaction log but no snapshot. */
    @ParameterizedTest
    @CsvSource({"3.4.14, 100000", "3.4.14, 100", "3.5.10, 100", "3.6.4, 100", "3.7.2, 100", "3.8.4, 100"})
    void preservesSessionAndNodesAcrossImportAndExport(String version, int snapCount) throws Exception {
        int port;
        try (ServerSocket probeSocket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = probeSocket.getLocalPort();
        }
        Path dataDirectory = tempDirectory.resolve("data");
        Path exportDirectory = tempDirectory.resolve("exported");
        String address = "127.0.0.1:" + port;
        try (ZooKeeper client = new ZooKeeper(address, 40_000, _ -> {})) {
            Map<String, String> tree;
            try (ClientProcess server = startZooKeeper(version, dataDirectory, port, snapCount)) {
                awaitServer(client);
                populateTree(client, address);
                tree = readTree(client);
            }
            try (CoordServer coord = CoordServer.builder()
                    .dataDir(dataDirectory)
                    .clientAddress(address)
                    .start()) {
                awaitServer(client);
                assertThat(readTree(client)).isEqualTo(tree);
                assertThat(client.create("/app/item-", null, OPEN_ACL_UNSAFE, PERSISTENT_SEQUENTIAL))
                        .isEqualTo("/app/item-0000000402");
                tree = readTree(client);
            }
            ZooKeeperSnapshotExporter.exportState(
                    OfflineStateLoader.loadStoppedMember(StorageConfig.of(dataDirectory)), exportDirectory);
            try (ClientProcess server = startZooKeeper(version, exportDirectory, port, snapCount)) {
                awaitServer(client);
                assertThat(readTree(client)).isEqualTo(tree);
            }
        }
    }

    private ClientProcess startZooKeeper(String version, Path dataDirectory, int port, int snapCount)
            throws IOException {
        List<String> settings = List.of(
                "tickTime=2000",
                "dataDir=" + dataDirectory,
                "clientPort=" + port,
                "clientPortAddress=127.0.0.1",
                "snapCount=" + snapCount,
                "admin.enableServer=false",
                "jmx.log4j.disable=true");
        Path zooCfg = Files.write(tempDirectory.resolve("zoo.cfg"), settings);
        return ClientProcess.startJava(version, QuorumPeerMain.class, zooCfg.toString());
    }

    /** Writes asynchronously, so that snapshots are taken while the tree changes. */
    private static void populateTree(ZooKeeper client, String address) throws Exception {
        client.create("/app", null, OPEN_ACL_UNSAFE, PERSISTENT);
        client.create("/app/mine", null, OPEN_ACL_UNSAFE, EPHEMERAL);
        try (ZooKeeper shortLivedClient = new ZooKeeper(address, 40_000, _ -> {})) {
            shortLivedClient.create("/app/gone", null, OPEN_ACL_UNSAFE, EPHEMERAL);
        }
        for (int i = 0; i < 400; i++) {
            String path = "/app/node-" + i % 50;
            List<Op> operations = new ArrayList<>(i < 50 ? List.of() : List.of(Op.delete(path, -1)));
            operations.add(Op.create(path, new byte[i], OPEN_ACL_UNSAFE, PERSISTENT));
            operations.add(Op.setData("/app", new byte[i], -1));
            client.multi(operations, (_, _, _, _) -> {}, null);
            client.delete("/app", -1, (_, _, _) -> {}, null);
        }
    }

    /** Waits until a read succeeds, which also proves that the session has not expired. */
    private static void awaitServer(ZooKeeper client) {
        await().atMost(60, SECONDS).ignoreExceptions().until(() -> client.exists("/", false) != null);
    }

    private static Map<String, String> readTree(ZooKeeper client) throws Exception {
        List<String> paths = new ArrayList<>(List.of("/", "/app"));
        client.getChildren("/app", false).forEach(name -> paths.add("/app/" + name));
        Map<String, String> tree = new TreeMap<>();
        for (String path : paths) {
            Stat stat = new Stat();
            tree.put(path, Arrays.hashCode(client.getData(path, false, stat)) + " " + stat);
        }
        return tree;
    }
}
