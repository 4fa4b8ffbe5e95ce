package io.coord.bench.report;

import java.time.Duration;
import java.util.Locale;

/** A measured value and the heading of its table column. */
public record MetricValue(String column, double value, Unit unit) {
    /** Higher is better for {@code PER_SECOND}; lower is better for the other units. */
    public enum Unit {
        PER_SECOND,
        NANOSECONDS,
        BYTES,
        CORES
    }

    public static MetricValue ofRate(String column, long operationCount, Duration duration) {
        return new MetricValue(column, (double) operationCount * 1e9 / (double) duration.toNanos(), Unit.PER_SECOND);
    }

    public static MetricValue ofDuration(String column, Duration duration) {
        return ofDurationPerItem(column, duration, 1);
    }

    public static MetricValue ofDurationPerItem(String column, Duration total, long itemCount) {
        return new MetricValue(column, (double) total.toNanos() / (double) itemCount, Unit.NANOSECONDS);
    }

    /** Returns {@code cpuTime} as a fraction of one core over {@code elapsed}. */
    public static MetricValue ofCpuUtilization(String column, Duration cpuTime, Duration elapsed) {
        return new MetricValue(column, (double) cpuTime.toNanos() / (double) elapsed.toNanos(), Unit.CORES);
    }

    /** Returns the factor by which this value is better than {@code baseline}. */
    double computeImprovementFactor(MetricValue baseline) {
        return unit == Unit.PER_SECOND ? value / baseline.value : baseline.value / value;
    }

    public String format() {
        return switch (unit) {
            case PER_SECOND -> String.format(Locale.ROOT, "%,.0f", value);
            case BYTES -> formatNumber(value) + " B";
            case CORES -> formatNumber(100 * value) + "%";
            case NANOSECONDS -> {
                if (value >= 1e9) {
                    yield formatNumber(value / 1e9) + " s";
                }
                yield value >= 1e6 ? formatNumber(value / 1e6) + " ms" : formatNumber(value / 1e3) + " us";
            }
        };
    }

    /** Formats {@code value} with about three significant digits. */
    static String formatNumber(double value) {
        return String.format(Locale.ROOT, value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
    }
}
