package io.coord.server.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.internal.simulation.LogSuppressionExtension;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(LogSuppressionExtension.class)
class InboundBufferTest {
    private final FakeSocket socket = new FakeSocket();
    private final InboundBuffer inboundBuffer = new InboundBuffer(socket.getAllocator());

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 12, 13, 1_000})
    void reassemblesFramesFromAnyFragmentSize(int fragmentBytes) throws IOException {
        ByteBuffer stream = ByteBuffer.allocate(12 * 50);
        LongStream.range(0, 50).forEach(value -> stream.putInt(Long.BYTES).putLong(value));
        List<Long> values = new ArrayList<>();

        for (int offset = 0; offset < stream.limit(); offset += fragmentBytes) {
            inboundBuffer.append(socket.newBuffer(
                    Arrays.copyOfRange(stream.array(), offset, Math.min(offset + fragmentBytes, stream.limit()))));
            while (inboundBuffer.hasFrameLength() && inboundBuffer.hasFrame(inboundBuffer.peekFrameLength())) {
                values.add(
                        inboundBuffer.readFrame(inboundBuffer.peekFrameLength()).readLong());
            }
            inboundBuffer.compact();
        }

        assertThat(values).isEqualTo(LongStream.range(0, 50).boxed().toList());
        assertThat(socket.getAllocatedBytes()).isZero();
    }

    @Test
    void compactRetainsNeitherLargeBufferNorDeclaredLength() {
        inboundBuffer.append(socket.newBuffer(ByteBuffer.allocate(100_008)
                .putInt(100_000)
                .putInt(100_004, 1 << 20)
                .array()));

        inboundBuffer.readFrame(inboundBuffer.peekFrameLength());
        inboundBuffer.compact();

        assertThat(inboundBuffer.peekFrameLength()).isEqualTo(1 << 20);
        assertThat(socket.getAllocatedBytes()).isLessThan(100);
    }

    @ParameterizedTest
    @ValueSource(ints = {-2, 1, Integer.MAX_VALUE})
    void rejectsFieldLengthOutsideFrame(int declaredLength) {
        inboundBuffer.append(socket.newBuffer(ByteBuffer.allocate(100)
                .putInt(Integer.BYTES)
                .putInt(declaredLength)
                .array()));

        FrameReader frame = inboundBuffer.readFrame(inboundBuffer.peekFrameLength());

        assertThatThrownBy(frame::readBytes).isInstanceOf(IOException.class).hasMessageContaining("does not fit");
    }
}
