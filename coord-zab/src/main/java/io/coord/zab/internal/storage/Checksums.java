package io.coord.zab.internal.storage;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** The checksum of fixed-size structures. {@link RecordHeaderCodec} computes those of records incrementally. */
final class Checksums {
    private Checksums() {}

    /** Returns the CRC32C of the {@code length} bytes at {@code index}, and leaves the buffer's position unchanged. */
    static int computeCrc32c(ByteBuffer buffer, int index, int length) {
        CRC32C crc = new CRC32C();
        crc.update(buffer.slice(index, length));
        return (int) crc.getValue();
    }
}
