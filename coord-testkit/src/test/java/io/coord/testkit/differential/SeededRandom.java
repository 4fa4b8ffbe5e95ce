package io.coord.testkit.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** Seeded random choices. */
final class SeededRandom {
    private final SplittableRandom random;

    SeededRandom(long seed) {
        random = new SplittableRandom(seed);
    }

    int nextInt(int bound) {
        return random.nextInt(bound);
    }

    boolean nextBoolean(int truePercent) {
        return nextInt(100) < truePercent;
    }

    <T> T nextElement(List<T> choices) {
        return choices.get(nextInt(choices.size()));
    }

    int nextChoice(int... choices) {
        return choices[nextInt(choices.length)];
    }

    /** Returns from {@code minSize} to {@code maxSize} values, both inclusive. */
    <T> List<T> nextList(int minSize, int maxSize, Supplier<T> generator) {
        List<T> values = new ArrayList<>();
        for (int remaining = random.nextInt(minSize, maxSize + 1); remaining > 0; remaining--) {
            values.add(generator.get());
        }
        return values;
    }

    byte[] nextLetters(int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = (byte) ('a' + nextInt(26));
        }
        return bytes;
    }
}
