package io.coord.server.internal.migration;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.zip.Adler32;
import org.jspecify.annotations.Nullable;

/**
 * Reads the records of one ZooKeeper transaction log. Each has a checksum, a length, a payload and an end byte. Zero
 * padding may follow the last.
 */
final class TxnLogReader implements Closeable {
    /** "ZKLG" in ASCII. */
    private static final int MAGIC = 0x5A4B4C47;

    private static final int FILE_HEADER_BYTES = 16;
    private static final int RECORD_HEADER_BYTES = Long.BYTES + Integer.BYTES;
    private static final byte END_OF_RECORD = 0x42;
    /** Several times the largest record that ZooKeeper writes by default. */
    private static final int SEARCH_BYTES = 8 << 20;

    private final Path file;
    private final FileChannel channel;
    private final InputStream in;
    private final Adler32 checksum = new Adler32();
    private long offset;

    TxnLogReader(Path file) throws IOException {
        this.file = file;
        channel = FileChannel.open(file);
        in = new BufferedInputStream(Channels.newInputStream(channel), 64 * 1024);
    }

    /** Returns the next payload, or null at the end of the log. A torn last record counts as the end. */
    byte @Nullable [] readNextPayload() throws IOException {
        if (offset == 0 && !readFileHeader()) {
            return verifyEndOfLog();
        }
        ByteBuffer recordHeader = ByteBuffer.wrap(in.readNBytes(RECORD_HEADER_BYTES));
        int length = recordHeader.limit() < RECORD_HEADER_BYTES ? 0 : recordHeader.getInt(Long.BYTES);
        if (length <= 0) {
            return verifyEndOfLog();
        }
        byte[] payload = in.readNBytes(length);
        if (in.read() != END_OF_RECORD) {
            return verifyEndOfLog();
        }
        if (recordHeader.getLong() != computeChecksum(payload, 0, length)) {
            throw createCorruptionException("record checksum mismatch");
        }
        offset += RECORD_HEADER_BYTES + length + 1;
        return payload;
    }

    IOException createCorruptionException(String problem) {
        return new IOException(file + " is corrupt at offset " + offset + ": " + problem);
    }

    @Override
    public void close() throws IOException {
        in.close();
    }

    /** Reads the file header. Returns false if the file was created but never written. */
    private boolean readFileHeader() throws IOException {
        ByteBuffer header = ByteBuffer.wrap(in.readNBytes(FILE_HEADER_BYTES));
        if (header.limit() < FILE_HEADER_BYTES || header.getInt(0) == 0) {
            return false;
        }
        if (header.getInt(0) != MAGIC) {
            throw createCorruptionException("wrong magic number for a transaction log");
        }
        offset = FILE_HEADER_BYTES;
        return true;
    }

    /**
     * Returns null, or throws if valid records follow. ZooKeeper treats an invalid length or end byte as the end of the
     * file, and would drop those records.
     */
    private byte @Nullable [] verifyEndOfLog() throws IOException {
        ByteBuffer tail = ByteBuffer.wrap(
                Channels.newInputStream(channel.position(offset)).readNBytes(SEARCH_BYTES));
        for (int position = 0; position + RECORD_HEADER_BYTES < tail.limit(); position++) {
            if (isValidRecord(tail, position)) {
                throw createCorruptionException("valid records follow an invalid record");
            }
        }
        return null;
    }

    private boolean isValidRecord(ByteBuffer bytes, int position) {
        int length = bytes.getInt(position + Long.BYTES);
        int payloadOffset = position + RECORD_HEADER_BYTES;
        return length > 0
                && length < bytes.limit() - payloadOffset
                && bytes.getInt(position) == 0
                && bytes.get(payloadOffset + length) == END_OF_RECORD
                && bytes.getLong(position)
                        == computeChecksum(bytes.array(), bytes.arrayOffset() + payloadOffset, length);
    }

    private long computeChecksum(byte[] bytes, int start, int length) {
        checksum.reset();
        checksum.update(bytes, start, length);
        return checksum.getValue();
    }
}
