package io.coord.core.internal;

import io.coord.core.internal.encoding.ChunkWriter;
import io.coord.core.internal.tree.TreeWriter;
import org.jspecify.annotations.Nullable;

/**
 * Serializes the state as of the start of the snapshot, in chunks for a {@link StateSnapshotLoader}. Call it on the
 * state machine's thread, between applies. Until it completes, it buffers a copy of each node that was modified before
 * the traversal reached it.
 */
public final class StateSnapshotWriter {
    /** Bounds the duration of a call when nodes are small or already written. */
    private static final int MAX_NODES_PER_CALL = 2048;

    private final ChunkWriter chunkWriter = new ChunkWriter();
    private final TreeWriter treeWriter;
    private boolean aborted;

    StateSnapshotWriter(ReplicatedData state, byte[] pendingReconfig) {
        treeWriter = state.tree()
                .beginSnapshot(chunkWriter, state.accessPolicy().getSettings().hasLimits());
        int sessionCount = state.sessions().getAll().size();
        new SnapshotHeader(
                        state.accessPolicy().getSettings(),
                        state.digest().getValue(),
                        sessionCount,
                        state.tree().size(),
                        pendingReconfig)
                .writeTo(chunkWriter.getRecordWriter());
        state.sessions().writeTo(chunkWriter);
    }

    /**
     * Returns the next chunk, of at most about 256 KiB plus one node, or null after the last chunk.
     *
     * @throws IllegalStateException after {@link #abort}, so that a partial snapshot is not mistaken for a complete one
     */
    public byte @Nullable [] nextChunk() {
        if (aborted) {
            throw new IllegalStateException("the snapshot was aborted");
        }
        if (!chunkWriter.hasChunk() && !treeWriter.isClosed()) {
            treeWriter.advance(MAX_NODES_PER_CALL);
            if (!chunkWriter.hasChunk() || treeWriter.isClosed()) {
                chunkWriter.endChunk();
            }
        }
        return chunkWriter.pollChunk();
    }

    /** Returns the size of the chunks that are complete and have not been returned yet. */
    public long getBufferedBytes() {
        return chunkWriter.getCompletedBytes();
    }

    /** Aborts the snapshot so that another can begin. Safe to call after completion. */
    public void abort() {
        aborted = true;
        treeWriter.close();
        chunkWriter.discardChunks();
    }
}
