package io.coord.zab.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;

/**
 * An in-memory disk with fault injection, which gives only the durability guarantees of {@link Disk}. It is
 * deterministic for a given seed and sequence of calls, and starts with only the root directory. Thread-safe.
 *
 * <p>An <em>operation</em> is a call that modifies or syncs a file or a directory.
 */
public final class SimulatedDisk implements Disk {
    private static final long NEVER = Long.MAX_VALUE;

    /** The sentinel value for a directory in the entry maps. */
    private static final SimulatedFile DIRECTORY = new SimulatedFile(0);

    /** A creation ({@code source} is null), a deletion ({@code target} is null) or an atomic rename. */
    private record DirectoryChange(Path source, Path target, SimulatedFile file) {
        void applyTo(Map<Path, SimulatedFile> entries) {
            if (source != null) {
                entries.remove(source, file);
            }
            if (target != null) {
                entries.put(target, file);
            }
        }

        boolean affectsDirectory(Path directory) {
            return (source != null && directory.equals(source.getParent()))
                    || (target != null && directory.equals(target.getParent()));
        }
    }

    private final SplittableRandom random;
    private final Map<Path, SimulatedFile> visibleEntries = new TreeMap<>();
    private final Map<Path, SimulatedFile> durableEntries = new TreeMap<>();
    private final List<DirectoryChange> unsyncedChanges = new ArrayList<>();
    private Set<Path> locks = new HashSet<>();
    private Set<FileHandle> handles = new HashSet<>();
    private long operationCount;
    private long syncCount;
    private long bytesRead;
    private long crashAtOperation = NEVER;
    private long failAtOperation = NEVER;
    private boolean powerOff;
    private boolean full;
    private long capacityBytes = Long.MAX_VALUE;
    private boolean failNextWrite;
    private boolean failNextSync;

    public SimulatedDisk(long seed) {
        this.random = new SplittableRandom(seed);
    }

    /**
     * Simulates a power failure and a restart. Unsynced bytes are kept, lost or torn, and each unsynced directory
     * change is independently kept or lost. Open files, locks and pending faults are cleared.
     */
    public synchronized void crash() {
        for (DirectoryChange change : unsyncedChanges) {
            if (random.nextBoolean()) {
                change.applyTo(durableEntries);
            }
        }
        unsyncedChanges.clear();
        visibleEntries.clear();
        durableEntries.forEach((path, file) -> {
            if (isDirectory(path.getParent())) {
                visibleEntries.put(path, file);
                if (file != DIRECTORY) {
                    file.crash(random);
                }
            }
        });
        durableEntries.keySet().retainAll(visibleEntries.keySet());
        locks = new HashSet<>();
        handles = new HashSet<>();
        powerOff = false;
        clearFaults();
    }

    /** Allows {@code count} more operations, and then fails every call until {@link #crash()}. */
    public synchronized void crashAfter(long count) {
        crashAtOperation = operationCount + count;
    }

    /** Allows {@code count} more operations, and then fails exactly one. */
    public synchronized void failAfter(long count) {
        failAtOperation = operationCount + count;
    }

    /** Runs {@code action} as a killed process would: none of its operations reaches the disk. */
    public synchronized void runWithoutOperations(Runnable action) {
        boolean wasPowerOff = powerOff;
        powerOff = true;
        action.run();
        powerOff = wasPowerOff;
    }

    /** Fails the next write after a partial write. */
    public synchronized void failNextWrite() {
        failNextWrite = true;
    }

    /** Fails the next sync. The file's unsynced bytes then remain readable, but no later sync writes them. */
    public synchronized void failNextSync() {
        failNextSync = true;
    }

    /** Cancels the pending faults. A full disk stays full. */
    public synchronized void clearFaults() {
        crashAtOperation = NEVER;
        failAtOperation = NEVER;
        failNextWrite = false;
        failNextSync = false;
    }

    /** Sets whether the disk is full. While it is, no file can grow and no directory can be created. */
    public synchronized void setFull(boolean full) {
        this.full = full;
    }

    /** Limits the total size of the files. */
    public synchronized void setCapacity(long capacityBytes) {
        this.capacityBytes = capacityBytes;
    }

    /** Inverts at least one bit of the byte at {@code offset}, on disk and in the page cache. */
    public synchronized void flipByte(Path file, long offset) {
        SimulatedFile content = getFile(file);
        content.flipBits((int) Objects.checkIndex(offset, content.size()), 1 + random.nextInt(255));
    }

    /** Simulates a crash and erases the disk. */
    public synchronized void wipe() {
        restore(new SimulatedDisk(0));
    }

    /** Deletes a file or a directory recursively and durably. */
    public synchronized void wipe(Path path) {
        Path root = path.toAbsolutePath();
        visibleEntries.keySet().removeIf(entryPath -> entryPath.startsWith(root));
        durableEntries.keySet().removeIf(entryPath -> entryPath.startsWith(root));
        unsyncedChanges.removeIf(
                change -> change.target() != null && change.target().startsWith(root));
    }

