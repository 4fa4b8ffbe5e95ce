package io.coord.zab.internal.storage;

import io.coord.zab.internal.log.EntryBatch;
import java.util.List;

/** The result of {@link Storage#read}. */
public sealed interface LogReadResult {
    /**
     * Consecutive batches; empty if the log ends at or before the requested zxid. The first batch's {@code prevZxid}
     * equals the requested zxid if and only if a batch of this log ends there or the log starts there.
     */
    record Batches(List<EntryBatch> batches) implements LogReadResult {}

    /** The log starts at {@code logStartZxid}, after the requested zxid. Only a snapshot has the earlier entries. */
    record Purged(long logStartZxid) implements LogReadResult {}
}
