package io.coord.server.internal.migration;

import io.coord.server.CoordException;
import io.coord.server.internal.backup.IoErrorMessages;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.zab.internal.StorageBootstrapper;
import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.storage.CorruptionException;
import io.coord.zab.internal.storage.ReadOnlyStorage;
import io.coord.zab.internal.storage.StorageConfig;
import io.coord.zab.internal.storage.StorageException;
import java.io.IOException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Imports the ZooKeeper files in a member's directories, if necessary, before its storage opens. Never modifies those
 * files.
 */
public final class ZooKeeperImporter {
    private static final Logger LOG = LoggerFactory.getLogger(ZooKeeperImporter.class);
    private static final String CONFLICT_ADVICE = ". To keep coord's data, move ZooKeeper's version-2 away; to import"
            + " ZooKeeper's instead, delete coord-data, coord-log and " + ImportMarkerFile.FILE_NAME
            + " on every member";

    private final ServerConfig serverConfig;
    private final StorageConfig config;
    private final Disk disk;
    private final ZooKeeperFiles files;

    private ZooKeeperImporter(ServerConfig serverConfig, Disk disk) throws IOException {
        this.serverConfig = serverConfig;
        config = serverConfig.toStorageConfig();
        this.disk = disk;
        files = ZooKeeperFiles.findFiles(config);
    }

    /**
     * Imports ZooKeeper's files unless they were already imported. After a crash at any point, the next call repeats
     * the import.
     *
     * @throws CoordException if the files cannot be imported, or coord's data is not known to be newer than they are
     * @throws StorageException if coord's own files cannot be used
     */
    public static void importIfNeeded(ServerConfig config, Disk disk) throws StorageException {
        try {
            new ZooKeeperImporter(config, disk).importIfNeeded();
        } catch (StorageException e) {
            throw e;
        } catch (IOException e) {
            throw new CoordException("cannot import ZooKeeper's data: " + IoErrorMessages.describeFailure(e), e);
        }
    }

    /** Records that ZooKeeper's files, if any exist, are older than the current content of coord's directories. */
    public static void markFilesSuperseded(StorageConfig config) throws IOException {
        ZooKeeperFiles files = ZooKeeperFiles.findFiles(config);
        if (!files.isEmpty()) {
            ImportMarkerFile.of(files).write(config);
        }
    }

    /**
     * Reads ZooKeeper's files as an import would and returns a summary of the state, or empty if no import is pending.
     */
    public static Optional<String> dryRunImport(ServerConfig serverConfig) throws IOException {
        StorageConfig config = serverConfig.toStorageConfig();
        ZooKeeperFiles files = ZooKeeperFiles.findFiles(config);
        return files.isEmpty() || ImportMarkerFile.read(config).isPresent()
                ? Optional.empty()
                : Optional.of(ZooKeeperDataLoader.load(files, serverConfig.get(Settings.IMPORT_VERIFY_DIGEST))
                        .state()
                        .toString());
    }

    private void importIfNeeded() throws IOException {
        if (files.isEmpty()) {
            return;
        }
        Optional<ImportMarkerFile> marker = ImportMarkerFile.read(config);
        if (marker.isEmpty()) {
            importFiles();
            return;
        }
        Optional<String> change = marker.get().findChange(files);
        if (change.isPresent()) {
            throw new CoordException(
                    "ZooKeeper's files have changed since the import: " + change.get() + CONFLICT_ADVICE);
        }
        if (isCoordDataMissing()) {
            requireResynchronization();
        }
    }

    private void importFiles() throws IOException {
        if (serverConfig.isStandalone()
                && !files.epochFiles().isEmpty()
                && !serverConfig.get(Settings.IMPORT_AS_STANDALONE)) {
            throw new IOException(
                    files.epochFiles().getFirst() + " shows that these are the files of an ensemble's member,"
                            + " but this server is standalone. Check that the configuration with the server.N lines was found,"
                            + " or set " + Settings.IMPORT_AS_STANDALONE + "=true");
        }
        // A rejected import creates nothing, so that it can be repeated with another dataLogDir.
        LOG.info("Importing ZooKeeper's data from {}", config.dataDir());
        ImportMarkerFile marker = ImportMarkerFile.of(files);
        ZooKeeperDataLoader zooKeeperData =
                ZooKeeperDataLoader.load(files, serverConfig.get(Settings.IMPORT_VERIFY_DIGEST));
        Optional<String> change = marker.findChange(ZooKeeperFiles.findFiles(config));
        if (change.isPresent()) {
            throw new IOException("the files changed during the import (" + change.get() + "); stop ZooKeeper first");
        }
        try (StorageBootstrapper bootstrapper = new StorageBootstrapper(config, disk)) {
            if (!bootstrapper.isUnused()) {
                throw new CoordException(config.dataDir()
                        + " contains both coord's data and ZooKeeper files that were never imported" + CONFLICT_ADVICE);
            }
            bootstrapper.installBootstrapSnapshot(
                    zooKeeperData.snapshotId(),
                    zooKeeperData.state().zxid(),
                    files.readEpoch(ZooKeeperFiles.ACCEPTED_EPOCH),
                    zooKeeperData.state().state().beginSnapshot()::nextChunk);
            marker.write(config);
            LOG.info("Imported {}. ZooKeeper's files were not modified", zooKeeperData.state());
        }
    }

    /** Returns whether the storage has no snapshot. Imported data always has one. */
    private boolean isCoordDataMissing() throws IOException {
        try {
            return ReadOnlyStorage.openIfExists(config, disk)
                    .map(storage -> storage.getManifest().snapshots().isEmpty())
                    .orElse(true);
        } catch (CorruptionException e) {
            LOG.debug("The manifest is corrupt; leaving it to storage recovery", e);
            return false;
        }
    }

    private void requireResynchronization() throws StorageException {
        if (!config.hasPeers()) {
            throw new CoordException("coord's data in " + config.dataDir() + " is missing, and ZooKeeper's files there"
                    + " predate it. Restore a backup, or delete coord-log and " + ImportMarkerFile.FILE_NAME
                    + " to import them again");
        }
        LOG.warn(
                "coord's data in {} is missing, and ZooKeeper's files predate it. Waiting to resynchronize from the leader",
                config.dataDir());
        StorageBootstrapper.setHistoryLost(config, disk, true);
    }
}
