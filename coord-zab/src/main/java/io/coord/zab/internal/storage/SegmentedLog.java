package io.coord.zab.internal.storage;

import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.storage.Manifest.LogFile;
import io.coord.zab.internal.storage.Manifest.SnapshotFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * The log segments, hard state and snapshot list on disk. Methods block, and run on the log executor. A change is
 * durable when its method returns; after an exception the instance must not be used again. Methods that remove files
 * from the manifest return their paths, to be recycled or deleted once earlier reads have finished.
 */
final class SegmentedLog {

    private final StorageDirectories directories;
    private final RandomGenerator random;
    private final long storageId;
    private final long directoryId;
    private final LogCheckpoints checkpoints;
    private final List<Segment> segments;
    private final List<SnapshotFile> snapshots;
    private HardState hardState;
    private SegmentWriter writer;
    private volatile StorageStats stats = new StorageStats(0, 0, 0, 0, 0, 0);

    /** Takes ownership of {@code writer}, which appends to the last of {@code segments}. */
    SegmentedLog(
            StorageDirectories directories,
            RandomGenerator random,
            long directoryId,
            HardState hardState,
            List<SnapshotFile> snapshots,
            List<Segment> segments,
            SegmentWriter writer) {
        this.directories = directories;
        this.random = random;
        this.storageId = writer.getSegment().getHeader().storageId();
        this.directoryId = directoryId;
        this.checkpoints = new LogCheckpoints(directories, storageId);
        this.hardState = hardState;
        this.snapshots = new ArrayList<>(snapshots);
        this.segments = new ArrayList<>(segments);
        this.writer = writer;
    }

    /** Returns the latest statistics. Thread-safe. */
    StorageStats getStats() {
        return stats;
    }

    long getStorageId() {
        return storageId;
    }

    /** Returns the checkpoint files, of which the log executor writes only the sync checkpoint. */
    LogCheckpoints getCheckpoints() {
        return checkpoints;
    }

    long getLogStartZxid() {
        return segments.getFirst().getStartZxid();
    }

    /** Returns the file ranges of the batches that end after {@code zxid}, which must not precede the log's start. */
    List<Segment.Span> findSpansAfter(long zxid) {
        return segments.subList(findSegmentIndexAfter(zxid), segments.size()).stream()
                .map(segment -> segment.findSpanAfter(zxid))
                .toList();
    }

    void append(List<EntryBatch> batches) throws IOException {
        Segment segment = writer.getSegment();
        long previousLength = segment.getLength();
        writer.writeBatches(batches);
        long startNanos = System.nanoTime();
        writer.sync();
        long syncNanos = System.nanoTime() - startNanos;
        writeSyncCheckpoint();
        StorageStats previousStats = stats;
        stats = new StorageStats(
                previousStats.logBytes() + segment.getLength() - previousLength,
                previousStats.snapshotBytes(),
                previousStats.syncCount() + 1,
                previousStats.totalSyncNanos() + syncNanos,
                previousStats.syncCount() == 0 ? syncNanos : Math.min(previousStats.minSyncNanos(), syncNanos),
                Math.max(previousStats.maxSyncNanos(), syncNanos));
    }

    void writeSyncCheckpoint() throws IOException {
        if (directories.getConfig().fsync()) {
            checkpoints.writeSyncedLength(writer.getSegment());
        }
    }

    /** Starts a new segment if the current one, which ends at {@code lastZxid}, is full. */
    void rollIfFull(long lastZxid) throws IOException {
        if (writer.getSegment().getLength() >= directories.getSegmentBytes()) {
            startSegment(lastZxid);
        }
    }

    /** Truncates without overwriting: the manifest records a shorter segment, and the log continues in a new one. */
    List<Path> truncateAfter(long zxid) throws IOException {
        int retainedCount = zxid == getLogStartZxid() ? 0 : findSegmentIndexAfter(zxid - 1) + 1;
        if (retainedCount > 0) {
            Segment lastSegment = segments.get(retainedCount - 1);
            lastSegment.setLength(findBatchEndOffset(lastSegment, zxid));
        }
        List<Path> removedFiles = removeSegments(segments.subList(retainedCount, segments.size()));
        startSegment(zxid);
        return removedFiles;
    }

    void saveHardState(HardState newHardState) throws IOException {
        boolean isLaterVote = newHardState.epoch() > hardState.epoch()
                && Arrays.equals(newHardState.attachment(), hardState.attachment());
        hardState = newHardState;
        if (isLaterVote) {
            new VoteMarkers(directories).write(hardState);
        } else {
            writeManifest();
        }
    }

    /** Adds a durable snapshot that is newer than the others and not ahead of the log. */
    void addSnapshot(SnapshotFile snapshot) throws IOException {
        snapshots.add(snapshot);
        writeManifest();
    }

