package io.coord.zab.internal.api;

import io.coord.zab.internal.log.Zxid;

/**
 * The settings of one replica. Start from the defaults of {@link #of}.
 *
 * @param id this member's id
 * @param bootstrapMembership the members of a new ensemble; a membership in the log takes precedence
 * @param tickMillis the interval at which the application calls {@code Replica.tick}
 * @param electionTimeoutMillis how long a follower waits for a message from its leader before it starts an election,
 *     and how long a leader waits for a quorum of acks before it steps down
 * @param snapshotLogBytes the minimum size of the log between two automatic snapshots
 * @param zxidCounterLimit the zxid counter at which a leader starts a new epoch
 * @param batchBytes the size at which a batch is sealed; flow control windows and caches are multiples of it
 * @param maxFeatureLevel the highest {@link FeatureLevel} that this member speaks and accepts
 * @param bootstrapWithMajority whether a majority may elect an ensemble's first leader; otherwise every voter must vote
 */
public record ReplicaConfig(
        int id,
        Membership bootstrapMembership,
        int tickMillis,
        int electionTimeoutMillis,
        long snapshotLogBytes,
        long zxidCounterLimit,
        int batchBytes,
        int maxFeatureLevel,
        boolean bootstrapWithMajority) {
    /** Leaves room in an epoch for the batch that crosses the limit, and for control entries. */
    private static final long MAX_ZXID_COUNTER_LIMIT = Zxid.MAX_COUNTER - (1 << 28);

    /** @throws IllegalArgumentException if a setting is out of range */
    public ReplicaConfig {
        checkArgument(id >= 0, "id (" + id + ") must not be negative");
        checkArgument(tickMillis > 0, "tickMillis (" + tickMillis + ") must be positive");
        checkArgument(
                electionTimeoutMillis >= 4L * tickMillis,
                "electionTimeoutMillis (" + electionTimeoutMillis + ") must be at least 4 * tickMillis (" + tickMillis
                        + ")");
        checkArgument(snapshotLogBytes > 0, "snapshotLogBytes (" + snapshotLogBytes + ") must be positive");
        checkArgument(
                zxidCounterLimit > 1 && zxidCounterLimit <= MAX_ZXID_COUNTER_LIMIT,
                "zxidCounterLimit (" + zxidCounterLimit + ") must be between 2 and " + MAX_ZXID_COUNTER_LIMIT);
        checkArgument(
                batchBytes > 0 && batchBytes <= 16 << 20,
                "batchBytes (" + batchBytes + ") must be between 1 and " + (16 << 20));
        checkArgument(
                maxFeatureLevel >= FeatureLevel.INITIAL && maxFeatureLevel <= FeatureLevel.LATEST,
                "maxFeatureLevel (" + maxFeatureLevel + ") must be between 1 and " + FeatureLevel.LATEST);
    }

    /** Returns the defaults: a 50 ms tick, a 1 s election timeout, snapshots after 64 MiB, and 256 KiB batches. */
    public static ReplicaConfig of(int id, Membership bootstrapMembership) {
        return new ReplicaConfig(
                id,
                bootstrapMembership,
                50,
                1000,
                64 << 20,
                MAX_ZXID_COUNTER_LIMIT,
                256 << 10,
                FeatureLevel.LATEST,
                false);
    }

    public ReplicaConfig withTiming(int tickMillis, int electionTimeoutMillis) {
        return new ReplicaConfig(
                id,
                bootstrapMembership,
                tickMillis,
                electionTimeoutMillis,
                snapshotLogBytes,
                zxidCounterLimit,
                batchBytes,
                maxFeatureLevel,
                bootstrapWithMajority);
    }

    public ReplicaConfig withSnapshotLogBytes(long snapshotLogBytes) {
        return new ReplicaConfig(
                id,
                bootstrapMembership,
                tickMillis,
                electionTimeoutMillis,
                snapshotLogBytes,
                zxidCounterLimit,
                batchBytes,
                maxFeatureLevel,
                bootstrapWithMajority);
    }

    public ReplicaConfig withZxidCounterLimit(long zxidCounterLimit) {
        return new ReplicaConfig(
                id,
                bootstrapMembership,
                tickMillis,
                electionTimeoutMillis,
                snapshotLogBytes,
                zxidCounterLimit,
                batchBytes,
                maxFeatureLevel,
                bootstrapWithMajority);
    }

    public ReplicaConfig withBatchBytes(int batchBytes) {
        return new ReplicaConfig(
                id,
                bootstrapMembership,
                tickMillis,
                electionTimeoutMillis,
                snapshotLogBytes,
                zxidCounterLimit,
                batchBytes,
                maxFeatureLevel,
                bootstrapWithMajority);
    }

    public ReplicaConfig withMaxFeatureLevel(int maxFeatureLevel) {
        return new ReplicaConfig(
                id,
                bootstrapMembership,
                tickMillis,
                electionTimeoutMillis,
                snapshotLogBytes,
                zxidCounterLimit,
                batchBytes,
                maxFeatureLevel,
                bootstrapWithMajority);
    }

    public ReplicaConfig withBootstrapWithMajority(boolean bootstrapWithMajority) {
        return new ReplicaConfig(
                id,
                bootstrapMembership,
                tickMillis,
                electionTimeoutMillis,
                snapshotLogBytes,
                zxidCounterLimit,
                batchBytes,
                maxFeatureLevel,
                bootstrapWithMajority);
    }

    private static void checkArgument(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }
}
