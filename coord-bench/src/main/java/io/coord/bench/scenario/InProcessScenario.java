package io.coord.bench.scenario;

import io.coord.bench.cluster.ServerVariant;
import io.coord.bench.load.KeySpace;
import io.coord.bench.load.RequestTemplate;
import io.coord.bench.report.Goal;
import io.coord.bench.report.MetricValue;
import io.coord.bench.report.ResultRow;
import io.coord.server.CoordServer;
import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;

/** Compares the in-process session with the stock client on the same embedded member. */
final class InProcessScenario {
    private static final Duration SESSION_TIMEOUT = Duration.ofSeconds(30);
    private static final int PIPELINE_DEPTH = 256;

    /**
     * Submits a read if {@code data} is null, and otherwise a write. {@code callback} receives the failure, or null.
     */
    @FunctionalInterface
    private interface AsyncClient {
        void submitRequest(String path, byte @Nullable [] data, Consumer<@Nullable Throwable> callback);
    }

    /** @param writeInterval the number of operations per write, or 0 for reads only */
    private record LoadProfile(String title, int maxInFlight, int writeInterval) {}

    private static final List<LoadProfile> LOAD_PROFILES = List.of(
            new LoadProfile("reads, 1 x 1", 1, 0),
            new LoadProfile("reads, 1 x " + PIPELINE_DEPTH, PIPELINE_DEPTH, 0),
            new LoadProfile("the 90/10 mix, 1 x " + PIPELINE_DEPTH, PIPELINE_DEPTH, 10));

    private InProcessScenario() {}

    static BenchScenario createScenario() {
        return new BenchScenario(
                "in-process",
                "the in-process session and the stock client, on one embedded member",
                InProcessScenario::compareClients);
    }

    private static void compareClients(ScenarioContext context) throws Exception {
        if (context.getServer() != ServerVariant.COORD) {
            throw new IOException("only coord has an in-process session");
        }
        try (CoordServer server = CoordServer.builder()
                        .clientAddress("127.0.0.1:0")
                        .dataDir(context.createTempDirectory())
                        .start();
                CoordSession session = server.openSession(SESSION_TIMEOUT)) {
            createNodes(context.getOptions(), session);
            ZooKeeper zooKeeper = new ZooKeeper(server.connectString(), (int) SESSION_TIMEOUT.toMillis(), _ -> {});
            try {
                for (LoadProfile profile : LOAD_PROFILES) {
                    context.reportRow(ResultRow.of(
                            profile.title,
                            Goal.NONE,
                            measureThroughput("In-process ops/s", context.getOptions(), profile, adaptClient(session)),
                            measureThroughput(
                                    "Stock client ops/s", context.getOptions(), profile, adaptClient(zooKeeper))));
                }
            } finally {
                zooKeeper.close();
            }
        }
    }

    private static void createNodes(BenchOptions options, CoordSession session) {
        byte[] data = RequestTemplate.generateData(options.getDataBytes());
        for (KeySpace level : options.getKeySpace().getLevels()) {
            for (int i = 0; i < level.getKeyCount(); i++) {
                CompletableFuture<?> created = session.create(level.getPath(i), data, CreateMode.PERSISTENT);
                if ((level.getKeyCount() - 1 - i) % PIPELINE_DEPTH == 0) {
                    created.join();
                }
            }
        }
    }

    private static AsyncClient adaptClient(CoordSession session) {
        return (path, data, callback) -> (data == null ? session.getData(path) : session.setData(path, data, -1))
                .whenComplete((_, failure) -> callback.accept(failure));
    }

    private static AsyncClient adaptClient(ZooKeeper zooKeeper) {
        return (path, data, callback) -> {
            if (data == null) {
                zooKeeper.getData(path, false, (code, _, _, _, _) -> callback.accept(toException(code)), null);
            } else {
                zooKeeper.setData(path, data, -1, (code, _, _, _) -> callback.accept(toException(code)), null);
            }
        };
    }

    private static @Nullable Throwable toException(int code) {
        return code == 0 ? null : KeeperException.create(KeeperException.Code.get(code));
    }

    private static MetricValue measureThroughput(
            String column, BenchOptions options, LoadProfile profile, AsyncClient client) throws Exception {
        runLoad(options, profile, client, options.getWarmup());
        Stopwatch stopwatch = Stopwatch.start();
        long operationCount = runLoad(options, profile, client, options.getMeasurementDuration());
        return MetricValue.ofRate(column, operationCount, stopwatch.getElapsed());
    }

    private static long runLoad(BenchOptions options, LoadProfile profile, AsyncClient client, Duration duration)
            throws Exception {
        KeySpace keys = options.getKeySpace();
        List<String> paths =
                IntStream.range(0, keys.getKeyCount()).mapToObj(keys::getPath).toList();
        IntSupplier keySupplier = options.getKeyDistribution().createKeySupplier(keys);
        byte[] data = RequestTemplate.generateData(options.getDataBytes());
        Semaphore permits = new Semaphore(profile.maxInFlight);
        CompletableFuture<Void> outcome = new CompletableFuture<>();
        Consumer<@Nullable Throwable> callback = failure -> {
            if (failure != null) {
                outcome.completeExceptionally(failure);
            }
            permits.release();
        };
        long operationCount = 0;
        for (Stopwatch stopwatch = Stopwatch.start(); stopwatch.isWithin(duration); operationCount++) {
            permits.acquire();
            boolean isWrite = profile.writeInterval > 0 && operationCount % profile.writeInterval == 0;
            client.submitRequest(paths.get(keySupplier.getAsInt()), isWrite ? data : null, callback);
        }
        permits.acquire(profile.maxInFlight);
        outcome.complete(null);
        outcome.get();
        return operationCount;
    }
}
