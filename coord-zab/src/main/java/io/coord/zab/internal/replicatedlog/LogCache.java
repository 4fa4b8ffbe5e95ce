package io.coord.zab.internal.replicatedlog;

import io.coord.zab.internal.log.EntryBatch;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An in-memory cache of the newest batches of the log. */
final class LogCache {
    private final ProtocolLimits limits;
    private final ArrayDeque<EntryBatch> batches = new ArrayDeque<>();
    private final Map<Long, EntryBatch> batchesByPrevZxid = new HashMap<>();
    private long sizeBytes;

    LogCache(ProtocolLimits limits) {
        this.limits = limits;
    }

    @Nullable
    EntryBatch getBatchAfter(long zxid) {
        return batchesByPrevZxid.get(zxid);
    }

    long getSizeBytes() {
        return sizeBytes;
    }

    void add(EntryBatch batch) {
        batches.add(batch);
        batchesByPrevZxid.put(batch.getPrevZxid(), batch);
        sizeBytes += ProtocolLimits.estimateSizeBytes(batch);
    }

    void truncateAfter(long zxid) {
        while (!batches.isEmpty() && batches.getLast().getLastZxid() > zxid) {
            removeFromIndex(batches.removeLast());
        }
    }

    /** Evicts the oldest synced batches while the cache exceeds its limit, which is higher for unapplied batches. */
    void trim(long syncedZxid, long appliedZxid) {
        while (!batches.isEmpty()) {
            long oldestZxid = batches.getFirst().getLastZxid();
            if (oldestZxid > syncedZxid
                    || sizeBytes
                            <= (oldestZxid > appliedZxid ? limits.maxUnappliedCacheBytes() : limits.windowBytes())) {
                return;
            }
            removeFromIndex(batches.removeFirst());
        }
    }

    private void removeFromIndex(EntryBatch batch) {
        batchesByPrevZxid.remove(batch.getPrevZxid());
        sizeBytes -= ProtocolLimits.estimateSizeBytes(batch);
    }
}
