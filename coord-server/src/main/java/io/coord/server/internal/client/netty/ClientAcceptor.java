package io.coord.server.internal.client.netty;

import io.coord.server.internal.client.ClientConnectionManager;
import io.coord.server.internal.transport.NettyTransport;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import java.net.InetSocketAddress;
import java.util.Optional;

/** Accepts client sockets, and registers them with a {@link ClientConnectionManager} on the member's event loop. */
public final class ClientAcceptor {
    private static final int MAX_READ_BUFFER_BYTES = 64 << 10;

    /** Bounds the input of one socket in one event loop iteration. */
    private static final int MAX_READS_PER_ITERATION = 4;

    private final NettyTransport transport;
    private final EventLoop eventLoop;
    private final EventLoopGroup ioGroup;
    private final ClientConnectionManager connectionManager;

    /**
     * Creates an acceptor.
     *
     * @param ioGroup performs the socket I/O; may be the group of {@code eventLoop}
     */
    public ClientAcceptor(
            NettyTransport transport,
            EventLoop eventLoop,
            EventLoopGroup ioGroup,
            ClientConnectionManager connectionManager) {
        this.transport = transport;
        this.eventLoop = eventLoop;
        this.ioGroup = ioGroup;
        this.connectionManager = connectionManager;
    }

    /** Binds {@code address}. A {@code backlog} of zero or less selects the platform's default accept queue length. */
    public ChannelFuture listen(InetSocketAddress address, int backlog, Optional<ClientTls> tls) {
        return new ServerBootstrap()
                .group(eventLoop, ioGroup)
                .channelFactory(transport.getServerChannelFactory())
                .option(ChannelOption.SO_REUSEADDR, true)
                .option(ChannelOption.SO_BACKLOG, backlog > 0 ? backlog : null)
                // The allocator of the peer links too, so that the JIT compiler sees one kind of buffer.
                .childOption(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childOption(
                        ChannelOption.RECVBUF_ALLOCATOR,
                        new AdaptiveRecvByteBufAllocator(512, 2048, MAX_READ_BUFFER_BYTES)
                                .maxMessagesPerRead(MAX_READS_PER_ITERATION))
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        tls.ifPresent(clientTls -> channel.pipeline().addLast(clientTls.newHandler(channel)));
                        channel.pipeline().addLast(new NettyClientSocket(channel, eventLoop, connectionManager));
                    }
                })
                .bind(address);
    }
}
