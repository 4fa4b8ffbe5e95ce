package io.coord.testkit.embedding;

import static io.coord.server.session.SessionState.CLOSED;
import static io.coord.server.session.SessionState.CONNECTED;
import static io.coord.server.session.SessionState.EXPIRED;
import static io.coord.server.session.SessionState.IN_DOUBT;
import static io.coord.testkit.embedding.SessionTestSupport.EMPTY_DATA;
import static io.coord.testkit.embedding.SessionTestSupport.TIMEOUT;
import static io.coord.testkit.embedding.SessionTestSupport.assertFails;
import static io.coord.testkit.embedding.SessionTestSupport.awaitResult;
import static io.coord.testkit.embedding.SessionTestSupport.createNode;
import static io.coord.testkit.embedding.SessionTestSupport.setEmptyData;
import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.coord.server.CoordServer;
import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import io.coord.server.session.SessionException.Code;
import io.coord.server.session.SessionState;
import io.coord.server.session.Stat;
import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.embedding.SessionTestSupport.RecordingWatcher;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SessionRecoveryTest {
    private final CoordEnsemble ensemble =
            CoordEnsemble.builder().set("minSessionTimeout", "100").start();
    private final EnsembleMember follower = ensemble.followers().get(0);
    private final CoordSession session = follower.server().openSession(TIMEOUT);
    private final List<SessionState> states = new CopyOnWriteArrayList<>();

    @BeforeEach
    void recordSessionStates() {
        session.onStateChange(states::add);
    }

    @AfterEach
    void stopEnsemble() {
        ensemble.close();
    }

    @Test
    void idleSessionDoesNotExpire() {
        Duration timeout = Duration.ofMillis(1500);
        CoordSession idleSession = follower.server().openSession(timeout);
        awaitResult(idleSession.create("/alive", EMPTY_DATA, CreateMode.EPHEMERAL));
        awaitResult(session.sync());

        await().during(timeout.plusSeconds(1))
                .atMost(TIMEOUT)
                .until(() -> awaitResult(session.exists("/alive")).isPresent());
    }

    @Test
    void leaderChangeLosesNoRequestAndKeepsSessionConnected() {
        createNode(session, "/counter");
        CompletableFuture<Stat> lastWrite = null;
        for (int version = 0; version < 400; version++) {
            lastWrite = session.setData("/counter", EMPTY_DATA, version);
            if (version == 200) {
                ensemble.leader().kill();
            }
        }

        assertThat(awaitResult(lastWrite).version()).isEqualTo(400);
        assertThat(states).containsExactly(CONNECTED);
    }

    @Test
    void lostReplyFailsWithConnectionLossAndNextReadSeesWrite() {
        ensemble.loseNextWriteReply(session.id());

        assertFails(session.create("/made", EMPTY_DATA, CreateMode.EPHEMERAL), Code.CONNECTION_LOSS);

        assertThat(awaitResult(session.exists("/made"))).isPresent();
        assertStates(CONNECTED, IN_DOUBT, CONNECTED);
    }

    @Test
    void resumesSessionAndRestoresWatchesAfterStorageReopens() {
        RecordingWatcher watcher = new RecordingWatcher();
        List.of("/changed", "/same", "/tree").forEach(path -> createNode(session, path));
        session.getData("/changed", watcher);
        session.getData("/same", watcher);
        session.exists("/new", watcher);
        awaitResult(session.watchSubtree("/tree", watcher));
        CoordSession leaderSession = ensemble.leader().server().openSession(TIMEOUT);

        follower.failDisk();
        createNode(leaderSession, "/triggers-disk-failure");
        assertStates(CONNECTED, IN_DOUBT);
        setEmptyData(leaderSession, "/changed");
        createNode(leaderSession, "/new");
        follower.repairDisk();
        awaitResult(session.sync());
        assertThat(watcher.events).containsExactlyInAnyOrder("DATA_CHANGED /changed", "CREATED /new", "GAP /tree");

        watcher.events.clear();
        setEmptyData(session, "/same");
        createNode(session, "/tree/leaf");
        assertThat(watcher.events).containsExactly("DATA_CHANGED /same", "CREATED /tree/leaf");
    }

    @Test
    void partitionedSessionIsInDoubtThenExpiredAfterHeal() {
        CoordSession shortTimeoutSession = follower.server().openSession(Duration.ofMillis(1200));
        RecordingWatcher watcher = new RecordingWatcher();
        awaitResult(shortTimeoutSession.create("/owned", EMPTY_DATA, CreateMode.EPHEMERAL));
        awaitResult(shortTimeoutSession.watch("/other", watcher));
        CoordSession leaderSession = ensemble.leader().server().openSession(TIMEOUT);

        ensemble.isolate(follower);
        awaitWithTimeout()
                .until(() -> awaitResult(leaderSession.exists("/owned")).isEmpty());
        assertThat(shortTimeoutSession.state()).isEqualTo(IN_DOUBT);
        assertFails(shortTimeoutSession.sync(), Code.CONNECTION_LOSS);
        ensemble.heal();

        awaitWithTimeout().untilAsserted(() -> assertThat(watcher.events).endsWith("SESSION_ENDED /other"));
        assertThat(shortTimeoutSession.state()).isEqualTo(EXPIRED);
        assertFails(shortTimeoutSession.sync(), Code.SESSION_EXPIRED);
    }

    @Test
    void serverCloseDeletesEphemeralsOfInProcessSessions() {
        awaitResult(session.create("/owned", EMPTY_DATA, CreateMode.EPHEMERAL));
        CoordSession leaderSession = ensemble.leader().server().openSession(TIMEOUT);

        follower.server().close();

        awaitResult(leaderSession.sync());
        assertThat(awaitResult(leaderSession.exists("/owned"))).isEmpty();
        assertThat(states).containsExactly(CONNECTED, CLOSED);
    }

    @Test
    void serverKillFailsPendingRequests() {
        CoordServer server = follower.server();
        follower.freeze();
        CompletableFuture<Void> pendingSync = session.sync();

        follower.kill();

        assertThat(pendingSync).isCompletedExceptionally();
        assertThat(session.state()).isEqualTo(CLOSED);
        assertThatThrownBy(() -> server.openSession(TIMEOUT)).hasMessageContaining("it has stopped");
    }

    private void assertStates(SessionState... expected) {
        awaitWithTimeout().untilAsserted(() -> assertThat(states).containsExactly(expected));
    }
}
