package io.coord.server.internal.executor;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** The delays between the attempts of a recipe that keeps failing. Not thread-safe. */
public final class ExponentialBackoff {
    private static final Duration MIN_DELAY = Duration.ofMillis(100);
    private static final Duration MAX_DELAY = Duration.ofSeconds(10);

    private Duration lastDelay = MIN_DELAY.dividedBy(2);

    /** Returns the delay after a failed attempt. One that ran for longer than the maximum delay starts a new series. */
    public Duration getNextDelay(Duration attemptDuration) {
        lastDelay = attemptDuration.compareTo(MAX_DELAY) > 0
                ? MIN_DELAY
                : Collections.min(List.of(lastDelay.multipliedBy(2), MAX_DELAY));
        return lastDelay;
    }
}
