package io.coord.server.internal.stats;

/** A point-in-time copy of a {@link SummaryCounter}. With no values, every component is 0. */
public record Summary(long count, long sum, long min, long max, long last) {
    /** Returns the mean, rounded to four decimal places as in ZooKeeper. */
    public double getAverage() {
        return count == 0 ? 0 : Math.round(sum * 10_000.0 / count) / 10_000.0;
    }

    /** Returns the summary of this summary's values followed by those of {@code other}. */
    public Summary merge(Summary other) {
        if (count == 0 || other.count == 0) {
            return count == 0 ? other : this;
        }
        return new Summary(
                count + other.count, sum + other.sum, Math.min(min, other.min), Math.max(max, other.max), other.last);
    }
}
