package io.coord.testkit.migration;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.server.internal.backup.OfflineStateLoader;
import io.coord.server.internal.backup.Restore;
import io.coord.testkit.ReservedPorts;
import io.coord.testkit.fixture.StockClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Opens the files that release 0.1 (commit e6671f3) wrote through {@link ReleasedFilesGenerator}. */
class ReleasedFilesTest {
    private static final Path RELEASED_FILES = Path.of("src/test/resources/release-0.1");

    @TempDir
    Path directory;

    @Test
    void standaloneDirectoriesOpenWhole() throws Exception {
        try (ServerInstallation server = new ServerInstallation(directory)) {
            server.copyDirectoriesFrom(RELEASED_FILES.resolve("standalone/standalone"));

            assertServedAcrossRestart(List.of(server), "standalone");
        }
    }

    @Test
    void ensembleDirectoriesOpenWhole() throws Exception {
        try (ReservedPorts ports = new ReservedPorts()) {
            List<ServerInstallation> members = ServerInstallation.createEnsemble(directory, ports);
            try (var _ = members.get(0);
                    var _ = members.get(1);
                    var _ = members.get(2)) {
                for (ServerInstallation member : members) {
                    member.copyDirectoriesFrom(
                            RELEASED_FILES.resolve("ensemble").resolve(member.baseDirectory.getFileName()));
                }

                assertServedAcrossRestart(members, "ensemble");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"standalone", "ensemble"})
    void backupRestoresEveryPersistentNode(String topology) throws Exception {
        Path backup = RELEASED_FILES.resolve(topology).resolve("backup");
        List<String> expectedLines =
                Files.readAllLines(RELEASED_FILES.resolve(topology).resolve("tree.txt"));
        try (ServerInstallation server = new ServerInstallation(directory)) {
            Restore.restoreBackup(server.getStorageConfig(), backup, OptionalLong.empty());
            server.startCoord();

            // The lines omit /zookeeper/config. Expiring the sessions changes only the root, /ephemeral and the groups.
            assertThat(OfflineStateLoader.loadBackup(backup).state().dumpNodes())
                    .hasSize(expectedLines.size() + 1);
            assertThat(ReleasedFilesGenerator.formatTree(server.readTree()).lines())
                    .containsAll(expectedLines.stream()
                            .filter(line -> !line.matches("/( |ephemeral|group-).*"))
                            .toList());
        }
    }

    private static void assertServedAcrossRestart(List<ServerInstallation> members, String topology) throws Exception {
        String expectedTree = Files.readString(RELEASED_FILES.resolve(topology).resolve("tree.txt"));
        for (int round = 0; round < 2; round++) {
            members.forEach(ServerInstallation::startCoord);
            for (ServerInstallation member : members) {
                assertThat(ReleasedFilesGenerator.formatTree(member.readTree()))
                        .isEqualToNormalizingNewlines(expectedTree);
            }
            try (StockClient client = members.getFirst().connectAsSuperuser()) {
                assertThat(client.exists("/ephemeral", false).getEphemeralOwner())
                        .isNotZero();
            }
            members.forEach(ServerInstallation::stopCoord);
        }
    }
}
