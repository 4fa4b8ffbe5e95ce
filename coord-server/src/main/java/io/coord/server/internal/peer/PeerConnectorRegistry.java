package io.coord.server.internal.peer;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Holds the connector of each configured peer, and the link-down notifications not yet delivered to the listener. */
final class PeerConnectorRegistry {
    private final PeerTransportContext transportContext;
    private final PeerListener listener;
    private final Map<Integer, PeerConnector> connectorsByPeerId = new HashMap<>();
    private final Set<Integer> pendingLinkDownPeerIds = new HashSet<>();
    private boolean configured;

    PeerConnectorRegistry(PeerTransportContext transportContext, PeerListener listener) {
        this.transportContext = transportContext;
        this.listener = listener;
    }

    /** Returns false while the member is out of service. An inbound connection is then not the peer's error. */
    boolean hasConfiguredPeers() {
        return configured;
    }

    @Nullable
    PeerConnector getConnector(int peerId) {
        return connectorsByPeerId.get(peerId);
    }

    Collection<PeerConnector> getConnectors() {
        return connectorsByPeerId.values();
    }

    /** Starts a connector for each new peer, and returns the connectors that were closed or whose address changed. */
    List<PeerConnector> updatePeers(Map<Integer, InetSocketAddress> peerAddresses) {
        configured = !peerAddresses.isEmpty();
        List<PeerConnector> changedConnectors = new ArrayList<>();
        for (PeerConnector connector : List.copyOf(getConnectors())) {
            InetSocketAddress address = peerAddresses.get(connector.getPeerId());
            if (address == null) {
                connectorsByPeerId.remove(connector.getPeerId());
                connector.close();
                changedConnectors.add(connector);
            } else if (!connector.getAddressResolver().matchesAddress(address)) {
                connector.changeAddress(new PeerAddressResolver(transportContext, address));
                changedConnectors.add(connector);
            }
        }
        peerAddresses.forEach((peerId, address) -> {
            if (peerId != transportContext.getSettings().id() && !connectorsByPeerId.containsKey(peerId)) {
                PeerConnector connector = new PeerConnector(
                        transportContext, this, peerId, new PeerAddressResolver(transportContext, address));
                connectorsByPeerId.put(peerId, connector);
                connector.connectNow();
            }
        });
        return changedConnectors;
    }

    /** Closes every connector. The listener receives no further notifications. */
    void close() {
        updatePeers(Map.of());
        pendingLinkDownPeerIds.clear();
    }

    /** Notifies the listener in a separate task, because the listener may be on the current call stack. */
    void scheduleLinkDownNotification(int peerId) {
        pendingLinkDownPeerIds.add(peerId);
        transportContext.tryExecute(() -> notifyLinkDownIfPending(peerId));
    }

    void notifyLinkDownIfPending(int peerId) {
        if (pendingLinkDownPeerIds.remove(peerId)) {
            listener.onLinkDown(peerId);
        }
    }

    PeerListener getListener() {
        return listener;
    }
}
