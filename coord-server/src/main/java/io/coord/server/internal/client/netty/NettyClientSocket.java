package io.coord.server.internal.client.netty;

import io.coord.server.internal.client.ClientConnectionManager;
import io.coord.server.internal.client.ClientSocket;
import io.coord.server.internal.client.ServerConnection;
import io.coord.server.internal.executor.FatalErrors;
import io.coord.server.internal.text.TextEscaper;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Connects a client's channel to its {@link ServerConnection}. If both use one event loop, no call crosses threads. */
final class NettyClientSocket extends ChannelInboundHandlerAdapter implements ClientSocket {
    private static final Logger LOG = LoggerFactory.getLogger(NettyClientSocket.class);

    /** The most bytes that the channel's event loop may read ahead of the member's event loop. */
    private static final int MAX_BYTES_IN_TRANSIT = 128 << 10;

    private final SocketChannel channel;
    private final EventLoop memberEventLoop;
    private final ClientConnectionManager connectionManager;
    private final InetSocketAddress remoteAddress;
    private final AtomicInteger bytesInTransit = new AtomicInteger();
    private volatile boolean readEnabled = true;

    /** Accessed only on the member's event loop. */
    private @Nullable ServerConnection connection;

    NettyClientSocket(SocketChannel channel, EventLoop memberEventLoop, ClientConnectionManager connectionManager) {
        this.channel = channel;
        this.memberEventLoop = memberEventLoop;
        this.connectionManager = connectionManager;
        remoteAddress = channel.remoteAddress();
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        runOnEventLoop(memberEventLoop, () -> connection = connectionManager.accept(this));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        if (memberEventLoop.inEventLoop()) {
            deliverBytes(bytes);
            return;
        }
        int sizeBytes = bytes.readableBytes();
        if (bytesInTransit.addAndGet(sizeBytes) > MAX_BYTES_IN_TRANSIT) {
            updateAutoRead();
        }
        boolean submitted = runOnEventLoop(memberEventLoop, () -> {
            deliverBytes(bytes);
            if (bytesInTransit.getAndAdd(-sizeBytes) > MAX_BYTES_IN_TRANSIT) {
                runOnEventLoop(channel.eventLoop(), this::updateAutoRead);
            }
        });
        if (!submitted) {
            bytes.release();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        runOnEventLoop(memberEventLoop, () -> {
            if (connection != null) {
                connection.abort();
            }
        });
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            runOnEventLoop(memberEventLoop, () -> {
                if (connection != null) {
                    connection.onInputShutdown();
                }
            });
        } else if (event instanceof SslHandshakeCompletionEvent handshake
                && handshake.cause() instanceof SSLException cause) {
            // Netty's message for plaintext input quotes the bytes, which may be credentials.
            String reason = cause instanceof NotSslRecordException
                    ? "it does not use TLS, which this port requires"
                    : "TLS failed: " + TextEscaper.escapeNonPrintable(String.valueOf(cause.getMessage()));
            runOnEventLoop(memberEventLoop, () -> {
                if (connection != null) {
                    connection.reject(reason);
                }
            });
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        closeOnError(cause);
    }

    @Override
    public boolean isSecure() {
        return channel.pipeline().get(SslHandler.class) != null;
    }

    @Override
    public InetSocketAddress getRemoteAddress() {
        return remoteAddress;
    }

    @Override
    public @Nullable X509Certificate getPeerCertificate() {
        SslHandler sslHandler = channel.pipeline().get(SslHandler.class);
        try {
            return sslHandler == null
                    ? null
                    : (X509Certificate) sslHandler.engine().getSession().getPeerCertificates()[0];
        } catch (SSLPeerUnverifiedException _) {
            return null;
        }
    }

    @Override
    public ByteBufAllocator getAllocator() {
        return channel.alloc();
    }

    @Override
    public void send(List<ByteBuf> buffers, Runnable onSent) {
        ChannelFutureListener listener = _ -> runOnEventLoop(memberEventLoop, onSent);
        for (int i = 0; i < buffers.size() - 1; i++) {
            channel.write(buffers.get(i)).addListener(listener);
        }
        channel.writeAndFlush(buffers.getLast()).addListener(listener);
    }

    @Override
    public void setReadEnabled(boolean enabled) {
        readEnabled = enabled;
        runOnEventLoop(channel.eventLoop(), this::updateAutoRead);
    }

    @Override
    public void close() {
        channel.close();
    }

    private void deliverBytes(ByteBuf bytes) {
        if (connection == null) {
            bytes.release();
            return;
        }
        try {
            connection.onBytesReceived(bytes);
        } catch (RuntimeException e) {
            // Accepting a request changes no replicated state, so other clients are unaffected.
            connection.abort();
            closeOnError(e);
        }
    }

    private void closeOnError(Throwable cause) {
        FatalErrors.escalateIfOutOfMemory(cause);
        Throwable unwrappedCause = cause instanceof DecoderException ? cause.getCause() : cause;
        if (!(unwrappedCause instanceof IOException || unwrappedCause instanceof RejectedExecutionException)) {
            LOG.error("Closed the connection of client {} after an unexpected error", remoteAddress, cause);
        }
        channel.close();
    }

    private void updateAutoRead() {
        channel.config().setAutoRead(readEnabled && bytesInTransit.get() <= MAX_BYTES_IN_TRANSIT);
    }

    /** Runs {@code task} on {@code eventLoop}, inline if possible. Returns false if the event loop has shut down. */
    private static boolean runOnEventLoop(EventLoop eventLoop, Runnable task) {
        if (eventLoop.inEventLoop()) {
            task.run();
            return true;
        }
        try {
            eventLoop.execute(FatalErrors.guardTask(task));
            return true;
        } catch (RejectedExecutionException _) {
            return false;
        }
    }
}
