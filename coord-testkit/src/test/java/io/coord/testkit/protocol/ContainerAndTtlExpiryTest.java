package io.coord.testkit.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.wire.ServerFrame.Event;
import io.coord.testkit.wire.ServerFrame.Reply;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.Create2Response;
import org.apache.zookeeper.proto.CreateTTLRequest;
import org.apache.zookeeper.proto.MultiHeader;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ContainerAndTtlExpiryTest {
    private static final long HOUR_MILLIS = Duration.ofHours(1).toMillis();
    private static final int RACE_COUNT = 60;

    @AutoClose
    private static final CoordEnsemble ENSEMBLE = CoordEnsemble.builder()
            .members(3)
            .set("extendedTypesEnabled", "true")
            .set("znode.container.checkIntervalMs", "1")
            .set("znode.container.maxPerMinute", "1000000")
            .start();

    @AutoClose
    private final TestClientFactory clients = new TestClientFactory(ENSEMBLE);

    private final WireClient client = clients.connect();

    @Test
    void deletesNestedContainersAfterLastChildAndTriggersWatches() {
        client.call(WireRequest.create("/outer", CreateMode.CONTAINER)).requireOk();
        client.call(WireRequest.create("/outer/inner", CreateMode.CONTAINER)).requireOk();
        WireClient owner = clients.connect();
        owner.call(WireRequest.create("/outer/inner/lock", CreateMode.EPHEMERAL))
                .requireOk();
        client.call(WireRequest.addWatch("/outer", AddWatchMode.PERSISTENT_RECURSIVE))
                .requireOk();

        owner.call(WireRequest.closeSession()).requireOk();

        assertThat(Stream.generate(() -> readNextEvent(client)).limit(3))
                .containsExactly("NodeDeleted /outer/inner/lock", "NodeDeleted /outer/inner", "NodeDeleted /outer");
    }

    @Test
    void retainsNeverUsedContainer() {
        client.call(WireRequest.create("/unused", CreateMode.CONTAINER)).requireOk();

        awaitExpiryCheck();

        assertThat(nodeExists("/unused")).isTrue();
    }

    @Test
    void deletesNeverUsedContainerAfterMaxNeverUsedInterval() {
        try (var ensemble = CoordEnsemble.builder()
                .members(1)
                .set("znode.container.checkIntervalMs", "1")
                .set("znode.container.maxNeverUsedIntervalMs", "10")
                .start()) {
            WireClient watcher = clients.connect(ensemble.leader());
            watcher.call(WireRequest.addWatch("/unused", AddWatchMode.PERSISTENT))
                    .requireOk();

            watcher.call(WireRequest.create("/unused", CreateMode.CONTAINER)).requireOk();

            assertThat(readNextEvent(watcher)).isEqualTo("NodeDeleted /unused");
        }
    }

    @Test
    void deletesTtlNodeWhenExpiredAndChildless() {
        client.call(WireRequest.multi(
                newCreateTtlRequest("/old", 1), WireRequest.create("/old/child", CreateMode.PERSISTENT)));
        client.call(newCreateTtlRequest("/young", HOUR_MILLIS)).requireOk();
        awaitExpiryCheck();
        client.call(WireRequest.exists("/old", true)).requireOk();

        client.call(WireRequest.delete("/old/child", -1)).requireOk();

        assertThat(readNextEvent(client)).isEqualTo("NodeDeleted /old");
        assertThat(nodeExists("/young")).isTrue();
    }

    @Test
    void rejectsTtlNodeWithoutExtendedTypesEnabled() {
        try (var ensemble = CoordEnsemble.start(1)) {
            assertThat(clients.connect(ensemble.leader())
                            .call(newCreateTtlRequest("/t", HOUR_MILLIS))
                            .code())
                    .isEqualTo(Code.UNIMPLEMENTED);
        }
    }

    @Test
    void retainsContainerWhenChildCreationRacesWithDeletion() {
        raceWithContainerDeletion(
                "/repopulated", path -> WireRequest.multi(WireRequest.create(path + "/child", CreateMode.PERSISTENT)));
    }

    @Test
    void retainsNodeWhenRecreationRacesWithDeletion() {
        raceWithContainerDeletion(
                "/container",
                path -> WireRequest.multi(
                        WireRequest.delete(path, -1), WireRequest.create(path, CreateMode.CONTAINER)));
        raceWithContainerDeletion(
                "/ttl",
                path -> WireRequest.multi(WireRequest.delete(path, -1), newCreateTtlRequest(path, HOUR_MILLIS)));
    }

    /**
     * Makes containers eligible for deletion and sends {@code racingWrite} for each after a varying delay. Asserts that
     * the node still exists wherever that write succeeded.
     */
    private void raceWithContainerDeletion(String pathPrefix, Function<String, WireRequest> racingWrite) {
        WireClient delayClient = clients.connect();
        List<String> retainedPaths = new ArrayList<>();
        for (int attempt = 0; attempt < RACE_COUNT; attempt++) {
            String path = pathPrefix + attempt;
            client.send(newEmptiedContainerRequest(path));
            for (int syncCount = 0; syncCount < attempt % 4; syncCount++) {
                delayClient.call(WireRequest.sync());
            }
            client.send(racingWrite.apply(path));
            client.readReply().requireOk();
            if (client.readReply().decodeBody(new MultiHeader()).getType() != OpCode.error) {
                retainedPaths.add(path);
            }
        }
        awaitExpiryCheck();

        assertThat(retainedPaths).isNotEmpty().allMatch(this::nodeExists);
    }

    @Test
    void setDataJustBeforeExpiryRestartsTtl() {
        long ttlMillis = 20;
        for (int attempt = 0; attempt < 15; attempt++) {
            String path = "/renewed" + attempt;
            long expiryMillis = client.call(newCreateTtlRequest(path, ttlMillis))
                            .decodeBody(new Create2Response())
                            .getStat()
                            .getMtime()
                    + ttlMillis;
            while (System.currentTimeMillis() < expiryMillis - attempt % 3) {
                client.call(WireRequest.sync());
            }
            client.send(WireRequest.setData(path, new byte[0], -1), WireRequest.getData(path, true));
            Reply renewal = client.readReply();
            if (client.readReply().code() == Code.OK) {
                assertThat(readNextEvent(client)).isEqualTo("NodeDeleted " + path);
            }
            if (renewal.code() == Code.OK) {
                assertThat(System.currentTimeMillis())
                        .isGreaterThan(renewal.decodeBody(new Stat()).getMtime() + ttlMillis);
            }
        }
    }

    /** Waits until the leader has deleted a TTL node that expired after all earlier requests. */
    private void awaitExpiryCheck() {
        WireClient watcher = clients.connect();
        watcher.call(WireRequest.addWatch("/marker", AddWatchMode.PERSISTENT)).requireOk();
        watcher.call(newCreateTtlRequest("/marker", 10)).requireOk();
        assertThat(readNextEvent(watcher)).isEqualTo("NodeDeleted /marker");
    }

    private boolean nodeExists(String path) {
        return client.call(WireRequest.exists(path, false)).code() == Code.OK;
    }

    private static String readNextEvent(WireClient watcher) {
        return ((Event) watcher.readFrame().orElseThrow()).getSummary();
    }

    private static WireRequest newEmptiedContainerRequest(String path) {
        return WireRequest.multi(
                WireRequest.create(path, CreateMode.CONTAINER),
                WireRequest.create(path + "/child", CreateMode.PERSISTENT),
                WireRequest.delete(path + "/child", -1));
    }

    private static WireRequest newCreateTtlRequest(String path, long ttlMillis) {
        int flags = CreateMode.PERSISTENT_WITH_TTL.toFlag();
        return WireRequest.of(
                OpCode.createTTL, new CreateTTLRequest(path, null, Ids.OPEN_ACL_UNSAFE, flags, ttlMillis));
    }
}
