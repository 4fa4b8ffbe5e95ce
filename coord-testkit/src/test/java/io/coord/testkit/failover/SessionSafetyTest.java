package io.coord.testkit.failover;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.junit.CoordExtension;
import io.coord.testkit.wire.JuteRecords;
import io.coord.testkit.wire.ServerFrame;
import io.coord.testkit.wire.ServerFrame.Reply;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import io.coord.zab.internal.log.Zxid;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.SetWatches;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SessionSafetyTest {
    private static final Duration SHORT_SESSION_TIMEOUT = Duration.ofMillis(1500);

    @RegisterExtension
    static final CoordExtension COORD = CoordExtension.perTest(newBuilderWithShortTimeouts());

    private static CoordEnsemble.Builder newBuilderWithShortTimeouts() {
        return CoordEnsemble.builder()
                .set("minSessionTimeout", "500")
                .set("maxClientCnxns", "0")
                .set("coord.electionTimeoutMs", "400");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void clientOfIsolatedMemberDisconnectsBeforeItsEphemeralIsDeleted(boolean isolateLeader, CoordEnsemble ensemble)
            throws Exception {
        EnsembleMember member =
                isolateLeader ? ensemble.leader() : ensemble.followers().get(0);
        try (StockClient holder = StockClient.connect(member.connectString(), SHORT_SESSION_TIMEOUT);
                WireClient waiter =
                        WireClient.connect(ensemble.followers().get(1).connectString())) {
            holder.create("/lock", "", CreateMode.EPHEMERAL);
            waiter.call(WireRequest.sync());
            waiter.call(WireRequest.exists("/lock", true)).requireOk();

            ensemble.isolate(member);

            assertThat(waiter.readFrame()).get().isInstanceOf(ServerFrame.Event.class);
            assertThat(holder.getStateChanges()).contains(KeeperState.Disconnected);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void frozenLeaderExpiresNoLiveSession(int memberCount) {
        // This election timeout is long enough that the member is still the leader when it resumes.
        try (CoordEnsemble ensemble = newBuilderWithShortTimeouts()
                        .members(memberCount)
                        .set("coord.electionTimeoutMs", "60000")
                        .start();
                WireClient client = WireClient.connect(ensemble.leader().connectString(), Duration.ofSeconds(1))) {
            EnsembleMember leader = ensemble.leader();
            client.call(WireRequest.create("/lock", CreateMode.EPHEMERAL)).requireOk();

            leader.freeze();
            DurationAssertions.assertHoldsFor(Duration.ofMillis(1800), () -> !leader.isReady());
            leader.resume();
            // Let the leader check its session timers before the client's next touch.
            ensemble.awaitConvergence();

            DurationAssertions.assertHoldsFor(Duration.ofMillis(200), () -> lockNodeExists(client));
        }
    }

    @Test
    void wallClockJumpsAffectNeitherSessionExpiryNorEpoch(CoordEnsemble ensemble) {
        try (WireClient client = WireClient.connect(ensemble.member(1).connectString(), SHORT_SESSION_TIMEOUT)) {
            long zxid = client.call(WireRequest.create("/lock", CreateMode.EPHEMERAL))
                    .zxid();

            for (Duration clockShift : List.of(Duration.ofHours(1), Duration.ofHours(-2))) {
                ensemble.members().forEach(member -> member.shiftClock(clockShift));
                DurationAssertions.assertHoldsFor(Duration.ofMillis(300), () -> lockNodeExists(client));
            }

            assertThat(Zxid.getEpoch(client.call(WireRequest.setData("/lock", new byte[0], -1))
                            .zxid()))
                    .isEqualTo(Zxid.getEpoch(zxid));
            awaitWithTimeout().until(() -> !ensemble.dumpTree().contains("/lock"));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 100})
    void shortSessionWithSmallTickTimeExpiresOnlyWhenIdle(int tickTime) {
        try (CoordEnsemble ensemble = CoordEnsemble.builder()
                        .set("tickTime", String.valueOf(tickTime))
                        .set("maxSessionTimeout", "600")
                        .start();
                WireClient client =
                        WireClient.connect(ensemble.followers().get(0).connectString())) {
            assertThat(client.getConnectResponse().getTimeOut()).isEqualTo(600);
            client.call(WireRequest.create("/lock", CreateMode.EPHEMERAL)).requireOk();

            DurationAssertions.assertHoldsFor(Duration.ofMillis(1200), () -> lockNodeExists(client));

            assertThat(client.readUntilClosed()).isEmpty();
            ensemble.awaitConvergence();
            assertThat(ensemble.dumpTree()).doesNotContain("/lock");
        }
    }

    @Test
    void rejoiningFollowerDeletesEphemeralsOfClosedSession(CoordEnsemble ensemble) {
        EnsembleMember follower = ensemble.followers().get(0);
        try (WireClient client = WireClient.connect(ensemble.leader().connectString())) {
            client.call(WireRequest.create("/lock", CreateMode.EPHEMERAL)).requireOk();
            ensemble.awaitConvergence();

            ensemble.isolate(follower);
            client.call(WireRequest.closeSession()).requireOk();
        }
        awaitWithTimeout().until(() -> !follower.isReady());
        assertThat(follower.dumpTree()).contains("/lock");

        ensemble.heal();
        ensemble.awaitConvergence();

        assertThat(follower.dumpTree()).doesNotContain("/lock");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void sessionOfKilledLeaderExpiresOneTimeoutAfterRecovery(int memberCount) {
        try (CoordEnsemble ensemble = CoordEnsemble.start(memberCount)) {
            EnsembleMember leader = ensemble.leader();
            try (WireClient client = WireClient.connect(leader.connectString(), Duration.ofSeconds(60))) {
                client.call(WireRequest.create("/lock", CreateMode.EPHEMERAL)).requireOk();
                leader.kill();
            }
            leader.restart();

            ensemble.advanceTime(Duration.ofSeconds(40));
            assertThat(ensemble.dumpTree()).contains("/lock");
            ensemble.advanceTime(Duration.ofSeconds(21));
            assertThat(ensemble.dumpTree()).doesNotContain("/lock");
        }
    }

    @Test
    void thousandsOfSessionsResumeAfterElectionAndRestoreAllWatches(CoordEnsemble ensemble) {
        List<String> paths = IntStream.range(0, 100).mapToObj(i -> "/w" + i).toList();
        EnsembleMember leader = ensemble.leader();
        List<EnsembleMember> followers = ensemble.followers();
        List<WireClient> originalClients = new ArrayList<>();
        List<WireClient> resumedClients = new ArrayList<>();
        try (WireClient writer = WireClient.connect(followers.get(0).connectString())) {
            for (int i = 0; i < 2000; i++) {
                originalClients.add(WireClient.connect(leader.connectString()));
            }

            leader.kill();
            originalClients.forEach(WireClient::close);
            for (int i = 0; i < originalClients.size(); i++) {
                resumedClients.add(WireClient.open(followers.get(i % 2).connectString()));
                resumedClients
                        .get(i)
                        .sendFrame(JuteRecords.encode(originalClients.get(i).createResumeRequest()));
            }
            for (WireClient client : resumedClients) {
                assertThat(client.readHandshake().orElseThrow().getTimeOut()).isPositive();
                client.send(newSetWatchesRequest(paths.subList(0, 50)), newSetWatchesRequest(paths.subList(50, 100)));
            }
            resumedClients.forEach(
                    client -> List.of(client.readReply(), client.readReply()).forEach(Reply::requireOk));
            paths.forEach(path -> writer.call(WireRequest.create(path, CreateMode.PERSISTENT)));

            ensemble.awaitConvergence();
            for (WireClient client : resumedClients) {
                client.call(WireRequest.ping());
                assertThat(client.drainEvents()).map(ServerFrame.Event::path).isEqualTo(paths);
            }
        } finally {
            originalClients.forEach(WireClient::close);
            resumedClients.forEach(WireClient::close);
        }
    }

    private static WireRequest newSetWatchesRequest(List<String> paths) {
        return WireRequest.of(OpCode.setWatches, new SetWatches(0, List.of(), paths, List.of()));
    }

    private static boolean lockNodeExists(WireClient client) {
        return client.call(WireRequest.exists("/lock", false)).code() == Code.OK;
    }
}
