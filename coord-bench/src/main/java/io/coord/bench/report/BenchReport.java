package io.coord.bench.report;

import io.coord.bench.cluster.ServerVariant;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The rows of a run, in sections. Sections and titles keep the order in which they first appeared. */
public final class BenchReport {
    private final String preamble;
    private final Map<String, Map<String, ServerComparison>> sections = new LinkedHashMap<>();

    public BenchReport(String preamble) {
        this.preamble = preamble;
    }

    public void addRow(String section, ServerVariant server, ResultRow row) {
        sections.computeIfAbsent(section, _ -> new LinkedHashMap<>())
                .computeIfAbsent(row.title(), title -> new ServerComparison(title, new EnumMap<>(ServerVariant.class)))
                .rows()
                .put(server, row);
    }

    public String renderMarkdown() {
        StringBuilder text = new StringBuilder(preamble).append('\n');
        sections.forEach((section, comparisons) -> text.append("\n### ")
                .append(section)
                .append("\n\n")
                .append(new MarkdownTable(comparisons.values()).renderMarkdown()));
        return text.toString();
    }

    /** Returns the SVG chart, or empty unless both coord and tuned ZooKeeper have results. */
    public Optional<String> renderChart() {
        return new RatioChart(sections.values().stream()
                        .flatMap(comparisons -> comparisons.values().stream())
                        .toList())
                .renderSvg();
    }
}
