package io.coord.server.internal.peer;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The listening socket for peers. It retries until its host name resolves to a local address, which a new container's
 * name may not do at first.
 */
final class PeerAcceptor implements PeerAddressResolver.ResolveCallback {
    private final PeerTransportContext transportContext;
    private final PendingHandshakes pendingHandshakes;
    private final PeerAddressResolver addressResolver;
    private final CompletableFuture<InetSocketAddress> bindFuture;
    private @Nullable ServerSocketChannel serverChannel;
    private @Nullable Future<?> retryTask;
    private int failureCount;

    PeerAcceptor(
            PeerTransportContext transportContext,
            PendingHandshakes pendingHandshakes,
            InetSocketAddress address,
            CompletableFuture<InetSocketAddress> bindFuture) {
        this.transportContext = transportContext;
        this.pendingHandshakes = pendingHandshakes;
        this.bindFuture = bindFuture;
        NameResolver nameResolver = transportContext.getSettings().nameResolver();
        this.addressResolver = new PeerAddressResolver(
                transportContext, address, host -> selectFirstLocalAddress(nameResolver.resolve(host)));
    }

    void open() {
        if (!bindFuture.isCancelled()) {
            addressResolver.resolve(this);
        }
    }

    private static InetAddress[] selectFirstLocalAddress(InetAddress[] addresses) throws UnknownHostException {
        try {
            for (InetAddress address : addresses) {
                if (address.isAnyLocalAddress()
                        || address.isLoopbackAddress()
                        || NetworkInterface.getByInetAddress(address) != null) {
                    return new InetAddress[] {address};
                }
            }
        } catch (SocketException e) {
            return addresses; // The interfaces cannot be listed, so let the bind fail if the address is not local.
        }
        throw new UnknownHostException("no local interface has any of the addresses " + Arrays.toString(addresses));
    }

    @Override
    public void onResolveFailed(Exception cause) {
        transportContext
                .getRateLimitedLogger()
                .warn("cannot listen on " + addressResolver + " yet, retrying: "
                        + RateLimitedLogger.describeCause(cause));
        retryTask =
                transportContext.scheduleTask(PeerTransportContext.computeBackoffMillis(++failureCount), this::open);
    }

    @Override
    public void onResolved(List<InetSocketAddress> addresses) {
        try {
            bind(transportContext.getNettyTransport().getServerChannelFactory().newChannel(), addresses.getFirst());
        } catch (ChannelException e) {
            failBind(e);
        }
    }

    private void bind(ServerSocketChannel newChannel, InetSocketAddress localAddress) {
        serverChannel = newChannel;
        ChannelFactory<ServerSocketChannel> channelFactory = () -> newChannel;
        new ServerBootstrap()
                .group(transportContext.getEventLoop())
                .channelFactory(channelFactory)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel acceptedChannel) {
                        pendingHandshakes.startHandshake(acceptedChannel);
                    }
                })
                .bind(localAddress)
                .addListener(result -> {
                    if (result.isSuccess()) {
                        // Reconnect now: a dial-back could not reach this member before the port was bound.
                        pendingHandshakes.getConnectorRegistry().getConnectors().stream()
                                .filter(connector -> !connector.isConnected())
                                .forEach(PeerConnector::connectNow);
                        bindFuture.complete(new InetSocketAddress(
                                localAddress.getAddress(),
                                newChannel.localAddress().getPort()));
                    } else {
                        failBind(result.cause());
                    }
                });
    }

    private void failBind(Throwable cause) {
        bindFuture.completeExceptionally(new BindException(
                "cannot listen for peers on " + addressResolver + ": " + RateLimitedLogger.describeCause(cause)));
    }

    void close() {
        bindFuture.cancel(false);
        addressResolver.removeCallback(this);
        if (retryTask != null) {
            retryTask.cancel(false);
        }
        if (serverChannel != null) {
            serverChannel.close();
        }
    }
}
