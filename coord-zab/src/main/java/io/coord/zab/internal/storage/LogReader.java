package io.coord.zab.internal.storage;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.log.EntryBatch;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A read-only iterator over the batches of one log file.
 *
 * <p>The tag of a log record is the synced length of the file at the time that the record was written. A record with an
 * empty body carries only that tag.
 */
public final class LogReader implements Closeable {
    private final RecordReader recordReader;
    private final long endOffset;
    private long syncedLength;
    private long batchOffset;

    /** Reads up to {@code endOffset} at most, from a file that must be valid up to {@code syncedLength}. */
    LogReader(RecordReader recordReader, long syncedLength, long endOffset) {
        this.recordReader = recordReader;
        this.syncedLength = syncedLength;
        this.endOffset = endOffset;
    }

    /**
     * Opens a log file without its {@link Manifest}, so the result may include batches that were later truncated.
     *
     * @throws CorruptionException if the file is missing or its header is invalid
     */
    public static LogReader open(Disk disk, Path file) throws IOException {
        return new LogReader(RecordReader.open(disk, file, FileHeader.Type.LOG), FileHeader.BYTES, Long.MAX_VALUE);
    }

    /**
     * Returns the next batch, or null at the end of the file or at a torn write. The batch's bytes are valid only until
     * the next call: {@linkplain EntryBatch#copy copy} it to retain it.
     *
     * @throws CorruptionException if a record that is known to have been synced is invalid
     */
    public @Nullable EntryBatch readBatch() throws IOException {
        while (recordReader.getPosition() < endOffset) {
            long offset = recordReader.getPosition();
            ByteBuffer body = recordReader.tryReadRecord();
            if (body == null) {
                if (offset < syncedLength || recordReader.hasLaterTagAbove(offset)) {
                    throw recordReader.createInvalidRecordException();
                }
                return null;
            }
            if (recordReader.getTag() > offset) {
                throw recordReader.createCorruptionException(
                        offset, "record has syncedLength=" + recordReader.getTag() + ", which exceeds its own offset");
            }
            syncedLength = Math.max(syncedLength, recordReader.getTag());
            if (body.hasRemaining()) {
                batchOffset = offset;
                return decodeBatch(body);
            }
        }
        return null;
    }

    /** Returns the offset of the record of the last batch read. */
    long getBatchOffset() {
        return batchOffset;
    }

    /** Returns the offset after the last record read. */
    public long getPosition() {
        return recordReader.getPosition();
    }

    /** Returns the length of the file that is known to have been synced, given the records read so far. */
    long getSyncedLength() {
        return syncedLength;
    }

    @Override
    public void close() throws IOException {
        recordReader.close();
    }

    private EntryBatch decodeBatch(ByteBuffer body) throws CorruptionException {
        EntryBatch batch;
        try {
            batch = EntryBatch.decodeVerified(
                    body.array(), body.arrayOffset(), body.remaining(), recordReader.getBodyChecksum());
        } catch (IllegalArgumentException e) {
            throw recordReader.createCorruptionException(batchOffset, String.valueOf(e.getMessage()));
        }
        if (batch.getEncodedLength() != body.remaining()) {
            throw recordReader.createCorruptionException(
                    batchOffset,
                    "batch length " + batch.getEncodedLength() + " differs from record length " + body.remaining());
        }
        return batch;
    }
}
