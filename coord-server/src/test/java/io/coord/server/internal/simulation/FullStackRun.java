package io.coord.server.internal.simulation;

import static io.coord.zab.internal.simulation.FaultSchedule.NO_REPAIR;

import io.coord.core.internal.CoordStateMachine;
import io.coord.zab.internal.api.FeatureLevel;
import io.coord.zab.internal.api.ReplicaConfig;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.simulation.FaultKind;
import io.coord.zab.internal.simulation.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The run for one seed. An ensemble with a random topology goes through fault phases under load, and must recover from
 * each. Then its leader changes with no other fault active, its abandoned sessions expire, and it recovers from a power
 * loss.
 */
final class FullStackRun {
    private static final int FAULT_PHASE_COUNT = 2;
    private static final int FAULTS_PER_PHASE = 8;

    /** A third of this timeout is longer than any election without faults. */
    private static final int LONG_SESSION_TIMEOUT_MILLIS = 4500;

    private static final int RELAX_DELAY_MILLIS = 10_000;

    /** A summary of a run, which differs between two runs that diverge at any point. */
    record RunFingerprint(long eventCount, long peerBytes, long lastZxid, List<NodeChange> changes, long nextRandom) {}

    private final Scheduler scheduler;
    private final SimulatedCluster cluster;
    private final ClientWorkload workload;
    private final ReconfigGenerator reconfigGenerator;
    private final FaultInjector faults;
    private final boolean hasShortEpochs;
    private final boolean hasSmallStateLimit;

    FullStackRun(long seed) {
        scheduler = new Scheduler(seed);
        hasShortEpochs = scheduler.randomBoolean(0.2);
        hasSmallStateLimit = scheduler.randomBoolean(0.2);
        cluster = new SimulatedCluster(
                scheduler,
                EnsembleTopology.createRandom(scheduler),
                createRandomSettings(),
                createRandomConfigCustomizer());
        int initialFeatureLevel = scheduler.randomBoolean(0.3) ? FeatureLevel.INITIAL : FeatureLevel.LATEST;
        for (SimulatedMachine machine : cluster.machines) {
            machine.maxFeatureLevel = initialFeatureLevel;
            machine.maxDiskDelayMicros = scheduler.randomElement(List.of(300L, 3_000L, 20_000L));
            machine.storageConfig = machine.storageConfig
                    .withSegmentBytes(scheduler.randomElement(List.of(2_000L, 8_000L)))
                    .withRetainedSnapshots((int) scheduler.randomBetween(1, 3));
        }
        scheduler.randomElement(cluster.machines).runsApplication = !hasSmallStateLimit && scheduler.randomBoolean(0.6);
        cluster.addClient(LONG_SESSION_TIMEOUT_MILLIS);
        for (long remaining = scheduler.randomBetween(2, 3); remaining > 0; remaining--) {
            cluster.addClient(scheduler.randomElement(List.of(300, 500, 1200, LONG_SESSION_TIMEOUT_MILLIS)));
        }
        workload = new ClientWorkload(cluster);
        reconfigGenerator = new ReconfigGenerator(cluster, workload);
        faults = new FaultInjector(cluster, workload, reconfigGenerator);
    }

    RunFingerprint run() {
        cluster.machines.forEach(SimulatedMachine::start);
        cluster.clients.forEach(workload::startClient);
        if (scheduler.randomBoolean(0.8)) {
            awaitRecovery();
        }
        for (int phase = 0; phase < FAULT_PHASE_COUNT; phase++) {
            faults.runFaultPhase(FAULTS_PER_PHASE);
            awaitRecovery();
        }
        if (cluster.model.membership.getVoterCount() >= 3) {
            verifySeamlessFailover();
        }
        // Each new epoch restarts the session timers, so with short epochs a long session would never expire.
        if (!hasShortEpochs && scheduler.randomBoolean(0.25)) {
            awaitSessionExpirations();
        }
        scheduler.trace(() -> "POWER LOSS");
        cluster.machines.forEach(SimulatedMachine::powerOff);
        awaitRecovery();
        cluster.shutDown();
        return new RunFingerprint(
                scheduler.getEventCount(),
                cluster.network.getBytesSent(),
                cluster.committedLog.getLastCommittedZxid(),
                cluster.model.tree.getChanges(),
                scheduler.getRandom().nextLong());
    }

    Map<FaultKind, Long> getFaultCounts() {
        return faults.getFaultCounts();
    }

    private Map<String, Object> createRandomSettings() {
        return Map.of(
                "coord.electionTimeoutMs",
                scheduler.randomElement(List.of(200, 200, 400, 1000)),
                "coord.snapshotLogBytes",
                scheduler.randomElement(List.of(1_000, 5_000, 64 << 20)),
                "coord.maxQueuedBytesPerConnection",
                scheduler.randomElement(List.of(700_000, 64 << 20)),
                "coord.maxStateBytes",
                hasSmallStateLimit ? ReferenceModel.EMPTY_STATE_BYTES + 4000 : 1 << 30,
                "znode.container.checkIntervalMs",
                300);
    }

    private UnaryOperator<ReplicaConfig> createRandomConfigCustomizer() {
        int batchBytes = scheduler.randomElement(List.of(32, 400, 256 << 10));
        return config -> (hasShortEpochs ? config.withZxidCounterLimit(50) : config).withBatchBytes(batchBytes);
    }

