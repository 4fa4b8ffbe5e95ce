package io.coord.zab.internal.storage;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.disk.DiskFile;
import io.coord.zab.internal.storage.Manifest.FileFingerprint;
import io.coord.zab.internal.storage.Manifest.LogFile;
import io.coord.zab.internal.storage.Manifest.SnapshotFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A member's data and log directories: their file names, their locks, and durable changes to them. */
final class StorageDirectories implements Closeable {

    private static final Logger LOG = LoggerFactory.getLogger(StorageDirectories.class);
    private static final int MAX_RECYCLED_SEGMENTS = 8;
    private static final int SHORT_SEGMENT_DIVISOR = 8;

    private final StorageConfig config;
    private final Disk disk;
    private final Path dataDir;
    private final Path dataLogDir;
    private final Path dataDirectory;
    private final Path logDirectory;
    private final List<Closeable> locks = new ArrayList<>();
    private final Queue<Path> recycledSegments = new ArrayBlockingQueue<>(MAX_RECYCLED_SEGMENTS);
    private volatile boolean quarantineRequested;
    private volatile long usableBytes = Long.MAX_VALUE;
    private volatile boolean shortOfSpace;
    private boolean shortageReported;

    StorageDirectories(StorageConfig config, Disk disk) {
        this.config = config;
        this.disk = disk;
        this.dataDir = config.dataDir().toAbsolutePath();
        this.dataLogDir = config.dataLogDir().toAbsolutePath();
        this.dataDirectory = config.dataDirectory();
        this.logDirectory = config.logDirectory();
    }

    StorageConfig getConfig() {
        return config;
    }

    Disk getDisk() {
        return disk;
    }

    /** Returns the directory of the manifest and the snapshots. */
    Path getDataDirectory() {
        return dataDirectory;
    }

    /** Returns the directory of the log segments. */
    Path getLogDirectory() {
        return logDirectory;
    }

    Path getManifestPath() {
        return config.manifestFile();
    }

    Path getCommitCheckpointPath() {
        return dataDirectory.resolve("committed");
    }

    /** Returns the value for {@link Manifest#logLocation}. */
    String getLogLocation() {
        return dataLogDir.equals(dataDir) ? "" : dataLogDir.toString();
    }

    /** Lists the existing log files, oldest first, whether or not they are in the manifest. */
    List<Path> listLogFiles() throws IOException {
        return listMatchingFiles(logDirectory, LogFile.FILE_NAME_PREFIX + "[0-9a-f]{16}");
    }

    /** Lists the existing snapshot files, oldest first, whether or not they are in the manifest. */
    List<Path> listSnapshotFiles() throws IOException {
        return listMatchingFiles(dataDirectory, SnapshotFile.FILE_NAME_PREFIX + "[0-9a-f]{16}-[0-9a-f]{16}");
    }

    SnapshotReader openSnapshotReader(long storageId, SnapshotFile file) throws IOException {
        FileHeader header = new FileHeader(FileHeader.Type.SNAPSHOT, storageId, file.salt());
        return new SnapshotReader(RecordReader.open(disk, dataDirectory.resolve(file.fileName()), header));
    }

    /** Locks {@code directory} until {@link #close}, creating it first if necessary. */
    void lockDirectory(Path directory) throws IOException {
        createDirectories(getParent(directory));
        disk.createDirectory(directory);
        locks.add(disk.lock(directory));
    }

    /** Makes the directory entries of the two directories durable, even if another process created them. */
    void syncParents() throws IOException {
        syncDirectory(dataDir);
        if (!dataLogDir.equals(dataDir)) {
            syncDirectory(dataLogDir);
        }
    }

    /** Returns the fingerprint of the files at {@code manifestFile} and {@code lastSegment}. */
    FileFingerprint computeFingerprint(Path manifestFile, Segment lastSegment) throws IOException {
        return new FileFingerprint(
                disk.getIdentity(manifestFile),
                disk.getIdentity(lastSegment.getPath()).inode());
    }

    /** Replaces the manifest, atomically and durably, with the one that {@code factory} creates for the new file. */
    void writeManifest(Segment lastSegment, Function<FileFingerprint, Manifest> factory) throws IOException {
        Path temporaryFile = dataDirectory.resolve("manifest.new");
        disk.delete(temporaryFile);
        FileHeader header =
                new FileHeader(FileHeader.Type.MANIFEST, lastSegment.getHeader().storageId(), 0);
        try (RecordWriter writer = RecordWriter.startFile(disk.open(temporaryFile, Disk.Mode.CREATE), header)) {
            writer.writeRecord(
                    0,
                    factory.apply(computeFingerprint(temporaryFile, lastSegment))
                            .encode());
            writer.flush();
            syncFile(writer.getFile(), temporaryFile);
        }
        disk.rename(temporaryFile, getManifestPath());
        syncDirectory(dataDirectory);
    }

    /**
     * Quarantines the manifest, the snapshots and the log. The manifest goes first: without it, the files that a crash
     * leaves behind are not accepted as a complete state.
     */
    void quarantineAllFiles() throws IOException {
        List<Path> dataFiles = new ArrayList<>(List.of(getManifestPath()));
        dataFiles.addAll(listSnapshotFiles());
        quarantineFiles(dataDirectory, dataFiles);
        quarantineFiles(logDirectory, listLogFiles());
    }

