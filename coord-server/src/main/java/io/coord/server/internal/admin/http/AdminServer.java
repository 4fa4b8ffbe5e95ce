package io.coord.server.internal.admin.http;

import io.coord.server.internal.admin.AdminQueryService;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.transport.NettyTransport;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.timeout.IdleStateHandler;
import java.net.InetSocketAddress;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** The admin HTTP server. It runs on a dedicated event loop; shutting that down closes all of its channels. */
public final class AdminServer {
    private static final int MAX_CONNECTIONS = 256;

    private final NettyTransport transport;
    private final EventLoopGroup eventLoopGroup;
    private final Executor blockingExecutor;
    private final AdminRouter adminRouter;
    private final int idleTimeoutMillis;
    private int connectionCount;

    /**
     * @param eventLoopGroup must have exactly one thread
     * @param blockingExecutor writes backups
     */
    public AdminServer(
            AdminQueryService queryService,
            NettyTransport transport,
            EventLoopGroup eventLoopGroup,
            Executor blockingExecutor) {
        this.transport = transport;
        this.eventLoopGroup = eventLoopGroup;
        this.blockingExecutor = blockingExecutor;
        adminRouter = new AdminRouter(queryService, new AdminAccessControl(queryService.getConfig()));
        idleTimeoutMillis = queryService.getConfig().get(Settings.ADMIN_IDLE_TIMEOUT);
    }

    /** Binds the port that serves the commands, the console, the metrics and the health probes. */
    public ChannelFuture bindAdminPort(InetSocketAddress address) {
        return bindPort(address, adminRouter::routeAdminRequest);
    }

    /** Binds a port that serves only the metrics and the health probes. */
    public ChannelFuture bindMetricsPort(InetSocketAddress address) {
        return bindPort(address, (request, _) -> adminRouter.routeMetricsRequest(request));
    }

    private ChannelFuture bindPort(InetSocketAddress address, AdminHttpHandler.RequestRouter router) {
        return new ServerBootstrap()
                .group(eventLoopGroup)
                .channelFactory(transport.getServerChannelFactory())
                .option(ChannelOption.SO_REUSEADDR, true)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        acceptConnection(channel, router);
                    }
                })
                .bind(address);
    }

    private void acceptConnection(SocketChannel channel, AdminHttpHandler.RequestRouter router) {
        if (connectionCount == MAX_CONNECTIONS) {
            channel.close();
            return;
        }
        connectionCount++;
        channel.closeFuture().addListener(_ -> connectionCount--);
        // Only writes reset the idle timeout, so a client cannot keep a connection open by sending its request slowly.
        channel.pipeline()
                .addLast(new IdleStateHandler(true, 0, idleTimeoutMillis, 0, TimeUnit.MILLISECONDS))
                .addLast(new HttpServerCodec(), new AdminHttpHandler(router, blockingExecutor));
    }
}
