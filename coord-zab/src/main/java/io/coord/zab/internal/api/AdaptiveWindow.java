package io.coord.zab.internal.api;

/**
 * A flow control window that bounds a delay instead of a size. It admits a minimum, plus as many bytes as completed during
 * the last few ticks, so what is in flight takes about that long at any throughput. Like TCP's slow start, it doubles with
 * each round trip while the consumer keeps up.
 */
public final class AdaptiveWindow {
    private final long minBytes;

    /** A ring buffer of the values that {@link #completedBytes} had at the most recent ticks. */
    private final long[] completedBytesByTick;

    private int oldestIndex;
    private long startedBytes;
    private long completedBytes;

    /** Creates a window that keeps the delay near {@code targetTicks}, plus the time that {@code minBytes} take. */
    public AdaptiveWindow(long minBytes, int targetTicks) {
        this.minBytes = minBytes;
        completedBytesByTick = new long[targetTicks];
    }

    /** Returns the bytes that may be started now. If that is positive, one item of any size may be. */
    public long getAvailableBytes() {
        return minBytes + (completedBytes - completedBytesByTick[oldestIndex]) - getInflightBytes();
    }

    public long getInflightBytes() {
        return startedBytes - completedBytes;
    }

    /** Returns the total of all calls of {@link #start}. */
    public long getStartedBytes() {
        return startedBytes;
    }

    public long getCompletedBytes() {
        return completedBytes;
    }

    public void start(long byteCount) {
        startedBytes += byteCount;
    }

    public void complete(long byteCount) {
        completeThrough(completedBytes + byteCount);
    }

    /** Records that the first {@code totalBytes} have completed. A lower value than before is ignored. */
    public void completeThrough(long totalBytes) {
        completedBytes = Math.clamp(totalBytes, completedBytes, startedBytes);
    }

    public void tick() {
        completedBytesByTick[oldestIndex] = completedBytes;
        oldestIndex = (oldestIndex + 1) % completedBytesByTick.length;
    }
}
