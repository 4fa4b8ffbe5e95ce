package io.coord.zab.internal.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Objects;

/** A file of the {@link LocalDisk}. Unlike a channel's exceptions, its exceptions include the path. */
final class LocalFile implements DiskFile {
    /** The JDK reads into a heap buffer through a direct buffer of the same size, which it caches per thread. */
    private static final int MAX_READ_BYTES = 256 * 1024;

    private final Path path;
    private final FileChannel channel;

    LocalFile(Path path, FileChannel channel) {
        this.path = path;
        this.channel = channel;
    }

    @Override
    public void read(ByteBuffer target, long position) throws IOException {
        long baseOffset = position - target.position();
        int limit = target.limit();
        try {
            while (target.position() < limit) {
                target.limit(target.position() + Math.min(limit - target.position(), MAX_READ_BYTES));
                if (channel.read(target, baseOffset + target.position()) < 0) {
                    return;
                }
            }
        } catch (IOException e) {
            throw wrapException("read", e);
        } finally {
            target.limit(limit);
        }
    }

    @Override
    public void write(ByteBuffer source, long position) throws IOException {
        long baseOffset = position - source.position();
        try {
            while (source.hasRemaining()) {
                channel.write(source, baseOffset + source.position());
            }
        } catch (IOException e) {
            throw wrapException("write", e);
        }
    }

    @Override
    public long size() throws IOException {
        return channel.size();
    }

    @Override
    public void truncate(long size) throws IOException {
        try {
            channel.truncate(size);
        } catch (IOException e) {
            throw wrapException("truncation", e);
        }
    }

    @Override
    public void sync() throws IOException {
        // This is fdatasync, which includes the size and any other metadata needed to read the bytes back.
        sync(false);
    }

    void sync(boolean includeMetadata) throws IOException {
        try {
            channel.force(includeMetadata);
        } catch (IOException e) {
            throw wrapException("sync", e);
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private IOException wrapException(String operation, IOException cause) {
        String reason = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
        IOException wrapped = new FileSystemException(path.toString(), null, operation + " failed: " + reason);
        wrapped.initCause(cause);
        return wrapped;
    }
}
