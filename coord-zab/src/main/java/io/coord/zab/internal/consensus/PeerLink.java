package io.coord.zab.internal.consensus;

import io.coord.zab.internal.api.AdaptiveWindow;
import io.coord.zab.internal.api.FeatureLevel;
import io.coord.zab.internal.message.LinkOffsets;
import io.coord.zab.internal.replicatedlog.ProtocolLimits;

/**
 * The state of one link: its version, its idle time and its flow control.
 *
 * <p>Bytes that were written to a socket cannot be overtaken. Entries and snapshots therefore wait in the member, and enter
 * the link only as fast as the peer receives them. Every other message is sent at once, and waits for about one heartbeat
 * interval at most, plus the largest frame.
 */
final class PeerLink {
    private final int version;
    private final AdaptiveWindow window;
    private final int reportThresholdBytes;
    private long receivedBytes;
    private long reportedBytes;
    private int idleTicks;

    PeerLink(int version, ProtocolLimits limits) {
        this.version = version;
        window = new AdaptiveWindow(limits.minLinkWindowBytes(), Math.max(2, limits.heartbeatIntervalTicks()));
        reportThresholdBytes = Math.ceilDiv(limits.minLinkWindowBytes(), 2);
    }

    int getVersion() {
        return version;
    }

    /** Returns the bulk bytes that may be sent now. If that is positive, one message of any size may be. */
    long getAvailableBytes() {
        return version < FeatureLevel.INTEGRITY_CHECKS ? Long.MAX_VALUE : window.getAvailableBytes();
    }

    boolean hasCapacity() {
        return getAvailableBytes() > 0;
    }

    /** Returns the bulk bytes that the peer is known to have received. */
    long getDeliveredBytes() {
        return window.getCompletedBytes();
    }

    /** Returns true if the peer may be waiting to learn how much this member has received. */
    boolean needsWindowUpdate() {
        return receivedBytes - reportedBytes >= reportThresholdBytes;
    }

    /** Counts an outgoing message, and returns the offsets for its envelope. */
    LinkOffsets onSend(int bulkBytes) {
        window.start(bulkBytes);
        reportedBytes = receivedBytes;
        return new LinkOffsets(window.getStartedBytes(), receivedBytes);
    }

    void onReceive(LinkOffsets peerOffsets) {
        receivedBytes = Math.max(receivedBytes, peerOffsets.sentBytes());
        window.completeThrough(peerOffsets.receivedBytes());
    }

    void resetIdleTime() {
        idleTicks = 0;
    }

    int getIdleTicks() {
        return idleTicks;
    }

    void tick() {
        idleTicks = Math.min(idleTicks, Integer.MAX_VALUE - 1) + 1;
        window.tick();
    }
}
