package io.coord.core.internal.encoding;

import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Splits a stream of records into numbered chunks. A record never spans two chunks. */
public final class ChunkWriter {
    private static final int TARGET_CHUNK_BYTES = 256 * 1024;

    private final ByteWriter out = new ByteWriter(4096);
    private final Queue<byte[]> completedChunks = new ArrayDeque<>();
    private int chunkIndex;
    private long completedBytes;

    public ChunkWriter() {
        out.writeVarInt(chunkIndex);
    }

    /** Returns the writer for the current record. */
    public ByteWriter getRecordWriter() {
        return out;
    }

    public void endRecord() {
        if (out.length() >= TARGET_CHUNK_BYTES) {
            endChunk();
        }
    }

    /** Completes the current chunk regardless of its size. */
    public void endChunk() {
        completedChunks.add(out.toByteArray());
        completedBytes += out.length();
        out.clear();
        out.writeVarInt(++chunkIndex);
    }

    public long getCompletedBytes() {
        return completedBytes;
    }

    public boolean hasChunk() {
        return !completedChunks.isEmpty();
    }

    public byte @Nullable [] pollChunk() {
        byte[] chunk = completedChunks.poll();
        completedBytes -= chunk == null ? 0 : chunk.length;
        return chunk;
    }

    public void discardChunks() {
        completedChunks.clear();
        completedBytes = 0;
    }
}
