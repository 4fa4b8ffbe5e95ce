package io.coord.zab.internal.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.coord.zab.internal.api.DigestReport;
import io.coord.zab.internal.api.FeatureLevel;
import io.coord.zab.internal.api.Membership;
import io.coord.zab.internal.api.ReplicaStatus.MemberProgress;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.EntryBatchBuilder;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.membership.QuorumConfig;
import io.coord.zab.internal.membership.QuorumConfigCodec;
import io.coord.zab.internal.message.QuorumMessage.AppendEntries;
import io.coord.zab.internal.message.QuorumMessage.LeaderCommitInfo;
import io.coord.zab.internal.simulation.SimulatedNetwork;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class MessageCodecTest {
    static final MessageCodec CODEC = MessageCodec.forVersion(FeatureLevel.LATEST);

    private static final int EPOCH = 3;
    private static final long EPOCH_START_ZXID = Zxid.of(EPOCH, 1);
    private static final LeaderCommitInfo COMMIT_INFO = new LeaderCommitInfo(1, 2, 3, 4, 5, 6);
    private static final QuorumConfig QUORUM_CONFIG = QuorumConfig.bootstrap(
                    Membership.ofVoters(Map.of(1, "a:1", 2, "b:2")))
            .withEnsembleId(77, EPOCH_START_ZXID)
            .withDirectoryId(1, -5)
            .enterJointConfig(new Membership(Map.of(2, "b:2"), Map.of(3, "ü:3"), new byte[] {9}));

    static List<QuorumMessage> createMessages() {
        EntryBatch controlBatch =
                EntryBatch.ofControlEntry(9, EPOCH_START_ZXID, 100, QuorumConfigCodec.encode(QUORUM_CONFIG));
        return List.of(
                new QuorumMessage.PreVoteRequest(EPOCH_START_ZXID),
                new QuorumMessage.PreVoteResponse(9),
                new QuorumMessage.VoteRequest(EPOCH_START_ZXID),
                new QuorumMessage.VoteResponse(),
                new QuorumMessage.StaleEpochResponse(),
                new QuorumMessage.MembershipHint(EPOCH_START_ZXID, QUORUM_CONFIG),
                new AppendEntries(7, 9, 8, List.of(), COMMIT_INFO),
                new AppendEntries(
                        7,
                        9,
                        8,
                        List.of(controlBatch, createCommandBatch(EPOCH_START_ZXID, EPOCH_START_ZXID + 1)),
                        COMMIT_INFO),
                new QuorumMessage.InstallSnapshotChunk(
                        7, -9, EPOCH_START_ZXID, 0, false, ByteBuffer.wrap(QuorumConfigCodec.encode(QUORUM_CONFIG))),
                new QuorumMessage.InstallSnapshotChunk(7, -9, EPOCH_START_ZXID, 5, true, ByteBuffer.allocate(0)),
                new QuorumMessage.ProgressReport(List.of()),
                new QuorumMessage.ProgressReport(List.of(
                        new MemberProgress(1, true, EPOCH_START_ZXID, true, false),
                        new MemberProgress(2, false, 9, true, true),
                        new MemberProgress(3, true, 0, false, false))),
                new QuorumMessage.TimeoutNow(),
                new QuorumMessage.AppendAck(EPOCH_START_ZXID, 2, 3, 4, 5, 6, new DigestReport(7, -8, true), true),
                new QuorumMessage.Resynchronize(),
                new QuorumMessage.ConfirmRequest(7, new byte[] {1, 2}),
                new QuorumMessage.ConfirmResponse(7, new byte[0]),
                new QuorumMessage.WindowUpdate(),
                new QuorumMessage.AppendReject(7, EPOCH_START_ZXID),
                new QuorumMessage.ForwardRequest(
                        1, 2, List.of(createCommandBatch(0, 1)), 3, List.of(new byte[] {1, 2}, new byte[] {3})));
    }

    static Stream<Class<?>> listMessageTypes() {
        return listLeafTypes(QuorumMessage.class);
    }

    private static Stream<Class<?>> listLeafTypes(Class<?> type) {
        return type.isSealed()
                ? Stream.of(type.getPermittedSubclasses()).flatMap(MessageCodecTest::listLeafTypes)
                : Stream.of(type);
    }

    @ParameterizedTest
    @MethodSource("listMessageTypes")
    void everyMessageTypeRoundTrips(Class<?> type) throws MalformedFrameException {
        List<QuorumMessage> samples =
                createMessages().stream().filter(type::isInstance).toList();

        assertThat(samples)
                .as("the samples of %s in createMessages", type.getSimpleName())
                .isNotEmpty();
        for (QuorumMessage message : samples) {
            assertThat(CODEC.decode(encodeFrame(message)))
                    .usingRecursiveComparison()
                    .withEqualsForType(EntryBatch::equals, EntryBatch.class)
                    .withEqualsForType(QuorumConfig::equals, QuorumConfig.class)
                    .withEqualsForFields(Object::equals, "message.bytes")
                    .isEqualTo(new MessageEnvelope(EPOCH, -11, true, -13, -12, new LinkOffsets(14, 15), message));
        }
    }

    @ParameterizedTest
    @MethodSource("createMessages")
    void corruptFrameDecodesOrThrowsMalformedFrameException(QuorumMessage message) {
        byte[] validFrame = encodeFrame(message);
        SplittableRandom random = new SplittableRandom(1);
        int malformedCount = 0;
        for (int i = 0; i < 2000; i++) {
            byte[] corruptFrame = Arrays.copyOf(
                    validFrame, random.nextBoolean() ? validFrame.length : 1 + random.nextInt(validFrame.length + 4));
            corruptFrame[random.nextInt(corruptFrame.length)] = (byte) random.nextInt();
            try {
                CODEC.decode(corruptFrame);
            } catch (MalformedFrameException _) {
                malformedCount++;
            }
        }

        assertThat(malformedCount).isPositive();
    }

    @ParameterizedTest
    @MethodSource("createMessages")
    void rejectsEveryBitFlip(QuorumMessage message) {
        byte[] validFrame = encodeFrame(message);
        for (int bitIndex = 0; bitIndex < validFrame.length * Byte.SIZE; bitIndex++) {
            byte[] corruptFrame = validFrame.clone();
            corruptFrame[bitIndex / Byte.SIZE] ^= (byte) (1 << (bitIndex % Byte.SIZE));

            assertThatExceptionOfType(MalformedFrameException.class)
                    .as("bit %d", bitIndex)
                    .isThrownBy(() -> CODEC.decode(corruptFrame));
        }
    }

    @Test
    void decodedBatchesShareFrameArray() throws MalformedFrameException {
        byte[] frame = encodeFrame(new AppendEntries(
                7,
                EPOCH_START_ZXID,
                8,
                List.of(createCommandBatch(EPOCH_START_ZXID, EPOCH_START_ZXID + 1)),
                COMMIT_INFO));

        AppendEntries append = (AppendEntries) CODEC.decode(frame).message();

        assertThat(append.batches().getFirst().getArray()).isSameAs(frame);
    }

    @Test
    void rejectsAppendEntriesWithInvalidBatches() {
        EntryBatch laterEpochBatch = EntryBatch.ofControlEntry(
                EPOCH_START_ZXID, Zxid.of(EPOCH + 1, 1), 0, QuorumConfigCodec.encode(QUORUM_CONFIG));
        assertMalformed(EPOCH_START_ZXID, createCommandBatch(EPOCH_START_ZXID, EPOCH_START_ZXID + 2), "gap");
        assertMalformed(9, createCommandBatch(9, EPOCH_START_ZXID), "gap");
        assertMalformed(
                EPOCH_START_ZXID, createCommandBatch(EPOCH_START_ZXID + 1, EPOCH_START_ZXID + 2), "does not follow");
        assertMalformed(EPOCH_START_ZXID, laterEpochBatch, "later epoch");
        assertMalformed(
                EPOCH_START_ZXID,
                EntryBatch.ofControlEntry(EPOCH_START_ZXID, EPOCH_START_ZXID + 1, 0, new byte[] {1, 2}),
                "truncated quorum config");
    }

    private static void assertMalformed(long prevZxid, EntryBatch batch, String expectedMessage) {
        assertThatExceptionOfType(MalformedFrameException.class)
                .isThrownBy(
                        () -> CODEC.decode(encodeFrame(new AppendEntries(7, prevZxid, 8, List.of(batch), COMMIT_INFO))))
                .withMessageContaining(expectedMessage);
    }

    private static EntryBatch createCommandBatch(long prevZxid, long firstZxid) {
        return new EntryBatchBuilder()
                .add(new byte[] {1, 2, 3})
                .add(new byte[0])
                .build(prevZxid, firstZxid, 100);
    }

    static byte[] encodeFrame(QuorumMessage message) {
        return SimulatedNetwork.concatenateBuffers(
                CODEC.encode(new MessageEnvelope(EPOCH, -11, true, -13, -12, new LinkOffsets(14, 15), message)));
    }
}
