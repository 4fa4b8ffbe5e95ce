package io.coord.core.internal.command;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Znode data as a view of a caller-owned array. A null slice is distinct from an empty one. */
public record ByteSlice(byte[] array, int offset, int length) {
    public ByteSlice {
        Objects.checkFromIndexSize(offset, length, array.length);
    }

    /** Wraps all of {@code array} without copying. Returns null if {@code array} is null. */
    public static @Nullable ByteSlice of(byte @Nullable [] array) {
        return array == null ? null : new ByteSlice(array, 0, array.length);
    }

    /** Returns a copy of the bytes. */
    public byte[] toByteArray() {
        return Arrays.copyOfRange(array, offset, offset + length);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ByteSlice slice
                && Arrays.equals(
                        array, offset, offset + length, slice.array, slice.offset, slice.offset + slice.length);
    }

    @Override
    public int hashCode() {
        return ByteBuffer.wrap(array, offset, length).hashCode();
    }

    @Override
    public String toString() {
        return "ByteSlice[" + length + " bytes]";
    }
}
