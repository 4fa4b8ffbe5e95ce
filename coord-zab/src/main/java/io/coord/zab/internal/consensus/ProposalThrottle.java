package io.coord.zab.internal.consensus;

import io.coord.zab.internal.replicatedlog.ProtocolLimits;

/** A token bucket for the bytes that the leader appends to its log. It has no effect unless a member asks for it. */
final class ProposalThrottle {
    private final ProtocolLimits limits;
    private long lagLimitBytesPerTick = FollowerLagTracker.UNLIMITED;
    private boolean backpressure;
    private long availableBytes;

    ProposalThrottle(ProtocolLimits limits) {
        this.limits = limits;
    }

    void setBackpressure(boolean backpressure) {
        this.backpressure = backpressure;
        availableBytes = Math.min(availableBytes, getBytesPerTick());
    }

    /** Adds one tick's tokens. {@code allowedBytes} is the new rate per tick, unless a member applies backpressure. */
    void tick(long allowedBytes) {
        lagLimitBytesPerTick = allowedBytes;
        availableBytes = Math.min(availableBytes, 0) + getBytesPerTick();
    }

    /** Returns true if a batch of any size may be appended. */
    boolean hasCapacity() {
        return availableBytes > 0 || getBytesPerTick() == FollowerLagTracker.UNLIMITED;
    }

    void consume(long byteCount) {
        if (getBytesPerTick() != FollowerLagTracker.UNLIMITED) {
            availableBytes -= byteCount;
        }
    }

    private long getBytesPerTick() {
        return backpressure ? limits.backpressureBytesPerTick() : lagLimitBytesPerTick;
    }
}
