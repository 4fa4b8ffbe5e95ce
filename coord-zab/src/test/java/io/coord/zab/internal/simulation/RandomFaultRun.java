package io.coord.zab.internal.simulation;

import static io.coord.zab.internal.simulation.FaultSchedule.NO_REPAIR;

import io.coord.zab.internal.api.FeatureLevel;
import io.coord.zab.internal.api.Membership;
import io.coord.zab.internal.api.ReplicaConfig;
import io.coord.zab.internal.consensus.Replica;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The run for one seed: an ensemble with random size and config goes through fault phases under load, and must converge
 * after each.
 *
 * <p>At most one accident to a member's data is outstanding at a time, and only with at least three voters.
 */
final class RandomFaultRun {
    private static final int FAULT_PHASE_COUNT = 3;
    private static final int FAULTS_PER_PHASE = 8;

    private final Scheduler scheduler;
    private final SimulatedEnsemble ensemble;
    private final FaultSchedule faultSchedule;
    private final StorageAccidents storageAccidents;
    private final int minVoterCount;
    private boolean loadEnabled;
    private boolean mayLoseDisk;
    private boolean mayChangeMembership;
    private Set<Integer> convergedVoterIds = Set.of();
    private SimulatedNode resynchronizingNode;

    RandomFaultRun(long seed) {
        scheduler = new Scheduler(seed);
        int batchBytes = scheduler.randomElement(List.of(32, 200, 256 << 10));
        long snapshotBytes = scheduler.randomElement(List.of(500L, 5_000L, 64L << 20));
        boolean hasShortEpochs = scheduler.randomBoolean(0.2);
        ensemble = new SimulatedEnsemble(
                scheduler, scheduler.randomElement(List.of(1, 2, 3, 3, 3, 3, 4, 5, 5)), defaults -> {
                    ReplicaConfig config = defaults.withBatchBytes(batchBytes).withSnapshotLogBytes(snapshotBytes);
                    return hasShortEpochs ? config.withZxidCounterLimit(40) : config;
                });
        if (scheduler.randomBoolean(0.3)) {
            ensemble.getNodes().forEach(node -> node.config = node.config.withMaxFeatureLevel(FeatureLevel.INITIAL));
        }
        minVoterCount = ensemble.getNodes().size() >= 3 && scheduler.randomBoolean(0.7) ? 3 : 1;
        for (int joinerCount = scheduler.randomElement(List.of(0, 0, 1, 2));
                joinerCount > 0 || ensemble.getNodes().size() < 2;
                joinerCount--) {
            ensemble.addJoiner();
        }
        for (SimulatedNode node : ensemble.getNodes()) {
            node.maxDiskDelayMicros = scheduler.randomElement(List.of(300L, 3_000L, 40_000L));
            node.storageConfig = node.storageConfig
                    .withDataLogDir(Path.of("/log"))
                    .withSegmentBytes(scheduler.randomElement(List.of(1_000L, 8_000L)))
                    .withRetainedSnapshots((int) scheduler.randomBetween(1, 3));
        }
        faultSchedule = new FaultSchedule(scheduler, this::selectTarget);
        faultSchedule.addNetworkFaults(
                ensemble.network,
                ensemble.getNodes().stream().map(node -> node.id).toList());
        addProcessFaults();
        addDiskFaults();
        storageAccidents = new StorageAccidents(
                scheduler, faultSchedule, ensemble.getNodes(), id -> tryAcquireDiskLoss(ensemble.getNode(id)));
        addAdminOperations();
        addTimedFaults();
    }

    /** Runs the simulation and returns the ensemble in its final state. */
    SimulatedEnsemble run() {
        ensemble.startAll();
        generateLoad();
        for (int phase = 0; phase < FAULT_PHASE_COUNT; phase++) {
            loadEnabled = true;

            faultSchedule.runFaultPhase(FAULTS_PER_PHASE);
            loadEnabled = false;
            if (mayChangeMembership) {
                // A member of version 1 that was removed could not return once the feature level has risen.
                ensemble.getNodes().forEach(SimulatedNode::upgrade);
            }
            healAndConverge();
            storageAccidents.copyDirectories();
        }
        ensemble.verifyDurabilityAcrossPowerLoss();
        return ensemble;
    }

