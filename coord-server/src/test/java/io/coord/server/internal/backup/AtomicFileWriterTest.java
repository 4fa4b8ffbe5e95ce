package io.coord.server.internal.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class AtomicFileWriterTest {
    /** A ZIP file system creates files in memory, but opens a channel on a copy in the archive's directory. */
    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "It cannot rename a directory that contains an open file")
    void deletesTemporaryFileIfOpeningItFails(@TempDir Path directory) throws IOException {
        Path archiveDirectory = Files.createDirectory(directory.resolve("archive"));
        try (FileSystem zip = FileSystems.newFileSystem(archiveDirectory.resolve("a.zip"), Map.of("create", true))) {
            Path targetDirectory = Files.createDirectory(zip.getPath("/backups"));
            Path renamedDirectory = Files.move(archiveDirectory, directory.resolve("renamed"));

            assertThatThrownBy(() -> new AtomicFileWriter(targetDirectory.resolve("backup")))
                    .isInstanceOf(NoSuchFileException.class)
                    .hasStackTraceContaining("FileChannel.open");

            Files.move(renamedDirectory, archiveDirectory);
            assertThat(targetDirectory).isEmptyDirectory();
        }
    }
}
