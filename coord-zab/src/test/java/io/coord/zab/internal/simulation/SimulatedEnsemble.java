package io.coord.zab.internal.simulation;

import io.coord.zab.internal.api.Membership;
import io.coord.zab.internal.api.ReplicaConfig;
import io.coord.zab.internal.api.ReplicaStatus;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Simulated members that share one network and one {@link InvariantChecker}. */
final class SimulatedEnsemble {
    /** Much longer than the protocol's longest timeout. */
    private static final Duration WAIT_TIMEOUT = Duration.ofSeconds(60);

    final Scheduler scheduler;
    final SimulatedNetwork network;
    final InvariantChecker checker = new InvariantChecker();

    /** Called when a member has sent a vote or a vote request. It must not stop or modify the member synchronously. */
    Consumer<SimulatedNode> onVote = _ -> {};

    /** Called when a member has won an election, with the same restriction as {@link #onVote}. */
    Consumer<SimulatedNode> onElected = _ -> {};

    private final Map<Integer, SimulatedNode> nodes = new TreeMap<>();
    private final Membership initialMembership;
    private final UnaryOperator<ReplicaConfig> configCustomizer;

    /** Creates the voters 1 to {@code voterCount} without starting them. */
    SimulatedEnsemble(Scheduler scheduler, int voterCount, UnaryOperator<ReplicaConfig> configCustomizer) {
        this.scheduler = scheduler;
        this.configCustomizer = configCustomizer;
        network = new SimulatedNetwork(scheduler);
        initialMembership =
                createMembership(IntStream.rangeClosed(1, voterCount).boxed().toList(), List.of());
        initialMembership.voters().keySet().forEach(id -> addNode(id, initialMembership));
    }

    /** Returns a running ensemble with the default config, in which the member with the highest id is the leader. */
    static SimulatedEnsemble of(int voterCount) {
        return of(voterCount, UnaryOperator.identity());
    }

    static SimulatedEnsemble of(int voterCount, UnaryOperator<ReplicaConfig> configCustomizer) {
        SimulatedEnsemble ensemble = new SimulatedEnsemble(new Scheduler(1), voterCount, configCustomizer);
        ensemble.startAll();
        ensemble.awaitConvergence();
        ensemble.transferLeadershipTo(ensemble.getNode(voterCount));
        return ensemble;
    }

    static Membership createMembership(Collection<Integer> voters, Collection<Integer> observers) {
        return new Membership(createAddresses(voters), createAddresses(observers), new byte[0]);
    }

    /** Creates a node that can join later, configured as an observer of the initial voters. */
    SimulatedNode addJoiner() {
        int id = nodes.size() + 1;
        return addNode(id, createMembership(initialMembership.voters().keySet(), List.of(id)));
    }

    SimulatedNode getNode(int id) {
        return nodes.get(id);
    }

    List<SimulatedNode> getNodes() {
        return List.copyOf(nodes.values());
    }

    /** Returns the voters and observers of the latest membership. */
    List<SimulatedNode> getMembers() {
        return getMembership().addresses().keySet().stream().map(nodes::get).toList();
    }

    Membership getMembership() {
        return checker.getLatestMembership() == null ? initialMembership : checker.getLatestMembership();
    }

    void startAll() {
        nodes.values().forEach(SimulatedNode::start);
    }

    /** Returns the established leader with the highest epoch. */
    Optional<SimulatedNode> findLeader() {
        return nodes.values().stream()
                .filter(node -> node.isLeading() && node.isReady())
                .max(Comparator.comparingInt(node -> node.getStatus().epoch()));
    }

    SimulatedNode awaitLeader() {
        waitUntil("a leader is established", () -> findLeader().isPresent());
        return findLeader().orElseThrow();
    }

    void transferLeadershipTo(SimulatedNode target) {
        ReplicaProcess leader = awaitLeader().getProcess();
        leader.runOnEventLoop(() -> leader.replica.transferLeadership(target.id));
        waitUntil(target + " is the leader", target::isLeading);
        awaitConvergence();
    }

    void changeMembership(Membership membership) {
        ReplicaProcess leader = awaitLeader().getProcess();
        leader.runOnEventLoop(() -> leader.replica.changeMembership(membership));
        waitUntil("the membership is " + membership, () -> membership.equals(checker.getLatestMembership()));
    }

