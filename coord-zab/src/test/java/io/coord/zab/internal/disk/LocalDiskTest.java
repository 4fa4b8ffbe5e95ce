package io.coord.zab.internal.disk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LocalDiskTest {
    private final Disk disk = new LocalDisk();

    @TempDir
    Path directory;

    @Test
    void readFillsBufferOrStopsAtEndOfFile() throws IOException {
        byte[] bytes = new byte[700_000];
        new SplittableRandom(1).nextBytes(bytes);
        ByteBuffer target = ByteBuffer.allocate(800_000).position(5);
        try (DiskFile file = disk.open(directory.resolve("file"), Disk.Mode.CREATE)) {
            file.write(ByteBuffer.wrap(bytes), 10);
            file.read(target, 10);
        }

        assertThat(target.limit()).isEqualTo(800_000);
        assertThat(target.flip().position(5)).isEqualTo(ByteBuffer.wrap(bytes));
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void createsFilesAndDirectoriesWithOwnerOnlyPermissions() throws IOException {
        Path subdirectory = directory.resolve("subdirectory");
        disk.createDirectory(subdirectory);
        disk.open(subdirectory.resolve("file"), Disk.Mode.CREATE).close();

        assertThat(Files.getPosixFilePermissions(subdirectory)).isEqualTo(PosixFilePermissions.fromString("rwx------"));
        assertThat(Files.getPosixFilePermissions(subdirectory.resolve("file")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void rejectedLockInSameJvmKeepsCrossProcessLock() throws Exception {
        Closeable lock = disk.lock(directory);
        try (lock) {
            assertThatIOException()
                    .isThrownBy(() -> new LocalDisk().lock(directory))
                    .withMessage(directory + ": in use by another server in this process");

            assertThat(lockInAnotherProcess()).endsWith(directory + ": in use by another process");
        }
        disk.lock(directory).close();
        assertThat(lockInAnotherProcess()).endsWith("locked");
    }

    private String lockInAnotherProcess() throws Exception {
        String javaExecutable =
                Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = System.getProperty("java.class.path");
        Process process = new ProcessBuilder(
                        javaExecutable, "-cp", classPath, LockProcess.class.getName(), directory.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    /** Tries to lock the directory {@code args[0]}, and prints the result. */
    static final class LockProcess {
        public static void main(String[] args) {
            try {
                new LocalDisk().lock(Path.of(args[0])).close();
                System.out.print("locked");
            } catch (IOException e) {
                System.out.print(e.getMessage());
            }
        }
    }
}
