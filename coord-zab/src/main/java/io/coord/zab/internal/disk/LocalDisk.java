package io.coord.zab.internal.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The {@link Disk} backed by the operating system's file system. */
public final class LocalDisk implements Disk {
    @Override
    public DiskFile open(Path file, Mode mode) throws IOException {
        return new LocalFile(
                file,
                switch (mode) {
                    case READ -> openChannel(file, READ);
                    case WRITE -> openChannel(file, READ, WRITE);
                    case CREATE -> openChannel(file, READ, WRITE, CREATE_NEW);
                });
    }

    @Override
    public boolean exists(Path path) throws IOException {
        // Files.exists also returns false if access is denied, and the file would then be treated as missing.
        try {
            Files.readAttributes(path, BasicFileAttributes.class);
            return true;
        } catch (NoSuchFileException _) {
            return false;
        }
    }

    @Override
    public FileIdentity getIdentity(Path file) throws IOException {
        if (!file.getFileSystem().supportedFileAttributeViews().contains("unix")) {
            return new FileIdentity(0, 0);
        }
        // Where the file system records no creation time, the JDK reports the modification time in its place. The two
        // then coincide for the directory too, although it was created before its files.
        BasicFileAttributes directory = Files.readAttributes(file.resolveSibling("."), BasicFileAttributes.class);
        boolean hasCreationTime = !directory.creationTime().equals(directory.lastModifiedTime());
        FileTime creationTime =
                Files.readAttributes(file, BasicFileAttributes.class).creationTime();
        return new FileIdentity(
                (Long) Files.getAttribute(file, "unix:ino"),
                hasCreationTime ? creationTime.to(TimeUnit.NANOSECONDS) : 0);
    }

    @Override
    public List<String> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.map(entry -> entry.getFileName().toString()).sorted().toList();
        } catch (NoSuchFileException _) {
            return List.of();
        }
    }

    @Override
    public void rename(Path source, Path target) throws IOException {
        Files.move(source, target, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void delete(Path file) throws IOException {
        Files.deleteIfExists(file);
    }

    @Override
    public void createDirectory(Path directory) throws IOException {
        try {
            Files.createDirectory(directory, getPermissionAttributes(directory, "rwx------"));
        } catch (FileAlreadyExistsException e) {
            if (!Files.isDirectory(directory)) {
                throw e;
            }
        }
    }

    @Override
    public void syncDirectory(Path directory) throws IOException {
        // Windows cannot open a directory as a channel.
        if (isPosix(directory)) {
            try (LocalFile directoryFile = new LocalFile(directory, openChannel(directory, READ))) {
                directoryFile.sync(true);
            }
        }
    }

    @Override
    public long getUsableBytes(Path directory) {
        // Files.getFileStore would parse the mount table in every call.
        File volume = directory.toFile();
        return volume.getTotalSpace() == 0 ? Long.MAX_VALUE : volume.getUsableSpace();
    }

    /**
     * Locks two files. On POSIX, closing any channel to a file releases every lock that the process holds on it, so a
     * second server in this JVM must not even open {@code lock}. The lock on {@code lock.jvm} rejects that server
     * first: the JVM tracks it in its own table, even after the operating system has released it.
     */
    @Override
    public Closeable lock(Path directory) throws IOException {
        FileChannel jvmLock = lockFile(directory, "lock.jvm", true);
        try {
            FileChannel processLock = lockFile(directory, "lock", false);
            return () -> {
                try (jvmLock) {
                    processLock.close();
                }
            };
        } catch (IOException | RuntimeException e) {
            jvmLock.close();
            throw e;
        }
    }

    private static FileChannel lockFile(Path directory, String name, boolean shared) throws IOException {
        FileChannel channel = openChannel(directory.resolve(name), READ, WRITE, CREATE);
        String reason;
        try {
            if (channel.tryLock(0, Long.MAX_VALUE, shared) != null) {
                return channel;
            }
            reason = "in use by another process";
        } catch (OverlappingFileLockException _) {
            reason = "in use by another server in this process";
        } catch (IOException e) {
            reason = "cannot be locked: " + e.getMessage();
        }
        channel.close();
        throw new FileSystemException(directory.toString(), null, reason);
    }

    private static FileChannel openChannel(Path file, StandardOpenOption... options) throws IOException {
        return FileChannel.open(file, Set.of(options), getPermissionAttributes(file, "rw-------"));
    }

    private static FileAttribute<?>[] getPermissionAttributes(Path path, String posixPermissions) {
        return isPosix(path)
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(posixPermissions))
                }
                : new FileAttribute<?>[0];
    }

    private static boolean isPosix(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }
}
