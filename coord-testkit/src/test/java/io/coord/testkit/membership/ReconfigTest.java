package io.coord.testkit.membership;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.fixture.BackgroundWriter;
import io.coord.testkit.fixture.FourLetterCommandClient;
import io.coord.testkit.fixture.JavaProcess;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.net.ConnectException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.GetDataResponse;
import org.apache.zookeeper.proto.ReconfigRequest;
import org.apache.zookeeper.proto.SetDataResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReconfigTest {
    @Test
    void growsFromOneToFiveMembersAndShrinksUnderLoad() throws Exception {
        try (CoordEnsemble ensemble = CoordEnsemble.builder()
                        .members(1)
                        .reconfigurable()
                        .set("coord.snapshotLogBytes", "4096")
                        .start();
                BackgroundWriter writer = new BackgroundWriter(ensemble.connectString())) {
            while (ensemble.members().size() < 5) {
                ensemble.addMember();
                writer.awaitProgress();
            }
            assertThat(ensemble.member(5).server().members()).containsOnlyKeys(1, 2, 3, 4, 5);
            for (int id = 5; id > 1; id--) {
                ensemble.moveLeadershipTo(ensemble.member(id));
                ensemble.removeMember(ensemble.member(id));
                writer.awaitProgress();
            }

            assertThat(ensemble.leader().server().members()).containsOnlyKeys(1);
            writer.stopAndVerify(ensemble.connectString());
        }
    }

    @Test
    void leaderThatRemovesItselfRepliesThenStopsServing() throws Exception {
        try (CoordEnsemble ensemble = newReconfigurableBuilder().start()) {
            EnsembleMember leader = ensemble.leader();
            EnsembleMember follower = ensemble.followers().get(0);
            String address = leader.server().members().get(leader.id());
            try (BackgroundWriter writer = new BackgroundWriter(follower.connectString());
                    WireClient admin = WireClient.connect(leader.connectString())) {
                admin.call(newReconfigRequest(null, String.valueOf(leader.id())))
                        .requireOk();

                assertThat(admin.readUntilClosed()).isEmpty();
                assertThatThrownBy(() -> leader.server().awaitReady(Duration.ZERO))
                        .hasMessageContaining("it was removed from the ensemble, which has the voters");
                assertThat(FourLetterCommandClient.sendCommand(leader.connectString(), "srvr"))
                        .contains("not currently serving");
                writer.awaitProgress();
                assertThat(writer.getClient().getStateChanges()).containsExactly(KeeperState.SyncConnected);

                follower.server().reconfigure(Map.of(leader.id(), address), Set.of(), StaticConfigCluster.TIMEOUT);
                writer.stopAndVerify(leader.connectString(), follower.connectString());
            }
        }
    }

    @Test
    void pendingReconfigSurvivesLeaderFailureAndPreservesRequestOrder() throws Exception {
        try (CoordEnsemble ensemble = newReconfigurableBuilder().members(5).start()) {
            EnsembleMember leader = ensemble.leader();
            EnsembleMember origin = ensemble.followers().get(0);
            EnsembleMember requiredVoter = ensemble.followers().get(1);
            Map<Integer, String> addresses = leader.server().members();
            String newMembers = Stream.of(origin, requiredVoter)
                    .map(member -> "server." + member.id() + "=" + addresses.get(member.id()))
                    .collect(Collectors.joining(","));
            requiredVoter.stop();
            try (WireClient admin = WireClient.connect(origin.connectString());
                    ReconfigClient otherClient = new ReconfigClient(origin.connectString())) {
                admin.send(
                        WireRequest.of(OpCode.reconfig, new ReconfigRequest(null, null, newMembers, 1L << 32)),
                        WireRequest.getData("/zookeeper/config", false),
                        WireRequest.setData("/", new byte[1], 0));
                awaitWithTimeout()
                        .until(() -> otherClient.tryReconfigure(null, null, null, 7) == Code.RECONFIGINPROGRESS);
                assertThat(otherClient.exists("/", false).getVersion()).isZero();

                leader.kill();
                requiredVoter.restart();

                GetDataResponse reconfigResponse = admin.readReply().requireOk().decodeBody(new GetDataResponse());
                assertThat(admin.readReply().requireOk().decodeBody(new GetDataResponse()))
                        .isEqualTo(reconfigResponse);
                assertThat(admin.readReply()
                                .requireOk()
                                .decodeBody(new SetDataResponse())
                                .getStat()
                                .getMzxid())
                        .isGreaterThan(reconfigResponse.getStat().getMzxid());
                assertThat(otherClient.readConfig().getBytes(UTF_8)).isEqualTo(reconfigResponse.getData());
                assertThat(origin.server().members()).containsOnlyKeys(origin.id(), requiredVoter.id());
            }
        }
    }

    @Test
    void reconfiguredPortsOverrideStaticConfigAfterRestart(@TempDir Path directory) throws Exception {
        try (StaticConfigCluster cluster = new StaticConfigCluster(directory, "127.0.0.1")) {
            cluster.setReconfigEnabled(true);
            Map<Integer, String> staticConfig = cluster.buildMemberList(1, 2, 3);
            cluster.startAll(staticConfig);
            String oldClientAddress = cluster.getConnectString(1);
            try (BackgroundWriter writer = new BackgroundWriter(oldClientAddress)) {
                for (int id = 1; id <= 3; id++) {
                    cluster.assignNewPorts(id);
                }
                cluster.getServer(2)
                        .reconfigure(cluster.buildMemberList(1, 2, 3), Set.of(), StaticConfigCluster.TIMEOUT);
                writer.stopAndVerify(
                        cluster.getConnectString(1), cluster.getConnectString(2), cluster.getConnectString(3));
            }
            assertThat(cluster.getServer(1).connectString()).isEqualTo(cluster.getConnectString(1));
            assertThatThrownBy(() -> FourLetterCommandClient.sendCommand(oldClientAddress, "srvr"))
                    .isInstanceOf(ConnectException.class);
            cluster.restartSequentially(staticConfig, 3);

            cluster.stopAll();
            cluster.startAll(staticConfig);

            cluster.awaitMembership(cluster.buildMemberList(1, 2, 3));
            assertThat(cluster.getServer(2).connectString()).isEqualTo(cluster.getConnectString(2));
        }
    }

    @Test
    void memberReconfiguredWhileStoppedRejoinsAtStaticConfigAddress(@TempDir Path directory) throws Exception {
        try (StaticConfigCluster cluster = new StaticConfigCluster(directory, "127.0.0.1")) {
            cluster.setReconfigEnabled(true);
            cluster.startAll(cluster.buildMemberList(1, 2, 3));
            cluster.stopMember(3);
            cluster.assignNewPorts(3);
            cluster.getServer(1).reconfigure(cluster.buildMemberList(3), Set.of(), StaticConfigCluster.TIMEOUT);

            cluster.startMember(3, cluster.buildMemberList(1, 2, 3));

            cluster.awaitMembership(cluster.buildMemberList(1, 2, 3));
            assertThat(StockClient.readTree(cluster.getConnectString(3)))
                    .isEqualTo(StockClient.readTree(cluster.getConnectString(1)));
        }
    }

    @Test
    void zkCliAndCuratorAddAndRemoveAMember(@TempDir Path directory) throws Exception {
        try (StaticConfigCluster cluster = new StaticConfigCluster(directory, "127.0.0.1")) {
            cluster.setReconfigEnabled(true);
            cluster.startAll(cluster.buildMemberList(1, 2));
            cluster.startMember(3, cluster.buildMemberList(1, 2, 3));
            try (CuratorFramework curator =
                    CuratorFrameworkFactory.newClient(cluster.getConnectString(1), new RetryOneTime(1))) {
                curator.start();
                Path outputFile = directory.resolve("transcript");
                String joiner = "server.3=" + cluster.getMemberAddress(3);
                Process cli = JavaProcess.of(
                                "org.apache.zookeeper.ZooKeeperMain",
                                "-server",
                                cluster.getConnectString(2),
                                "reconfig",
                                "-add",
                                joiner)
                        .redirectOutput(outputFile.toFile())
                        .start();
                try {
                    awaitWithTimeout().until(() -> !cli.isAlive());
                } finally {
                    cli.destroyForcibly();
                }
                assertThat(outputFile).content().contains("Committed new configuration", joiner);
                cluster.awaitMembership(cluster.buildMemberList(1, 2, 3));

                curator.reconfig().leaving("2").forEnsemble();

                cluster.awaitMembership(cluster.buildMemberList(1, 3));
                awaitWithTimeout()
                        .untilAsserted(() -> assertThat(curator.getZookeeperClient()
                                        .getCurrentConnectionString()
                                        .split(",", -1))
                                .containsExactlyInAnyOrder(cluster.getConnectString(1), cluster.getConnectString(3)));
            }
        }
    }

    private static CoordEnsemble.Builder newReconfigurableBuilder() {
        return CoordEnsemble.builder().reconfigurable().set("skipACL", "yes");
    }

    private static WireRequest newReconfigRequest(String joining, String leaving) {
        return WireRequest.of(OpCode.reconfig, new ReconfigRequest(joining, leaving, null, -1));
    }
}
