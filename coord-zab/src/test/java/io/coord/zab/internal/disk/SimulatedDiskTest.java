package io.coord.zab.internal.disk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Verifies that the simulated disk produces the failure modes that the crash tests depend on. */
class SimulatedDiskTest {
    private static final Path FILE = Path.of("/file").toAbsolutePath();
    private static final Path OTHER_PATH = Path.of("/other").toAbsolutePath();

    private interface Scenario {
        void run(SimulatedDisk disk, DiskFile file) throws IOException;
    }

    @Test
    void crashKeepsSyncedBytesAndKeepsLosesOrTearsUnsyncedBytes() throws IOException {
        Scenario unsyncedWrite = (_, file) -> file.write(ISO_8859_1.encode("ab"), 3);

        assertThat(collectCrashOutcomes(unsyncedWrite))
                .allMatch(outcome -> outcome.startsWith("file=old"))
                .contains("file=old", "file=olda", "file=old\0b", "file=oldab")
                .isEqualTo(collectCrashOutcomes(unsyncedWrite));
    }

    @Test
    void crashKeepsOrLosesUnsyncedDirectoryChanges() throws IOException {
        assertThat(collectCrashOutcomes((disk, _) -> disk.rename(FILE, OTHER_PATH)))
                .containsOnly("file=old", "other=old");
        assertThat(collectCrashOutcomes((disk, _) -> disk.delete(FILE))).containsOnly("file=old", "");
        assertThat(collectCrashOutcomes(
                        (disk, _) -> disk.open(OTHER_PATH, Disk.Mode.CREATE).sync()))
                .containsOnly("file=old", "file=oldother=");
    }

    @Test
    void losingUnsyncedDirectoryLosesItsFiles() throws IOException {
        assertThat(collectCrashOutcomes((disk, _) -> {
                    disk.createDirectory(OTHER_PATH);
                    disk.open(OTHER_PATH.resolve("inner"), Disk.Mode.CREATE).sync();
                    disk.syncDirectory(OTHER_PATH);
                }))
                .containsOnly("file=old", "file=oldinner=");
    }

    @Test
    void bytesAfterFailedSyncAreReadableButNotDurable() throws IOException {
        assertThat(collectCrashOutcomes((disk, file) -> {
                    file.write(ISO_8859_1.encode("new"), 0);
                    disk.failNextSync();
                    assertThatIOException().isThrownBy(file::sync);
                    file.sync();
                    assertThat(disk.readAllBytes(FILE)).asString(ISO_8859_1).isEqualTo("new");
                }))
                .contains("file=old", "file=new");
    }

    @Test
    void restoreRevertsChangesMadeAfterCopy() throws IOException {
        assertThat(collectCrashOutcomes((disk, _) -> {
                    SimulatedDisk backup = disk.copy();
                    disk.flipByte(FILE, 1);
                    disk.wipe();
                    assertThat(disk.listFiles()).isEmpty();
                    disk.restore(backup);
                }))
                .containsOnly("file=old");
    }

    /** For many seeds, runs {@code scenario} on a durable file that contains "old", crashes, and lists the files. */
    private static List<String> collectCrashOutcomes(Scenario scenario) throws IOException {
        List<String> outcomes = new ArrayList<>();
        for (int seed = 0; seed < 200; seed++) {
            SimulatedDisk disk = new SimulatedDisk(seed);
            DiskFile file = disk.open(FILE, Disk.Mode.CREATE);
            file.write(ISO_8859_1.encode("old"), 0);
            file.sync();
            disk.syncDirectory(FILE.getParent());
            scenario.run(disk, file);
            disk.crash();
            StringBuilder outcome = new StringBuilder();
            for (Path path : disk.listFiles()) {
                outcome.append(path.getFileName()).append('=').append(new String(disk.readAllBytes(path), ISO_8859_1));
            }
            outcomes.add(outcome.toString());
        }
        return outcomes;
    }
}
