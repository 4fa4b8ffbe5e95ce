package io.coord.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.bench.cluster.ServerVariant;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class BenchReportTest {
    private final BenchReport report = new BenchReport("A run.");

    @Test
    void reportsRatioAboveOneForHigherRateAndShorterTime() {
        report.addRow("Rates", ServerVariant.COORD, createRateRow(5_000));
        report.addRow("Rates", ServerVariant.TUNED, createRateRow(1_000));
        report.addRow("Times", ServerVariant.DEFAULT, createTimeRow(3_000));
        report.addRow("Times", ServerVariant.COORD, createTimeRow(500));

        assertThat(report.renderMarkdown()).isEqualTo("""
                A run.

                ### Rates

                | Measure | Server          | ops/s | vs tuned | Goal       |
                | ------- | --------------- | ----- | -------- | ---------- |
                | a < b   | tuned ZooKeeper | 1,000 |          |            |
                | a < b   | coord           | 5,000 | 5.00x    | 6x: missed |

                ### Times

                | Measure | Server            | Time   | vs default | Goal            |
                | ------- | ----------------- | ------ | ---------- | --------------- |
                | restart | default ZooKeeper | 3.00 s |            |                 |
                | restart | coord             | 500 ms | 6.00x      | 3x default: met |
                """);
        assertThat(report.renderChart().orElseThrow())
                .contains("a &lt; b", "5.00x")
                .doesNotContain("restart");
    }

    @Test
    void omitsGoalResultWhenReferenceServerFailed() {
        report.addRow("Rates", ServerVariant.TUNED, ResultRow.failed("a < b", new IOException("two\nlines")));
        report.addRow("Rates", ServerVariant.COORD, createRateRow(5_000));

        assertThat(report.renderMarkdown())
                .contains("FAILED: java.io.IOException: two lines")
                .doesNotContain("met", "missed");
        assertThat(report.renderChart()).isEmpty();
    }

    private static ResultRow createRateRow(long perSecond) {
        return ResultRow.of(
                "a < b", Goal.relativeToTuned(6), MetricValue.ofRate("ops/s", perSecond, Duration.ofSeconds(1)));
    }

    private static ResultRow createTimeRow(long millis) {
        return ResultRow.of(
                "restart", Goal.relativeToDefault(3), MetricValue.ofDuration("Time", Duration.ofMillis(millis)));
    }
}
