package io.coord.server.internal.simulation;

import static io.coord.zab.internal.simulation.FaultSchedule.NO_REPAIR;
import static io.coord.zab.internal.simulation.Scheduler.millisToMicros;

import io.coord.zab.internal.disk.SimulatedDisk;
import io.coord.zab.internal.simulation.FaultKind;
import io.coord.zab.internal.simulation.FaultSchedule;
import io.coord.zab.internal.simulation.Scheduler;
import io.coord.zab.internal.simulation.StorageAccidents;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The faults injected during a fault phase. At most one accident to a member's data is outstanding at a time, and only
 * with at least three voters.
 */
final class FaultInjector {
    private static final long HOUR_MILLIS = 3_600_000;

    private final SimulatedCluster cluster;
    private final Scheduler scheduler;
    private final ClientWorkload workload;
    private final ReconfigGenerator reconfigGenerator;
    private final FaultSchedule schedule;
    private final StorageAccidents storageAccidents;
    private SimulatedDisk backup;
    private SimulatedMachine backupMachine;
    private boolean inFaultPhase;
    private boolean mayLoseDisk;
    private boolean reconfiguring;

    FaultInjector(SimulatedCluster cluster, ClientWorkload workload, ReconfigGenerator reconfigGenerator) {
        this.reconfigGenerator = reconfigGenerator;
        this.cluster = cluster;
        this.workload = workload;
        scheduler = cluster.scheduler;
        schedule = new FaultSchedule(scheduler, this::selectTarget);
        if (cluster.machines.size() > 1) {
            schedule.addNetworkFaults(cluster.network, cluster.getMachineIds());
            addTimedFaults();
            new MultiStepFaults(cluster, workload, schedule).addFaults();
        }
        addProcessFaults();
        addDiskFaults();
        storageAccidents = new StorageAccidents(scheduler, schedule, cluster.machines, _ -> tryAcquireDiskLoss());
        addClientFaults();
    }

    /** Injects up to {@code faultCount} faults and then repairs all of them. */
    void runFaultPhase(int faultCount) {
        // A reconfig requested in one phase may take effect in the next, and need the member that lost its data.
        reconfiguring |= cluster.topology.reconfigurable() && scheduler.randomBoolean(0.9);
        mayLoseDisk &= !reconfiguring;
        if (mayLoseDisk && backup != null && scheduler.randomBoolean(0.3)) {
            rollBackVolume();
        }
        inFaultPhase = true;
        schedule.runFaultPhase(faultCount);
        inFaultPhase = false;
        mayLoseDisk = false;
        cluster.machines.forEach(machine -> machine.disk.clearFaults());
        // A member of version 1 that was removed could not return once the feature level has risen.
        if (reconfiguring || scheduler.randomBoolean(0.5)) {
            cluster.machines.forEach(SimulatedMachine::upgrade);
        }
    }

    Map<FaultKind, Long> getFaultCounts() {
        return schedule.getFaultCounts();
    }

    /** Allows the next disk loss. Called when every member has caught up. */
    void onConverged() {
        mayLoseDisk = cluster.model.membership.getVoterCount() >= 3;
        storageAccidents.copyDirectories();
        if (mayLoseDisk && backup == null && scheduler.randomBoolean(0.4)) {
            backupMachine = scheduler.randomElement(cluster.machines);
            backup = backupMachine.disk.copy();
        }
    }

    /**
     * Returns the id of the next fault's target. Also sends client requests, so that this fault or the next occurs
     * while requests or a reconfig are in flight.
     */
    private int selectTarget() {
        workload.sendBurst(scheduler.randomElement(cluster.clients));
        if (reconfiguring && scheduler.randomBoolean(0.5)) {
            schedule.countFault(FaultKind.MEMBERSHIP_CHANGE);
            reconfigGenerator.sendRandomReconfig();
            scheduler.runFor(
                    Duration.ofNanos(1000 * scheduler.randomBetween(0, 6 * cluster.getMachine(1).maxDiskDelayMicros)));
        }
        SimulatedMachine randomMachine = scheduler.randomElement(cluster.machines);
        return (scheduler.randomBoolean(0.5) ? cluster.findLeader().orElse(randomMachine) : randomMachine).id;
    }

