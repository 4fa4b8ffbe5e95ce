package io.coord.core.internal.encoding;

import java.util.SplittableRandom;

/** A byte hash function keyed with a secret seed, so that clients cannot choose colliding names. */
public final class SeededHash {
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private final long wordKey;
    private final long stateKey;

    public SeededHash(long seed) {
        SplittableRandom keyGenerator = new SplittableRandom(seed);
        wordKey = keyGenerator.nextLong();
        stateKey = keyGenerator.nextLong();
    }

    /** Returns a non-negative hash of {@code bytes} in the range {@code [from, to)}. */
    public int hashBytes(byte[] bytes, int from, int to) {
        return finishHash(updateHash(0, bytes, from, to));
    }

    /** Mixes the range {@code [from, to)} of {@code bytes} into {@code runningHash}, whose initial value is 0. */
    public long updateHash(long runningHash, byte[] bytes, int from, int to) {
        long state = runningHash;
        int index = from;
        for (; to - index >= Long.BYTES; index += Long.BYTES) {
            state = mixWord(state, (long) ByteWriter.LONG_HANDLE.get(bytes, index));
        }
        long tail = 1; // A sentinel bit, so that leading zero bytes affect the hash.
        for (; index < to; index++) {
            tail = (tail << Byte.SIZE) | (bytes[index] & 0xFF);
        }
        return mixWord(state, tail);
    }

    /** Reduces {@code runningHash} to a non-negative int. */
    public static int finishHash(long runningHash) {
        return (int) ((runningHash * GOLDEN_RATIO) >>> 33);
    }

    private long mixWord(long state, long word) {
        long left = word ^ wordKey;
        long right = state ^ stateKey;
        return (left * right) ^ Math.multiplyHigh(left, right);
    }
}
