package io.coord.zab.internal.simulation;

import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/** A simulated thread that runs its tasks in order, each after a delay, and can be suspended or killed. */
public final class SimulatedThread implements Executor {
    private final Scheduler scheduler;
    private final LongSupplier taskDelayMicros;
    private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
    private boolean taskScheduled;
    private boolean killed;
    private int suspendCount;

    /**
     * Creates an idle thread.
     *
     * @param taskDelayMicros supplies the delay before each task
     */
    public SimulatedThread(Scheduler scheduler, LongSupplier taskDelayMicros) {
        this.scheduler = scheduler;
        this.taskDelayMicros = taskDelayMicros;
    }

    @Override
    public void execute(Runnable task) {
        if (!killed) {
            tasks.add(task);
            scheduleNextTask();
        }
    }

    public boolean isRunning() {
        return !killed && suspendCount == 0;
    }

    /** Suspends the thread until the returned action is run. Suspensions may overlap. */
    public Runnable suspend() {
        suspendCount++;
        return () -> {
            suspendCount--;
            scheduleNextTask();
        };
    }

    /** Discards all queued and future tasks. */
    public void kill() {
        killed = true;
        tasks.clear();
    }

    private void scheduleNextTask() {
        if (!taskScheduled && isRunning() && !tasks.isEmpty()) {
            taskScheduled = true;
            scheduler.schedule(taskDelayMicros.getAsLong(), this::runNextTask);
        }
    }

    private void runNextTask() {
        if (isRunning()) {
            tasks.remove().run();
        }
        taskScheduled = false;
        scheduleNextTask();
    }
}
