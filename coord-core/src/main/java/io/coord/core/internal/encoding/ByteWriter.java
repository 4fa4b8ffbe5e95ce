package io.coord.core.internal.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A growable output buffer. {@link ByteReader} decodes its content. */
public final class ByteWriter {
    static final VarHandle LONG_HANDLE = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private static final int MAX_VAR_LONG_BYTES = 10;

    private byte[] array;
    private int length;

    public ByteWriter(int initialCapacity) {
        array = new byte[initialCapacity];
    }

    /** Returns the backing array. The content starts at index 0. */
    public byte[] array() {
        return array;
    }

    public int length() {
        return length;
    }

    public byte[] toByteArray() {
        return Arrays.copyOf(array, length);
    }

    public void clear() {
        length = 0;
    }

    public void writeByte(int value) {
        ensureWritable(1);
        array[length++] = (byte) value;
    }

    public void writeBoolean(boolean value) {
        writeByte(value ? 1 : 0);
    }

    public void writeLong(long value) {
        ensureWritable(Long.BYTES);
        LONG_HANDLE.set(array, length, value);
        length += Long.BYTES;
    }

    /** Writes an unsigned LEB128 varint: seven bits per byte, so a negative value takes ten bytes. */
    public void writeVarLong(long value) {
        ensureWritable(MAX_VAR_LONG_BYTES);
        long remainingBits = value;
        while ((remainingBits & ~0x7FL) != 0) {
            array[length++] = (byte) (remainingBits | 0x80);
            remainingBits >>>= 7;
        }
        array[length++] = (byte) remainingBits;
    }

    /** Writes {@code value + 1} as a varint, so that values from -1 (often "none" or "any") to 126 take one byte. */
    public void writeVarInt(int value) {
        writeVarLong(Integer.toUnsignedLong(value + 1));
    }

    public void writeBytes(byte[] bytes, int offset, int count) {
        writeVarInt(count);
        ensureWritable(count);
        System.arraycopy(bytes, offset, array, length, count);
        length += count;
    }

    /** Writes a length-prefixed array. Null is encoded as length -1. */
    public void writeBytes(byte @Nullable [] bytes) {
        if (bytes == null) {
            writeVarInt(-1);
        } else {
            writeBytes(bytes, 0, bytes.length);
        }
    }

    public void writeString(String text) {
        writeBytes(text.getBytes(UTF_8));
    }

    private void ensureWritable(int count) {
        if (count > array.length - length) {
            array = Arrays.copyOf(array, Math.max(Math.addExact(length, count), array.length * 2));
        }
    }
}
