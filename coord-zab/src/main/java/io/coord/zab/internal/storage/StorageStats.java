package io.coord.zab.internal.storage;

/**
 * Sizes and timings, for metrics.
 *
 * @param logBytes the size of the records in the log
 * @param snapshotBytes the size of the retained snapshot files
 * @param syncCount the number of syncs of appends since opening
 * @param totalSyncNanos the total duration of those syncs
 * @param minSyncNanos the duration of the fastest sync
 * @param maxSyncNanos the duration of the slowest sync
 */
public record StorageStats(
        long logBytes, long snapshotBytes, long syncCount, long totalSyncNanos, long minSyncNanos, long maxSyncNanos) {}
