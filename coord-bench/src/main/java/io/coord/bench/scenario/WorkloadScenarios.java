package io.coord.bench.scenario;

import io.coord.bench.cluster.Topology;
import io.coord.bench.load.KeySpace;
import io.coord.bench.load.LoadGenerator;
import io.coord.bench.load.RequestSource;
import io.coord.bench.load.RequestTemplate;
import io.coord.bench.report.Goal;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.zookeeper.CreateMode;

/** The throughput workloads, with their goals as multiples of tuned ZooKeeper. */
final class WorkloadScenarios {
    static final ClosedLoopWorkload SET =
            new ClosedLoopWorkload("set", "setData", 48, 32, WorkloadScenarios::createSetDataSource);
    static final ClosedLoopWorkload GET =
            new ClosedLoopWorkload("get", "getData", 48, 32, WorkloadScenarios::createGetDataSource);
    static final ClosedLoopWorkload MIX =
            new ClosedLoopWorkload("mix", "90% getData, 10% setData", 48, 32, WorkloadScenarios::createMixedSource);

    private static final ClosedLoopWorkload SET_ONE =
            new ClosedLoopWorkload("set-one", "setData on a follower", 1, 1, WorkloadScenarios::createSetDataSource);
    private static final String WATCH_TITLE = "watch events, one write to many sessions";
    private static final int NAMES_PER_SESSION = 1_000;

    private WorkloadScenarios() {}

    static List<BenchScenario> createScenarios() {
        return List.of(
                SET.toScenario(6),
                GET.toScenario(4),
                MIX.toScenario(5),
                new ClosedLoopWorkload(
                                "ephemeral",
                                "create and delete ephemerals",
                                48,
                                32,
                                WorkloadScenarios::createEphemeralSource)
                        .toScenario(5),
                new ClosedLoopWorkload("multi", "multi of 8 setData", 48, 8, WorkloadScenarios::createMultiSource)
                        .toScenario(5),
                new ClosedLoopWorkload("large", "setData of 16 KiB", 12, 4, WorkloadScenarios::createLargeDataSource)
                        .toScenario(3),
                new ClosedLoopWorkload(
                                "list", "getChildren of a wide node", 12, 2, WorkloadScenarios::createGetChildrenSource)
                        .toScenario(3),
                new ClosedLoopWorkload("blocking", "the 90/10 mix", 192, 1, WorkloadScenarios::createMixedSource)
                        .toScenario(2),
                SET_ONE.toScenario(1.1),
                new ClosedLoopWorkload("get-one", "getData on a follower", 1, 1, WorkloadScenarios::createGetDataSource)
                        .toScenario(2),
                new BenchScenario("watch", WATCH_TITLE, WorkloadScenarios::measureWatchFanOut));
    }

    static List<BenchScenario> createTopologyScenarios() {
        return List.of(
                createTopologyScenario("five-members", "five members", _ -> Topology.of(5), SET),
                createTopologyScenario(
                        "delay",
                        "1 ms links",
                        defaultTopology -> defaultTopology.withLinkDelay(Duration.ofMillis(1)),
                        SET,
                        SET_ONE));
    }

    static List<BenchScenario> createTlsScenarios() {
        return List.of(new BenchScenario("tls-mix", "the 90/10 mix with TLS for clients and peers", context -> {
            context.startEnsembleWithTls();
            context.reportRow(MIX.measureThroughput(context)
                    .toThroughputRow("TLS: " + MIX.getFullTitle(), Goal.relativeToTuned(2)));
        }));
    }

    static RequestSource createSetDataSource(ScenarioContext context) throws IOException {
        BenchOptions options = context.getOptions();
        return RequestTemplate.setData(context.createNodes(options.getKeySpace()), options.getDataBytes())
                .toSource(options.getKeyDistribution());
    }

