package io.coord.server.internal.peer;

import io.coord.server.internal.peer.HandshakeMessage.ConnectionType;
import java.security.MessageDigest;
import org.jspecify.annotations.Nullable;

/**
 * Verifies that the initiator listens at the configured address of its claimed member id: the acceptor sends a nonce to
 * that address, and the initiator must echo it on this connection. The initiator needs no such proof, because it
 * connected to a configured address itself.
 *
 * <p>An unauthenticated peer cannot reuse a member's echo: each nonce authenticates only one connection, and a member
 * echoes only on connections that it initiated. Such a peer can make a member echo an unrelated nonce, so a mismatch is
 * ignored.
 */
final class DialBackAuthenticator implements PeerAuthenticator {
    private final PeerHandshake handshake;
    private final PeerConnector connector;
    private final byte[] nonce;
    private @Nullable ConnectAttempt challengeAttempt;
    private boolean authenticated;

    DialBackAuthenticator(PeerHandshake handshake, PeerConnector connector, byte[] nonce) {
        this.handshake = handshake;
        this.connector = connector;
        this.nonce = nonce;
    }

    @Override
    public void start() {
        challengeAttempt = connector.newConnectAttempt(ConnectionType.CHALLENGE, nonce, delivered -> {
            if (!delivered && !authenticated) {
                handshake.failHandshake(
                        new PeerProtocolException("dial-back to " + connector.getAddressResolver() + " failed"));
            }
        });
        challengeAttempt.start();
    }

    @Override
    public void verifyProof(byte[] proof) {
        authenticated |= MessageDigest.isEqual(nonce, proof);
    }

    @Override
    public boolean isAuthenticated() {
        return authenticated;
    }

    @Override
    public void close() {
        if (challengeAttempt != null) {
            challengeAttempt.cancel();
        }
    }
}
