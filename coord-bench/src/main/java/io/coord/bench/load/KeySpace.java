package io.coord.bench.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Numbered paths of equal length, so that one encoded request can be reused for all of them. Each {@code #} in the
 * pattern is a digit of the key: key 1234 of {@code /t##/p##} is {@code /t12/p34}.
 */
public final class KeySpace {
    private final String pattern;
    private final int keyCount;
    private final int[] digitOffsets;

    private KeySpace(String pattern, int keyCount) {
        this.pattern = pattern;
        this.keyCount = keyCount;
        this.digitOffsets = IntStream.range(0, pattern.length())
                .filter(i -> pattern.charAt(i) == '#')
                .toArray();
    }

    /**
     * Returns the first {@code keyCount} paths of {@code pattern}, repeating its first {@code #} if more digits are
     * needed.
     */
    public static KeySpace of(String pattern, int keyCount) {
        if (!pattern.matches("(/[\\w#:@=+-][\\w#:@=+.-]*)+")) {
            throw new IllegalArgumentException(
                    "pattern must be an absolute path of letters, digits and #_:@=+.-, but is " + pattern);
        }
        KeySpace keys = new KeySpace(pattern, keyCount);
        if (Math.pow(10, keys.digitOffsets.length) >= keyCount) {
            return keys;
        }
        if (keys.digitOffsets.length == 0) {
            throw new IllegalArgumentException(
                    "pattern " + pattern + " must contain # to generate " + keyCount + " paths");
        }
        return of(pattern.replaceFirst("#", "##"), keyCount);
    }

    /** Returns a key space that contains only {@code path}. */
    public static KeySpace single(String path) {
        return of(path, 1);
    }

    public String getPattern() {
        return pattern;
    }

    public int getKeyCount() {
        return keyCount;
    }

    public String getPath(int key) {
        byte[] path = pattern.getBytes(US_ASCII);
        writeDigits(key, path, 0);
        return new String(path, US_ASCII);
    }

    /** Returns one key space per tree level: the ancestors from the top down, then this key space. */
    public List<KeySpace> getLevels() {
        List<KeySpace> levels = new ArrayList<>();
        for (int end = pattern.indexOf('/', 1); end > 0; end = pattern.indexOf('/', end + 1)) {
            long digitsBelow =
                    pattern.substring(end).chars().filter(c -> c == '#').count();
            levels.add(new KeySpace(
                    pattern.substring(0, end), (int) Math.ceil(keyCount / Math.pow(10, (double) digitsBelow))));
        }
        levels.add(this);
        return levels;
    }

    /** Returns the number of keys plus the number of their ancestors. */
    public long getNodeCount() {
        return getLevels().stream().mapToLong(KeySpace::getKeyCount).sum();
    }

    /** Writes the digits of {@code key} into the path that starts at {@code offset} in {@code bytes}. */
    void writeDigits(int key, byte[] bytes, int offset) {
        int remaining = key;
        for (int i = digitOffsets.length - 1; i >= 0; i--) {
            bytes[offset + digitOffsets[i]] = (byte) ('0' + remaining % 10);
            remaining /= 10;
        }
    }
}
