package io.coord.server.metrics;

import io.coord.server.CoordServer;
import io.coord.server.internal.executor.CallbackExecutorFactory;
import io.coord.server.internal.executor.Interrupts;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;

/**
 * A Micrometer binder that registers one counter or gauge for each entry of {@link CoordServer#metrics()}. Each has the tag
 * {@code member}, whose value is the member id.
 *
 * <pre>{@code
 * new CoordMetrics(server).bindTo(registry);
 * }</pre>
 */
public final class CoordMetrics implements MeterBinder {
    /** A scrape reads the meters one by one; the cache lets it query the server only once. */
    private static final long CACHE_TTL_NANOS = Duration.ofMillis(500).toNanos();

    /** How long a scrape waits for the server. */
    private static final Duration QUERY_TIMEOUT = Duration.ofMillis(500);

    /** The metrics that only increase, until the statistics are reset. */
    private static final Pattern COUNTER_NAME =
            Pattern.compile("(cnt|sum)_.*|packets_.*|connection_rejected|stale_sessions_expired"
                    + "|(auth_failed|commit|diff|digest_mismatches|looking|proposal|snap|unrecoverable_error)_count");

    private final CoordServer server;
    private final Executor queryExecutor = new CallbackExecutorFactory("coord-metrics").newExecutor();
    private CompletableFuture<Map<String, Number>> query = CompletableFuture.completedFuture(Map.of());
    private Map<String, Number> lastMetrics = Map.of();
    private boolean current;
    private long cachedAtNanos = System.nanoTime() - 2 * CACHE_TTL_NANOS;

    /** Creates a binder for {@code server}, which must be running when {@link #bindTo} is called. */
    public CoordMetrics(CoordServer server) {
        this.server = server;
    }

    /**
     * Registers the meters in {@code registry}, under ZooKeeper's metric names with the prefix {@code coord.}. They replace those
     * of an earlier server with the same id. While the server is stalled or stopped, a counter keeps its last value and a gauge
     * reports NaN, as does a leader metric on a follower.
     *
     * @throws IllegalStateException if the server is out of service and therefore reports no metrics
     */
    @Override
    public void bindTo(MeterRegistry registry) {
        Map<String, Number> currentMetrics = server.metrics();
        if (currentMetrics.isEmpty()) {
            throw new IllegalStateException(server + " is out of service");
        }
        Tags tags = Tags.of("member", Integer.toString(server.status().id()));
        for (String name : currentMetrics.keySet()) {
            registry.find("coord." + name).tags(tags).meters().forEach(registry::remove);
            if (COUNTER_NAME.matcher(name).matches()) {
                // A function counter refers to its object weakly. The gauges keep this binder reachable.
                FunctionCounter.builder("coord." + name, this, metrics -> metrics.readCounter(name))
                        .tags(tags)
                        .register(registry);
            } else {
                Gauge.builder("coord." + name, () -> readGauge(name)).tags(tags).register(registry);
            }
        }
    }

    private synchronized double readCounter(String name) {
        refreshIfExpired();
        return lastMetrics.getOrDefault(name, 0).doubleValue();
    }

    private synchronized Number readGauge(String name) {
        refreshIfExpired();
        return current ? lastMetrics.getOrDefault(name, Double.NaN) : Double.NaN;
    }

    private void refreshIfExpired() {
        if (System.nanoTime() - cachedAtNanos <= CACHE_TTL_NANOS) {
            return;
        }
        if (query.isDone()) {
            query = CompletableFuture.supplyAsync(server::metrics, queryExecutor);
        }
        Map<String, Number> metrics = Interrupts.awaitUninterruptibly(query, QUERY_TIMEOUT) ? query.join() : Map.of();
        current = !metrics.isEmpty();
        lastMetrics = current ? metrics : lastMetrics;
        cachedAtNanos = System.nanoTime();
    }
}
