package io.coord.zab.internal.log;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A sequence of opaque entries with consecutive zxids: the unit of append, commit and truncation.
 *
 * <p>The payload is a slice of an array, in which each entry is prefixed by its length as a big-endian int. The array
 * is shared, not copied, so the slice must not be modified once a batch refers to it. The encoding, on disk and on the
 * wire, is the {@linkplain #writeHeader header} followed by the payload.
 *
 * <p>A batch gets its checksum when it is built. Peers verify that same value, and it is the checksum of the batch's log
 * record, so corruption anywhere between the leader's memory and any member's disk is detected.
 */
public final class EntryBatch {
    /** The size of the encoded header. */
    public static final int HEADER_BYTES = 33;

    /** The size of the length that precedes each entry. */
    public static final int LENGTH_PREFIX_BYTES = Integer.BYTES;

    static final VarHandle BIG_ENDIAN_INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

    /** The type of the entries in a batch. */
    public enum Kind {
        /** Entries for the state machine. */
        COMMANDS,
        /** One entry for the protocol itself: a quorum config, which may also start an epoch. */
        CONTROL
    }

    /** Receives the entries of a batch, each as a slice without its length prefix. */
    @FunctionalInterface
    public interface EntryVisitor<X extends Exception> {
        void visit(long zxid, byte[] array, int offset, int length) throws X;
    }

    private final Kind kind;
    private final long prevZxid;
    private final long firstZxid;
    private final long timeMillis;
    private final byte[] array;
    private final int offset;
    private final int length;
    private final int entryCount;
    private final int checksum;

    EntryBatch(Kind kind, long prevZxid, long firstZxid, long timeMillis, ByteBuffer payload, int entryCount) {
        this(kind, prevZxid, firstZxid, timeMillis, payload, entryCount, OptionalInt.empty());
    }

    private EntryBatch(
            Kind kind,
            long prevZxid,
            long firstZxid,
            long timeMillis,
            ByteBuffer payload,
            int entryCount,
            OptionalInt knownChecksum) {
        if (entryCount < 1 || (kind == Kind.CONTROL && entryCount != 1)) {
            throw new IllegalArgumentException("invalid entryCount=" + entryCount + " for a " + kind + " batch");
        }
        if (prevZxid < 0 || firstZxid <= prevZxid || Zxid.getCounter(firstZxid) + entryCount - 1 > Zxid.MAX_COUNTER) {
            throw new IllegalArgumentException("invalid zxid range of a batch: prevZxid=" + Zxid.toString(prevZxid)
                    + ", firstZxid=" + Zxid.toString(firstZxid) + ", entryCount=" + entryCount);
        }
        this.kind = kind;
        this.prevZxid = prevZxid;
        this.firstZxid = firstZxid;
        this.timeMillis = timeMillis;
        this.array = payload.array();
        this.offset = payload.arrayOffset() + payload.position();
        this.length = payload.remaining();
        this.entryCount = entryCount;
        this.checksum = knownChecksum.isPresent() ? knownChecksum.getAsInt() : computeChecksum();
    }

    /** Creates a {@link Kind#CONTROL} batch that holds a copy of {@code entry}. */
    public static EntryBatch ofControlEntry(long prevZxid, long zxid, long timeMillis, byte[] entry) {
        ByteBuffer payload = ByteBuffer.allocate(LENGTH_PREFIX_BYTES + entry.length);
        payload.putInt(entry.length).put(entry).flip();
        return new EntryBatch(Kind.CONTROL, prevZxid, zxid, timeMillis, payload, 1);
    }

    /**
     * Decodes the batch that starts at {@code offset}, without copying its payload. It occupies
     * {@link #getEncodedLength()} of the {@code availableBytes}.
     *
     * @throws IllegalArgumentException if the bytes are not a well-formed batch
     */
    public static EntryBatch decode(byte[] array, int offset, int availableBytes) {
        return decode(array, offset, availableBytes, OptionalInt.empty());
    }

    /** Decodes a batch whose bytes the caller has just verified against {@code checksum}. */
    public static EntryBatch decodeVerified(byte[] array, int offset, int availableBytes, int checksum) {
        return decode(array, offset, availableBytes, OptionalInt.of(checksum));
    }

    private static EntryBatch decode(byte[] array, int offset, int availableBytes, OptionalInt knownChecksum) {
        if (availableBytes < HEADER_BYTES) {
            throw new IllegalArgumentException(
                    "truncated batch header: " + availableBytes + " of " + HEADER_BYTES + " bytes");
        }
        ByteBuffer in = ByteBuffer.wrap(array, offset, availableBytes);
        int length = in.getInt();
        long prevZxid = in.getLong();
        long firstZxid = in.getLong();
        long timeMillis = in.getLong();
        int entryCount = in.getInt();
        Kind kind = switch (in.get()) {
            case 0 -> Kind.COMMANDS;
            case 1 -> Kind.CONTROL;
            default -> throw new IllegalArgumentException("unknown batch kind " + in.get(in.position() - 1));
        };
        if (length < 0 || length > in.remaining()) {
            throw new IllegalArgumentException(
                    "invalid batch payload length " + length + ": " + in.remaining() + " bytes remain");
        }
        if (countEntries(array, in.position(), length) != entryCount) {
            throw new IllegalArgumentException("batch payload does not contain the declared entryCount=" + entryCount);
        }
        return new EntryBatch(
                kind, prevZxid, firstZxid, timeMillis, in.limit(in.position() + length), entryCount, knownChecksum);
    }

    /**
     * Counts the length-prefixed entries in a slice of {@code array}.
     *
     * @throws IllegalArgumentException if the entries do not fill the slice exactly
     */
    public static int countEntries(byte[] array, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, array.length);
        int end = offset + length;
        int entryCount = 0;
        for (int position = offset; position < end; entryCount++) {
            int remainingBytes = end - position - LENGTH_PREFIX_BYTES;
            int entryLength = remainingBytes < 0 ? -1 : (int) BIG_ENDIAN_INT.get(array, position);
            if (entryLength < 0 || entryLength > remainingBytes) {
                throw new IllegalArgumentException(
                        "entry " + entryCount + " exceeds the batch payload of " + length + " bytes");
            }
            position += LENGTH_PREFIX_BYTES + entryLength;
        }
        return entryCount;
    }

    /** Returns the total of {@link #getEncodedLength()} over {@code batches}. */
    public static int sumEncodedLengths(List<EntryBatch> batches) {
        int length = 0;
        for (EntryBatch batch : batches) {
            length += batch.getEncodedLength();
        }
        return length;
    }

    /**
     * Writes {@link #HEADER_BYTES} bytes to the big-endian buffer {@code out}. The first four are the payload length.
     */
    public void writeHeader(ByteBuffer out) {
        out.putInt(length)
                .putLong(prevZxid)
                .putLong(firstZxid)
                .putLong(timeMillis)
                .putInt(entryCount);
        out.put((byte) (kind == Kind.CONTROL ? 1 : 0));
    }

    /** Returns the header and the payload in a new array. */
    public byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(getEncodedLength());
        writeHeader(out);
        return out.put(array, offset, length).array();
    }

    /** Returns an equal batch with its own array, which does not retain a larger shared one. */
    public EntryBatch copy() {
        byte[] payload = Arrays.copyOfRange(array, offset, offset + length);
        return new EntryBatch(
                kind, prevZxid, firstZxid, timeMillis, ByteBuffer.wrap(payload), entryCount, OptionalInt.of(checksum));
    }

    /** Visits the entries in order, without allocating. */
    public <X extends Exception> void forEach(EntryVisitor<X> visitor) throws X {
        int position = offset;
        for (int i = 0; i < entryCount; i++) {
            int entryLength = readEntryLength(position);
            visitor.visit(firstZxid + i, array, position + LENGTH_PREFIX_BYTES, entryLength);
            position += LENGTH_PREFIX_BYTES + entryLength;
        }
    }

    /** Returns a copy of the first entry, which in a {@link Kind#CONTROL} batch is the only one. */
    public byte[] getFirstEntry() {
        int start = offset + LENGTH_PREFIX_BYTES;
        return Arrays.copyOfRange(array, start, start + readEntryLength(offset));
    }

    private int readEntryLength(int prefixOffset) {
        return (int) BIG_ENDIAN_INT.get(array, prefixOffset);
    }

    private int computeChecksum() {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
        writeHeader(header);
        CRC32C crc = new CRC32C();
        crc.update(header.array());
        crc.update(array, offset, length);
        return (int) crc.getValue();
    }

    /** Returns the CRC32C of the header and the payload, as they were when the batch was built or decoded. */
    public int getChecksum() {
        return checksum;
    }

    public Kind getKind() {
        return kind;
    }

    /** Returns the zxid of the entry before this batch, or 0 if there is none. */
    public long getPrevZxid() {
        return prevZxid;
    }

    public long getFirstZxid() {
        return firstZxid;
    }

    public long getLastZxid() {
        return firstZxid + entryCount - 1;
    }

    /** Returns the number of entries, which is at least 1. */
    public int getEntryCount() {
        return entryCount;
    }

    /** Returns the leader's wall-clock time when it created the batch. */
    public long getTimeMillis() {
        return timeMillis;
    }

    /** Returns the array that holds the payload. It must not be modified. */
    public byte[] getArray() {
        return array;
    }

    /** Returns the offset of the payload in {@link #getArray()}. */
    public int getPayloadOffset() {
        return offset;
    }

    /** Returns the size of the payload in bytes, including the length prefixes. */
    public int getPayloadLength() {
        return length;
    }

    /** Returns the size of the header and the payload in bytes. */
    public int getEncodedLength() {
        return HEADER_BYTES + length;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof EntryBatch that
                && kind == that.kind
                && prevZxid == that.prevZxid
                && firstZxid == that.firstZxid
                && timeMillis == that.timeMillis
                && Arrays.equals(array, offset, offset + length, that.array, that.offset, that.offset + that.length);
    }

    @Override
    public int hashCode() {
        return Long.hashCode(firstZxid);
    }

    @Override
    public String toString() {
        return kind + "[" + Zxid.toString(firstZxid) + ".." + Zxid.toString(getLastZxid()) + " after "
                + Zxid.toString(prevZxid) + ", " + length + " bytes]";
    }
}
