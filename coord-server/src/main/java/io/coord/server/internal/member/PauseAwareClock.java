package io.coord.server.internal.member;

import java.util.function.LongSupplier;

/**
 * Measures the time in which the member was running. A JVM pause adds at most {@code maxStepMillis}, because clients
 * could not touch their sessions during it. Only {@link #advance} moves it faster than real time.
 */
final class PauseAwareClock {
    private final LongSupplier monotonicMillis;
    private final long maxStepMillis;
    private long lastReadingMillis;
    private long elapsedMillis;

    /** Creates a clock that must be read at least every {@code maxStepMillis} to keep up with real time. */
    PauseAwareClock(LongSupplier monotonicMillis, long maxStepMillis) {
        this.monotonicMillis = monotonicMillis;
        this.maxStepMillis = maxStepMillis;
        this.lastReadingMillis = monotonicMillis.getAsLong();
    }

    void advance(long millis) {
        elapsedMillis += millis;
    }

    long getElapsedMillis() {
        long readingMillis = monotonicMillis.getAsLong();
        elapsedMillis += Math.min(readingMillis - lastReadingMillis, maxStepMillis);
        lastReadingMillis = readingMillis;
        return elapsedMillis;
    }
}
