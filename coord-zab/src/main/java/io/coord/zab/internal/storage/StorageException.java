package io.coord.zab.internal.storage;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import org.jspecify.annotations.Nullable;

/** Thrown or reported when storage cannot be opened or has failed. The message is a single line. */
public class StorageException extends IOException {
    StorageException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Returns {@code cause} if it is a {@code StorageException}, otherwise wraps it with {@code messagePrefix}. */
    public static StorageException of(String messagePrefix, Throwable cause) {
        if (cause instanceof StorageException storageException) {
            return storageException;
        }
        String reason = switch (cause) {
            case AccessDeniedException accessDenied -> accessDenied.getFile() + ": permission denied";
            case FileSystemException fileSystemException
            when fileSystemException.getReason() != null -> fileSystemException.getMessage();
            default -> cause.toString();
        };
        return new StorageException((messagePrefix + ": " + reason).replaceAll("\\p{Cntrl}", " "), cause);
    }
}
