package io.coord.zab.internal.storage;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.storage.Manifest.LogFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** One file of the log, with a sparse index of its batches. */
final class Segment {
    private static final int INDEX_INTERVAL_BYTES = 64 * 1024;

    /** A synced range of a segment. Its bytes never change, so any thread may read them. */
    record Span(Path path, FileHeader header, long startOffset, long endOffset) {
        LogReader openReader(Disk disk) throws IOException {
            RecordReader recordReader = RecordReader.open(disk, path, header);
            recordReader.seek(startOffset);
            return new LogReader(recordReader, endOffset, endOffset);
        }
    }

    private final long number;
    private final Path path;
    private final FileHeader header;
    private final long startZxid;

    /** Maps the {@code prevZxid} of each indexed batch to its file offset. */
    private final NavigableMap<Long, Long> index = new TreeMap<>();

    private long lastIndexedOffset = FileHeader.BYTES;
    private long length;

    Segment(StorageDirectories directories, long storageId, LogFile file) {
        this.number = file.number();
        this.path = directories.getLogDirectory().resolve(file.fileName());
        this.header = new FileHeader(FileHeader.Type.LOG, storageId, file.salt());
        this.startZxid = file.startZxid();
        this.length = file.length();
    }

    long getNumber() {
        return number;
    }

    Path getPath() {
        return path;
    }

    FileHeader getHeader() {
        return header;
    }

    long getStartZxid() {
        return startZxid;
    }

    /** Returns the offset at which the synced records end. */
    long getLength() {
        return length;
    }

    void setLength(long length) {
        this.length = length;
        while (lastIndexedOffset > length) {
            index.pollLastEntry();
            lastIndexedOffset =
                    index.isEmpty() ? FileHeader.BYTES : index.lastEntry().getValue();
        }
    }

    /** Indexes {@code batch} if an index interval has passed. Must be called for each batch in order. */
    void indexBatch(EntryBatch batch, long offset) {
        if (offset - lastIndexedOffset >= INDEX_INTERVAL_BYTES) {
            index.put(batch.getPrevZxid(), offset);
            lastIndexedOffset = offset;
        }
    }

    /** Returns the range of the batches that end after {@code zxid}, preceded by at most one index interval. */
    Span findSpanAfter(long zxid) {
        Map.Entry<Long, Long> floorEntry = index.floorEntry(zxid);
        return new Span(path, header, floorEntry == null ? FileHeader.BYTES : floorEntry.getValue(), length);
    }

    LogFile toManifestEntry() {
        return new LogFile(number, header.salt(), startZxid, length);
    }
}
