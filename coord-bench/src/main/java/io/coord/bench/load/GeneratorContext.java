package io.coord.bench.load;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.function.LongConsumer;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** State shared by the sessions of one generator: buffers, a cached timestamp and counters. */
final class GeneratorContext {
    /** The largest request that a server accepts by default. */
    static final int MAX_REQUEST_BYTES = 1 << 20;

    final ByteBuffer readBuffer = ByteBuffer.allocateDirect(1 << 20);
    final ByteBuffer writeBuffer = ByteBuffer.allocateDirect(4 * MAX_REQUEST_BYTES);

    final Duration sessionTimeout;

    /** Null unless the sessions use TLS. */
    final TlsStream.@Nullable SharedState tls;

    /** Updated once per socket read, not per operation. */
    long nowNanos = System.nanoTime();

    /** The time of the last frame other than a ping reply, or the start of the current wait. */
    long lastProgressNanos = nowNanos;

    /** The number of handshakes, requests and closes that await a reply. */
    int pendingCount;

    long eventCount;
    ReplyListener replyListener = ReplyListener.NONE;
    LongConsumer eventListener = _ -> {};

    GeneratorContext(Duration sessionTimeout, @Nullable SSLContext sslContext) {
        this.sessionTimeout = sessionTimeout;
        this.tls = sslContext == null ? null : new TlsStream.SharedState(sslContext);
    }
}
