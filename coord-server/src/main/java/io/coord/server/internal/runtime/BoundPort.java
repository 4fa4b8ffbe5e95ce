package io.coord.server.internal.runtime;

import io.coord.server.CoordException;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.function.Function;

/** A bound port, and the {@code host:port} at which a process on this machine reaches it. */
record BoundPort(Channel channel, String connectString) {
    /**
     * Resolves and binds {@code configuredAddress}. This method blocks.
     *
     * @throws CoordException with a one-line message that includes {@code purpose}
     */
    static BoundPort bind(
            String purpose, InetSocketAddress configuredAddress, Function<InetSocketAddress, ChannelFuture> binder) {
        String errorPrefix = "cannot listen for " + purpose + " on "
                + NetUtil.toSocketAddressString(configuredAddress.getHostString(), configuredAddress.getPort()) + ": ";
        InetSocketAddress address =
                new InetSocketAddress(configuredAddress.getHostString(), configuredAddress.getPort());
        if (address.isUnresolved()) {
            throw new CoordException(errorPrefix + "the host name does not resolve");
        }
        ChannelFuture bindFuture = binder.apply(address).awaitUninterruptibly();
        if (!bindFuture.isSuccess()) {
            throw new CoordException(errorPrefix + bindFuture.cause().getMessage(), bindFuture.cause());
        }
        String host = address.getAddress().isAnyLocalAddress()
                ? NetUtil.LOCALHOST4.getHostAddress()
                : configuredAddress.getHostString();
        int port = ((InetSocketAddress) bindFuture.channel().localAddress()).getPort();
        return new BoundPort(bindFuture.channel(), NetUtil.toSocketAddressString(host, port));
    }
}
