package io.coord.zab.internal.simulation;

import io.coord.zab.internal.simulation.SimulatedNetwork.LinkQuality;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;

/**
 * Injects random faults and repairs each after a random delay. Each fault phase disables a random subset of the faults
 * (swarm testing), because a fault that is always enabled can mask bugs that occur only without it.
 */
public final class FaultSchedule {
    /** An injectable fault. */
    @FunctionalInterface
    public interface Fault {
        /** Injects the fault at node {@code targetId} and returns the action that repairs it. */
        Runnable inject(int targetId);
    }

    /** The repair action of a fault with no lasting effect. */
    public static final Runnable NO_REPAIR = () -> {};

    private record RegisteredFault(FaultKind kind, Fault fault) {}

    private final Scheduler scheduler;
    private final IntSupplier targetSelector;
    private final List<RegisteredFault> faults = new ArrayList<>();
    private final List<Runnable> pendingRepairs = new ArrayList<>();
    private final Map<FaultKind, Long> faultCounts = new EnumMap<>(FaultKind.class);

    /**
     * Creates an empty schedule.
     *
     * @param targetSelector returns the id of the node at which to inject the next fault
     */
    public FaultSchedule(Scheduler scheduler, IntSupplier targetSelector) {
        this.scheduler = scheduler;
        this.targetSelector = targetSelector;
    }

    /** Adds a fault that is counted whenever it is injected. */
    public void addFault(FaultKind kind, Fault fault) {
        addConditionalFault(kind, targetId -> {
            countFault(kind);
            return fault.inject(targetId);
        });
    }

    /** Adds a fault that has a precondition or a later trigger. It must call {@link #countFault} when it occurs. */
    public void addConditionalFault(FaultKind kind, Fault fault) {
        faults.add(new RegisteredFault(kind, fault));
    }

    /** Counts one occurrence of {@code kind}. Draws no random number, so counting cannot change a run. */
    public void countFault(FaultKind kind) {
        faultCounts.merge(kind, 1L, Long::sum);
    }

    /** Returns the number of occurrences of each kind that has occurred. */
    public Map<FaultKind, Long> getFaultCounts() {
        return Map.copyOf(faultCounts);
    }

    /**
     * Adds unreliable delivery, slow links, link resets, and complete, partial and one-way partitions among {@code nodeIds}, which
     * must have at least two elements.
     */
    public void addNetworkFaults(SimulatedNetwork network, List<Integer> nodeIds) {
        addFault(FaultKind.UNRELIABLE_NETWORK, _ -> {
            network.setLinkQuality(new LinkQuality(
                    randomProbability(),
                    randomProbability(),
                    randomProbability(),
                    scheduler.randomElement(List.of(300L, 5_000L, 80_000L))));
            return () -> network.setLinkQuality(LinkQuality.RELIABLE);
        });
        addConditionalFault(
                FaultKind.CORRUPTED_FRAME,
                _ -> network.corruptFrames(() -> {
                    boolean corrupts = scheduler.randomBoolean(0.05);
                    if (corrupts) {
                        countFault(FaultKind.CORRUPTED_FRAME);
                    }
                    return corrupts;
                }));
        addFault(
                FaultKind.LIMITED_BANDWIDTH,
                _ -> network.limitBandwidth(scheduler.randomElement(List.of(5_000L, 100_000L))));
        addFault(FaultKind.CLOSED_LINK, targetId -> {
            network.resetLink(targetId, scheduler.randomElement(getOtherIds(nodeIds, targetId)));
            return NO_REPAIR;
        });
        addFault(FaultKind.ISOLATION, targetId -> network.partition(List.of(targetId), getOtherIds(nodeIds, targetId)));
        addFault(FaultKind.PARTITION, targetId -> {
            List<Integer> partitionIds = nodeIds.stream()
                    .filter(id -> id == targetId || scheduler.randomBoolean(0.3))
                    .toList();
            return network.partition(
                    partitionIds,
                    nodeIds.stream().filter(id -> !partitionIds.contains(id)).toList());
        });
        addFault(
                FaultKind.PARTIAL_PARTITION,
                targetId -> network.partition(
                        List.of(targetId), List.of(scheduler.randomElement(getOtherIds(nodeIds, targetId)))));
        addFault(
                FaultKind.INBOUND_ONE_WAY_PARTITION,
                targetId -> network.partitionOneWay(scheduler.randomElement(getOtherIds(nodeIds, targetId)), targetId));
        addFault(
                FaultKind.OUTBOUND_ONE_WAY_PARTITION,
                targetId -> network.partitionOneWay(targetId, scheduler.randomElement(getOtherIds(nodeIds, targetId))));
    }

    /** Runs the scheduler while injecting up to {@code faultCount} faults, then repairs those that are still active. */
    public void runFaultPhase(int faultCount) {
        List<RegisteredFault> enabledFaults = new ArrayList<>(faults);
        enabledFaults.removeIf(_ -> scheduler.randomBoolean(0.5));
        for (int i = 0; i < faultCount && !enabledFaults.isEmpty(); i++) {
            injectFault(scheduler.randomElement(enabledFaults));
            scheduler.runFor(Duration.ofNanos(1000 * randomDelayMicros()));
        }
        List.copyOf(pendingRepairs).forEach(this::runRepair);
    }

    private void injectFault(RegisteredFault registeredFault) {
        int targetId = targetSelector.getAsInt();
        scheduler.trace(() -> "FAULT " + registeredFault.kind() + " at " + targetId);
        Runnable undo = registeredFault.fault().inject(targetId);
        Runnable repair = () -> {
            scheduler.trace(() -> "REPAIR " + registeredFault.kind() + " at " + targetId);
            undo.run();
        };
        pendingRepairs.add(repair);
        scheduler.schedule(3 * randomDelayMicros(), () -> runRepair(repair));
    }

    private void runRepair(Runnable repair) {
        if (pendingRepairs.remove(repair)) {
            repair.run();
        }
    }

    /** Returns a delay that is about as likely to be within one message round trip as to exceed a timeout. */
    private long randomDelayMicros() {
        return scheduler.randomBetween(0, Scheduler.millisToMicros(scheduler.randomElement(List.of(3, 20, 150, 900))));
    }

    private double randomProbability() {
        return scheduler.randomElement(List.of(0.0, 0.02, 0.2));
    }

    private static List<Integer> getOtherIds(List<Integer> nodeIds, int excludedId) {
        return nodeIds.stream().filter(id -> id != excludedId).toList();
    }
}