    /** Returns a durable snapshot of the volume, in which the files keep their identities. */
    public synchronized SimulatedDisk copy() {
        SimulatedDisk copy = new SimulatedDisk(random.nextLong());
        copy.copyFrom(this, Path.of("").toAbsolutePath().getRoot());
        return copy;
    }

    /** Simulates a crash and restores the contents of {@code backup}, which remains usable. */
    public synchronized void restore(SimulatedDisk backup) {
        crash();
        restore(backup, Path.of("").toAbsolutePath().getRoot());
    }

    /** Replaces every file with a durable copy that has a new identity, as copying the directories does. */
    public synchronized void replaceFilesWithCopies() {
        restore(copy());
        visibleEntries.replaceAll((_, file) -> file == DIRECTORY ? DIRECTORY : file.copy(random.nextLong()));
        durableEntries.putAll(visibleEntries);
    }

    /** Durably cuts {@code file} to {@code size} bytes. */
    public synchronized void truncateFile(Path file, long size) {
        getFile(file).truncate(size);
        getFile(file).sync();
    }

    /** Replaces one file or directory with its content in {@code backup}. */
    public synchronized void restore(SimulatedDisk backup, Path path) {
        wipe(path);
        copyFrom(backup, path.toAbsolutePath());
    }

    /** Returns all regular files, sorted. */
    public synchronized List<Path> listFiles() {
        return visibleEntries.keySet().stream()
                .filter(path -> !isDirectory(path))
                .toList();
    }

    public synchronized long getFileSize(Path file) {
        return getFile(file).size();
    }

    public synchronized byte[] readAllBytes(Path file) {
        ByteBuffer bytes = ByteBuffer.allocate(getFile(file).size());
        getFile(file).read(bytes, 0);
        return bytes.array();
    }

    public synchronized long getOperationCount() {
        return operationCount;
    }

    /** Returns the number of file and directory syncs. */
    public synchronized long getSyncCount() {
        return syncCount;
    }

    public synchronized long getBytesRead() {
        return bytesRead;
    }

    /** Returns the number of open files and held locks. */
    public synchronized int getOpenResourceCount() {
        return handles.size() + locks.size();
    }

    @Override
    public synchronized DiskFile open(Path file, Mode mode) throws IOException {
        Path path = requirePowerOn(file);
        if (mode == Mode.CREATE) {
            if (visibleEntries.containsKey(path)) {
                throw new FileAlreadyExistsException(path.toString());
            }
            applyChange(new DirectoryChange(null, path, new SimulatedFile(random.nextLong())));
        }
        FileHandle handle = new FileHandle(path, requireFile(path), mode);
        handles.add(handle);
        return handle;
    }

    @Override
    public synchronized boolean exists(Path path) throws IOException {
        Path absolutePath = requirePowerOn(path);
        return visibleEntries.containsKey(absolutePath) || isDirectory(absolutePath);
    }

    @Override
    public synchronized FileIdentity getIdentity(Path file) throws IOException {
        return new FileIdentity(requireFile(requirePowerOn(file)).inode, 0);
    }

    @Override
    public synchronized List<String> list(Path directory) throws IOException {
        Path parent = requirePowerOn(directory);
        return visibleEntries.keySet().stream()
                .filter(path -> parent.equals(path.getParent()))
                .map(path -> path.getFileName().toString())
                .toList();
    }

    @Override
    public synchronized void rename(Path source, Path target) throws IOException {
        Path absoluteSource = requirePowerOn(source);
        applyChange(new DirectoryChange(absoluteSource, target.toAbsolutePath(), requireFile(absoluteSource)));
    }

    @Override
    public synchronized void delete(Path file) throws IOException {
        Path path = requirePowerOn(file);
        if (visibleEntries.containsKey(path)) {
            applyChange(new DirectoryChange(path, null, visibleEntries.get(path)));
        }
    }

    @Override
    public synchronized void createDirectory(Path directory) throws IOException {
        Path path = requirePowerOn(directory);
        if (!isDirectory(path)) {
            if (full) {
                throw createException(path, "No space left on device");
            }
            applyChange(new DirectoryChange(null, path, DIRECTORY));
        }
    }

    @Override
    public synchronized void syncDirectory(Path directory) throws IOException {
        Path path = requireDirectory(requirePowerOn(directory));
        if (shouldFailSync(path)) {
            throw createException(path, "sync failed: Input/output error");
        }
        unsyncedChanges.stream()
                .filter(change -> change.affectsDirectory(path))
                .forEach(change -> change.applyTo(durableEntries));
        unsyncedChanges.removeIf(change -> change.affectsDirectory(path));
    }

    @Override
    public synchronized long getUsableBytes(Path directory) {
        if (full || capacityBytes == Long.MAX_VALUE) {
            return full ? 0 : Long.MAX_VALUE;
        }
        return Math.max(
                0,
                capacityBytes
                        - visibleEntries.values().stream()
                                .mapToLong(SimulatedFile::size)
                                .sum());
    }

