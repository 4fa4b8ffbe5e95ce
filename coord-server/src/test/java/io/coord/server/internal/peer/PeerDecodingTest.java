package io.coord.server.internal.peer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.internal.peer.HandshakeMessage.Accept;
import io.coord.server.internal.peer.HandshakeMessage.AcceptAck;
import io.coord.server.internal.peer.HandshakeMessage.AcceptorHello;
import io.coord.server.internal.peer.HandshakeMessage.AuthResponse;
import io.coord.server.internal.peer.HandshakeMessage.ConnectionType;
import io.coord.server.internal.peer.HandshakeMessage.InitiatorHello;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PeerDecodingTest {
    private static final byte[] NONCE = PeerFramesTest.generateRandomBytes(HandshakeMessage.NONCE_BYTES);
    static final List<HandshakeMessage> MESSAGES = List.of(
            new InitiatorHello(ConnectionType.CHALLENGE, 255, 1, true, NONCE),
            new AcceptorHello(7, false, NONCE),
            new AuthResponse(NONCE),
            new Accept(true),
            new AcceptAck());

    private final Random random = new Random(1);
    private final FrameDecoder decoder = new FrameDecoder();
    private final EmbeddedChannel channel = new EmbeddedChannel(decoder);

    private static byte[] encodeWithoutLength(HandshakeMessage message) {
        byte[] frame = message.toFrame();
        return Arrays.copyOfRange(frame, Integer.BYTES, frame.length);
    }

    @Test
    void decodesFramesAcrossArbitrarySplitsAndSkipsHeartbeats() {
        decoder.enterLinkMode(40);
        List<byte[]> frames = new ArrayList<>();
        ByteBuf stream = Unpooled.buffer();
        for (int i = 0; i < 2000; i++) {
            byte[] frame = PeerFramesTest.generateRandomBytes(random.nextInt(41));
            frames.add(frame);
            if (random.nextBoolean()) {
                stream.writeInt(FrameDecoder.HEARTBEAT);
            }
            stream.writeInt(frame.length).writeBytes(frame);
        }

        while (stream.isReadable()) {
            channel.writeInbound(stream.readRetainedSlice(Math.min(stream.readableBytes(), random.nextInt(30))));
        }

        assertThat(channel.inboundMessages()).containsExactlyElementsOf(frames);
        assertThat(stream.release()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {HandshakeMessage.MAX_BYTES + 1, FrameDecoder.HEARTBEAT, Integer.MIN_VALUE, Integer.MAX_VALUE})
    void stopsDecodingAfterInvalidHandshakeFrameLength(int length) {
        ByteBuf invalidInput = Unpooled.copyInt(length, 0);

        assertThatThrownBy(() -> channel.writeInbound(invalidInput)).isInstanceOf(PeerProtocolException.class);

        assertThat(channel.writeInbound(Unpooled.copyInt(0))).isFalse();
        assertThat(invalidInput.refCnt()).isZero();
    }

    @Test
    void doesNotAllocateDeclaredLengthUpFront() {
        List<EmbeddedChannel> channels = new ArrayList<>();
        for (int i = 0; i < 16; i++) { // The declared lengths total 16 GiB, far more than the heap.
            FrameDecoder largeFrameDecoder = new FrameDecoder();
            largeFrameDecoder.enterLinkMode(1 << 30);
            channels.add(new EmbeddedChannel(largeFrameDecoder));
            channels.get(i).writeInbound(Unpooled.copyInt(1 << 30, 0));
        }

        assertThat(channels).noneMatch(EmbeddedChannel::finish);
    }

    @Test
    void handshakeMessagesRoundTrip() throws PeerProtocolException {
        for (HandshakeMessage message : MESSAGES) {
            assertThat(HandshakeMessage.decode(encodeWithoutLength(message)))
                    .hasSameClassAs(message)
                    .usingRecursiveComparison()
                    .isEqualTo(message);
        }
    }

    @Test
    void decodesOrRejectsCorruptHandshakeMessage() {
        int rejectedCount = 0;
        int iterations = 20_000;
        for (int i = 0; i < iterations; i++) {
            byte[] mutated = encodeWithoutLength(MESSAGES.get(i % MESSAGES.size()));
            mutated[random.nextInt(mutated.length)] = (byte) random.nextInt();
            byte[] corrupted = random.nextBoolean() ? mutated : Arrays.copyOf(mutated, random.nextInt(40));
            try {
                assertThat(encodeWithoutLength(HandshakeMessage.decode(corrupted)))
                        .hasSameSizeAs(corrupted);
            } catch (PeerProtocolException expected) {
                rejectedCount++;
            }
        }
        assertThat(rejectedCount).isStrictlyBetween(0, iterations);
    }
}
