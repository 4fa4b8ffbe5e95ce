package io.coord.zab.internal.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** An open file of a {@link Disk}. Closing it does not sync it. */
public interface DiskFile extends Closeable {
    /** Reads from {@code position} until {@code target} is full or the file ends. */
    void read(ByteBuffer target, long position) throws IOException;

    /** Writes all remaining bytes of {@code source} at {@code position}. */
    void write(ByteBuffer source, long position) throws IOException;

    long size() throws IOException;

    /** Truncates the file to {@code size} if it is longer. */
    void truncate(long size) throws IOException;

    /**
     * Makes the bytes and the size durable. After a failure, bytes written since the last sync may remain readable and
     * yet never become durable, even if a later sync succeeds.
     */
    void sync() throws IOException;
}
