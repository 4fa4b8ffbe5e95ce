package io.coord.bench.report;

import io.coord.bench.cluster.ServerVariant;
import java.util.Map;
import java.util.Optional;

/** The rows that share a title, keyed by server. */
record ServerComparison(String title, Map<ServerVariant, ResultRow> rows) {
    /** Returns the factor by which {@code server} outperformed {@code reference}, if both have a result. */
    Optional<Double> computeRatio(ServerVariant server, ServerVariant reference) {
        return getPrimaryMetric(server)
                .flatMap(metric -> getPrimaryMetric(reference).map(metric::computeImprovementFactor));
    }

    Goal getGoal() {
        ResultRow row = rows.get(ServerVariant.COORD);
        return row == null ? Goal.NONE : row.goal();
    }

    /** Returns whether coord met the goal, or empty if there is no goal or a required result is missing. */
    Optional<Boolean> isGoalMet() {
        return switch (getGoal()) {
            case Goal.Relative(double factor, ServerVariant reference) ->
                computeRatio(ServerVariant.COORD, reference).map(ratio -> ratio >= factor);
            case Goal.Absolute(MetricValue limit) ->
                getPrimaryMetric(ServerVariant.COORD).map(metric -> metric.computeImprovementFactor(limit) >= 1);
            case Goal.None _ -> Optional.empty();
        };
    }

    private Optional<MetricValue> getPrimaryMetric(ServerVariant server) {
        return Optional.ofNullable(rows.get(server)).flatMap(ResultRow::getPrimaryMetric);
    }
}
