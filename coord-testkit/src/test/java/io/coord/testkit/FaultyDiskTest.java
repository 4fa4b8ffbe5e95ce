package io.coord.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.disk.DiskFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FaultyDiskTest {
    private final FaultyDisk disk = new FaultyDisk();

    @TempDir
    Path directory;

    @Test
    void powerFailureUndoesUnsyncedOverwritesAppendsAndTruncations() throws IOException {
        Path path = Files.writeString(directory.resolve("file"), "0123");
        disk.powerOn();
        try (DiskFile file = disk.open(path, Disk.Mode.WRITE)) {
            file.write(UTF_8.encode("45"), 4);
            file.sync();
            file.write(UTF_8.encode("xxxxxx"), 3);
            file.truncate(1);
        }

        disk.discardUnsyncedWrites();

        assertThat(path).hasContent("012345");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void renameIsDurableOnlyAfterDirectorySync(boolean directorySynced) throws IOException {
        Path path = Files.writeString(directory.resolve("file"), "old");
        Path tempFile = directory.resolve("file.tmp");
        disk.powerOn();
        try (DiskFile file = disk.open(tempFile, Disk.Mode.CREATE)) {
            file.write(UTF_8.encode("new"), 0);
            file.sync();
        }
        disk.rename(tempFile, path);
        if (directorySynced) {
            disk.syncDirectory(directory);
        }

        disk.discardUnsyncedWrites();

        assertThat(path).hasContent(directorySynced ? "new" : "old");
        assertThat(tempFile).doesNotExist();
    }
}
