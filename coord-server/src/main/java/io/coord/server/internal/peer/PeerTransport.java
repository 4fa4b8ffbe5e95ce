package io.coord.server.internal.peer;

import io.coord.server.internal.config.MemberAddress;
import io.coord.server.internal.membership.JoinReply;
import io.coord.server.internal.transport.NettyTransport;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.EventLoop;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Maintains one member's links to the other members.
 *
 * <p>All work runs on one event loop and never blocks it. {@link #sendFrame}, {@link #flush} and {@link #resetLink}
 * must be called on that event loop; the other methods may be called on any thread.
 */
public final class PeerTransport {
    private final PeerTransportContext transportContext;
    private final PeerConnectorRegistry connectorRegistry;
    private final PendingHandshakes pendingHandshakes;
    private final CompletableFuture<Void> closeFuture = new CompletableFuture<>();
    private final Map<InetSocketAddress, PeerAcceptor> acceptors = new HashMap<>();
    private boolean closed;

    /**
     * Creates a transport that does not listen or connect yet. The caller still owns {@code eventLoop} and
     * {@code blockingExecutor}, and shuts them down after {@link #close} has completed.
     *
     * @param eventLoop an event loop of {@code transport}
     * @param blockingExecutor runs name lookups and certificate validation. A slow lookup occupies one thread, so the
     *     executor should be able to grow by one thread per member.
     */
    public PeerTransport(
            PeerSettings settings,
            NettyTransport transport,
            EventLoop eventLoop,
            Executor blockingExecutor,
            PeerListener listener) {
        this(
                new PeerTransportContext(
                        settings, transport, eventLoop, blockingExecutor, PooledByteBufAllocator.DEFAULT),
                listener);
    }

    PeerTransport(PeerTransportContext transportContext, PeerListener listener) {
        this.transportContext = transportContext;
        connectorRegistry = new PeerConnectorRegistry(transportContext, listener);
        pendingHandshakes = new PendingHandshakes(transportContext, connectorRegistry);
    }

    /**
     * Listens for peers on {@code address}, in addition to any other address. A host name that does not yet resolve to
     * a local address is retried until it does.
     *
     * @param address the address to bind; port 0 selects a free port
     * @return a future of the bound address. It fails with a {@link BindException} if the port is in use, and
     *     is cancelled if the transport closes first.
     */
    public CompletableFuture<InetSocketAddress> listen(InetSocketAddress address) {
        CompletableFuture<InetSocketAddress> bindFuture = new CompletableFuture<>();
        Runnable openTask = () -> {
            if (closed) {
                bindFuture.cancel(false);
                return;
            }
            stopListening(address);
            PeerAcceptor acceptor = new PeerAcceptor(transportContext, pendingHandshakes, address, bindFuture);
            acceptors.put(address, acceptor);
            runAfterSocketsReleased(acceptor::open);
        };
        if (!runOnEventLoop(openTask)) {
            bindFuture.cancel(false);
        }
        return bindFuture;
    }

    /** Stops listening on an {@code address} that was passed to {@link #listen}. Established links stay open. */
    public void stopListening(InetSocketAddress address) {
        runOnEventLoop(() -> Optional.ofNullable(acceptors.remove(address)).ifPresent(PeerAcceptor::close));
    }

    /**
     * Replaces the set of peers. The link to an omitted peer is closed. A changed address applies from the next connect
     * attempt.
     *
     * @param peerAddresses addresses by member id; only the host string and the port are used. This member's id is
     *     ignored.
     */
    public void setPeers(Map<Integer, InetSocketAddress> peerAddresses) {
        Map<Integer, InetSocketAddress> copy = Map.copyOf(peerAddresses);
        runOnEventLoop(() -> {
            if (!closed) {
                connectorRegistry.updatePeers(copy).forEach(pendingHandshakes::abortHandshakesForPeer);
            }
        });
    }

    /**
     * Asks {@code seed} to admit {@code joiner}. Call it on the event loop.
     *
     * @param callback receives, on the event loop, one future for each address that the seed's host has
     */
    public void askSeed(
            InetSocketAddress seed, MemberAddress joiner, Consumer<List<CompletableFuture<JoinReply>>> callback) {
        if (!closed) {
            JoinHandshake.askSeed(transportContext, seed, joiner, callback);
        }
    }

    /**
     * Queues one frame for the next {@link #flush}, or drops it if the link is down. Closes the link if more than
     * {@link PeerSettings#getMaxQueuedBytes} bytes are already queued.
     *
     * @param parts the frame's content; the remaining bytes are copied immediately, and the positions are unchanged
     * @throws IllegalArgumentException if the frame exceeds {@link PeerSettings#maxFrameBytes}
     */
    public void sendFrame(int peerId, ByteBuffer... parts) {
        long length = 0;
        for (ByteBuffer part : parts) {
            length += part.remaining();
        }
        int maxFrameBytes = transportContext.getSettings().maxFrameBytes();
        if (length > maxFrameBytes) {
            throw new IllegalArgumentException(
                    "Peer frame length " + length + " exceeds maxFrameBytes=" + maxFrameBytes);
        }
        PeerConnector connector = connectorRegistry.getConnector(peerId);
        if (connector != null) {
            connector.sendFrame((int) length, parts);
        }
    }

    /** Writes the queued frames, with one gathering write per peer that has output. */
    public void flush() {
        for (PeerConnector connector : connectorRegistry.getConnectors()) {
            connector.flush();
        }
    }

    /**
     * Closes the link to {@code peerId}, if it is up, and reconnects. Frames not yet written or delivered are dropped.
     * {@link PeerListener#onLinkDown} is called after this method has returned.
     */
    public void resetLink(int peerId) {
        PeerConnector connector = connectorRegistry.getConnector(peerId);
        if (connector != null) {
            connector.disconnect("reset by this member");
        }
    }

    /**
     * Writes as much queued output as the sockets accept without blocking, then closes them. The listener receives no
     * further calls.
     *
     * @return a future that completes when all ports and connections are released
     */
    public CompletableFuture<Void> close() {
        if (!runOnEventLoop(this::releaseResources)) {
            closeFuture.complete(null);
        }
        return closeFuture;
    }

    private void releaseResources() {
        if (closed) {
            return;
        }
        closed = true;
        acceptors.values().forEach(PeerAcceptor::close);
        pendingHandshakes.abortAll();
        connectorRegistry.close();
        runAfterSocketsReleased(() -> closeFuture.complete(null));
    }

    /**
     * Runs {@code task} after the next select, because NIO releases a closed socket only then. A timer that is
     * scheduled from within a task fires after that select.
     */
    private void runAfterSocketsReleased(Runnable task) {
        // As a listener of the timer, the task runs even if the event loop stops and cancels the timer.
        if (!transportContext.tryExecute(
                () -> transportContext.scheduleTask(0, () -> {}).addListener(_ -> task.run()))) {
            task.run();
        }
    }

    private boolean runOnEventLoop(Runnable task) {
        if (!transportContext.getEventLoop().inEventLoop()) {
            return transportContext.tryExecute(task);
        }
        task.run();
        return true;
    }
}
