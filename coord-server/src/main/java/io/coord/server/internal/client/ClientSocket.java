package io.coord.server.internal.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The byte stream to one client. Its methods and its callbacks run on the member's event loop. */
public interface ClientSocket {
    InetSocketAddress getRemoteAddress();

    /** Returns the client certificate that TLS has verified, or null. It is available once bytes have been received. */
    default @Nullable X509Certificate getPeerCertificate() {
        return null;
    }

    ByteBufAllocator getAllocator();

    /** Takes ownership of the buffers, but not of the list. {@code onSent} runs, possibly inline, after each is written. */
    void send(List<ByteBuf> buffers, Runnable onSent);

    void setReadEnabled(boolean enabled);

    /** Closes the socket immediately, discarding unsent bytes. */
    void close();

    /** Returns true if the socket uses TLS. */
    default boolean isSecure() {
        return false;
    }
}
