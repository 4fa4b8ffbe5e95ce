package io.coord.core.internal.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decodes the output of a {@link ByteWriter}. Every length is validated against the remaining bytes. */
public final class ByteReader {
    private final byte[] array;
    private final int limit;
    private int position;

    public ByteReader(byte[] array, int offset, int length) {
        this.array = array;
        this.position = Objects.checkFromIndexSize(offset, length, array.length);
        this.limit = offset + length;
    }

    public byte[] array() {
        return array;
    }

    public boolean hasRemaining() {
        return position < limit;
    }

    /** Skips {@code count} bytes and returns the index of the first in {@link #array}. */
    public int skip(int count) throws DecodeException {
        if (count < 0 || count > limit - position) {
            throw new DecodeException(
                    "field length " + count + " is out of range: " + (limit - position) + " bytes remain");
        }
        int start = position;
        position += count;
        return start;
    }

    public int readByte() throws DecodeException {
        return array[skip(1)];
    }

    public boolean readBoolean() throws DecodeException {
        return readByte() != 0;
    }

    public long readLong() throws DecodeException {
        return (long) ByteWriter.LONG_HANDLE.get(array, skip(Long.BYTES));
    }

    public long readVarLong() throws DecodeException {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int nextByte = readByte();
            value |= (nextByte & 0x7FL) << shift;
            if (nextByte >= 0) {
                return value;
            }
        }
        throw new DecodeException("varint exceeds 64 bits");
    }

    public int readVarInt() throws DecodeException {
        long value = readVarLong();
        if (value >>> Integer.SIZE != 0) {
            throw new DecodeException("varint " + Long.toUnsignedString(value) + " exceeds 32 bits");
        }
        return (int) value - 1;
    }

    /** Reads the element count of a list whose elements each occupy at least one byte. */
    public int readCount() throws DecodeException {
        int count = readVarInt();
        if (count < 0 || count > limit - position) {
            throw new DecodeException(
                    "element count " + count + " is out of range: " + (limit - position) + " bytes remain");
        }
        return count;
    }

    public byte[] readBytes() throws DecodeException {
        return copyBytes(readVarInt());
    }

    public byte @Nullable [] readNullableBytes() throws DecodeException {
        int count = readVarInt();
        return count == -1 ? null : copyBytes(count);
    }

    /** Reads a string. Rejects malformed UTF-8, because its replacement may differ between Java versions. */
    public String readString() throws DecodeException {
        byte[] bytes = readBytes();
        String text = new String(bytes, UTF_8);
        if (text.indexOf(0xFFFD) >= 0 && !Arrays.equals(bytes, text.getBytes(UTF_8))) {
            throw new DecodeException("string of " + bytes.length + " bytes is not valid UTF-8");
        }
        return text;
    }

    private byte[] copyBytes(int count) throws DecodeException {
        int start = skip(count);
        return Arrays.copyOfRange(array, start, start + count);
    }
}