    private void addProcessFaults() {
        addCrashFault(FaultKind.SHUTDOWN, SimulatedMachine::shutDown);
        addCrashFault(FaultKind.KILL, SimulatedMachine::kill);
        addCrashFault(FaultKind.POWER_LOSS, SimulatedMachine::powerOff);
        schedule.addFault(FaultKind.POWER_LOSS_ON_ALL_MEMBERS, targetId -> {
            powerOffAllAndRestartOthers(cluster.getMachine(targetId));
            return cluster.getMachine(targetId)::start;
        });
        addRunningMachineFault(FaultKind.FREEZE, SimulatedMachine::freeze);
        addRunningMachineFault(
                FaultKind.STALLED_LOG, machine -> machine.getServer().logThread.suspend());
        addRunningMachineFault(
                FaultKind.STALLED_BACKGROUND_THREAD,
                machine -> machine.getServer().backgroundThread.suspend());
        addRunningMachineFault(FaultKind.LEADERSHIP_TRANSFER, machine -> {
            machine.transferLeadership();
            return NO_REPAIR;
        });
        schedule.addConditionalFault(FaultKind.UPGRADE, targetId -> {
            if (cluster.getMachine(targetId).upgrade()) {
                schedule.countFault(FaultKind.UPGRADE);
            }
            return NO_REPAIR;
        });
        schedule.addFault(FaultKind.WALL_CLOCK_JUMP, targetId -> {
            cluster.getMachine(targetId).wallClockOriginMillis += scheduler.randomBetween(-HOUR_MILLIS, HOUR_MILLIS);
            return NO_REPAIR;
        });
    }

    private void addDiskFaults() {
        schedule.addFault(
                FaultKind.SLOW_SYNC,
                targetId -> cluster.getMachine(targetId).syncLatency.setMillis(scheduler.randomBetween(100, 2000)));
        addCrashFault(FaultKind.FAILED_SYNC, machine -> machine.disk.failNextSync());
        addCrashFault(
                FaultKind.FAILED_DISK_OPERATION, machine -> machine.disk.failAfter(scheduler.randomBetween(0, 20)));
        schedule.addFault(FaultKind.POWER_LOSS_DURING_WRITE, targetId -> {
            SimulatedMachine machine = cluster.getMachine(targetId);
            machine.disk.crashAfter(scheduler.randomBetween(0, 20));
            return () -> {
                machine.powerOff();
                machine.start();
            };
        });
        schedule.addFault(FaultKind.FULL_DISK, targetId -> {
            SimulatedMachine machine = cluster.getMachine(targetId);
            machine.disk.setFull(true);
            return () -> {
                machine.disk.setFull(false);
                machine.start();
            };
        });
    }

    private void addClientFaults() {
        addConnectionFault(FaultKind.SLOW_READER, (client, connection) -> {
            workload.sendReadFlood(client);
            return connection.socket.stallReading();
        });
        addConnectionFault(FaultKind.DELAYED_REQUESTS, (_, connection) -> connection.socket.stallWriting());
        addConnectionFault(FaultKind.BROKEN_CONNECTION, (client, connection) -> {
            workload.sendBurst(client);
            connection.disconnect(scheduler.randomBoolean(0.5), "injected connection failure");
            return NO_REPAIR;
        });
        addConnectionFault(FaultKind.CLIENT_CRASH, (client, _) -> {
            client.crash(scheduler.randomBoolean(0.5));
            return NO_REPAIR;
        });
        addConnectionFault(FaultKind.CLOSED_SESSION, (client, _) -> {
            client.sendRequests(List.of(new SimulatedRequest.CloseSession()));
            return NO_REPAIR;
        });
    }

    /** Adds faults with a timing or combination that random injection rarely produces. */
    private void addTimedFaults() {
        schedule.addConditionalFault(FaultKind.RESTART_AFTER_VOTING, targetId -> {
            cluster.onVote = machine -> maybeScheduleCrash(
                    machine, withCounting(FaultKind.RESTART_AFTER_VOTING, SimulatedMachine::powerOff), 100, 500);
            maybeScheduleCrash(cluster.getMachine(targetId), SimulatedMachine::kill, 100, 500);
            return () -> cluster.onVote = _ -> {};
        });
        schedule.addConditionalFault(FaultKind.CRASH_AFTER_ELECTION, targetId -> {
            cluster.onElected = machine -> maybeScheduleCrashWithinThreeWrites(
                    machine, withCounting(FaultKind.CRASH_AFTER_ELECTION, SimulatedMachine::kill));
            maybeScheduleCrashWithinThreeWrites(cluster.getMachine(targetId), SimulatedMachine::kill);
            return () -> cluster.onElected = _ -> {};
        });
        schedule.addConditionalFault(FaultKind.POWER_LOSS_AFTER_ACKNOWLEDGEMENT, targetId -> {
            cluster.onAcknowledged = () -> {
                cluster.onAcknowledged = () -> {};
                schedule.countFault(FaultKind.POWER_LOSS_AFTER_ACKNOWLEDGEMENT);
                powerOffAllAndRestartOthers(cluster.findLeader().orElse(cluster.getMachine(targetId)));
            };
            return () -> {
                cluster.onAcknowledged = () -> {};
                cluster.machines.forEach(SimulatedMachine::start);
            };
        });
        schedule.addConditionalFault(FaultKind.WIPE_LEAVING_ONLY_LEADER_COPY, targetId -> {
            Runnable reconnect = cluster.isolateMachine(cluster.getMachine(targetId));
            return () -> {
                SimulatedMachine wipedMachine =
                        scheduler.randomElement(cluster.getOtherMachines(cluster.getMachine(targetId)));
                cluster.findLeader().filter(_ -> tryAcquireDiskLoss()).ifPresent(leader -> {
                    schedule.countFault(FaultKind.WIPE_LEAVING_ONLY_LEADER_COPY);
                    wipedMachine.wipeDisk();
                    leader.kill();
                    wipedMachine.start();
                    scheduler.schedule(millisToMicros(90), leader::start);
                });
                reconnect.run();
            };
        });
    }