    /** Replaces the log and all snapshots with one durable snapshot. */
    List<Path> installSnapshot(SnapshotFile snapshot) throws IOException {
        List<Path> removedFiles = removeSegments(segments);
        snapshots.forEach(oldSnapshot -> removedFiles.add(getSnapshotPath(oldSnapshot)));
        snapshots.clear();
        snapshots.add(snapshot);
        startSegment(snapshot.zxid());
        return removedFiles;
    }

    /**
     * Removes the snapshots that are neither retained nor in {@code pinnedSnapshots}, and the segments that hold nothing
     * after the remaining ones or after {@code retainedZxid}. Until there are {@code retainedSnapshots} snapshots, the entire
     * log is kept as a fallback. A volume that is short of space retains one snapshot, and ignores {@code retainedZxid}.
     */
    List<Path> purge(List<SnapshotFile> pinnedSnapshots, long retainedZxid) throws IOException {
        directories.measureFreeSpace(
                snapshots.isEmpty() ? 0 : snapshots.getLast().length());
        boolean keepsHistory = !directories.isShortOfSpace();
        int excessCount =
                snapshots.size() - (keepsHistory ? directories.getConfig().retainedSnapshots() : 1);
        if (excessCount < 0) {
            return List.of();
        }
        List<SnapshotFile> expiredSnapshots = new ArrayList<>(snapshots.subList(0, excessCount));
        expiredSnapshots.removeAll(pinnedSnapshots);
        snapshots.removeAll(expiredSnapshots);
        long neededZxid = Math.min(snapshots.getFirst().zxid(), keepsHistory ? retainedZxid : Long.MAX_VALUE);
        List<Path> removedFiles =
                removeSegments(segments.subList(0, findSegmentIndexAfter(Math.max(neededZxid, getLogStartZxid()))));
        expiredSnapshots.forEach(snapshot -> removedFiles.add(getSnapshotPath(snapshot)));
        if (!removedFiles.isEmpty()) {
            writeManifest();
        }
        return removedFiles;
    }

    /** Writes the manifest, which makes the current state durable, and updates the size statistics. */
    void writeManifest() throws IOException {
        List<LogFile> logFiles = segments.stream().map(Segment::toManifestEntry).toList();
        directories.writeManifest(
                writer.getSegment(),
                fingerprint -> new Manifest(
                        storageId,
                        directoryId,
                        fingerprint,
                        hardState,
                        directories.getLogLocation(),
                        logFiles,
                        snapshots));
        new VoteMarkers(directories).deleteAll();
        StorageStats previousStats = stats;
        stats = new StorageStats(
                logFiles.stream()
                        .mapToLong(file -> file.length() - FileHeader.BYTES)
                        .sum(),
                snapshots.stream().mapToLong(SnapshotFile::length).sum(),
                previousStats.syncCount(),
                previousStats.totalSyncNanos(),
                previousStats.minSyncNanos(),
                previousStats.maxSyncNanos());
    }

    /** Closes the log file. If {@code healthy}, first records its synced length in the file and the manifest. */
    void close(boolean healthy) {
        if (healthy) {
            StorageDirectories.closeQuietly(writer::writeSyncMarker);
            // With the log's length in the manifest, recovery detects a file that is truncated later.
            StorageDirectories.closeQuietly(this::writeManifest);
        }
        StorageDirectories.closeQuietly(writer);
        StorageDirectories.closeQuietly(checkpoints);
    }

    private void startSegment(long startZxid) throws IOException {
        long number = writer.getSegment().getNumber() + 1;
        // Adding the number prevents a recycled segment from reusing its salt, even if the generator repeats after a
        // restart.
        LogFile file = new LogFile(number, random.nextLong() + number, startZxid, FileHeader.BYTES);
        Segment segment = new Segment(directories, storageId, file);
        writer.close();
        writer = SegmentWriter.create(directories, segment);
        segments.add(segment);
        writeManifest();
    }

    /** Returns the index of the segment that holds the entries that follow {@code zxid}. */
    private int findSegmentIndexAfter(long zxid) {
        int index = segments.size() - 1;
        while (segments.get(index).getStartZxid() > zxid) {
            index--;
        }
        return index;
    }

    private long findBatchEndOffset(Segment segment, long zxid) throws IOException {
        try (LogReader reader = segment.findSpanAfter(zxid - 1).openReader(directories.getDisk())) {
            for (EntryBatch batch = reader.readBatch();
                    batch != null && batch.getLastZxid() <= zxid;
                    batch = reader.readBatch()) {
                if (batch.getLastZxid() == zxid) {
                    return reader.getPosition();
                }
            }
        }
        throw new IllegalArgumentException(
                "Cannot truncate after zxid " + Zxid.toString(zxid) + ": not a batch boundary");
    }

    private Path getSnapshotPath(SnapshotFile snapshot) {
        return directories.getDataDirectory().resolve(snapshot.fileName());
    }

    private static List<Path> removeSegments(List<Segment> obsoleteSegments) {
        List<Path> paths = new ArrayList<>();
        obsoleteSegments.forEach(segment -> paths.add(segment.getPath()));
        obsoleteSegments.clear();
        return paths;
    }
}
