package io.coord.zab.internal.storage;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * Encodes and validates a record header, in any file type: marker, body length, tag, body checksum and header checksum.
 *
 * <p>The marker and the header checksum depend on the file's salt, and the checksum also covers the record's offset.
 * Therefore neither client data nor a record from another file or offset is accepted as a record. Not thread-safe.
 */
final class RecordHeaderCodec {
    static final int HEADER_BYTES = 24;
    static final int MAX_BODY_BYTES = 1 << 30;

    private static final int LENGTH_OFFSET = 4;
    private static final int TAG_OFFSET = 8;
    private static final int BODY_CHECKSUM_OFFSET = 16;
    private static final int HEADER_CHECKSUM_OFFSET = 20;

    private final long salt;
    private final int marker;
    private final CRC32C crc = new CRC32C();
    private final ByteBuffer checksumInput = ByteBuffer.allocate(32);

    RecordHeaderCodec(long salt) {
        this.salt = salt;
        // Never zero, because the preallocated end of a log file is filled with zeros.
        this.marker = (int) (salt >>> 32) | 1;
    }

    /** Returns the checksum of a body that consists of {@code prefix} followed by a slice of {@code array}. */
    int computeBodyChecksum(byte[] prefix, byte[] array, int fromIndex, int length) {
        crc.reset();
        crc.update(prefix);
        crc.update(array, fromIndex, length);
        return (int) crc.getValue();
    }

    /** Writes the header of a record that starts at {@code fileOffset}. */
    void writeHeader(ByteBuffer out, long fileOffset, int length, long tag, int bodyChecksum) {
        out.putInt(marker).putInt(length).putLong(tag).putInt(bodyChecksum);
        out.putInt(computeHeaderChecksum(fileOffset, length, tag, bodyChecksum));
    }

    /**
     * Returns true if {@code in} has, at {@code index}, a header that was written at {@code fileOffset} of this file.
     */
    boolean isValidHeader(ByteBuffer in, int index, long fileOffset) {
        return in.getInt(index) == marker
                && in.getInt(index + HEADER_CHECKSUM_OFFSET)
                        == computeHeaderChecksum(
                                fileOffset, readBodyLength(in, index), readTag(in, index), readBodyChecksum(in, index));
    }

    /**
     * Returns the first index from {@code fromIndex} on at which a header may start, or else the last index with room
     * for a header.
     */
    int findMarker(ByteBuffer in, int fromIndex) {
        byte[] array = in.array();
        int lastMarkerByteOffset = in.arrayOffset() + Integer.BYTES - 1;
        int lastIndex = in.limit() - HEADER_BYTES;
        byte lastMarkerByte = (byte) marker;
        for (int index = fromIndex; index < lastIndex; index++) {
            if (array[index + lastMarkerByteOffset] == lastMarkerByte) {
                return index;
            }
        }
        return lastIndex;
    }

    /**
     * Returns true if the body after the header at {@code index} of the heap buffer {@code in} matches its checksum.
     */
    boolean isValidBody(ByteBuffer in, int index) {
        crc.reset();
        crc.update(in.array(), in.arrayOffset() + index + HEADER_BYTES, readBodyLength(in, index));
        return (int) crc.getValue() == readBodyChecksum(in, index);
    }

    static int readBodyLength(ByteBuffer in, int index) {
        return in.getInt(index + LENGTH_OFFSET);
    }

    static int readBodyChecksum(ByteBuffer in, int index) {
        return in.getInt(index + BODY_CHECKSUM_OFFSET);
    }

    static long readTag(ByteBuffer in, int index) {
        return in.getLong(index + TAG_OFFSET);
    }

    private int computeHeaderChecksum(long fileOffset, int length, long tag, int bodyChecksum) {
        checksumInput
                .clear()
                .putLong(salt)
                .putLong(fileOffset)
                .putInt(length)
                .putLong(tag)
                .putInt(bodyChecksum);
        crc.reset();
        crc.update(checksumInput.flip());
        return (int) crc.getValue();
    }
}