    /** Returns an action that counts {@code kind} and then runs {@code crash}. */
    private Consumer<SimulatedMachine> withCounting(FaultKind kind, Consumer<SimulatedMachine> crash) {
        return machine -> {
            schedule.countFault(kind);
            crash.accept(machine);
        };
    }

    private void maybeScheduleCrashWithinThreeWrites(SimulatedMachine machine, Consumer<SimulatedMachine> crash) {
        maybeScheduleCrash(machine, crash, 3 * machine.maxDiskDelayMicros, 30_000);
    }

    /**
     * With probability 0.7, crashes {@code machine} within {@code maxCrashDelayMicros} and restarts it within a further
     * {@code maxRestartDelayMicros}.
     */
    private void maybeScheduleCrash(
            SimulatedMachine machine,
            Consumer<SimulatedMachine> crash,
            long maxCrashDelayMicros,
            long maxRestartDelayMicros) {
        if (scheduler.randomBoolean(0.7)) {
            scheduler.schedule(scheduler.randomBetween(0, maxCrashDelayMicros), () -> {
                if (inFaultPhase) {
                    crash.accept(machine);
                    scheduler.schedule(
                            scheduler.randomBetween(0, maxRestartDelayMicros), () -> startIfInFaultPhase(machine));
                }
            });
        }
    }

    private void startIfInFaultPhase(SimulatedMachine machine) {
        if (inFaultPhase) {
            machine.start();
        }
    }

    /** Powers off every machine and restarts all except {@code stoppedMachine}. */
    private void powerOffAllAndRestartOthers(SimulatedMachine stoppedMachine) {
        cluster.machines.forEach(SimulatedMachine::powerOff);
        cluster.getOtherMachines(stoppedMachine).forEach(SimulatedMachine::start);
    }

    /**
     * Reverts a volume to a snapshot. Its member cannot detect that, so the others first commit past every entry that it
     * may have acknowledged.
     */
    private void rollBackVolume() {
        mayLoseDisk = false;
        backupMachine.powerOff();
        long lastProposedZxid = cluster.committedLog.getLastProposedZxid();
        cluster.waitUntil(
                "the other members commit without " + backupMachine,
                () -> cluster.committedLog.getLastCommittedZxid() > lastProposedZxid);
        scheduler.trace(() -> "FAULT VOLUME_ROLLBACK at " + backupMachine.id);
        schedule.countFault(FaultKind.VOLUME_ROLLBACK);
        backupMachine.disk.restore(backup);
        backup = null;
        backupMachine.start();
    }

    private boolean tryAcquireDiskLoss() {
        boolean allowed = mayLoseDisk;
        mayLoseDisk = false;
        return allowed;
    }

    private void addCrashFault(FaultKind kind, Consumer<SimulatedMachine> crash) {
        schedule.addFault(kind, targetId -> {
            crash.accept(cluster.getMachine(targetId));
            return cluster.getMachine(targetId)::start;
        });
    }

    private void addRunningMachineFault(FaultKind kind, Function<SimulatedMachine, Runnable> injector) {
        schedule.addConditionalFault(kind, targetId -> {
            SimulatedMachine machine = cluster.getMachine(targetId);
            if (!machine.isUp()) {
                return NO_REPAIR;
            }
            schedule.countFault(kind);
            return injector.apply(machine);
        });
    }

    private void addConnectionFault(
            FaultKind kind, BiFunction<SimulatedClient, SimulatedClient.SimulatedConnection, Runnable> injector) {
        schedule.addConditionalFault(kind, _ -> {
            SimulatedClient client = scheduler.randomElement(cluster.clients);
            return client.getConnection()
                    .map(connection -> {
                        schedule.countFault(kind);
                        return injector.apply(client, connection);
                    })
                    .orElse(NO_REPAIR);
        });
    }
}
