package io.coord.server.internal.peer;

import io.coord.server.internal.peer.HandshakeMessage.InitiatorHello;
import io.netty.channel.Channel;
import io.netty.channel.ChannelException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One attempt to connect to a peer: resolves its host name, then tries each address in order. */
final class ConnectAttempt implements PeerAddressResolver.ResolveCallback {
    private final PeerTransportContext transportContext;
    private final PeerConnector connector;
    private final InitiatorHello initiatorHello;

    /** Receives whether the attempt succeeded. It is not called for a cancelled attempt. */
    private final Consumer<Boolean> completionCallback;

    private final Queue<InetSocketAddress> remainingAddresses = new ArrayDeque<>();
    private long timeoutMillisPerAddress;
    private @Nullable InitiatorHandshake handshake;
    private boolean done;

    ConnectAttempt(
            PeerTransportContext transportContext,
            PeerConnector connector,
            InitiatorHello initiatorHello,
            Consumer<Boolean> completionCallback) {
        this.transportContext = transportContext;
        this.connector = connector;
        this.initiatorHello = initiatorHello;
        this.completionCallback = completionCallback;
    }

    void start() {
        connector.getAddressResolver().resolve(this);
    }

    @Override
    public void onResolved(List<InetSocketAddress> addresses) {
        remainingAddresses.addAll(addresses);
        // Split the timeout among the addresses, so that a dial-back reaches the last one before the handshake that
        // waits for it times out.
        timeoutMillisPerAddress = transportContext.getLinkTimeoutMillis() / addresses.size();
        connect(remainingAddresses.remove());
    }

    @Override
    public void onResolveFailed(Exception cause) {
        tryNextAddress(cause);
    }

    private void connect(InetSocketAddress address) {
        Channel channel;
        try {
            channel = transportContext.newChannel();
        } catch (ChannelException e) {
            tryNextAddress(e);
            return;
        }
        InitiatorHandshake newHandshake =
                new InitiatorHandshake(transportContext, channel, connector, initiatorHello, this);
        handshake = newHandshake;
        newHandshake.start(timeoutMillisPerAddress);
        channel.connect(address).addListener(connectFuture -> {
            if (!connectFuture.isSuccess()) {
                newHandshake.failHandshake(connectFuture.cause());
            }
        });
    }

    void tryNextAddress(Throwable cause) {
        if (cause instanceof IOException) {
            transportContext
                    .getRateLimitedLogger()
                    .info("cannot connect to " + connector + ": " + RateLimitedLogger.describeCause(cause));
        } else {
            transportContext
                    .getRateLimitedLogger()
                    .warn("cannot establish a link to " + connector + ": " + RateLimitedLogger.describeCause(cause));
        }
        if (remainingAddresses.isEmpty()) {
            complete(false);
        } else {
            connect(remainingAddresses.remove());
        }
    }

    void echoNonce(byte[] nonce) {
        if (handshake != null) {
            handshake.echoNonce(nonce);
        }
    }

    void complete(boolean succeeded) {
        done = true;
        completionCallback.accept(succeeded);
    }

    boolean isDone() {
        return done;
    }

    /** Cancels the attempt. A channel that has already become the link stays open. */
    void cancel() {
        done = true;
        connector.getAddressResolver().removeCallback(this);
        if (handshake != null) {
            handshake.abortHandshake();
        }
    }
}