    Map<FaultKind, Long> getFaultCounts() {
        return faultSchedule.getFaultCounts();
    }

    private void healAndConverge() {
        scheduler.trace(() -> "HEAL");
        mayLoseDisk = false;
        ensemble.getNodes().forEach(node -> node.disk.clearFaults());
        // A disk failure may not have reached the event loop yet.
        ensemble.runForMillis(100);
        // A slow sync reports its failure later still.
        scheduler.schedule(Scheduler.millisToMicros(15_000), () -> {
            if (!loadEnabled) {
                ensemble.startAll();
            }
        });
        scheduler.schedule(Scheduler.millisToMicros(20_000), this::wipeCorruptNodesIfLeaderless);
        do {
            ensemble.startAll();
            ensemble.getMembers().forEach(node -> node.submitWrites(1));
            ensemble.getMembers().forEach(SimulatedNode::submitSync);
            ensemble.awaitConvergence();
        } while (!ensemble.getMembers().stream().allMatch(SimulatedNode::isUp));
        if (ensemble.getMembers().contains(resynchronizingNode)) {
            resynchronizingNode = null;
        }
        mayChangeMembership = true;
        mayLoseDisk = minVoterCount == 3 && resynchronizingNode == null;
        convergedVoterIds = ensemble.getMembership().voters().keySet();
    }

    /**
     * Follows the runbook. A corrupt voter blocks every election if too many of the others have not been admitted yet,
     * because they were added while they were absent.
     */
    private void wipeCorruptNodesIfLeaderless() {
        for (SimulatedNode node : ensemble.getNodes()) {
            if (!loadEnabled
                    && ensemble.findLeader().isEmpty()
                    && node.isUp()
                    && node.getProcess().replica.isCorrupt()) {
                node.wipeDisk();
                node.start();
            }
        }
    }

    private void generateLoad() {
        SimulatedNode node = scheduler.randomElement(ensemble.getNodes());
        if (loadEnabled && node.isUp() && node.getProcess().client.getPendingWriteCount() < 30) {
            if (scheduler.randomBoolean(0.3)) {
                node.submitSync();
            } else {
                node.submitWrites((int) scheduler.randomBetween(1, 4), scheduler.randomBoolean(0.05) ? 700 : 0);
            }
        }
        scheduler.schedule(
                scheduler.randomBetween(0, Scheduler.millisToMicros(scheduler.randomBoolean(0.5) ? 2 : 60)),
                this::generateLoad);
    }

    private int selectTarget() {
        List<SimulatedNode> leaders =
                ensemble.getNodes().stream().filter(SimulatedNode::isLeading).toList();
        return scheduler.randomElement(
                        !leaders.isEmpty() && scheduler.randomBoolean(0.5) ? leaders : ensemble.getNodes())
                .id;
    }

    private void addProcessFaults() {
        addCrashFault(FaultKind.SHUTDOWN, SimulatedNode::shutDown);
        addCrashFault(FaultKind.KILL, SimulatedNode::kill);
        addCrashFault(FaultKind.POWER_LOSS, SimulatedNode::powerOff);
        faultSchedule.addFault(FaultKind.POWER_LOSS_ON_ALL_MEMBERS, targetId -> {
            ensemble.getNodes().forEach(SimulatedNode::powerOff);
            ensemble.getNodes().stream().filter(node -> node.id != targetId).forEach(SimulatedNode::start);
            return ensemble.getNode(targetId)::start;
        });
        faultSchedule.addConditionalFault(FaultKind.DIVERGED_STATE, targetId -> {
            SimulatedNode node = ensemble.getNode(targetId);
            if (node.isUp()
                    && node.getProcess().replica.getFeatureLevel() >= FeatureLevel.INTEGRITY_CHECKS
                    && tryAcquireDiskLoss(node)) {
                faultSchedule.countFault(FaultKind.DIVERGED_STATE);
                node.getProcess().stateMachine.divergesAtNextCommand = true;
            }
            return node::start;
        });
        addRunningNodeFault(FaultKind.FREEZE, SimulatedNode::freeze);
        addRunningNodeFault(FaultKind.STALLED_LOG, SimulatedNode::stallDisk);
        addRunningNodeFault(
                FaultKind.STALLED_BACKGROUND_THREAD,
                node -> node.getProcess().backgroundThread.suspend());
    }

