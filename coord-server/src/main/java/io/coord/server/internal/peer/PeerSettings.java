package io.coord.server.internal.peer;

import io.coord.zab.internal.api.FeatureLevel;
import io.netty.channel.Channel;
import java.net.InetAddress;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link PeerTransport}.
 *
 * @param id this member's id
 * @param maxFrameBytes the maximum size of a sent or received frame
 * @param linkTimeout the timeout for connecting plus the handshake, and the read-idle timeout of a link, which
 *     heartbeats also reset
 * @param nameResolver resolves the members' host names
 * @param secret the secret that all members share, or null for none
 * @param tls the mutual TLS settings, or null for plaintext
 * @param channelObserver called with each new channel before any handler is added
 * @param maxVersion the highest protocol version that this member offers
 */
public record PeerSettings(
        int id,
        int maxFrameBytes,
        Duration linkTimeout,
        NameResolver nameResolver,
        @Nullable String secret,
        @Nullable PeerTls tls,
        Consumer<Channel> channelObserver,
        int maxVersion) {
    private static final int MAX_FRAME_BYTES_LIMIT = 1 << 30;
    private static final long BASE_QUEUE_BYTES = 64 << 20;

    /** Validates {@code maxFrameBytes}, {@code linkTimeout} and {@code secret}. */
    public PeerSettings {
        if (maxFrameBytes < 1 || maxFrameBytes > MAX_FRAME_BYTES_LIMIT) {
            throw new IllegalArgumentException("maxFrameBytes (" + maxFrameBytes + ") must be from 1 byte to 1 GiB");
        }
        if (linkTimeout.toMillis() < 1) {
            throw new IllegalArgumentException("linkTimeout (" + linkTimeout + ") must be at least 1 ms");
        }
        if (secret != null && secret.isEmpty()) {
            throw new IllegalArgumentException("The peer secret must not be empty");
        }
    }

    /** Returns settings with the JDK's name resolution, no secret and no TLS. */
    public static PeerSettings of(int id, int maxFrameBytes, Duration linkTimeout) {
        return new PeerSettings(
                id, maxFrameBytes, linkTimeout, InetAddress::getAllByName, null, null, _ -> {}, FeatureLevel.LATEST);
    }

    /** Returns a copy with another name resolver. */
    public PeerSettings withNameResolver(NameResolver nameResolver) {
        return new PeerSettings(id, maxFrameBytes, linkTimeout, nameResolver, secret, tls, channelObserver, maxVersion);
    }

    /** Returns a copy with another secret. */
    public PeerSettings withSecret(@Nullable String secret) {
        return new PeerSettings(id, maxFrameBytes, linkTimeout, nameResolver, secret, tls, channelObserver, maxVersion);
    }

    /** Returns a copy with other TLS settings. */
    public PeerSettings withTls(@Nullable PeerTls tls) {
        return new PeerSettings(id, maxFrameBytes, linkTimeout, nameResolver, secret, tls, channelObserver, maxVersion);
    }

    /** Returns a copy with another channel observer. */
    public PeerSettings withChannelObserver(Consumer<Channel> channelObserver) {
        return new PeerSettings(id, maxFrameBytes, linkTimeout, nameResolver, secret, tls, channelObserver, maxVersion);
    }

    /** Returns a copy that offers another protocol version. */
    public PeerSettings withMaxVersion(int maxVersion) {
        return new PeerSettings(id, maxFrameBytes, linkTimeout, nameResolver, secret, tls, channelObserver, maxVersion);
    }

    /** Returns the queued output at which a link is closed: 64 MiB plus twice {@code maxFrameBytes}. */
    int getMaxQueuedBytes() {
        return (int) Math.min(Integer.MAX_VALUE, BASE_QUEUE_BYTES + 2L * maxFrameBytes);
    }

    @Override
    public String toString() {
        return "PeerSettings[id=%d, maxFrameBytes=%d, linkTimeout=%s, secret=%b, tls=%b]"
                .formatted(id, maxFrameBytes, linkTimeout, secret != null, tls != null);
    }
}
