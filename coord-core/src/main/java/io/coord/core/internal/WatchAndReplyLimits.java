package io.coord.core.internal;

/**
 * Per-member memory limits for watches and replies. They never affect the replicated state.
 *
 * @param maxWatchBytesPerWatcher counts each watch as its path length plus a fixed overhead, as does
 *     {@code maxTotalWatchBytes}
 * @param maxReplyBytes a read fails as soon as the data, names or paths of its reply would exceed this size
 */
public record WatchAndReplyLimits(
        int maxWatchesPerWatcher,
        long maxWatchBytesPerWatcher,
        int maxTotalWatches,
        long maxTotalWatchBytes,
        int maxReplyBytes) {
    public static final WatchAndReplyLimits DEFAULT =
            new WatchAndReplyLimits(2_000_000, 512L << 20, 5_000_000, 1L << 30, 64 << 20);
}
