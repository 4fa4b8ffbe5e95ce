package io.coord.server.internal.stats;

/** Accumulates the count, sum, minimum and maximum of non-negative values. */
public final class SummaryCounter {
    private long count;
    private long sum;
    private long min = Long.MAX_VALUE;
    private long max;
    private long last;

    public void add(long value) {
        count++;
        sum += value;
        min = Math.min(min, value);
        max = Math.max(max, value);
        last = value;
    }

    public Summary getSummary() {
        return new Summary(count, sum, count == 0 ? 0 : min, max, last);
    }
}
