package io.coord.zab.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.disk.FileIdentity;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lists the files that make up a member's state. Every change except an append takes effect by replacing this one file,
 * which makes the change atomic and lets recovery detect a missing file.
 *
 * @param storageId the random id in the header of every file
 * @param directoryId the id with which the member votes: {@code storageId}, until the files are found to be copies
 * @param fingerprint identifies the files as they were written; null in a manifest of release 0.1
 * @param logLocation the {@code dataLogDir} last used, or empty if that was the {@code dataDir}
 * @param logFiles the log segments, oldest first; the last is the active one
 * @param snapshots the snapshot files, oldest first
 */
public record Manifest(
        long storageId,
        long directoryId,
        @Nullable FileFingerprint fingerprint,
        HardState hardState,
        String logLocation,
        List<LogFile> logFiles,
        List<SnapshotFile> snapshots) {

    /**
     * The identities of the manifest and the last segment, which no copy of the directories shares. Every start replaces
     * the manifest, so they also expose older content that was written over the existing files.
     */
    public record FileFingerprint(FileIdentity manifest, long lastSegmentInode) {
        /** Returns true if {@code actual} describes the same files as this recorded value. */
        boolean matches(FileFingerprint actual) {
            return manifest.inode() == actual.manifest.inode()
                    && (manifest.creationNanos() == 0 || manifest.creationNanos() == actual.manifest.creationNanos())
                    && lastSegmentInode == actual.lastSegmentInode;
        }
    }

    /**
     * A segment of the log.
     *
     * @param startZxid the {@code prevZxid} of its first batch
     * @param length the offset at which its records end; the active segment may have grown since
     */
    public record LogFile(long number, long salt, long startZxid, long length) {
        static final String FILE_NAME_PREFIX = "log-";

        public String fileName() {
            return formatFileName(number);
        }

        /** Returns a file name that sorts by {@code number}. */
        static String formatFileName(long number) {
            return FILE_NAME_PREFIX + HexFormat.of().toHexDigits(number);
        }
    }

    /** A snapshot, of {@code length} bytes on disk. */
    public record SnapshotFile(long zxid, long salt, long length) {
        static final String FILE_NAME_PREFIX = "snapshot-";

        public String fileName() {
            return formatFileName(zxid, salt);
        }

        /** Returns a file name that sorts by {@code zxid}. */
        static String formatFileName(long zxid, long salt) {
            return FILE_NAME_PREFIX + HexFormat.of().toHexDigits(zxid) + "-"
                    + HexFormat.of().toHexDigits(salt);
        }
    }

    /**
     * Reads a manifest file.
     *
     * @throws CorruptionException if it is missing or invalid
     */
    public static Manifest read(Disk disk, Path file) throws IOException {
        try (RecordReader recordReader = RecordReader.open(disk, file, FileHeader.Type.MANIFEST)) {
            try {
                return decode(recordReader.getHeader().storageId(), recordReader.readRecord());
            } catch (BufferUnderflowException _) {
                throw recordReader.createCorruptionException(FileHeader.BYTES, "truncated manifest record");
            }
        }
    }

    ByteBuffer encode() {
        byte[] location = logLocation.getBytes(UTF_8);
        int fileListBytes = logFiles.size() * 4 * Long.BYTES + snapshots.size() * 3 * Long.BYTES;
        int fixedBytes = 5 * Integer.BYTES + 5 * Long.BYTES;
        ByteBuffer out =
                ByteBuffer.allocate(fixedBytes + hardState.attachment().length + location.length + fileListBytes);
        out.putInt(hardState.epoch()).putLong(hardState.votedFor());
        out.putInt(hardState.attachment().length).put(hardState.attachment());
        out.putInt(location.length).put(location);
        out.putInt(logFiles.size());
        for (LogFile file : logFiles) {
            out.putLong(file.number())
                    .putLong(file.salt())
                    .putLong(file.startZxid())
                    .putLong(file.length());
        }
        out.putInt(snapshots.size());
        for (SnapshotFile file : snapshots) {
            out.putLong(file.zxid()).putLong(file.salt()).putLong(file.length());
        }
        if (fingerprint != null) {
            out.putLong(directoryId).putLong(fingerprint.manifest().inode());
            out.putLong(fingerprint.manifest().creationNanos()).putLong(fingerprint.lastSegmentInode());
        }
        return out.flip();
    }

    private static Manifest decode(long storageId, ByteBuffer in) {
        HardState hardState = new HardState(in.getInt(), in.getLong(), readBytes(in));
        String logLocation = new String(readBytes(in), UTF_8);
        List<LogFile> logFiles = new ArrayList<>();
        for (int remaining = readCount(in, 1); remaining > 0; remaining--) {
            logFiles.add(new LogFile(in.getLong(), in.getLong(), in.getLong(), in.getLong()));
        }
        List<SnapshotFile> snapshots = new ArrayList<>();
        for (int remaining = readCount(in, 0); remaining > 0; remaining--) {
            snapshots.add(new SnapshotFile(in.getLong(), in.getLong(), in.getLong()));
        }
        // Release 0.1 neither writes nor reads the remaining fields.
        long directoryId = in.hasRemaining() ? in.getLong() : storageId;
        FileFingerprint fingerprint = in.hasRemaining()
                ? new FileFingerprint(new FileIdentity(in.getLong(), in.getLong()), in.getLong())
                : null;
        return new Manifest(storageId, directoryId, fingerprint, hardState, logLocation, logFiles, snapshots);
    }

    private static byte[] readBytes(ByteBuffer in) {
        byte[] bytes = new byte[readCount(in, 0)];
        in.get(bytes);
        return bytes;
    }

    private static int readCount(ByteBuffer in, int minCount) {
        int count = in.getInt();
        if (count < minCount || count > in.remaining()) {
            throw new BufferUnderflowException();
        }
        return count;
    }
}
