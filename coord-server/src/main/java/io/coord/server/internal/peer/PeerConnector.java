package io.coord.server.internal.peer;

import io.coord.server.internal.peer.HandshakeMessage.ConnectionType;
import io.coord.server.internal.peer.HandshakeMessage.InitiatorHello;
import io.coord.server.internal.text.TextEscaper;
import io.netty.channel.Channel;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Maintains the link to one peer. While there is none, it connects to the peer or sends it connect requests. */
final class PeerConnector {
    private static final Logger LOG = LoggerFactory.getLogger(PeerTransport.class);
    private static final long MIN_STABLE_CONNECTION_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final PeerTransportContext transportContext;
    private final PeerConnectorRegistry registry;
    private final int peerId;

    /** The attempts in progress: at most two, oldest first. */
    private final List<ConnectAttempt> attempts = new ArrayList<>();

    private PeerAddressResolver addressResolver;
    private @Nullable Future<?> retryTask;
    private @Nullable PeerChannelHandler channelHandler;
    private long connectedAtNanos;
    private int failureCount;
    private int shortLivedConnectionCount;
    private boolean closed;

    PeerConnector(
            PeerTransportContext transportContext,
            PeerConnectorRegistry registry,
            int peerId,
            PeerAddressResolver addressResolver) {
        this.transportContext = transportContext;
        this.registry = registry;
        this.peerId = peerId;
        this.addressResolver = addressResolver;
    }

    int getPeerId() {
        return peerId;
    }

    PeerAddressResolver getAddressResolver() {
        return addressResolver;
    }

    /**
     * Connects to the peer's new address. An established connection stays open until another replaces it, because the
     * peer may still need it to learn of its address change.
     */
    void changeAddress(PeerAddressResolver newAddressResolver) {
        addressResolver = newAddressResolver;
        cancelAttempts();
        connectNow();
    }

    boolean isConnected() {
        return channelHandler != null;
    }

    boolean isLocalInitiator() {
        return transportContext.getSettings().id() < peerId;
    }

    /**
     * Starts an attempt in parallel with the oldest one. The oldest may hang but is never cancelled here, so forged
     * connect requests cannot prevent every attempt from completing.
     */
    void connectNow() {
        cancelRetry();
        if (attempts.size() == 2) {
            attempts.removeLast().cancel();
        }
        ConnectAttempt attempt = newConnectAttempt(
                isLocalInitiator() ? ConnectionType.LINK : ConnectionType.CONNECT_REQUEST,
                transportContext.newNonce(),
                this::onAttemptCompleted);
        attempts.add(attempt);
        attempt.start();
    }

    ConnectAttempt newConnectAttempt(
            ConnectionType connectionType, byte[] nonce, Consumer<Boolean> completionCallback) {
        return new ConnectAttempt(
                transportContext,
                this,
                new InitiatorHello(
                        connectionType,
                        transportContext.getSettings().id(),
                        peerId,
                        transportContext.hasSecret(),
                        nonce),
                completionCallback);
    }

    private void onAttemptCompleted(boolean succeeded) {
        attempts.removeIf(ConnectAttempt::isDone);
        // A peer that has received a connect request retries by itself.
        scheduleRetry(
                succeeded
                        ? PeerTransportContext.MAX_BACKOFF_MILLIS
                        : PeerTransportContext.computeBackoffMillis(++failureCount));
    }

    private void scheduleRetry(long delayMillis) {
        if (!closed && !isConnected() && retryTask == null) {
            retryTask = transportContext.scheduleTask(delayMillis, this::connectNow);
        }
    }

    void echoNonce(byte[] nonce) {
        List.copyOf(attempts).forEach(attempt -> attempt.echoNonce(nonce));
    }

    /** Makes the authenticated {@code channel} the link, replacing any existing connection. */
    void activateLink(Channel channel, int version) {
        disconnect("replaced by a new connection");
        registry.notifyLinkDownIfPending(peerId);
        if (closed) { // The listener removed this peer in onLinkDown.
            PeerTransportContext.closeImmediately(channel);
            return;
        }
        cancelAttempts();
        channelHandler = new PeerChannelHandler(transportContext, channel, this, registry.getListener());
        connectedAtNanos = System.nanoTime();
        channelHandler.start();
        LOG.info(
                "Member {} established a link to {} with protocol version {}",
                transportContext.getSettings().id(),
                this,
                version);
        registry.getListener().onLinkUp(peerId, version);
    }

    void sendFrame(int length, ByteBuffer[] parts) {
        if (channelHandler != null) {
            channelHandler.sendFrame(length, parts);
        }
    }

    void flush() {
        if (channelHandler != null) {
            channelHandler.flush();
        }
    }

    /** Closes the connection, if there is one, and schedules a reconnect. */
    void disconnect(String reason) {
        PeerChannelHandler oldHandler = channelHandler;
        if (oldHandler == null) {
            return;
        }
        channelHandler = null;
        oldHandler.close();
        registry.scheduleLinkDownNotification(peerId);
        if (!closed) {
            LOG.info(
                    "Member {} lost its link to {}: {}",
                    transportContext.getSettings().id(),
                    this,
                    TextEscaper.truncateAndEscape(reason, RateLimitedLogger.MAX_LINE_LENGTH));
        }
        // Back off after short-lived connections, so that members that disconnect immediately do not busy-loop.
        shortLivedConnectionCount =
                System.nanoTime() - connectedAtNanos < MIN_STABLE_CONNECTION_NANOS ? shortLivedConnectionCount + 1 : 0;
        failureCount = shortLivedConnectionCount;
        scheduleRetry(PeerTransportContext.computeBackoffMillis(failureCount));
    }

    void close() {
        closed = true;
        cancelAttempts();
        flush();
        disconnect("the connector was closed");
    }

    private void cancelAttempts() {
        cancelRetry();
        attempts.forEach(ConnectAttempt::cancel);
        attempts.clear();
    }

    private void cancelRetry() {
        if (retryTask != null) {
            retryTask.cancel(false);
            retryTask = null;
        }
    }

    @Override
    public String toString() {
        return "member " + peerId + " at " + addressResolver;
    }
}
