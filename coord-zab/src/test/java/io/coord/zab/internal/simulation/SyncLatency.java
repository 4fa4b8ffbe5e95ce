package io.coord.zab.internal.simulation;

import io.coord.zab.internal.disk.SimulatedDisk;
import io.coord.zab.internal.storage.StorageExecutors;
import java.util.concurrent.Executor;

/** Makes each sync of one machine's disk take a fixed time, which occupies its thread and delays what follows it. */
public final class SyncLatency {
    private final Scheduler scheduler;
    private final SimulatedDisk disk;
    private long latencyMicros;

    /** The disk's sync count when the running storage task started, or -1 outside such a task. */
    private long syncCountAtStart = -1;

    public SyncLatency(Scheduler scheduler, SimulatedDisk disk) {
        this.scheduler = scheduler;
        this.disk = disk;
    }

    /** Sets the latency until the returned action is run. */
    public Runnable setMillis(long latencyMillis) {
        latencyMicros = Scheduler.millisToMicros(latencyMillis);
        return () -> latencyMicros = 0;
    }

    /** Returns the executors of one process, with the latency applied. */
    public StorageExecutors createExecutors(
            SimulatedThread logThread, SimulatedThread backgroundThread, Executor eventLoop) {
        return new StorageExecutors(addLatency(logThread), addLatency(backgroundThread), completion -> {
            if (getElapsedMicros() == 0) {
                eventLoop.execute(completion);
            } else {
                scheduler.schedule(getElapsedMicros(), () -> eventLoop.execute(completion));
            }
        });
    }

    private Executor addLatency(SimulatedThread thread) {
        return task -> thread.execute(() -> {
            syncCountAtStart = disk.getSyncCount();
            task.run();
            if (getElapsedMicros() > 0) {
                scheduler.schedule(getElapsedMicros(), thread.suspend());
            }
            syncCountAtStart = -1;
        });
    }

    private long getElapsedMicros() {
        return syncCountAtStart < 0 ? 0 : (disk.getSyncCount() - syncCountAtStart) * latencyMicros;
    }
}
