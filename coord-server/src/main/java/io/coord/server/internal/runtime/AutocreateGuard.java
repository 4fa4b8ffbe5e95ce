package io.coord.server.internal.runtime;

import io.coord.server.CoordException;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.zab.internal.StorageBootstrapper;
import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.storage.StorageConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies {@code datadir.autocreate} and {@code db.autocreate}, which keep a missing volume from passing for a new one. */
final class AutocreateGuard {
    private static final Logger LOG = LoggerFactory.getLogger(AutocreateGuard.class);

    private final ServerConfig config;
    private final StorageConfig storageConfig;
    private final Disk disk;

    AutocreateGuard(ServerConfig config, Disk disk) {
        this.config = config;
        this.disk = disk;
        storageConfig = config.toStorageConfig();
    }

    /** @throws CoordException if a directory is missing and may not be created */
    void checkDirectories() throws IOException {
        if (!config.get(Settings.DATADIR_AUTOCREATE)) {
            requireDirectory(storageConfig.dataDirectory());
            requireDirectory(storageConfig.logDirectory());
        }
    }

    /**
     * Consumes the {@code initialize} file. Without one, a member that has no data waits for a leader.
     *
     * @throws CoordException if such a member has no peers
     */
    void checkDatabase() throws IOException {
        if (config.get(Settings.DB_AUTOCREATE)) {
            return;
        }
        Path initializeFile = config.getDataDir().resolve("initialize");
        // zkServer-initialize.sh writes the file to dataDir, but ZooKeeper looks for it in dataLogDir.
        Path logInitializeFile = config.getDataLogDir().resolve("initialize");
        if (disk.exists(initializeFile) || disk.exists(logInitializeFile)) {
            StorageBootstrapper.setHistoryLost(storageConfig, disk, false);
            for (Path file : List.of(initializeFile, logInitializeFile)) {
                disk.delete(file);
            }
            disk.syncDirectory(config.getDataDir());
            disk.syncDirectory(config.getDataLogDir());
        } else if (!disk.exists(storageConfig.manifestFile())) {
            String message = config.getDataDir() + " holds no data, and " + Settings.DB_AUTOCREATE
                    + "=false: mount its volume or, to start with an empty tree, create " + initializeFile;
            if (!storageConfig.hasPeers()) {
                throw new CoordException(message);
            }
            LOG.warn("{}. Until then, this member waits for a leader that has data", message);
            StorageBootstrapper.setHistoryLost(storageConfig, disk, true);
        }
    }

    /** Also accepts ZooKeeper's directory, which {@code zkServer-initialize.sh} creates for the same purpose. */
    private void requireDirectory(Path directory) throws IOException {
        if (!disk.exists(directory) && !disk.exists(directory.resolveSibling("version-2"))) {
            throw new CoordException(directory + " does not exist, and " + Settings.DATADIR_AUTOCREATE
                    + "=false: mount its volume or, for a new member, create that directory");
        }
    }
}
