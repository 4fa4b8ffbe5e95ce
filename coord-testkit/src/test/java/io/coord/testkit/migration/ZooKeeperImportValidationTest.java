package io.coord.testkit.migration;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.CoordException;
import io.coord.server.internal.migration.ZooKeeperImporter;
import io.coord.testkit.ReservedPorts;
import io.coord.testkit.fixture.StockClient;
import io.coord.zab.internal.disk.LocalDisk;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests coord's startup with ZooKeeper files that are corrupted, modified or stale. */
class ZooKeeperImportValidationTest {
    @TempDir
    static Path sharedDirectory;

    private static ServerInstallation original;
    private static Map<String, String> expectedTree;

    @TempDir
    Path directory;

    private ServerInstallation installation;

    @BeforeAll
    static void generateZooKeeperSnapshotsAndLogs() throws Exception {
        original = new ServerInstallation(sharedDirectory, "snapCount=40", "snapshot.compression.method=snappy");
        try (ServerInstallation running = original) {
            running.startZooKeeper();
            try (StockClient client = running.connectAsSuperuser()) {
                client.create("/counter", "");
                for (int i = 0; running.listZooKeeperFiles("snapshot").size() < 4 || i % 10 != 0; i++) {
                    client.setText("/counter", "value " + i);
                }
                client.create("/last", "");
                expectedTree = MigrationTreeFixtures.readTree(client);
            }
        }
    }

    @BeforeEach
    void copyZooKeeperFiles() throws IOException {
        installation = new ServerInstallation(directory);
        installation.copyZooKeeperFilesFrom(original);
    }

    @AfterEach
    void stopServer() throws IOException {
        installation.close();
    }

    @Test
    void restartKeepsNewWritesAndLeavesZooKeeperFilesUnmodified() throws Exception {
        importAndWrite();

        installation.startCoord();

        assertThat(installation.readTree()).containsKey("/newer");
        assertThat(installation.listZooKeeperFiles("")).hasSameSizeAs(original.listZooKeeperFiles(""));
        for (Path file : installation.listZooKeeperFiles("")) {
            assertThat(file).hasSameBinaryContentAs(sharedDirectory.resolve(directory.relativize(file)));
        }
    }

