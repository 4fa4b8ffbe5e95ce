package io.coord.zab.internal;

import io.coord.zab.internal.api.SnapshotWriter;
import io.coord.zab.internal.consensus.Replica;
import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.membership.BootstrapSnapshotId;
import io.coord.zab.internal.membership.QuorumConfigCodec;
import io.coord.zab.internal.storage.HardState;
import io.coord.zab.internal.storage.RecoveredState;
import io.coord.zab.internal.storage.Storage;
import io.coord.zab.internal.storage.StorageConfig;
import io.coord.zab.internal.storage.StorageException;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Locks a stopped member's directory in order to install a bootstrap snapshot. Every method blocks.
 *
 * @see BootstrapSnapshotId
 */
public final class StorageBootstrapper implements AutoCloseable {
    private final OfflineStorage offlineStorage;
    private final RecoveredState recovered;

    /** @throws StorageException if the directory is in use or corrupt */
    public StorageBootstrapper(StorageConfig config, Disk disk) throws StorageException {
        // With hasPeers=false, corruption is thrown.
        offlineStorage = new OfflineStorage(config.withPeers(false), disk);
        recovered = offlineStorage.getStorage().getRecoveredState();
    }

    /**
     * Records in an empty directory whether it has lost its history. If so, its member does not bootstrap an ensemble,
     * and waits to be resynchronized.
     */
    public static void setHistoryLost(StorageConfig config, Disk disk, boolean lost) throws StorageException {
        try (OfflineStorage offlineStorage = new OfflineStorage(config, disk)) {
            RecoveredState recovered = offlineStorage.getStorage().getRecoveredState();
            if (recovered.lastZxid() == 0 && recovered.origin() != RecoveredState.Origin.CORRUPT) {
                HardState saved = recovered.hardState();
                HardState hardState = new HardState(saved.epoch(), saved.votedFor(), new byte[0]);
                offlineStorage.getStorage().saveHardState(lost ? hardState.withLostHistory() : hardState, () -> {});
                offlineStorage.runPendingTasks();
            }
        }
    }

    /** Returns true if there is neither a snapshot nor a log entry. */
    public boolean isEmpty() {
        return recovered.lastZxid() == 0;
    }

    /** Returns true if the directory has never held data, or holds only an imported snapshot with no later entry. */
    public boolean isUnused() {
        if (recovered.hardState().hasLostHistory() || recovered.lastZxid() != recovered.snapshotZxid()) {
            return false;
        }
        return recovered
                .snapshot()
                .map(snapshot -> QuorumConfigCodec.decodeBootstrapSnapshotId(snapshot.metadata())
                        .filter(snapshotId -> snapshotId.kind() == BootstrapSnapshotId.Kind.IMPORTED)
                        .isPresent())
                .orElse(true);
    }

    /**
     * Atomically replaces the log and all snapshots with a bootstrap snapshot.
     *
     * @param zxid the last entry that the snapshot includes; must be positive
     * @param lastUsedEpoch the next leader's epoch will be greater than this, and than the epoch of {@code zxid}
     * @param chunks supplies the snapshot's chunks, as {@link SnapshotWriter#nextChunk} does
     */
    public void installBootstrapSnapshot(
            BootstrapSnapshotId snapshotId, long zxid, int lastUsedEpoch, Supplier<byte @Nullable []> chunks)
            throws StorageException {
        Storage storage = offlineStorage.getStorage();
        var sink = storage.writeSnapshot(zxid, QuorumConfigCodec.encodeBootstrapSnapshotId(snapshotId));
        for (byte[] chunk = chunks.get(); chunk != null; chunk = chunks.get()) {
            sink.writeChunk(ByteBuffer.wrap(chunk), () -> {});
            offlineStorage.runPendingTasks();
        }
        if (lastUsedEpoch > recovered.hardState().epoch()) {
            storage.saveHardState(
                    new HardState(
                            lastUsedEpoch,
                            Replica.NO_MEMBER,
                            recovered.hardState().attachment()),
                    () -> {});
        }
        sink.install(() -> {});
        offlineStorage.runPendingTasks();
    }

    @Override
    public void close() {
        offlineStorage.close();
    }
}
