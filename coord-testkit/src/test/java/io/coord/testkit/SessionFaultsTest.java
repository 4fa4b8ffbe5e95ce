package io.coord.testkit;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.wire.ServerFrame;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.time.Duration;
import java.util.List;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.CreateTTLRequest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SessionFaultsTest {
    private final CoordEnsemble ensemble =
            CoordEnsemble.builder().set("extendedTypesEnabled", "true").start();
    private final WireClient writer = WireClient.connect(ensemble.member(1).connectString());
    private final WireClient watcher = WireClient.connect(ensemble.member(2).connectString());

    @AfterEach
    void closeClientsAndEnsemble() {
        writer.close();
        watcher.close();
        ensemble.close();
    }

    @Test
    void expireSessionDeletesEphemeralsAndNotifiesClient() throws Exception {
        try (StockClient client = StockClient.connect(ensemble.connectString())) {
            client.create("/lock", "", CreateMode.EPHEMERAL);
            registerWatch("/lock");

            ensemble.expireSession(client.getSessionId());

            assertThat(drainEvents()).containsExactly("NodeDeleted /lock");
            awaitWithTimeout().until(() -> client.getStateChanges().contains(KeeperState.Expired));
        }
    }

    @Test
    void dropConnectionKeepsSessionOpen() {
        writer.call(WireRequest.create("/lock", CreateMode.EPHEMERAL)).requireOk();

        ensemble.dropConnection(writer.getSessionId());

        assertThat(writer.readUntilClosed()).isEmpty();
        try (WireClient resumedClient = writer.resumeSession(ensemble.member(3).connectString())) {
            assertThat(resumedClient.call(WireRequest.exists("/lock", false)).code())
                    .isEqualTo(Code.OK);
        }
    }

    @Test
    void writeWithLostReplyIsCommitted() {
        ensemble.loseNextWriteReply(writer.getSessionId());

        assertThat(writer.call(WireRequest.exists("/once", false)).code()).isEqualTo(Code.NONODE);
        writer.send(WireRequest.create("/once", CreateMode.PERSISTENT));

        assertThat(writer.readUntilClosed()).isEmpty();
        try (WireClient resumedClient = writer.resumeSession(ensemble.member(1).connectString())) {
            assertThat(resumedClient
                            .call(WireRequest.create("/once", CreateMode.PERSISTENT))
                            .code())
                    .isEqualTo(Code.NODEEXISTS);
        }
    }

    @Test
    void advanceTimeAccumulatesAndExpiresOnlyDisconnectedSession() {
        writer.call(WireRequest.create("/gone", CreateMode.EPHEMERAL)).requireOk();
        watcher.call(WireRequest.create("/kept", CreateMode.EPHEMERAL)).requireOk();
        registerWatch("/gone");
        writer.close();

        ensemble.advanceTime(Duration.ofSeconds(16));
        assertThat(drainEvents()).isEmpty();
        ensemble.advanceTime(Duration.ofSeconds(16));
        assertThat(drainEvents()).containsExactly("NodeDeleted /gone");

        ensemble.advanceTime(Duration.ofDays(365));
        assertThat(watcher.call(WireRequest.exists("/kept", false)).code()).isEqualTo(Code.OK);
    }

    @Test
    void advanceTimeDeletesExpiredTtlNodeAndEmptyParentContainers() {
        createContainer("/a");
        createContainer("/a/b");
        int flags = CreateMode.PERSISTENT_WITH_TTL.toFlag();
        long ttlMillis = Duration.ofHours(1).toMillis();
        writer.call(WireRequest.of(
                        OpCode.createTTL,
                        new CreateTTLRequest("/a/b/ttl", new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, flags, ttlMillis)))
                .requireOk();
        List.of("/a", "/a/b", "/a/b/ttl").forEach(this::registerWatch);

        ensemble.advanceTime(Duration.ofMinutes(59));
        assertThat(drainEvents()).isEmpty();
        ensemble.advanceTime(Duration.ofMinutes(2));

        assertThat(drainEvents()).containsExactly("NodeDeleted /a/b/ttl", "NodeDeleted /a/b", "NodeDeleted /a");
    }

    @Test
    void advanceTimeTriggersNoElection() {
        EnsembleMember leader = ensemble.leader();
        long epoch = createAndGetZxid("/before") >>> 32;

        for (int day = 0; day < 50; day++) {
            ensemble.advanceTime(Duration.ofDays(1));
        }

        assertThat(ensemble.leader()).isEqualTo(leader);
        assertThat(createAndGetZxid("/after") >>> 32).isEqualTo(epoch);
    }

    @Test
    void rejectsUnknownSessionId() {
        assertThatThrownBy(() -> ensemble.expireSession(0x2a)).hasMessage("unknown session 0x2a");
        assertThatThrownBy(() -> ensemble.dropConnection(0x2a)).hasMessageContaining("0x2a has no connection");
        assertThatThrownBy(() -> ensemble.loseNextWriteReply(0x2a)).hasMessageContaining("0x2a has no connection");
    }

    private long createAndGetZxid(String path) {
        return writer.call(WireRequest.create(path, CreateMode.PERSISTENT))
                .requireOk()
                .zxid();
    }

    private void createContainer(String path) {
        writer.call(new WireRequest(
                        OpCode.createContainer,
                        WireRequest.create(path, CreateMode.CONTAINER).body()))
                .requireOk();
    }

    private void registerWatch(String path) {
        watcher.call(WireRequest.sync()).requireOk();
        watcher.call(WireRequest.exists(path, true)).requireOk();
    }

    /** Returns the events that have already fired. The local read flushes them without waiting for replication. */
    private List<String> drainEvents() {
        watcher.call(WireRequest.exists("/", false)).requireOk();
        return watcher.drainEvents().stream().map(ServerFrame.Event::getSummary).toList();
    }
}
