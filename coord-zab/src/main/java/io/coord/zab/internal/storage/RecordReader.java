package io.coord.zab.internal.storage;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.disk.DiskFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads and validates a file of records. It never allocates more than the size of the file. */
final class RecordReader implements Closeable {
    private static final int READ_AHEAD_BYTES = 64 * 1024;

    private final Path path;
    private final DiskFile file;
    private final long fileSize;
    private final FileHeader header;
    private final RecordHeaderCodec headerCodec;

    /** Holds the file's bytes from {@link #bufferStartOffset} on, up to its limit. */
    private ByteBuffer buffer = ByteBuffer.allocate(0);

    private long bufferStartOffset;
    private long position = FileHeader.BYTES;
    private long tag;
    private int bodyChecksum;

    private RecordReader(Path path, DiskFile file, FileHeader.Type type) throws IOException {
        this.path = path;
        this.file = file;
        this.fileSize = file.size();
        ByteBuffer headerBuffer = ByteBuffer.allocate(FileHeader.BYTES);
        file.read(headerBuffer, 0);
        if (headerBuffer.hasRemaining()) {
            throw new CorruptionException(
                    path,
                    0,
                    "truncated file header: " + headerBuffer.position() + " of " + FileHeader.BYTES + " bytes");
        }
        this.header = FileHeader.decode(headerBuffer.flip(), type, path);
        this.headerCodec = new RecordHeaderCodec(header.salt());
    }

    /** Opens a file of the given {@code type}, without checking its storage id or salt. */
    static RecordReader open(Disk disk, Path path, FileHeader.Type type) throws IOException {
        DiskFile file;
        try {
            file = disk.open(path, Disk.Mode.READ);
        } catch (NoSuchFileException _) {
            throw new CorruptionException(path, 0, "the file is missing");
        }
        try {
            return new RecordReader(path, file, type);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    /** Opens a file whose storage id and salt must equal those of {@code expectedHeader}. */
    static RecordReader open(Disk disk, Path path, FileHeader expectedHeader) throws IOException {
        RecordReader reader = open(disk, path, expectedHeader.type());
        if (reader.header.storageId() != expectedHeader.storageId() || reader.header.salt() != expectedHeader.salt()) {
            reader.close();
            throw new CorruptionException(
                    path, 0, "the storage id or salt in the file header differs from the manifest");
        }
        return reader;
    }

    FileHeader getHeader() {
        return header;
    }

    /** Returns the offset of the next record. */
    long getPosition() {
        return position;
    }

    void seek(long offset) {
        position = offset;
    }

    /** Returns the tag of the last record read. */
    long getTag() {
        return tag;
    }

    /** Returns the verified checksum of the last body read. */
    int getBodyChecksum() {
        return bodyChecksum;
    }

    /**
     * Returns the next record's body, which is valid until the next call. Returns null, without advancing, if there is
     * no complete and valid record.
     */
    @Nullable
    ByteBuffer tryReadRecord() throws IOException {
        if (!hasHeaderAt(position)) {
            return null;
        }
        int length = RecordHeaderCodec.readBodyLength(buffer, toBufferIndex(position));
        if (length < 0
                || length > RecordHeaderCodec.MAX_BODY_BYTES
                || !fillBuffer(position, RecordHeaderCodec.HEADER_BYTES + length)) {
            return null;
        }
        int index = toBufferIndex(position);
        if (!headerCodec.isValidBody(buffer, index)) {
            return null;
        }
        tag = RecordHeaderCodec.readTag(buffer, index);
        bodyChecksum = RecordHeaderCodec.readBodyChecksum(buffer, index);
        position += RecordHeaderCodec.HEADER_BYTES + length;
        return buffer.slice(index + RecordHeaderCodec.HEADER_BYTES, length);
    }

    /** Returns the next record's body like {@link #tryReadRecord}, but throws if there is no valid record. */
    ByteBuffer readRecord() throws IOException {
        ByteBuffer body = tryReadRecord();
        if (body == null) {
            throw createInvalidRecordException();
        }
        return body;
    }

    /** Searches the rest of the file, at every offset, for a record header whose tag is above {@code bound}. */
    boolean hasLaterTagAbove(long bound) throws IOException {
        long offset = position;
        while (fillBuffer(offset, RecordHeaderCodec.HEADER_BYTES)) {
            int index = headerCodec.findMarker(buffer, toBufferIndex(offset));
            offset = bufferStartOffset + index;
            if (headerCodec.isValidHeader(buffer, index, offset) && RecordHeaderCodec.readTag(buffer, index) > bound) {
                return true;
            }
            offset++;
        }
        return false;
    }

    CorruptionException createInvalidRecordException() {
        return createCorruptionException(position, position < fileSize ? "invalid record" : "unexpected end of file");
    }

    CorruptionException createCorruptionException(long offset, String reason) {
        return new CorruptionException(path, offset, reason);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private boolean hasHeaderAt(long offset) throws IOException {
        return fillBuffer(offset, RecordHeaderCodec.HEADER_BYTES)
                && headerCodec.isValidHeader(buffer, toBufferIndex(offset), offset);
    }

    private int toBufferIndex(long offset) {
        return (int) (offset - bufferStartOffset);
    }

    /** Reads a range of the file into the buffer. Returns false if the file ends before the range does. */
    private boolean fillBuffer(long offset, int length) throws IOException {
        long bufferEndOffset = bufferStartOffset + buffer.limit();
        if (offset >= bufferStartOffset && offset + length <= bufferEndOffset) {
            return true;
        }
        if (length > fileSize - offset) {
            return false;
        }
        buffer.position(
                offset >= bufferStartOffset && offset < bufferEndOffset ? toBufferIndex(offset) : buffer.limit());
        int readLength = (int) Math.min(length + READ_AHEAD_BYTES, fileSize - offset);
        if (readLength > buffer.capacity()) {
            int capacity = (int) Math.min(readLength + readLength / 4, fileSize - offset);
            buffer = ByteBuffer.allocate(capacity).put(buffer);
        } else {
            buffer.compact();
        }
        bufferStartOffset = offset;
        file.read(buffer.limit(readLength), offset + buffer.position());
        return buffer.flip().limit() >= length;
    }
}
