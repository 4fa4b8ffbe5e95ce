package io.coord.core.internal.tree;

/** Splits and validates path segments, operating on their UTF-8 bytes. */
public final class PathSegments {
    private PathSegments() {}

    /** Returns the index of the first slash at or after {@code from}, or {@code limit} if there is none. */
    public static int findSegmentEnd(byte[] path, int from, int limit) {
        int index = from;
        while (index < limit && path[index] != '/') {
            index++;
        }
        return index;
    }

    /** Returns true if the range {@code [from, to)} of {@code bytes} is a valid znode name. */
    public static boolean isValid(byte[] bytes, int from, int to) {
        int length = to - from;
        if (length == 0 || (length <= 2 && bytes[from] == '.' && bytes[to - 1] == '.')) {
            return false;
        }
        for (int i = from; i < to; ) {
            int width = getValidCharacterWidth(bytes, i, to);
            if (width == 0) {
                return false;
            }
            i += width;
        }
        return true;
    }

    /** Returns the byte length of the character at {@code index}, or 0 if it is malformed or forbidden. */
    private static int getValidCharacterWidth(byte[] bytes, int index, int to) {
        int leadByte = bytes[index] & 0xFF;
        if (leadByte < 0x80) {
            return leadByte >= 0x20 && leadByte != 0x7F && leadByte != '/' ? 1 : 0;
        }
        int width = (leadByte & 0xF0) == 0xE0 ? 3 : 2;
        if (leadByte < 0xC0 || leadByte >= 0xF0 || width > to - index) {
            return 0;
        }
        int codePoint = leadByte & 0x1F;
        for (int i = index + 1; i < index + width; i++) {
            if ((bytes[i] & 0xC0) != 0x80) {
                return 0;
            }
            codePoint = (codePoint << 6) | (bytes[i] & 0x3F);
        }
        int minCodePoint = width == 2 ? 0xA0 : 0x800;
        boolean reserved = (codePoint >= 0xD800 && codePoint <= 0xF8FF) || codePoint >= 0xFFF0;
        return codePoint >= minCodePoint && !reserved ? width : 0;
    }
}
