package io.coord.zab.internal.simulation;

import java.time.Duration;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * Provides virtual time and the only source of randomness, so that a seed replays a run exactly. Times are in
 * microseconds.
 */
public final class Scheduler {
    private record ScheduledEvent(long timeMicros, long sequence, Runnable action)
            implements Comparable<ScheduledEvent> {
        @Override
        public int compareTo(ScheduledEvent other) {
            return timeMicros != other.timeMicros
                    ? Long.compare(timeMicros, other.timeMicros)
                    : Long.compare(sequence, other.sequence);
        }
    }

    private final PriorityQueue<ScheduledEvent> events = new PriorityQueue<>();
    private final RandomGenerator random;
    private final boolean tracing = Boolean.getBoolean("trace");
    private long timeMicros;
    private long eventCount;

    public Scheduler(long seed) {
        random = new SplittableRandom(seed);
    }

    public static long millisToMicros(long millis) {
        return millis * 1000;
    }

    public long getTimeMicros() {
        return timeMicros;
    }

    /** Returns the number of events scheduled so far, which differs between runs that diverge. */
    public long getEventCount() {
        return eventCount;
    }

    public RandomGenerator getRandom() {
        return random;
    }

    public boolean randomBoolean(double probability) {
        return probability > 0 && random.nextDouble() < probability;
    }

    /** Returns a random number from {@code min} to {@code max}, both inclusive. */
    public long randomBetween(long min, long max) {
        return random.nextLong(min, max + 1);
    }

    public <T> T randomElement(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    public void schedule(long delayMicros, Runnable action) {
        events.add(new ScheduledEvent(timeMicros + delayMicros, eventCount++, action));
    }

    public void runFor(Duration duration) {
        runUntil(() -> false, duration);
    }

    /** Runs events until {@code condition} is true. Returns false if {@code timeout} elapses first. */
    public boolean runUntil(BooleanSupplier condition, Duration timeout) {
        long deadlineMicros = timeMicros + timeout.toNanos() / 1000;
        while (!condition.getAsBoolean()) {
            if (events.isEmpty() || events.element().timeMicros() > deadlineMicros) {
                timeMicros = deadlineMicros;
                return false;
            }
            ScheduledEvent event = events.remove();
            timeMicros = event.timeMicros();
            event.action().run();
        }
        return true;
    }

    /** Prints {@code line} with the virtual time if {@code -Dtrace=true} is set. */
    public void trace(Supplier<String> line) {
        if (tracing) {
            System.out.printf("%10.3f ms  %s%n", timeMicros / 1000.0, line.get());
        }
    }
}
