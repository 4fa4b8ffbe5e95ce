package io.coord.server.internal.runtime;

import io.coord.server.internal.inprocess.EventLoopHandle;
import io.coord.server.internal.peer.PeerTransport;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Future;

/** The peers that the transport links with: those of the membership, and briefly some others. Confined to the event loop. */
final class PeerSet {
    private final PeerTransport transport;
    private final EventLoopHandle eventLoop;
    private final long lingerMillis;
    private Map<Integer, InetSocketAddress> memberAddresses = Map.of();
    private final Map<Integer, InetSocketAddress> temporaryAddresses = new HashMap<>();
    private final Map<Integer, Future<?>> removalTasks = new HashMap<>();

    /** @param lingerMillis how long a link outlasts its reason, so that a removed member learns of its removal */
    PeerSet(PeerTransport transport, EventLoopHandle eventLoop, long lingerMillis) {
        this.transport = transport;
        this.eventLoop = eventLoop;
        this.lingerMillis = lingerMillis;
    }

    void setMembers(Map<Integer, InetSocketAddress> addresses) {
        Map<Integer, InetSocketAddress> removedAddresses = new HashMap<>(memberAddresses);
        removedAddresses.keySet().removeAll(addresses.keySet());
        memberAddresses = addresses;
        addTemporaryPeers(removedAddresses);
    }

    /** Links with peers that this member's log may not name, until {@code lingerMillis} after the last call that has them. */
    void addTemporaryPeers(Map<Integer, InetSocketAddress> addresses) {
        temporaryAddresses.putAll(addresses);
        for (int peerId : addresses.keySet()) {
            Future<?> earlierTask =
                    removalTasks.put(peerId, eventLoop.schedule(() -> removeTemporaryPeer(peerId), lingerMillis));
            if (earlierTask != null) {
                earlierTask.cancel(false);
            }
        }
        updateTransport();
    }

    void clear() {
        memberAddresses = Map.of();
        temporaryAddresses.clear();
        updateTransport();
    }

    private void removeTemporaryPeer(int peerId) {
        removalTasks.remove(peerId);
        temporaryAddresses.remove(peerId);
        updateTransport();
    }

    private void updateTransport() {
        Map<Integer, InetSocketAddress> addresses = new HashMap<>(temporaryAddresses);
        addresses.putAll(memberAddresses);
        transport.setPeers(addresses);
    }
}
