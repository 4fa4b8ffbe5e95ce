package io.coord.server.internal.peer;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Any bytes on the peer port decode to the same frames or the same rejection, however they are split into reads. */
class PeerStreamFuzzTest {
    private static final int MAX_FRAME_BYTES = 4 << 20;

    static Stream<byte[]> createSeedInputs() {
        byte[] linkFrames = ByteBufUtil.getBytes(Unpooled.copyInt(FrameDecoder.HEARTBEAT, 4, 42, 0));
        return PeerDecodingTest.MESSAGES.stream()
                .map(message -> ByteBufUtil.getBytes(Unpooled.wrappedBuffer(
                        message.toFrame(), new HandshakeMessage.AcceptAck().toFrame(), linkFrames)));
    }

    @MethodSource("createSeedInputs")
    @FuzzTest
    void anyStreamIsDecodedOrRefusedAlikeInPiecesAndWhole(byte[] stream) {
        assertThat(decodeStream(stream, 3)).isEqualTo(decodeStream(stream, Integer.MAX_VALUE));
    }

    private static List<String> decodeStream(byte[] stream, int bytesPerRead) {
        RecordingHandler recorder = new RecordingHandler();
        EmbeddedChannel channel = new EmbeddedChannel(recorder.decoder, recorder);
        ByteBuf bytes = Unpooled.buffer().writeBytes(stream);
        while (bytes.isReadable() && channel.isOpen()) {
            channel.writeInbound(bytes.readRetainedSlice(Math.min(bytesPerRead, bytes.readableBytes())));
        }
        assertThat(channel.finish()).isFalse();
        assertThat(bytes.release()).isTrue();
        return recorder.recordedLines;
    }

    private static final class RecordingHandler extends SimpleChannelInboundHandler<byte[]> {
        final FrameDecoder decoder = new FrameDecoder();
        final List<String> recordedLines = new ArrayList<>();
        private boolean linked;

        @Override
        protected void channelRead0(ChannelHandlerContext context, byte[] frame) throws PeerProtocolException {
            recordedLines.add(ByteBufUtil.hexDump(frame));
            if (!linked) {
                HandshakeMessage message = HandshakeMessage.decode(frame);
                assertThat(message.toFrame()).hasSize(Integer.BYTES + frame.length);
                if (message instanceof HandshakeMessage.AcceptAck) {
                    linked = true;
                    decoder.enterLinkMode(MAX_FRAME_BYTES);
                }
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (cause instanceof PeerProtocolException) {
                recordedLines.add(cause.getMessage());
                context.close();
            } else {
                context.fireExceptionCaught(cause);
            }
        }
    }
}