    /** Moves those of {@code files} that exist into a new subdirectory of {@code directory}, durably and in order. */
    void quarantineFiles(Path directory, List<Path> files) throws IOException {
        Path quarantineDirectory = null;
        for (Path file : files) {
            if (disk.exists(file)) {
                quarantineDirectory =
                        quarantineDirectory == null ? createQuarantineDirectory(directory) : quarantineDirectory;
                disk.rename(file, quarantineDirectory.resolve(file.getFileName()));
                syncDirectory(quarantineDirectory);
                syncDirectory(directory);
            }
        }
        if (quarantineDirectory != null) {
            LOG.warn(
                    "Quarantined files in {}; delete that directory when you no longer need them", quarantineDirectory);
        }
    }

    /**
     * Disposes of files that are no longer in the manifest and have no reader. A few full segments are kept for reuse,
     * because overwriting a file is much faster than extending one.
     */
    void recycleOrDelete(List<Path> files) throws IOException {
        for (Path file : files) {
            boolean reusable = !shortOfSpace
                    && file.startsWith(logDirectory)
                    && disk.exists(file)
                    && getFileSize(file) >= config.segmentBytes();
            if (!reusable || !recycledSegments.offer(file)) {
                disk.delete(file);
            }
        }
    }

    @Nullable
    Path pollRecycledSegment() {
        return recycledSegments.poll();
    }

    long getFileSize(Path path) throws IOException {
        try (DiskFile file = disk.open(path, Disk.Mode.READ)) {
            return file.size();
        }
    }

    void deleteFiles(List<Path> files) throws IOException {
        for (Path file : files) {
            disk.delete(file);
        }
    }

    void syncFile(DiskFile file, Path path) throws IOException {
        runSync(path, file::sync);
    }

    void syncDirectory(Path directory) throws IOException {
        runSync(directory, () -> disk.syncDirectory(directory));
    }

    /** Returns the free space of the fuller volume, as of the last {@link #measureFreeSpace}. Thread-safe. */
    long getUsableBytes() {
        return usableBytes;
    }

    /** Returns true if the last {@link #measureFreeSpace} found no room for files that recovery does not need. */
    boolean isShortOfSpace() {
        return shortOfSpace;
    }

    /** Returns the size at which the log rolls over. It is purged by whole segments, so they are small when space is short. */
    long getSegmentBytes() {
        return shortOfSpace ? config.segmentBytes() / SHORT_SEGMENT_DIVISOR : config.segmentBytes();
    }

    /**
     * Measures the free space. It is short below twice the size of a snapshot and a segment, and the recycled segments are
     * then deleted.
     */
    void measureFreeSpace(long snapshotBytes) throws IOException {
        usableBytes = Math.min(disk.getUsableBytes(dataDirectory), disk.getUsableBytes(logDirectory));
        shortOfSpace = usableBytes / 2 - snapshotBytes < config.segmentBytes();
        if (!shortOfSpace) {
            return;
        }
        if (!shortageReported) {
            shortageReported = true;
            LOG.warn(
                    "The volume of {} or {} has only {} bytes free. While it is this full, only the newest snapshot and the"
                            + " log after it are kept",
                    dataDirectory,
                    logDirectory,
                    usableBytes);
        }
        for (Path segment; (segment = recycledSegments.poll()) != null; ) {
            disk.delete(segment);
        }
    }

    /** Makes {@link #close} quarantine all files, which are no longer in use by then. Thread-safe. */
    void requestQuarantine() {
        quarantineRequested = true;
    }

    @Override
    public void close() {
        if (quarantineRequested) {
            quarantineRequested = false;
            try {
                quarantineAllFiles();
            } catch (IOException e) {
                LOG.warn("Cannot quarantine the files in {}: {}", dataDirectory, e.toString());
            }
        }
        locks.forEach(StorageDirectories::closeQuietly);
        locks.clear();
    }

    /** Closes {@code resource} and only logs a failure. Durability must not depend on the result. */
    static void closeQuietly(Closeable resource) {
        try {
            resource.close();
        } catch (IOException e) {
            LOG.debug("Failed to close a storage resource", e);
        }
    }

    List<Path> listMatchingFiles(Path directory, String pattern) throws IOException {
        return disk.list(directory).stream()
                .filter(name -> name.matches(pattern))
                .map(directory::resolve)
                .toList();
    }

    private void runSync(Path path, StorageTaskRunner.IoTask sync) throws IOException {
        if (!config.fsync()) {
            return;
        }
        long startNanos = System.nanoTime();
        sync.run();
        long syncNanos = System.nanoTime() - startNanos;
        if (syncNanos > config.slowSyncThreshold().toNanos()) {
            LOG.warn(
                    "Syncing {} took {} ms (threshold {} ms): its disk is slow, which delays writes and elections",
                    path,
                    TimeUnit.NANOSECONDS.toMillis(syncNanos),
                    config.slowSyncThreshold().toMillis());
        }
    }

    private Path createQuarantineDirectory(Path directory) throws IOException {
        int number = 1;
        while (disk.exists(directory.resolve("damaged-" + number))) {
            number++;
        }
        Path quarantineDirectory = directory.resolve("damaged-" + number);
        createDirectories(quarantineDirectory);
        return quarantineDirectory;
    }

    private void createDirectories(Path directory) throws IOException {
        Deque<Path> missingDirectories = new ArrayDeque<>();
        for (Path path = directory; !disk.exists(path); path = getParent(path)) {
            missingDirectories.push(path);
        }
        for (Path path : missingDirectories) {
            disk.createDirectory(path);
            try {
                syncDirectory(getParent(path));
            } catch (IOException e) {
                // Otherwise the next attempt would find the directory and assume that it is durable.
                closeQuietly(() -> disk.delete(path));
                throw e;
            }
        }
    }

    private static Path getParent(Path path) {
        return Objects.requireNonNull(path.getParent(), () -> path + " does not exist");
    }
}
