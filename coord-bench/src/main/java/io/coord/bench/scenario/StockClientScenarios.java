package io.coord.bench.scenario;

import io.coord.bench.load.KeySpace;
import io.coord.bench.load.RequestTemplate;
import io.coord.bench.report.Goal;
import io.coord.bench.scenario.LoadMeasurer.Measurement;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import org.HdrHistogram.Histogram;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.cache.CuratorCache;
import org.apache.curator.framework.recipes.cache.CuratorCacheListener;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;

/** Measures through the stock clients. The client is the bottleneck, so the goal is only to match tuned ZooKeeper. */
final class StockClientScenarios {
    private static final Goal NO_SLOWER = Goal.relativeToTuned(1);
    private static final Duration SESSION_TIMEOUT = Duration.ofSeconds(30);
    private static final int ASYNC_MAX_IN_FLIGHT = 256;
    private static final String CACHE_TITLE = "CuratorCache, nodes loaded";

    /** The load that one thread generates with one client for {@code duration}. */
    @FunctionalInterface
    private interface ClientTask {
        void run(ScenarioContext context, CuratorFramework client, Duration duration, Histogram latencies)
                throws Exception;
    }

    private StockClientScenarios() {}

    static List<BenchScenario> createScenarios() {
        return List.of(
                createThreadedScenario(
                        "client-blocking",
                        "blocking client, the 90/10 mix, 12 x 1",
                        12,
                        StockClientScenarios::runBlockingMix),
                createThreadedScenario(
                        "client-async",
                        "asynchronous client, the 90/10 mix, 3 x 256",
                        3,
                        StockClientScenarios::runAsyncMix),
                createThreadedScenario(
                        "curator-lock", "Curator lock hand-over among 6 clients", 6, StockClientScenarios::runLockLoop),
                new BenchScenario("curator-cache", CACHE_TITLE, StockClientScenarios::measureCacheLoad));
    }

    private static BenchScenario createThreadedScenario(String name, String title, int threadCount, ClientTask task) {
        return new BenchScenario(name, title, context -> {
            context.createNodes(context.getOptions().getKeySpace());
            ExecutorService executor = Executors.newFixedThreadPool(threadCount);
            try (CuratorClients clients = CuratorClients.connect(context, threadCount, SESSION_TIMEOUT)) {
                Measurement measurement = new LoadMeasurer(context).measureContinuousLoad((duration, latencies) -> {
                    List<Callable<Void>> calls = new ArrayList<>();
                    for (CuratorFramework client : clients.getClients()) {
                        calls.add(() -> {
                            task.run(context, client, duration, latencies);
                            return null;
                        });
                    }
                    long timeoutSeconds = duration.plus(CuratorClients.TIMEOUT).toSeconds();
                    for (Future<Void> future : executor.invokeAll(calls, timeoutSeconds, TimeUnit.SECONDS)) {
                        future.get();
                    }
                });
                context.reportRow(measurement.toThroughputRow(title, NO_SLOWER));
            } finally {
                executor.shutdownNow();
            }
        });
    }

    private static void runBlockingMix(
            ScenarioContext context, CuratorFramework client, Duration duration, Histogram latencies) throws Exception {
        ZooKeeper zooKeeper = client.getZookeeperClient().getZooKeeper();
        repeatMix(context, duration, (path, data) -> {
            Stopwatch callStopwatch = Stopwatch.start();
            if (data == null) {
                zooKeeper.getData(path, false, null);
            } else {
                zooKeeper.setData(path, data, -1);
            }
            recordLatency(latencies, callStopwatch);
        });
    }

