package io.coord.server.internal.peer;

import io.coord.server.internal.executor.FatalErrors;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries a link's frames on an authenticated channel. It sends heartbeats while idle, so that a half-open connection
 * is replaced before an election needs it, instead of after the TCP timeout many minutes later.
 */
final class PeerChannelHandler extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(PeerTransport.class);
    private static final long MAX_TICK_MILLIS = 1000;
    private static final int MIN_TICKS_PER_TIMEOUT = 5;

    private final PeerTransportContext transportContext;
    private final Channel channel;
    private final FrameDecoder frameDecoder;
    private final PeerConnector connector;
    private final PeerListener listener;
    private final long tickMillis;
    private @Nullable Future<?> nextTick;

    /** Accumulated per executed tick, so that a pause of this JVM does not count as the peer's idle time. */
    private long readIdleMillis;

    private boolean sentSinceTick;
    private boolean flushPending;
    private boolean closed;

    PeerChannelHandler(
            PeerTransportContext transportContext, Channel channel, PeerConnector connector, PeerListener listener) {
        this.transportContext = transportContext;
        this.channel = channel;
        frameDecoder = channel.pipeline().get(FrameDecoder.class);
        this.connector = connector;
        this.listener = listener;
        tickMillis = Math.clamp(transportContext.getLinkTimeoutMillis() / MIN_TICKS_PER_TIMEOUT, 1, MAX_TICK_MILLIS);
    }

    /** Replaces the handshake handler in the pipeline, and starts the heartbeat timer. */
    void start() {
        frameDecoder.enterLinkMode(transportContext.getSettings().maxFrameBytes());
        channel.pipeline().replace(PeerHandshake.class, "link", this);
        nextTick = transportContext.scheduleTask(tickMillis, this::onTick);
    }

    void sendFrame(int length, ByteBuffer[] parts) {
        if (!channel.isWritable()) {
            connector.disconnect(
                    channel.isOpen()
                            ? "peer reads too slowly: queued output exceeds maxQueuedBytes="
                                    + transportContext.getSettings().getMaxQueuedBytes()
                            : "the connection was closed");
            return;
        }
        ByteBuf frame = channel.alloc().directBuffer(Integer.BYTES + length).writeInt(length);
        for (ByteBuffer part : parts) {
            frame.writeBytes(part.duplicate());
        }
        write(frame);
        sentSinceTick = true;
    }

    private void write(ByteBuf bytes) {
        flushPending = true;
        channel.write(bytes, channel.voidPromise()); // A failure is reported to exceptionCaught.
    }

    void flush() {
        if (flushPending) {
            flushPending = false;
            channel.flush();
        }
    }

    private void onTick() {
        readIdleMillis += tickMillis;
        if (readIdleMillis > transportContext.getLinkTimeoutMillis()) {
            connector.disconnect(
                    "no data received within the link timeout of " + transportContext.getLinkTimeoutMillis() + " ms");
            return;
        }
        nextTick = transportContext.scheduleTask(tickMillis, this::onTick);
        if (!sentSinceTick && channel.isWritable()) {
            write(channel.alloc().directBuffer(Integer.BYTES).writeInt(FrameDecoder.HEARTBEAT));
            flush();
        }
        sentSinceTick = false;
    }

    void close() {
        closed = true;
        if (nextTick != null) {
            nextTick.cancel(false);
        }
        PeerTransportContext.closeImmediately(channel);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object frame) {
        if (!closed) {
            listener.onFrameReceived(connector.getPeerId(), (byte[]) frame);
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        readIdleMillis = 0;
        if (!closed && frameDecoder.hasPartialFrame()) {
            listener.onPartialFrame(connector.getPeerId());
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        if (!closed) {
            connector.disconnect("the connection was closed");
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        FatalErrors.escalateIfOutOfMemory(cause);
        switch (cause) {
            case PeerProtocolException _ ->
                transportContext
                        .getRateLimitedLogger()
                        .warn("is closing its link to " + connector + ": " + cause.getMessage());
            case IOException _, DecoderException _ -> {}
            default ->
                LOG.error(
                        "Member {} caught an unexpected exception on its link to {}",
                        transportContext.getSettings().id(),
                        connector,
                        cause);
        }
        if (!closed) {
            connector.disconnect(RateLimitedLogger.describeCause(cause));
        }
    }
}
