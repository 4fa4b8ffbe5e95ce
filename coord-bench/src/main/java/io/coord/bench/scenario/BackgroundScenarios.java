package io.coord.bench.scenario;

import io.coord.bench.cluster.BenchEnsemble;
import io.coord.bench.cluster.BenchMember;
import io.coord.bench.load.KeySpace;
import io.coord.bench.load.LoadGenerator;
import io.coord.bench.load.ReplyListener;
import io.coord.bench.load.RequestSource;
import io.coord.bench.load.RequestTemplate;
import io.coord.bench.report.Goal;
import io.coord.bench.report.MetricValue;
import io.coord.bench.report.ResultRow;
import io.coord.bench.scenario.StallRecorder.TimeSpan;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Measures the cost of a server's background work: client stalls during snapshots, and idle CPU time. */
final class BackgroundScenarios {
    private static final String SNAPSHOT_TITLE = "longest stall during a snapshot";
    private static final String IDLE_TITLE = "CPU of an idle ensemble";
    private static final String RESULT_COLUMN = "Result";
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);
    private static final Duration SNAPSHOT_TIMEOUT = Duration.ofMinutes(3);
    private static final int SESSION_COUNT = 12;
    private static final int MAX_IN_FLIGHT = 16;

    private BackgroundScenarios() {}

    static List<BenchScenario> createScenarios() {
        return List.of(
                new BenchScenario("snapshot", SNAPSHOT_TITLE, BackgroundScenarios::measureSnapshotStall),
                new BenchScenario("idle", IDLE_TITLE, BackgroundScenarios::measureIdleCpu));
    }

    /** Writes until every member has started and completed a snapshot on its normal schedule. */
    private static void measureSnapshotStall(ScenarioContext context) throws Exception {
        BenchEnsemble ensemble =
                context.startEnsemble(context.getDefaultTopology().withGcLog());
        KeySpace keys = context.createNodes(context.createPartitionKeys(1_000_000));
        RequestSource writes = RequestTemplate.setData(
                        keys, context.getOptions().getDataBytes())
                .toSource(context.getOptions().getKeyDistribution());
        StallRecorder stalls = new StallRecorder();
        Stopwatch stopwatch;
        try (LoadGenerator generator = context.openSessions(SESSION_COUNT)) {
            generator.runClosedLoop(writes, MAX_IN_FLIGHT, context.getOptions().getWarmup(), ReplyListener.NONE);
            List<SnapshotDetector> pendingDetectors = new ArrayList<>();
            for (BenchMember member : ensemble.getRunningMembers()) {
                pendingDetectors.add(new SnapshotDetector(member.getDataDirectory()));
            }
            stopwatch = Stopwatch.start();
            while (!pendingDetectors.isEmpty()) {
                if (!stopwatch.isWithin(SNAPSHOT_TIMEOUT)) {
                    throw new IOException("no snapshot within " + SNAPSHOT_TIMEOUT.toSeconds() + " s");
                }
                generator.runClosedLoop(writes, MAX_IN_FLIGHT, POLL_INTERVAL, stalls);
                for (SnapshotDetector detector : List.copyOf(pendingDetectors)) {
                    if (detector.pollForCompletedSnapshot()) {
                        pendingDetectors.remove(detector);
                    }
                }
            }
        }
        List<TimeSpan> pauses = readGcPausesSince(stopwatch, ensemble);
        long longestPauseNanos =
                pauses.stream().mapToLong(TimeSpan::getDurationNanos).max().orElse(0);
        context.reportRow(ResultRow.of(
                        SNAPSHOT_TITLE,
                        new Goal.Absolute(MetricValue.ofDuration(RESULT_COLUMN, Duration.ofMillis(50))),
                        MetricValue.ofDuration(RESULT_COLUMN, stalls.getLongestStallExcluding(pauses)),
                        MetricValue.ofDuration("With GC", stalls.getLongestStall()),
                        MetricValue.ofDuration("Longest GC pause", Duration.ofNanos(longestPauseNanos)))
                .withNote(keys.getNodeCount() + " znodes, " + pauses.size() + " pauses in "
                        + stopwatch.getElapsed().toSeconds() + " s"));
    }

    private static List<TimeSpan> readGcPausesSince(Stopwatch stopwatch, BenchEnsemble ensemble) throws IOException {
        List<TimeSpan> pauses = new ArrayList<>();
        for (BenchMember member : ensemble.getRunningMembers()) {
            pauses.addAll(StallRecorder.parseGcPauses(Files.readString(member.getGcLogFile())));
        }
        pauses.removeIf(pause -> pause.endNanos() < stopwatch.startNanos());
        return pauses;
    }

    /** Measures CPU utilization with one session per member that sends only pings. */
    private static void measureIdleCpu(ScenarioContext context) throws Exception {
        context.createNodes(context.getOptions().getKeySpace());
        try (CuratorClients clients =
                CuratorClients.connect(context, context.getOptions().getMemberCount(), Duration.ofSeconds(10))) {
            // CPU time has a resolution of 10 ms, so a value this small needs a longer measurement.
            LoadMeasurer.Measurement measurement = new LoadMeasurer(
                            context,
                            context.getOptions().getMeasurementDuration().multipliedBy(3))
                    .measureContinuousLoad((duration, _) -> Thread.sleep(duration.toMillis()));
            if (clients.getDisconnectCount() > 0) {
                throw new IOException("an idle session was disconnected");
            }
            Goal goal = new Goal.Absolute(new MetricValue(RESULT_COLUMN, 0.01, MetricValue.Unit.CORES));
            context.reportRow(ResultRow.of(
                    IDLE_TITLE,
                    goal,
                    MetricValue.ofCpuUtilization(RESULT_COLUMN, measurement.serverCpu(), measurement.measuredTime())));
        }
    }
}
