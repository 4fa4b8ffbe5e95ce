package io.coord.testkit;

import static java.util.Objects.requireNonNullElse;

import io.coord.server.CoordException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Injects faults in the background, one at a time, and repairs each before the next. The kinds, targets and durations depend
 * only on the seed and the ensemble's members and client links, so a seed replays the schedule, though not the timing of the
 * code under test. Obtain one from {@link CoordEnsemble#startRandomFaults}.
 */
public final class RandomFaults implements AutoCloseable {
    private static final long LIMITED_BYTES_PER_SECOND = 100_000;

    /** The kinds of fault. None of them loses an acknowledged write, unless {@code forceSync} is off. */
    public enum Kind {
        /** {@link EnsembleMember#stop}, then a restart. */
        STOP,
        /** {@link EnsembleMember#kill}, then a restart. */
        KILL,
        /** {@link EnsembleMember#freeze}. */
        FREEZE,
        /** {@link CoordEnsemble#isolate}. */
        ISOLATE,
        /** {@link CoordEnsemble#delay}, by a tenth of the fault's duration. */
        DELAY,
        /** {@link CoordEnsemble#limitBandwidth}, to 100 kB/s. */
        LIMIT_BANDWIDTH,
        /** {@link EnsembleMember#slowDisk}, by a tenth of the fault's duration. */
        SLOW_DISK,
        /** {@link ClientLink#partition}. It is left out if the ensemble has no client link. */
        PARTITION_CLIENT
    }

    private final CoordEnsemble ensemble;
    private final long seed;
    private final Duration maxDuration;
    private final List<Kind> kinds;
    private final List<EnsembleMember> members;
    private final List<ClientLink> links;
    private final CountDownLatch stopRequested = new CountDownLatch(1);
    private final AtomicInteger faultCount = new AtomicInteger();
    private final CompletableFuture<Void> termination;

    RandomFaults(CoordEnsemble ensemble, List<ClientLink> links, long seed, Duration maxDuration, Set<Kind> kinds) {
        this.ensemble = ensemble;
        this.links = links;
        this.seed = seed;
        this.maxDuration = maxDuration;
        this.kinds = kinds.stream()
                .filter(kind -> kind != Kind.PARTITION_CLIENT || !links.isEmpty())
                .sorted()
                .toList();
        if (this.kinds.isEmpty() || maxDuration.toMillis() < 1) {
            throw new IllegalArgumentException("maxDuration (" + maxDuration + ") must be at least 1 ms, and kinds ("
                    + kinds + ") must have a kind that applies");
        }
        members = ensemble.members();
        termination = CompletableFuture.runAsync(
                this::injectFaults,
                task -> Thread.ofPlatform().name("coord-random-faults").daemon().start(task));
    }

    long getSeed() {
        return seed;
    }

    /** Returns the number of faults that have been injected and repaired. */
    public int faultCount() {
        return faultCount.get();
    }

    /**
     * Repairs the current fault, and waits until the members are ready.
     *
     * @throws CoordException if the ensemble did not recover from a fault
     */
    @Override
    public void close() {
        stop();
        try {
            termination.join();
        } catch (CompletionException e) {
            throw new EnsembleException(
                    "the random faults with seed " + seed + " failed: "
                            + requireNonNullElse(e.getCause(), e).getMessage(),
                    e.getCause());
        }
    }

    /** Ends the schedule like {@link #close}, but ignores its failure. */
    void stop() {
        stopRequested.countDown();
        termination.exceptionally(_ -> null).join();
    }

    private void injectFaults() {
        Random random = new Random(seed);
        while (!awaitStop(chooseDuration(random).dividedBy(2))) {
            Kind kind = kinds.get(random.nextInt(kinds.size()));
            int targetIndex = random.nextInt(kind == Kind.PARTITION_CLIENT ? links.size() : members.size());
            Duration duration = chooseDuration(random);
            Runnable repair = injectFault(kind, targetIndex, duration.dividedBy(10));
            awaitStop(duration);
            repair.run();
            ensemble.awaitReady();
            faultCount.incrementAndGet();
        }
    }

    /** Returns the action that repairs the fault. */
    private Runnable injectFault(Kind kind, int targetIndex, Duration latency) {
        EnsembleMember member = members.get(targetIndex % members.size());
        switch (kind) {
            case STOP -> member.stop();
            case KILL -> member.kill();
            case FREEZE -> member.freeze();
            case ISOLATE -> ensemble.isolate(member);
            case DELAY -> ensemble.delay(member, latency);
            case LIMIT_BANDWIDTH -> ensemble.limitBandwidth(member, LIMITED_BYTES_PER_SECOND);
            case SLOW_DISK -> member.slowDisk(latency);
            case PARTITION_CLIENT -> links.get(targetIndex).partition();
        }
        return switch (kind) {
            case STOP, KILL -> member::restart;
            case FREEZE -> member::resume;
            case SLOW_DISK -> member::repairDisk;
            case ISOLATE, DELAY, LIMIT_BANDWIDTH, PARTITION_CLIENT -> ensemble::heal;
        };
    }

    private Duration chooseDuration(Random random) {
        return Duration.ofMillis(1 + random.nextLong(maxDuration.toMillis()));
    }

    private boolean awaitStop(Duration timeout) {
        try {
            return stopRequested.await(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return true;
        }
    }
}
