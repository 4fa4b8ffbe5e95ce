package io.coord.zab.internal.storage;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.storage.Manifest.FileFingerprint;
import io.coord.zab.internal.storage.Manifest.LogFile;
import io.coord.zab.internal.storage.Manifest.SnapshotFile;
import io.coord.zab.internal.storage.RecoveredState.Origin;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Locks a member's directories, recovers the state in their files, and makes it durable. Safe against a crash at any
 * step.
 */
final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);
    private static final long FIRST_SEGMENT_NUMBER = 1;

    /** The opened log, and the state recovered from it. */
    record Result(
            SegmentedLog log, RecoveredState recovered, Optional<SnapshotFile> snapshot, long bytesSinceSnapshot) {}

    private final StorageDirectories directories;
    private final Disk disk;
    private final RandomGenerator random;

    Recovery(StorageDirectories directories, RandomGenerator random) {
        this.directories = directories;
        this.disk = directories.getDisk();
        this.random = random;
    }

    /** @throws CorruptionException if the state is incomplete; the directories are then locked and unchanged */
    Result recover() throws IOException {
        rejectMissingDataVolume();
        directories.lockDirectory(directories.getDataDirectory());
        // A missing log directory is not created yet: its volume may be unmounted, and startup may be rejected.
        boolean hasLogDirectory = disk.exists(directories.getLogDirectory());
        if (hasLogDirectory) {
            directories.lockDirectory(directories.getLogDirectory());
        }
        Optional<RecoveryScan> scan = scanFiles();
        if (!hasLogDirectory) {
            directories.lockDirectory(directories.getLogDirectory());
            if (!directories.listLogFiles().isEmpty()) {
                throw new StorageException(
                        "Log directory " + directories.getLogDirectory()
                                + " was concurrently initialized by another server",
                        null);
            }
        }
        return scan.isPresent() ? resumeFromScan(scan.get()) : initializeEmptyState();
    }

    /** Rejects a log whose separate data directory is absent, before anything is created under that mount point. */
    private void rejectMissingDataVolume() throws IOException {
        if (!directories.getLogLocation().isEmpty()
                && !disk.exists(directories.getDataDirectory())
                && !directories.listLogFiles().isEmpty()) {
            throw createMissingVolumeException(
                    "dataDir", directories.getDataDirectory(), directories.getLogDirectory());
        }
    }

    private StorageException createMissingVolumeException(String setting, Path missingDirectory, Path otherDirectory) {
        return new StorageException(
                otherDirectory + " holds data, but " + missingDirectory + " does not: check " + setting
                        + " and mount its volume. If that is lost, move " + otherDirectory + " away, and "
                        + (directories.getConfig().hasPeers()
                                ? "this member resynchronizes from the others"
                                : "restore a backup"),
                null);
    }

    /** Scans the files in the manifest. Returns empty if the directories have never been completely initialized. */
    private Optional<RecoveryScan> scanFiles() throws IOException {
        if (!disk.exists(directories.getManifestPath())
                && directories.listSnapshotFiles().isEmpty()
                && !hasLogFrom(FIRST_SEGMENT_NUMBER)) {
            return Optional.empty();
        }
        Manifest manifest = Manifest.read(disk, directories.getManifestPath());
        validateLogDirectory(manifest);
        LogFile lastLogFile = manifest.logFiles().getLast();
        if (hasLogFrom(lastLogFile.number() + 1)) {
            throw new CorruptionException(
                    directories.getManifestPath(),
                    0,
                    "the manifest is older than the log in " + directories.getLogDirectory());
        }
        return Optional.of(RecoveryScan.of(directories, manifest));
    }

    /**
     * Returns true if there is more log from {@code segmentNumber} on than a crash while creating that segment can
     * leave.
     */
    private boolean hasLogFrom(long segmentNumber) throws IOException {
        Path firstSegmentPath = directories.getLogDirectory().resolve(LogFile.formatFileName(segmentNumber));
        for (Path path : directories.listLogFiles()) {
            if (path.compareTo(firstSegmentPath) > 0 || (path.equals(firstSegmentPath) && hasRecords(path))) {
                return true;
            }
        }
        return false;
    }

    private boolean hasRecords(Path logFile) throws IOException {
        try (RecordReader reader = RecordReader.open(disk, logFile, FileHeader.Type.LOG)) {
            return reader.hasLaterTagAbove(0);
        } catch (CorruptionException _) {
            return directories.getFileSize(logFile) > FileHeader.BYTES;
        }
    }

    /**
     * Rejects a wrong or unmounted {@code dataLogDir} instead of treating it as corruption: the log still exists, and a
     * member that resynchronized would write another one in the wrong place.
     */
    private void validateLogDirectory(Manifest manifest) throws IOException {
        List<Path> logFiles = directories.listLogFiles();
        if (logFiles.isEmpty() && !manifest.logLocation().equals(directories.getLogLocation())) {
            Object previousLocation =
                    manifest.logLocation().isEmpty() ? directories.getConfig().dataDir() : manifest.logLocation();
            throw new StorageException(
                    "dataLogDir has changed, but there is no log in " + directories.getLogDirectory()
                            + ": move it here from " + previousLocation,
                    null);
        }
        if (logFiles.isEmpty() && !manifest.logLocation().isEmpty()) {
            throw createMissingVolumeException(
                    "dataLogDir", directories.getLogDirectory(), directories.getDataDirectory());
        }
        for (Path path : logFiles) {
            try (RecordReader reader = RecordReader.open(disk, path, FileHeader.Type.LOG)) {
                if (reader.getHeader().storageId() != manifest.storageId()) {
                    throw new StorageException(
                            path + " belongs to another data directory than " + directories.getDataDirectory()
                                    + ": check dataLogDir",
                            null);
                }
            } catch (CorruptionException e) {
                LOG.debug("Cannot read the storage id of log file {}", path, e);
            }
        }
    }

    private Result initializeEmptyState() throws IOException {
        directories.deleteFiles(directories.listLogFiles());
        new VoteMarkers(directories).deleteAll();
        directories.syncParents();
        long storageId = random.nextLong(1, Long.MAX_VALUE);
        LogFile firstLogFile = new LogFile(FIRST_SEGMENT_NUMBER, random.nextLong(), 0, FileHeader.BYTES);
        Segment segment = new Segment(directories, storageId, firstLogFile);
        SegmentWriter writer = SegmentWriter.create(directories, segment);
        SegmentedLog log =
                new SegmentedLog(directories, random, storageId, HardState.EMPTY, List.of(), List.of(segment), writer);
        writeManifestAndCleanUp(log, List.of(), List.of());
        return new Result(log, RecoveredState.ofEmpty(storageId, Origin.FRESH), Optional.empty(), 0);
    }

    /**
     * Checks that the scanned files are all that this member wrote.
     *
     * @throws CorruptionException if the log is known to have been longer
     */
    private RecoveredState verifyCompleteness(RecoveryScan scan) throws IOException {
        Manifest manifest = scan.getManifest();
        Segment lastSegment = scan.getSegments().getLast();
        FileFingerprint fingerprint = manifest.fingerprint();
        LogCheckpoints checkpoints = new LogCheckpoints(directories, manifest.storageId());
        // Release 0.1 drops the fingerprint and the directory id from the manifest, and ignores the sync checkpoint.
        boolean wasDowngraded = fingerprint == null && checkpoints.hasSyncCheckpoint();
        long committedZxid = 0;
        // Without fsync, a power failure may preserve a checkpoint and not the log.
        if (directories.getConfig().fsync()) {
            if (!wasDowngraded) {
                checkpoints.checkSyncedLength(lastSegment.toManifestEntry());
            }
            committedZxid = checkpoints.readCommittedZxid().orElse(0);
            // Release 0.1 also recorded entries that only its peers had synced, so a shorter log proves nothing.
            if (fingerprint == null && directories.getConfig().hasPeers() && scan.getLastZxid() < committedZxid) {
                disk.delete(directories.getCommitCheckpointPath());
                return assignNewDirectoryId(scan, "ends before its commit checkpoint", 0);
            }
            checkpoints.checkCommittedZxid(lastSegment.toManifestEntry(), scan.getLastZxid(), committedZxid);
        }
        if (wasDowngraded) {
            return assignNewDirectoryId(scan, "was opened by an earlier release", committedZxid);
        }
        if (fingerprint != null
                && !fingerprint.matches(directories.computeFingerprint(directories.getManifestPath(), lastSegment))) {
            return assignNewDirectoryId(scan, "was copied, moved or restored", committedZxid);
        }
        return scan.toRecoveredState(manifest.directoryId(), Origin.INTACT, committedZxid);
    }

    private RecoveredState assignNewDirectoryId(RecoveryScan scan, String reason, long committedZxid) {
        LOG.warn(
                "The data in {} {}, so it may lack later writes (lastZxid={}).{}",
                directories.getDataDirectory(),
                reason,
                Zxid.toString(scan.getLastZxid()),
                directories.getConfig().hasPeers()
                        ? " This member votes again once a leader has readmitted it, or when every voter is present"
                        : "");
        return scan.toRecoveredState(random.nextLong(1, Long.MAX_VALUE), Origin.UNVERIFIED, committedZxid);
    }

    private Result resumeFromScan(RecoveryScan scan) throws IOException {
        directories.measureFreeSpace(
                scan.getSnapshots().isEmpty()
                        ? 0
                        : scan.getSnapshots().getLast().length());
        List<Path> historyFiles = directories.isShortOfSpace() ? scan.dropHistory() : List.of();
        RecoveredState recovered = verifyCompleteness(scan);
        // There may be no room for a manifest yet. After a crash, the next recovery tolerates these missing files.
        directories.deleteFiles(historyFiles);
        for (CorruptionException corruption : scan.getToleratedCorruptions()) {
            LOG.warn("{}. The remaining files hold the complete state", corruption.getMessage());
        }
        Manifest manifest = scan.getManifest();
        List<SnapshotFile> snapshots = scan.getSnapshots();
        List<Segment> segments = scan.getSegments();
        List<Path> listedSnapshots = toSnapshotPaths(manifest.snapshots());
        List<Path> listedLogFiles = manifest.logFiles().stream()
                .map(file -> directories.getLogDirectory().resolve(file.fileName()))
                .toList();
        directories.quarantineFiles(
                directories.getDataDirectory(), subtractPaths(listedSnapshots, toSnapshotPaths(snapshots)));
        directories.quarantineFiles(
                directories.getLogDirectory(), listedLogFiles.subList(0, listedLogFiles.size() - segments.size()));

        // An unfinished snapshot may have filled the disk, so it is deleted before anything is written. Other unlisted
        // files are deleted after a new manifest is written, because the one just read may not be durable.
        Path firstUnfinishedSnapshot =
                directories.getDataDirectory().resolve(SnapshotFile.formatFileName(recovered.snapshotZxid() + 1, 0));
        List<Path> unlistedFiles = subtractPaths(directories.listSnapshotFiles(), listedSnapshots);
        directories.deleteFiles(unlistedFiles.stream()
                .filter(path -> path.compareTo(firstUnfinishedSnapshot) >= 0)
                .toList());
        unlistedFiles.addAll(subtractPaths(directories.listLogFiles(), listedLogFiles));
        List<Path> purgedSegments = unlistedFiles.stream()
                .filter(path ->
                        path.startsWith(directories.getLogDirectory()) && path.compareTo(listedLogFiles.getFirst()) < 0)
                .toList();

        SegmentWriter writer = SegmentWriter.resume(directories, segments.getLast(), scan.getSyncedLength());
        SegmentedLog log = new SegmentedLog(
                directories, random, recovered.directoryId(), recovered.hardState(), snapshots, segments, writer);
        writeManifestAndCleanUp(log, subtractPaths(unlistedFiles, purgedSegments), purgedSegments);
        Optional<SnapshotFile> newestSnapshot = snapshots.stream().reduce((_, newer) -> newer);
        return new Result(log, recovered, newestSnapshot, scan.getBytesSinceSnapshot());
    }

    private void writeManifestAndCleanUp(SegmentedLog log, List<Path> filesToDelete, List<Path> filesToRecycle)
            throws IOException {
        try {
            log.writeManifest();
            log.writeSyncCheckpoint();
            directories.deleteFiles(filesToDelete);
            directories.recycleOrDelete(filesToRecycle);
        } catch (IOException | RuntimeException e) {
            log.close(false);
            throw e;
        }
    }

    private List<Path> toSnapshotPaths(List<SnapshotFile> files) {
        return files.stream()
                .map(file -> directories.getDataDirectory().resolve(file.fileName()))
                .toList();
    }

    private static List<Path> subtractPaths(List<Path> paths, List<Path> excludedPaths) {
        List<Path> remainingPaths = new ArrayList<>(paths);
        remainingPaths.removeAll(excludedPaths);
        return remainingPaths;
    }
}