    @Test
    void fallsBackToPreviousSnapshotWhenNewestIsTruncated() throws Exception {
        Path newestSnapshot = findNewestFile("snapshot");
        Files.write(
                newestSnapshot,
                Arrays.copyOf(Files.readAllBytes(newestSnapshot), (int) Files.size(newestSnapshot) / 2));

        installation.startCoord();

        assertThat(installation.readTree()).isEqualTo(expectedTree);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 20, 25, 27, 40})
    void rejectsCorruptedTxnLog(int offset) throws Exception {
        keepOnlyTheFirstSnapshot();
        Path logFile = installation.listZooKeeperFiles("log").get(1);
        ServerInstallation.flipBit(logFile, offset);

        assertStartupFails(logFile + " is corrupt at offset");
    }

    @Test
    void rejectsMissingTxnLog() throws Exception {
        keepOnlyTheFirstSnapshot();
        Files.delete(installation.listZooKeeperFiles("log").get(1));

        assertStartupFails("are missing");
    }

    @Test
    void rejectsTornSnapshotThatLogDoesNotReachEvenInLaterEpoch() throws Exception {
        Files.createFile(installation.dataDir.resolve("version-2/snapshot.ffff"));
        Files.writeString(installation.dataDir.resolve("version-2/currentEpoch"), "1");
        installation.addSetting("coord.import.asStandalone=true");

        assertStartupFails("snapshot.ffff");
    }

    @Test
    void rejectsTxnLogsWithoutSnapshot() throws Exception {
        for (Path snapshot : installation.listZooKeeperFiles("snapshot")) {
            Files.delete(snapshot);
        }

        assertStartupFails("has no snapshot");
    }

    @Test
    void fallsBackToPreviousSnapshotOnDigestMismatch() throws Exception {
        Files.copy(
                installation.listZooKeeperFiles("snapshot").getFirst(), findNewestFile("snapshot"), REPLACE_EXISTING);

        installation.startCoord();

        assertThat(installation.readTree()).isEqualTo(expectedTree);
    }

    @Test
    void rejectsDigestMismatchUnlessOverridden() throws Exception {
        List<Path> snapshots = installation.listZooKeeperFiles("snapshot");
        Files.move(snapshots.getFirst(), snapshots.getLast(), REPLACE_EXISTING);
        for (Path snapshot : snapshots.subList(1, snapshots.size() - 1)) {
            Files.delete(snapshot);
        }
        assertStartupFails("does not match the digest that ZooKeeper logged");

        installation.addSetting("coord.import.verifyDigest=false");
        installation.startCoord();

        assertThat(installation.readTree()).doesNotContainKey("/counter");
    }

    @Test
    void standaloneServerRejectsFilesOfEnsembleMemberUnlessOverridden() throws Exception {
        Files.writeString(installation.dataDir.resolve("version-2/currentEpoch"), "1");
        assertStartupFails("or set coord.import.asStandalone=true");

        installation.addSetting("coord.import.asStandalone=true");
        installation.startCoord();

        assertThat(installation.readTree()).isEqualTo(expectedTree);
    }

    @Test
    void rejectsSnapshotsWithoutTxnLog() throws Exception {
        for (Path logFile : installation.listZooKeeperFiles("log")) {
            Files.delete(logFile);
        }
        assertStartupFails("the history is incomplete");
        assertThat(installation.dataDir.resolve("coord-data")).doesNotExist();

        keepOnlyTheFirstSnapshot();

        assertStartupFails("the history is incomplete");
    }

    @Test
    void inspectFailsWithoutLogDirectoryBeforeAndAfterImport() throws Exception {
        for (int round = 0; round < 2; round++) {
            assertThat(CliProcessResult.runCommand("inspect", "--data-dir", installation.dataDir)
                            .assertFailure())
                    .contains("the history is incomplete", "--data-log-dir");
            assertThat(CliProcessResult.runCommand(
                                    "inspect",
                                    "--data-dir",
                                    installation.dataDir,
                                    "--data-log-dir",
                                    installation.logDir)
                            .assertSuccess())
                    .contains((6 + round) + " znodes");
            if (round == 0) {
                importAndWrite();
            }
        }
    }

    @Test
    void rejectsTxnLogModifiedAfterImport() throws Exception {
        importAndWrite();
        ServerInstallation.flipBit(findNewestFile("log"), Files.size(findNewestFile("log")) - 1);

        assertStartupFails("changed since the import: " + findNewestFile("log"));
    }

    @Test
    void rejectsFileAddedAfterImportButAllowsPurge() throws Exception {
        importAndWrite();
        Files.delete(installation.listZooKeeperFiles("snapshot").get(0));
        installation.startCoord();
        installation.stopCoord();
        Files.createFile(installation.logDir.resolve("version-2/log.fff"));

        assertStartupFails("log.fff is new");
    }

    @Test
    void wipedStandaloneServerDoesNotImportAgain() throws Exception {
        importAndWrite();
        installation.deleteByPrefix("coord-data", "coord-log");

        assertStartupFails("is missing, and ZooKeeper's files there predate it");
    }

    @Test
    void doesNotOverwriteNewWritesWhenImportMarkerIsMissing() throws Exception {
        importAndWrite();
        installation.deleteByPrefix("coord-import");

        assertStartupFails("contains both");
    }

    @Test
    void repeatsInterruptedImport() throws Exception {
        ZooKeeperImporter.importIfNeeded(installation.loadConfig(), new LocalDisk());
        installation.deleteByPrefix("coord-import");

        installation.startCoord();

        assertThat(installation.readTree()).isEqualTo(expectedTree);
    }

    @Test
    void wipedMemberResynchronizesFromPeersInsteadOfImporting() throws Exception {
        try (ReservedPorts ports = new ReservedPorts()) {
            List<ServerInstallation> installations =
                    ServerInstallation.createEnsemble(directory.resolve("ensemble"), ports);
            try (ServerInstallation wiped = installations.get(0);
                    ServerInstallation second = installations.get(1);
                    ServerInstallation third = installations.get(2)) {
                for (ServerInstallation member : installations) {
                    member.copyZooKeeperFilesFrom(original);
                    member.startCoord();
                }
                try (StockClient client = second.connectAsSuperuser()) {
                    client.create("/newer", "");
                }
                installations.forEach(ServerInstallation::awaitCoordReady);
                installations.forEach(ServerInstallation::stopCoord);
                wiped.deleteByPrefix("coord-data", "coord-log");

                wiped.startCoord();

                assertThat(wiped.dataDir.resolve("coord-data")).isDirectoryNotContaining("glob:**snapshot-*");
                second.startCoord();
                third.startCoord();
                assertThat(wiped.readTree()).containsKeys("/last", "/newer");
            }
        }
    }

    @Test
    void reportsMissingSnappyDependency() throws Exception {
        ProcessBuilder serverCommand = CliProcessResult.newProcessBuilder("server", installation.zooCfg);
        serverCommand
                .command()
                .replaceAll(argument -> Stream.of(argument.split(File.pathSeparator))
                        .filter(entry -> !entry.contains("snappy-java"))
                        .collect(Collectors.joining(File.pathSeparator)));

        assertThat(CliProcessResult.runCommand(serverCommand).assertFailure())
                .contains("org.xerial.snappy:snappy-java is required");
    }

    private void importAndWrite() throws Exception {
        installation.startCoord();
        try (StockClient client = installation.connectAsSuperuser()) {
            client.create("/newer", "");
        }
        installation.stopCoord();
    }

    private void keepOnlyTheFirstSnapshot() throws IOException {
        while (installation.listZooKeeperFiles("snapshot").size() > 1) {
            Files.delete(findNewestFile("snapshot"));
        }
    }

    private Path findNewestFile(String prefix) throws IOException {
        List<Path> files = installation.listZooKeeperFiles(prefix);
        return files.get(files.size() - 1);
    }

    /** Asserts that startup fails twice, because a failed start must not leave state that lets the next one succeed. */
    private void assertStartupFails(String expectedMessage) {
        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(installation::startCoord)
                    .isInstanceOf(CoordException.class)
                    .hasMessageContaining(expectedMessage);
        }
    }
}
