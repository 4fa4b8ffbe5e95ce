package io.coord.zab.internal.message;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * The prefix of a version 2 frame: the complement of the number of bytes that it covers, and their CRC32C. It covers
 * the frame's length and all its bytes except the batches, which have their own checksums.
 *
 * <p>The complement is negative. Version 1 reads it as an invalid epoch, so members that disagree on a link's version
 * reject each other's frames.
 */
final class FrameChecksum {
    static final int BYTES = 2 * Integer.BYTES;

    private FrameChecksum() {}

    /** Fills in the first {@link #BYTES} of the frame in {@code buffers}, covering its first {@code coveredCount}. */
    static void write(ByteBuffer[] buffers, int coveredCount) {
        CRC32C crc = new CRC32C();
        int frameLength = 0;
        int coveredLength = 0;
        for (int i = 0; i < buffers.length; i++) {
            frameLength += buffers[i].remaining();
            if (i < coveredCount) {
                ByteBuffer covered =
                        i == 0 ? buffers[0].slice(BYTES, buffers[0].remaining() - BYTES) : buffers[i].duplicate();
                coveredLength += covered.remaining();
                crc.update(covered);
            }
        }
        buffers[0].putInt(0, ~coveredLength).putInt(Integer.BYTES, (int) crc.getValue() ^ frameLength);
    }

    /**
     * Reads the prefix at the start of {@code frame}.
     *
     * @throws IllegalArgumentException if the frame does not match it
     */
    static void verify(ByteBuffer frame) {
        int coveredLength = ~frame.getInt();
        int checksum = frame.getInt();
        if (coveredLength < 0 || coveredLength > frame.remaining()) {
            throw new IllegalArgumentException(
                    "the checksum covers " + coveredLength + " bytes, but " + frame.remaining() + " follow it");
        }
        CRC32C crc = new CRC32C();
        crc.update(frame.array(), frame.arrayOffset() + BYTES, coveredLength);
        if (((int) crc.getValue() ^ frame.limit()) != checksum) {
            throw new IllegalArgumentException("the frame of " + frame.limit() + " bytes does not match its checksum");
        }
    }
}
