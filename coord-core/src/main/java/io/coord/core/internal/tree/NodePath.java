package io.coord.core.internal.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A path as the UTF-8 bytes that a client sent. It is not necessarily valid: see {@link #isValid}. */
public final class NodePath {
    public static final NodePath ROOT = of("/");

    private final byte[] bytes;

    private NodePath(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Wraps {@code bytes} without copying. The caller must not modify the array afterwards. */
    public static NodePath of(byte[] bytes) {
        return new NodePath(bytes);
    }

    public static NodePath of(String path) {
        return new NodePath(path.getBytes(UTF_8));
    }

    /** Returns the internal array. Do not modify it. */
    public byte[] getBytes() {
        return bytes;
    }

    /** Returns true if this is a valid znode path. */
    public boolean isValid() {
        if (bytes.length == 0 || bytes[0] != '/') {
            return false;
        }
        if (bytes.length == 1) {
            return true;
        }
        for (int from = 1; from <= bytes.length; ) {
            int to = PathSegments.findSegmentEnd(bytes, from, bytes.length);
            if (!PathSegments.isValid(bytes, from, to)) {
                return false;
            }
            from = to + 1;
        }
        return true;
    }

    public boolean containsNul() {
        for (byte b : bytes) {
            if (b == 0) {
                return true;
            }
        }
        return false;
    }

    /** Returns the index of the last slash, or -1 if there is none. */
    public int lastIndexOfSlash() {
        int index = bytes.length - 1;
        while (index >= 0 && bytes[index] != '/') {
            index--;
        }
        return index;
    }

    /** Returns the prefix before the last slash, or the root if that prefix is empty or there is no slash. */
    public NodePath getParent() {
        int lastSlashIndex = lastIndexOfSlash();
        return lastSlashIndex <= 0 ? ROOT : new NodePath(Arrays.copyOf(bytes, lastSlashIndex));
    }

    /** Compares bytes rather than segments, so {@code /ab} starts with {@code /a}. */
    public boolean startsWith(NodePath prefix) {
        int length = prefix.bytes.length;
        return length <= bytes.length && Arrays.equals(bytes, 0, length, prefix.bytes, 0, length);
    }

    /** Returns this path with {@code sequence} appended in the format {@code %010d}. */
    public NodePath withSequence(int sequence) {
        int width = sequence <= -1_000_000_000 ? 11 : 10;
        byte[] sequentialPath = Arrays.copyOf(bytes, bytes.length + width);
        long remainingDigits = Math.abs((long) sequence);
        for (int i = sequentialPath.length - 1; i >= bytes.length; i--) {
            sequentialPath[i] = (byte) ('0' + remainingDigits % 10);
            remainingDigits /= 10;
        }
        if (sequence < 0) {
            sequentialPath[bytes.length] = '-';
        }
        return new NodePath(sequentialPath);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof NodePath path && Arrays.equals(bytes, path.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    @Override
    public String toString() {
        return new String(bytes, UTF_8);
    }
}
