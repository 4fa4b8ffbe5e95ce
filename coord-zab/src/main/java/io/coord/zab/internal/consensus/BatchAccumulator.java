package io.coord.zab.internal.consensus;

import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.EntryBatchBuilder;
import io.coord.zab.internal.membership.QuorumConfig;
import io.coord.zab.internal.membership.QuorumConfigCodec;
import io.coord.zab.internal.replicatedlog.ProtocolLimits;
import io.coord.zab.internal.replicatedlog.ReplicatedLog;
import java.util.ArrayDeque;
import java.util.function.LongSupplier;

/**
 * Accumulates a leader's commands into batches, and decides when each batch is appended to the log.
 *
 * <p>When nothing is in flight, a command is appended immediately. Under load, commands accumulate while earlier
 * batches are being synced, so the batch size adapts to the load without a timer.
 */
final class BatchAccumulator {
    /** A second batch hides the network latency. More would only split the followers' group commits. */
    private static final int MAX_PARTIAL_BATCHES_IN_FLIGHT = 2;

    /** On a wide-area link, waiting for one of those batches would add up to a round trip. */
    private static final int MAX_BATCH_INTERVAL_MILLIS = 10;

    private final ReplicatedLog log;
    private final ProtocolLimits limits;
    private final LongSupplier wallClockMillis;
    private final ListenerNotifier notifier;
    private final EntryBatchBuilder openBatch = new EntryBatchBuilder();
    private final ArrayDeque<EntryBatch> sealedBatches = new ArrayDeque<>();
    private final InflightWindow uncommitted;
    private final InflightWindow unsynced;
    private final ProposalThrottle throttle;
    private long lastSealedZxid;
    private long openBatchZxid;
    private long lastSealedMillis;

    BatchAccumulator(
            ReplicatedLog log,
            ProtocolLimits limits,
            LongSupplier wallClockMillis,
            ListenerNotifier notifier,
            ProposalThrottle throttle,
            long epochStartZxid) {
        this.throttle = throttle;
        this.log = log;
        this.limits = limits;
        this.wallClockMillis = wallClockMillis;
        this.notifier = notifier;
        uncommitted = new InflightWindow(limits.windowBytes());
        unsynced = new InflightWindow(limits.windowBytes());
        lastSealedZxid = log.getLastZxid();
        openBatchZxid = epochStartZxid;
    }

    /** Returns the zxid that the next command or control entry will get. */
    long getNextZxid() {
        return openBatchZxid + openBatch.getEntryCount();
    }

    /** Returns true if every accepted entry is committed. */
    boolean isDrained() {
        return log.getCommittedZxid() == getNextZxid() - 1;
    }

    void addCommand(byte[] command, int offset, int length) {
        sealIfFull(length);
        openBatch.add(command, offset, length);
    }

    void addForwardedCommands(EntryBatch forwardedBatch) {
        sealIfFull(forwardedBatch.getPayloadLength());
        openBatch.addEncodedEntries(
                forwardedBatch.getArray(), forwardedBatch.getPayloadOffset(), forwardedBatch.getPayloadLength());
    }

    /** Appends {@code config} as a control entry immediately, after every accepted command. */
    void proposeConfig(QuorumConfig config) {
        sealOpenBatch();
        enqueueBatch(EntryBatch.ofControlEntry(
                lastSealedZxid, openBatchZxid, wallClockMillis.getAsLong(), QuorumConfigCodec.encode(config)));
        while (!sealedBatches.isEmpty()) {
            appendOldestBatch();
        }
    }

    /** Seals the open batch if the pipeline is idle, and appends as many sealed batches as the windows and the throttle allow. */
    void appendReadyBatches() {
        uncommitted.releaseThrough(log.getCommittedZxid());
        unsynced.releaseThrough(log.getSyncedZxid());
        int inflightCount = uncommitted.getEntryCount();
        boolean idle = inflightCount == 0
                || (unsynced.getEntryCount() == 0
                        && (inflightCount < MAX_PARTIAL_BATCHES_IN_FLIGHT || isOpenBatchOverdue()));
        if (idle && unsynced.hasCapacity() && throttle.hasCapacity()) {
            sealOpenBatch();
        }
        while (!sealedBatches.isEmpty()
                && uncommitted.hasCapacity()
                && unsynced.hasCapacity()
                && throttle.hasCapacity()) {
            appendOldestBatch();
        }
    }

    private boolean isOpenBatchOverdue() {
        return !openBatch.isEmpty()
                && sealedBatches.isEmpty()
                && uncommitted.hasCapacity()
                && Math.abs(wallClockMillis.getAsLong() - lastSealedMillis) >= MAX_BATCH_INTERVAL_MILLIS;
    }

    private void sealIfFull(int additionalBytes) {
        if (additionalBytes > limits.batchBytes() - openBatch.getPayloadLength()) {
            sealOpenBatch();
        }
    }

    private void sealOpenBatch() {
        if (!openBatch.isEmpty()) {
            lastSealedMillis = wallClockMillis.getAsLong();
            enqueueBatch(openBatch.build(lastSealedZxid, openBatchZxid, lastSealedMillis));
        }
    }

    private void enqueueBatch(EntryBatch batch) {
        sealedBatches.add(batch);
        lastSealedZxid = batch.getLastZxid();
        openBatchZxid = lastSealedZxid + 1;
    }

    private void appendOldestBatch() {
        EntryBatch batch = sealedBatches.remove();
        log.append(batch);
        throttle.consume(batch.getEncodedLength());
        notifier.notifyBatchProposed(batch.getEntryCount(), batch.getPayloadLength());
        uncommitted.add(batch.getLastZxid(), ProtocolLimits.estimateSizeBytes(batch));
        unsynced.add(batch.getLastZxid(), ProtocolLimits.estimateSizeBytes(batch));
    }
}
