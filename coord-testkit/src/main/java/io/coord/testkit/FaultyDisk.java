package io.coord.testkit;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.disk.DiskFile;
import io.coord.zab.internal.disk.FileIdentity;
import io.coord.zab.internal.disk.LocalDisk;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Wraps one member's local disk and injects I/O errors, a full disk, slow and stalled syncs, and power failures.
 *
 * <p>A sync determines what survives a simulated power failure, but is not forwarded to the real device. A real fsync
 * would only protect test data from a host crash, and would dominate the ensemble's startup time.
 */
final class FaultyDisk implements Disk {
    enum Condition {
        HEALTHY,
        FULL,
        FAILING,
        STALLED
    }

    private final Disk delegate = new LocalDisk();
    private final Set<Path> lockedDirectories = new HashSet<>();
    private UnsyncedWriteLog unsyncedWrites = new UnsyncedWriteLog(delegate);
    private Condition condition = Condition.HEALTHY;
    private Duration syncLatency = Duration.ZERO;
    private boolean poweredOn;

    synchronized Condition getCondition() {
        return condition;
    }

    synchronized void setCondition(Condition condition) {
        this.condition = condition;
        notifyAll();
    }

    synchronized Duration getSyncLatency() {
        return syncLatency;
    }

    synchronized void setSyncLatency(Duration latency) {
        syncLatency = latency;
        notifyAll();
    }

    synchronized void clearStall() {
        if (condition == Condition.STALLED) {
            setCondition(Condition.HEALTHY);
        }
    }

    /** Enables I/O. The current content of all files counts as synced. */
    synchronized void powerOn() {
        unsyncedWrites = new UnsyncedWriteLog(delegate);
        poweredOn = true;
    }

    /** Makes every subsequent operation fail, as well as any stalled sync. */
    synchronized void powerOff() {
        poweredOn = false;
        clearStall();
        notifyAll();
    }

    synchronized void discardUnsyncedWrites() throws IOException {
        unsyncedWrites.rollBackAll();
    }

    /** Deletes only the directories that the server has locked, which are the ones that hold its files. */
    synchronized void wipe() throws IOException {
        for (Path directory : lockedDirectories) {
            FileTrees.deleteRecursively(directory);
        }
    }

    @Override
    public synchronized DiskFile open(Path path, Mode mode) throws IOException {
        throwIfFaulty(path, mode == Mode.CREATE);
        DiskFile file = delegate.open(path, mode);
        if (mode == Mode.CREATE) {
            unsyncedWrites.onCreated(path);
        }
        return new FaultyFile(path, file, unsyncedWrites.getFileChanges(path, file.size()));
    }

    @Override
    public synchronized boolean exists(Path path) throws IOException {
        throwIfFaulty(path, false);
        return delegate.exists(path);
    }

    @Override
    public synchronized FileIdentity getIdentity(Path file) throws IOException {
        throwIfFaulty(file, false);
        return delegate.getIdentity(file);
    }

    @Override
    public synchronized List<String> list(Path directory) throws IOException {
        throwIfFaulty(directory, false);
        return delegate.list(directory);
    }

    @Override
    public synchronized void rename(Path source, Path target) throws IOException {
        throwIfFaulty(source, false);
        unsyncedWrites.rename(source, target);
    }

    @Override
    public synchronized void delete(Path path) throws IOException {
        throwIfFaulty(path, false);
        delegate.delete(path);
        unsyncedWrites.onDeleted(path);
    }

    @Override
    public synchronized void createDirectory(Path directory) throws IOException {
        boolean isNew = !delegate.exists(directory);
        throwIfFaulty(directory, isNew);
        delegate.createDirectory(directory);
        if (isNew) {
            unsyncedWrites.onCreated(directory);
        }
    }

    @Override
    public synchronized void syncDirectory(Path directory) throws IOException {
        awaitSyncAllowed(directory);
        unsyncedWrites.onDirectorySynced(directory);
    }

    @Override
    public synchronized long getUsableBytes(Path directory) throws IOException {
        return condition == Condition.FULL ? 0 : delegate.getUsableBytes(directory);
    }

    @Override
    public synchronized Closeable lock(Path directory) throws IOException {
        throwIfFaulty(directory, false);
        Closeable lock = delegate.lock(directory);
        lockedDirectories.add(directory);
        return lock;
    }

    private synchronized void awaitSyncAllowed(Path path) throws IOException {
        long startNanos = System.nanoTime();
        while (poweredOn
                && (condition == Condition.STALLED || System.nanoTime() - startNanos < syncLatency.toNanos())) {
            try {
                TimeUnit.NANOSECONDS.timedWait(
                        this,
                        condition == Condition.STALLED
                                ? Long.MAX_VALUE
                                : startNanos + syncLatency.toNanos() - System.nanoTime());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException(path.toString());
            }
        }
        throwIfFaulty(path, false);
    }

    private synchronized void throwIfFaulty(Path path, boolean needsSpace) throws IOException {
        if (!poweredOn || condition == Condition.FAILING) {
            throw new FileSystemException(path.toString(), null, "Input/output error");
        }
        if (needsSpace && condition == Condition.FULL) {
            throw new FileSystemException(path.toString(), null, "No space left on device");
        }
    }

    private final class FaultyFile implements DiskFile {
        private final Path path;
        private final DiskFile file;
        private final UnsyncedWriteLog.FileChanges fileChanges;

        FaultyFile(Path path, DiskFile file, UnsyncedWriteLog.FileChanges fileChanges) {
            this.path = path;
            this.file = file;
            this.fileChanges = fileChanges;
        }

        @Override
        public void read(ByteBuffer target, long position) throws IOException {
            throwIfFaulty(path, false);
            file.read(target, position);
        }

        @Override
        public void write(ByteBuffer source, long position) throws IOException {
            synchronized (FaultyDisk.this) {
                throwIfFaulty(path, true);
                fileChanges.saveSyncedRange(file, position, position + source.remaining());
                file.write(source, position);
            }
        }

        @Override
        public long size() throws IOException {
            throwIfFaulty(path, false);
            return file.size();
        }

        @Override
        public void truncate(long size) throws IOException {
            synchronized (FaultyDisk.this) {
                throwIfFaulty(path, false);
                fileChanges.saveSyncedRange(file, size, Long.MAX_VALUE);
                file.truncate(size);
            }
        }

        @Override
        public void sync() throws IOException {
            synchronized (FaultyDisk.this) {
                awaitSyncAllowed(path);
                fileChanges.onSynced(file.size());
            }
        }

        @Override
        public void close() throws IOException {
            file.close();
        }
    }
}