    @Override
    public synchronized Closeable lock(Path directory) throws IOException {
        Path path = requireDirectory(requirePowerOn(directory));
        Set<Path> currentLocks = locks;
        if (!currentLocks.add(path)) {
            throw createException(path, "in use by another process");
        }
        return () -> {
            synchronized (this) {
                currentLocks.remove(path);
            }
        };
    }

    private void copyFrom(SimulatedDisk source, Path root) {
        source.visibleEntries.forEach((path, file) -> {
            if (path.startsWith(root)) {
                SimulatedFile copy = file == DIRECTORY ? DIRECTORY : file.copy(file.inode);
                visibleEntries.put(path, copy);
                durableEntries.put(path, copy);
            }
        });
    }

    private void applyChange(DirectoryChange change) throws IOException {
        Path path = change.target() == null ? change.source() : change.target();
        requireDirectory(path.getParent());
        if (shouldFailOperation(path)) {
            throw createException(path, "Input/output error");
        }
        change.applyTo(visibleEntries);
        unsyncedChanges.add(change);
    }

    private boolean shouldFailOperation(Path path) throws IOException {
        powerOff |= operationCount >= crashAtOperation;
        requirePowerOn(path);
        return operationCount++ == failAtOperation;
    }

    private boolean shouldFailSync(Path path) throws IOException {
        boolean shouldFail = shouldFailOperation(path) || failNextSync;
        failNextSync = false;
        syncCount++;
        return shouldFail;
    }

    private Path requirePowerOn(Path path) throws IOException {
        if (powerOff) {
            throw createException(path, "simulated power failure");
        }
        return path.toAbsolutePath();
    }

    private boolean isDirectory(Path path) {
        return path.getParent() == null || visibleEntries.get(path) == DIRECTORY;
    }

    private Path requireDirectory(Path path) throws IOException {
        if (!isDirectory(path)) {
            throw new NoSuchFileException(path.toString());
        }
        return path;
    }

    private SimulatedFile requireFile(Path path) throws IOException {
        if (!visibleEntries.containsKey(path)) {
            throw new NoSuchFileException(path.toString());
        }
        return visibleEntries.get(path);
    }

    private SimulatedFile getFile(Path file) {
        return Objects.requireNonNull(visibleEntries.get(file.toAbsolutePath()), () -> file + " does not exist");
    }

    private static IOException createException(Path path, String reason) {
        return new FileSystemException(path.toString(), null, reason);
    }

    private final class FileHandle implements DiskFile {
        private final Path path;
        private final SimulatedFile file;
        private final Mode mode;

        FileHandle(Path path, SimulatedFile file, Mode mode) {
            this.path = path;
            this.file = file;
            this.mode = mode;
        }

        @Override
        public void read(ByteBuffer target, long position) throws IOException {
            synchronized (SimulatedDisk.this) {
                requireOpen();
                int startPosition = target.position();
                file.read(target, position);
                bytesRead += target.position() - startPosition;
            }
        }

        @Override
        public void write(ByteBuffer source, long position) throws IOException {
            synchronized (SimulatedDisk.this) {
                requireWritable();
                if (shouldFailOperation(path) || failNextWrite) {
                    failNextWrite = false;
                    file.write(source, position, random.nextInt(source.remaining() + 1));
                    throw createException(path, "write failed: Input/output error");
                }
                if (position + source.remaining() - file.size() > getUsableBytes(path)) {
                    if (position < file.size()) {
                        file.write(source, position, (int) (file.size() - position));
                    }
                    throw createException(path, "write failed: No space left on device");
                }
                file.write(source, position, source.remaining());
            }
        }

        @Override
        public long size() throws IOException {
            synchronized (SimulatedDisk.this) {
                requireOpen();
                return file.size();
            }
        }

        @Override
        public void truncate(long size) throws IOException {
            synchronized (SimulatedDisk.this) {
                requireWritable();
                if (shouldFailOperation(path)) {
                    throw createException(path, "truncation failed: Input/output error");
                }
                file.truncate(size);
            }
        }

        @Override
        public void sync() throws IOException {
            synchronized (SimulatedDisk.this) {
                requireOpen();
                if (shouldFailSync(path)) {
                    file.loseUnsynced(random);
                    throw createException(path, "sync failed: Input/output error");
                }
                file.sync();
            }
        }

        @Override
        public void close() {
            synchronized (SimulatedDisk.this) {
                handles.remove(this);
            }
        }

        private void requireOpen() throws IOException {
            if (!handles.contains(this)) {
                throw createException(path, "the file is closed");
            }
            requirePowerOn(path);
        }

        private void requireWritable() throws IOException {
            requireOpen();
            if (mode == Mode.READ) {
                throw new IllegalStateException(path + " is open for reading only");
            }
        }
    }
}
