package io.coord.bench.scenario;

import io.coord.bench.report.Goal;
import io.coord.bench.report.MetricValue;
import io.coord.bench.report.ResultRow;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Times expensive steps, and reports whether they disrupted the ensemble: an epoch change, or the disconnection or
 * expiry of an idle session on any member.
 */
final class StabilityMonitor implements AutoCloseable {
    /** The minimum session timeout at the benchmark's tickTime. */
    private static final Duration SESSION_TIMEOUT = Duration.ofSeconds(4);

    /** An operation to time. */
    @FunctionalInterface
    interface TimedStep {
        void run() throws IOException;
    }

    private final ScenarioContext context;
    private final long initialEpoch;
    private final CuratorClients idleClients;

    StabilityMonitor(ScenarioContext context) throws IOException, InterruptedException {
        this.context = context;
        initialEpoch = fetchEpoch();
        idleClients = CuratorClients.connect(
                context, context.getOrStartEnsemble().getRunningMembers().size(), SESSION_TIMEOUT);
    }

    /** Runs {@code step} and reports its duration. {@code title} contains a {@code %s} for {@code itemCount}. */
    void timeStep(String title, long itemCount, TimedStep step) throws IOException {
        Stopwatch stopwatch = Stopwatch.start();
        step.run();
        reportDuration(title, itemCount, stopwatch.getElapsed());
    }

    void reportDuration(String title, long itemCount, Duration duration) throws IOException {
        String fullTitle = title.replace("%s", String.format(Locale.ROOT, "%,d", itemCount));
        context.reportRow(ResultRow.of(
                        fullTitle,
                        Goal.NONE,
                        MetricValue.ofDuration("Time", duration),
                        MetricValue.ofDurationPerItem("Each", duration, itemCount))
                .withNote(describeDisruptions()));
    }

    @Override
    public void close() {
        idleClients.close();
    }

    String describeDisruptions() throws IOException {
        List<String> findings = new ArrayList<>();
        findings.add(fetchEpoch() == initialEpoch ? "no election" : "ELECTION");
        findings.add(idleClients.getExpiryCount() == 0 ? "no expiry" : "EXPIRY");
        if (idleClients.getDisconnectCount() > 0) {
            findings.add("DISCONNECT");
        }
        return String.join(", ", findings);
    }

    private long fetchEpoch() throws IOException {
        return context.getOrStartEnsemble().findLeader().awaitServing().getEpoch();
    }
}
