package io.coord.zab.internal.storage;

import io.coord.zab.internal.log.EntryBatch;
import java.util.List;
import java.util.Optional;

/**
 * The result of recovery. The log has no gap, and {@code logStartZxid <= snapshotZxid() <= lastZxid}.
 *
 * @param directoryId a random non-zero number that stays the same as long as the directory is known to retain all
 *     that the member acknowledged
 * @param origin the condition in which recovery found the directory
 * @param hardState the last saved hard state, or {@link HardState#EMPTY}
 * @param snapshot the newest valid snapshot
 * @param logStartZxid the {@code prevZxid} of the log's first batch: the log holds every entry after it
 * @param lastZxid the last zxid of the log, or {@code logStartZxid} if the log is empty
 * @param committedZxid the zxid in the commit checkpoint, or 0
 * @param controlBatches every control batch in the log, oldest first, including those that the snapshot covers
 */
public record RecoveredState(
        long directoryId,
        Origin origin,
        HardState hardState,
        Optional<SnapshotInfo> snapshot,
        long logStartZxid,
        long lastZxid,
        long committedZxid,
        List<EntryBatch> controlBatches) {

    /** The condition in which recovery found a directory. */
    public enum Origin {
        /** It was empty, and has just been assigned its id. */
        FRESH,
        /** It holds all the data that it ever acknowledged. */
        INTACT,
        /** It may lack data that it acknowledged, as an older copy does. It keeps what it has, under a new id. */
        UNVERIFIED,
        /** It is corrupt, and unchanged. It appears empty, and supports nothing but {@link Storage#quarantine}. */
        CORRUPT
    }

    static RecoveredState ofEmpty(long directoryId, Origin origin) {
        return new RecoveredState(directoryId, origin, HardState.EMPTY, Optional.empty(), 0, 0, 0, List.of());
    }

    /** Returns the zxid of the snapshot, or 0 if there is none. */
    public long snapshotZxid() {
        return snapshot.map(SnapshotInfo::zxid).orElse(0L);
    }
}
