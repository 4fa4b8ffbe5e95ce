package io.coord.server.internal.simulation;

import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.member.MemberSettings;
import io.coord.zab.internal.api.FeatureLevel;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.consensus.Replica;
import io.coord.zab.internal.disk.SimulatedDisk;
import io.coord.zab.internal.simulation.StorageAccidents;
import io.coord.zab.internal.simulation.SyncLatency;
import io.coord.zab.internal.storage.StorageConfig;
import io.coord.zab.internal.storage.StorageException;
import java.nio.file.Path;
import java.util.List;

/** A member's machine: its disk, its wall clock, its config and its running process, if any. */
final class SimulatedMachine implements StorageAccidents.Machine {
    final int id;
    final ServerConfig config;
    final SimulatedDisk disk;
    final SyncLatency syncLatency;
    StorageConfig storageConfig;

    /** The maximum latency of a write and its sync. */
    long maxDiskDelayMicros = 1000;

    /** Whether each process has an {@link InProcessClient}. */
    boolean runsApplication;

    int maxFeatureLevel = FeatureLevel.LATEST;
    long wallClockOriginMillis = 1_800_000_000_000L;

    private final SimulatedCluster cluster;
    private SimulatedServer server;

    SimulatedMachine(SimulatedCluster cluster, ServerConfig config) {
        this.cluster = cluster;
        this.config = config;
        id = config.getId();
        disk = new SimulatedDisk(cluster.scheduler.getRandom().nextLong());
        syncLatency = new SyncLatency(cluster.scheduler, disk);
        storageConfig = StorageConfig.of(config.getDataDir())
                .withDataLogDir(Path.of("/log"))
                .withPeers(config.getMembers().size() > 1);
    }

    SimulatedServer getServer() {
        return server;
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
        return server != null;
    }

    boolean isLeading() {
        return isUp() && server.isLeading();
    }

    boolean hasExtendedElectionTimeout() {
        return isUp()
                && server.member.getReplica().getElectionTimeoutMillis()
                        >= config.get(Settings.ELECTION_TIMEOUT_MS) + MemberSettings.getTickMillis(config);
    }

    ReplicaStatus getStatus() {
        return server.member.getStatus();
    }

    /** Starts a process, unless one is running or the storage fails to open. */
    @Override
    public void start() {
        if (server == null) {
            try {
                server = new SimulatedServer(this, cluster);
                cluster.scheduler.trace(() -> this + " starts");
                server.start();
            } catch (StorageException e) {
                cluster.scheduler.trace(() -> this + " fails to start: " + e.getMessage());
            }
        }
    }

    /** Shuts the process down cleanly, without a leadership transfer. */
    void shutDown() {
        halt(true);
        Check.NO_LEAK.requireEqual(0, disk.getOpenResourceCount(), () -> "the files that " + this + " left open");
    }

    /** Kills the process. Its sockets are closed and its unsynced writes are kept. */
    @Override
    public void kill() {
        disk.runWithoutOperations(() -> halt(true));
        disk.clearFaults();
    }

    /** Simulates a power loss: peers and clients are not notified, and unsynced writes may be lost. */
    void powerOff() {
        disk.crash();
        halt(false);
    }

    /** Restarts with the latest protocol version, unless this machine has it. Returns true if it had not. */
    boolean upgrade() {
        if (maxFeatureLevel == FeatureLevel.LATEST) {
            return false;
        }
        shutDown();
        maxFeatureLevel = FeatureLevel.LATEST;
        start();
        return true;
    }

    void wipeDisk() {
        kill();
        disk.wipe();
    }

    /** Freezes the running process until the returned action is run. */
    Runnable freeze() {
        List<Runnable> resumeActions =
                List.of(server.eventLoop.suspend(), server.logThread.suspend(), server.backgroundThread.suspend());
        return () -> resumeActions.forEach(Runnable::run);
    }

    void transferLeadership() {
        SimulatedServer leader = server;
        leader.runOnEventLoop(() -> leader.member.getReplica().transferLeadership(Replica.NO_MEMBER));
    }

    void takeSnapshot() {
        server.runOnEventLoop(server.member.getReplica()::requestSnapshot);
    }

    private void halt(boolean hasPower) {
        SimulatedServer haltedServer = server;
        server = null;
        if (haltedServer != null) {
            haltedServer.halt(hasPower);
        }
    }

    @Override
    public String toString() {
        return "member " + id;
    }
}
