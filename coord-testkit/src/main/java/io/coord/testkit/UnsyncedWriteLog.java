package io.coord.testkit;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An undo log of the disk changes that a power failure would lose. Deletions are not logged: they count as durable
 * immediately, which a real disk also permits.
 */
final class UnsyncedWriteLog {
    private final Disk disk;
    private final Map<Path, FileChanges> changesByFile = new HashMap<>();
    /** Newest first. */
    private final Deque<DirectoryChange> directoryChanges = new ArrayDeque<>();

    /** The changes to one file since its last sync. They stay associated with the file across renames. */
    static final class FileChanges {
        private final Deque<OverwrittenRange> overwrittenRanges = new ArrayDeque<>();
        private long syncedSize;

        private FileChanges(long syncedSize) {
            this.syncedSize = syncedSize;
        }

        /** Saves the synced bytes in the range {@code [from, to)} before it is overwritten or truncated. */
        void saveSyncedRange(DiskFile file, long from, long to) throws IOException {
            // The checkpoint files are overwritten again and again, and never synced.
            OverwrittenRange lastRange = overwrittenRanges.peek();
            boolean isSaved = lastRange != null
                    && lastRange.position() == from
                    && lastRange.bytes().remaining() >= Math.min(to, syncedSize) - from;
            if (from < syncedSize && !isSaved) {
                overwrittenRanges.push(new OverwrittenRange(from, readRange(file, from, Math.min(to, syncedSize))));
            }
        }

        void onSynced(long size) {
            overwrittenRanges.clear();
            syncedSize = size;
        }
    }

    private record OverwrittenRange(long position, ByteBuffer bytes) {}

    /**
     * The creation of {@code path}, or a rename from {@code previousPath} if that is not null. If the rename replaced a
     * file, {@code replacedFile} is a link to it.
     */
    private record DirectoryChange(
            Path path,
            @Nullable Path previousPath,
            @Nullable Path replacedFile) {}

    UnsyncedWriteLog(Disk disk) {
        this.disk = disk;
    }

    FileChanges getFileChanges(Path file, long size) {
        return changesByFile.computeIfAbsent(file, _ -> new FileChanges(size));
    }

    void onCreated(Path path) {
        directoryChanges.push(new DirectoryChange(path, null, null));
    }

    void onDeleted(Path path) {
        changesByFile.remove(path);
    }

    void rename(Path source, Path target) throws IOException {
        // A hard link keeps the identity of the replaced file. A rewritten one would be taken for a restored copy.
        Path replacedFile = disk.exists(target)
                ? Files.createLink(target.resolveSibling(".replaced-" + UUID.randomUUID()), target)
                : null;
        disk.rename(source, target);
        changesByFile.remove(target);
        Optional.ofNullable(changesByFile.remove(source)).ifPresent(changes -> changesByFile.put(target, changes));
        directoryChanges.push(new DirectoryChange(target, source, replacedFile));
    }

    void onDirectorySynced(Path directory) throws IOException {
        for (DirectoryChange change : directoryChanges) {
            if (change.replacedFile() != null && directory.equals(change.path().getParent())) {
                disk.delete(change.replacedFile());
            }
        }
        directoryChanges.removeIf(change -> directory.equals(change.path().getParent()));
    }

    /** Undoes all unsynced changes. The files must not be in use. */
    void rollBackAll() throws IOException {
        for (Map.Entry<Path, FileChanges> entry : changesByFile.entrySet()) {
            restoreFile(entry.getKey(), entry.getValue());
        }
        for (DirectoryChange change : directoryChanges) {
            undoDirectoryChange(change);
        }
        changesByFile.clear();
        directoryChanges.clear();
    }

    private void restoreFile(Path path, FileChanges changes) throws IOException {
        if (disk.exists(path)) {
            try (DiskFile file = disk.open(path, Disk.Mode.WRITE)) {
                for (OverwrittenRange range : changes.overwrittenRanges) {
                    file.write(range.bytes(), range.position());
                }
                file.truncate(changes.syncedSize);
            }
        }
    }

    private void undoDirectoryChange(DirectoryChange change) throws IOException {
        if (change.previousPath() == null) {
            FileTrees.deleteRecursively(change.path());
        } else if (disk.exists(change.path())) {
            disk.rename(change.path(), change.previousPath());
            if (change.replacedFile() != null) {
                disk.rename(change.replacedFile(), change.path());
            }
        }
    }

    private static ByteBuffer readRange(DiskFile file, long from, long to) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(to - from));
        file.read(bytes, from);
        return bytes.flip();
    }
}
