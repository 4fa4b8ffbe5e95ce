package io.coord.bench.scenario;

import io.coord.bench.cluster.BenchEnsemble;
import io.coord.bench.cluster.BenchMember;
import io.coord.bench.cluster.JvmProcess;
import io.coord.bench.cluster.Retry;
import io.coord.bench.cluster.Topology;
import io.coord.bench.load.KeySpace;
import io.coord.bench.load.LoadGenerator;
import io.coord.bench.load.RequestSource;
import io.coord.bench.load.RequestTemplate;
import io.coord.bench.report.Goal;
import io.coord.bench.report.MetricValue;
import io.coord.bench.report.ResultRow;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Measures availability on slow links, slow disks and a throttled CPU, with default settings. */
final class AdverseScenarios {
    private static final String RESULT_COLUMN = "Result";
    private static final Goal GOAL = Goal.relativeToDefault(1);
    private static final long MEGABIT = 1_000_000;
    private static final int LARGE_VALUE_BYTES = 100_000;
    private static final Duration LOAD_DURATION = Duration.ofSeconds(20);
    private static final Duration IDLE_DURATION = Duration.ofSeconds(1);
    private static final Duration RECONNECT_INTERVAL = Duration.ofMillis(50);

    private AdverseScenarios() {}

    static List<BenchScenario> createScenarios() {
        return List.of(
                new BenchScenario(
                        "slow-snapshot",
                        "a 20 MB snapshot over 20 Mbit/s, with the third member down",
                        AdverseScenarios::measureSnapshotTransfer),
                new BenchScenario(
                        "slow-link",
                        "24 clients pipeline 100 kB writes over 100 Mbit/s",
                        AdverseScenarios::measureSaturatedLink),
                createSlowSyncScenario(1200),
                createSlowSyncScenario(2500),
                createSlowSyncScenario(4000),
                new BenchScenario(
                        "wide-area", "links with a delay of 50 ms each way", AdverseScenarios::measureWideAreaLinks),
                new BenchScenario(
                        "throttled-cpu",
                        "each member runs a fifth of the time",
                        AdverseScenarios::measureThrottledCpu));
    }

    private static void measureSnapshotTransfer(ScenarioContext context) throws Exception {
        BenchEnsemble ensemble = context.startEnsemble(Topology.of(3).withLinkDelay(Duration.ZERO));
        KeySpace keys = context.createNodes(KeySpace.of("/nodes/#####", 20_000));
        BenchMember laggingMember = ensemble.findFollower();
        laggingMember.kill();
        try (LoadGenerator generator = context.openSessions(2)) {
            // The log that the member misses is ten times the size of the tree.
            generator.sendRequests(
                    RequestTemplate.setData(keys, 1000).toSequentialSource(), 256, 10L * keys.getKeyCount());
        }
        BenchMember leader = ensemble.findLeader();
        BenchMember absentMember = ensemble.findFollower();
        long epoch = leader.awaitServing().getEpoch();
        ensemble.setLinkBandwidth(20 * MEGABIT);
        Thread.sleep(IDLE_DURATION);
        absentMember.kill();
        laggingMember.start();
        Duration outage =
                measureTimeToWrite(leader, RequestTemplate.setData(keys, 1).toSequentialSource());
        context.reportRow(ResultRow.of(
                        "first write after a 20 MB snapshot over 20 Mbit/s",
                        GOAL,
                        MetricValue.ofDuration(RESULT_COLUMN, outage))
                .withNote("elections: " + (leader.awaitServing().getEpoch() - epoch)));
        absentMember.start();
    }

    private static void measureSaturatedLink(ScenarioContext context) throws Exception {
        context.startEnsemble(Topology.of(3).withLinkDelay(Duration.ZERO));
        KeySpace keys = context.createNodes(KeySpace.of("/large/##", 24));
        context.getOrStartEnsemble().setLinkBandwidth(100 * MEGABIT);
        StockWriteLoad.Result result = StockWriteLoad.run(context, keys, LARGE_VALUE_BYTES, LOAD_DURATION);
        double linkShare = result.getRate().value() * LARGE_VALUE_BYTES * Byte.SIZE / (100.0 * MEGABIT);
        context.reportRow(ResultRow.of("100 kB writes over 100 Mbit/s", GOAL, result.getRate())
                .withNote(String.format(
                        Locale.ROOT, "%.0f%% of the link; %s", 100 * linkShare, result.describeDisruptions())));
    }

