package io.coord.server.internal.peer;

import io.coord.server.internal.peer.HandshakeMessage.AcceptorHello;
import io.coord.server.internal.peer.HandshakeMessage.AuthResponse;
import io.coord.server.internal.peer.HandshakeMessage.InitiatorHello;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Mutual authentication with the shared secret. Each side sends an HMAC of its role and both hello messages, which
 * contain the member ids and two fresh nonces, so a proof cannot be replayed on another connection or reflected. The
 * initiator sends its proof first, so that an unauthenticated initiator obtains nothing for offline guessing.
 */
final class SharedSecretAuthenticator implements PeerAuthenticator {
    private static final String ALGORITHM = "HmacSHA256";

    private final PeerHandshake handshake;
    private final AuthResponse localResponse;
    private final byte[] expectedProof;
    private boolean authenticated;

    SharedSecretAuthenticator(
            PeerHandshake handshake, String secret, InitiatorHello initiatorHello, AcceptorHello acceptorHello) {
        this.handshake = handshake;
        localResponse = new AuthResponse(computeHmac(secret, handshake.isInitiator(), initiatorHello, acceptorHello));
        expectedProof = computeHmac(secret, !handshake.isInitiator(), initiatorHello, acceptorHello);
    }

    @Override
    public void start() {
        if (handshake.isInitiator()) {
            handshake.sendMessage(localResponse);
        }
    }

    @Override
    public void verifyProof(byte[] proof) throws PeerProtocolException {
        if (!MessageDigest.isEqual(expectedProof, proof)) {
            throw new PeerProtocolException("peer's shared secret does not match");
        }
        authenticated = true;
        if (!handshake.isInitiator()) {
            handshake.sendMessage(localResponse);
        }
    }

    @Override
    public boolean isAuthenticated() {
        return authenticated;
    }

    private static byte[] computeHmac(
            String secret, boolean asInitiator, InitiatorHello initiatorHello, AcceptorHello acceptorHello) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(secret.getBytes(StandardCharsets.UTF_8), ALGORITHM));
            mac.update((byte) (asInitiator ? 'D' : 'A'));
            mac.update(initiatorHello.toFrame());
            return mac.doFinal(acceptorHello.toFrame());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(
                    "Cannot compute " + ALGORITHM + ", which every Java platform must support", e);
        }
    }
}
