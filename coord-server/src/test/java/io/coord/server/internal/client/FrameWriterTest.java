package io.coord.server.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FrameWriterTest {
    private final FrameWriter writer = new FrameWriter(UnpooledByteBufAllocator.DEFAULT);

    @Test
    void writesFramesCorrectlyAcrossChunkBoundaries() {
        Random random = new Random(1);
        for (int drainIndex = 0; drainIndex < 300; drainIndex++) {
            ByteBuf expected = Unpooled.buffer();
            int maxFieldBytes = 1 << random.nextInt(15);
            for (int remainingFrames = random.nextInt(20); remainingFrames > 0; remainingFrames--) {
                ByteBuf body = Unpooled.buffer();
                writer.beginFrame();
                for (int remainingFields = random.nextInt(8); remainingFields > 0; remainingFields--) {
                    byte[] bytes = new byte[random.nextInt(maxFieldBytes)];
                    random.nextBytes(bytes);
                    long number = random.nextLong();
                    writer.writeInt(remainingFields)
                            .writeBytes(bytes)
                            .writeLong(number)
                            .writeBoolean(number < 0);
                    body.writeInt(remainingFields)
                            .writeBytes(bytes)
                            .writeLong(number)
                            .writeBoolean(number < 0);
                }
                writer.endFrame();
                expected.writeInt(body.readableBytes()).writeBytes(body);
            }

            assertThat(writer.getBufferedBytes()).isEqualTo(expected.readableBytes());
            assertThat(drainBytes()).isEqualTo(ByteBufUtil.getBytes(expected));
        }
    }

    @Test
    void shrinksStagingArrayAfterBurst() {
        for (int i = 0; i < 10_000; i++) {
            writer.writeLong(i);
        }
        drainBytes();

        for (int ping = 0; ping < 40; ping++) {
            writer.writeLong(ping);
            drainBytes();
        }

        assertThat(writer.getMemoryBytes()).isLessThanOrEqualTo(128);
    }

    private byte[] drainBytes() {
        ByteBuf composite = Unpooled.wrappedBuffer(writer.drainBuffers().toArray(ByteBuf[]::new));
        byte[] bytes = ByteBufUtil.getBytes(composite);
        composite.release();
        return bytes;
    }
}
