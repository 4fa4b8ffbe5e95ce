package io.coord.zab.internal.storage;

import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.storage.Manifest.SnapshotFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes the event loop's requests to the log executor in call order, and merges waiting appends into group commits. It
 * tracks the state of the log after all queued requests, so an invalid request is rejected immediately. Confined to the
 * event loop.
 */
final class LogWriteQueue {
    private final StorageTaskRunner taskRunner;
    private final SegmentedLog log;
    private final StorageDirectories directories;

    /** A snapshot installation whose file is still being written, followed by all later requests. */
    private final Deque<DeferredTask> deferredTasks = new ArrayDeque<>();

    private @Nullable GroupCommit openGroup;
    private long lastZxid;
    private long snapshotZxid;
    private long rewriteCount;

    LogWriteQueue(
            StorageTaskRunner taskRunner, SegmentedLog log, StorageDirectories directories, RecoveredState recovered) {
        this.taskRunner = taskRunner;
        this.log = log;
        this.directories = directories;
        this.lastZxid = recovered.lastZxid();
        this.snapshotZxid = recovered.snapshotZxid();
    }

    /** Returns the number of truncations and snapshot installations. A read that overlaps one may be stale. */
    long getRewriteCount() {
        return rewriteCount;
    }

    void append(List<EntryBatch> batches, Runnable onSynced) {
        long endZxid = lastZxid;
        for (EntryBatch batch : batches) {
            if (batch.getPrevZxid() != endZxid) {
                throw new IllegalArgumentException(
                        "Cannot append " + batch + ": its prevZxid differs from lastZxid=" + Zxid.toString(endZxid));
            }
            endZxid = batch.getLastZxid();
        }
        lastZxid = endZxid;
        if (taskRunner.isRunning() && (openGroup == null || !openGroup.tryAdd(batches, onSynced))) {
            GroupCommit group = new GroupCommit();
            group.tryAdd(batches, onSynced);
            openGroup = group;
            submitTask(group::writeAndSync);
        }
    }

    void truncateAfter(long zxid, Runnable onDone) {
        if (zxid < snapshotZxid || zxid > lastZxid) {
            throw new IllegalArgumentException(
                    "Cannot truncate after zxid " + Zxid.toString(zxid) + ": not between snapshotZxid="
                            + Zxid.toString(snapshotZxid) + " and lastZxid=" + Zxid.toString(lastZxid));
        }
        if (zxid == lastZxid) {
            append(List.of(), onDone);
            return;
        }
        recordRewrite(zxid);
        submitTask(() -> {
            scheduleDisposal(log.truncateAfter(zxid));
            taskRunner.runOnEventLoop(onDone);
        });
    }

    void saveHardState(HardState hardState, Runnable onDone) {
        openGroup = null;
        submitTask(() -> {
            log.saveHardState(hardState);
            taskRunner.runOnEventLoop(onDone);
        });
    }

    /**
     * Returns true if a local snapshot at {@code zxid} would be the newest. The log can then no longer be truncated
     * below it.
     */
    boolean registerLocalSnapshot(long zxid) {
        if (zxid > lastZxid) {
            throw new IllegalArgumentException("Snapshot zxid " + Zxid.toString(zxid)
                    + " is ahead of the log's lastZxid=" + Zxid.toString(lastZxid));
        }
        boolean isNewest = zxid > snapshotZxid;
        snapshotZxid = Math.max(snapshotZxid, zxid);
        return isNewest;
    }

    /**
     * Reserves a position in the queue for a snapshot installation. Pass the file to the returned consumer once it is
     * durable.
     */
    Consumer<SnapshotFile> reserveSnapshotInstall(long zxid, Consumer<SnapshotFile> onDone) {
        recordRewrite(zxid);
        snapshotZxid = zxid;
        DeferredTask deferred = new DeferredTask(null);
        deferredTasks.add(deferred);
        return file -> {
            deferred.task = () -> {
                scheduleDisposal(log.installSnapshot(file));
                taskRunner.runOnEventLoop(() -> onDone.accept(file));
            };
            submitDeferredTasks();
        };
    }

    /** Runs {@code task} on the log executor after every change requested so far. Later appends may run before it. */
    void submitTask(StorageTaskRunner.IoTask task) {
        if (deferredTasks.isEmpty()) {
            taskRunner.runOnLogExecutor(task);
        } else if (taskRunner.isRunning()) {
            deferredTasks.add(new DeferredTask(task));
        }
    }

    /** Recycles or deletes {@code files} after the reads that are already scheduled. Thread-safe. */
    void scheduleDisposal(List<Path> files) {
        if (!files.isEmpty()) {
            taskRunner.runInBackground(() -> directories.recycleOrDelete(files));
        }
    }

    private void recordRewrite(long newLastZxid) {
        lastZxid = newLastZxid;
        openGroup = null;
        rewriteCount++;
    }

    private void submitDeferredTasks() {
        while (!deferredTasks.isEmpty()) {
            StorageTaskRunner.IoTask task = deferredTasks.getFirst().task;
            if (task == null) {
                return;
            }
            deferredTasks.removeFirst();
            taskRunner.runOnLogExecutor(task);
        }
    }

    /** A position in the queue. Its task is null until the snapshot file that it installs is durable. */
    private static final class DeferredTask {
        StorageTaskRunner.@Nullable IoTask task;

        DeferredTask(StorageTaskRunner.@Nullable IoTask task) {
            this.task = task;
        }
    }

    /** Appends that share one write and one sync. More can be added until the log executor starts it. */
    private final class GroupCommit {
        private final List<EntryBatch> batches = new ArrayList<>();
        private final List<Runnable> completions = new ArrayList<>();
        private boolean started;

        synchronized boolean tryAdd(List<EntryBatch> newBatches, Runnable onSynced) {
            if (started) {
                return false;
            }
            batches.addAll(newBatches);
            completions.add(onSynced);
            return true;
        }

        void writeAndSync() throws IOException {
            synchronized (this) {
                started = true;
            }
            if (batches.isEmpty()) {
                taskRunner.runOnEventLoop(this::runCompletions);
                return;
            }
            long endZxid = batches.getLast().getLastZxid();
            log.append(batches);
            batches.clear();
            taskRunner.runOnEventLoop(this::runCompletions);
            log.rollIfFull(endZxid);
        }

        private void runCompletions() {
            for (int i = 0; i < completions.size() && taskRunner.isRunning(); i++) {
                completions.get(i).run();
            }
            completions.clear();
        }
    }
}
