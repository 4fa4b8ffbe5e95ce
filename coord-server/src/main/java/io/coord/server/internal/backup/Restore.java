package io.coord.server.internal.backup;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.session.Session;
import io.coord.zab.internal.StorageBootstrapper;
import io.coord.zab.internal.disk.LocalDisk;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.membership.BootstrapSnapshotId;
import io.coord.zab.internal.storage.ReadOnlyStorage;
import io.coord.zab.internal.storage.StorageConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SplittableRandom;

/**
 * Installs a backup as the bootstrap snapshot of a new cluster, in a stopped member's empty directory. Members that are
 * restored with the same backup and epoch form an ensemble, and reject members with a different cluster identity.
 */
public final class Restore {
    private Restore() {}

    /**
     * Restores {@code backup} and expires every session in it. A client that kept running after the backup must not
     * resume its session in the older state, where it may hold different locks than it expects.
     *
     * @param epoch the epoch of the new zxids; if empty, the {@link EpochClock} supplies one
     * @throws IOException if the backup is corrupt or the directory contains data; the directory's content is then
     *     preserved
     */
    public static StateAndZxid restoreBackup(StorageConfig config, Path backup, OptionalLong epoch) throws IOException {
        long clockEpoch = EpochClock.getCurrentEpoch();
        StateAndZxid backupState = OfflineStateLoader.loadBackup(backup);
        int backupEpoch = Zxid.getEpoch(backupState.zxid());
        // The snapshot is the same on every member. Only the hard state differs, which decides the first epoch.
        long newEpoch = epoch.orElse(backupEpoch + 1L);
        int lastUsedEpoch = epoch.isPresent() ? 0 : Math.toIntExact(Math.max(newEpoch, clockEpoch));
        if (newEpoch <= backupEpoch || newEpoch > Integer.MAX_VALUE / 2) {
            throw new IOException("epoch (" + newEpoch + ") must be greater than the backup's epoch (" + backupEpoch
                    + ") and at most " + Integer.MAX_VALUE / 2);
        }
        if (epoch.isEmpty() && !EpochClock.isWithinReach(newEpoch)) {
            throw new IOException(
                    "the backup's epoch (" + backupEpoch + ") is ahead of the system clock's (" + clockEpoch
                            + "): correct the clock, or set --epoch above the last epoch that the ensemble reached");
        }
        if (containsData(config)) {
            throw createNotEmptyException(config);
        }
        StateAndZxid restored = expireAllSessions(backupState.state(), Zxid.of((int) newEpoch, 1));
        BootstrapSnapshotId snapshotId =
                BootstrapSnapshotId.ofRestored(new SplittableRandom(backupState.zxid()).nextLong()
                        ^ new SplittableRandom(backupState.state().getDigest() + newEpoch).nextLong());
        try (StorageBootstrapper bootstrapper = new StorageBootstrapper(config, new LocalDisk())) {
            if (!bootstrapper.isEmpty()) {
                throw createNotEmptyException(config);
            }
            bootstrapper.installBootstrapSnapshot(
                    snapshotId, restored.zxid(), lastUsedEpoch, restored.state().beginSnapshot()::nextChunk);
        }
        if (epoch.isEmpty()) {
            // Another restore within the same second would repeat the first leader's epoch.
            EpochClock.awaitEpoch(lastUsedEpoch + 1L);
        }
        return restored;
    }

    /** Checks for data without opening the storage, because opening it may clean up files. */
    private static boolean containsData(StorageConfig config) throws IOException {
        Optional<ReadOnlyStorage> storage = ReadOnlyStorage.openIfExists(config, new LocalDisk());
        return storage.isPresent()
                && storage.get().readSnapshotAndLog(Long.MAX_VALUE, new DataInspector.CountingVisitor()) > 0;
    }

    private static IOException createNotEmptyException(StorageConfig config) {
        return new IOException(config.dataDir() + " already contains data; move coord-data and coord-log away first");
    }

    private static StateAndZxid expireAllSessions(CoordStateMachine state, long firstZxid) {
        long zxid = firstZxid;
        for (long sessionId :
                state.getSessions().stream().map(Session::getId).sorted().toList()) {
            state.apply(++zxid, 0, Command.ExpireSession.forAnyConnection(sessionId), LogReplayer.NO_OP_LISTENER);
        }
        return new StateAndZxid(state, zxid);
    }
}
