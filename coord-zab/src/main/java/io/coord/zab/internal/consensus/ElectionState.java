package io.coord.zab.internal.consensus;

import static io.coord.zab.internal.consensus.Replica.NO_MEMBER;

import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.replicatedlog.DiskLatencyTracker;
import io.coord.zab.internal.storage.HardState;
import io.coord.zab.internal.storage.RecoveredState;
import io.coord.zab.internal.storage.Storage;

/** A member's current epoch and votedFor. No vote is sent or counted until the hard state is synced. */
final class ElectionState {
    private final Storage storage;
    private final Runnable wakeUp;
    private final boolean lostHistory;
    private boolean ensembleExists;
    private boolean ensembleBootstrapped;
    private int epoch;
    private int votedFor;
    private final DiskLatencyTracker saveLatency = new DiskLatencyTracker();
    private int savesInFlight;
    private int attemptCount;

    ElectionState(int localId, Storage storage, Runnable wakeUp) {
        this.storage = storage;
        this.wakeUp = wakeUp;
        RecoveredState recovered = storage.getRecoveredState();
        HardState hardState = recovered.hardState();
        epoch = Math.max(hardState.epoch(), Zxid.getEpoch(recovered.lastZxid()));
        // An imported or unsafely recovered log ends in an epoch that had no election. A self-vote prevents one.
        votedFor = epoch == hardState.epoch() ? (int) hardState.votedFor() : localId;
        lostHistory = hardState.hasLostHistory();
        ensembleExists = lostHistory;
    }

    int getEpoch() {
        return epoch;
    }

    /** Returns the member that this one voted for or follows in the current epoch, or {@code NO_MEMBER}. */
    int getVotedFor() {
        return votedFor;
    }

    boolean isDurable() {
        return savesInFlight == 0;
    }

    /** Returns how long this member's latest vote took to become durable. */
    int getSaveLatencyTicks() {
        return saveLatency.getLatencyTicks();
    }

    void tick() {
        saveLatency.tick(savesInFlight > 0);
    }

    /** Advances to {@code newEpoch} without voting. This is not persisted, because losing it in a crash is safe. */
    void advanceEpoch(int newEpoch) {
        epoch = newEpoch;
        votedFor = NO_MEMBER;
    }

    /** Votes for {@code memberId} in the current epoch, unless votedFor is already set. */
    void voteFor(int memberId) {
        if (votedFor == NO_MEMBER) {
            saveHardState(epoch, memberId);
        }
    }

    /** Counts a candidacy. Returns the number of earlier ones since this member last had a leader. */
    int getAndIncrementAttemptCount() {
        return attemptCount++;
    }

    void resetAttemptCount() {
        attemptCount = 0;
    }

    /** Records that a peer has a committed ensemble id. */
    void markEnsembleBootstrapped() {
        ensembleBootstrapped = true;
    }

    boolean isEnsembleBootstrapped() {
        return ensembleBootstrapped;
    }

    /** Records that a peer has data. */
    void markEnsembleExists() {
        ensembleExists = true;
    }

    /**
     * Returns true if a log that ends at {@code lastZxid} may become the leader's. An empty log may not once the
     * ensemble is known to have data.
     */
    boolean isEligibleLog(long lastZxid) {
        return lastZxid > 0 || !ensembleExists;
    }

    private void saveHardState(int voteEpoch, int memberId) {
        votedFor = memberId;
        savesInFlight++;
        HardState hardState = new HardState(voteEpoch, memberId, new byte[0]);
        storage.saveHardState(lostHistory ? hardState.withLostHistory() : hardState, () -> {
            savesInFlight--;
            saveLatency.onCompleted();
            wakeUp.run();
        });
    }
}
