package io.coord.bench.scenario;

import io.coord.bench.load.KeyDistribution;
import io.coord.bench.load.KeySpace;
import java.time.Duration;
import picocli.CommandLine.Option;

/** The command-line options that parameterize the scenarios. */
public final class BenchOptions {
    private static final int MAX_DATA_BYTES = 100_000;

    @Option(names = "--warmup", paramLabel = "SECONDS", description = "Minimum warm-up before each measurement.")
    private double warmupSeconds = 2;

    @Option(
            names = "--jit-wait",
            paramLabel = "SECONDS",
            description = "Maximum extra warm-up while the JIT is busy; divided by 5 after the first load.")
    private double jitWaitSeconds = 30;

    @Option(names = "--seconds", paramLabel = "SECONDS", description = "Duration of each measurement.")
    private double measurementSeconds = 5;

    @Option(names = "--repeats", paramLabel = "N", description = "Number of failovers; the median is reported.")
    private int repeatCount = 3;

    @Option(names = "--scale", paramLabel = "FACTOR", description = "Multiplies every count of nodes and watchers.")
    private double scale = 1;

    @Option(names = "--nodes", paramLabel = "N", description = "Nodes in the tree that the workloads use.")
    private int nodeCount = 10_000;

    @Option(names = "--data-size", paramLabel = "BYTES", description = "Data size of each node.")
    private int dataBytes = 100;

    @Option(names = "--keys", paramLabel = "PATTERN", description = "Path pattern of that tree; each # is a digit.")
    private String keyPattern = "/bench/node-#####";

    @Option(names = "--access", paramLabel = "ORDER", description = "Key distribution: ${COMPLETION-CANDIDATES}.")
    private KeyDistribution keyDistribution = KeyDistribution.UNIFORM;

    @Option(names = "--members", paramLabel = "N", description = "Ensemble size, unless the scenario sets it.")
    private int memberCount = 3;

    @Option(
            names = "--rate",
            paramLabel = "OPS",
            description = "Offered rate of the latency suite; 0 is half of what the first server sustains.")
    private double offeredRate = 0;

    /** Throws {@link IllegalArgumentException} if an option is invalid. */
    public void validate() {
        checkArgument(
                warmupSeconds >= 0 && jitWaitSeconds >= 0 && offeredRate >= 0,
                "--warmup (%s), --jit-wait (%s) and --rate (%s) must not be negative"
                        .formatted(warmupSeconds, jitWaitSeconds, offeredRate));
        checkArgument(
                measurementSeconds > 0 && scale > 0,
                "--seconds (%s) and --scale (%s) must be positive".formatted(measurementSeconds, scale));
        checkArgument(
                repeatCount > 0 && nodeCount > 0,
                "--repeats (%s) and --nodes (%s) must be positive".formatted(repeatCount, nodeCount));
        checkArgument(
                memberCount >= 1 && memberCount <= 7, "--members (%s) must be from 1 to 7".formatted(memberCount));
        checkArgument(
                dataBytes >= 0 && dataBytes <= MAX_DATA_BYTES,
                "--data-size (%s) must be from 0 to %s".formatted(dataBytes, MAX_DATA_BYTES));
        getKeySpace();
    }

    Duration getWarmup() {
        return toDuration(warmupSeconds);
    }

    Duration getJitWait() {
        return toDuration(jitWaitSeconds);
    }

    Duration getMeasurementDuration() {
        return toDuration(measurementSeconds);
    }

    int getRepeatCount() {
        return repeatCount;
    }

    int applyScale(int count) {
        return Math.toIntExact(Math.max(1, Math.round(count * scale)));
    }

    KeySpace getKeySpace() {
        return KeySpace.of(keyPattern, applyScale(nodeCount));
    }

    int getDataBytes() {
        return dataBytes;
    }

    KeyDistribution getKeyDistribution() {
        return keyDistribution;
    }

    int getMemberCount() {
        return memberCount;
    }

    double getOfferedRate() {
        return offeredRate;
    }

    private static Duration toDuration(double seconds) {
        return Duration.ofNanos((long) (seconds * 1e9));
    }

    private static void checkArgument(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }
}
