package io.coord.zab.internal.replicatedlog;

/** Measures, in ticks, how long the latest operation of one kind waited for the disk. */
public final class DiskLatencyTracker {
    private boolean completedSinceTick;
    private int waitingTicks;
    private int latencyTicks;

    /** Counts a tick, during which an operation is in flight if {@code waiting} is true. */
    public void tick(boolean waiting) {
        if (completedSinceTick) {
            completedSinceTick = false;
            latencyTicks = waitingTicks;
            waitingTicks = 0;
        } else if (waiting) {
            waitingTicks++;
        }
    }

    public void onCompleted() {
        completedSinceTick = true;
    }

    public int getLatencyTicks() {
        return completedSinceTick ? waitingTicks : latencyTicks;
    }
}
