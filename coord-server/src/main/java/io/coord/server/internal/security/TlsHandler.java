package io.coord.server.internal.security;

import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.ssl.SslHandler;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLEngine;

/** The TLS handler of one connection. It has no handshake timeout, because the connection's own timeout covers it. */
public final class TlsHandler extends SslHandler {
    /**
     * Creates a handler for {@code engine}.
     *
     * @param handshakeExecutor runs signing and certificate validation, which take milliseconds and may fetch
     *     revocation lists
     */
    public TlsHandler(SSLEngine engine, Executor handshakeExecutor) {
        super(engine, handshakeExecutor);
        setHandshakeTimeoutMillis(0);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) throws Exception {
        // Validation can fail after the connection has closed, and Netty would log a stack trace for each such failure.
        if (!context.isRemoved()) {
            super.exceptionCaught(context, cause);
        }
    }
}