    private static void runAsyncMix(
            ScenarioContext context, CuratorFramework client, Duration duration, Histogram latencies) throws Exception {
        ZooKeeper zooKeeper = client.getZookeeperClient().getZooKeeper();
        Semaphore permits = new Semaphore(ASYNC_MAX_IN_FLIGHT);
        AtomicInteger firstError = new AtomicInteger();
        repeatMix(context, duration, (path, data) -> {
            permits.acquire();
            Stopwatch callStopwatch = Stopwatch.start();
            IntConsumer callback = code -> {
                firstError.compareAndSet(0, code);
                recordLatency(latencies, callStopwatch);
                permits.release();
            };
            if (data == null) {
                zooKeeper.getData(path, false, (code, _, _, _, _) -> callback.accept(code), null);
            } else {
                zooKeeper.setData(path, data, -1, (code, _, _, _) -> callback.accept(code), null);
            }
        });
        permits.acquire(ASYNC_MAX_IN_FLIGHT);
        if (firstError.get() != 0) {
            throw KeeperException.create(KeeperException.Code.get(firstError.get()));
        }
    }

    /** A read if {@code data} is null, and otherwise a write. */
    @FunctionalInterface
    private interface MixOperation {
        void run(String path, byte @Nullable [] data) throws Exception;
    }

    private static void repeatMix(ScenarioContext context, Duration duration, MixOperation operation) throws Exception {
        KeySpace keys = context.getOptions().getKeySpace();
        IntSupplier keySupplier = context.getOptions().getKeyDistribution().createKeySupplier(keys);
        byte[] data = RequestTemplate.generateData(context.getOptions().getDataBytes());
        Stopwatch stopwatch = Stopwatch.start();
        for (int i = 0; stopwatch.isWithin(duration); i++) {
            operation.run(keys.getPath(keySupplier.getAsInt()), i % 10 == 0 ? data : null);
        }
    }

    private static void runLockLoop(
            ScenarioContext context, CuratorFramework client, Duration duration, Histogram latencies) throws Exception {
        InterProcessMutex lock = new InterProcessMutex(client, "/lock");
        for (Stopwatch runStopwatch = Stopwatch.start(); runStopwatch.isWithin(duration); ) {
            Stopwatch acquireStopwatch = Stopwatch.start();
            lock.acquire();
            recordLatency(latencies, acquireStopwatch);
            lock.release();
        }
    }

    private static void measureCacheLoad(ScenarioContext context) throws Exception {
        // Nodes are grouped because the stock client rejects a getChildren reply above one megabyte.
        KeySpace keys = context.createNodes(
                KeySpace.of("/cached/group-##/node-###", context.getOptions().applyScale(100_000)));
        try (CuratorClients clients = CuratorClients.connect(context, 1, SESSION_TIMEOUT)) {
            Measurement measurement = new LoadMeasurer(context).measureContinuousLoad((duration, latencies) -> {
                Stopwatch runStopwatch = Stopwatch.start();
                do {
                    loadCache(clients.getClients().getFirst(), keys, latencies);
                } while (runStopwatch.isWithin(duration));
            });
            context.reportRow(measurement.toThroughputRow(CACHE_TITLE, NO_SLOWER));
        }
    }

    /** Loads a cache of {@code keys}. Each node counts as one operation whose latency is the total load time. */
    private static void loadCache(CuratorFramework client, KeySpace keys, Histogram latencies) throws Exception {
        CompletableFuture<Boolean> initialized = new CompletableFuture<>();
        try (CuratorCache cache = CuratorCache.build(client, "/cached")) {
            cache.listenable()
                    .addListener(CuratorCacheListener.builder()
                            .forInitialized(() -> initialized.complete(true))
                            .build());
            Stopwatch stopwatch = Stopwatch.start();
            cache.start();
            initialized.get(CuratorClients.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
            latencies.recordValueWithCount(stopwatch.getElapsed().toNanos(), keys.getNodeCount());
            if (cache.size() != keys.getNodeCount()) {
                throw new IOException("the cache holds " + cache.size() + " of " + keys.getNodeCount() + " nodes");
            }
        }
    }

    private static void recordLatency(Histogram latencies, Stopwatch callStopwatch) {
        long nanos = callStopwatch.getElapsed().toNanos();
        synchronized (latencies) {
            latencies.recordValue(nanos);
        }
    }
}