    /**
     * Waits until every client has completed a new write and every member has caught up, then compares each member's
     * state with the model.
     */
    private void awaitRecovery() {
        scheduler.trace(() -> "HEAL");
        long baselineZxid = cluster.committedLog.getLastProposedZxid();
        long relaxTimeMicros = scheduler.getTimeMicros() + Scheduler.millisToMicros(RELAX_DELAY_MILLIS);
        cluster.waitUntil("every client has completed a new write", () -> {
            relaxConditionsAfter(relaxTimeMicros);
            cluster.machines.forEach(SimulatedMachine::start);
            return haveWrittenSince(baselineZxid, cluster.clients);
        });
        Runnable onPoll = () -> {
            relaxConditionsAfter(relaxTimeMicros);
            reconfigGenerator.restartMembersWithoutKnownPeers();
        };
        cluster.waitUntil("every member's in-process client has completed a new write", () -> {
            cluster.machines.forEach(SimulatedMachine::start);
            onPoll.run();
            return SimulatedCluster.getInProcessClients(cluster.getMembers()).stream()
                    .allMatch(client -> client.getLastWriteZxid() > baselineZxid);
        });
        cluster.awaitCaughtUp(onPoll);
        workload.setPaused(false);
        cluster.verifyStates();
        faults.onConverged();
    }

    /** After {@code timeMicros}, removes the conditions that can prevent a healthy ensemble from recovering. */
    private void relaxConditionsAfter(long timeMicros) {
        if (scheduler.getTimeMicros() > timeMicros) {
            speedUpDisks();
            // Each new epoch restarts the joiner timeout, so with short epochs a reconfig that cannot complete is never
            // rejected.
            workload.setPaused(hasShortEpochs);
        }
    }

    /** Caps the disk latency, because with one entry per batch the slowest disks cannot keep up with the clients. */
    private void speedUpDisks() {
        cluster.machines.forEach(machine -> machine.maxDiskDelayMicros = Math.min(machine.maxDiskDelayMicros, 3_000));
    }

    private boolean haveWrittenSince(long baselineZxid, List<SimulatedClient> clients) {
        List<SimulatedClient> pendingClients = clients.stream()
                .filter(client -> client.getLastWriteZxid() <= baselineZxid)
                .toList();
        pendingClients.forEach(workload::sendProbeWrite);
        return pendingClients.isEmpty();
    }

    private void verifySeamlessFailover() {
        record FollowerClient(
                SimulatedClient client, SimulatedClient.SimulatedConnection connection, CoordStateMachine state) {}
        speedUpDisks();
        // Earlier faults may have extended the timeouts, which would make the failover slow.
        boolean hasExtendedTimeouts = cluster.machines.stream().anyMatch(SimulatedMachine::hasExtendedElectionTimeout);
        SimulatedMachine leader = cluster.findLeader().orElseThrow();
        List<FollowerClient> followerClients = new ArrayList<>();
        for (SimulatedClient client : cluster.clients) {
            client.getConnection()
                    .filter(connection -> client.timeoutMillis == LONG_SESSION_TIMEOUT_MILLIS
                            && connection.server != leader.getServer())
                    // A removed member may not have applied its removal yet, and closes its connections when it does.
                    .filter(connection -> cluster.getMembers().contains(connection.server.getMachine()))
                    .ifPresent(connection -> followerClients.add(
                            new FollowerClient(client, connection, connection.server.member.getStateMachine())));
            workload.sendBurst(client);
        }
        scheduler.runFor(Duration.ofNanos(1000 * scheduler.randomBetween(0, 2000)));
        int epoch = leader.getStatus().epoch();
        Runnable repair = triggerLeaderChange(leader, hasExtendedTimeouts);
        List<SimulatedClient> checkedClients =
                followerClients.stream().map(FollowerClient::client).toList();
        cluster.waitUntil(
                "the followers' clients have completed a write under a new leader",
                () -> haveWrittenSince(Zxid.of(epoch + 1, 0), checkedClients));
        for (FollowerClient followerClient : followerClients) {
            boolean installedSnapshot =
                    followerClient.connection().server.member.getStateMachine() != followerClient.state();
            boolean wasRemoved = !cluster.getMembers()
                    .contains(followerClient.connection().server.getMachine());
            Check.SEAMLESS_FAILOVER.require(
                    followerClient.connection().isOpen()
                            || installedSnapshot
                            || wasRemoved
                            || followerClient.connection().isClosingSession(),
                    () -> followerClient.client() + " was disconnected");
        }
        repair.run();
        awaitRecovery();
    }

    private Runnable triggerLeaderChange(SimulatedMachine leader, boolean avoidsTimeout) {
        int variant = (int) scheduler.randomBetween(0, avoidsTimeout ? 1 : 3);
        scheduler.trace(() -> "LEADER CHANGE from member " + leader.id + ", variant " + variant);
        switch (variant) {
            case 0 -> leader.kill();
            case 1 -> leader.transferLeadership();
            case 2 -> leader.powerOff();
            default -> {
                return leader.freeze();
            }
        }
        return NO_REPAIR;
    }

    private void awaitSessionExpirations() {
        cluster.waitUntil(
                "the abandoned sessions have expired",
                () -> Stream.concat(
                                cluster.clients.stream().map(SimulatedClient::getSessionId),
                                SimulatedCluster.getInProcessClients(cluster.machines).stream()
                                        .map(InProcessClient::getSessionId))
                        .toList()
                        .containsAll(cluster.model.getLiveSessionIds()));
    }
}
