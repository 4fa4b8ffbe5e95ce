package io.coord.server.internal.simulation;

import static io.coord.zab.internal.simulation.FaultSchedule.NO_REPAIR;
import static io.coord.zab.internal.simulation.Scheduler.millisToMicros;

import io.coord.zab.internal.simulation.FaultKind;
import io.coord.zab.internal.simulation.FaultSchedule;
import io.coord.zab.internal.simulation.Scheduler;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Multi-step faults. Each drives the ensemble into a state in which correctness depends on one specific safety
 * mechanism.
 */
final class MultiStepFaults {
    private static final Duration STEP_TIMEOUT = Duration.ofMillis(300);

    private final SimulatedCluster cluster;
    private final Scheduler scheduler;
    private final ClientWorkload workload;
    private final FaultSchedule schedule;

    MultiStepFaults(SimulatedCluster cluster, ClientWorkload workload, FaultSchedule schedule) {
        this.cluster = cluster;
        this.workload = workload;
        this.schedule = schedule;
        scheduler = cluster.scheduler;
    }

    void addFaults() {
        addLeaderFault(FaultKind.SYNC_ON_STALE_LEADER, this::syncOnStaleLeader);
        addLeaderFault(FaultKind.DIVERGENT_LOG_SUFFIXES, this::createDivergentLogSuffixes);
        addWatchingClientFault(FaultKind.BLOCKED_SESSION_TOUCHES, this::blockSessionTouches);
        addWatchingClientFault(FaultKind.LAG_PAST_LOG_RETENTION, this::lagPastLogRetention);
    }

    private Runnable syncOnStaleLeader(SimulatedMachine leader) {
        Runnable reconnect = isolateAndResetLinks(leader);
        scheduler.schedule(
                scheduler.randomBetween(0, millisToMicros(200)),
                () -> cluster.clients.forEach(workload::sendSyncAndRead));
        return reconnect;
    }

    /**
     * Lets {@code oldLeader} rejoin and replicate its old entries, while another member has the first entry of a later
     * epoch. That member can still overwrite them until an entry of the newest epoch is committed.
     */
    private Runnable createDivergentLogSuffixes(SimulatedMachine oldLeader) {
        cluster.clients.forEach(workload::sendBulkWrites);
        Runnable reconnectOldLeader = isolateAndResetLinks(oldLeader);
        scheduler.runUntil(
                () -> cluster.getOtherMachines(oldLeader).stream().anyMatch(SimulatedMachine::isLeading), STEP_TIMEOUT);
        SimulatedMachine newLeader = cluster.findLeader().orElse(oldLeader);
        Runnable reconnectNewLeader = isolateAndResetLinks(newLeader);
        reconnectOldLeader.run();
        long committedZxid = cluster.committedLog.getLastCommittedZxid();
        scheduler.runUntil(() -> cluster.committedLog.getLastCommittedZxid() > committedZxid, STEP_TIMEOUT);
        cluster.machines.forEach(SimulatedMachine::powerOff);
        reconnectNewLeader.run();
        cluster.getOtherMachines(oldLeader).forEach(SimulatedMachine::start);
        return oldLeader::start;
    }

    /**
     * Keeps a client's touches from reaching the leader for longer than its session timeout, while ping replies or
     * watch events could still reach the client.
     */
    private Runnable blockSessionTouches(SimulatedClient client, SimulatedClient.SimulatedConnection connection) {
        Runnable repair = scheduler.randomBoolean(0.5)
                ? connection.socket.stallWriting()
                : cluster.isolateMachine(connection.server.getMachine());
        if (client.timeoutMillis < 1000) {
            scheduler.runFor(Duration.ofMillis(2L * client.timeoutMillis));
        }
        return repair;
    }

    /**
     * Makes the other members purge the entries that the client's member lacks, so that it needs a snapshot while the
     * client is still connected.
     */
    private Runnable lagPastLogRetention(SimulatedClient client, SimulatedClient.SimulatedConnection connection) {
        SimulatedMachine laggingMachine = connection.server.getMachine();
        Runnable reconnect = isolateAndResetLinks(laggingMachine);
        for (int round = 0; round < 3; round++) {
            workload.sendBulkWrites(cluster.clients.get(client == cluster.clients.getFirst() ? 1 : 0));
            scheduler.runFor(Duration.ofMillis(30));
            cluster.getOtherMachines(laggingMachine).stream()
                    .filter(SimulatedMachine::isUp)
                    .forEach(SimulatedMachine::takeSnapshot);
        }
        return reconnect;
    }

    /** Isolates {@code machine}. Its peers see their links to it close, but it is not notified. */
    private Runnable isolateAndResetLinks(SimulatedMachine machine) {
        Runnable reconnect = cluster.isolateMachine(machine);
        cluster.getOtherMachines(machine).forEach(other -> cluster.network.resetLink(other.id, machine.id));
        return reconnect;
    }

    private void addLeaderFault(FaultKind kind, Function<SimulatedMachine, Runnable> script) {
        schedule.addConditionalFault(
                kind,
                _ -> cluster.findLeader()
                        .map(leader -> {
                            schedule.countFault(kind);
                            return script.apply(leader);
                        })
                        .orElse(NO_REPAIR));
    }

    private void addWatchingClientFault(
            FaultKind kind, BiFunction<SimulatedClient, SimulatedClient.SimulatedConnection, Runnable> script) {
        schedule.addConditionalFault(
                kind,
                _ -> runOnWatchingClient((client, connection) -> {
                    schedule.countFault(kind);
                    return script.apply(client, connection);
                }));
    }

    private Runnable runOnWatchingClient(
            BiFunction<SimulatedClient, SimulatedClient.SimulatedConnection, Runnable> script) {
        SimulatedClient client = scheduler.randomElement(cluster.clients);
        Runnable resume = workload.watchAllAndIdle(client);
        scheduler.runFor(Duration.ofMillis(2));
        Runnable repair = client.getConnection()
                .map(connection -> script.apply(client, connection))
                .orElse(NO_REPAIR);
        return () -> {
            repair.run();
            resume.run();
        };
    }
}
