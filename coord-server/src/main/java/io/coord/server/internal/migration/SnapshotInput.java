package io.coord.server.internal.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.Adler32;
import org.jspecify.annotations.Nullable;

/**
 * Reads the fields of a ZooKeeper snapshot and verifies its seals (a checksum and an end marker). The checksum is
 * updated per buffer, not per field.
 */
final class SnapshotInput {
    private static final int BUFFER_BYTES = 64 * 1024;

    private final InputStream in;
    private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES).limit(0);
    private final Adler32 checksum = new Adler32();
    private int checksumPosition;

    SnapshotInput(InputStream in) {
        this.in = in;
    }

    int readInt() throws IOException {
        return requireBytes(Integer.BYTES).getInt();
    }

    long readLong() throws IOException {
        return requireBytes(Long.BYTES).getLong();
    }

    /**
     * Reads a length-prefixed array. The array grows with the bytes actually read, so a corrupt length cannot force a
     * large allocation.
     */
    byte @Nullable [] readBytes() throws IOException {
        int length = readInt();
        if (length < 0) {
            return null;
        }
        byte[] bytes = new byte[Math.min(length, BUFFER_BYTES)];
        for (int copiedBytes = 0; copiedBytes < length; ) {
            if (copiedBytes == bytes.length) {
                bytes = Arrays.copyOf(bytes, (int) Math.min(length, 2L * copiedBytes));
            }
            int chunkBytes = Math.min(bytes.length - copiedBytes, BUFFER_BYTES);
            requireBytes(chunkBytes).get(bytes, copiedBytes, chunkBytes);
            copiedBytes += chunkBytes;
        }
        return bytes;
    }

    String readString() throws IOException {
        byte[] bytes = readBytes();
        return bytes == null ? "" : new String(bytes, UTF_8);
    }

    void verifySeal() throws IOException {
        updateChecksum();
        long expected = checksum.getValue();
        if (readLong() != expected || !readString().equals(SnapshotParser.END_MARKER)) {
            throw new IOException("checksum mismatch");
        }
    }

    /** Returns the number of unread bytes, capped at the buffer size. */
    int getRemainingBytes() throws IOException {
        fillBuffer();
        return buffer.remaining();
    }

    private ByteBuffer requireBytes(int byteCount) throws IOException {
        if (buffer.remaining() < byteCount && getRemainingBytes() < byteCount) {
            throw new EOFException("unexpected end of file");
        }
        return buffer;
    }

    private void fillBuffer() throws IOException {
        updateChecksum();
        buffer.compact();
        int bytesRead = in.readNBytes(buffer.array(), buffer.position(), buffer.remaining());
        buffer.limit(buffer.position() + bytesRead).position(0);
        checksumPosition = 0;
    }

    private void updateChecksum() {
        checksum.update(buffer.array(), checksumPosition, buffer.position() - checksumPosition);
        checksumPosition = buffer.position();
    }
}
