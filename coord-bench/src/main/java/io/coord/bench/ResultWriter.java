package io.coord.bench;

import static java.util.stream.Collectors.joining;

import io.coord.bench.cluster.ServerVariant;
import io.coord.bench.report.BenchReport;
import io.coord.bench.report.ResultRow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Prints each row and rewrites the report files immediately, so that an interrupted run loses no results. */
final class ResultWriter {
    private final BenchReport report;
    private final Path outputDirectory;
    private final long startNanos = System.nanoTime();
    private boolean stopped;

    ResultWriter(BenchReport report, Path outputDirectory) {
        this.report = report;
        this.outputDirectory = outputDirectory;
    }

    /** Discards subsequent rows, which could only report failures of servers killed by the shutdown hook. */
    synchronized void stopRecording() {
        stopped = true;
    }

    synchronized void addRow(String section, ServerVariant server, ResultRow row) {
        if (stopped) {
            return;
        }
        String metricsText = row.metrics().stream()
                .map(metric -> metric.column() + " " + metric.format())
                .collect(joining(", "));
        long elapsedSeconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos);
        System.err.printf(
                "[%4d s] %s: %s: %s  %s%n", elapsedSeconds, server.getTitle(), row.title(), metricsText, row.note());
        report.addRow(section, server, row);
        try {
            Files.writeString(outputDirectory.resolve("results.md"), report.renderMarkdown());
            Optional<String> chart = report.renderChart();
            if (chart.isPresent()) {
                Files.writeString(outputDirectory.resolve("ratios.svg"), chart.get());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
