package io.coord.zab.internal.storage;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The election state that must be durable before a member votes (Raft's currentTerm and votedFor).
 *
 * @param epoch the highest epoch that the member has persisted
 * @param votedFor the member that it voted for or follows in {@code epoch}
 * @param attachment opaque bytes that the protocol stores with the hard state; they must not be modified
 */
public record HardState(int epoch, long votedFor, byte[] attachment) {
    /** The hard state of an empty directory: epoch 0, votedFor -1 and no attachment. */
    static final HardState EMPTY = new HardState(0, -1, new byte[0]);

    private static final byte LOST_HISTORY = 1;

    /** Returns true if the directory once held a log and lost it. */
    public boolean hasLostHistory() {
        return attachment.length > 0;
    }

    public HardState withLostHistory() {
        return new HardState(epoch, votedFor, new byte[] {LOST_HISTORY});
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof HardState that
                && epoch == that.epoch
                && votedFor == that.votedFor
                && Arrays.equals(attachment, that.attachment);
    }

    @Override
    public int hashCode() {
        return 31 * epoch + Long.hashCode(votedFor);
    }

    @Override
    public String toString() {
        return "HardState[epoch=" + epoch + ", votedFor=" + votedFor + "]";
    }
}
