package io.coord.server.internal.peer;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Splits a stream into frames, each with a four-byte length prefix, and emits them as byte arrays. Bytes are copied
 * directly from the read buffer to the frame's array, so no buffer is retained between reads. An invalid length fires a
 * {@link PeerProtocolException} and stops all further decoding.
 */
final class FrameDecoder extends ChannelInboundHandlerAdapter {
    /** The length prefix of a heartbeat, which has no body. */
    static final int HEARTBEAT = -1;

    /**
     * The most that is allocated on the basis of a declared length. A longer frame's array grows as its bytes arrive.
     */
    private static final int MAX_INITIAL_ALLOCATION_BYTES = 1 << 20;

    private static final int GROWTH_FACTOR = 8;

    private int maxFrameBytes = HandshakeMessage.MAX_BYTES;
    private boolean linkMode;
    private boolean failed;

    private int frameLength;
    private int lengthBytesRead;
    private byte @Nullable [] frame;
    private int frameBytesRead;

    /** Accepts heartbeats and frames of up to {@code maxFrameBytes}, starting with the next frame. */
    void enterLinkMode(int maxFrameBytes) {
        this.maxFrameBytes = maxFrameBytes;
        linkMode = true;
    }

    boolean hasPartialFrame() {
        return frame != null;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf in = (ByteBuf) message;
        try {
            while (in.isReadable() && !failed && context.channel().isOpen()) {
                if (frame == null) {
                    readLength(in);
                }
                if (frame != null) {
                    readBody(context, in, frame);
                }
            }
        } catch (PeerProtocolException e) {
            failed = true;
            context.fireExceptionCaught(e);
        } finally {
            in.release();
        }
    }

    private void readLength(ByteBuf in) throws PeerProtocolException {
        for (; lengthBytesRead < Integer.BYTES; lengthBytesRead++) {
            if (!in.isReadable()) {
                return;
            }
            frameLength = (frameLength << Byte.SIZE) | in.readUnsignedByte();
        }
        lengthBytesRead = 0;
        if (frameLength >= 0 && frameLength <= maxFrameBytes) {
            frame = new byte[Math.min(frameLength, MAX_INITIAL_ALLOCATION_BYTES)];
            frameBytesRead = 0;
        } else if (!linkMode) {
            throw new PeerProtocolException("peer does not use coord's peer protocol, or only one side uses TLS");
        } else if (frameLength != HEARTBEAT) {
            throw new PeerProtocolException("frame length " + Integer.toUnsignedString(frameLength)
                    + " exceeds maxFrameBytes=" + maxFrameBytes);
        }
    }

    private void readBody(ChannelHandlerContext context, ByteBuf in, byte[] body) {
        int byteCount = Math.min(in.readableBytes(), body.length - frameBytesRead);
        in.readBytes(body, frameBytesRead, byteCount);
        frameBytesRead += byteCount;
        if (frameBytesRead == frameLength) {
            frame = null;
            context.fireChannelRead(body);
        } else if (frameBytesRead == body.length) {
            frame = Arrays.copyOf(body, (int) Math.min(frameLength, (long) frameBytesRead * GROWTH_FACTOR));
        }
    }
}
