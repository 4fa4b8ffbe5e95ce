package io.coord.testkit.repair;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.coord.server.CoordException;
import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.fixture.ServerLogCapture;
import io.coord.testkit.fixture.StockClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Starts members whose volumes are not mounted. */
class MissingVolumeTest {
    @AutoClose
    private final ServerLogCapture log = new ServerLogCapture();

    private final AcknowledgedWrites writes = new AcknowledgedWrites();

    @TempDir
    private Path directory;

    @Test
    void membersRefuseToStartWithoutLogVolumeAndChangeNothing() throws IOException {
        CoordEnsemble.Builder builder = CoordEnsemble.builder();
        for (int id = 1; id <= 3; id++) {
            builder.set(id, "dataLogDir", directory.resolve("volume/log-" + id).toString());
        }
        try (CoordEnsemble ensemble = builder.start()) {
            writes.createNodes(ensemble.leader().connectString(), 5);
            ensemble.members().forEach(EnsembleMember::stop);
            Files.move(directory.resolve("volume"), directory.resolve("unmounted"));

            for (EnsembleMember member : ensemble.members()) {
                MemberDataFiles files = new MemberDataFiles(member.dataDir());
                Map<Path, ?> contentsBefore = files.readContents();
                assertStartFails(member, "check dataLogDir and mount its volume");
                assertThat(files.readContents()).isEqualTo(contentsBefore);
            }

            Files.move(directory.resolve("unmounted"), directory.resolve("volume"));
            ensemble.members().forEach(EnsembleMember::restart);
            writes.assertDurableOnAllMembers(ensemble);
        }
    }

    @Test
    void datadirAutocreateFalseRequiresDirectories() throws IOException {
        try (CoordEnsemble ensemble = CoordEnsemble.start(1)) {
            EnsembleMember server = ensemble.member(1);
            server.set("datadir.autocreate", "false");
            server.set("dataDir", directory.toString());

            assertStartFails(server, "coord-data does not exist, and datadir.autocreate=false");
            assertThat(directory).isEmptyDirectory();

            Files.createDirectory(directory.resolve("coord-data"));
            Files.createDirectory(directory.resolve("coord-log"));
            server.restart();
            ensemble.awaitReady();
        }
    }

    @Test
    void dbAutocreateFalseRequiresInitializeFileOnce() throws IOException {
        try (CoordEnsemble ensemble = CoordEnsemble.start(1)) {
            EnsembleMember server = ensemble.member(1);
            server.set("db.autocreate", "false");
            server.set("dataDir", directory.toString());

            assertStartFails(server, "holds no data, and db.autocreate=false");
            assertThat(directory).isEmptyDirectory();

            Path initializeFile = Files.createFile(directory.resolve("initialize"));
            server.restart();
            ensemble.awaitReady();
            assertThat(initializeFile).doesNotExist();
            writes.createNodes(server.connectString(), 5);
            writes.assertDurableOnAllMembers(ensemble);
        }
    }

    @Test
    void dbAutocreateFalseLetsEmptyMemberJoinButNotBootstrap() throws IOException {
        try (CoordEnsemble ensemble = CoordEnsemble.start(3)) {
            ensemble.members().forEach(member -> member.set("db.autocreate", "false"));
            writes.createNodes(ensemble.leader().connectString(), 5);
            ensemble.member(1).wipe();
            ensemble.member(1).restart();
            writes.assertDurableOnAllMembers(ensemble);

            ensemble.members().forEach(EnsembleMember::wipe);
            ensemble.members().forEach(EnsembleMember::restart);
            assertThat(log.findLines("waits for a leader that has data")).hasSize(4);
            StockClient.awaitWithTimeout()
                    .during(Duration.ofSeconds(1))
                    .until(() -> ensemble.members().stream().noneMatch(EnsembleMember::isReady));

            for (EnsembleMember member : ensemble.members()) {
                Files.createFile(member.dataDir().resolve("initialize"));
                member.restart();
            }
            ensemble.awaitReady();
        }
    }

    private static void assertStartFails(EnsembleMember member, String expectedMessage) {
        assertThatExceptionOfType(CoordException.class)
                .isThrownBy(member::restart)
                .withMessageContaining(expectedMessage);
    }
}
