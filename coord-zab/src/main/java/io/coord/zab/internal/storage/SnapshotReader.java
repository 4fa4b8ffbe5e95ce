package io.coord.zab.internal.storage;

import io.coord.zab.internal.disk.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A read-only iterator over the chunks of one snapshot file. */
final class SnapshotReader implements Closeable {
    /** The tag of the first record, which holds the zxid and the metadata. */
    static final long START_TAG = 1;

    /** The tag of a record that holds one chunk. */
    static final long CHUNK_TAG = 2;

    /** The tag of the empty record that ends the snapshot. */
    static final long END_TAG = 3;

    private final RecordReader recordReader;
    private final long zxid;
    private final byte[] metadata;
    private boolean endOfSnapshot;

    /** Takes ownership of {@code recordReader}, and closes it if this constructor throws. */
    SnapshotReader(RecordReader recordReader) throws IOException {
        this.recordReader = recordReader;
        try {
            ByteBuffer startRecord = recordReader.readRecord();
            if (recordReader.getTag() != START_TAG || startRecord.remaining() < Long.BYTES) {
                throw recordReader.createCorruptionException(
                        FileHeader.BYTES,
                        "invalid snapshot start record: tag=" + recordReader.getTag() + ", length="
                                + startRecord.remaining());
            }
            this.zxid = startRecord.getLong();
            this.metadata = new byte[startRecord.remaining()];
            startRecord.get(metadata);
        } catch (IOException | RuntimeException e) {
            recordReader.close();
            throw e;
        }
    }

    /**
     * Opens a snapshot file without its {@link Manifest}.
     *
     * @throws CorruptionException if the file is missing, or its header or first record is invalid
     */
    static SnapshotReader open(Disk disk, Path file) throws IOException {
        return new SnapshotReader(RecordReader.open(disk, file, FileHeader.Type.SNAPSHOT));
    }

    long getZxid() {
        return zxid;
    }

    byte[] getMetadata() {
        return metadata.clone();
    }

    /**
     * Returns the next chunk, which is valid only until the next call, or null after the last.
     *
     * @throws CorruptionException if the chunk is invalid or the file is truncated
     */
    @Nullable
    ByteBuffer readChunk() throws IOException {
        if (endOfSnapshot) {
            return null;
        }
        long offset = recordReader.getPosition();
        ByteBuffer body = recordReader.readRecord();
        if (recordReader.getTag() == CHUNK_TAG) {
            return body;
        }
        if (recordReader.getTag() != END_TAG) {
            throw recordReader.createCorruptionException(
                    offset, "unknown snapshot record tag " + recordReader.getTag());
        }
        endOfSnapshot = true;
        return null;
    }

    @Override
    public void close() throws IOException {
        recordReader.close();
    }
}
