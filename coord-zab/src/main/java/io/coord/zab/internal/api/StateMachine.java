package io.coord.zab.internal.api;

import io.coord.zab.internal.log.EntryBatch;

/** The replicated state machine. It starts empty, and is called on the event loop. */
public interface StateMachine {
    /** Returns true if {@link #apply} can decode this command. The leader checks each one that is forwarded to it. */
    boolean isDecodable(byte[] array, int offset, int length);

    /** Executes committed commands in order. The result must be deterministic. */
    void apply(EntryBatch commands);

    /**
     * Returns an inexpensive checksum of the state, which members compare at the same zxid. A state loaded from a
     * snapshot must have the digest of the state that was written.
     */
    long getDigest();

    /** Returns the approximate size of a snapshot of the current state, in constant time. */
    long estimateSnapshotBytes();

    /** Starts a snapshot of exactly the current state. At most one writer is open at a time. */
    SnapshotWriter beginSnapshot();

    /**
     * Creates a loader for a snapshot. The replica does not use the current state again, so it should be discarded now: the
     * heap may have no room for both.
     */
    SnapshotLoader createSnapshotLoader();
}