    private void addDiskFaults() {
        faultSchedule.addFault(
                FaultKind.SLOW_SYNC,
                targetId -> ensemble.getNode(targetId).syncLatency.setMillis(scheduler.randomBetween(100, 3000)));
        addCrashFault(FaultKind.FAILED_SYNC, node -> node.disk.failNextSync());
        addCrashFault(FaultKind.FAILED_DISK_OPERATION, node -> node.disk.failAfter(scheduler.randomBetween(0, 20)));
        faultSchedule.addFault(FaultKind.POWER_LOSS_DURING_WRITE, targetId -> {
            SimulatedNode node = ensemble.getNode(targetId);
            node.disk.crashAfter(scheduler.randomBetween(0, 20));
            return () -> {
                node.powerOff();
                node.start();
            };
        });
        faultSchedule.addFault(FaultKind.FULL_DISK, targetId -> {
            SimulatedNode node = ensemble.getNode(targetId);
            node.disk.setFull(true);
            return () -> {
                node.disk.setFull(false);
                node.start();
            };
        });
    }

    private void addAdminOperations() {
        faultSchedule.addConditionalFault(FaultKind.UPGRADE, targetId -> {
            if (ensemble.getNode(targetId).upgrade()) {
                faultSchedule.countFault(FaultKind.UPGRADE);
            }
            return NO_REPAIR;
        });
        addRunningNodeFault(FaultKind.SNAPSHOT, node -> {
            node.takeSnapshot();
            return NO_REPAIR;
        });
        addRunningNodeFault(FaultKind.LEADERSHIP_TRANSFER, node -> {
            int successorId =
                    scheduler.randomBoolean(0.5) ? Replica.NO_MEMBER : scheduler.randomElement(ensemble.getNodes()).id;
            ReplicaProcess process = node.getProcess();
            process.runOnEventLoop(() -> process.replica.transferLeadership(successorId));
            return NO_REPAIR;
        });
        faultSchedule.addConditionalFault(FaultKind.MEMBERSHIP_CHANGE, _ -> {
            if (mayChangeMembership) {
                Membership newMembership = createRandomMembership();
                ensemble.findLeader()
                        .map(SimulatedNode::getProcess)
                        .ifPresent(process -> process.runOnEventLoop(() -> {
                            if (process.replica.changeMembership(newMembership)) {
                                faultSchedule.countFault(FaultKind.MEMBERSHIP_CHANGE);
                            }
                        }));
            }
            return NO_REPAIR;
        });
    }

