package io.coord.zab.internal.replicatedlog;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A sparse index from zxids to byte offsets in the log, for estimating how far a member is behind. */
final class LogSizeIndex {
    private final long intervalBytes;
    private final NavigableMap<Long, Long> offsetsByZxid = new TreeMap<>();
    private long endOffset;
    private long lastIndexedOffset;

    LogSizeIndex(long intervalBytes, long startZxid) {
        this.intervalBytes = intervalBytes;
        offsetsByZxid.put(startZxid, 0L);
    }

    /** Records {@code byteCount} more bytes of log, which end at {@code lastZxid}. */
    void append(long lastZxid, long byteCount) {
        endOffset += byteCount;
        if (endOffset - lastIndexedOffset >= intervalBytes) {
            lastIndexedOffset = endOffset;
            offsetsByZxid.put(lastZxid, endOffset);
        }
    }

    /** Returns the size of the entries after {@code zxid}, rounded up to an indexed position. */
    long getBytesAfter(long zxid) {
        Map.Entry<Long, Long> floorEntry = offsetsByZxid.floorEntry(zxid);
        return endOffset - (floorEntry == null ? offsetsByZxid.firstEntry() : floorEntry).getValue();
    }

    void discardBefore(long zxid) {
        Long floorZxid = offsetsByZxid.floorKey(zxid);
        if (floorZxid != null) {
            offsetsByZxid.headMap(floorZxid).clear();
        }
    }

    void truncateAfter(long zxid) {
        endOffset -= getBytesAfter(zxid);
        lastIndexedOffset = endOffset;
        offsetsByZxid.tailMap(zxid).clear();
        offsetsByZxid.put(zxid, endOffset);
    }
}
