package io.coord.bench.load;

import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;

/** The order in which keys are selected. Every server gets the same sequence. */
public enum KeyDistribution {
    /** Uniformly random. */
    UNIFORM,
    /** Ascending, wrapping around after the last key. */
    SEQUENTIAL,
    /** Random, with nearly a third of the accesses on the first 1% of the keys. */
    SKEWED;

    public IntSupplier createKeySupplier(KeySpace keys) {
        int keyCount = keys.getKeyCount();
        SplittableRandom random = new SplittableRandom(keyCount);
        AtomicLong nextKey = new AtomicLong();
        return switch (this) {
            case UNIFORM -> () -> random.nextInt(keyCount);
            case SEQUENTIAL -> () -> (int) (nextKey.getAndIncrement() % keyCount);
            case SKEWED -> () -> (int) (keyCount * Math.pow(random.nextDouble(), 4));
        };
    }
}
