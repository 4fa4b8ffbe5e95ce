package io.coord.server.internal.backup;

import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.storage.SnapshotAndLogVisitor;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/**
 * The backup file format: a header, the chunks of a snapshot, the log batches after it, and an end record. Each record
 * has a type, a length, a body and the CRC32C of the file up to that point, so a modified, reordered or missing record
 * is detected.
 */
final class BackupFile {
    /** "CRDB" in ASCII. */
    private static final int MAGIC = 0x43524442;

    private static final int FORMAT_VERSION = 1;
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final byte RECORD_BEGIN = 1;
    private static final byte RECORD_CHUNK = 2;
    private static final byte RECORD_BATCH = 3;
    private static final byte RECORD_END = 4;

    private BackupFile() {}

    /**
     * Passes the records to {@code visitor} while verifying them. The visited data is valid only if this method returns
     * normally.
     */
    static void read(Path file, SnapshotAndLogVisitor visitor) throws IOException {
        CRC32C checksum = new CRC32C();
        try (DataInputStream in = new DataInputStream(
                new CheckedInputStream(new BufferedInputStream(Files.newInputStream(file), BUFFER_BYTES), checksum))) {
            if (in.readInt() != MAGIC) {
                throw new IOException("not a coord backup: wrong magic number");
            }
            int version = in.readInt();
            if (version != FORMAT_VERSION) {
                throw new IOException(
                        "unsupported format version " + version + "; this release reads version " + FORMAT_VERSION);
            }
            for (boolean hasMore = true; hasMore; ) {
                byte recordType = in.readByte();
                byte[] body = in.readNBytes(Math.max(0, in.readInt()));
                if ((int) checksum.getValue() != in.readInt()) {
                    throw new IOException("corrupt backup: checksum mismatch");
                }
                hasMore = visitRecord(recordType, body, visitor);
            }
            if (in.read() >= 0) {
                throw new IOException("corrupt backup: trailing bytes after the end record");
            }
        } catch (EOFException e) {
            throw new IOException("corrupt backup: unexpected end of file", e);
        } catch (IllegalArgumentException | BufferUnderflowException e) {
            throw new IOException("corrupt backup: malformed record", e);
        }
    }

    private static boolean visitRecord(byte recordType, byte[] body, SnapshotAndLogVisitor visitor) throws IOException {
        switch (recordType) {
            case RECORD_BEGIN -> visitor.visitStart(ByteBuffer.wrap(body).getLong());
            case RECORD_CHUNK -> visitor.visitChunk(ByteBuffer.wrap(body));
            case RECORD_BATCH -> visitor.visitBatch(EntryBatch.decode(body, 0, body.length));
            case RECORD_END -> {
                return false;
            }
            default -> throw new IOException("unknown record type " + recordType);
        }
        return true;
    }

    /**
     * Writes the visited snapshot and log in the backup format. The output is invalid until {@link #finish} is called.
     */
    static final class Writer implements SnapshotAndLogVisitor {
        private final CRC32C checksum = new CRC32C();
        private final ProgressLogger progress = new ProgressLogger("Backing up", "bytes");
        private final DataOutputStream out;

        Writer(OutputStream target) {
            out = new DataOutputStream(
                    new CheckedOutputStream(new BufferedOutputStream(target, BUFFER_BYTES), checksum));
        }

        @Override
        public void visitStart(long snapshotZxid) throws IOException {
            out.writeInt(MAGIC);
            out.writeInt(FORMAT_VERSION);
            writeRecord(RECORD_BEGIN, ByteBuffer.allocate(Long.BYTES).putLong(0, snapshotZxid));
        }

        @Override
        public void visitChunk(ByteBuffer chunk) throws IOException {
            writeRecord(RECORD_CHUNK, chunk);
        }

        @Override
        public void visitBatch(EntryBatch batch) throws IOException {
            writeRecord(RECORD_BATCH, ByteBuffer.wrap(batch.encode()));
        }

        void finish() throws IOException {
            writeRecord(RECORD_END, ByteBuffer.allocate(0));
            out.flush();
        }

        private void writeRecord(byte recordType, ByteBuffer body) throws IOException {
            out.writeByte(recordType);
            out.writeInt(body.remaining());
            out.write(body.array(), body.arrayOffset() + body.position(), body.remaining());
            out.writeInt((int) checksum.getValue());
            progress.addUnits(body.remaining());
        }
    }
}
