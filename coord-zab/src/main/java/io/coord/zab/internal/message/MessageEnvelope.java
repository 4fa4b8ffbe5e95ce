package io.coord.zab.internal.message;

/**
 * A message, with the sender's state that the receiver needs to validate it.
 *
 * @param epoch the sender's current epoch
 * @param ensembleId the ensemble id in the sender's log, or 0
 * @param ensembleIdCommitted whether {@code ensembleId} is known to be committed
 * @param bootstrapSnapshotId the id of the snapshot that the sender's log started from, or 0
 * @param directoryId the id of the sender's data directory
 */
public record MessageEnvelope(
        int epoch,
        long ensembleId,
        boolean ensembleIdCommitted,
        long bootstrapSnapshotId,
        long directoryId,
        LinkOffsets linkOffsets,
        QuorumMessage message) {}
