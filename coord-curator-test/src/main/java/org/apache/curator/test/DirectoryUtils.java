package org.apache.curator.test;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Creates and deletes data directories. */
public final class DirectoryUtils {
    private DirectoryUtils() {}

    /** Creates an empty temporary directory. */
    public static File createTempDirectory() {
        try {
            return Files.createTempDirectory("coord-curator-test").toFile();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Deletes {@code file} and everything under it, if it exists. Symbolic links are not followed. */
    public static void deleteRecursively(File file) throws IOException {
        if (Files.isDirectory(file.toPath(), LinkOption.NOFOLLOW_LINKS)) {
            deleteDirectoryContents(file);
        }
        Files.deleteIfExists(file.toPath());
    }

    /** Deletes everything under {@code directory}. */
    public static void deleteDirectoryContents(File directory) throws IOException {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory.toPath())) {
            for (Path entry : entries) {
                deleteRecursively(entry.toFile());
            }
        }
    }
}
