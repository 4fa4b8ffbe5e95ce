package io.coord.server.internal.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.server.internal.config.MemberAddress;
import io.coord.server.internal.membership.JoinReply;
import io.coord.server.internal.membership.MembershipChange;
import io.coord.server.internal.peer.HandshakeMessage.Accept;
import io.coord.server.internal.peer.HandshakeMessage.AcceptAck;
import io.coord.server.internal.peer.HandshakeMessage.AcceptorHello;
import io.coord.server.internal.peer.HandshakeMessage.AuthResponse;
import io.coord.server.internal.peer.HandshakeMessage.ConnectionType;
import io.coord.server.internal.peer.HandshakeMessage.InitiatorHello;
import io.coord.server.internal.peer.HandshakeMessage.JoinPayload;
import io.netty.channel.Channel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;

/** The acceptor's side of the handshake. The initiator's claimed id is untrusted until every authenticator passes. */
final class AcceptorHandshake extends PeerHandshake {
    private final PendingHandshakes pendingHandshakes;
    private final InetAddress remoteAddress;
    private final AcceptorHello acceptorHello;
    private @Nullable PeerConnector claimedConnector;
    private @Nullable InitiatorHello joinHello;
    private boolean acceptSent;

    AcceptorHandshake(
            PeerTransportContext transportContext,
            Channel channel,
            InetAddress remoteAddress,
            PendingHandshakes pendingHandshakes) {
        super(transportContext, channel);
        this.pendingHandshakes = pendingHandshakes;
        this.remoteAddress = remoteAddress;
        acceptorHello = new AcceptorHello(
                transportContext.getSettings().id(), transportContext.hasSecret(), transportContext.newNonce());
    }

    InetAddress getRemoteAddress() {
        return remoteAddress;
    }

    boolean hasClaimedPeer(PeerConnector connector) {
        return connector.equals(claimedConnector);
    }

    boolean isAcceptSent() {
        return acceptSent;
    }

    @Override
    boolean isInitiator() {
        return false;
    }

    @Override
    HandshakeMessage prepareHello() {
        return acceptorHello;
    }

    @Override
    void handleMessage(HandshakeMessage message) throws PeerProtocolException {
        if (joinHello != null) {
            handleJoinMessage(message, joinHello.initiatorId());
            return;
        }
        PeerConnector connector = claimedConnector;
        switch (message) {
            case InitiatorHello initiatorHello
            when connector == null && initiatorHello.connectionType() == ConnectionType.JOIN ->
                handleJoinHello(initiatorHello);
            case InitiatorHello initiatorHello when connector == null -> handleInitiatorHello(initiatorHello);
            case AuthResponse authResponse
            when connector != null -> {
                verifyAuthResponse(authResponse);
                sendAcceptIfAuthenticated(connector);
            }
            case AcceptAck _
            when connector != null && acceptSent -> {
                finishHandshake();
                pendingHandshakes.abortHandshakesForPeer(connector);
                connector.activateLink(channel, getLinkVersion());
            }
            case InitiatorHello _, AcceptorHello _, AuthResponse _, Accept _, AcceptAck _, JoinPayload _ ->
                throw newUnexpectedMessageException();
        }
    }

    private void handleInitiatorHello(InitiatorHello initiatorHello) throws PeerProtocolException {
        if (initiatorHello.acceptorId() != acceptorHello.acceptorId()) {
            throw new PeerProtocolException("peer claims to be member " + initiatorHello.initiatorId()
                    + " and expects member " + initiatorHello.acceptorId() + " at this address");
        }
        if (!pendingHandshakes.getConnectorRegistry().hasConfiguredPeers()) {
            pendingHandshakes.getConnectorRegistry().getListener().onPeerAttemptWhileOutOfService();
            abortHandshake(); // This member connects to every peer as soon as its peers are configured.
            return;
        }
        PeerConnector connector = pendingHandshakes.getConnectorRegistry().getConnector(initiatorHello.initiatorId());
        if (connector == null) {
            throw new PeerProtocolException(
                    "peer claims to be member " + initiatorHello.initiatorId() + ", which is not a configured peer");
        }
        claimedConnector = connector;
        requireMatchingSecretMode(initiatorHello.hasSecret());
        if (connector.isLocalInitiator() == (initiatorHello.connectionType() == ConnectionType.LINK)) {
            throw newUnexpectedMessageException();
        }
        switch (initiatorHello.connectionType()) {
            case LINK -> {
                startAuthentication(connector, initiatorHello, acceptorHello);
                sendAcceptIfAuthenticated(connector);
            }
            case CONNECT_REQUEST -> {
                abortHandshake();
                connector.connectNow();
            }
            case CHALLENGE -> {
                abortHandshake();
                connector.echoNonce(initiatorHello.nonce());
            }
            case JOIN -> throw newUnexpectedMessageException();
        }
    }

    /** A dial-back would prove nothing about an address that the joiner itself supplies. */
    private void handleJoinHello(InitiatorHello initiatorHello) throws PeerProtocolException {
        requireMatchingSecretMode(initiatorHello.hasSecret());
        if (!transportContext.hasSecret() && transportContext.getSettings().tls() == null) {
            throw new PeerProtocolException("peer asks to join, which requires coord.peerSecret or sslQuorum");
        }
        joinHello = initiatorHello;
        startSecretAuthentication(initiatorHello, acceptorHello);
        acceptJoinerIfAuthenticated();
    }

    private void handleJoinMessage(HandshakeMessage message, int joinerId) throws PeerProtocolException {
        if (message instanceof AuthResponse authResponse && !acceptSent) {
            verifyAuthResponse(authResponse);
            acceptJoinerIfAuthenticated();
        } else if (message instanceof JoinPayload(byte[] line) && acceptSent) {
            MemberAddress joiner;
            try {
                joiner = MembershipChange.parseJoiner(new String(line, UTF_8));
            } catch (IllegalArgumentException e) {
                throw new PeerProtocolException("the address of joiner " + joinerId + " " + e.getMessage());
            }
            startCertificateAuthentication(joiner.peerHost());
            JoinReply reply =
                    pendingHandshakes.getConnectorRegistry().getListener().onJoinRequest(joiner);
            // The joiner closes the connection when it has the reply.
            sendMessage(new JoinPayload(reply.encode()));
        } else {
            throw newUnexpectedMessageException();
        }
    }

    private void acceptJoinerIfAuthenticated() {
        if (isPeerAuthenticated()) {
            acceptSent = true;
            acceptJoinFrames();
            sendMessage(new Accept(false));
        }
    }

    private void sendAcceptIfAuthenticated(PeerConnector connector) {
        if (!acceptSent && isPeerAuthenticated()) {
            // A connection accepted earlier may already be the initiator's link, with its AcceptAck still in flight.
            Accept accept = new Accept(connector.isConnected() || pendingHandshakes.hasSentAccept(connector));
            acceptSent = true;
            sendMessage(accept);
        }
    }

    @Override
    void onFailed(Throwable cause) {
        // A remote close is normal: port probes cause it, and so do members that cancel a redundant attempt.
        boolean closedByPeer = cause instanceof IOException && !(cause instanceof SocketTimeoutException);
        if (!closedByPeer) {
            String claimDescription = claimedConnector == null ? "" : " as member " + claimedConnector.getPeerId();
            transportContext
                    .getRateLimitedLogger()
                    .warn("rejected a connection from " + remoteAddress.getHostAddress() + claimDescription + ": "
                            + RateLimitedLogger.describeCause(cause));
        }
    }

    @Override
    void onFinished() {
        pendingHandshakes.removeHandshake(this);
    }
}
