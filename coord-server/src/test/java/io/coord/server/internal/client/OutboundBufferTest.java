package io.coord.server.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.server.internal.simulation.LogSuppressionExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(LogSuppressionExtension.class)
class OutboundBufferTest {
    private final FakeSocket socket = new FakeSocket();
    private final OutboundBuffer outboundBuffer = new OutboundBuffer(socket, () -> {});

    @Test
    void discardedBytesAreNeverSent() {
        writeText("kept");
        outboundBuffer.flush();
        writeText("dropped".repeat(10_000));

        outboundBuffer.discardUnflushed();
        outboundBuffer.flush();

        assertThat(socket.drain()).isEqualTo("kept");
        assertThat(socket.getAllocatedBytes()).isZero();
    }

    @Test
    void staysBackloggedUntilSendCompletes() {
        writeText("x".repeat(1 << 20));
        assertThat(outboundBuffer.isBacklogged()).isTrue();

        outboundBuffer.flush();
        assertThat(outboundBuffer.isBacklogged()).isTrue();

        socket.drain();
        assertThat(outboundBuffer.isBacklogged()).isFalse();
    }

    @Test
    void countsOverheadOfSmallFlushesAndThenAsksToBatchThem() {
        int flushCount = 0;
        for (; outboundBuffer.acceptsFlush(); flushCount++) {
            writeText("x".repeat(42));
            outboundBuffer.flush();
        }

        assertThat(flushCount).isLessThan(100);
        assertThat(outboundBuffer.getMemoryBytes()).isGreaterThan(300L * flushCount);
        socket.drain();
        assertThat(outboundBuffer.acceptsFlush()).isTrue();
    }

    @Test
    void sharesLargeValueUntilItsNodeChanges() {
        SharedValueCache cache = new SharedValueCache(1 << 20);
        outboundBuffer.getWriter().shareValues(cache);
        byte[] value = "a".repeat(100_000).getBytes(UTF_8);

        outboundBuffer.getWriter().writeValue(value, 1);
        outboundBuffer.getWriter().writeValue(value, 1);
        value[0] = 'b';
        outboundBuffer.getWriter().writeValue(value, 2);

        assertThat(cache.getSizeBytes()).isEqualTo(200_000);
        assertThat(outboundBuffer.getOutputBytes()).isZero();
        outboundBuffer.flush();
        assertThat(socket.drain()).isEqualTo("a".repeat(200_000) + "b" + "a".repeat(99_999));
        cache.releaseUnusedValues();
        assertThat(socket.getAllocatedBytes()).isZero();
    }

    private void writeText(String text) {
        outboundBuffer.getWriter().writeBytes(text.getBytes(UTF_8));
    }
}
