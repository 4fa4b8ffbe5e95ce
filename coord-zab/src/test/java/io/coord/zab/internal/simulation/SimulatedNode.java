package io.coord.zab.internal.simulation;

import io.coord.zab.internal.api.FeatureLevel;
import io.coord.zab.internal.api.ReplicaConfig;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.api.Role;
import io.coord.zab.internal.disk.SimulatedDisk;
import io.coord.zab.internal.storage.StorageConfig;
import io.coord.zab.internal.storage.StorageException;
import java.nio.file.Path;
import java.util.List;

/** A simulated member's machine: its disk, its config and its running process, if any. */
final class SimulatedNode implements StorageAccidents.Machine {
    final int id;
    final SimulatedDisk disk;
    final SyncLatency syncLatency;
    final MessageInterceptor interceptor;
    ReplicaConfig config;
    StorageConfig storageConfig = StorageConfig.of(Path.of("/data")).withPeers(true);

    /** The maximum latency of a write and its sync. */
    long maxDiskDelayMicros = 1000;

    /** The cause of the last process's failure or failed start, or null. */
    Throwable failure;

    /** If false, a failure that the disk did not cause fails the test. */
    boolean failureExpected;

    int linkResetCount;

    private final SimulatedEnsemble ensemble;
    private ReplicaProcess process;

    SimulatedNode(SimulatedEnsemble ensemble, ReplicaConfig config) {
        this.ensemble = ensemble;
        this.config = config;
        id = config.id();
        disk = new SimulatedDisk(ensemble.scheduler.getRandom().nextLong());
        syncLatency = new SyncLatency(ensemble.scheduler, disk);
        interceptor = new MessageInterceptor(ensemble.scheduler, id);
    }

    /** Returns the running process. */
    ReplicaProcess getProcess() {
        if (process == null) {
            throw new AssertionError(this + " is down", failure);
        }
        return process;
    }

    @Override
    public SimulatedDisk getDisk() {
        return disk;
    }

    @Override
    public StorageConfig getStorageConfig() {
        return storageConfig;
    }

    @Override
    public boolean isUp() {
        return process != null;
    }

    ReplicaStatus getStatus() {
        return getProcess().replica.getStatus();
    }

    boolean isReady() {
        return isUp() && getStatus().ready();
    }

    boolean isLeading() {
        return isUp() && getStatus().role() == Role.LEADING;
    }

    /** Returns the number of commands that the state machine has applied. */
    int getAppliedCount() {
        return getProcess().stateMachine.getAppliedCount();
    }

    /** Starts a process, unless one is running or the storage fails to open. */
    @Override
    public void start() {
        if (process != null) {
            return;
        }
        try {
            process = new ReplicaProcess(this, ensemble);
            failure = null;
            ensemble.scheduler.trace(() ->
                    this + " starts " + process.storage.getRecoveredState().origin());
            process.start();
        } catch (StorageException e) {
            ensemble.scheduler.trace(() -> this + " fails to start: " + e.getMessage());
            failure = e;
        }
    }

    /** Kills the process. Its links are closed and its unsynced writes are kept. */
    @Override
    public void kill() {
        if (process != null) {
            disk.runWithoutOperations(this::shutDown);
            disk.clearFaults();
        }
    }

    /** Shuts the process down cleanly, without a leadership transfer. */
    void shutDown() {
        if (process != null) {
            process.halt(true);
            releaseProcess();
        }
    }

    /** Simulates a power loss: peers are not notified, and unsynced writes may be lost. */
    void powerOff() {
        if (process != null) {
            process.halt(false);
        }
        disk.crash();
        releaseProcess();
    }

    /** Restarts with the latest protocol version, unless this node has it. Returns true if it had not. */
    boolean upgrade() {
        if (config.maxFeatureLevel() == FeatureLevel.LATEST) {
            return false;
        }
        shutDown();
        config = config.withMaxFeatureLevel(FeatureLevel.LATEST);
        start();
        return true;
    }

    void wipeDisk() {
        kill();
        disk.wipe();
    }

    /** Freezes the process until the returned action is run. */
    Runnable freeze() {
        List<Runnable> resumeActions = List.of(
                getProcess().eventLoop.suspend(), process.logThread.suspend(), process.backgroundThread.suspend());
        return () -> resumeActions.forEach(Runnable::run);
    }

    /** Blocks writes to the log and the hard state until the returned action is run. */
    Runnable stallDisk() {
        return getProcess().logThread.suspend();
    }

    /** Submits {@code commandCount} commands without padding, in one event loop iteration. */
    void submitWrites(int commandCount) {
        submitWrites(commandCount, 0);
    }

    void submitWrites(int commandCount, int paddingBytes) {
        ReplicaProcess currentProcess = getProcess();
        currentProcess.runOnEventLoop(() -> {
            for (int i = 0; i < commandCount; i++) {
                currentProcess.client.submitWrite(paddingBytes);
            }
        });
    }

    void submitSync() {
        getProcess().runOnEventLoop(process.client::submitSync);
    }

    void takeSnapshot() {
        getProcess().runOnEventLoop(process.replica::requestSnapshot);
    }

    void onFailure(Throwable cause) {
        ensemble.scheduler.trace(() -> this + " fails: " + cause.getMessage());
        boolean isDiskFailure = cause instanceof StorageException && !(cause.getCause() instanceof RuntimeException);
        if (!isDiskFailure && !failureExpected) {
            throw new AssertionError(this + " failed: " + cause, cause);
        }
        failure = cause;
        shutDown();
    }

    private void releaseProcess() {
        if (process != null) {
            process.storage.close();
            process = null;
        }
    }

    @Override
    public String toString() {
        return "member " + id;
    }
}
