package io.coord.testkit.failover;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Assertions for tests that depend on elapsed real time. */
final class DurationAssertions {
    private DurationAssertions() {}

    /** Asserts that {@code condition} is true at every poll throughout {@code duration}. */
    static void assertHoldsFor(Duration duration, Callable<Boolean> condition) {
        awaitWithTimeout().during(duration).failFast(() -> !condition.call()).until(condition);
    }
}
