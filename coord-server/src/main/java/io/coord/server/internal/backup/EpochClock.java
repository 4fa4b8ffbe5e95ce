package io.coord.server.internal.backup;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.Instant;

/**
 * Derives a restored ensemble's epoch from the wall clock, as the seconds since {@link #ORIGIN}. The clock is all that
 * outlasts the ensemble's disks, and it outruns any ensemble that holds fewer than one election a second.
 */
final class EpochClock {
    private static final Instant ORIGIN = Instant.parse("2026-01-01T00:00:00Z");
    private static final Duration MAX_WAIT = Duration.ofMinutes(1);

    private EpochClock() {}

    static long getCurrentEpoch() {
        return Duration.between(ORIGIN, Instant.now()).toSeconds();
    }

    /** Returns true if the clock has reached {@code epoch}, or soon will. */
    static boolean isWithinReach(long epoch) {
        return epoch <= getCurrentEpoch() + MAX_WAIT.toSeconds();
    }

    /** Blocks until the clock has reached {@code epoch}. */
    static void awaitEpoch(long epoch) throws IOException {
        try {
            Thread.sleep(Duration.between(Instant.now(), ORIGIN.plusSeconds(epoch)));
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for epoch " + epoch);
        }
    }
}