    private static BenchScenario createTopologyScenario(
            String name, String title, UnaryOperator<Topology> topologyModifier, ClosedLoopWorkload... workloads) {
        return new BenchScenario(name, "setData with " + title, context -> {
            context.startEnsemble(topologyModifier.apply(context.getDefaultTopology()));
            for (ClosedLoopWorkload workload : workloads) {
                context.reportRow(workload.measureThroughput(context)
                        .toThroughputRow(title + ": " + workload.getFullTitle(), Goal.NONE));
            }
        });
    }

    private static RequestSource createGetDataSource(ScenarioContext context) throws IOException {
        return RequestTemplate.getData(context.createNodes(context.getOptions().getKeySpace()))
                .toSource(context.getOptions().getKeyDistribution());
    }

    /** Returns the 90/10 mix, offset by session index so that the sessions do not all write at once. */
    private static RequestSource createMixedSource(ScenarioContext context) throws IOException {
        RequestSource reads = createGetDataSource(context);
        RequestSource writes = createSetDataSource(context);
        return (out, session, sequence) ->
                ((session + sequence) % 10 == 0 ? writes : reads).appendRequest(out, session, sequence);
    }

    /** Returns a source in which each session alternately creates and deletes nodes in its own key range. */
    private static RequestSource createEphemeralSource(ScenarioContext context) throws IOException {
        context.createNodes(KeySpace.single("/ephemerals"));
        KeySpace keys = KeySpace.of("/ephemerals/node-#####", 100 * NAMES_PER_SESSION);
        RequestTemplate create =
                RequestTemplate.create(keys, context.getOptions().getDataBytes(), CreateMode.EPHEMERAL);
        RequestTemplate delete = RequestTemplate.delete(keys);
        return (out, session, sequence) -> (sequence % 2 == 0 ? create : delete)
                .append(out, session * NAMES_PER_SESSION + sequence / 2 % NAMES_PER_SESSION);
    }

    private static RequestSource createMultiSource(ScenarioContext context) throws IOException {
        BenchOptions options = context.getOptions();
        return RequestTemplate.multiSetData(context.createNodes(options.getKeySpace()), options.getDataBytes(), 8)
                .toSource(options.getKeyDistribution());
    }

    private static RequestSource createLargeDataSource(ScenarioContext context) throws IOException {
        KeySpace keys = context.createNodes(
                KeySpace.of("/large/node-###", context.getOptions().applyScale(100)));
        return RequestTemplate.setData(keys, 16 * 1024)
                .toSource(context.getOptions().getKeyDistribution());
    }

    private static RequestSource createGetChildrenSource(ScenarioContext context) throws IOException {
        context.createNodes(KeySpace.of("/wide/node-#####", context.getOptions().applyScale(5_000)));
        return RequestTemplate.getChildren(KeySpace.single("/wide")).toSequentialSource();
    }

    /** Measures the time from each write to its last watch event, excluding the time to set the watches again. */
    private static void measureWatchFanOut(ScenarioContext context) throws Exception {
        int watcherCount = context.getOptions().applyScale(3_000);
        KeySpace node = context.createNodes(KeySpace.single("/watched"));
        RequestSource watch = RequestTemplate.watchData(node).toSequentialSource();
        RequestSource write = RequestTemplate.setData(node, context.getOptions().getDataBytes())
                .toSequentialSource();
        try (LoadGenerator generator = context.openSessions(watcherCount)) {
            LoadMeasurer.Measurement measurement = new LoadMeasurer(context).measureLoad((duration, latencies) -> {
                Duration measuredTime = Duration.ZERO;
                for (Stopwatch runStopwatch = Stopwatch.start();
                        measuredTime.isZero() || runStopwatch.isWithin(duration); ) {
                    generator.sendRequests(watch, 1, watcherCount);
                    Stopwatch roundStopwatch = Stopwatch.start();
                    generator.triggerWatches(
                            write,
                            1,
                            1,
                            watcherCount,
                            arrivalNanos -> latencies.recordValue(arrivalNanos - roundStopwatch.startNanos()));
                    measuredTime = measuredTime.plus(roundStopwatch.getElapsed());
                }
                return measuredTime;
            });
            context.reportRow(measurement.toThroughputRow(WATCH_TITLE, Goal.relativeToTuned(1.5)));
        }
    }
}
