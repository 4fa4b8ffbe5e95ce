package io.coord.server.internal.client;

import io.coord.core.internal.tree.NodePath;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import java.io.IOException;
import org.apache.jute.BinaryInputArchive;
import org.apache.jute.Record;
import org.jspecify.annotations.Nullable;

/**
 * Reads the fields of one frame. The fields of node operations are decoded directly, so that a path stays the bytes
 * that the data tree compares. Other records are decoded by Jute. Every declared length is checked against the end of
 * the frame.
 */
final class FrameReader {
    private final ByteBuf buffer;
    private final int endIndex;
    private final int length;
    private int position;

    FrameReader(ByteBuf buffer, int startIndex, int length) {
        this.buffer = buffer;
        this.length = length;
        position = startIndex;
        endIndex = startIndex + length;
    }

    int getFrameLength() {
        return length;
    }

    int remaining() {
        return endIndex - position;
    }

    int readInt() throws IOException {
        return buffer.getInt(consumeBytes(Integer.BYTES));
    }

    long readLong() throws IOException {
        return buffer.getLong(consumeBytes(Long.BYTES));
    }

    boolean readBoolean() throws IOException {
        return buffer.getBoolean(consumeBytes(1));
    }

    byte @Nullable [] readBytes() throws IOException {
        int byteCount = readInt();
        if (byteCount == -1) {
            return null;
        }
        int startIndex = consumeBytes(byteCount);
        byte[] bytes = new byte[byteCount];
        buffer.getBytes(startIndex, bytes);
        return bytes;
    }

    NodePath readPath() throws IOException {
        byte[] bytes = readBytes();
        if (bytes == null) {
            throw new IOException("the path is null");
        }
        return NodePath.of(bytes);
    }

    NodePath readPathOrEmpty() throws IOException {
        byte[] bytes = readBytes();
        return NodePath.of(bytes == null ? new byte[0] : bytes);
    }

    <R extends Record> R readRecord(R record) throws IOException {
        ByteBuf remainingSlice = buffer.slice(position, remaining());
        record.deserialize(new BinaryInputArchive(new ByteBufInputStream(remainingSlice), remaining(), 0), "");
        position += remainingSlice.readerIndex();
        return record;
    }

    /** Skips the next bytes and returns true if they equal {@code expected}. */
    boolean skipIfNext(byte[] expected) {
        if (expected.length > remaining()) {
            return false;
        }
        for (int i = 0; i < expected.length; i++) {
            if (buffer.getByte(position + i) != expected[i]) {
                return false;
            }
        }
        position += expected.length;
        return true;
    }

    private int consumeBytes(int byteCount) throws IOException {
        if (byteCount < 0 || byteCount > remaining()) {
            throw new IOException(
                    "field length " + byteCount + " does not fit the " + remaining() + " bytes remaining in the frame");
        }
        position += byteCount;
        return position - byteCount;
    }
}
