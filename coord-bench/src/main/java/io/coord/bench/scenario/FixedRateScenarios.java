package io.coord.bench.scenario;

import io.coord.bench.load.LoadGenerator;
import io.coord.bench.load.ReplyListener;
import io.coord.bench.load.RequestSource;
import io.coord.bench.report.Goal;
import io.coord.bench.scenario.LoadMeasurer.Measurement;
import java.util.List;
import java.util.stream.Stream;

/** Measures latency with the same offered rate for every server, regardless of its maximum throughput. */
final class FixedRateScenarios {
    private FixedRateScenarios() {}

    static List<BenchScenario> createScenarios() {
        return Stream.of(WorkloadScenarios.SET, WorkloadScenarios.GET, WorkloadScenarios.MIX)
                .map(workload -> new BenchScenario(
                        "latency-" + workload.name(),
                        formatTitle(workload),
                        context -> measureLatency(context, workload)))
                .toList();
    }

    private static String formatTitle(ClosedLoopWorkload workload) {
        return "p99 at a fixed rate: " + workload.title();
    }

    private static void measureLatency(ScenarioContext context, ClosedLoopWorkload workload) throws Exception {
        double rate = determineOfferedRate(context, workload);
        RequestSource requestSource = workload.sourceFactory().createSource(context);
        try (LoadGenerator generator = workload.openSessions(context)) {
            Measurement measurement = new LoadMeasurer(context)
                    .measureContinuousLoad((duration, latencies) -> generator.runAtFixedRate(
                            requestSource, rate, duration, ReplyListener.createLatencyRecorder(latencies)));
            context.reportRow(measurement.toLatencyRow(formatTitle(workload), Goal.relativeToTuned(2)));
        }
    }

    private static double determineOfferedRate(ScenarioContext context, ClosedLoopWorkload workload) throws Exception {
        if (context.getOptions().getOfferedRate() > 0) {
            return context.getOptions().getOfferedRate();
        }
        Double sustainedRate = context.getSustainedRates().get(workload.name());
        return (sustainedRate != null
                        ? sustainedRate
                        : workload.measureThroughput(context).getThroughput().value())
                / 2;
    }
}
