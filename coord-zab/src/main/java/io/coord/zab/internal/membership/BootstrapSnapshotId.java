package io.coord.zab.internal.membership;

/**
 * Identifies the imported or restored snapshot that a log started from. Each member gets its bootstrap snapshot
 * separately, so they may differ, and the first leader's replaces the others.
 *
 * @param id a hash of the state and its zxid; 0 for a log that started empty
 */
public record BootstrapSnapshotId(Kind kind, long id) {
    static final BootstrapSnapshotId NONE = new BootstrapSnapshotId(Kind.NONE, 0);

    /** The origin of a bootstrap snapshot. */
    public enum Kind {
        NONE(0),
        /**
         * Imported from another system, whose members may have stopped at different zxids. Another bootstrap snapshot
         * may replace it.
         */
        IMPORTED(1),
        /** Restored from a backup. No other state may replace it, in particular not the state that it supersedes. */
        RESTORED(2);

        final byte code;

        Kind(int code) {
            this.code = (byte) code;
        }
    }

    public static BootstrapSnapshotId ofImported(long hash) {
        return new BootstrapSnapshotId(Kind.IMPORTED, hash | 1);
    }

    public static BootstrapSnapshotId ofRestored(long hash) {
        return new BootstrapSnapshotId(Kind.RESTORED, hash | 1);
    }

    /**
     * Returns true if a member with this snapshot must reject a peer: because this snapshot was restored and
     * {@code otherId} identifies another one, or because the peer belongs to an ensemble that started empty.
     */
    public boolean conflictsWith(long otherId, boolean otherHasEnsembleId) {
        if (otherId == 0) {
            return kind != Kind.NONE && otherHasEnsembleId;
        }
        return kind == Kind.RESTORED && otherId != id;
    }
}
