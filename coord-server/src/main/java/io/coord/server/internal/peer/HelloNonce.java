package io.coord.server.internal.peer;

import io.coord.zab.internal.api.FeatureLevel;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.random.RandomGenerator;

/**
 * The nonce of a hello message, which also offers a protocol version: a marker, the version, and ten random bytes.
 *
 * <p>A member of version 1 rejects any other handshake layout, but accepts any nonce. The shared secret's HMAC covers the
 * nonces, so an offer cannot be lowered in transit.
 */
final class HelloNonce {
    private static final byte[] MARKER = "coord".getBytes(StandardCharsets.US_ASCII);

    private HelloNonce() {}

    static byte[] create(int maxVersion, RandomGenerator random) {
        byte[] nonce = new byte[HandshakeMessage.NONCE_BYTES];
        random.nextBytes(nonce);
        System.arraycopy(MARKER, 0, nonce, 0, MARKER.length);
        nonce[MARKER.length] = (byte) maxVersion;
        return nonce;
    }

    /** Returns the highest version that the sender of {@code nonce} speaks. */
    static int readMaxVersion(byte[] nonce) {
        boolean hasMarker = Arrays.equals(nonce, 0, MARKER.length, MARKER, 0, MARKER.length);
        return hasMarker
                ? Math.max(FeatureLevel.INITIAL, Byte.toUnsignedInt(nonce[MARKER.length]))
                : FeatureLevel.INITIAL;
    }
}
