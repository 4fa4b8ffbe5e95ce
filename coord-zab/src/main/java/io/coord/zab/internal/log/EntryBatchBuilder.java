package io.coord.zab.internal.log;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;

/** A reusable builder of {@link EntryBatch.Kind#COMMANDS} batches. Not thread-safe. */
public final class EntryBatchBuilder {
    private static final int INITIAL_CAPACITY_BYTES = 1024;
    private static final int MAX_RETAINED_CAPACITY_BYTES = 1024 * 1024;

    private byte[] buffer = new byte[INITIAL_CAPACITY_BYTES];
    private int payloadLength;
    private int entryCount;

    /** Adds a copy of one entry. */
    public EntryBatchBuilder add(byte[] entry) {
        return add(entry, 0, entry.length);
    }

    /** Adds a copy of one entry, passed without a length prefix. */
    public EntryBatchBuilder add(byte[] array, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, array.length);
        ensureWritable(EntryBatch.LENGTH_PREFIX_BYTES + length);
        EntryBatch.BIG_ENDIAN_INT.set(buffer, payloadLength, length);
        System.arraycopy(array, offset, buffer, payloadLength + EntryBatch.LENGTH_PREFIX_BYTES, length);
        payloadLength += EntryBatch.LENGTH_PREFIX_BYTES + length;
        entryCount++;
        return this;
    }

    /**
     * Adds a copy of a sequence of length-prefixed entries.
     *
     * @throws IllegalArgumentException if the entries do not fill the slice exactly; nothing is added then
     */
    public EntryBatchBuilder addEncodedEntries(byte[] array, int offset, int length) {
        int addedEntryCount = EntryBatch.countEntries(array, offset, length);
        ensureWritable(length);
        System.arraycopy(array, offset, buffer, payloadLength, length);
        payloadLength += length;
        entryCount += addedEntryCount;
        return this;
    }

    /** Returns the number of entries added since the last batch was built. */
    public int getEntryCount() {
        return entryCount;
    }

    /** Returns the current size of the payload in bytes, including the length prefixes. */
    public int getPayloadLength() {
        return payloadLength;
    }

    public boolean isEmpty() {
        return entryCount == 0;
    }

    /**
     * Builds a batch from the added entries, and clears this builder.
     *
     * @throws IllegalArgumentException if there is no entry, {@code firstZxid <= prevZxid}, or the zxid counter would
     *     overflow
     */
    public EntryBatch build(long prevZxid, long firstZxid, long timeMillis) {
        ByteBuffer payload = ByteBuffer.wrap(Arrays.copyOf(buffer, payloadLength));
        EntryBatch batch =
                new EntryBatch(EntryBatch.Kind.COMMANDS, prevZxid, firstZxid, timeMillis, payload, entryCount);
        clear();
        return batch;
    }

    /** Discards the added entries. */
    public void clear() {
        payloadLength = 0;
        entryCount = 0;
        if (buffer.length > MAX_RETAINED_CAPACITY_BYTES) {
            buffer = new byte[INITIAL_CAPACITY_BYTES];
        }
    }

    private void ensureWritable(int length) {
        int requiredCapacity = Math.addExact(payloadLength, length);
        if (requiredCapacity > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(requiredCapacity, 2 * buffer.length));
        }
    }
}
