package io.coord.server.internal.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.server.internal.config.MemberAddress;
import io.coord.server.internal.membership.JoinReply;
import io.coord.server.internal.peer.HandshakeMessage.Accept;
import io.coord.server.internal.peer.HandshakeMessage.AcceptAck;
import io.coord.server.internal.peer.HandshakeMessage.AcceptorHello;
import io.coord.server.internal.peer.HandshakeMessage.AuthResponse;
import io.coord.server.internal.peer.HandshakeMessage.ConnectionType;
import io.coord.server.internal.peer.HandshakeMessage.InitiatorHello;
import io.coord.server.internal.peer.HandshakeMessage.JoinPayload;
import io.netty.channel.ChannelException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The joiner's side of one request to one address of a seed. Both sides prove the peer credentials first. */
final class JoinHandshake extends PeerHandshake {
    private static final int UNKNOWN_ID = -1;

    private final String seedHost;
    private final MemberAddress joiner;
    private final InitiatorHello initiatorHello;
    private final CompletableFuture<JoinReply> replyFuture = new CompletableFuture<>();
    private boolean acceptorHelloReceived;
    private boolean requestSent;

    private JoinHandshake(PeerTransportContext transportContext, String seedHost, MemberAddress joiner) {
        super(transportContext, transportContext.newChannel());
        this.seedHost = seedHost;
        this.joiner = joiner;
        initiatorHello = new InitiatorHello(
                ConnectionType.JOIN,
                joiner.id(),
                UNKNOWN_ID,
                transportContext.hasSecret(),
                transportContext.newNonce());
    }

    /** Sends a request to each address of {@code seed}. The result has one future per address, or a failed one if there is none. */
    static void askSeed(
            PeerTransportContext transportContext,
            InetSocketAddress seed,
            MemberAddress joiner,
            Consumer<List<CompletableFuture<JoinReply>>> callback) {
        new PeerAddressResolver(transportContext, seed).resolve(new PeerAddressResolver.ResolveCallback() {
            @Override
            public void onResolved(List<InetSocketAddress> addresses) {
                callback.accept(addresses.stream()
                        .map(address -> askAddress(transportContext, seed.getHostString(), address, joiner))
                        .toList());
            }

            @Override
            public void onResolveFailed(Exception cause) {
                callback.accept(List.of(CompletableFuture.failedFuture(cause)));
            }
        });
    }

    private static CompletableFuture<JoinReply> askAddress(
            PeerTransportContext transportContext, String seedHost, InetSocketAddress address, MemberAddress joiner) {
        JoinHandshake handshake;
        try {
            handshake = new JoinHandshake(transportContext, seedHost, joiner);
        } catch (ChannelException e) {
            return CompletableFuture.failedFuture(e);
        }
        handshake.start(transportContext.getLinkTimeoutMillis());
        handshake.channel.connect(address).addListener(connectFuture -> {
            if (!connectFuture.isSuccess()) {
                handshake.failHandshake(connectFuture.cause());
            }
        });
        return handshake.replyFuture;
    }

    @Override
    boolean isInitiator() {
        return true;
    }

    @Override
    HandshakeMessage prepareHello() {
        return initiatorHello;
    }

    @Override
    void handleMessage(HandshakeMessage message) throws PeerProtocolException {
        switch (message) {
            case AcceptorHello acceptorHello
            when !acceptorHelloReceived -> {
                requireMatchingSecretMode(acceptorHello.hasSecret());
                acceptorHelloReceived = true;
                startCertificateAuthentication(seedHost);
                startSecretAuthentication(initiatorHello, acceptorHello);
            }
            case AuthResponse authResponse when acceptorHelloReceived -> verifyAuthResponse(authResponse);
            case Accept _
            when acceptorHelloReceived && isPeerAuthenticated() && !requestSent -> {
                requestSent = true;
                acceptJoinFrames();
                sendMessage(new JoinPayload(joiner.toConfigLine().getBytes(UTF_8)));
            }
            case JoinPayload(byte[] reply)
            when requestSent -> {
                JoinReply decodedReply = JoinReply.decode(reply);
                abortHandshake();
                replyFuture.complete(decodedReply);
            }
            case InitiatorHello _, AcceptorHello _, AuthResponse _, Accept _, AcceptAck _, JoinPayload _ ->
                throw newUnexpectedMessageException();
        }
    }

    @Override
    void onFailed(Throwable cause) {
        replyFuture.completeExceptionally(cause);
    }

    @Override
    void onFinished() {}
}
