package io.coord.zab.internal.consensus;

import io.coord.zab.internal.replicatedlog.ProtocolLimits;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Tracks the connected peers and their links. */
final class PeerLivenessTracker {
    private final ProtocolLimits limits;
    private final Map<Integer, PeerLink> linksByPeerId = new TreeMap<>();

    PeerLivenessTracker(ProtocolLimits limits) {
        this.limits = limits;
    }

    void addPeer(int peerId, int version) {
        linksByPeerId.put(peerId, new PeerLink(version, limits));
    }

    boolean removePeer(int peerId) {
        return linksByPeerId.remove(peerId) != null;
    }

    @Nullable
    PeerLink findLink(int peerId) {
        return linksByPeerId.get(peerId);
    }

    /** Returns the link to {@code peerId}, which must be connected. */
    PeerLink getLink(int peerId) {
        return Objects.requireNonNull(findLink(peerId));
    }

    List<Integer> getConnectedPeers() {
        return List.copyOf(linksByPeerId.keySet());
    }

    /** Returns the peers from which nothing has arrived for more than {@code timeoutTicks} in the current role. */
    List<Integer> findIdlePeers(int timeoutTicks) {
        return linksByPeerId.entrySet().stream()
                .filter(entry -> entry.getValue().getIdleTicks() > timeoutTicks)
                .map(Map.Entry::getKey)
                .toList();
    }

    void forEachLink(BiConsumer<Integer, PeerLink> action) {
        linksByPeerId.forEach(action);
    }
}
