package io.coord.zab.internal.storage;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.disk.DiskFile;
import io.coord.zab.internal.log.EntryBatch;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;

/** Appends to the active segment. */
final class SegmentWriter implements Closeable {
    /** After a larger write, preallocation costs more time than it saves. */
    private static final int MAX_PREALLOCATING_WRITE_BYTES = 16 * 1024;

    private static final int MAX_PREALLOCATION_BYTES = 1024 * 1024;
    private static final int ZERO_BLOCK_BYTES = 64 * 1024;

    private final StorageDirectories directories;
    private final Segment segment;
    private final RecordWriter recordWriter;
    private final ByteBuffer batchHeader = ByteBuffer.allocate(EntryBatch.HEADER_BYTES);
    private ByteBuffer zeros = ByteBuffer.allocate(0);
    private long writtenLength;
    private boolean hasAppended;

    private SegmentWriter(StorageDirectories directories, Segment segment, RecordWriter recordWriter) {
        this.directories = directories;
        this.segment = segment;
        this.recordWriter = recordWriter;
        this.writtenLength = segment.getLength();
    }

    /**
     * Durably creates the file of an empty segment. With the new salt, the old records of a recycled file are invalid.
     */
    static SegmentWriter create(StorageDirectories directories, Segment segment) throws IOException {
        Disk disk = directories.getDisk();
        Path recycledFile = directories.pollRecycledSegment();
        DiskFile file = recycledFile == null
                ? disk.open(segment.getPath(), Disk.Mode.CREATE)
                : disk.open(recycledFile, Disk.Mode.WRITE);
        RecordWriter recordWriter = RecordWriter.startFile(file, segment.getHeader());
        try {
            recordWriter.flush();
            directories.syncFile(file, segment.getPath());
            if (recycledFile != null) {
                disk.rename(recycledFile, segment.getPath());
            }
            directories.syncDirectory(directories.getLogDirectory());
            return new SegmentWriter(directories, segment, recordWriter);
        } catch (IOException | RuntimeException e) {
            recordWriter.close();
            throw e;
        }
    }

    /**
     * Reopens a recovered segment: truncates it after its last record, and makes the records durable. Those after
     * {@code syncedLength} are rewritten, because after a failed sync they can be readable without being on disk.
     */
    static SegmentWriter resume(StorageDirectories directories, Segment segment, long syncedLength) throws IOException {
        Disk disk = directories.getDisk();
        RecordWriter recordWriter = new RecordWriter(
                disk.open(segment.getPath(), Disk.Mode.WRITE),
                segment.getHeader().salt(),
                syncedLength);
        try (RecordReader tailReader = RecordReader.open(disk, segment.getPath(), segment.getHeader())) {
            tailReader.seek(syncedLength);
            while (tailReader.getPosition() < segment.getLength()) {
                ByteBuffer body = tailReader.readRecord();
                recordWriter.writeRecord(tailReader.getTag(), body);
            }
            recordWriter.flush();
            recordWriter.getFile().truncate(segment.getLength());
            directories.syncFile(recordWriter.getFile(), segment.getPath());
            return new SegmentWriter(directories, segment, recordWriter);
        } catch (IOException | RuntimeException e) {
            recordWriter.close();
            throw e;
        }
    }

    Segment getSegment() {
        return segment;
    }

    /** Writes batches, which become part of the segment at the next {@link #sync}. */
    void writeBatches(List<EntryBatch> batches) throws IOException {
        for (EntryBatch batch : batches) {
            segment.indexBatch(batch, recordWriter.getPosition());
            batch.writeHeader(batchHeader.clear());
            recordWriter.writeRecord(
                    segment.getLength(),
                    batchHeader.array(),
                    batch.getArray(),
                    batch.getPayloadOffset(),
                    batch.getPayloadLength(),
                    batch.getChecksum());
        }
        recordWriter.flush();
        hasAppended = true;
        long endOffset = recordWriter.getPosition();
        if (endOffset > writtenLength) {
            writtenLength = endOffset;
            if (directories.getConfig().fsync() && endOffset - segment.getLength() <= MAX_PREALLOCATING_WRITE_BYTES) {
                preallocate();
            }
        }
    }

    void sync() throws IOException {
        directories.syncFile(recordWriter.getFile(), segment.getPath());
        segment.setLength(recordWriter.getPosition());
    }

    /**
     * Records that the last append was synced, so that its corruption is not mistaken for a torn write. Must be the
     * last write. The marker needs no sync: without it, the file is as a crash would have left it.
     */
    void writeSyncMarker() throws IOException {
        if (hasAppended) {
            recordWriter.writeRecord(segment.getLength());
            recordWriter.flush();
        }
    }

    @Override
    public void close() throws IOException {
        recordWriter.close();
    }

    /**
     * Extends the file with zeros. A sync that extends a file must also commit the file system's journal, so large
     * increments are faster. The increments start small, which keeps a new log small. In a recycled file, the zeros
     * avoid reading old pages into the page cache.
     */
    private void preallocate() throws IOException {
        long targetLength = Math.min(
                writtenLength + Math.min(writtenLength, MAX_PREALLOCATION_BYTES), directories.getSegmentBytes());
        while (writtenLength < targetLength) {
            int length = (int) Math.min(targetLength - writtenLength, ZERO_BLOCK_BYTES);
            if (zeros.capacity() < length) {
                zeros = ByteBuffer.allocate(length);
            }
            recordWriter.getFile().write(zeros.clear().limit(length), writtenLength);
            writtenLength += length;
        }
    }
}
