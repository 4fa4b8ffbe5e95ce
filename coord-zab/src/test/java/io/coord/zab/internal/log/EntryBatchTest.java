package io.coord.zab.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class EntryBatchTest {
    private final EntryBatch batch = new EntryBatchBuilder()
            .add("one".getBytes(UTF_8))
            .add(new byte[0])
            .add("-three-".getBytes(UTF_8), 1, 5)
            .build(7, 8, 1234);

    @Test
    void visitsEntriesInOrderWithConsecutiveZxids() {
        assertThat(formatEntries(batch)).containsExactly("8=one", "9=", "10=three");
        assertThat(batch.getLastZxid()).isEqualTo(10);
    }

    @Test
    void decodeSharesArrayAndIgnoresSurroundingBytes() {
        byte[] frame = new byte[batch.getEncodedLength() + 10];
        System.arraycopy(batch.encode(), 0, frame, 3, batch.getEncodedLength());

        EntryBatch decoded = EntryBatch.decode(frame, 3, frame.length - 3);

        assertThat(decoded).isEqualTo(batch).hasSameHashCodeAs(batch);
        assertThat(decoded.getArray()).isSameAs(frame);
        assertThat(decoded.copy()).isEqualTo(batch);
        assertThat(decoded.copy().getArray()).hasSize(batch.getPayloadLength());
    }

    @Test
    void controlBatchRoundTripsKindAndEntry() {
        byte[] encoded = EntryBatch.ofControlEntry(5, Zxid.of(2, 0), 0, new byte[] {1, 2})
                .encode();

        EntryBatch decoded = EntryBatch.decode(encoded, 0, encoded.length);

        assertThat(decoded.getKind()).isEqualTo(EntryBatch.Kind.CONTROL);
        assertThat(decoded.getFirstEntry()).containsExactly(1, 2);
    }

    @Test
    void rejectsBatchTruncatedAtAnyLength() {
        byte[] encoded = batch.encode();
        for (int length = 0; length < encoded.length; length++) {
            int availableBytes = length;
            assertThatIllegalArgumentException().isThrownBy(() -> EntryBatch.decode(encoded, 0, availableBytes));
        }
    }

    @Test
    void modifiedByteIsRejectedOrDecodesToWellFormedBatch() {
        for (int offset = 0; offset < batch.getEncodedLength(); offset++) {
            for (int value = 0; value < 256; value++) {
                byte[] encoded = batch.encode();
                encoded[offset] = (byte) value;
                try {
                    EntryBatch decoded = EntryBatch.decode(encoded, 0, encoded.length);
                    assertThat(formatEntries(decoded)).hasSize(decoded.getEntryCount());
                    assertThat(decoded.encode()).isEqualTo(encoded);
                } catch (IllegalArgumentException e) {
                    assertThat(e.getMessage()).isNotBlank();
                }
            }
        }
    }

    @Test
    void addEncodedEntriesIsAtomic() {
        EntryBatchBuilder builder = new EntryBatchBuilder()
                .addEncodedEntries(batch.getArray(), batch.getPayloadOffset(), batch.getPayloadLength());

        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.addEncodedEntries(
                        batch.getArray(), batch.getPayloadOffset(), batch.getPayloadLength() - 1));

        assertThat(builder.build(7, 8, 1234)).isEqualTo(batch);
    }

    @Test
    void reusingBuilderDoesNotModifyEarlierBatches() {
        EntryBatchBuilder builder = new EntryBatchBuilder();
        EntryBatch first = builder.add("first".getBytes(UTF_8)).build(0, 1, 0);
        EntryBatch second = builder.add(new byte[3 << 20]).build(1, 2, 0);

        assertThat(formatEntries(first)).containsExactly("1=first");
        assertThat(second.getFirstEntry()).hasSize(3 << 20);
        assertThat(builder.isEmpty()).isTrue();
    }

    @Test
    void rejectsNonIncreasingZxidsCounterOverflowAndEmptyBatch() {
        EntryBatchBuilder twoEntryBuilder =
                new EntryBatchBuilder().add(new byte[1]).add(new byte[1]);

        assertThatIllegalArgumentException().isThrownBy(() -> twoEntryBuilder.build(5, 5, 0));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> twoEntryBuilder.build(5, Zxid.of(1, Zxid.MAX_COUNTER), 0));
        assertThatIllegalArgumentException().isThrownBy(() -> new EntryBatchBuilder().build(5, 6, 0));
    }

    private static List<String> formatEntries(EntryBatch batch) {
        List<String> entries = new ArrayList<>();
        batch.forEach(
                (zxid, array, offset, length) -> entries.add(zxid + "=" + new String(array, offset, length, UTF_8)));
        return entries;
    }
}
