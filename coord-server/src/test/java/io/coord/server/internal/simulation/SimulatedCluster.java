package io.coord.server.internal.simulation;

import static io.coord.zab.internal.simulation.Scheduler.millisToMicros;

import io.coord.server.internal.config.ServerConfig;
import io.coord.zab.internal.api.ReplicaConfig;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.simulation.Scheduler;
import io.coord.zab.internal.simulation.SimulatedNetwork;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** The simulated system: machines, clients, the network between the members, and the invariant checkers. */
final class SimulatedCluster {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(20);
    private static final long WAIT_TIMEOUT_MILLIS = 30_000;

    final Scheduler scheduler;
    final SimulatedNetwork network;
    final UnaryOperator<ReplicaConfig> configCustomizer;
    final List<SimulatedMachine> machines = new ArrayList<>();
    final List<SimulatedClient> clients = new ArrayList<>();
    final EnsembleTopology topology;
    final ReferenceModel model;
    final CommittedLogTracker committedLog;
    final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(false, true);

    // Hooks for timed faults.
    Consumer<SimulatedMachine> onVote = _ -> {};
    Consumer<SimulatedMachine> onElected = _ -> {};
    Runnable onAcknowledged = () -> {};

    /**
     * Creates the machines without starting them.
     *
     * @param settings the zoo.cfg keys that all members share
     */
    SimulatedCluster(
            Scheduler scheduler,
            EnsembleTopology topology,
            Map<String, Object> settings,
            UnaryOperator<ReplicaConfig> configCustomizer) {
        this.scheduler = scheduler;
        this.topology = topology;
        this.configCustomizer = configCustomizer;
        model = new ReferenceModel(topology, sessionId -> {
            clients.forEach(client -> client.onSessionExpired(sessionId));
            getInProcessClients(machines).forEach(client -> client.onSessionExpired(sessionId));
        });
        committedLog = new CommittedLogTracker(model);
        network = new SimulatedNetwork(scheduler);
        Properties properties = new Properties();
        settings.forEach((key, value) -> properties.setProperty(key, value.toString()));
        properties.setProperty("dataDir", "/data");
        properties.setProperty("tickTime", "100");
        properties.setProperty("maxSessionTimeout", "60000");
        properties.setProperty("extendedTypesEnabled", "true");
        for (int id = 1; id <= topology.size(); id++) {
            topology.writeMemberSettings(properties, id);
            machines.add(new SimulatedMachine(this, ServerConfig.from(properties)));
        }
    }

    SimulatedClient addClient(int timeoutMillis) {
        SimulatedClient client = new SimulatedClient(this, clients.size() + 1, timeoutMillis);
        clients.add(client);
        return client;
    }

    static List<InProcessClient> getInProcessClients(List<SimulatedMachine> machines) {
        return machines.stream()
                .filter(machine -> machine.isUp() && machine.runsApplication)
                .map(machine -> machine.getServer().inProcessClient)
                .toList();
    }

    List<Integer> getMachineIds() {
        return machines.stream().map(machine -> machine.id).toList();
    }

    SimulatedMachine getMachine(int id) {
        return machines.get(id - 1);
    }

    /** Returns the machines in the current membership. */
    List<SimulatedMachine> getMembers() {
        return model.membership.getObserverFlags().keySet().stream()
                .map(this::getMachine)
                .toList();
    }

    List<SimulatedMachine> getOtherMachines(SimulatedMachine excluded) {
        return machines.stream().filter(machine -> machine != excluded).toList();
    }

    /** Returns the leader with the highest epoch. */
    Optional<SimulatedMachine> findLeader() {
        return machines.stream()
                .filter(SimulatedMachine::isLeading)
                .max(Comparator.comparingInt(leader -> leader.getStatus().epoch()));
    }

    /**
     * Partitions {@code machine} from its peers, but not from its clients, until the returned action is run. Its links
     * are not closed.
     */
    Runnable isolateMachine(SimulatedMachine machine) {
        return network.partition(
                List.of(machine.id),
                getOtherMachines(machine).stream().map(other -> other.id).toList());
    }

    /** Runs the scheduler until {@code condition} is true, and fails {@link Check#PROGRESS} on timeout. */
    void waitUntil(String description, BooleanSupplier condition) {
        long deadlineMicros = scheduler.getTimeMicros() + millisToMicros(WAIT_TIMEOUT_MILLIS);
        while (!condition.getAsBoolean()) {
            Check.PROGRESS.require(
                    scheduler.getTimeMicros() < deadlineMicros,
                    () -> "timed out after " + WAIT_TIMEOUT_MILLIS + " ms waiting until " + description);
            scheduler.runFor(POLL_INTERVAL);
        }
    }

    /**
     * Waits until exactly the current members are ready, and each has synced and applied every entry committed so far.
     * Runs {@code onPoll} before each check.
     */
    void awaitCaughtUp(Runnable onPoll) {
        waitUntil("the membership is stable", () -> {
            machines.forEach(SimulatedMachine::start);
            onPoll.run();
            return model.membership.isStable();
        });
        long targetZxid = committedLog.getLastCommittedZxid();
        waitUntil("every member has caught up", () -> {
            machines.forEach(SimulatedMachine::start);
            onPoll.run();
            return model.membership.isStable()
                    && machines.stream().allMatch(machine -> machine.isUp() && hasExpectedStatus(machine, targetZxid))
                    && findLeader()
                            .filter(leader -> haveFollowersReplicated(leader.getStatus(), targetZxid))
                            .isPresent();
        });
    }

    void verifyStates() {
        for (SimulatedMachine machine : machines) {
            model.verifyState(
                    machine.getServer().member.getStateMachine(),
                    machine.getStatus().appliedZxid(),
                    machine.toString());
        }
    }

    void shutDown() {
        machines.forEach(SimulatedMachine::shutDown);
        Check.NO_LEAK.requireEqual(0L, allocator.metric().usedHeapMemory(), () -> "bytes in unreleased buffers");
    }

    private boolean hasExpectedStatus(SimulatedMachine machine, long zxid) {
        ReplicaStatus status = machine.getStatus();
        return isMember(machine.id) ? status.ready() && status.appliedZxid() >= zxid : !status.ready();
    }

    private boolean haveFollowersReplicated(ReplicaStatus leaderStatus, long zxid) {
        return leaderStatus.ready()
                && leaderStatus.followers().stream()
                        .filter(follower -> isMember(follower.id()))
                        .allMatch(follower -> follower.synced() && follower.matchZxid() >= zxid);
    }

    private boolean isMember(int id) {
        return model.membership.getObserverFlags().containsKey(id);
    }
}
