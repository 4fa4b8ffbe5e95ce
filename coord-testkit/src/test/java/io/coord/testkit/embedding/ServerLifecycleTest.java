package io.coord.testkit.embedding;

import static io.coord.testkit.embedding.SessionTestSupport.EMPTY_DATA;
import static io.coord.testkit.embedding.SessionTestSupport.TIMEOUT;
import static io.coord.testkit.embedding.SessionTestSupport.assertFails;
import static io.coord.testkit.embedding.SessionTestSupport.awaitResult;
import static io.coord.testkit.embedding.SessionTestSupport.createNode;
import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.CoordException;
import io.coord.server.CoordException.Reason;
import io.coord.server.CoordServer;
import io.coord.server.ServerStatus.Health;
import io.coord.server.client.CoordClient;
import io.coord.server.metrics.CoordMetrics;
import io.coord.server.recipe.CoordLock;
import io.coord.server.recipe.Hold;
import io.coord.server.session.CoordSession;
import io.coord.server.session.SessionException.Code;
import io.coord.server.session.SessionState;
import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.fixture.StockClient;
import io.micrometer.core.instrument.Measurement;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an application sees when its members stop, restart, stall or lose their quorum. */
@Timeout(120)
class ServerLifecycleTest {
    /** Longer than any wait of these tests, so that no session ends by its timeout. */
    private static final Duration SESSION_TIMEOUT = Duration.ofMinutes(10);

    private static final String PATH = "/lock";

    private final CoordEnsemble ensemble = CoordEnsemble.builder()
            .reconfigurable()
            .set("minSessionTimeout", "100")
            .set("maxSessionTimeout", "600000")
            .set("readonlymode.enabled", "true")
            .set("coord.electionTimeoutMs", "400")
            .start();
    private final EnsembleMember leader = ensemble.leader();
    private final EnsembleMember follower = ensemble.followers().getFirst();

    @AfterEach
    void stopEnsemble() {
        ensemble.close();
    }

    @Test
    void closeOnInterruptedThreadReleasesLocksAndKeepsTheInterrupt() {
        acquireLock(follower);

        Thread.currentThread().interrupt();
        follower.stop();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(readQueue(leader)).isEmpty();
    }

