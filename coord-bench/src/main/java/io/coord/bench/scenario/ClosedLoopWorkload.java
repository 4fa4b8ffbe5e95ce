package io.coord.bench.scenario;

import io.coord.bench.load.LoadGenerator;
import io.coord.bench.load.ReplyListener;
import io.coord.bench.load.RequestSource;
import io.coord.bench.report.Goal;
import io.coord.bench.scenario.LoadMeasurer.Measurement;
import java.io.IOException;
import java.util.List;

/** A closed loop of {@code sessionCount} sessions, each keeping {@code maxInFlight} requests in flight. */
record ClosedLoopWorkload(
        String name, String title, int sessionCount, int maxInFlight, RequestSourceFactory sourceFactory) {
    /** Creates the nodes that a workload needs, and returns a request source for use by one generator. */
    @FunctionalInterface
    interface RequestSourceFactory {
        RequestSource createSource(ScenarioContext context) throws IOException;
    }

    String getFullTitle() {
        return title + ", " + sessionCount + " x " + maxInFlight;
    }

    BenchScenario toScenario(double goalFactor) {
        return new BenchScenario(
                name,
                getFullTitle(),
                context -> context.reportRow(
                        measureThroughput(context).toThroughputRow(getFullTitle(), Goal.relativeToTuned(goalFactor))));
    }

    Measurement measureThroughput(ScenarioContext context) throws Exception {
        RequestSource requestSource = sourceFactory.createSource(context);
        try (LoadGenerator generator = openSessions(context)) {
            Measurement measurement = new LoadMeasurer(context)
                    .measureContinuousLoad((duration, latencies) -> generator.runClosedLoop(
                            requestSource, maxInFlight, duration, ReplyListener.createLatencyRecorder(latencies)));
            context.getSustainedRates()
                    .putIfAbsent(name, measurement.getThroughput().value());
            return measurement;
        }
    }

    /**
     * Opens the sessions. A single session uses a follower, so that its result does not depend on which member is the
     * leader.
     */
    LoadGenerator openSessions(ScenarioContext context) throws IOException {
        return sessionCount == 1
                        && context.getOrStartEnsemble().getRunningMembers().size() > 1
                ? LoadGenerator.open(
                        List.of(context.getOrStartEnsemble().findFollower().getClientAddress()), 1)
                : context.openSessions(sessionCount);
    }
}
