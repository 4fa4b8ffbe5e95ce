package io.coord.server.internal.transport;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.util.ReferenceCountUtil;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Injects partitions, delays and bandwidth limits at one end of a peer connection, emulating TCP under total packet loss. During a
 * partition, no inbound event is delivered, not even the remote close, and a connect attempt hangs. If the partition
 * heals before this end times out, the buffered events are delivered in order, so the byte stream has no gap.
 */
final class NetworkFaultHandler extends ChannelDuplexHandler {
    /** With a limited bandwidth, the bytes arrive in this many slices per second. */
    private static final int SLICES_PER_SECOND = 100;

    private final NetworkFaults networkFaults;
    private final int memberId;
    private final Channel channel;
    private final Queue<InboundEvent> pendingEvents = new ArrayDeque<>();

    private int peerId = NetworkFaults.UNKNOWN_MEMBER_ID;
    private @Nullable Runnable pendingConnect;
    private boolean peerClosed;
    private long lastTransmittedNanos = System.nanoTime();
    private @Nullable Future<?> scheduledDelivery;

    private record InboundEvent(
            long arrivalNanos,
            long transmittedNanos,
            Runnable delivery,
            @Nullable Object message) {}

    NetworkFaultHandler(NetworkFaults networkFaults, int memberId, Channel channel) {
        this.networkFaults = networkFaults;
        this.memberId = memberId;
        this.channel = channel;
    }

    /** Re-evaluates the pending events on the channel's event loop. Thread-safe. */
    void onFaultsChanged() {
        try {
            channel.eventLoop().execute(this::deliverPendingEvents);
        } catch (RejectedExecutionException eventLoopTerminated) {
            return;
        }
    }

    @Override
    public void connect(
            ChannelHandlerContext context,
            SocketAddress remoteAddress,
            SocketAddress localAddress,
            ChannelPromise promise) {
        peerId = networkFaults.getMemberIdByPort(getPort(remoteAddress));
        pendingConnect = () -> context.connect(remoteAddress, localAddress, promise);
        deliverPendingEvents();
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        if (channel.parent() == null) {
            networkFaults.registerOutboundConnection(
                    memberId,
                    new NetworkFaults.PortPair(getPort(channel.localAddress()), getPort(channel.remoteAddress())),
                    channel);
        }
        context.fireChannelActive();
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        if (peerClosed) {
            // Discard the message: a real write would fail and reveal the remote close across the partition.
            ReferenceCountUtil.release(message);
            promise.trySuccess();
        } else {
            context.write(message, promise);
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        long bytesPerSecond = networkFaults.getBytesPerSecond(peerId, memberId);
        if (bytesPerSecond == 0) {
            enqueueInboundEvent(() -> context.fireChannelRead(bytes), bytes);
            return;
        }
        while (bytes.isReadable()) {
            ByteBuf slice =
                    bytes.readRetainedSlice(Math.clamp(bytesPerSecond / SLICES_PER_SECOND, 1, bytes.readableBytes()));
            lastTransmittedNanos += Math.max(0, System.nanoTime() - lastTransmittedNanos)
                    + TimeUnit.SECONDS.toNanos(slice.readableBytes()) / bytesPerSecond;
            enqueueInboundEvent(() -> context.fireChannelRead(slice).fireChannelReadComplete(), slice);
        }
        bytes.release();
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        enqueueInboundEvent(context::fireChannelReadComplete, null);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            peerClosed = true;
            enqueueInboundEvent(context::close, null);
        } else {
            context.fireUserEventTriggered(event);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        enqueueInboundEvent(() -> context.fireExceptionCaught(cause), null);
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        pendingEvents.forEach(event -> ReferenceCountUtil.release(event.message()));
        pendingEvents.clear();
        pendingConnect = null;
    }

    private void enqueueInboundEvent(Runnable delivery, @Nullable Object message) {
        if (peerId == NetworkFaults.UNKNOWN_MEMBER_ID && channel.parent() != null && channel.isActive()) {
            peerId = networkFaults.getInitiatorId(
                    new NetworkFaults.PortPair(getPort(channel.remoteAddress()), getPort(channel.localAddress())));
        }
        if (!channel.isRegistered()) {
            ReferenceCountUtil.release(message);
            return;
        }
        pendingEvents.add(new InboundEvent(System.nanoTime(), lastTransmittedNanos, delivery, message));
        deliverPendingEvents();
    }

    private void deliverPendingEvents() {
        Runnable connect = pendingConnect;
        if (connect != null && networkFaults.isConnected(memberId, peerId)) {
            pendingConnect = null;
            connect.run();
        }
        while (!pendingEvents.isEmpty() && !networkFaults.isBlocked(peerId, memberId)) {
            InboundEvent event = pendingEvents.element();
            long transmissionNanos = networkFaults.getBytesPerSecond(peerId, memberId) == 0
                    ? 0
                    : Math.max(0, event.transmittedNanos() - event.arrivalNanos());
            long remainingDelayNanos = event.arrivalNanos()
                    + transmissionNanos
                    + networkFaults.getDelayNanos(peerId, memberId)
                    - System.nanoTime();
            if (remainingDelayNanos > 0) {
                scheduleDelivery(remainingDelayNanos);
                return;
            }
            pendingEvents.remove().delivery().run();
        }
    }

    private void scheduleDelivery(long delayNanos) {
        if (scheduledDelivery != null) {
            scheduledDelivery.cancel(false);
        }
        scheduledDelivery = channel.eventLoop().schedule(this::deliverPendingEvents, delayNanos, TimeUnit.NANOSECONDS);
    }

    private static int getPort(SocketAddress address) {
        return ((InetSocketAddress) address).getPort();
    }
}
