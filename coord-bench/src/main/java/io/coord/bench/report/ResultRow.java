package io.coord.bench.report;

import java.util.List;
import java.util.Optional;

/** One measurement of one server. Ratios and the goal refer to its first metric; a failed row has no metrics. */
public record ResultRow(String title, Goal goal, List<MetricValue> metrics, String note) {
    public static ResultRow of(String title, Goal goal, MetricValue... metrics) {
        return new ResultRow(title, goal, List.of(metrics), "");
    }

    public static ResultRow failed(String title, Throwable cause) {
        return new ResultRow(title, Goal.NONE, List.of(), "FAILED: " + cause);
    }

    public ResultRow withNote(String newNote) {
        return new ResultRow(title, goal, metrics, newNote);
    }

    Optional<MetricValue> getPrimaryMetric() {
        return metrics.stream().findFirst();
    }
}