    /**
     * Submits {@code commandCount} writes through {@code node} and waits until it has applied all its pending writes.
     */
    void commitWrites(SimulatedNode node, int commandCount) {
        ReplicaProcess process = node.getProcess();
        int expectedSequence = process.stateMachine.getLastSequence(process.client.getId())
                + process.client.getPendingWriteCount()
                + commandCount;
        node.submitWrites(commandCount);
        waitUntil(
                node + " has applied its writes",
                () -> process.stateMachine.getLastSequence(process.client.getId()) >= expectedSequence);
    }

    /** Partitions {@code node} from all others, without closing its links, until the returned action is run. */
    Runnable isolateNode(SimulatedNode node) {
        return network.partition(
                List.of(node.id),
                nodes.keySet().stream().filter(id -> id != node.id).toList());
    }

    void runForMillis(long millis) {
        scheduler.runFor(Duration.ofMillis(millis));
    }

    /** Runs the scheduler until {@code condition} is true, and returns the elapsed virtual time. */
    Duration waitUntil(String description, BooleanSupplier condition) {
        long startMicros = scheduler.getTimeMicros();
        if (!scheduler.runUntil(condition, WAIT_TIMEOUT)) {
            throw createTimeoutError(description);
        }
        return Duration.ofNanos(1000 * (scheduler.getTimeMicros() - startMicros));
    }

    /** Waits until every running member is ready, has no pending request and has the whole history on disk. */
    void awaitConvergence() {
        long deadlineMicros = scheduler.getTimeMicros() + Scheduler.millisToMicros(WAIT_TIMEOUT.toMillis());
        long stepMillis = 2;
        do {
            if (scheduler.getTimeMicros() > deadlineMicros) {
                throw createTimeoutError("the ensemble has converged");
            }
            runForMillis(stepMillis);
            stepMillis = Math.min(2 * stepMillis, 100);
        } while (!hasConverged());
    }

    /** Checks that every member has every acknowledged write, before and after all members lose power. */
    void verifyDurabilityAcrossPowerLoss() {
        startAll();
        awaitConvergence();
        nodes.values().forEach(SimulatedNode::powerOff);
        startAll();
        awaitConvergence();
    }

    private boolean hasConverged() {
        SimulatedNode leader = findLeader().orElse(null);
        if (leader == null || !getMembers().contains(leader)) {
            return false;
        }
        ReplicaStatus leaderStatus = leader.getStatus();
        List<SimulatedNode> runningMembers =
                getMembers().stream().filter(SimulatedNode::isUp).toList();
        return runningMembers.stream().allMatch(node -> isCaughtUp(node, leaderStatus))
                && leaderStatus.followers().stream()
                        .filter(follower -> runningMembers.contains(getNode(follower.id())))
                        .allMatch(follower -> follower.synced() && follower.matchZxid() == leaderStatus.lastZxid());
    }

    private boolean isCaughtUp(SimulatedNode node, ReplicaStatus leaderStatus) {
        ReplicaStatus status = node.getStatus();
        ReplicaClient client = node.getProcess().client;
        return status.ready()
                && status.leaderId() == leaderStatus.leaderId()
                && status.appliedZxid() == leaderStatus.lastZxid()
                && node.getAppliedCount() == checker.getAppliedCount()
                && node.getProcess().stateMachine.digestErrorMask == 0
                && client.getPendingWriteCount() == 0
                && client.getPendingSyncCount() == 0;
    }

    private AssertionError createTimeoutError(String description) {
        return new AssertionError(
                "Progress: timed out after " + WAIT_TIMEOUT.toSeconds() + " s waiting until " + description + "\n"
                        + nodes.values().stream()
                                .map(node -> node + ": " + (node.isUp() ? node.getStatus() : "down, " + node.failure))
                                .collect(Collectors.joining("\n")));
    }

    private SimulatedNode addNode(int id, Membership configuredMembership) {
        SimulatedNode node =
                new SimulatedNode(this, configCustomizer.apply(ReplicaConfig.of(id, configuredMembership)));
        nodes.put(id, node);
        return node;
    }

    private static Map<Integer, String> createAddresses(Collection<Integer> ids) {
        return ids.stream().collect(Collectors.toMap(id -> id, id -> "host" + id));
    }
}
