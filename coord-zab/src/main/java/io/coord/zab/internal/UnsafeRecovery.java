package io.coord.zab.internal;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.membership.QuorumConfig;
import io.coord.zab.internal.membership.QuorumConfigCodec;
import io.coord.zab.internal.storage.RecoveredState;
import io.coord.zab.internal.storage.Storage;
import io.coord.zab.internal.storage.StorageConfig;
import java.io.IOException;
import java.util.List;

/** Recovers from the permanent loss of a quorum, at the risk of losing committed writes. */
public final class UnsafeRecovery {
    /** Added to the epoch so that it exceeds any epoch that the lost members or their clients can have seen. */
    private static final int EPOCH_INCREMENT = 10_000;

    private UnsafeRecovery() {}

    /**
     * Makes the data of the stopped member {@code memberId} authoritative. Once started, that member serves as the only
     * voter and overwrites the data of each member that connects. When a majority has resynchronized, the previous
     * membership is restored. Writes that this member had not received are lost. Use it on one member only.
     *
     * @return the zxid of the last entry that is kept
     * @throws IOException if the directory is in use or corrupt, or holds no quorum config that includes
     *     {@code memberId}
     */
    public static long forceQuorum(int memberId, StorageConfig config, Disk disk) throws IOException {
        if (!disk.exists(config.dataDir())) {
            throw new IOException("dataDir " + config.dataDir() + " does not exist");
        }
        // With hasPeers=false, corruption is thrown.
        try (OfflineStorage offlineStorage = new OfflineStorage(config.withPeers(false), disk)) {
            Storage storage = offlineStorage.getStorage();
            storage.append(List.of(createRecoveryEntry(memberId, storage.getRecoveredState(), config)), () -> {});
            offlineStorage.runPendingTasks();
            return storage.getRecoveredState().lastZxid();
        }
    }

    private static EntryBatch createRecoveryEntry(int memberId, RecoveredState recovered, StorageConfig config)
            throws IOException {
        QuorumConfig quorumConfig = QuorumConfigCodec.findLatestConfig(recovered)
                .orElseThrow(() ->
                        new IOException("dataDir " + config.dataDir() + " holds no quorum config of an ensemble"));
        if (!quorumConfig.addresses().containsKey(memberId)) {
            throw new IOException("Member " + memberId + " does not belong to the ensemble in " + config.dataDir()
                    + ", whose members are " + quorumConfig.addresses().keySet());
        }
        int epoch = Math.max(recovered.hardState().epoch(), Zxid.getEpoch(recovered.lastZxid()));
        long zxid = Zxid.of(Math.addExact(epoch, EPOCH_INCREMENT), 1);
        QuorumConfig forcedConfig = quorumConfig.forceSingleVoter(memberId, recovered.directoryId(), zxid);
        return EntryBatch.ofControlEntry(recovered.lastZxid(), zxid, 0, QuorumConfigCodec.encode(forcedConfig));
    }
}
