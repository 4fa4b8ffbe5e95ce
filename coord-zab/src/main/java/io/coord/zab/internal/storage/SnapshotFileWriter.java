package io.coord.zab.internal.storage;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.storage.Manifest.SnapshotFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes one snapshot file. Methods block, and run on the background executor. */
final class SnapshotFileWriter implements Closeable {
    /** A sync of the log may have to wait for the dirty pages of other files, so their amount is bounded. */
    private static final int SYNC_INTERVAL_BYTES = 4 * 1024 * 1024;

    private final StorageDirectories directories;
    private final FileHeader header;
    private final long zxid;
    private final Path path;
    private @Nullable RecordWriter recordWriter;
    private long syncedLength;

    SnapshotFileWriter(StorageDirectories directories, long storageId, long zxid, long salt) {
        this.directories = directories;
        this.header = new FileHeader(FileHeader.Type.SNAPSHOT, storageId, salt);
        this.zxid = zxid;
        this.path = directories.getDataDirectory().resolve(SnapshotFile.formatFileName(zxid, salt));
    }

    void start(byte[] metadata) throws IOException {
        recordWriter = RecordWriter.startFile(directories.getDisk().open(path, Disk.Mode.CREATE), header);
        byte[] encodedZxid = ByteBuffer.allocate(Long.BYTES).putLong(zxid).array();
        recordWriter.writeRecord(SnapshotReader.START_TAG, encodedZxid, metadata, 0, metadata.length);
    }

    void writeChunk(ByteBuffer chunk) throws IOException {
        RecordWriter out = Objects.requireNonNull(recordWriter);
        out.writeRecord(SnapshotReader.CHUNK_TAG, chunk);
        if (out.getPosition() - syncedLength >= SYNC_INTERVAL_BYTES) {
            flushAndSync(out);
        }
    }

    /** Completes the file and makes it durable. It has no effect until the manifest lists it. */
    SnapshotFile finish() throws IOException {
        RecordWriter out = Objects.requireNonNull(recordWriter);
        out.writeRecord(SnapshotReader.END_TAG);
        flushAndSync(out);
        out.close();
        directories.syncDirectory(directories.getDataDirectory());
        return new SnapshotFile(zxid, header.salt(), syncedLength);
    }

    /** Deletes the file, which the manifest must not list. */
    @Override
    public void close() throws IOException {
        if (recordWriter != null) {
            recordWriter.close();
            directories.getDisk().delete(path);
        }
    }

    private void flushAndSync(RecordWriter out) throws IOException {
        out.flush();
        directories.syncFile(out.getFile(), path);
        syncedLength = out.getPosition();
    }
}
