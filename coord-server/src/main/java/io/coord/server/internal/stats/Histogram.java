package io.coord.server.internal.stats;

/** A {@link SummaryCounter} with percentiles. They are exact up to 15, and at most 12.5% too high above that. */
public final class Histogram {
    private static final int SUB_BUCKET_BITS = 3;
    private static final int SUB_BUCKET_COUNT = 1 << SUB_BUCKET_BITS;

    /** The percentiles that ZooKeeper reports, with the summary of the same values. */
    public record Percentiles(Summary summary, long p50, long p95, long p99, long p999) {}

    private final SummaryCounter counter = new SummaryCounter();
    private final long[] bucketCounts = new long[(Long.SIZE - SUB_BUCKET_BITS) * SUB_BUCKET_COUNT];

    public void add(long value) {
        counter.add(value);
        int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(value) - SUB_BUCKET_BITS - 1);
        bucketCounts[shift * SUB_BUCKET_COUNT + (int) (value >>> shift)]++;
    }

    public Percentiles getPercentiles() {
        Summary summary = counter.getSummary();
        return new Percentiles(
                summary,
                getQuantile(0.5, summary),
                getQuantile(0.95, summary),
                getQuantile(0.99, summary),
                getQuantile(0.999, summary));
    }

    private long getQuantile(double quantile, Summary summary) {
        long rank = (long) Math.ceil(quantile * summary.count());
        int bucketIndex = 0;
        for (long cumulativeCount = bucketCounts[0];
                cumulativeCount < rank;
                cumulativeCount += bucketCounts[bucketIndex]) {
            bucketIndex++;
        }
        int shift = Math.max(0, bucketIndex / SUB_BUCKET_COUNT - 1);
        return Math.min(summary.max(), ((bucketIndex - shift * SUB_BUCKET_COUNT + 1L) << shift) - 1);
    }
}
