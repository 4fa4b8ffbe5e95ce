package io.coord.bench.cluster;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A directory tree that a server may modify concurrently. */
public record DirectoryTree(Path path) {
    /** Returns the sizes of the files at any depth whose names start with {@code prefix}. */
    public NavigableMap<Path, Long> getFileSizes(String prefix) throws IOException {
        NavigableMap<Path, Long> sizes = new TreeMap<>();
        Files.walkFileTree(path, new MissingFileTolerantVisitor() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (file.getFileName().toString().startsWith(prefix)) {
                    sizes.put(file, attributes.size());
                }
                return FileVisitResult.CONTINUE;
            }
        });
        return sizes;
    }

    public void delete() throws IOException {
        Files.walkFileTree(path, new MissingFileTolerantVisitor() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                Files.deleteIfExists(file);
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult postVisitDirectory(Path directory, IOException failure) throws IOException {
                Files.deleteIfExists(directory);
                return FileVisitResult.CONTINUE;
            }
        });
    }

    /** Unlike {@link Files#walk}, skips a file that is deleted during the walk. */
    private static class MissingFileTolerantVisitor extends SimpleFileVisitor<Path> {
        @Override
        public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
            if (failure instanceof NoSuchFileException) {
                return FileVisitResult.CONTINUE;
            }
            throw failure;
        }
    }
}
