package io.coord.zab.internal.replicatedlog;

import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.storage.LogReadResult;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Reads the log sequentially: from the {@link LogCache} if possible, otherwise asynchronously from disk. */
public final class LogCursor {
    private final ReplicatedLog log;
    private final ArrayDeque<EntryBatch> readAhead = new ArrayDeque<>();
    private int readAheadRewriteCount;
    private long lastReadZxid;
    private boolean readInFlight;
    private boolean invalid;

    LogCursor(ReplicatedLog log, long lastReadZxid) {
        this.log = log;
        this.lastReadZxid = lastReadZxid;
    }

    /** Returns the last zxid of the last batch returned, or the start position if there was none. */
    public long getLastReadZxid() {
        return lastReadZxid;
    }

    /** Returns true if the log has no batch that continues from this position, so that a snapshot is required. */
    public boolean isInvalid() {
        return invalid;
    }

    /** Returns the next batch, or null at the end of the log and while a disk read is in flight. */
    public @Nullable EntryBatch nextBatch() {
        if (readAheadRewriteCount != log.getRewriteCount()) {
            readAhead.clear();
        }
        if (readInFlight || invalid || lastReadZxid == log.getLastZxid()) {
            return null;
        }
        EntryBatch batch = readAhead.isEmpty() ? log.getCachedBatchAfter(lastReadZxid) : readAhead.remove();
        if (batch == null) {
            readInFlight = true;
            log.readAfter(lastReadZxid, this::onReadCompleted);
            return null;
        }
        lastReadZxid = batch.getLastZxid();
        return batch;
    }

    private void onReadCompleted(LogReadResult result) {
        readInFlight = false;
        readAheadRewriteCount = log.getRewriteCount();
        switch (result) {
            case LogReadResult.Batches read -> {
                readAhead.addAll(read.batches());
                invalid = !readAhead.isEmpty() && readAhead.getFirst().getPrevZxid() != lastReadZxid;
            }
            case LogReadResult.Purged _ -> invalid = true;
        }
    }
}
