package io.coord.server.internal.peer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A transport under test, with a listener that records its events and any violation of the listener contract. */
final class PeerTestMember implements PeerListener {
    final int id;
    final PeerTransport transport;
    final List<String> events = new CopyOnWriteArrayList<>();
    final List<String> contractViolations = new CopyOnWriteArrayList<>();
    final BlockingQueue<byte[]> frames = new LinkedBlockingQueue<>();
    volatile Consumer<byte[]> frameHandler = frames::add;
    InetSocketAddress address;

    private final PeerTransportContext transportContext;
    private final Set<Integer> linkedPeerIds = ConcurrentHashMap.newKeySet();
    private boolean inTransportCall;
    private boolean closed;

    PeerTestMember(PeerTransportContext transportContext) {
        this.transportContext = transportContext;
        id = transportContext.getSettings().id();
        transport = new PeerTransport(transportContext, this);
    }

    PeerTestMember listen(int port) {
        address =
                PeerTestNetwork.toLoopbackAddress(awaitResult(transport.listen(PeerTestNetwork.toLoopbackAddress(port)))
                        .getPort());
        return this;
    }

    void setPeers(PeerTestMember... members) {
        Map<Integer, InetSocketAddress> peerAddresses = new HashMap<>();
        for (PeerTestMember member : members) {
            peerAddresses.put(member.id, member.address);
        }
        setPeers(peerAddresses);
    }

    void setPeers(Map<Integer, InetSocketAddress> peerAddresses) {
        runOnEventLoop(transport -> transport.setPeers(peerAddresses));
    }

    /** Runs {@code action} on the event loop, and waits for it to complete. */
    void runOnEventLoop(Consumer<PeerTransport> action) {
        awaitResult(CompletableFuture.runAsync(
                () -> {
                    inTransportCall = true;
                    try {
                        action.accept(transport);
                    } finally {
                        inTransportCall = false;
                    }
                },
                transportContext.getEventLoop()));
    }

    boolean isLinkedTo(int peerId) {
        return linkedPeerIds.contains(peerId);
    }

    byte[] awaitNextFrame() {
        PeerTestNetwork.await().until(() -> !frames.isEmpty());
        return frames.remove();
    }

    /** Waits until both members are linked, then verifies that a frame is delivered in each direction. */
    void assertExchangesFramesWith(PeerTestMember other) {
        PeerTestNetwork.await().until(() -> isLinkedTo(other.id) && other.isLinkedTo(id));
        assertDeliversFrameTo(other);
        other.assertDeliversFrameTo(this);
    }

    private void assertDeliversFrameTo(PeerTestMember other) {
        byte[] payload = ("from " + id).getBytes(UTF_8);
        runOnEventLoop(transport -> {
            transport.sendFrame(other.id, ByteBuffer.wrap(payload));
            transport.flush();
        });
        assertThat(other.awaitNextFrame()).isEqualTo(payload);
    }

    void close() {
        runOnEventLoop(transport -> {
            transport.close();
            closed = true;
        });
        awaitResult(transport.close());
    }

    static <T> T awaitResult(CompletableFuture<T> future) {
        return future.copy().orTimeout(20, TimeUnit.SECONDS).join();
    }

    @Override
    public void onLinkUp(int peerId, int version) {
        events.add("up " + peerId);
        checkListenerContract(linkedPeerIds.add(peerId), "onLinkUp");
    }

    @Override
    public void onLinkDown(int peerId) {
        checkListenerContract(linkedPeerIds.remove(peerId), "onLinkDown");
        events.add("down " + peerId);
    }

    @Override
    public void onFrameReceived(int peerId, byte[] frame) {
        checkListenerContract(linkedPeerIds.contains(peerId), "onFrameReceived");
        frameHandler.accept(frame);
    }

    private void checkListenerContract(boolean inOrder, String callbackName) {
        if (!inOrder
                || inTransportCall
                || closed
                || !transportContext.getEventLoop().inEventLoop()) {
            contractViolations.add(callbackName + " after " + events);
        }
    }
}