    private static BenchScenario createSlowSyncScenario(int syncMillis) {
        String title = "first write after kill -9 of the leader, with fsyncs of " + syncMillis + " ms";
        return new BenchScenario("slow-fsync-" + syncMillis, title, context -> {
            BenchEnsemble ensemble = context.startEnsemble(Topology.of(3));
            RequestSource writes = RequestTemplate.setData(context.createNodes(KeySpace.single("/node")), 1)
                    .toSequentialSource();
            BenchMember leader = ensemble.findLeader();
            BenchMember follower = ensemble.findFollower();
            List<Process> tracers = new ArrayList<>();
            try {
                for (JvmProcess jvm : ensemble.getJvms()) {
                    tracers.add(jvm.delaySyncs(Duration.ofMillis(syncMillis)));
                }
                leader.kill();
                context.reportRow(ResultRow.of(
                        title, GOAL, MetricValue.ofDuration(RESULT_COLUMN, measureTimeToWrite(follower, writes))));
            } finally {
                tracers.forEach(Process::destroy);
            }
            leader.start();
        });
    }

    private static void measureWideAreaLinks(ScenarioContext context) throws Exception {
        BenchEnsemble ensemble = context.startEnsemble(Topology.of(3).withLinkDelay(Duration.ofMillis(50)));
        KeySpace keys = context.createNodes(KeySpace.of("/nodes/##", 24));
        for (int dataBytes : List.of(100, LARGE_VALUE_BYTES)) {
            StockWriteLoad.Result result = StockWriteLoad.run(context, keys, dataBytes, LOAD_DURATION.dividedBy(2));
            context.reportRow(ResultRow.of("writes of " + dataBytes + " bytes over 50 ms links", GOAL, result.getRate())
                    .withNote(result.describeDisruptions()));
        }
        BenchMember leader = ensemble.findLeader();
        BenchMember follower = ensemble.findFollower();
        leader.kill();
        Duration outage =
                measureTimeToWrite(follower, RequestTemplate.setData(keys, 1).toSequentialSource());
        context.reportRow(ResultRow.of(
                "first write after kill -9 of the leader, over 50 ms links",
                GOAL,
                MetricValue.ofDuration(RESULT_COLUMN, outage)));
        leader.start();
    }

    private static void measureThrottledCpu(ScenarioContext context) throws Exception {
        BenchEnsemble ensemble = context.startEnsemble(Topology.of(3));
        KeySpace keys = context.createNodes(KeySpace.of("/nodes/##", 24));
        StockWriteLoad.Result result = StockWriteLoad.run(context, keys, 100, () -> {
            try (ExecutorService executor = Executors.newCachedThreadPool()) {
                List<Future<Void>> throttlers = new ArrayList<>();
                for (JvmProcess jvm : ensemble.getJvms()) {
                    SplittableRandom random = new SplittableRandom(throttlers.size());
                    throttlers.add(executor.submit(() -> throttleProcess(jvm, random)));
                }
                for (Future<Void> throttler : throttlers) {
                    throttler.get();
                }
            }
        });
        context.reportRow(
                ResultRow.of("writes with a fifth of the CPU, in pauses of up to 0.8 s", GOAL, result.getRate())
                        .withNote(result.describeDisruptions()));
    }

    /** Lets {@code jvm} run for a fifth of each period. The periods vary, so that the members are not in step. */
    private static Void throttleProcess(JvmProcess jvm, SplittableRandom random)
            throws IOException, InterruptedException {
        for (Stopwatch stopwatch = Stopwatch.start(); stopwatch.isWithin(LOAD_DURATION); ) {
            Duration runTime = Duration.ofMillis(random.nextInt(20, 200));
            Thread.sleep(runTime);
            jvm.suspend();
            try {
                Thread.sleep(runTime.multipliedBy(4));
            } finally {
                jvm.resume();
            }
        }
        return null;
    }

    /** Returns the time until a new session on {@code member} has completed one write. */
    private static Duration measureTimeToWrite(BenchMember member, RequestSource writes) throws IOException {
        Stopwatch stopwatch = Stopwatch.start();
        return Retry.callWithRetry(RECONNECT_INTERVAL, () -> {
            try (LoadGenerator generator = LoadGenerator.open(List.of(member.getClientAddress()), 1)) {
                generator.sendRequests(writes, 1, 1);
                return stopwatch.getElapsed();
            }
        });
    }
}
