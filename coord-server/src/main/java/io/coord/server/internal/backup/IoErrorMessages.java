package io.coord.server.internal.backup;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** Builds error messages for I/O exceptions. The JDK's message for the most common ones is only a path. */
public final class IoErrorMessages {
    private IoErrorMessages() {}

    public static String describeFailure(IOException failure) {
        return switch (failure) {
            case NoSuchFileException missing -> missing.getFile() + " does not exist";
            case FileAlreadyExistsException existing -> existing.getFile() + " already exists";
            case AccessDeniedException denied -> denied.getFile() + ": permission denied";
            case FileSystemException other when other.getReason() == null -> other.toString();
            default -> Objects.requireNonNullElse(failure.getMessage(), failure.toString());
        };
    }
}
