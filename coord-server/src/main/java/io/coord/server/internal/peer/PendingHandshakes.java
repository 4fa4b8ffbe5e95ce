package io.coord.server.internal.peer;

import io.netty.channel.socket.SocketChannel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The inbound connections whose handshake is in progress, oldest first. */
final class PendingHandshakes {
    static final int CAPACITY = 128;

    private final PeerTransportContext transportContext;
    private final PeerConnectorRegistry connectorRegistry;
    private final List<AcceptorHandshake> handshakes = new ArrayList<>();

    PendingHandshakes(PeerTransportContext transportContext, PeerConnectorRegistry connectorRegistry) {
        this.transportContext = transportContext;
        this.connectorRegistry = connectorRegistry;
    }

    PeerConnectorRegistry getConnectorRegistry() {
        return connectorRegistry;
    }

    void startHandshake(SocketChannel channel) {
        InetSocketAddress remoteAddress = channel.remoteAddress();
        if (remoteAddress == null) {
            channel.close(); // It was reset before it was accepted.
            return;
        }
        if (handshakes.size() == CAPACITY) {
            evictHandshake();
        }
        AcceptorHandshake handshake =
                new AcceptorHandshake(transportContext, channel, remoteAddress.getAddress(), this);
        handshakes.add(handshake);
        handshake.start(transportContext.getLinkTimeoutMillis());
    }

    /**
     * Fails the oldest handshake of the remote address that has the most. Rejecting new connections instead would let
     * idle unauthenticated connections lock members out.
     */
    private void evictHandshake() {
        Map<InetAddress, Integer> countsByAddress = new HashMap<>();
        handshakes.forEach(handshake -> countsByAddress.merge(handshake.getRemoteAddress(), 1, Integer::sum));
        Collections.max(
                        handshakes,
                        Comparator.comparing(
                                handshake -> countsByAddress.getOrDefault(handshake.getRemoteAddress(), 0)))
                .failHandshake(new PeerProtocolException("too many pending handshakes (limit " + CAPACITY + ")"));
    }

    void removeHandshake(AcceptorHandshake handshake) {
        handshakes.remove(handshake);
    }

    boolean hasSentAccept(PeerConnector connector) {
        return handshakes.stream()
                .anyMatch(handshake -> handshake.hasClaimedPeer(connector) && handshake.isAcceptSent());
    }

    void abortHandshakesForPeer(PeerConnector connector) {
        handshakes.stream()
                .filter(handshake -> handshake.hasClaimedPeer(connector))
                .toList()
                .forEach(PeerHandshake::abortHandshake);
    }

    void abortAll() {
        List.copyOf(handshakes).forEach(PeerHandshake::abortHandshake);
    }
}
