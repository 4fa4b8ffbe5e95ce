package io.coord.server.internal.backup;

import io.coord.zab.internal.disk.LocalDisk;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.CopyOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;

/** Writes a temporary file with owner-only permissions, and renames it to the target once it is complete and synced. */
public final class AtomicFileWriter implements Closeable {
    private final Path target;
    private final Path directory;
    private final Path tempFile;
    private final FileChannel channel;

    public AtomicFileWriter(Path target) throws IOException {
        this.target = target;
        directory = Objects.requireNonNull(target.toAbsolutePath().getParent()).toRealPath();
        tempFile = Files.createTempFile(directory, ".coord-", ".partial");
        try {
            channel = FileChannel.open(tempFile, StandardOpenOption.WRITE);
        } catch (IOException | RuntimeException e) {
            try (Closeable _ = () -> Files.deleteIfExists(tempFile)) {
                throw e;
            }
        }
    }

    /** Returns an unbuffered stream, which the caller must not close. */
    public OutputStream getOutputStream() {
        return Channels.newOutputStream(channel);
    }

    /** Returns the file that holds the data until {@link #commit}. */
    Path getTempFile() {
        return tempFile;
    }

    /** Syncs the file and renames it to the target. With no {@code options}, fails if the target exists. */
    public void commit(CopyOption... options) throws IOException {
        channel.force(true);
        channel.close();
        Files.move(tempFile, target, options);
        new LocalDisk().syncDirectory(directory);
    }

    @Override
    public void close() throws IOException {
        channel.close();
        Files.deleteIfExists(tempFile);
    }
}
