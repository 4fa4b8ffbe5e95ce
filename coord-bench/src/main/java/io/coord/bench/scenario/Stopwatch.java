package io.coord.bench.scenario;

import java.time.Duration;

/** Measures elapsed time on the monotonic clock. */
record Stopwatch(long startNanos) {
    static Stopwatch start() {
        return new Stopwatch(System.nanoTime());
    }

    Duration getElapsed() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    boolean isWithin(Duration limit) {
        return getElapsed().compareTo(limit) < 0;
    }
}
