package io.coord.zab.internal.storage;

import java.nio.file.Path;

/** Thrown when a file is missing, or does not contain what was written to it. */
public final class CorruptionException extends StorageException {
    private final transient Path file;
    private final long offset;

    CorruptionException(Path file, long offset, String reason) {
        super(file + " is corrupt at offset " + offset + ": " + reason, null);
        this.file = file;
        this.offset = offset;
    }

    public Path getFile() {
        return file;
    }

    /** Returns the offset of the first invalid record. */
    public long getOffset() {
        return offset;
    }
}
