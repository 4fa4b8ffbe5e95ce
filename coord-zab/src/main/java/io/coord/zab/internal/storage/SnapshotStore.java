package io.coord.zab.internal.storage;

import io.coord.zab.internal.storage.Manifest.SnapshotFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes, loads, pins and purges snapshots. Used on the event loop; the file I/O runs on the background executor. */
final class SnapshotStore {
    /** How often the free space is measured while one segment is written. */
    private static final int PURGES_PER_SEGMENT = 64;

    private final StorageDirectories directories;
    private final StorageTaskRunner taskRunner;
    private final LogWriteQueue writeQueue;
    private final SegmentedLog log;
    private final long storageId;
    private final SplittableRandom saltGenerator;

    /** The snapshots that are being sent, with one element per transfer. */
    private final List<SnapshotFile> pinnedSnapshots = new ArrayList<>();

    /** The files that {@link #close} must close. Only the background executor modifies this set. */
    private final Set<Closeable> openFiles = new LinkedHashSet<>();

    private @Nullable SnapshotFile newestFile;
    private @Nullable SnapshotInfo newestInfo;
    private long requestedInstallCount;
    private long completedInstallCount;
    private long retainedZxid = Long.MAX_VALUE;
    private long bytesSincePurge;
    private boolean purgeInFlight;
    private boolean purgeDue;

    SnapshotStore(
            StorageDirectories directories,
            StorageTaskRunner taskRunner,
            LogWriteQueue writeQueue,
            Recovery.Result recoveryResult,
            long seed) {
        this.directories = directories;
        this.taskRunner = taskRunner;
        this.writeQueue = writeQueue;
        this.log = recoveryResult.log();
        this.storageId = log.getStorageId();
        this.saltGenerator = new SplittableRandom(seed);
        this.newestFile = recoveryResult.snapshot().orElse(null);
        this.newestInfo = recoveryResult.recovered().snapshot().orElse(null);
    }

    Optional<SnapshotInfo> getNewestSnapshot() {
        return Optional.ofNullable(newestInfo);
    }

    SnapshotSink createSink(long zxid, byte[] metadata) {
        if (zxid < 0) {
            throw new IllegalArgumentException("Snapshot zxid (" + zxid + ") must not be negative");
        }
        FileSink sink = new FileSink(zxid, metadata.clone());
        taskRunner.runInBackground(sink::start);
        return sink;
    }

    void loadNewestSnapshot(Consumer<ByteBuffer> chunkConsumer, Runnable onLoaded) {
        SnapshotFile file = requireNewestFile();
        taskRunner.runInBackground(() -> {
            try (SnapshotReader reader = directories.openSnapshotReader(storageId, file)) {
                for (ByteBuffer chunk = reader.readChunk();
                        chunk != null && taskRunner.isRunning();
                        chunk = reader.readChunk()) {
                    chunkConsumer.accept(chunk);
                }
            }
            taskRunner.runOnEventLoop(onLoaded);
        });
    }

    SnapshotSource openSource() {
        FileSource source =
                new FileSource(requireNewestFile(), getNewestSnapshot().orElseThrow());
        pinnedSnapshots.add(source.file);
        taskRunner.runInBackground(source::open);
        return source;
    }

    void purgeFiles(long newRetainedZxid) {
        retainedZxid = newRetainedZxid;
        schedulePurge();
    }

    /** Purges at short intervals while data is written, so that a small volume is found short before it is full. */
    void onBytesWritten(int byteCount) {
        bytesSincePurge += byteCount;
        if (bytesSincePurge >= directories.getConfig().segmentBytes() / PURGES_PER_SEGMENT) {
            schedulePurge();
        }
    }

    /** Closes the open files. Call it only after the executors have stopped running storage tasks. */
    void close() {
        openFiles.forEach(StorageDirectories::closeQuietly);
        openFiles.clear();
    }

    private SnapshotFile requireNewestFile() {
        if (completedInstallCount != requestedInstallCount) {
            throw new IllegalStateException("Cannot read a snapshot while an installation is in progress");
        }
        if (newestFile == null) {
            throw new IllegalStateException("Cannot read a snapshot: none exists");
        }
        return newestFile;
    }

    /**
     * Schedules a purge from the event loop, so that it never removes the snapshot that the event loop considers
     * newest.
     */
    private void schedulePurge() {
        bytesSincePurge = 0;
        purgeDue = purgeInFlight;
        if (purgeInFlight) {
            return;
        }
        purgeInFlight = true;
        long neededZxid = retainedZxid;
        List<SnapshotFile> snapshotsInUse = new ArrayList<>(pinnedSnapshots);
        if (newestFile != null) {
            snapshotsInUse.add(newestFile);
        }
        writeQueue.submitTask(() -> {
            writeQueue.scheduleDisposal(log.purge(snapshotsInUse, neededZxid));
            taskRunner.runOnEventLoop(() -> {
                purgeInFlight = false;
                if (purgeDue) {
                    schedulePurge();
                }
            });
        });
    }

