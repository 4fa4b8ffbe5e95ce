package io.coord.bench.scenario;

import io.coord.bench.load.LoadGenerator;
import io.coord.bench.load.ReplyListener;
import io.coord.bench.report.Goal;
import io.coord.bench.report.MetricValue;
import io.coord.bench.report.ResultRow;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.apache.zookeeper.ZooKeeper;

/** Measures the request pattern of a large Kafka cluster, using a {@link SimulatedKafkaCluster}. */
final class KafkaScenario {
    private static final int BROKER_COUNT = 1_000;
    private static final Duration LATENCY_LIMIT = Duration.ofMillis(50);
    private static final double RATE_STEP_FACTOR = 0.9;
    private static final int MAX_RATE_STEPS = 25;
    private static final int CONTROLLER_LOAD_COUNT = 7;
    private static final int BASELINE_UPDATES_PER_SECOND = 100;
    private static final int FAILURE_UPDATES_PER_SECOND = 2_000;
    private static final Duration POLL_INTERVAL = Duration.ofMillis(500);
    private static final String RESULT_COLUMN = "Result";

    private final ScenarioContext context;
    private final SimulatedKafkaCluster cluster;
    private final int brokerCount;

    private KafkaScenario(ScenarioContext context, SimulatedKafkaCluster cluster, int brokerCount) {
        this.context = context;
        this.cluster = cluster;
        this.brokerCount = brokerCount;
    }

    static BenchScenario createScenario() {
        return new BenchScenario(
                "kafka-pattern", "ISR updates, controller failover and mass broker failure", context -> {
                    int brokerCount = context.getOptions().applyScale(BROKER_COUNT);
                    try (SimulatedKafkaCluster cluster = new SimulatedKafkaCluster(context, brokerCount)) {
                        KafkaScenario scenario = new KafkaScenario(context, cluster, brokerCount);
                        context.reportRow(scenario.measureMaxUpdateRate());
                        context.reportRow(scenario.measureControllerLoad());
                        context.reportRow(scenario.measureBrokerFailureRecovery());
                    }
                });
    }

    /**
     * Reduces the offered rate from the saturation throughput until the p99 latency is below {@link #LATENCY_LIMIT}.
     */
    private ResultRow measureMaxUpdateRate() throws Exception {
        LoadMeasurer.Measurement saturated = new LoadMeasurer(context)
                .measureContinuousLoad((duration, latencies) ->
                        cluster.runClosedLoop(duration, ReplyListener.createLatencyRecorder(latencies)));
        double rate =
                SimulatedKafkaCluster.toUpdateRate(saturated.getThroughput().value());
        for (int step = 0; step < MAX_RATE_STEPS; step++, rate *= RATE_STEP_FACTOR) {
            Histogram latencies = LoadMeasurer.newHistogram();
            cluster.runAtFixedRate(
                    rate,
                    context.getOptions().getMeasurementDuration(),
                    ReplyListener.createLatencyRecorder(latencies));
            if (latencies.getValueAtPercentile(99) < LATENCY_LIMIT.toNanos()) {
                MetricValue result = new MetricValue(RESULT_COLUMN, rate, MetricValue.Unit.PER_SECOND);
                return ResultRow.of(
                        "ISR updates a second with p99 under 50 ms",
                        Goal.relativeToTuned(5),
                        result,
                        getP99(latencies));
            }
        }
        throw new IOException("p99 latency is still at least " + LATENCY_LIMIT.toMillis() + " ms near "
                + Math.round(rate) + " updates/s");
    }

    private ResultRow measureControllerLoad() throws Exception {
        List<Duration> loadTimes = callDuringUpdates(BASELINE_UPDATES_PER_SECOND, ReplyListener.NONE, () -> {
            List<Duration> samples = new ArrayList<>();
            while (samples.size() < CONTROLLER_LOAD_COUNT) {
                try (LoadGenerator controller = connectController()) {
                    Stopwatch stopwatch = Stopwatch.start();
                    cluster.loadControllerState(controller);
                    samples.add(stopwatch.getElapsed());
                }
            }
            return samples;
        });
        Collections.sort(loadTimes);
        return ResultRow.of(
                "a new controller reads all state",
                Goal.relativeToTuned(3),
                MetricValue.ofDuration(RESULT_COLUMN, loadTimes.get(CONTROLLER_LOAD_COUNT / 2)));
    }

    /** Measures the time from the first broker's session expiry until every affected partition has a new leader. */
    private ResultRow measureBrokerFailureRecovery() throws Exception {
        int crashedCount = brokerCount / 10;
        Histogram latencies = LoadMeasurer.newHistogram();
        try (StabilityMonitor monitor = new StabilityMonitor(context);
                CuratorClients clients = CuratorClients.connect(context, 1, SimulatedKafkaCluster.SESSION_TIMEOUT);
                LoadGenerator controller = connectController()) {
            ZooKeeper watcher =
                    clients.getClients().getFirst().getZookeeperClient().getZooKeeper();
            cluster.crashBrokers(crashedCount);
            Duration recoveryTime = callDuringUpdates(
                    FAILURE_UPDATES_PER_SECOND, ReplyListener.createLatencyRecorder(latencies), () -> {
                        awaitBrokerCountAtMost(brokerCount - 1, watcher);
                        Stopwatch stopwatch = Stopwatch.start();
                        awaitBrokerCountAtMost(brokerCount - crashedCount, watcher);
                        cluster.reassignPartitions(controller, crashedCount);
                        return stopwatch.getElapsed();
                    });
            int registeredCount =
                    watcher.getChildren(SimulatedKafkaCluster.BROKER_IDS, false).size();
            if (registeredCount != brokerCount - crashedCount) {
                throw new IOException(registeredCount + " brokers are registered after " + crashedCount
                        + " crashed, expected " + (brokerCount - crashedCount));
            }
            return ResultRow.of(
                            "recovery from " + crashedCount + " lost brokers",
                            Goal.NONE,
                            MetricValue.ofDuration(RESULT_COLUMN, recoveryTime),
                            getP99(latencies))
                    .withNote(monitor.describeDisruptions());
        }
    }

    /** Connects to a follower, so that the results do not depend on which member is the leader. */
    private LoadGenerator connectController() throws IOException {
        return LoadGenerator.open(
                List.of(context.getOrStartEnsemble().findFollower().getClientAddress()), 1);
    }

    /** Runs {@code controllerTask} on another thread while the calling thread sends the brokers' updates. */
    private <T> T callDuringUpdates(int updatesPerSecond, ReplyListener listener, Callable<T> controllerTask)
            throws Exception {
        FutureTask<T> task = new FutureTask<>(controllerTask);
        new Thread(task, "controller").start();
        while (!task.isDone()) {
            cluster.runAtFixedRate(updatesPerSecond, POLL_INTERVAL, listener);
        }
        return task.get();
    }

    private static void awaitBrokerCountAtMost(int maxBrokerCount, ZooKeeper client) throws Exception {
        Semaphore changes = new Semaphore(0);
        while (client.getChildren(SimulatedKafkaCluster.BROKER_IDS, _ -> changes.release())
                        .size()
                > maxBrokerCount) {
            if (!changes.tryAcquire(CuratorClients.TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
                throw new IOException("the sessions of crashed brokers did not expire within "
                        + CuratorClients.TIMEOUT.toSeconds() + " s");
            }
        }
    }

    private static MetricValue getP99(Histogram latencies) {
        return LoadMeasurer.getPercentile(latencies, 99);
    }
}
