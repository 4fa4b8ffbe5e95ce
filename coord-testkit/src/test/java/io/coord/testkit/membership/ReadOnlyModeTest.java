package io.coord.testkit.membership;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.fixture.FourLetterCommandClient;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.GetAllChildrenNumberRequest;
import org.apache.zookeeper.proto.GetAllChildrenNumberResponse;
import org.apache.zookeeper.proto.GetDataResponse;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReadOnlyModeTest {
    private CoordEnsemble ensemble;
    private EnsembleMember survivor;
    private EnsembleMember follower;

    @BeforeEach
    void startEnsemble() throws Exception {
        ensemble = CoordEnsemble.builder()
                .members(2)
                .set("readonlymode.enabled", "true")
                .set("localSessionsEnabled", "true")
                .set("minSessionTimeout", "200")
                .set("coord.electionTimeoutMs", "400")
                .start();
        survivor = ensemble.leader();
        follower = ensemble.followers().get(0);
        try (StockClient client = StockClient.connect(survivor.connectString())) {
            client.create("/a", "committed");
            client.addAuthInfo("digest", "me:secret".getBytes(UTF_8));
            client.create("/mine", new byte[0], ZooDefs.Ids.CREATOR_ALL_ACL, CreateMode.PERSISTENT);
        }
    }

    @AfterEach
    void stopEnsemble() {
        ensemble.close();
    }

    @Test
    void servesCommittedReadsUntilQuorumIsRestored() throws Exception {
        assertThat(FourLetterCommandClient.sendCommand(survivor.connectString(), "isro"))
                .isEqualTo("rw");
        try (WireClient writer = WireClient.connect(survivor.connectString())) {
            ensemble.isolate(survivor);
            writer.send(WireRequest.setData("/a", "only logged".getBytes(UTF_8), -1));
            awaitReadOnly();
        }
        assertThat(FourLetterCommandClient.sendCommand(survivor.connectString(), "srvr"))
                .contains("READ-ONLY mode", "Mode: read-only");

        try (WireClient reader = WireClient.open(survivor.connectString())) {
            assertThat(reader.performHandshake(newConnectRequest(0, 0, true))
                            .orElseThrow()
                            .getReadOnly())
                    .isTrue();
            assertThat(reader.call(WireRequest.getData("/a", true))
                            .decodeBody(new GetDataResponse())
                            .getData())
                    .asString(UTF_8)
                    .isEqualTo("committed");
            assertThat(Stream.of(
                            WireRequest.delete("/a", -1),
                            WireRequest.multi(WireRequest.check("/a", -1)),
                            WireRequest.sync()))
                    .allSatisfy(
                            request -> assertThat(reader.call(request).code()).isEqualTo(Code.NOTREADONLY));
            assertThat(reader.call(WireRequest.getData("/mine", false)).code()).isEqualTo(Code.NOAUTH);
            reader.call(WireRequest.auth("digest", "me:secret")).requireOk();
            reader.call(WireRequest.getData("/mine", false)).requireOk();

            WireRequest[] pipelinedReads = new WireRequest[3000];
            Arrays.fill(pipelinedReads, WireRequest.exists("/a", false));
            reader.send(pipelinedReads);
            assertThat(pipelinedReads).allSatisfy(request -> reader.readReply().requireOk());

            ensemble.heal();
            reader.readUntilClosed();
        }
        ensemble.awaitReady();
        assertThat(FourLetterCommandClient.sendCommand(survivor.connectString(), "isro"))
                .isEqualTo("rw");
    }

    @Test
    void resumesReadsThatExhaustIterationBudget() throws Exception {
        try (WireClient writer = WireClient.connect(survivor.connectString())) {
            WireRequest[] creates = new WireRequest[2000];
            Arrays.fill(creates, WireRequest.create("/a/", CreateMode.PERSISTENT_SEQUENTIAL));
            writer.call(WireRequest.multi(creates)).requireOk();
        }
        follower.kill();
        awaitReadOnly();

        try (WireClient reader = WireClient.open(survivor.connectString())) {
            assertThat(reader.performHandshake(newConnectRequest(0, 0, true))).isPresent();
            // A count visits every child and has a small reply, so only the read budget can pause the connection.
            WireRequest[] counts = new WireRequest[200];
            Arrays.fill(
                    counts, WireRequest.of(ZooDefs.OpCode.getAllChildrenNumber, new GetAllChildrenNumberRequest("/a")));
            reader.send(counts);

            assertThat(counts)
                    .allSatisfy(_ -> assertThat(reader.readReply()
                                    .decodeBody(new GetAllChildrenNumberResponse())
                                    .getTotalNumber())
                            .isEqualTo(2000));
        }
    }

    @Test
    void acceptsOnlyNewReadOnlySessionsWithoutNewerZxid() throws Exception {
        long sessionId;
        try (WireClient readWriteClient = WireClient.connect(survivor.connectString())) {
            sessionId = readWriteClient.getSessionId();
        }
        follower.kill();
        awaitReadOnly();

        for (ConnectRequest request : List.of(
                newConnectRequest(0, 0, false),
                newConnectRequest(0, sessionId, true),
                newConnectRequest(Long.MAX_VALUE, 0, true))) {
            try (WireClient client = WireClient.open(survivor.connectString())) {
                assertThat(client.performHandshake(request)).isEmpty();
            }
        }
        try (WireClient idleClient = WireClient.open(survivor.connectString())) {
            assertThat(idleClient.performHandshake(new ConnectRequest(0, 0, 200, 0, new byte[16], true)))
                    .isPresent();
            assertThat(idleClient.readUntilClosed()).isEmpty();
        }
    }

    @Test
    void zooKeeperClientUpgradesFromReadOnlyToReadWriteSession() throws Exception {
        follower.kill();
        awaitReadOnly();
        List<KeeperState> states = new CopyOnWriteArrayList<>();
        try (ZooKeeper client =
                new ZooKeeper(survivor.connectString(), 30_000, event -> states.add(event.getState()), true)) {
            assertThat(client.getChildren("/", false)).contains("a");

            follower.restart();

            awaitWithTimeout()
                    .untilAsserted(() -> assertThat(states)
                            .startsWith(KeeperState.ConnectedReadOnly)
                            .endsWith(KeeperState.SyncConnected));
            assertThat(client.setData("/a", new byte[0], 0).getVersion()).isOne();
        }
    }

    @Test
    void memberStartedWithoutQuorumDoesNotEnterReadOnlyMode() throws Exception {
        follower.kill();
        survivor.restart();

        awaitWithTimeout()
                .during(Duration.ofMillis(800))
                .untilAsserted(() -> assertThat(FourLetterCommandClient.sendCommand(survivor.connectString(), "isro"))
                        .isEqualTo("null"));
    }

    private void awaitReadOnly() {
        awaitWithTimeout()
                .until(() -> FourLetterCommandClient.sendCommand(survivor.connectString(), "isro")
                        .equals("ro"));
    }

    private static ConnectRequest newConnectRequest(long lastZxidSeen, long sessionId, boolean readOnly) {
        return new ConnectRequest(0, lastZxidSeen, 30_000, sessionId, new byte[16], readOnly);
    }
}
