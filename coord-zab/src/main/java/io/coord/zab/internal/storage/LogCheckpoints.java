package io.coord.zab.internal.storage;

import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.storage.Manifest.LogFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.OptionalLong;

/**
 * The two lower bounds on the end of the log that are kept outside it. Without them, a log that was cut short, or whose
 * last record is corrupt, would look like the result of a torn write.
 *
 * <p>The <em>sync checkpoint</em> lies beside the log and is exact. The <em>commit checkpoint</em> lies beside the
 * manifest, so that it outlasts the log's volume, and lags by up to a tick.
 */
final class LogCheckpoints implements Closeable {
    private final StorageDirectories directories;
    private final CheckpointFile syncCheckpoint;
    private final CheckpointFile commitCheckpoint;

    LogCheckpoints(StorageDirectories directories, long storageId) {
        this.directories = directories;
        syncCheckpoint = new CheckpointFile(
                directories.getDisk(), directories.getLogDirectory().resolve("synced"), storageId);
        commitCheckpoint = new CheckpointFile(directories.getDisk(), directories.getCommitCheckpointPath(), storageId);
    }

    /** Records the synced length of the last segment. Call it before the sync is acknowledged. */
    void writeSyncedLength(Segment segment) throws IOException {
        syncCheckpoint.write(segment.getNumber(), segment.getLength());
    }

    /** Records a zxid that is committed, and synced on this member. */
    void writeCommittedZxid(long zxid) throws IOException {
        commitCheckpoint.write(zxid);
    }

    boolean hasSyncCheckpoint() throws IOException {
        return directories.getDisk().exists(syncCheckpoint.getPath());
    }

    OptionalLong readCommittedZxid() throws IOException {
        return commitCheckpoint.read(1).stream().mapToLong(values -> values[0]).findAny();
    }

    /**
     * Checks a log whose last segment has valid records up to {@code lastSegment.length()}.
     *
     * @throws CorruptionException if more than that was synced
     */
    void checkSyncedLength(LogFile lastSegment) throws IOException {
        long[] values = syncCheckpoint.read(2).orElse(new long[2]);
        long number = values[0];
        long length = values[1];
        if (number > lastSegment.number() || (number == lastSegment.number() && length > lastSegment.length())) {
            throw createShortLogException(
                    lastSegment,
                    "the log ends here, but " + LogFile.formatFileName(number) + " was synced up to offset " + length);
        }
    }

    /**
     * Checks a log that ends with {@code lastZxid} in {@code lastSegment}.
     *
     * @throws CorruptionException if {@code committedZxid} is later
     */
    void checkCommittedZxid(LogFile lastSegment, long lastZxid, long committedZxid) throws CorruptionException {
        if (lastZxid < committedZxid) {
            throw createShortLogException(
                    lastSegment,
                    "the log ends at zxid " + Zxid.toString(lastZxid) + ", before committedZxid="
                            + Zxid.toString(committedZxid));
        }
    }

    @Override
    public void close() throws IOException {
        try (syncCheckpoint) {
            commitCheckpoint.close();
        }
    }

    private CorruptionException createShortLogException(LogFile lastSegment, String reason) {
        return new CorruptionException(
                directories.getLogDirectory().resolve(lastSegment.fileName()), lastSegment.length(), reason);
    }
}
