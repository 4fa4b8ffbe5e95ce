package io.coord.zab.internal.storage;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.storage.Manifest.LogFile;
import io.coord.zab.internal.storage.Manifest.SnapshotFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A read-only view of the files that a member's manifest listed at one point in time. It takes no lock, so the member
 * may be running; a file that the member purges in the meantime is then reported as corrupt.
 */
public final class ReadOnlyStorage {
    private final StorageDirectories directories;
    private final Manifest manifest;
    private final OptionalLong committedZxid;

    private ReadOnlyStorage(StorageDirectories directories, Manifest manifest, OptionalLong committedZxid) {
        this.committedZxid = committedZxid;
        this.directories = directories;
        this.manifest = manifest;
    }

    /**
     * Reads the manifest. Returns empty if there is none.
     *
     * @throws CorruptionException if it is invalid
     */
    public static Optional<ReadOnlyStorage> openIfExists(StorageConfig config, Disk disk) throws IOException {
        StorageDirectories directories = new StorageDirectories(config, disk);
        if (!disk.exists(config.manifestFile())) {
            return Optional.empty();
        }
        long storageId = Manifest.read(disk, config.manifestFile()).storageId();
        OptionalLong committedZxid = new LogCheckpoints(directories, storageId).readCommittedZxid();
        // A manifest that is read after the checkpoint lists every segment that the checkpoint covers.
        return Optional.of(new ReadOnlyStorage(directories, Manifest.read(disk, config.manifestFile()), committedZxid));
    }

    public Manifest getManifest() {
        return manifest;
    }

    /**
     * Prevents the member from starting until the result is closed.
     *
     * @throws IOException if it is running
     */
    public Closeable lock() throws IOException {
        return directories.getDisk().lock(directories.getDataDirectory());
    }

    /** Returns the zxid in the member's commit checkpoint, or empty if there is no valid checkpoint. */
    public OptionalLong getCommittedZxid() {
        return committedZxid;
    }

    /**
     * Visits the newest snapshot and the batches after it that end at or before {@code maxZxid}.
     *
     * @return the last zxid visited
     * @throws CorruptionException if a file is invalid or missing, or the log ends before the commit checkpoint
     */
    public long readSnapshotAndLog(long maxZxid, SnapshotAndLogVisitor visitor) throws IOException {
        List<SnapshotFile> snapshots = manifest.snapshots();
        long zxid = snapshots.isEmpty() ? 0 : snapshots.getLast().zxid();
        visitor.visitStart(zxid);
        if (!snapshots.isEmpty()) {
            readSnapshot(snapshots.getLast(), visitor);
        }
        List<LogFile> logFiles = manifest.logFiles();
        for (int i = 0; i < logFiles.size() && zxid < maxZxid; i++) {
            if (i == logFiles.size() - 1 || logFiles.get(i + 1).startZxid() > zxid) {
                zxid = readSegment(logFiles.get(i), zxid, maxZxid, visitor);
            }
        }
        new LogCheckpoints(directories, manifest.storageId())
                .checkCommittedZxid(logFiles.getLast(), zxid, Math.min(maxZxid, committedZxid.orElse(0)));
        return zxid;
    }

    /** Validates and visits the metadata and the chunks of one snapshot. */
    public void readSnapshot(SnapshotFile file, SnapshotAndLogVisitor visitor) throws IOException {
        try (SnapshotReader reader = directories.openSnapshotReader(manifest.storageId(), file)) {
            visitor.visitSnapshotMetadata(reader.getMetadata());
            for (ByteBuffer chunk = reader.readChunk(); chunk != null; chunk = reader.readChunk()) {
                visitor.visitChunk(chunk);
            }
        }
    }

    /**
     * Validates and visits the batches of one segment that follow {@code afterZxid} and end at or before
     * {@code maxZxid}.
     *
     * @return the last zxid visited, or else {@code afterZxid}
     */
    public long readSegment(LogFile file, long afterZxid, long maxZxid, SnapshotAndLogVisitor visitor)
            throws IOException {
        Segment segment = new Segment(directories, manifest.storageId(), file);
        boolean isLastSegment =
                manifest.logFiles().indexOf(file) == manifest.logFiles().size() - 1;
        RecordReader recordReader = RecordReader.open(directories.getDisk(), segment.getPath(), segment.getHeader());
        long zxid = afterZxid;
        try (LogReader reader =
                new LogReader(recordReader, file.length(), isLastSegment ? Long.MAX_VALUE : file.length())) {
            for (EntryBatch batch;
                    zxid < maxZxid && (batch = reader.readBatch()) != null && batch.getLastZxid() <= maxZxid; ) {
                if (batch.getLastZxid() <= afterZxid) {
                    continue;
                }
                if (batch.getPrevZxid() != zxid) {
                    throw recordReader.createCorruptionException(
                            reader.getBatchOffset(),
                            "gap in the log: prevZxid=" + Zxid.toString(batch.getPrevZxid()) + ", expected "
                                    + Zxid.toString(zxid));
                }
                visitor.visitBatch(batch);
                zxid = batch.getLastZxid();
            }
        }
        return zxid;
    }
}
