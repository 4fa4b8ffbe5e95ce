package io.coord.testkit.migration;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.coord.server.internal.backup.Backup;
import io.coord.server.internal.backup.DataInspector;
import io.coord.server.internal.backup.OfflineStateLoader;
import io.coord.server.internal.backup.Restore;
import io.coord.server.internal.backup.StateAndZxid;
import io.coord.server.internal.migration.ZooKeeperSnapshotExporter;
import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.ReservedPorts;
import io.coord.testkit.fixture.FourLetterCommandClient;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.wire.DigestIdentities;
import io.coord.zab.internal.disk.LocalDisk;
import io.coord.zab.internal.storage.ReadOnlyStorage;
import io.coord.zab.internal.storage.StorageConfig;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooDefs;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Backups of running members, and what restore, export and inspect make of them. */
class BackupTest {
    @TempDir
    Path directory;

    private ServerInstallation installation;
    private Path backupFile;

    @BeforeEach
    void startServer() throws IOException {
        installation = new ServerInstallation(directory.resolve("host"), "coord.snapshotLogBytes=20000");
        backupFile = directory.resolve("backup");
        installation.startCoord();
    }

    @AfterEach
    void stopServer() throws IOException {
        installation.close();
    }

    @Test
    void backupOfRunningServerRestoresToCoordAndExportsToZooKeeper() throws Exception {
        Map<String, String> tree;
        try (StockClient client = installation.connectAsSuperuser()) {
            MigrationTreeFixtures.createAllNodeTypes(client);
            awaitCommitCheckpoint(installation, client);
            tree = MigrationTreeFixtures.readTree(client);

            assertThat(CliProcessResult.runCommand("backup", installation.zooCfg, "--to", backupFile)
                            .assertSuccess())
                    .contains("1 sessions");
        }
        try (ServerInstallation restored = new ServerInstallation(directory.resolve("restored"));
                ServerInstallation zooKeeper = new ServerInstallation(directory.resolve("apache"))) {
            CliProcessResult.runCommand("export", "--from", backupFile, "--to", zooKeeper.dataDir)
                    .assertSuccess();
            zooKeeper.startZooKeeper();
            CliProcessResult.runCommand("restore", restored.zooCfg, "--from", backupFile)
                    .assertSuccess();
            restored.startCoord();

            assertThat(zooKeeper.readTree()).isEqualTo(tree);
            tree.keySet().removeAll(List.of("/", "/ephemeral"));
            assertThat(restored.readTree()).containsAllEntriesOf(tree).hasSize(tree.size() + 1);
        }
    }

    @Test
    void backupUnderLoadContainsNoPartialMulti() throws Exception {
        try (StockClient client = installation.connectAsSuperuser()) {
            client.create("/a", "");
            client.create("/b", "");
            awaitCommitCheckpoint(installation, client);
            byte[] data = new byte[100];
            for (int round = 0; round < 10; round++) {
                for (int i = 0; i < 500; i++) {
                    List<Op> multiOps = List.of(Op.setData("/a", data, -1), Op.setData("/b", data, -1));
                    client.multi(multiOps, (code, path, context, results) -> {}, null);
                }

                StateAndZxid backupState =
                        Backup.createBackup(installation.getStorageConfig(), directory.resolve("backup-" + round));

                assertThat(backupState.state().dumpNodes().subList(1, 3))
                        .extracting(node -> node.stat().version())
                        .containsOnly(
                                backupState.state().dumpNodes().get(1).stat().version());
                client.sync("/");
            }
        }
    }

    @Test
    void backupExcludesUncommittedEntries() throws Exception {
        try (CoordEnsemble ensemble = CoordEnsemble.start(3)) {
            EnsembleMember leader = ensemble.leader();
            StorageConfig storage = StorageConfig.of(leader.dataDir());
            try (StockClient client = StockClient.connect(leader.connectString())) {
                client.create("/committed", "");
                ensemble.followers().forEach(EnsembleMember::stallDisk);
                client.create(
                        "/uncommitted",
                        null,
                        ZooDefs.Ids.OPEN_ACL_UNSAFE,
                        CreateMode.PERSISTENT,
                        (code, path, context, name) -> {},
                        null);
                awaitWithTimeout().until(() -> printLogToString(storage).contains("/uncommitted"));
                leader.stop();
                ensemble.members().stream().filter(EnsembleMember::isRunning).forEach(EnsembleMember::repairDisk);
            }

            assertThat(Backup.createBackup(storage, backupFile).state().dumpNodes())
                    .extracting(node -> node.path().toString())
                    .contains("/committed")
                    .doesNotContain("/uncommitted");
        }
    }

