package io.coord.zab.internal.membership;

/**
 * Identifies the cluster that a log belongs to.
 *
 * @param ensembleId chosen at random by the first leader; 0 before the first election
 * @param ensembleIdCommitted whether {@code ensembleId} is known to be committed. Until then another leader may replace
 *     it.
 * @param unsafeRecoveryZxid the entry of the last unsafe recovery, or 0. A log that ends before it may contain
 *     committed entries that the recovery discarded.
 * @param bootstrapSnapshot the snapshot that the log started from
 */
public record ClusterIdentity(
        long ensembleId, boolean ensembleIdCommitted, long unsafeRecoveryZxid, BootstrapSnapshotId bootstrapSnapshot) {
    /** Returns true if there is a bootstrap snapshot and no leader has appended an entry after it. */
    public boolean hasOnlyBootstrapSnapshot() {
        return ensembleId == 0 && bootstrapSnapshot.id() != 0;
    }
}
