package io.coord.server.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.zab.internal.simulation.Scheduler;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks that a session does not expire prematurely, which the random fault runs cannot detect. */
@ExtendWith(LogSuppressionExtension.class)
class SessionScenarioTest {
    private static final int SESSION_TIMEOUT_MILLIS = 1200;
    private static final Duration OBSERVATION_PERIOD = Duration.ofSeconds(10);

    private final Scheduler scheduler = new Scheduler(1);
    private SimulatedCluster cluster;
    private SimulatedClient client;
    private long sessionId;

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void pauseOfAllServersExpiresNoSession(int memberCount) {
        startCluster(memberCount);

        List<Runnable> resumeActions =
                cluster.machines.stream().map(SimulatedMachine::freeze).toList();
        scheduler.runFor(OBSERVATION_PERIOD);
        resumeActions.forEach(Runnable::run);
        scheduler.runFor(OBSERVATION_PERIOD);

        assertThat(cluster.model.getLiveSessionIds()).containsExactly(sessionId);
        assertThat(client.getConnection()).isPresent();
    }

    @ParameterizedTest
    @ValueSource(longs = {-3_600_000, 3_600_000})
    void wallClockJumpAffectsNeitherSessionNorLeader(long jumpMillis) {
        startCluster(3);
        long lastZxid = cluster.committedLog.getLastProposedZxid();

        cluster.machines.forEach(machine -> machine.wallClockOriginMillis += jumpMillis);
        scheduler.runFor(OBSERVATION_PERIOD);

        assertThat(cluster.committedLog.getLastProposedZxid()).isEqualTo(lastZxid);
        assertThat(client.getConnection()).isPresent();
    }

    @Test
    void clientOfIsolatedMemberFailsOverAndKeepsSession() {
        startCluster(3);
        SimulatedServer originalServer = client.getConnection().orElseThrow().server;

        cluster.isolateMachine(originalServer.getMachine());
        scheduler.runFor(OBSERVATION_PERIOD);

        assertThat(client.getConnection().orElseThrow().server).isNotSameAs(originalServer);
        assertThat(cluster.model.getLiveSessionIds()).containsExactly(sessionId);
    }

    @Test
    void idleSessionExpiresAfterTimeoutPlusTwoGracePeriods() {
        startCluster(3);
        client.sendRequests(List.of(new SimulatedRequest.Sync()));
        client.crash(false);

        scheduler.runFor(Duration.ofMillis(SESSION_TIMEOUT_MILLIS + 500));
        assertThat(cluster.model.getLiveSessionIds()).contains(sessionId);

        scheduler.runFor(Duration.ofMillis(150));
        assertThat(cluster.model.getLiveSessionIds()).doesNotContain(sessionId);
    }

    @Test
    void watchEventReachesClientThatPingsLateAtOnceAndItStillDisconnectsBeforeExpiry() {
        startCluster(3, 12_000);
        SimulatedClient writer = connectClient(12_000);
        SimulatedClient.SimulatedConnection connection = client.getConnection().orElseThrow();
        client.sendRequests(List.of(new SimulatedRequest.AddWatch("/a", true)));
        scheduler.runFor(Duration.ofMillis(10));
        connection.socket.stallWriting();
        scheduler.runFor(Duration.ofSeconds(5));
        long writeMicros = scheduler.getTimeMicros();

        writer.sendRequests(List.of(createNode("/a")));
        scheduler.runFor(Duration.ofMillis(20));

        assertThat(connection.getLastReceiveMicros()).isGreaterThan(writeMicros);
        scheduler.runFor(Duration.ofMillis(7900));
        assertThat(connection.isOpen()).isTrue();
        assertThat(cluster.model.getLiveSessionIds()).contains(sessionId);
    }

    @Test
    void watchEventsExtendSessionOfDeadClientByAThirdAtMost() {
        startCluster(3, 12_000);
        SimulatedClient writer = connectClient(12_000);
        client.sendRequests(List.of(new SimulatedRequest.AddWatch("/a", true)));
        scheduler.runFor(Duration.ofMillis(10));
        client.crash(false);

        for (int i = 0; i < 34; i++) {
            writer.sendRequests(List.of(createNode(i == 0 ? "/a" : "/a/" + i)));
            scheduler.runFor(Duration.ofMillis(500));
        }

        assertThat(cluster.model.getLiveSessionIds()).doesNotContain(sessionId);
    }

    @Test
    void idleClientStaysConnectedWhileOtherWritesWaitForSlowDisks() {
        startCluster(3);
        SimulatedClient writer = connectClient(60_000);
        SimulatedClient.SimulatedConnection connection = client.getConnection().orElseThrow();
        cluster.machines.forEach(machine -> machine.syncLatency.setMillis(4000));

        for (int i = 0; i < 20; i++) {
            writer.sendRequests(List.of(createNode("/" + i)));
            scheduler.runFor(Duration.ofSeconds(1));
        }

        assertThat(writer.getLastWriteZxid()).isPositive();
        assertThat(connection.isOpen()).isTrue();
    }

    private static SimulatedRequest createNode(String path) {
        return new SimulatedRequest.Create(path, ByteBuffer.allocate(0), SimulatedRequest.Mode.PERSISTENT);
    }

    private void startCluster(int memberCount) {
        startCluster(memberCount, SESSION_TIMEOUT_MILLIS);
    }

    private void startCluster(int memberCount, int timeoutMillis) {
        cluster = new SimulatedCluster(
                scheduler,
                EnsembleTopology.ofVoters(memberCount),
                Map.of("coord.electionTimeoutMs", 200),
                UnaryOperator.identity());
        cluster.awaitCaughtUp(() -> {});
        client = connectClient(timeoutMillis);
        sessionId = client.getSessionId();
    }

    private SimulatedClient connectClient(int timeoutMillis) {
        SimulatedClient newClient = cluster.addClient(timeoutMillis);
        cluster.waitUntil(
                "the client is connected", () -> newClient.getConnection().isPresent());
        return newClient;
    }
}
