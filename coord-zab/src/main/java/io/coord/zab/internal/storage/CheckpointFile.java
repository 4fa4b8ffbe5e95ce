package io.coord.zab.internal.storage;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.disk.DiskFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A small file that records how far the log has come, so that a log that has lost its end is not mistaken for a
 * complete one. It holds the storage id, a few numbers and a checksum.
 *
 * <p>It is overwritten in place and never synced. A power failure can leave it outdated or invalid, which only makes it
 * a weaker bound: it is written after the fact that it records.
 */
final class CheckpointFile implements Closeable {
    private final Disk disk;
    private final Path path;
    private final long storageId;
    private @Nullable DiskFile file;

    CheckpointFile(Disk disk, Path path, long storageId) {
        this.disk = disk;
        this.path = path;
        this.storageId = storageId;
    }

    Path getPath() {
        return path;
    }

    /** Returns the {@code valueCount} numbers, or empty if the file is missing, invalid or of another storage. */
    Optional<long[]> read(int valueCount) throws IOException {
        if (!disk.exists(path)) {
            return Optional.empty();
        }
        ByteBuffer in = allocateBuffer(valueCount);
        try (DiskFile source = disk.open(path, Disk.Mode.READ)) {
            source.read(in, 0);
        }
        int checksumIndex = in.capacity() - Integer.BYTES;
        if (in.hasRemaining()
                || in.getInt(checksumIndex) != Checksums.computeCrc32c(in, 0, checksumIndex)
                || in.flip().getLong() != storageId) {
            return Optional.empty();
        }
        long[] values = new long[valueCount];
        in.asLongBuffer().get(values);
        return Optional.of(values);
    }

    void write(long... values) throws IOException {
        ByteBuffer out = allocateBuffer(values.length).putLong(storageId);
        for (long value : values) {
            out.putLong(value);
        }
        out.putInt(Checksums.computeCrc32c(out, 0, out.position()));
        if (file == null) {
            file = disk.open(path, disk.exists(path) ? Disk.Mode.WRITE : Disk.Mode.CREATE);
        }
        file.write(out.flip(), 0);
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }

    private static ByteBuffer allocateBuffer(int valueCount) {
        return ByteBuffer.allocate((1 + valueCount) * Long.BYTES + Integer.BYTES);
    }
}
