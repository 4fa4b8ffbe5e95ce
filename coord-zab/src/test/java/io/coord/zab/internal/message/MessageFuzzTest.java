package io.coord.zab.internal.message;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.simulation.SimulatedNetwork;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Checks that any frame is either rejected as malformed, or decodes to a message that can be iterated and re-encoded.
 */
class MessageFuzzTest {
    static Stream<byte[]> createSeedInputs() {
        return MessageCodecTest.createMessages().stream().map(MessageCodecTest::encodeFrame);
    }

    @MethodSource("createSeedInputs")
    @FuzzTest
    void anyFrameIsMalformedOrSurvivesEncoding(byte[] frame) throws MalformedFrameException {
        MessageEnvelope envelope;
        try {
            envelope = MessageCodecTest.CODEC.decode(frame);
        } catch (MalformedFrameException e) {
            assertThat(e.getMessage()).isNotBlank();
            return;
        }
        if (envelope.message() instanceof QuorumMessage.AppendEntries append) {
            for (EntryBatch batch : append.batches()) {
                assertThat(EntryBatch.countEntries(
                                batch.getArray(), batch.getPayloadOffset(), batch.getPayloadLength()))
                        .isEqualTo(batch.getEntryCount());
            }
        }
        byte[] reencodedFrame = SimulatedNetwork.concatenateBuffers(MessageCodecTest.CODEC.encode(envelope));
        assertThat(SimulatedNetwork.concatenateBuffers(
                        MessageCodecTest.CODEC.encode(MessageCodecTest.CODEC.decode(reencodedFrame))))
                .isEqualTo(reencodedFrame);
    }
}
