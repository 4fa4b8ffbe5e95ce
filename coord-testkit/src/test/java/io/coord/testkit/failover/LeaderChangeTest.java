package io.coord.testkit.failover;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.junit.CoordExtension;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import io.coord.zab.internal.log.Zxid;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.zookeeper.AsyncCallback.StringCallback;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.GetDataResponse;
import org.apache.zookeeper.proto.SetDataResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class LeaderChangeTest {
    private static final int WRITE_COUNT = 2000;
    private static final int MAX_IN_FLIGHT = 100;

    @RegisterExtension
    static final CoordExtension COORD =
            CoordExtension.perTest(CoordEnsemble.builder().set("coord.electionTimeoutMs", "400"));

    enum LeaderFailure {
        KILLED,
        FROZEN,
        ISOLATED,
        SHUT_DOWN,
        /** Connection attempts to the leader's address hang, whereas {@link #KILLED} makes them fail immediately. */
        ISOLATED_AND_KILLED;

        void inject(CoordEnsemble ensemble, EnsembleMember leader) {
            switch (this) {
                case KILLED -> leader.kill();
                case FROZEN -> leader.freeze();
                case ISOLATED -> ensemble.isolate(leader);
                case SHUT_DOWN -> leader.stop();
                case ISOLATED_AND_KILLED -> {
                    ensemble.isolate(leader);
                    leader.kill();
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void followerClientsStayConnectedAndWritesApplyExactlyOnceInOrder(LeaderFailure failure, CoordEnsemble ensemble)
            throws Exception {
        EnsembleMember leader = ensemble.leader();
        List<EnsembleMember> followers = ensemble.followers();
        List<String> createdPaths = Collections.synchronizedList(new ArrayList<>());
        StringCallback recordResult =
                (code, path, context, name) -> createdPaths.add(code == 0 ? name : "error " + code);
        try (StockClient zooKeeperClient = StockClient.connect(followers.get(0).connectString());
                WireClient wireClient = WireClient.connect(followers.get(1).connectString())) {
            zooKeeperClient.create("/queue", "");
            zooKeeperClient.create("/counter", "");

            for (int i = 0; i < WRITE_COUNT + MAX_IN_FLIGHT; i++) {
                if (i < WRITE_COUNT) {
                    CreateMode sequential = CreateMode.PERSISTENT_SEQUENTIAL;
                    zooKeeperClient.create(
                            "/queue/", new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, sequential, recordResult, null);
                    wireClient.send(WireRequest.setData("/counter", new byte[0], -1));
                }
                if (i == WRITE_COUNT / 2) {
                    failure.inject(ensemble, leader);
                }
                if (i >= MAX_IN_FLIGHT) {
                    Stat stat = wireClient
                            .readReply()
                            .decodeBody(new SetDataResponse())
                            .getStat();
                    assertThat(stat.getVersion()).isEqualTo(i - MAX_IN_FLIGHT + 1);
                }
            }

            awaitWithTimeout().until(() -> createdPaths.size() == WRITE_COUNT);
            assertThat(createdPaths)
                    .isEqualTo(IntStream.range(0, WRITE_COUNT)
                            .mapToObj(i -> String.format(Locale.ROOT, "/queue/%010d", i))
                            .toList());
            assertThat(zooKeeperClient.exists("/queue", false).getNumChildren()).isEqualTo(WRITE_COUNT);
            assertThat(zooKeeperClient.getStateChanges()).containsExactly(KeeperState.SyncConnected);
        }
        ensemble.heal();
        leader.kill();
        leader.restart();
        assertTreesMatchBeforeAndAfterPowerLoss(ensemble);
    }

    @Test
    void gracefulShutdownTransfersLeadershipBeforeClosingLinks() {
        try (CoordEnsemble ensemble =
                CoordEnsemble.builder().set("coord.electionTimeoutMs", "20000").start()) {
            List<EnsembleMember> followers = ensemble.followers();
            ensemble.awaitConvergence();
            // With this delay, an election triggered by the closed links would still be in progress at the assertion.
            followers.forEach(member -> ensemble.delay(member, Duration.ofMillis(50)));

            ensemble.leader().stop();

            assertThat(followers).anyMatch(member -> member.describe().contains("leading"));
        }
    }

    @Test
    void readAfterSyncOnIsolatedLeaderIsNeverStale(CoordEnsemble ensemble) {
        EnsembleMember oldLeader = ensemble.leader();
        try (WireClient reader = WireClient.connect(oldLeader.connectString())) {
            reader.call(WireRequest.create("/value", "old".getBytes(UTF_8), CreateMode.PERSISTENT));
            // While frozen, the old leader cannot detect the new epoch.
            oldLeader.freeze();
            ensemble.isolate(oldLeader);
            try (WireClient writer = WireClient.connect(ensemble.leader().connectString())) {
                writer.call(WireRequest.setData("/value", "new".getBytes(UTF_8), -1))
                        .requireOk();
            }

            reader.send(WireRequest.sync(), WireRequest.getData("/value", false));
            oldLeader.resume();
            awaitWithTimeout().until(() -> !oldLeader.isReady());
            ensemble.heal();

            reader.readReply().requireOk();
            assertThat(reader.readReply().decodeBody(new GetDataResponse()).getData())
                    .asString(UTF_8)
                    .isEqualTo("new");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void leaderIsStableUnderPartialPartition(boolean bidirectional, CoordEnsemble ensemble) {
        EnsembleMember initialLeader = ensemble.leader();
        EnsembleMember partitionedFollower = ensemble.followers().get(0);
        try (WireClient partitionedClient =
                WireClient.connect(partitionedFollower.connectString(), Duration.ofSeconds(6))) {
            ensemble.partitionOneWay(initialLeader, partitionedFollower);
            if (bidirectional) {
                ensemble.partitionOneWay(partitionedFollower, initialLeader);
            }

            assertThat(partitionedClient.readUntilClosed()).isEmpty();
        }
        try (WireClient client = WireClient.connect(ensemble.leader().connectString())) {
            WireRequest write = WireRequest.setData("/", new byte[0], -1);
            int epoch = Zxid.getEpoch(client.call(write).zxid());
            DurationAssertions.assertHoldsFor(
                    Duration.ofSeconds(1),
                    () -> Zxid.getEpoch(client.call(write).zxid()) == epoch);
        }
        ensemble.heal();
        assertTreesMatchBeforeAndAfterPowerLoss(ensemble);
    }

    private static void assertTreesMatchBeforeAndAfterPowerLoss(CoordEnsemble ensemble) {
        ensemble.awaitConvergence();
        String tree = ensemble.dumpTree();
        assertThat(ensemble.members()).map(EnsembleMember::dumpTree).containsOnly(tree);

        ensemble.members().forEach(EnsembleMember::kill);
        ensemble.members().forEach(EnsembleMember::restart);

        ensemble.awaitConvergence();
        assertThat(ensemble.members()).map(EnsembleMember::dumpTree).containsOnly(tree);
    }
}
