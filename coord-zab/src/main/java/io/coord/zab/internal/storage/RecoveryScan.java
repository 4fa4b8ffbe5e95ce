package io.coord.zab.internal.storage;

import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.storage.Manifest.LogFile;
import io.coord.zab.internal.storage.Manifest.SnapshotFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Validates the files that a manifest lists, without modifying them. The state is complete if a valid snapshot, or zxid
 * 0, is followed by a log that is valid from there to its end.
 */
final class RecoveryScan {
    private final StorageDirectories directories;
    private final Manifest manifest;
    private final List<SnapshotFile> snapshots;
    private final List<Segment> segments = new ArrayList<>();
    private final List<EntryBatch> controlBatches = new ArrayList<>();
    private final List<CorruptionException> corruptions = new ArrayList<>();
    private final HardState hardState;
    private @Nullable SnapshotInfo snapshot;
    private long lastZxid;
    private long syncedLength;
    private long bytesSinceSnapshot;

    private RecoveryScan(StorageDirectories directories, Manifest manifest) throws IOException {
        this.hardState = new VoteMarkers(directories).read(manifest.hardState());
        this.directories = directories;
        this.manifest = manifest;
        this.snapshots = new ArrayList<>(manifest.snapshots());
    }

    /**
     * Reads the newest valid snapshot and the entire log.
     *
     * @throws CorruptionException if the state is not complete
     */
    static RecoveryScan of(StorageDirectories directories, Manifest manifest) throws IOException {
        RecoveryScan scan = new RecoveryScan(directories, manifest);
        scan.findNewestValidSnapshot();
        scan.scanLog();
        scan.checkLogContinuesSnapshot();
        return scan;
    }

    Manifest getManifest() {
        return manifest;
    }

    /** Returns the usable snapshots, oldest first. Only the last has been validated. */
    List<SnapshotFile> getSnapshots() {
        return snapshots;
    }

    /** Returns the segments after the last corrupt one. */
    List<Segment> getSegments() {
        return segments;
    }

    /** Returns the corruption found in files that the state does not need. */
    List<CorruptionException> getToleratedCorruptions() {
        return corruptions;
    }

    long getLastZxid() {
        return lastZxid;
    }

    /** Returns the length of the last segment that is known to have been synced. */
    long getSyncedLength() {
        return syncedLength;
    }

    long getBytesSinceSnapshot() {
        return bytesSinceSnapshot;
    }

    RecoveredState toRecoveredState(long directoryId, RecoveredState.Origin origin, long committedZxid) {
        return new RecoveredState(
                directoryId,
                origin,
                hardState,
                Optional.ofNullable(snapshot),
                segments.getFirst().getStartZxid(),
                lastZxid,
                committedZxid,
                List.copyOf(controlBatches));
    }

    /** Removes the snapshots and segments that precede the newest snapshot from the result, and returns their paths. */
    List<Path> dropHistory() {
        List<Path> paths = new ArrayList<>();
        while (snapshots.size() > 1) {
            paths.add(directories
                    .getDataDirectory()
                    .resolve(snapshots.removeFirst().fileName()));
        }
        while (segments.size() > 1 && segments.get(1).getStartZxid() <= getSnapshotZxid()) {
            paths.add(segments.removeFirst().getPath());
        }
        controlBatches.removeIf(
                batch -> batch.getLastZxid() <= segments.getFirst().getStartZxid());
        return paths;
    }

    private long getSnapshotZxid() {
        return snapshot == null ? 0 : snapshot.zxid();
    }

    private void findNewestValidSnapshot() throws IOException {
        while (snapshot == null && !snapshots.isEmpty()) {
            int newestIndex = snapshots.size() - 1;
            try (SnapshotReader reader =
                    directories.openSnapshotReader(manifest.storageId(), snapshots.get(newestIndex))) {
                long sizeBytes = 0;
                for (ByteBuffer chunk = reader.readChunk(); chunk != null; chunk = reader.readChunk()) {
                    sizeBytes += chunk.remaining();
                }
                snapshot = new SnapshotInfo(reader.getZxid(), sizeBytes, reader.getMetadata());
            } catch (CorruptionException e) {
                corruptions.add(e);
                snapshots.remove(newestIndex);
            }
        }
    }

    private void scanLog() throws IOException {
        List<LogFile> files = manifest.logFiles();
        for (int i = 0; i < files.size(); i++) {
            Segment segment = new Segment(directories, manifest.storageId(), files.get(i));
            boolean isLastSegment = i == files.size() - 1;
            try {
                scanSegment(segment, isLastSegment ? Long.MAX_VALUE : segment.getLength());
                if (!isLastSegment && lastZxid != files.get(i + 1).startZxid()) {
                    throw new CorruptionException(
                            segment.getPath(),
                            segment.getLength(),
                            "segment ends at zxid " + Zxid.toString(lastZxid) + ", but the next has startZxid="
                                    + Zxid.toString(files.get(i + 1).startZxid()));
                }
                segments.add(segment);
            } catch (CorruptionException e) {
                if (isLastSegment || files.get(i + 1).startZxid() > getSnapshotZxid()) {
                    throw e;
                }
                corruptions.add(e);
                segments.clear();
                controlBatches.clear();
            }
        }
    }

    private void scanSegment(Segment segment, long endOffset) throws IOException {
        lastZxid = segment.getStartZxid();
        RecordReader recordReader = RecordReader.open(directories.getDisk(), segment.getPath(), segment.getHeader());
        try (LogReader reader = new LogReader(recordReader, segment.getLength(), endOffset)) {
            for (EntryBatch batch = reader.readBatch(); batch != null; batch = reader.readBatch()) {
                if (batch.getPrevZxid() != lastZxid) {
                    throw recordReader.createCorruptionException(
                            reader.getBatchOffset(),
                            "gap in the log: prevZxid=" + Zxid.toString(batch.getPrevZxid()) + ", expected "
                                    + Zxid.toString(lastZxid));
                }
                lastZxid = batch.getLastZxid();
                segment.indexBatch(batch, reader.getBatchOffset());
                if (batch.getKind() == EntryBatch.Kind.CONTROL) {
                    controlBatches.add(batch.copy());
                }
                if (lastZxid > getSnapshotZxid()) {
                    bytesSinceSnapshot += batch.getEncodedLength();
                }
            }
            segment.setLength(reader.getPosition());
            syncedLength = reader.getSyncedLength();
        }
    }

    private void checkLogContinuesSnapshot() throws CorruptionException {
        long logStartZxid = segments.getFirst().getStartZxid();
        if (getSnapshotZxid() < logStartZxid || getSnapshotZxid() > lastZxid) {
            throw corruptions.isEmpty()
                    ? new CorruptionException(
                            directories.getManifestPath(),
                            FileHeader.BYTES,
                            "snapshotZxid=" + Zxid.toString(getSnapshotZxid()) + " is outside the log range "
                                    + Zxid.toString(logStartZxid) + ".." + Zxid.toString(lastZxid))
                    : corruptions.getFirst();
        }
        snapshots.removeIf(snapshotFile -> snapshotFile.zxid() < logStartZxid);
    }
}
