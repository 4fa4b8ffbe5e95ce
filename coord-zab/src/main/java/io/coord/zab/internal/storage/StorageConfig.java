package io.coord.zab.internal.storage;

import java.nio.file.Path;
import java.time.Duration;

/**
 * The storage settings of a member. Start from the defaults of {@link #of}.
 *
 * @param dataDir holds the hard state and the snapshots
 * @param dataLogDir holds the log; may equal {@code dataDir}
 * @param hasPeers whether this member can resynchronize from others, so that corrupt files make it wait for a leader instead of
 *     failing startup
 * @param fsync whether to sync; if false, a power failure may lose acknowledged writes
 * @param retainedSnapshots the number of snapshots to keep, each with the log after it
 * @param segmentBytes the size at which the log rolls over to a new segment
 * @param slowSyncThreshold a sync that takes longer than this is logged as a warning
 */
public record StorageConfig(
        Path dataDir,
        Path dataLogDir,
        boolean hasPeers,
        boolean fsync,
        int retainedSnapshots,
        long segmentBytes,
        Duration slowSyncThreshold) {

    public StorageConfig {
        if (retainedSnapshots < 1) {
            throw new IllegalArgumentException("retainedSnapshots (" + retainedSnapshots + ") must be at least 1");
        }
        if (segmentBytes < 1) {
            throw new IllegalArgumentException("segmentBytes (" + segmentBytes + ") must be positive");
        }
    }

    /**
     * Returns the defaults: no peers, one directory, fsync on, 3 snapshots, 64 MiB segments and a 1 s slow sync
     * threshold.
     */
    public static StorageConfig of(Path dataDir) {
        return new StorageConfig(dataDir, dataDir, false, true, 3, 64L << 20, Duration.ofSeconds(1));
    }

    /** Returns the directory of the manifest and the snapshots. */
    public Path dataDirectory() {
        return dataDir.toAbsolutePath().resolve("coord-data");
    }

    /** Returns the directory of the log segments. */
    public Path logDirectory() {
        return dataLogDir.toAbsolutePath().resolve("coord-log");
    }

    public Path manifestFile() {
        return dataDirectory().resolve("manifest");
    }

    public StorageConfig withDataLogDir(Path dataLogDir) {
        return new StorageConfig(
                dataDir, dataLogDir, hasPeers, fsync, retainedSnapshots, segmentBytes, slowSyncThreshold);
    }

    public StorageConfig withPeers(boolean hasPeers) {
        return new StorageConfig(
                dataDir, dataLogDir, hasPeers, fsync, retainedSnapshots, segmentBytes, slowSyncThreshold);
    }

    public StorageConfig withFsync(boolean fsync) {
        return new StorageConfig(
                dataDir, dataLogDir, hasPeers, fsync, retainedSnapshots, segmentBytes, slowSyncThreshold);
    }

    public StorageConfig withRetainedSnapshots(int retainedSnapshots) {
        return new StorageConfig(
                dataDir, dataLogDir, hasPeers, fsync, retainedSnapshots, segmentBytes, slowSyncThreshold);
    }

    public StorageConfig withSegmentBytes(long segmentBytes) {
        return new StorageConfig(
                dataDir, dataLogDir, hasPeers, fsync, retainedSnapshots, segmentBytes, slowSyncThreshold);
    }

    public StorageConfig withSlowSyncThreshold(Duration slowSyncThreshold) {
        return new StorageConfig(
                dataDir, dataLogDir, hasPeers, fsync, retainedSnapshots, segmentBytes, slowSyncThreshold);
    }
}
