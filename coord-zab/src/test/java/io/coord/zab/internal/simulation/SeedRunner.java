package io.coord.zab.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/**
 * Runs {@code -Dseeds=N} seeds starting at {@code -Dseed=S} on all cores. With only {@code -Dseed}, runs that one seed.
 */
public final class SeedRunner {
    private static final int REPORT_INTERVAL_SEEDS = 1000;

    /** A long run is expensive to repeat, so it continues until this many seeds have failed. */
    private static final int MAX_FAILURES = 10;

    private final long firstSeed;
    private final long seedCount;
    private final AtomicLong startedCount = new AtomicLong();
    private final AtomicLong passedCount = new AtomicLong();
    private final long startNanos = System.nanoTime();
    private final NavigableMap<Long, Throwable> failuresBySeed = new ConcurrentSkipListMap<>();
    private final Map<FaultKind, Long> faultCounts = new ConcurrentSkipListMap<>();

    SeedRunner(long firstSeed, long seedCount) {
        this.firstSeed = firstSeed;
        this.seedCount = seedCount;
    }

    /**
     * Runs the seeds that the system properties select, or else the first {@code defaultSeedCount}.
     *
     * @param expectedKinds the faults that must each occur; checked only if the run includes every default seed
     * @param simulation runs one seed, and returns how often each kind of fault occurred
     */
    public static void runSelectedSeeds(
            int defaultSeedCount, Set<FaultKind> expectedKinds, LongFunction<Map<FaultKind, Long>> simulation) {
        long firstSeed = Long.getLong("seed", 0);
        long seedCount = Long.getLong("seeds", Long.getLong("seed") == null ? defaultSeedCount : 1);
        boolean includesDefaultSeeds = firstSeed == 0 && seedCount >= defaultSeedCount;
        new SeedRunner(firstSeed, seedCount).runSeeds(includesDefaultSeeds ? expectedKinds : Set.of(), simulation);
    }

    /** Starts the seeds in ascending order, so that a failure names the lowest failing seed. */
    void runSeeds(Set<FaultKind> expectedKinds, LongFunction<Map<FaultKind, Long>> simulation) {
        IntStream.range(0, Runtime.getRuntime().availableProcessors())
                .parallel()
                .forEach(_ -> runWorker(simulation));
        if (!failuresBySeed.isEmpty()) {
            Throwable cause = failuresBySeed.firstEntry().getValue();
            throw new AssertionError(
                    "Replay with -Dseed=" + failuresBySeed.firstKey() + " -Dtrace=true: " + cause.getMessage(), cause);
        }
        assertThat(faultCounts.keySet())
                .as("the kinds of fault that occurred, with counts %s", faultCounts)
                .containsAll(expectedKinds);
    }

    private void runWorker(LongFunction<Map<FaultKind, Long>> simulation) {
        while (failuresBySeed.size() < MAX_FAILURES) {
            long seed = firstSeed + startedCount.getAndIncrement();
            if (seed >= firstSeed + seedCount) {
                return;
            }
            try {
                simulation.apply(seed).forEach((kind, count) -> faultCounts.merge(kind, count, Long::sum));
                reportProgress(passedCount.incrementAndGet());
            } catch (RuntimeException | AssertionError e) {
                failuresBySeed.put(seed, e);
                System.out.printf("Seed %d failed: %s%n", seed, e.getMessage());
            }
        }
    }

    private void reportProgress(long completedCount) {
        if (completedCount % REPORT_INTERVAL_SEEDS == 0 || completedCount == seedCount) {
            long elapsedSeconds =
                    Duration.ofNanos(System.nanoTime() - startNanos).toSeconds();
            System.out.printf(
                    "%d of %d seeds from %d passed in %d s%n", completedCount, seedCount, firstSeed, elapsedSeconds);
        }
    }
}
