package io.coord.server.internal.backup;

import io.coord.zab.internal.disk.LocalDisk;
import io.coord.zab.internal.storage.ReadOnlyStorage;
import io.coord.zab.internal.storage.StorageConfig;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Loads the state from a member's files or from a backup. */
public final class OfflineStateLoader {
    private OfflineStateLoader() {}

    /**
     * Returns the state after replaying a stopped member's entire log. It includes every write that the member
     * acknowledged, and may end with writes that were never committed.
     *
     * @throws IOException if the member is running
     */
    public static StateAndZxid loadStoppedMember(StorageConfig config) throws IOException {
        Closeable lock = openStorage(config).lock();
        try (lock) {
            return loadState(openStorage(config));
        }
    }

    public static StateAndZxid loadBackup(Path file) throws IOException {
        return loadBackup(file, file.toString());
    }

    static StateAndZxid loadBackup(Path file, String displayName) throws IOException {
        LogReplayer replayer = new LogReplayer();
        try {
            BackupFile.read(file, replayer);
            return replayer.finishReplay();
        } catch (FileSystemException e) {
            throw e;
        } catch (IOException e) {
            throw new IOException("cannot load " + displayName + ": " + IoErrorMessages.describeFailure(e), e);
        }
    }

    static StateAndZxid loadState(ReadOnlyStorage storage) throws IOException {
        LogReplayer replayer = new LogReplayer();
        storage.readSnapshotAndLog(Long.MAX_VALUE, replayer);
        return replayer.finishReplay();
    }

    static ReadOnlyStorage openStorage(StorageConfig config) throws IOException {
        ReadOnlyStorage storage = ReadOnlyStorage.openIfExists(config, new LocalDisk())
                .orElseThrow(() -> new IOException(config.dataDir() + " contains no coord data"));
        if (Files.notExists(config.logDirectory())) {
            String logLocation = storage.getManifest().logLocation();
            throw new IOException("the history is incomplete: " + config.logDirectory()
                    + " does not exist. The member kept its log in "
                    + (logLocation.isEmpty() ? "its data directory" : logLocation)
                    + "; set dataLogDir (--data-log-dir)");
        }
        return storage;
    }
}
