package io.coord.zab.internal.storage;

import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * The header of every file. Its layout is the same in all format versions, so that its checksum distinguishes a newer
 * version from a corrupt version number.
 *
 * @param salt a random number that identifies the file and is included in the checksum of each of its records
 */
record FileHeader(Type type, long storageId, long salt) {
    static final int BYTES = 28;
    static final int FORMAT_VERSION = 1;

    private static final int CHECKSUMMED_BYTES = BYTES - Integer.BYTES;

    /** The file types. Their magic numbers are CRDM, CRDL and CRDS in ASCII. */
    enum Type {
        MANIFEST(0x4352444D),
        LOG(0x4352444C),
        SNAPSHOT(0x43524453);

        private final int magic;

        Type(int magic) {
            this.magic = magic;
        }
    }

    /** Decodes the {@link #BYTES} bytes at the position of {@code in}. */
    static FileHeader decode(ByteBuffer in, Type type, Path file) throws StorageException {
        int checksum = Checksums.computeCrc32c(in, in.position(), CHECKSUMMED_BYTES);
        int magic = in.getInt();
        int version = in.getInt();
        FileHeader header = new FileHeader(type, in.getLong(), in.getLong());
        if (in.getInt() != checksum || magic != type.magic) {
            throw new CorruptionException(file, 0, "invalid checksum or magic number in the " + type + " file header");
        }
        if (version != FORMAT_VERSION) {
            throw new StorageException(
                    file + " has format version " + version + ", but this release reads only version " + FORMAT_VERSION,
                    null);
        }
        return header;
    }

    ByteBuffer encode() {
        ByteBuffer out = ByteBuffer.allocate(BYTES);
        out.putInt(type.magic).putInt(FORMAT_VERSION).putLong(storageId).putLong(salt);
        return out.putInt(Checksums.computeCrc32c(out, 0, CHECKSUMMED_BYTES)).flip();
    }
}
