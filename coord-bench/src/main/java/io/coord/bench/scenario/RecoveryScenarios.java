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
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/** Measures the memory and restart time of a large standalone server, and the write outage after a leader failure. */
final class RecoveryScenarios {
    private static final String RESULT_COLUMN = "Result";
    private static final Duration RECONNECT_INTERVAL = Duration.ofMillis(5);

    private RecoveryScenarios() {}

    static List<BenchScenario> createScenarios() {
        return List.of(
                new BenchScenario(
                        "memory",
                        "memory per znode, then restart after kill -9",
                        RecoveryScenarios::measureMemoryAndRestart),
                createFailoverScenario("leader-kill", "no writes after kill -9 of the leader", 5, BenchMember::kill),
                createFailoverScenario(
                        "leader-stop",
                        "no writes after SIGSTOP of the leader",
                        7,
                        leader -> leader.getJvm().suspend()));
    }

    /** Starts the stopped {@code member}, and returns the time until a new session on it reads the last key. */
    static Duration measureTimeToServe(BenchMember member, KeySpace keys) throws IOException {
        RequestTemplate read = RequestTemplate.getData(keys);
        Stopwatch stopwatch = Stopwatch.start();
        member.start();
        return Retry.callWithRetry(RECONNECT_INTERVAL, () -> {
            member.requireRunning();
            try (LoadGenerator generator = LoadGenerator.open(List.of(member.getClientAddress()), 1)) {
                generator.sendRequests((out, _, _) -> read.append(out, keys.getKeyCount() - 1), 1, 1);
                return stopwatch.getElapsed();
            }
        });
    }

    private static void measureMemoryAndRestart(ScenarioContext context) throws Exception {
        BenchMember server = context.startEnsemble(Topology.of(1)).findLeader();
        server.kill();
        server.start(JvmProcess.NATIVE_MEMORY_TRACKING_FLAG);
        server.awaitServing();
        // Create one node first, so that the baseline includes the buffers and classes that any request needs.
        context.createNodes(KeySpace.single("/first"));
        long baselineBytes = server.getJvm().measureLiveBytes();
        KeySpace keys = context.createNodes(context.createPartitionKeys(1_000_000));
        double bytesPerNode =
                (double) (server.getJvm().measureLiveBytes() - baselineBytes) / (double) keys.getNodeCount();
        String sizeNote = keys.getNodeCount() + " znodes";
        context.reportRow(ResultRow.of(
                        "live memory per znode",
                        Goal.relativeToDefault(2),
                        new MetricValue(RESULT_COLUMN, bytesPerNode, MetricValue.Unit.BYTES))
                .withNote(sizeNote));

        server.kill();
        MetricValue restartTime = MetricValue.ofDuration(RESULT_COLUMN, measureTimeToServe(server, keys));
        context.reportRow(ResultRow.of("restart after kill -9", Goal.relativeToDefault(3), restartTime)
                .withNote(sizeNote));
    }

    private static BenchScenario createFailoverScenario(
            String name, String title, double goalFactor, WriteOutageProbe.LeaderFault fault) {
        return new BenchScenario(name, title, context -> {
            BenchEnsemble ensemble = context.getOrStartEnsemble();
            RequestSource writes = WorkloadScenarios.createSetDataSource(context);
            List<Duration> outages = new ArrayList<>();
            for (int i = 0; i < context.getOptions().getRepeatCount(); i++) {
                BenchMember leader = ensemble.findLeader();
                outages.add(WriteOutageProbe.measureOutage(ensemble.findFollower(), writes, leader, fault));
                leader.kill();
                leader.start();
                leader.awaitServing();
            }
            String samplesNote = outages.stream()
                    .map(outage -> MetricValue.ofDuration(RESULT_COLUMN, outage).format())
                    .collect(Collectors.joining(", ", "median of ", ""));
            Collections.sort(outages);
            MetricValue median = MetricValue.ofDuration(RESULT_COLUMN, outages.get(outages.size() / 2));
            context.reportRow(ResultRow.of(title, Goal.relativeToDefault(goalFactor), median)
                    .withNote(samplesNote));
        });
    }
}
