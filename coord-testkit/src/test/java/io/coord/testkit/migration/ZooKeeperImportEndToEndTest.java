package io.coord.testkit.migration;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.coord.server.internal.backup.OfflineStateLoader;
import io.coord.server.internal.migration.ZooKeeperSnapshotExporter;
import io.coord.testkit.ReservedPorts;
import io.coord.testkit.fixture.StockClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/** Tests the import of the files that a killed Apache ZooKeeper process left on disk. */
class ZooKeeperImportEndToEndTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"", "gz", "snappy"})
    void importOfFuzzySnapshotMatchesZooKeeperLogReplay(String compression) throws Exception {
        var logger = (ch.qos.logback.classic.Logger) LoggerFactory.getLogger("io.coord.server.internal.migration");
        ListAppender<ILoggingEvent> appender = new ListAppender<>();
        appender.start();
        logger.addAppender(appender);
        logger.setLevel(ch.qos.logback.classic.Level.WARN);
        try (ServerInstallation installation = new ServerInstallation(
                        directory.resolve("a"), "snapCount=100", "snapshot.compression.method=" + compression);
                ServerInstallation reference = new ServerInstallation(directory.resolve("b"))) {
            installation.startZooKeeper();
            try (StockClient client = installation.connectAsSuperuser()) {
                MigrationTreeFixtures.createAllNodeTypes(client);
                try (StockClient shortLivedClient = installation.connectAsSuperuser()) {
                    MigrationTreeFixtures.sendRandomWrites(shortLivedClient, 1, 700);
                }
                MigrationTreeFixtures.sendRandomWrites(client, compression.length(), 1500);
                installation.killZooKeeper();
            }
            assertThat(installation.listZooKeeperFiles("snapshot"))
                    .last()
                    .asString()
                    .endsWith(compression);
            reference.copyZooKeeperFilesFrom(installation);
            // ZooKeeper may fail to start from a snapshot taken while ACLs changed, so keep only its first snapshot.
            for (Path snapshot :
                    reference.listZooKeeperFiles("snapshot").stream().skip(1).toList()) {
                Files.delete(snapshot);
            }
            reference.startZooKeeper();

            installation.startCoord();

            assertThat(installation.readTree()).containsKey("/ephemeral").isEqualTo(reference.readTree());
            assertThat(appender.list).noneMatch(event -> event.getMessage().contains("digest"));
        } finally {
            logger.detachAppender(appender);
            logger.setLevel(null);
        }
    }

    @Test
    void sessionAndAllNodeTypesSurviveMigrationAndRollback() throws Exception {
        try (ServerInstallation installation = new ServerInstallation(directory)) {
            installation.startZooKeeper();
            try (StockClient client = installation.connectAsSuperuser()) {
                MigrationTreeFixtures.createAllNodeTypes(client);
                client.exists("/watched", true);
                long lastZxid = client.setText("/naïve", "last").getMzxid();
                installation.killZooKeeper();

                installation.startCoord();

                awaitSessionResumed(client);
                client.create("/watched", "");
                assertThat(client.exists("/watched", false).getCzxid() >> 32).isGreaterThan(lastZxid >> 32);
                awaitWithTimeout().until(() -> client.getWatchEvents().contains("NodeCreated /watched"));
                assertThat(client.create("/queue/item-", "", CreateMode.PERSISTENT_SEQUENTIAL))
                        .isEqualTo("/queue/item-0000000002");
                assertThatThrownBy(() -> client.create("/limited/two", ""))
                        .isInstanceOf(KeeperException.QuotaExceededException.class);
                client.delete("/container/child", -1);
                awaitWithTimeout().until(() -> client.exists("/container", false) == null);
                rollBackToZooKeeperAndVerify(installation, client);
            }
        }
    }

    private static void rollBackToZooKeeperAndVerify(ServerInstallation installation, StockClient importedClient)
            throws Exception {
        try (StockClient coordClient = installation.connectAsSuperuser(Duration.ofSeconds(4))) {
            coordClient.create("/queue/newcomer", "", CreateMode.EPHEMERAL);
            Map<String, String> treeBefore = MigrationTreeFixtures.readTree(importedClient);
            installation.stopCoord();
            installation.deleteByPrefix("version-2");

            ZooKeeperSnapshotExporter.exportState(
                    OfflineStateLoader.loadStoppedMember(installation.getStorageConfig()), installation.dataDir);
            installation.startZooKeeper();

            awaitSessionResumed(importedClient);
            awaitWithTimeout().until(() -> coordClient.getStateChanges().contains(KeeperState.Expired));
            awaitWithTimeout().until(() -> importedClient.exists("/queue/newcomer", false) == null);
            Map<String, String> treeAfter = MigrationTreeFixtures.readTree(importedClient);
            treeBefore.keySet().removeAll(List.of("/queue", "/queue/newcomer"));
            treeAfter.remove("/queue");
            assertThat(treeAfter).isEqualTo(treeBefore);
            assertThat(importedClient.create("/queue/item-", "", CreateMode.PERSISTENT_SEQUENTIAL))
                    .isEqualTo("/queue/item-0000000004");
        }
    }

    @Test
    void membersImportedAtDifferentZxidsConvergeOnLatestHistory() throws Exception {
        try (ReservedPorts ports = new ReservedPorts()) {
            List<ServerInstallation> installations = ServerInstallation.createEnsemble(directory, ports);
            try (ServerInstallation ahead = installations.get(0);
                    ServerInstallation empty = installations.get(1);
                    ServerInstallation behind = installations.get(2)) {
                for (ServerInstallation installation : installations) {
                    installation.startZooKeeper();
                }
                behind.connectAsSuperuser().close();
                try (StockClient client = ahead.connectAsSuperuser()) {
                    behind.killZooKeeper();
                    awaitWithTimeout()
                            .ignoreExceptions()
                            .until(() -> client.create("/held-", "", CreateMode.EPHEMERAL_SEQUENTIAL) != null);
                    Map<String, String> latestTree = MigrationTreeFixtures.readTree(client);
                    installations.forEach(ServerInstallation::killZooKeeper);
                    empty.deleteByPrefix("version-2");
                    Files.writeString(behind.dataDir.resolve("version-2/acceptedEpoch"), "41");

                    behind.startCoord();
                    empty.startCoord();
                    ahead.startCoord();

                    for (ServerInstallation installation : installations) {
                        assertThat(installation.readTree()).isEqualTo(latestTree);
                    }
                    awaitWithTimeout()
                            .ignoreExceptions()
                            .until(() -> client.setText("/", "").getMzxid() >> 32 > 41);
                    assertThat(client.getStateChanges()).doesNotContain(KeeperState.Expired);
                }
            }
        }
    }

    private static void awaitSessionResumed(StockClient client) {
        awaitWithTimeout().ignoreExceptions().until(() -> client.exists("/ephemeral", false) != null);
        assertThat(client.getStateChanges()).doesNotContain(KeeperState.Expired);
    }
}
