package io.coord.bench.report;

import io.coord.bench.cluster.ServerVariant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;

/** A Markdown table with one line per row and server. Empty columns are omitted. */
final class MarkdownTable {
    private static final String TITLE = "Measure";
    private static final String SERVER = "Server";
    private static final String VS_TUNED = "vs tuned";
    private static final String VS_DEFAULT = "vs default";
    private static final String GOAL = "Goal";
    private static final String NOTE = "Note";

    private final List<Map<String, String>> lines = new ArrayList<>();
    private final Map<String, Integer> widths = new LinkedHashMap<>();

    MarkdownTable(Iterable<ServerComparison> comparisons) {
        Set<String> columns = new LinkedHashSet<>(List.of(TITLE, SERVER));
        for (ServerComparison comparison : comparisons) {
            comparison.rows().forEach((server, row) -> {
                row.metrics().forEach(metric -> columns.add(metric.column()));
                lines.add(buildCells(comparison, server, row));
            });
        }
        columns.addAll(List.of(VS_TUNED, VS_DEFAULT, GOAL, NOTE));
        for (String column : columns) {
            int maxWidth = lines.stream()
                    .mapToInt(line -> line.getOrDefault(column, "").length())
                    .max()
                    .orElse(0);
            if (maxWidth > 0) {
                // Notes come last and can be long, so padding them would only wrap every line.
                widths.put(column, column.equals(NOTE) ? column.length() : Math.max(maxWidth, column.length()));
            }
        }
    }

    String renderMarkdown() {
        StringBuilder text = new StringBuilder(renderLine(column -> column, ' ')).append(renderLine(_ -> "", '-'));
        lines.forEach(cells -> text.append(renderLine(column -> cells.getOrDefault(column, ""), ' ')));
        return text.toString();
    }

    private String renderLine(UnaryOperator<String> cellForColumn, char padding) {
        StringJoiner line = new StringJoiner(" | ", "| ", " |\n");
        widths.forEach((column, width) -> {
            String cell = cellForColumn.apply(column);
            line.add(cell + String.valueOf(padding).repeat(Math.max(0, width - cell.length())));
        });
        return line.toString();
    }

    private static Map<String, String> buildCells(ServerComparison comparison, ServerVariant server, ResultRow row) {
        Map<String, String> cells = new LinkedHashMap<>();
        cells.put(TITLE, row.title());
        cells.put(SERVER, server.getTitle());
        row.metrics().forEach(metric -> cells.put(metric.column(), metric.format()));
        Map.of(ServerVariant.TUNED, VS_TUNED, ServerVariant.DEFAULT, VS_DEFAULT).forEach((reference, column) -> {
            if (server.compareTo(reference) > 0) {
                comparison
                        .computeRatio(server, reference)
                        .ifPresent(ratio -> cells.put(column, MetricValue.formatNumber(ratio) + "x"));
            }
        });
        if (server == ServerVariant.COORD) {
            String goalSuffix = comparison
                    .isGoalMet()
                    .map(met -> met ? ": met" : ": missed")
                    .orElse("");
            cells.put(GOAL, row.goal().format() + goalSuffix);
        }
        cells.put(NOTE, row.note().replaceAll("[|\\p{Cntrl}]", " "));
        return cells;
    }
}
