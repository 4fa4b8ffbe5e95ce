package io.coord.server.internal.backup;

import io.coord.server.internal.config.ServerConfig;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.storage.CorruptionException;
import io.coord.zab.internal.storage.ReadOnlyStorage;
import io.coord.zab.internal.storage.StorageConfig;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies a member's committed data from its files, in constant memory. The member may be running: the backup does not
 * involve it or use its threads. All methods block.
 */
public final class Backup {
    private static final int MAX_ATTEMPTS = 3;
    private static final Logger LOG = LoggerFactory.getLogger(Backup.class);

    private Backup() {}

    /** Produces the bytes of a backup. */
    @FunctionalInterface
    public interface BackupSource {
        void writeTo(OutputStream out) throws IOException;
    }

    /**
     * Writes a backup that ends at {@code appliedZxid}, a zxid that the member applied while it was ready. The backup
     * ends later if a snapshot is newer than that, and slightly earlier if the member's disk lags behind its peers. If
     * this method throws, the bytes written to {@code out} are not a valid backup.
     */
    public static void streamBackup(ServerConfig config, long appliedZxid, OutputStream out) throws IOException {
        streamBackup(OfflineStateLoader.openStorage(config.toStorageConfig()), appliedZxid, out);
    }

    /** Saves the data of a member on this machine, up to its commit checkpoint, to {@code file}. */
    public static StateAndZxid createBackup(StorageConfig config, Path file) throws IOException {
        for (int attempt = 1; ; attempt++) {
            try {
                return saveAndVerify(
                        out -> streamToCommitCheckpoint(OfflineStateLoader.openStorage(config), out), file);
            } catch (CorruptionException | NotCommittedException e) {
                // The member may have just purged a file, or may be writing one.
                if (attempt == MAX_ATTEMPTS) {
                    throw e;
                }
                LOG.debug("Backup attempt {} of {} failed; retrying", attempt, MAX_ATTEMPTS, e);
            }
        }
    }

    /**
     * Writes {@code source} to a temporary file, verifies it by loading it, and then renames it to {@code file}, which
     * must not exist.
     */
    public static StateAndZxid saveAndVerify(BackupSource source, Path file) throws IOException {
        if (Files.exists(file)) {
            throw new FileAlreadyExistsException(file.toString());
        }
        try (AtomicFileWriter fileWriter = new AtomicFileWriter(file)) {
            source.writeTo(fileWriter.getOutputStream());
            StateAndZxid state = OfflineStateLoader.loadBackup(fileWriter.getTempFile(), "the new backup");
            fileWriter.commit();
            return state;
        }
    }

    private static void streamToCommitCheckpoint(ReadOnlyStorage storage, OutputStream out) throws IOException {
        long committedZxid = storage.getCommittedZxid()
                .orElseThrow(() -> new NotCommittedException(
                        "no commit checkpoint: the member has not served with this data yet"));
        streamBackup(storage, committedZxid, out);
    }

    private static void streamBackup(ReadOnlyStorage storage, long committedZxid, OutputStream out) throws IOException {
        BackupFile.Writer writer = new BackupFile.Writer(out);
        long lastZxid = storage.readSnapshotAndLog(committedZxid, writer);
        // An earlier entry of the same epoch is also committed. An entry of an older epoch may still be truncated.
        if (Zxid.getEpoch(lastZxid) < Zxid.getEpoch(committedZxid)) {
            throw new NotCommittedException("the member's log ends at " + Zxid.toString(lastZxid)
                    + ", before the epoch of committedZxid=" + Zxid.toString(committedZxid));
        }
        writer.finish();
    }

    private static final class NotCommittedException extends IOException {
        NotCommittedException(String message) {
            super(message);
        }
    }
}
