package io.coord.zab.internal.storage;

import io.coord.zab.internal.log.EntryBatch;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Visits the chunks of a snapshot, if there is one, and then the batches that follow it. */
public interface SnapshotAndLogVisitor {
    /** Called first. {@code snapshotZxid} is 0 if there is no snapshot. */
    void visitStart(long snapshotZxid) throws IOException;

    /** Visits the snapshot's metadata, before its chunks. Not called by a source that does not store the metadata. */
    default void visitSnapshotMetadata(byte[] metadata) throws IOException {}

    /** Visits a snapshot chunk. The buffer is backed by an array, and is valid only during the call. */
    void visitChunk(ByteBuffer chunk) throws IOException;

    /** Visits a log batch, which is valid only during the call. */
    void visitBatch(EntryBatch batch) throws IOException;
}