    @Test
    void killOnInterruptedThreadKeepsTheInterruptAndTheData() {
        acquireLock(follower);

        Thread.currentThread().interrupt();
        follower.kill();

        assertThat(Thread.interrupted()).isTrue();
        follower.restart();
        ensemble.awaitReady();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void sessionsOfAnEarlierProcessEndWhenItsMemberRestarts(boolean crash) throws Exception {
        acquireLock(leader);
        try (StockClient client = StockClient.connect(leader.connectString(), SESSION_TIMEOUT)) {
            client.create("/remote", "", org.apache.zookeeper.CreateMode.EPHEMERAL);
            ensemble.followers().forEach(EnsembleMember::stop);
            (crash ? (Runnable) leader::kill : (Runnable) leader::stop).run();

            ensemble.members().forEach(EnsembleMember::restart);

            assertThat(acquireLock(follower).isHeld()).isTrue();
            assertThat(awaitResult(follower.server().openSession(TIMEOUT).exists("/remote")))
                    .isPresent();
        }
    }

    @Test
    void sessionSurvivesWhenAnotherDirectoryTakesItsMemberId() {
        acquireLock(follower);

        follower.wipe();
        follower.restart();
        ensemble.awaitReady();

        assertThat(readQueue(follower)).hasSize(1);
    }

    @Test
    void sessionSurvivesAReopeningOfItsStorage() {
        CoordSession session = follower.server().openSession(SESSION_TIMEOUT);
        awaitResult(new CoordLock(session, PATH).acquire());
        follower.failDisk();
        createNode(leader.server().openSession(TIMEOUT), "/write");
        awaitWithTimeout().until(() -> session.state() == SessionState.IN_DOUBT);

        follower.repairDisk();

        awaitWithTimeout().until(() -> session.state() == SessionState.CONNECTED);
        assertThat(readQueue(follower)).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void memberThatRemovesItselfReleasesItsLocks(boolean isLeader) {
        EnsembleMember member = isLeader ? leader : follower;
        acquireLock(member);

        member.server().reconfigure(Map.of(), Set.of(member.id()), TIMEOUT);

        assertThat(readQueue(isLeader ? follower : leader)).isEmpty();
    }

    @Test
    void statusShowsEachVoterAndTheToleratedFailures() {
        awaitWithTimeout()
                .until(() -> ensemble.members().stream()
                        .allMatch(member -> member.server().status().toleratedFailures() == 1));
        EnsembleMember otherFollower = ensemble.followers().getLast();

        otherFollower.stop();

        awaitWithTimeout()
                .untilAsserted(() -> assertThat(follower.server().status().voters())
                        .isEqualTo(Map.of(
                                leader.id(),
                                Health.HEALTHY,
                                follower.id(),
                                Health.HEALTHY,
                                otherFollower.id(),
                                Health.UNREACHABLE)));
        assertThat(follower.server().status().toleratedFailures()).isZero();
        leader.kill();
        awaitWithTimeout()
                .untilAsserted(() ->
                        assertThat(follower.server().status().voters().values()).containsOnly(Health.UNKNOWN));
    }

    @Test
    void failuresHaveReasons() {
        CoordServer server = follower.server();
        CompletableFuture.runAsync(
                () -> server.reconfigure(Map.of(8, "127.0.0.1:1", 9, "127.0.0.1:3"), Set.of(leader.id()), TIMEOUT),
                Thread::startVirtualThread);
        awaitWithTimeout()
                .untilAsserted(() -> assertReason(
                        () -> server.reconfigure(Map.of(), Set.of(1, 2, 3), TIMEOUT), Reason.CHANGE_PENDING));

        follower.freeze();
        assertReason(() -> server.members(Duration.ofMillis(20)), Reason.TIMEOUT);
        follower.resume();
        ensemble.isolate(follower);
        awaitWithTimeout().until(() -> !follower.isReady());
        assertReason(() -> server.awaitReady(Duration.ofMillis(20)), Reason.NO_QUORUM);
        follower.stop();
        assertReason(server::members, Reason.STOPPED);
        assertReason(() -> server.openSession(TIMEOUT), Reason.STOPPED);
    }

    @Test
    void openSessionReadsWhileItsMemberIsReadOnly() throws Exception {
        CoordSession session = follower.server().openSession(Duration.ofSeconds(3));
        CoordClient client = follower.server().openClient(Duration.ofSeconds(3)).withTimeout(TIMEOUT);
        client.put("/node", EMPTY_DATA);
        SessionTestSupport.RecordingWatcher watcher = new SessionTestSupport.RecordingWatcher();
        awaitResult(session.getData("/node", watcher));
        List<EnsembleMember> others = ensemble.members().stream()
                .filter(member -> !member.equals(follower))
                .toList();

        others.forEach(EnsembleMember::kill);

        awaitWithTimeout()
                .until(() -> session.state() == SessionState.IN_DOUBT && client.state() == SessionState.IN_DOUBT);
        assertThat(awaitResult(session.exists("/node"))).isPresent();
        assertThat(client.getData("/node")).isPresent();
        assertFails(session.setData("/node", EMPTY_DATA, -1), Code.READ_ONLY);
        assertReason(() -> client.withTimeout(Duration.ofMillis(50)).put("/node", EMPTY_DATA), Reason.NO_QUORUM);
        CompletableFuture<Hold> waiter = new CoordLock(session, PATH).acquire();

        others.forEach(EnsembleMember::restart);

        assertThat(awaitResult(waiter).isHeld()).isTrue();
        client.put("/node", EMPTY_DATA);
        awaitWithTimeout().until(() -> watcher.events.contains("DATA_CHANGED /node"));
    }

    @Test
    void metricsFollowARestartedServerAndDoNotWaitForAStalledOne() {
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        new CoordMetrics(follower.server()).bindTo(registry);
        follower.restart();
        createNode(follower.server().openSession(TIMEOUT), "/node");

        new CoordMetrics(follower.server()).bindTo(registry);

        assertThat(registry.get("coord.znode_count").gauge().value())
                .isEqualTo(follower.server().metrics().get("znode_count").doubleValue());
        double commitCount =
                registry.get("coord.commit_count").functionCounter().count();
        assertThat(commitCount).isPositive();
        follower.freeze();
        awaitWithTimeout()
                .until(() ->
                        Double.isNaN(registry.get("coord.znode_count").gauge().value()));
        awaitResult(CompletableFuture.runAsync(
                () -> registry.getMeters().forEach(meter -> meter.measure().forEach(Measurement::getValue))));
        assertThat(registry.get("coord.commit_count").functionCounter().count()).isGreaterThanOrEqualTo(commitCount);
    }

    private static Hold acquireLock(EnsembleMember member) {
        return awaitResult(new CoordLock(member.server().openSession(SESSION_TIMEOUT), PATH).acquire());
    }

    private static List<String> readQueue(EnsembleMember member) {
        try (CoordSession session = member.server().openSession(TIMEOUT)) {
            return awaitResult(session.getChildren(PATH));
        }
    }

    private static void assertReason(ThrowingCallable call, Reason expectedReason) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        CoordException.class,
                        e -> assertThat(e.reason()).as(e.getMessage()).isEqualTo(expectedReason));
    }
}
