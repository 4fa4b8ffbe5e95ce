package io.coord.server.internal.stats;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class HistogramTest {
    private final Histogram histogram = new Histogram();

    @Test
    void percentilesOverestimateByAtMostOneEighth() {
        LongStream.rangeClosed(1, 10_000).forEach(histogram::add);

        Histogram.Percentiles percentiles = histogram.getPercentiles();
        assertThat(percentiles.p50()).isBetween(5000L, 5625L);
        assertThat(percentiles.p95()).isBetween(9500L, 10_000L);
        assertThat(percentiles.summary()).isEqualTo(new Summary(10_000, 50_005_000, 1, 10_000, 10_000));
    }

    @Test
    void recordsSmallValuesExactlyAndLargeValuesWithoutOverflow() {
        LongStream.of(0, 3, 13, Long.MAX_VALUE / 2).forEach(histogram::add);

        assertThat(histogram.getPercentiles().p50()).isEqualTo(3);
        assertThat(histogram.getPercentiles().p999()).isEqualTo(Long.MAX_VALUE / 2);
    }

    @Test
    void emptyHistogramReportsZeros() {
        assertThat(histogram.getPercentiles())
                .isEqualTo(new Histogram.Percentiles(new Summary(0, 0, 0, 0, 0), 0, 0, 0, 0));
    }
}
