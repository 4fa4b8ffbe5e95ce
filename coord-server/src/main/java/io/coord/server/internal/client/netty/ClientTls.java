package io.coord.server.internal.client.netty;

import io.coord.server.internal.security.TlsContexts;
import io.coord.server.internal.security.TlsHandler;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * The TLS configuration of a client port.
 *
 * @param optional whether the port also accepts plaintext clients
 */
public record ClientTls(TlsContexts contexts, Executor handshakeExecutor, boolean optional) {
    /** The first byte of a TLS stream. A connect request starts with zero, and a four-letter command with a letter. */
    private static final byte TLS_HANDSHAKE_CONTENT_TYPE = 22;

    ChannelHandler newHandler(Channel channel) {
        return optional ? new PortUnificationHandler() : newTlsHandler(channel);
    }

    private ChannelHandler newTlsHandler(Channel channel) {
        TlsHandler handler = new TlsHandler(contexts.getServerContext().newEngine(channel.alloc()), handshakeExecutor);
        // Closing discards unsent bytes, and must not wait to flush close_notify to a client that has stopped reading.
        handler.setCloseNotifyFlushTimeoutMillis(1);
        return handler;
    }

    /** Detects TLS from the first byte. Netty's detector needs five bytes, which a four-letter command never sends. */
    private final class PortUnificationHandler extends ByteToMessageDecoder {
        @Override
        protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
            if (in.getByte(in.readerIndex()) == TLS_HANDSHAKE_CONTENT_TYPE) {
                context.pipeline().replace(this, null, newTlsHandler(context.channel()));
            } else {
                context.pipeline().remove(this);
            }
        }
    }
}