    private void closeFile(Closeable file) throws IOException {
        openFiles.remove(file);
        file.close();
    }

    private final class FileSink implements SnapshotSink {
        private final long zxid;
        private final byte[] metadata;
        private final SnapshotFileWriter fileWriter;
        private final long installCountAtStart = requestedInstallCount;
        private long sizeBytes;
        private boolean ended;

        FileSink(long zxid, byte[] metadata) {
            this.zxid = zxid;
            this.metadata = metadata;
            this.fileWriter = new SnapshotFileWriter(directories, storageId, zxid, saltGenerator.nextLong());
        }

        void start() throws IOException {
            openFiles.add(fileWriter);
            fileWriter.start(metadata);
        }

        @Override
        public void writeChunk(ByteBuffer chunk, Runnable onWritten) {
            requireOpen();
            sizeBytes += chunk.remaining();
            onBytesWritten(chunk.remaining());
            taskRunner.runInBackground(() -> {
                fileWriter.writeChunk(chunk);
                taskRunner.runOnEventLoop(onWritten);
            });
        }

        @Override
        public void finish(Runnable onDone) {
            requireOpen();
            if (isSuperseded() || !writeQueue.registerLocalSnapshot(zxid)) {
                discardFile(onDone);
                return;
            }
            finishFile(file -> {
                if (isSuperseded()) {
                    discardFile(onDone);
                    return;
                }
                writeQueue.submitTask(() -> {
                    log.addSnapshot(file);
                    taskRunner.runOnEventLoop(() -> {
                        publishAsNewest(file);
                        schedulePurge();
                        onDone.run();
                    });
                });
            });
        }

        @Override
        public void install(Runnable onDone) {
            requireOpen();
            requestedInstallCount++;
            finishFile(writeQueue.reserveSnapshotInstall(zxid, file -> {
                completedInstallCount++;
                publishAsNewest(file);
                onDone.run();
            }));
        }

        @Override
        public void abort() {
            if (!ended) {
                discardFile(() -> {});
            }
        }

        private boolean isSuperseded() {
            return requestedInstallCount != installCountAtStart;
        }

        private void finishFile(Consumer<SnapshotFile> onDurable) {
            ended = true;
            taskRunner.runInBackground(() -> {
                SnapshotFile file = fileWriter.finish();
                openFiles.remove(fileWriter);
                taskRunner.runOnEventLoop(() -> onDurable.accept(file));
            });
        }

        private void discardFile(Runnable onDone) {
            ended = true;
            taskRunner.runInBackground(() -> {
                closeFile(fileWriter);
                taskRunner.runOnEventLoop(onDone);
            });
        }

        private void publishAsNewest(SnapshotFile file) {
            newestFile = file;
            newestInfo = new SnapshotInfo(zxid, sizeBytes, metadata);
        }

        private void requireOpen() {
            if (ended) {
                throw new IllegalStateException(
                        "Snapshot at zxid 0x" + Long.toHexString(zxid) + " was already finished, installed or aborted");
            }
        }
    }

    private final class FileSource implements SnapshotSource {
        private final SnapshotFile file;
        private final SnapshotInfo info;
        private @Nullable SnapshotReader reader;
        private boolean closed;

        FileSource(SnapshotFile file, SnapshotInfo info) {
            this.file = file;
            this.info = info;
        }

        void open() throws IOException {
            reader = directories.openSnapshotReader(storageId, file);
            openFiles.add(reader);
        }

        @Override
        public long getId() {
            return file.salt();
        }

        @Override
        public SnapshotInfo getInfo() {
            return info;
        }

        @Override
        public void readChunk(Consumer<byte[]> onChunk, Runnable onEnd) {
            if (closed) {
                throw new IllegalStateException("The source of snapshot " + file.fileName() + " is closed");
            }
            taskRunner.runInBackground(() -> {
                ByteBuffer chunk = Objects.requireNonNull(reader).readChunk();
                if (chunk == null) {
                    completeUnlessClosed(onEnd);
                } else {
                    byte[] copy = new byte[chunk.remaining()];
                    chunk.get(copy);
                    completeUnlessClosed(() -> onChunk.accept(copy));
                }
            });
        }

        @Override
        public void close() {
            if (!closed) {
                closed = true;
                pinnedSnapshots.remove(file);
                taskRunner.runInBackground(() -> closeFile(Objects.requireNonNull(reader)));
                schedulePurge();
            }
        }

        private void completeUnlessClosed(Runnable completion) {
            taskRunner.runOnEventLoop(() -> {
                if (!closed) {
                    completion.run();
                }
            });
        }
    }
}
