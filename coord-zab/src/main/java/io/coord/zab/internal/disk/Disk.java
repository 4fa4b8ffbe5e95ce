package io.coord.zab.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * A file system. Every method may block, and may be called from several threads.
 *
 * <p>Only synced changes survive a power failure: a file's bytes and size after {@link DiskFile#sync()}, and the
 * creation, renaming or removal of a directory entry after {@link #syncDirectory} on its directory.
 */
public interface Disk {
    /** How to open a file. */
    enum Mode {
        /** Opens an existing file for reading. */
        READ,
        /** Opens an existing file for reading and writing. */
        WRITE,
        /** Creates a file with owner-only permissions, for reading and writing. The file must not exist. */
        CREATE
    }

    DiskFile open(Path file, Mode mode) throws IOException;

    boolean exists(Path path) throws IOException;

    FileIdentity getIdentity(Path file) throws IOException;

    /** Returns the sorted names in {@code directory}, or an empty list if it does not exist. */
    List<String> list(Path directory) throws IOException;

    /** Renames a file atomically, replacing any file at {@code target}. */
    void rename(Path source, Path target) throws IOException;

    /** Deletes a file or an empty directory if it exists. Open handles of the file remain readable. */
    void delete(Path file) throws IOException;

    /** Creates {@code directory} with owner-only permissions, unless it exists. Its parent must exist. */
    void createDirectory(Path directory) throws IOException;

    void syncDirectory(Path directory) throws IOException;

    /** Returns the free space on the volume of {@code directory}, or {@code Long.MAX_VALUE} if it reports none. */
    long getUsableBytes(Path directory) throws IOException;

    /**
     * Locks {@code directory} exclusively, across processes and within this one, until the result is closed.
     *
     * @throws IOException if it is already locked
     */
    Closeable lock(Path directory) throws IOException;
}
