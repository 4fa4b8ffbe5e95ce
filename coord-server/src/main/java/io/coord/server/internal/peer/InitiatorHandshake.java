package io.coord.server.internal.peer;

import io.coord.server.internal.peer.HandshakeMessage.Accept;
import io.coord.server.internal.peer.HandshakeMessage.AcceptAck;
import io.coord.server.internal.peer.HandshakeMessage.AcceptorHello;
import io.coord.server.internal.peer.HandshakeMessage.AuthResponse;
import io.coord.server.internal.peer.HandshakeMessage.ConnectionType;
import io.coord.server.internal.peer.HandshakeMessage.InitiatorHello;
import io.coord.server.internal.peer.HandshakeMessage.JoinPayload;
import io.netty.channel.Channel;

/** The initiator's side of the handshake, for a connection that offers a link or only delivers its hello. */
final class InitiatorHandshake extends PeerHandshake {
    private final PeerConnector connector;
    private final InitiatorHello initiatorHello;
    private final ConnectAttempt attempt;
    private boolean helloSent;
    private boolean acceptorHelloReceived;
    private int echoCount;

    InitiatorHandshake(
            PeerTransportContext transportContext,
            Channel channel,
            PeerConnector connector,
            InitiatorHello initiatorHello,
            ConnectAttempt attempt) {
        super(transportContext, channel);
        this.connector = connector;
        this.initiatorHello = initiatorHello;
        this.attempt = attempt;
    }

    @Override
    boolean isInitiator() {
        return true;
    }

    @Override
    HandshakeMessage prepareHello() {
        helloSent = true;
        return initiatorHello;
    }

    /**
     * Replies to the challenge of a {@link DialBackAuthenticator}. With a shared secret there is no dial-back, so
     * {@code nonce} is forged and is ignored: the acceptor would treat its echo as an invalid proof of the secret.
     */
    void echoNonce(byte[] nonce) {
        if (!transportContext.hasSecret() && helloSent && !isFinished() && ++echoCount < MAX_MESSAGES) {
            sendMessage(new AuthResponse(nonce));
        }
    }

    @Override
    void handleMessage(HandshakeMessage message) throws PeerProtocolException {
        boolean linkOffered = acceptorHelloReceived && initiatorHello.connectionType() == ConnectionType.LINK;
        switch (message) {
            case AcceptorHello acceptorHello when !acceptorHelloReceived -> handleAcceptorHello(acceptorHello);
            case AuthResponse authResponse when linkOffered -> verifyAuthResponse(authResponse);
            case Accept accept when linkOffered && isPeerAuthenticated() -> handleAccept(accept);
            case InitiatorHello _, AcceptorHello _, AuthResponse _, Accept _, AcceptAck _, JoinPayload _ ->
                throw newUnexpectedMessageException();
        }
    }

    private void handleAcceptorHello(AcceptorHello acceptorHello) throws PeerProtocolException {
        if (acceptorHello.acceptorId() != initiatorHello.acceptorId()) {
            throw new PeerProtocolException("the address belongs to member " + acceptorHello.acceptorId());
        }
        requireMatchingSecretMode(acceptorHello.hasSecret());
        acceptorHelloReceived = true;
        if (initiatorHello.connectionType() == ConnectionType.LINK) {
            startAuthentication(connector, initiatorHello, acceptorHello);
        }
    }

    private void handleAccept(Accept accept) {
        if (accept.alreadyLinked() && connector.isConnected()) {
            // Both sides have a link, so the connect request that caused this attempt was stale or forged.
            abortHandshake();
            attempt.complete(true);
        } else {
            finishHandshake();
            sendMessage(new AcceptAck());
            connector.activateLink(channel, getLinkVersion());
        }
    }

    @Override
    void onFailed(Throwable cause) {
        if (acceptorHelloReceived && initiatorHello.connectionType() != ConnectionType.LINK) {
            attempt.complete(true); // The acceptor closes the connection once it has read the hello.
        } else {
            attempt.tryNextAddress(cause);
        }
    }

    @Override
    void onFinished() {}
}