    @Test
    void restoreExpiresSessionsIncreasesZxidsAndExcludesUnrestoredMember() throws Exception {
        try (ReservedPorts ports = new ReservedPorts()) {
            List<ServerInstallation> installations = ServerInstallation.createEnsemble(directory, ports);
            try (ServerInstallation first = installations.get(0);
                    ServerInstallation second = installations.get(1);
                    ServerInstallation unrestored = installations.get(2)) {
                installations.forEach(ServerInstallation::startCoord);
                installations.forEach(ServerInstallation::awaitCoordReady);
                try (StockClient client = first.connectAsSuperuser()) {
                    client.create("/lock", "", CreateMode.EPHEMERAL);
                    client.create("/saved", "");
                    awaitCommitCheckpoint(first, client);
                    Backup.createBackup(first.getStorageConfig(), backupFile);
                    long zxidBeforeRestore = client.setText("/saved", "later").getMzxid();
                    installations.forEach(ServerInstallation::stopCoord);
                    for (ServerInstallation member : List.of(first, second)) {
                        member.deleteByPrefix("coord-");
                        Restore.restoreBackup(member.getStorageConfig(), backupFile, OptionalLong.empty());
                        member.addSetting("coord.bootstrapWithMajority=true");
                    }

                    installations.forEach(ServerInstallation::startCoord);

                    awaitWithTimeout().until(() -> client.getStateChanges().contains(KeeperState.Expired));
                    try (StockClient newClient = second.connectAsSuperuser()) {
                        assertThat(newClient.getText("/saved")).isEmpty();
                        assertThat(newClient.exists("/lock", false)).isNull();
                        assertThat(newClient.setText("/saved", "anew").getMzxid())
                                .isGreaterThan(zxidBeforeRestore);
                    }
                    assertThat(FourLetterCommandClient.sendCommand(unrestored.address, "srvr"))
                            .doesNotContain("Mode: ");
                }
            }
        }
    }

    @Test
    void zxidsKeepRisingWhenOneBackupIsRestoredRepeatedly() throws Exception {
        long lastZxid = takeSmallBackup().zxid();
        for (int round = 0; round < 3; round++) {
            installation.stopCoord();
            installation.deleteByPrefix("coord-");
            Restore.restoreBackup(installation.getStorageConfig(), backupFile, OptionalLong.empty());
            installation.startCoord();

            try (StockClient client = installation.connectAsSuperuser()) {
                long zxid = client.setText("/", "").getMzxid();
                assertThat(zxid).isGreaterThan(lastZxid);
                lastZxid = zxid;
            }
        }
    }

    @Test
    void dataCommandsRejectLogThatEndsBeforeCommitCheckpoint() throws Exception {
        takeSmallBackup();
        Path segment = installation.logDir.resolve("coord-log/log-0000000000000001");
        ServerInstallation copy = new ServerInstallation(directory.resolve("copy"));
        try (copy) {
            copy.copyDirectoriesFrom(installation.baseDirectory);
            Files.write(
                    copy.logDir.resolve(installation.logDir.relativize(segment)),
                    Arrays.copyOf(Files.readAllBytes(segment), 100));

            assertThatThrownBy(() -> new DataInspector(_ -> {}).verify(copy.getStorageConfig()))
                    .hasMessageContaining("before committedZxid");
            assertThatThrownBy(() -> OfflineStateLoader.loadStoppedMember(copy.getStorageConfig()))
                    .hasMessageContaining("before committedZxid");
            assertThatThrownBy(() -> Backup.createBackup(copy.getStorageConfig(), directory.resolve("short")))
                    .hasMessageContaining("before committedZxid");
        }
    }

    @Test
    void rejectsOverwriteAndExportOfRunningMember() throws Exception {
        StateAndZxid backupState = takeSmallBackup();
        ZooKeeperSnapshotExporter.exportState(backupState, directory);

        assertThatThrownBy(() -> Backup.createBackup(installation.getStorageConfig(), backupFile))
                .isInstanceOf(FileAlreadyExistsException.class);
        assertThatThrownBy(() -> ZooKeeperSnapshotExporter.exportState(backupState, directory))
                .hasMessageContaining("is not empty");
        assertThatThrownBy(() -> OfflineStateLoader.loadStoppedMember(installation.getStorageConfig()))
                .hasMessageContaining("in use");
        installation.stopCoord();
        assertThatThrownBy(
                        () -> Restore.restoreBackup(installation.getStorageConfig(), backupFile, OptionalLong.empty()))
                .hasMessageContaining("already contains data");
    }

    @Test
    void restoreRejectsBackupCorruptedOrTruncatedAtAnyOffset() throws Exception {
        takeSmallBackup();
        byte[] originalBytes = Files.readAllBytes(backupFile);
        StorageConfig target = StorageConfig.of(directory.resolve("target"));

        for (int offset = 0; offset < originalBytes.length; offset++) {
            byte[] bitFlipped = originalBytes.clone();
            bitFlipped[offset] ^= 0x40;
            for (byte[] corrupted : List.of(bitFlipped, Arrays.copyOf(originalBytes, offset))) {
                Files.write(backupFile, corrupted);
                assertThatThrownBy(() -> Restore.restoreBackup(target, backupFile, OptionalLong.empty()))
                        .hasMessageStartingWith("cannot load " + backupFile);
            }
        }
        assertThat(target.dataDir()).doesNotExist();
    }