    /** Adds faults that are timed to occur during an election, which random timing rarely achieves. */
    private void addTimedFaults() {
        faultSchedule.addConditionalFault(FaultKind.RESTART_AFTER_VOTING, targetId -> {
            ensemble.onVote = node -> maybeScheduleCrash(
                    node, withCounting(FaultKind.RESTART_AFTER_VOTING, SimulatedNode::powerOff), 100, 500);
            maybeScheduleCrash(ensemble.getNode(targetId), SimulatedNode::kill, 100, 500);
            return () -> ensemble.onVote = _ -> {};
        });
        faultSchedule.addConditionalFault(FaultKind.CRASH_AFTER_ELECTION, targetId -> {
            ensemble.onElected = node -> maybeScheduleCrashWithinThreeWrites(
                    node, withCounting(FaultKind.CRASH_AFTER_ELECTION, SimulatedNode::kill));
            maybeScheduleCrashWithinThreeWrites(ensemble.getNode(targetId), SimulatedNode::kill);
            return () -> ensemble.onElected = _ -> {};
        });
        faultSchedule.addConditionalFault(FaultKind.WIPE_LEAVING_ONLY_LEADER_COPY, targetId -> {
            Runnable reconnect = ensemble.isolateNode(ensemble.getNode(targetId));
            return () -> {
                SimulatedNode wipedNode = scheduler.randomElement(ensemble.getNodes());
                ensemble.findLeader().ifPresent(leader -> {
                    if (wipedNode.id != targetId && tryAcquireDiskLoss(wipedNode)) {
                        faultSchedule.countFault(FaultKind.WIPE_LEAVING_ONLY_LEADER_COPY);
                        wipedNode.wipeDisk();
                        leader.kill();
                        wipedNode.start();
                        scheduler.schedule(Scheduler.millisToMicros(90), leader::start);
                    }
                });
                reconnect.run();
            };
        });
    }

    /** Returns an action that counts {@code kind} and then runs {@code crash}. */
    private Consumer<SimulatedNode> withCounting(FaultKind kind, Consumer<SimulatedNode> crash) {
        return node -> {
            faultSchedule.countFault(kind);
            crash.accept(node);
        };
    }

    private void maybeScheduleCrashWithinThreeWrites(SimulatedNode node, Consumer<SimulatedNode> crash) {
        maybeScheduleCrash(node, crash, 3 * node.maxDiskDelayMicros, 30_000);
    }

    /**
     * With probability 0.7, crashes {@code node} within {@code maxCrashDelayMicros} and restarts it within a further
     * {@code maxRestartDelayMicros}.
     */
    private void maybeScheduleCrash(
            SimulatedNode node, Consumer<SimulatedNode> crash, long maxCrashDelayMicros, long maxRestartDelayMicros) {
        if (scheduler.randomBoolean(0.7)) {
            scheduler.schedule(scheduler.randomBetween(0, maxCrashDelayMicros), () -> {
                if (loadEnabled) {
                    crash.accept(node);
                    scheduler.schedule(scheduler.randomBetween(0, maxRestartDelayMicros), node::start);
                }
            });
        }
    }

    private Membership createRandomMembership() {
        List<Integer> voters = new ArrayList<>();
        List<Integer> observers = new ArrayList<>();
        while (voters.size() < minVoterCount) {
            voters.clear();
            observers.clear();
            for (SimulatedNode node : ensemble.getNodes()) {
                if (scheduler.randomBoolean(0.6)) {
                    voters.add(node.id);
                } else if (scheduler.randomBoolean(0.5)) {
                    observers.add(node.id);
                }
            }
        }
        return SimulatedEnsemble.createMembership(voters, observers);
    }

    private boolean tryAcquireDiskLoss(SimulatedNode node) {
        if (!mayLoseDisk || !convergedVoterIds.contains(node.id)) {
            return false;
        }
        mayLoseDisk = false;
        resynchronizingNode = node;
        return true;
    }

    private void addCrashFault(FaultKind kind, Consumer<SimulatedNode> crash) {
        faultSchedule.addFault(kind, targetId -> {
            crash.accept(ensemble.getNode(targetId));
            return ensemble.getNode(targetId)::start;
        });
    }

    private void addRunningNodeFault(FaultKind kind, Function<SimulatedNode, Runnable> injector) {
        faultSchedule.addConditionalFault(kind, targetId -> {
            SimulatedNode node = ensemble.getNode(targetId);
            if (!node.isUp()) {
                return NO_REPAIR;
            }
            faultSchedule.countFault(kind);
            return injector.apply(node);
        });
    }
}
