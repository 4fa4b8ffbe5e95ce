package io.coord.zab.internal.replicatedlog;

import io.coord.zab.internal.api.ReplicaConfig;
import io.coord.zab.internal.log.EntryBatch;

/** Every size limit and timeout of the protocol, derived from the {@link ReplicaConfig}. */
public record ProtocolLimits(ReplicaConfig config) {
    /** The approximate heap overhead of a batch, so that the limits also bound the number of very small batches. */
    private static final int BATCH_OVERHEAD_BYTES = 128;

    /** Returns the size with which {@code batch} counts against the limits. */
    public static int estimateSizeBytes(EntryBatch batch) {
        return batch.getPayloadLength() + BATCH_OVERHEAD_BYTES;
    }

    /** Returns the size at which a batch is sealed. */
    public int batchBytes() {
        return config.batchBytes();
    }

    /** Returns the size limit of one message, one log read, and the entries applied in one iteration. */
    public int sliceBytes() {
        return 4 * batchBytes();
    }

    /** Returns the limit on bytes that await an ack from one follower, from a quorum, or from the leader's disk. */
    public int windowBytes() {
        return 16 * batchBytes();
    }

    /** Returns the size up to which the log cache retains batches only because they are not applied yet. */
    int maxUnappliedCacheBytes() {
        return 64 * batchBytes();
    }

    /** Returns the bytes that a link may always have in transit, however little it has delivered recently. */
    public int minLinkWindowBytes() {
        return batchBytes();
    }

    /** Returns the lag of a connected member above which the leader slows down. */
    public long throttlingLagBytes() {
        return 256L * batchBytes();
    }

    /** Returns the lag of a member above which the leader stops keeping the log for it. */
    public long maxRetainedLagBytes() {
        return 16 * throttlingLagBytes();
    }

    /** Returns the bytes that the leader proposes per tick while a member applies backpressure. */
    public int backpressureBytesPerTick() {
        return Math.ceilDiv(batchBytes(), 4);
    }

    /** Returns the least time after which a follower without a leader, or a leader without a quorum, starts looking. */
    public int electionTimeoutTicks() {
        return (config.electionTimeoutMillis() + config.tickMillis() - 1) / config.tickMillis();
    }

    public int heartbeatIntervalTicks() {
        return Math.max(1, electionTimeoutTicks() / 4);
    }

    /** Returns how long one step of an election may take before another member tries. */
    public int electionStepTimeoutTicks() {
        return Math.max(2, heartbeatIntervalTicks());
    }

    /** Returns the time after which a link is reset if replies are expected on it and none arrives. */
    public int linkTimeoutTicks() {
        return 2 * electionTimeoutTicks();
    }

    /** Returns the longest that a member waits for a peer that is slow or briefly absent. */
    public int slowPeerTimeoutTicks() {
        return 10 * electionTimeoutTicks();
    }

    /**
     * Returns the time after which a disk with pending writes and no completed one is considered stalled. It allows for a
     * write that waits behind another one and the four syncs that start a segment.
     */
    public int diskStallTimeoutTicks(int writeLatencyTicks) {
        return slowPeerTimeoutTicks() + 6 * writeLatencyTicks;
    }
}