    @Test
    void downloadSendsTokenAndDiscardsIncompleteBackup() throws Exception {
        long zxid = takeSmallBackup().zxid();
        Files.delete(backupFile);
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        Backup.streamBackup(installation.loadConfig(), zxid, stream);
        AtomicInteger responseLength = new AtomicInteger(stream.size() - 1);
        HttpServer adminServer = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        adminServer.createContext("/commands/snapshot", exchange -> {
            try (exchange) {
                boolean authorized =
                        "Bearer sesame".equals(exchange.getRequestHeaders().getFirst("Authorization"));
                exchange.sendResponseHeaders(authorized ? 200 : 403, 0);
                exchange.getResponseBody().write(stream.toByteArray(), 0, responseLength.get());
            }
        });
        adminServer.start();
        try {
            Path tokenFile = Files.writeString(directory.resolve("token"), "sesame\n");
            String url = "http://127.0.0.1:" + adminServer.getAddress().getPort();
            Object[] command = {"backup", "--url", url, "--token-file", tokenFile, "--to", backupFile};

            assertThat(CliProcessResult.runCommand(command).assertFailure()).contains("unexpected end of file");
            assertThat(directory).isDirectoryNotContaining("glob:**{backup,partial}");
            responseLength.incrementAndGet();
            CliProcessResult.runCommand(command).assertSuccess();

            assertThat(backupFile).hasBinaryContent(stream.toByteArray());
        } finally {
            adminServer.stop(0);
        }
    }

    @Test
    void backupFromFollowerAdminServerContainsLatestAcknowledgedWrite() throws Exception {
        Path tokenFile = Files.writeString(directory.resolve("token"), "a-token-for-this-test");
        try (CoordEnsemble ensemble = CoordEnsemble.builder()
                        .set("admin.enableServer", "true")
                        .set("admin.serverPort", "0")
                        .set("coord.admin.token", Files.readString(tokenFile))
                        .start();
                StockClient client = StockClient.connect(ensemble.leader().connectString())) {
            client.create("/large", "x".repeat(900_000));
            client.create("/latest", "the last acknowledged write");
            URI url = ensemble.followers().get(0).server().adminAddress().orElseThrow();

            assertThat(CliProcessResult.runCommand(
                                    "backup", "--url", url, "--token-file", tokenFile, "--to", backupFile)
                            .assertSuccess())
                    .contains("Saved and verified");
            assertThat(backupFile).content(ISO_8859_1).contains("the last acknowledged write");
        }
    }

    @Test
    void inspectEscapesClientDataMasksDigestsAndDetectsCorruption() throws Exception {
        try (StockClient client = installation.connectAsSuperuser()) {
            client.create("/quote\"", "line\n\u001b[2J");
            MigrationTreeFixtures.createAllNodeTypes(client);
        }
        installation.stopCoord();
        List<String> lines = new ArrayList<>();

        new DataInspector(lines::add).verify(installation.getStorageConfig());
        String tree = CliProcessResult.runCommand("inspect", installation.zooCfg, "--print", "tree")
                .assertSuccess();

        assertThat(lines).last().asString().startsWith("whole: ");
        assertThat(List.of(tree, printLogToString(installation.getStorageConfig())))
                .allSatisfy(text -> assertThat(text)
                        .contains("\"/quote\\\"\" data=\"line\\x0a\\x1b[2J\"", "digest:bob:x:rwcda")
                        .doesNotContain(
                                DigestIdentities.createDigestId("bob:password").getId(),
                                DigestIdentities.SUPER_DIGEST));
        ServerInstallation.flipBit(installation.logDir.resolve("coord-log/log-0000000000000001"), 100);
        assertThat(CliProcessResult.runCommand("inspect", installation.zooCfg).assertFailure())
                .contains("is corrupt at offset");
    }

    private StateAndZxid takeSmallBackup() throws Exception {
        try (StockClient client = installation.connectAsSuperuser()) {
            awaitCommitCheckpoint(installation, client);
        }
        return Backup.createBackup(installation.getStorageConfig(), backupFile);
    }

    /** Waits until the commit checkpoint of {@code member} covers all writes of {@code client}. */
    private static void awaitCommitCheckpoint(ServerInstallation member, StockClient client) throws Exception {
        client.create("/mark", "");
        long zxid = client.exists("/mark", false).getCzxid();
        client.delete("/mark", -1);
        awaitWithTimeout()
                .until(() -> ReadOnlyStorage.openIfExists(member.getStorageConfig(), new LocalDisk())
                                .orElseThrow()
                                .getCommittedZxid()
                                .orElse(0)
                        > zxid);
    }

    private static String printLogToString(StorageConfig storage) throws IOException {
        StringJoiner lines = new StringJoiner("\n");
        new DataInspector(lines::add).printLog(storage);
        return lines.toString();
    }
}
