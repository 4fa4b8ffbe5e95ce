package io.coord.server.internal.peer;

import io.coord.server.internal.executor.FatalErrors;
import io.coord.server.internal.peer.HandshakeMessage.AcceptorHello;
import io.coord.server.internal.peer.HandshakeMessage.AuthResponse;
import io.coord.server.internal.peer.HandshakeMessage.InitiatorHello;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** The handshake logic that the initiator and the acceptor share. It handles a channel until that becomes a link. */
abstract sealed class PeerHandshake extends ChannelInboundHandlerAdapter
        permits InitiatorHandshake, AcceptorHandshake, JoinHandshake {
    /** Far more than a handshake needs, because forged challenges make a member send additional nonce echoes. */
    static final int MAX_MESSAGES = 1024;

    final PeerTransportContext transportContext;
    final Channel channel;

    private final List<PeerAuthenticator> authenticators = new ArrayList<>();
    private @Nullable Future<?> timeoutTask;
    private int receivedMessageCount;
    private int linkVersion;
    private boolean finished;

    PeerHandshake(PeerTransportContext transportContext, Channel channel) {
        this.transportContext = transportContext;
        this.channel = channel;
    }

    abstract boolean isInitiator();

    /** Returns this side's first message, which the caller sends immediately. */
    abstract HandshakeMessage prepareHello();

    abstract void handleMessage(HandshakeMessage message) throws PeerProtocolException;

    /**
     * Called after {@link #onFinished} with the cause of a failure. A {@link PeerProtocolException} means that this
     * side rejected the peer.
     */
    abstract void onFailed(Throwable cause);

    /** Called exactly once when the handshake succeeds, fails or is aborted. */
    abstract void onFinished();

    /** Installs this handler on the channel. The handshake fails unless it finishes within {@code timeoutMillis}. */
    final void start(long timeoutMillis) {
        timeoutTask = transportContext.scheduleTask(
                timeoutMillis,
                () -> failHandshake(new SocketTimeoutException("handshake timed out after " + timeoutMillis + " ms")));
        try {
            transportContext.initChannel(channel, isInitiator());
            channel.pipeline().addLast(this);
        } catch (RuntimeException e) {
            failHandshake(e);
        }
    }

    final void sendMessage(HandshakeMessage message) {
        channel.writeAndFlush(Unpooled.wrappedBuffer(message.toFrame()));
    }

    final void requireMatchingSecretMode(boolean peerHasSecret) throws PeerProtocolException {
        if (peerHasSecret != transportContext.hasSecret()) {
            throw new PeerProtocolException(
                    peerHasSecret ? "peer has a shared secret, but this member has none" : "peer has no shared secret");
        }
    }

    /** Negotiates the version, selects the authenticators that apply to this connection, and starts them. */
    final void startAuthentication(PeerConnector connector, InitiatorHello initiatorHello, AcceptorHello acceptorHello)
            throws PeerProtocolException {
        linkVersion = Math.min(
                HelloNonce.readMaxVersion(initiatorHello.nonce()), HelloNonce.readMaxVersion(acceptorHello.nonce()));
        startCertificateAuthentication(connector.getAddressResolver().getHost());
        startSecretAuthentication(initiatorHello, acceptorHello);
        if (authenticators.isEmpty() && !isInitiator()) {
            startAuthenticator(new DialBackAuthenticator(this, connector, transportContext.newNonce()));
        }
    }

    /** Verifies that the peer's certificate is for {@code expectedHost}, if host name verification is enabled. */
    final void startCertificateAuthentication(String expectedHost) throws PeerProtocolException {
        PeerTls tls = transportContext.getSettings().tls();
        if (tls != null && tls.hostnameVerification()) {
            startAuthenticator(new CertificateAuthenticator(
                    channel.pipeline().get(SslHandler.class).engine().getSession(), expectedHost));
        }
    }

    final void startSecretAuthentication(InitiatorHello initiatorHello, AcceptorHello acceptorHello)
            throws PeerProtocolException {
        String secret = transportContext.getSettings().secret();
        if (secret != null) {
            startAuthenticator(new SharedSecretAuthenticator(this, secret, initiatorHello, acceptorHello));
        }
    }

    /** Accepts the larger frames of a join. Call it only when the peer is authenticated. */
    final void acceptJoinFrames() {
        channel.pipeline().get(FrameDecoder.class).enterLinkMode(HandshakeMessage.MAX_JOIN_BYTES);
    }

    private void startAuthenticator(PeerAuthenticator authenticator) throws PeerProtocolException {
        authenticators.add(authenticator);
        authenticator.start();
    }

    final void verifyAuthResponse(AuthResponse authResponse) throws PeerProtocolException {
        for (PeerAuthenticator authenticator : authenticators) {
            authenticator.verifyProof(authResponse.proof());
        }
    }

    final int getLinkVersion() {
        return linkVersion;
    }

    final boolean isPeerAuthenticated() {
        return authenticators.stream().allMatch(PeerAuthenticator::isAuthenticated);
    }

    static PeerProtocolException newUnexpectedMessageException() {
        return new PeerProtocolException("peer sent an unexpected handshake message");
    }

    /** Finishes the handshake and leaves the channel open. Returns false if it had already finished. */
    final boolean finishHandshake() {
        if (finished) {
            return false;
        }
        finished = true;
        if (timeoutTask != null) {
            timeoutTask.cancel(false);
        }
        authenticators.forEach(PeerAuthenticator::close);
        onFinished();
        return true;
    }

    /** Finishes the handshake and closes the channel, without reporting a failure. */
    final void abortHandshake() {
        if (finishHandshake()) {
            PeerTransportContext.closeImmediately(channel);
        }
    }

    final void failHandshake(Throwable cause) {
        FatalErrors.escalateIfOutOfMemory(cause);
        if (finishHandshake()) {
            PeerTransportContext.closeImmediately(channel);
            onFailed(translateCause(cause));
        }
    }

    final boolean isFinished() {
        return finished;
    }

    private static Throwable translateCause(Throwable cause) {
        Throwable unwrapped = cause instanceof DecoderException && cause.getCause() != null ? cause.getCause() : cause;
        return switch (unwrapped) {
            case NotSslRecordException _ -> new PeerProtocolException("peer does not use TLS, but this member does");
            case SSLException _ ->
                new PeerProtocolException("TLS failed: " + RateLimitedLogger.describeCause(unwrapped));
            default -> unwrapped;
        };
    }

    @Override
    public final void channelActive(ChannelHandlerContext context) {
        if (transportContext.getSettings().tls() == null) {
            sendMessage(prepareHello());
        }
    }

    @Override
    public final void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof SslHandshakeCompletionEvent tlsCompletion) {
            if (tlsCompletion.isSuccess()) {
                sendMessage(prepareHello());
            } else {
                failHandshake(tlsCompletion.cause());
            }
        }
    }

    @Override
    public final void channelRead(ChannelHandlerContext context, Object frame) {
        try {
            if (++receivedMessageCount > MAX_MESSAGES) {
                throw new PeerProtocolException("peer sent too many handshake messages (limit " + MAX_MESSAGES + ")");
            }
            if (!finished) {
                handleMessage(HandshakeMessage.decode((byte[]) frame));
            }
        } catch (PeerProtocolException e) {
            failHandshake(e);
        }
    }

    @Override
    public final void channelInactive(ChannelHandlerContext context) {
        failHandshake(
                new IOException("peer closed the connection during the handshake; if this persists, see its log"));
    }

    @Override
    public final void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (context.isRemoved()) {
            context.fireExceptionCaught(cause); // Belongs to the PeerChannelHandler that replaced this handler.
        } else {
            failHandshake(cause);
        }
    }
}
