package io.coord.zab.internal.replicatedlog;

import io.coord.zab.internal.api.ReplicaListener;
import io.coord.zab.internal.api.SnapshotLoader;
import io.coord.zab.internal.api.StateMachine;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.membership.QuorumConfig;
import io.coord.zab.internal.storage.SnapshotSink;
import io.coord.zab.internal.storage.Storage;
import org.jspecify.annotations.Nullable;

/** Applies committed entries to the state machine: first the snapshot, if any, and then the log batch by batch. */
public final class LogApplier {
    private final ReplicatedLog log;
    private final Storage storage;
    private final StateMachine stateMachine;
    private final ReplicaListener listener;
    private final ProtocolLimits limits;

    private final DigestVerifier digestVerifier;
    private LogCursor cursor;
    private QuorumConfig appliedConfig;
    private long appliedZxid;

    /** Non-null while a snapshot must be loaded before any further entry is applied. */
    private @Nullable SnapshotLoadTask loadTask;

    public LogApplier(
            ReplicatedLog log,
            Storage storage,
            StateMachine stateMachine,
            ReplicaListener listener,
            ProtocolLimits limits) {
        this.log = log;
        this.storage = storage;
        this.stateMachine = stateMachine;
        this.listener = listener;
        this.limits = limits;
        digestVerifier = new DigestVerifier(stateMachine);
        cursor = log.openCursorAfter(0);
        appliedConfig = log.getConfigAt(log.getCommittedZxid());
        if (storage.getNewestSnapshot().isPresent()) {
            loadTask = new SnapshotLoadTask(storage, stateMachine);
            loadTask.onSnapshotDurable();
        }
    }

    public long getAppliedZxid() {
        return appliedZxid;
    }

    /** Returns the quorum config in effect at the applied zxid. */
    public QuorumConfig getAppliedConfig() {
        return appliedConfig;
    }

    /** Returns the zxid to which {@link #getDigest} belongs, or 0 while a snapshot replaces the state. */
    public long getDigestZxid() {
        return loadTask == null ? appliedZxid : 0;
    }

    public long getDigest() {
        return stateMachine.getDigest();
    }

    public DigestVerifier getDigestVerifier() {
        return digestVerifier;
    }

    /** Returns true if the state machine can decode every command in {@code batch}. */
    public boolean isDecodable(EntryBatch batch) {
        boolean[] decodable = {true};
        batch.forEach((_, array, offset, length) -> decodable[0] &= stateMachine.isDecodable(array, offset, length));
        return decodable[0];
    }

    boolean isLoadingSnapshot() {
        return loadTask != null;
    }

    /** Compares the leader's {@code digest} with the local one when {@code zxid} is the applied zxid, now or later. */
    public void expectDigest(long zxid, long digest) {
        digestVerifier.addLeaderDigest(zxid, digest);
        if (loadTask == null) {
            digestVerifier.compareAt(appliedZxid);
        }
    }

    /** Replaces the log with a completely received snapshot, and schedules loading it into the state machine. */
    public void installSnapshot(SnapshotSink sink, long zxid, byte[] metadata) {
        loadTask = new SnapshotLoadTask(storage, stateMachine);
        digestVerifier.reset();
        log.replaceWithSnapshot(sink, zxid, metadata, loadTask::onSnapshotDurable);
    }

    /**
     * Installs a loaded snapshot, if any, and applies one slice of the committed entries.
     *
     * @param wakeUp runs when work that was waiting for the disk can continue
     * @return true if more work can be done immediately
     */
    public boolean advance(Runnable wakeUp) {
        if (loadTask != null) {
            SnapshotLoader loader = loadTask.poll(wakeUp);
            if (loader == null) {
                return false;
            }
            long zxid = loadTask.getZxid();
            loadTask = null;
            appliedZxid = zxid;
            cursor = log.openCursorAfter(zxid);
            loader.install(zxid);
            applyConfig(log.getConfigAt(zxid), true);
            digestVerifier.compareAt(zxid);
        }
        return applySlice();
    }

    private boolean applySlice() {
        long appliedBytes = 0;
        while (appliedZxid < log.getCommittedZxid()) {
            if (appliedBytes >= limits.sliceBytes()) {
                return true;
            }
            EntryBatch batch = cursor.nextBatch();
            if (batch == null) {
                if (cursor.isInvalid()) {
                    throw new IllegalStateException(
                            "The log has no batch after appliedZxid=" + Zxid.toString(appliedZxid)
                                    + ", although committedZxid=" + Zxid.toString(log.getCommittedZxid()));
                }
                break;
            }
            applyBatch(batch);
            appliedBytes += ProtocolLimits.estimateSizeBytes(batch);
        }
        return false;
    }

    private void applyBatch(EntryBatch batch) {
        if (batch.getKind() == EntryBatch.Kind.CONTROL) {
            appliedZxid = batch.getLastZxid();
            applyConfig(log.getConfigAt(appliedZxid), false);
        } else {
            stateMachine.apply(batch);
            appliedZxid = batch.getLastZxid();
        }
        digestVerifier.compareAt(appliedZxid);
    }

    private void applyConfig(QuorumConfig config, boolean fromSnapshot) {
        boolean hasNewLevel = config.featureLevel() != appliedConfig.featureLevel();
        appliedConfig = config;
        if (hasNewLevel) {
            listener.onFeatureLevelChanged(config.featureLevel());
        }
        if (config.deliversMembership(appliedZxid, fromSnapshot)) {
            listener.onMembershipChanged(config.membership(), config.membershipZxid());
        }
    }
}
