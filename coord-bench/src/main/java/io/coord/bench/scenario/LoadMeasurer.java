package io.coord.bench.scenario;

import io.coord.bench.cluster.JvmProcess;
import io.coord.bench.report.Goal;
import io.coord.bench.report.MetricValue;
import io.coord.bench.report.ResultRow;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.HdrHistogram.Histogram;

/** Runs a load to warm up the servers, then measures it. */
final class LoadMeasurer {
    private static final Duration WARMUP_INTERVAL = Duration.ofSeconds(1);

    /**
     * JIT compilation counts as complete when all members' compilers together use less than this fraction of a core.
     */
    private static final double IDLE_COMPILER_UTILIZATION = 0.04;

    /**
     * Runs for about {@code duration} and records each operation's latency. Returns the time to compute throughput
     * from.
     */
    @FunctionalInterface
    interface TimedLoad {
        Duration run(Duration duration, Histogram latencies) throws Exception;
    }

    /** A load whose entire elapsed time is measured. */
    @FunctionalInterface
    interface ContinuousLoad {
        void run(Duration duration, Histogram latencies) throws Exception;
    }

    /** {@code warmedUp} is false if the JIT compilers were still busy when the warm-up timed out. */
    record Measurement(
            Histogram latencies, Duration measuredTime, Duration serverCpu, MetricValue clientCpu, boolean warmedUp) {
        MetricValue getThroughput() {
            return MetricValue.ofRate("ops/s", latencies.getTotalCount(), measuredTime);
        }

        MetricValue getPercentile(int percent) {
            return LoadMeasurer.getPercentile(latencies, percent);
        }

        ResultRow toThroughputRow(String title, Goal goal) {
            return createRow(title, goal, getThroughput(), getPercentile(50), getPercentile(99));
        }

        ResultRow toLatencyRow(String title, Goal goal) {
            return createRow(title, goal, getPercentile(99), getPercentile(50), getThroughput());
        }

        private ResultRow createRow(
                String title, Goal goal, MetricValue primary, MetricValue second, MetricValue third) {
            MetricValue cpuPerOperation =
                    MetricValue.ofDurationPerItem("Server CPU/op", serverCpu, latencies.getTotalCount());
            return ResultRow.of(title, goal, primary, second, third, cpuPerOperation, clientCpu)
                    .withNote(warmedUp ? "" : "JIT still busy");
        }
    }

    private final Duration warmup;
    private final Duration jitWait;
    private final Duration measurementDuration;
    private final List<JvmProcess> servers;

    LoadMeasurer(ScenarioContext context) throws IOException {
        this(context, context.getOptions().getMeasurementDuration());
    }

    LoadMeasurer(ScenarioContext context, Duration measurementDuration) throws IOException {
        this.measurementDuration = measurementDuration;
        servers = context.getOrStartEnsemble().getJvms();
        warmup = context.getOptions().getWarmup();
        jitWait = context.nextJitWait();
    }

    static Histogram newHistogram() {
        return new Histogram(Duration.ofHours(1).toNanos(), 3);
    }

    static MetricValue getPercentile(Histogram latencies, int percent) {
        return MetricValue.ofDuration("p" + percent, Duration.ofNanos(latencies.getValueAtPercentile(percent)));
    }

    Measurement measureContinuousLoad(ContinuousLoad load) throws Exception {
        return measureLoad((duration, latencies) -> {
            Stopwatch stopwatch = Stopwatch.start();
            load.run(duration, latencies);
            return stopwatch.getElapsed();
        });
    }

    Measurement measureLoad(TimedLoad load) throws Exception {
        Histogram latencies = newHistogram();
        boolean warmedUp = warmUp(load, latencies);
        latencies.reset();

        Duration serverCpuBefore = readServerCpuTime();
        Duration clientCpuBefore = JvmProcess.current().readCpuTime();
        Stopwatch stopwatch = Stopwatch.start();
        Duration measuredTime = load.run(measurementDuration, latencies);
        MetricValue clientCpu = MetricValue.ofCpuUtilization(
                "Client CPU", JvmProcess.current().readCpuTime().minus(clientCpuBefore), stopwatch.getElapsed());
        return new Measurement(
                latencies, measuredTime, readServerCpuTime().minus(serverCpuBefore), clientCpu, warmedUp);
    }

    private Duration readServerCpuTime() throws IOException {
        Duration total = Duration.ZERO;
        for (JvmProcess server : servers) {
            total = total.plus(server.readCpuTime());
        }
        return total;
    }

    private boolean warmUp(TimedLoad load, Histogram warmupLatencies) throws Exception {
        Stopwatch stopwatch = Stopwatch.start();
        Duration maxWarmup = warmup.plus(jitWait);
        boolean compilersIdle = false;
        while (stopwatch.isWithin(compilersIdle ? warmup : maxWarmup)) {
            long compilerNanosBefore = readCompilerNanos();
            load.run(maxWarmup.compareTo(WARMUP_INTERVAL) < 0 ? maxWarmup : WARMUP_INTERVAL, warmupLatencies);
            compilersIdle = (double) (readCompilerNanos() - compilerNanosBefore)
                    < IDLE_COMPILER_UTILIZATION * (double) WARMUP_INTERVAL.toNanos();
        }
        return compilersIdle;
    }

    private long readCompilerNanos() throws IOException {
        long total = 0;
        for (JvmProcess server : servers) {
            total += server.readCompilerCpuTime().toNanos();
        }
        return total;
    }
}
