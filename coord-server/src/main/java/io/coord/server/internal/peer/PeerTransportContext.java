package io.coord.server.internal.peer;

import io.coord.server.internal.executor.FatalErrors;
import io.coord.server.internal.security.TlsHandler;
import io.coord.server.internal.transport.NettyTransport;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.Future;
import java.security.SecureRandom;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;

/** The settings, executors and channel setup that all parts of one {@link PeerTransport} share. */
final class PeerTransportContext {
    static final long MAX_BACKOFF_MILLIS = 1000;

    private static final int MIN_READ_BYTES = 16 << 10;
    private static final int MAX_READ_BYTES = 1 << 20;
    private static final int MAX_READS_PER_ITERATION = 4;

    private final PeerSettings settings;
    private final NettyTransport transport;
    private final EventLoop eventLoop;
    private final Executor blockingExecutor;
    private final ByteBufAllocator allocator;
    private final RateLimitedLogger rateLimitedLogger;
    private final SecureRandom random = new SecureRandom();

    PeerTransportContext(
            PeerSettings settings,
            NettyTransport transport,
            EventLoop eventLoop,
            Executor blockingExecutor,
            ByteBufAllocator allocator) {
        this.settings = settings;
        this.transport = transport;
        this.eventLoop = eventLoop;
        this.blockingExecutor = blockingExecutor;
        this.allocator = allocator;
        rateLimitedLogger = new RateLimitedLogger(settings.id());
    }

    PeerSettings getSettings() {
        return settings;
    }

    NettyTransport getNettyTransport() {
        return transport;
    }

    EventLoop getEventLoop() {
        return eventLoop;
    }

    Executor getBlockingExecutor() {
        return blockingExecutor;
    }

    RateLimitedLogger getRateLimitedLogger() {
        return rateLimitedLogger;
    }

    boolean hasSecret() {
        return settings.secret() != null;
    }

    long getLinkTimeoutMillis() {
        return settings.linkTimeout().toMillis();
    }

    byte[] newNonce() {
        return HelloNonce.create(settings.maxVersion(), random);
    }

    /** Returns 2 to the power of {@code failureCount} milliseconds, capped at {@link #MAX_BACKOFF_MILLIS}. */
    static long computeBackoffMillis(int failureCount) {
        return (long) Math.min(MAX_BACKOFF_MILLIS, Math.pow(2, failureCount));
    }

    Future<?> scheduleTask(long delayMillis, Runnable task) {
        return eventLoop.schedule(FatalErrors.guardTask(task), delayMillis, TimeUnit.MILLISECONDS);
    }

    /**
     * Queues {@code task} on the event loop from any thread. Returns false if the event loop has shut down, which also
     * closes every socket.
     */
    boolean tryExecute(Runnable task) {
        try {
            eventLoop.execute(FatalErrors.guardTask(task));
            return true;
        } catch (RejectedExecutionException e) {
            return false;
        }
    }

    Channel newChannel() {
        SocketChannel channel = transport.getSocketChannelFactory().newChannel();
        // Without SO_REUSEADDR, this connection's ephemeral port could prevent a restarting member from binding.
        channel.config().setReuseAddress(true);
        channel.config().setConnectTimeoutMillis(0); // The handshake timeout includes connecting.
        eventLoop.register(channel);
        return channel;
    }

    /** Sets the options of a new channel, and adds its TLS handler and frame decoder. */
    void initChannel(Channel channel, boolean initiator) {
        settings.channelObserver().accept(channel);
        int maxQueuedBytes = settings.getMaxQueuedBytes();
        channel.config()
                .setAllocator(allocator)
                .setRecvByteBufAllocator(
                        new AdaptiveRecvByteBufAllocator(MIN_READ_BYTES, MIN_READ_BYTES, MAX_READ_BYTES)
                                .maxMessagesPerRead(MAX_READS_PER_ITERATION))
                .setWriteBufferWaterMark(new WriteBufferWaterMark(maxQueuedBytes, maxQueuedBytes))
                .setOption(ChannelOption.TCP_NODELAY, true);
        PeerTls tls = settings.tls();
        if (tls != null) {
            channel.pipeline().addLast(newSslHandler(tls, initiator));
        }
        channel.pipeline().addLast(new FrameDecoder());
    }

    private SslHandler newSslHandler(PeerTls tls, boolean initiator) {
        SSLEngine engine =
                (initiator ? tls.clientContext() : tls.serverContext()).get().newEngine(allocator);
        SSLParameters parameters = engine.getSSLParameters();
        // CertificateAuthenticator verifies the host name, in both directions.
        parameters.setEndpointIdentificationAlgorithm("");
        parameters.setNeedClientAuth(true);
        engine.setSSLParameters(parameters);
        return new TlsHandler(engine, blockingExecutor);
    }

    /**
     * Closes {@code channel}, bypassing the TLS handler, which would wait to flush close_notify to a peer that may have
     * stopped reading.
     */
    static void closeImmediately(Channel channel) {
        ChannelHandlerContext sslHandlerContext = channel.pipeline().context(SslHandler.class);
        if (sslHandlerContext == null) {
            channel.close();
        } else {
            sslHandlerContext.close();
        }
    }
}
