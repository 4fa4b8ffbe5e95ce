package io.coord.zab.internal.replicatedlog;

import io.coord.zab.internal.api.ReplicaException;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.membership.EpochHistory;
import io.coord.zab.internal.membership.QuorumConfig;
import io.coord.zab.internal.membership.QuorumConfigCodec;
import io.coord.zab.internal.storage.LogReadResult;
import io.coord.zab.internal.storage.RecoveredState;
import io.coord.zab.internal.storage.SnapshotInfo;
import io.coord.zab.internal.storage.SnapshotSink;
import io.coord.zab.internal.storage.Storage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The protocol's view of the log: changes are visible immediately, and become durable asynchronously.
 *
 * <p>An epoch has one leader, so a zxid identifies one entry and all entries before it (Raft's log matching property).
 * Zxids are consecutive except where a control entry starts an epoch, so the control entries alone determine which
 * zxids the log contains.
 */
public final class ReplicatedLog {
    private record ControlEntry(long prevZxid, QuorumConfig config) {}

    private final Storage storage;
    private final ProtocolLimits limits;
    private final Runnable wakeUp;
    private final LogCache cache;
    private final TreeMap<Long, ControlEntry> controlEntries = new TreeMap<>();
    private final List<EntryBatch> unflushedBatches = new ArrayList<>();

    /** For each storage write in flight, the zxid up to which the current log is durable once it completes. */
    private final ArrayDeque<Long> pendingWriteZxids = new ArrayDeque<>();

    /** The quorum config in effect before the first of {@link #controlEntries}. */
    private QuorumConfig baseConfig;

    private QuorumConfig latestConfig;
    private long startZxid;
    private long committedZxid;
    private long syncedZxid;

    /** An entry that was known to be committed before the restart, or 0. It is protected, but not applied unasked. */
    private long checkpointZxid;

    private long lastZxid;
    private int rewriteCount;
    private final DiskLatencyTracker writeLatency = new DiskLatencyTracker();
    private final LogSizeIndex sizeIndex;
    private long retainedZxid = Long.MAX_VALUE;
    private int ticksSincePurge;

    /** @param wakeUp runs whenever a storage operation completes */
    public ReplicatedLog(Storage storage, ProtocolLimits limits, Runnable wakeUp) {
        this.storage = storage;
        this.limits = limits;
        this.wakeUp = wakeUp;
        RecoveredState recovered = storage.getRecoveredState();
        cache = new LogCache(limits);
        baseConfig = decodeSnapshotConfig(
                recovered.snapshot().map(SnapshotInfo::metadata).orElse(new byte[0]));
        latestConfig = baseConfig;
        startZxid = recovered.logStartZxid();
        committedZxid = recovered.snapshotZxid();
        lastZxid = recovered.lastZxid();
        syncedZxid = lastZxid;
        sizeIndex = new LogSizeIndex(limits.sliceBytes(), startZxid);
        sizeIndex.append(committedZxid, Math.max(0, storage.getStats().logBytes() - storage.getBytesSinceSnapshot()));
        sizeIndex.append(lastZxid, storage.getBytesSinceSnapshot());
        recovered.controlBatches().forEach(this::indexControlEntry);
        checkpointZxid = containsZxid(recovered.committedZxid()) ? recovered.committedZxid() : 0;
    }

    /** Returns the lowest zxid from which another member can catch up without a snapshot. */
    public long getStartZxid() {
        return Math.max(startZxid, latestConfig.identity().unsafeRecoveryZxid());
    }

    public long getCommittedZxid() {
        return committedZxid;
    }

    /** Returns the zxid up to which the log is durable. */
    public long getSyncedZxid() {
        return syncedZxid;
    }

    public long getLastZxid() {
        return lastZxid;
    }

    /** Returns true if every entry is durable. */
    public boolean isSynced() {
        return syncedZxid == lastZxid;
    }

    /** Returns an estimate, which errs on the high side, of the size of the entries after {@code zxid}. */
    public long getBytesAfter(long zxid) {
        return sizeIndex.getBytesAfter(zxid);
    }

    /** Returns how long the latest write to the log took. */
    public int getWriteLatencyTicks() {
        return writeLatency.getLatencyTicks();
    }

    /** Counts a tick, checkpoints the committed zxid, and purges files once per election timeout. */
    public void tick() {
        writeLatency.tick(!pendingWriteZxids.isEmpty());
        checkpointCommittedZxid();
        if (++ticksSincePurge >= limits.electionTimeoutTicks()) {
            purgeFiles();
        }
    }

    /** Keeps the entries after {@code zxid} available to other members, whatever snapshots are taken. */
    public void retainAfter(long zxid) {
        boolean retainsMore = zxid < retainedZxid;
        retainedZxid = zxid;
        if (retainsMore) {
            purgeFiles();
        }
    }

    /** Returns the last quorum config in the log. As in Raft, it is in effect whether or not it is committed. */
    public QuorumConfig getLatestConfig() {
        return latestConfig;
    }

    /** Returns the quorum config in effect at {@code zxid}, which must not precede the newest snapshot. */
    QuorumConfig getConfigAt(long zxid) {
        Map.Entry<Long, ControlEntry> controlEntry = controlEntries.floorEntry(zxid);
        return controlEntry == null ? baseConfig : controlEntry.getValue().config();
    }

    /** Returns true if the latest quorum config is known to be committed. */
    public boolean isLatestConfigCommitted() {
        return controlEntries.isEmpty() || controlEntries.lastKey() <= committedZxid;
    }

    /** Returns true if {@code memberId} is a voter in the last committed quorum config or in any later one. */
    public boolean isVoterSinceCommittedConfig(int memberId) {
        return getConfigAt(committedZxid).isVoter(memberId)
                || controlEntries.tailMap(committedZxid).values().stream()
                        .anyMatch(controlEntry -> controlEntry.config().isVoter(memberId));
    }

    /** Returns the highest zxid in this log that is at most {@code zxid}, which must not precede the log's start. */
    public long getFloorZxid(long zxid) {
        if (zxid >= lastZxid) {
            return lastZxid;
        }
        Map.Entry<Long, ControlEntry> nextControlEntry = controlEntries.higherEntry(zxid);
        return nextControlEntry == null
                ? zxid
                : Math.min(zxid, nextControlEntry.getValue().prevZxid());
    }

    /**
     * Returns the zxid after which the leader should retry, when the entries after {@code zxid} are rejected. Unsynced
     * entries are requested again, so that they count against the leader's in-flight window and a stalled disk cannot
     * exhaust the heap.
     */
    public long getRejectHintZxid(long zxid) {
        return Math.max(startZxid, Math.min(getFloorZxid(zxid), syncedZxid));
    }

    /**
     * Returns true if this member has the entry {@code zxid} of a leader's log. Every leader has all committed entries.
     */
    public boolean containsZxid(long zxid) {
        return zxid <= committedZxid || getFloorZxid(zxid) == zxid;
    }

    /**
     * Returns true if this log started from {@code bootstrapSnapshotId}. Logs that started from different snapshots
     * share no entry, even where their zxids are equal.
     */
    public boolean hasBootstrapSnapshot(long bootstrapSnapshotId) {
        return latestConfig.identity().bootstrapSnapshot().id() == bootstrapSnapshotId;
    }

    /** Appends {@code batch} in memory. The next {@link #flush} passes it to the storage. */
    public void append(EntryBatch batch) {
        if (batch.getPrevZxid() != lastZxid) {
            throw new IllegalStateException(
                    "Cannot append " + batch + ": its prevZxid differs from lastZxid=" + Zxid.toString(lastZxid));
        }
        indexControlEntry(batch);
        cache.add(batch);
        unflushedBatches.add(batch);
        sizeIndex.append(batch.getLastZxid(), batch.getEncodedLength());
        lastZxid = batch.getLastZxid();
    }

    /**
     * Removes the epoch of {@code zxid} and all later entries if, in the leader's log, that epoch number has the other id
     * {@code epochId}.
     */
    public void truncateConflictingEpoch(long zxid, long epochId) {
        EpochHistory.Epoch epoch = latestConfig.epochHistory().findConflictingEpoch(zxid, epochId);
        if (epoch != null) {
            truncateAfter(epoch.prevZxid());
        }
    }

    /** Lets the storage record the last entry that is both committed and synced. */
    public void checkpointCommittedZxid() {
        storage.recordCommittedZxid(Math.min(committedZxid, syncedZxid));
    }

    /**
     * Checks that the snapshot with {@code metadata} may replace this log.
     *
     * @throws ReplicaException if it lacks a committed entry that no unsafe recovery has discarded
     */
    public void checkSnapshotKeepsCommittedEntries(byte[] metadata) {
        QuorumConfig config = decodeSnapshotConfig(metadata);
        long zxid = getProtectedZxid();
        if (hasBootstrapSnapshot(config.identity().bootstrapSnapshot().id())
                && config.identity().unsafeRecoveryZxid()
                        <= latestConfig.identity().unsafeRecoveryZxid()
                && config.epochHistory()
                        .excludesEntry(zxid, latestConfig.epochHistory().getEpochId(zxid))) {
            throw createHistoryConflictException();
        }
    }

    /**
     * Removes all entries after {@code zxid}.
     *
     * @throws ReplicaException if one of them is committed
     */
    public void truncateAfter(long zxid) {
        if (zxid == lastZxid) {
            return;
        }
        if (zxid < getProtectedZxid()) {
            throw createHistoryConflictException();
        }
        flush();
        rewindTo(zxid);
        storage.truncateAfter(zxid, wakeUp);
    }

    /** Replaces the entire log with a received snapshot. */
    void replaceWithSnapshot(SnapshotSink sink, long zxid, byte[] metadata, Runnable onDurable) {
        flush();
        baseConfig = decodeSnapshotConfig(metadata);
        rewindTo(0);
        checkpointZxid = 0;
        startZxid = zxid;
        committedZxid = zxid;
        lastZxid = zxid;
        pendingWriteZxids.add(zxid);
        sink.install(() -> {
            onDurable.run();
            onWriteCompleted();
        });
    }

    /** Commits the entries up to {@code zxid}, which must not exceed the last zxid. */
    public void advanceCommittedZxid(long zxid) {
        if (zxid > lastZxid) {
            throw new IllegalStateException("Cannot commit beyond the end of the log: zxid=" + Zxid.toString(zxid)
                    + " > lastZxid=" + Zxid.toString(lastZxid));
        }
        committedZxid = Math.max(committedZxid, zxid);
    }

    /** Passes all unflushed batches to the storage as one write. */
    public void flush() {
        if (!unflushedBatches.isEmpty()) {
            pendingWriteZxids.add(lastZxid);
            storage.append(unflushedBatches, this::onWriteCompleted);
            unflushedBatches.clear();
        }
    }

    /** Returns a cursor over the batches after {@code zxid}. */
    public LogCursor openCursorAfter(long zxid) {
        return new LogCursor(this, zxid);
    }

    /**
     * Advances the log's start to {@code snapshotZxid} or the retained zxid, and discards the control entries up to it. Members
     * that are further behind then need a snapshot. No file is deleted.
     */
    void compactThrough(long snapshotZxid) {
        long zxid = Math.min(snapshotZxid, retainedZxid);
        if (zxid > startZxid) {
            baseConfig = getConfigAt(zxid);
            controlEntries.headMap(zxid, true).clear();
            sizeIndex.discardBefore(zxid);
            startZxid = zxid;
        }
    }

    public long getCacheBytes() {
        return cache.getSizeBytes();
    }

    public void trimCache(long appliedZxid) {
        cache.trim(syncedZxid, appliedZxid);
    }

    @Nullable
    EntryBatch getCachedBatchAfter(long zxid) {
        return cache.getBatchAfter(zxid);
    }

    void readAfter(long zxid, Consumer<LogReadResult> callback) {
        storage.read(zxid, limits.sliceBytes(), result -> {
            callback.accept(result);
            wakeUp.run();
        });
    }

    /** Returns a counter that increases whenever entries are removed, so that a cursor can discard its read-ahead. */
    int getRewriteCount() {
        return rewriteCount;
    }

    private void purgeFiles() {
        ticksSincePurge = 0;
        storage.purgeFiles(retainedZxid);
    }

    private long getProtectedZxid() {
        return Math.max(committedZxid, checkpointZxid);
    }

    private ReplicaException createHistoryConflictException() {
        return new ReplicaException("the leader's log lacks committed entries that this member holds (committedZxid="
                + Zxid.toString(getProtectedZxid()) + "), so other members must have been rolled back. Its log is"
                + " unchanged. To keep this member's writes, see `coord force-quorum --help`; to keep the others', empty"
                + " this member's data directories");
    }

    private void rewindTo(long zxid) {
        rewriteCount++;
        cache.truncateAfter(zxid);
        sizeIndex.truncateAfter(zxid);
        controlEntries.tailMap(zxid, false).clear();
        latestConfig = getConfigAt(zxid);
        lastZxid = zxid;
        syncedZxid = Math.min(syncedZxid, zxid);
        for (int remaining = pendingWriteZxids.size(); remaining > 0; remaining--) {
            pendingWriteZxids.add(Math.min(pendingWriteZxids.remove(), zxid));
        }
    }

    private void onWriteCompleted() {
        writeLatency.onCompleted();
        syncedZxid = Math.max(syncedZxid, pendingWriteZxids.remove());
        wakeUp.run();
    }

    private void indexControlEntry(EntryBatch batch) {
        if (batch.getKind() == EntryBatch.Kind.CONTROL) {
            latestConfig = QuorumConfigCodec.decode(batch.getFirstEntry());
            controlEntries.put(batch.getFirstZxid(), new ControlEntry(batch.getPrevZxid(), latestConfig));
        }
    }

    private QuorumConfig decodeSnapshotConfig(byte[] metadata) {
        return QuorumConfigCodec.decodeBootstrapSnapshotId(metadata)
                .map(snapshotId -> QuorumConfig.bootstrap(limits.config().bootstrapMembership(), snapshotId))
                .orElseGet(() -> QuorumConfigCodec.decode(metadata));
    }
}
