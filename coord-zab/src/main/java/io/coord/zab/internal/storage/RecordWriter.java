package io.coord.zab.internal.storage;

import io.coord.zab.internal.disk.DiskFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Writes a file of records through one reused direct buffer. Closing it discards unflushed bytes. */
final class RecordWriter implements Closeable {
    private static final int INITIAL_BUFFER_BYTES = 4 * 1024;
    private static final int MAX_BUFFER_BYTES = 1024 * 1024;
    private static final byte[] EMPTY_BYTES = {};

    private final DiskFile file;
    private final RecordHeaderCodec headerCodec;
    private ByteBuffer buffer = ByteBuffer.allocateDirect(INITIAL_BUFFER_BYTES);
    private long flushedOffset;

    /** Writes to {@code file} from {@code position} on, and takes ownership of it. */
    RecordWriter(DiskFile file, long salt, long position) {
        this.file = file;
        this.headerCodec = new RecordHeaderCodec(salt);
        this.flushedOffset = position;
    }

    /** Returns a writer at offset 0 of {@code file}, with {@code header} already buffered. */
    static RecordWriter startFile(DiskFile file, FileHeader header) {
        RecordWriter writer = new RecordWriter(file, header.salt(), 0);
        writer.buffer.put(header.encode());
        return writer;
    }

    DiskFile getFile() {
        return file;
    }

    /** Returns the offset of the next record. */
    long getPosition() {
        return flushedOffset + buffer.position();
    }

    void writeRecord(long tag) throws IOException {
        writeRecord(tag, EMPTY_BYTES, EMPTY_BYTES, 0, 0);
    }

    /** Writes the remaining bytes of {@code body} as a record, without changing its position. */
    void writeRecord(long tag, ByteBuffer body) throws IOException {
        if (body.hasArray()) {
            writeRecord(tag, EMPTY_BYTES, body.array(), body.arrayOffset() + body.position(), body.remaining());
        } else {
            byte[] copy = new byte[body.remaining()];
            body.get(body.position(), copy);
            writeRecord(tag, EMPTY_BYTES, copy, 0, copy.length);
        }
    }

    /** Writes a record whose body is {@code prefix} followed by a slice of {@code array}. */
    void writeRecord(long tag, byte[] prefix, byte[] array, int fromIndex, int length) throws IOException {
        writeRecord(
                tag,
                prefix,
                array,
                fromIndex,
                length,
                headerCodec.computeBodyChecksum(prefix, array, fromIndex, length));
    }

    /** Writes such a record with the checksum that its body already has. */
    void writeRecord(long tag, byte[] prefix, byte[] array, int fromIndex, int length, int bodyChecksum)
            throws IOException {
        if (length > RecordHeaderCodec.MAX_BODY_BYTES - prefix.length) {
            throw new IllegalArgumentException("Record body of " + ((long) prefix.length + length)
                    + " bytes exceeds the maximum of " + RecordHeaderCodec.MAX_BODY_BYTES);
        }
        int bodyLength = prefix.length + length;
        ensureWritable(RecordHeaderCodec.HEADER_BYTES + bodyLength);
        headerCodec.writeHeader(buffer, getPosition(), bodyLength, tag, bodyChecksum);
        writeBytes(prefix, 0, prefix.length);
        writeBytes(array, fromIndex, length);
    }

    void flush() throws IOException {
        int length = buffer.position();
        if (length > 0) {
            file.write(buffer.flip(), flushedOffset);
            buffer.clear();
            flushedOffset += length;
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    /**
     * Grows or flushes the buffer. It starts small, so that the many members of a test suite use little direct memory.
     */
    private void ensureWritable(int requiredBytes) throws IOException {
        if (requiredBytes > buffer.remaining() && buffer.capacity() < MAX_BUFFER_BYTES) {
            long capacity = Math.min(2L * (buffer.position() + requiredBytes), MAX_BUFFER_BYTES);
            buffer = ByteBuffer.allocateDirect((int) capacity).put(buffer.flip());
        }
        if (buffer.remaining() < RecordHeaderCodec.HEADER_BYTES) {
            flush();
        }
    }

    private void writeBytes(byte[] array, int fromIndex, int length) throws IOException {
        int writtenBytes = 0;
        while (writtenBytes < length) {
            if (!buffer.hasRemaining()) {
                flush();
            }
            int chunkLength = Math.min(length - writtenBytes, buffer.remaining());
            buffer.put(array, fromIndex + writtenBytes, chunkLength);
            writtenBytes += chunkLength;
        }
    }
}
