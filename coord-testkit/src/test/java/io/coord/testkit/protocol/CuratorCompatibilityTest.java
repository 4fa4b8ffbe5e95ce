package io.coord.testkit.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.wire.ServerFrame.Reply;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.io.StringReader;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.CuratorWatcher;
import org.apache.curator.framework.imps.EnsembleTracker;
import org.apache.curator.framework.recipes.cache.CuratorCache;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.CreateOptions;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.OpResult.CreateResult;
import org.apache.zookeeper.OpResult.SetDataResult;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.server.quorum.flexible.QuorumMaj;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class CuratorCompatibilityTest {
    @AutoClose
    private static final CoordEnsemble ENSEMBLE = CoordEnsemble.start(3);

    @AutoClose
    private final TestClientFactory clients = new TestClientFactory(ENSEMBLE);

    @Test
    void curatorCacheAndWatchTrackChangesAcrossReconnect() throws Exception {
        EnsembleMember member = ENSEMBLE.followers().get(0);
        CuratorFramework client = clients.startCurator(member.connectString());
        var stat = new Stat();
        client.create().storingStatIn(stat).withMode(CreateMode.EPHEMERAL).forPath("/cached", new byte[1]);
        List<String> events = new CopyOnWriteArrayList<>();
        client.getData()
                .usingWatcher((CuratorWatcher) event -> events.add(event.getType() + " " + event.getPath()))
                .forPath("/cached");
        try (CuratorCache cache = CuratorCache.build(client, "/cached")) {
            cache.start();
            awaitVersion(cache, 0);
            WireClient writer = clients.connect(ENSEMBLE.leader());

            member.kill();
            writer.call(WireRequest.setData("/cached", new byte[2], 0)).requireOk();
            member.restart();

            awaitVersion(cache, 1);
            writer.call(WireRequest.setData("/cached", new byte[3], 1)).requireOk();
            awaitVersion(cache, 2);
        }
        assertThat(events).containsOnlyOnce("NodeDataChanged /cached");
        assertThat(client.getZookeeperClient().getZooKeeper().getSessionId()).isEqualTo(stat.getEphemeralOwner());
    }

    private static void awaitVersion(CuratorCache cache, int expectedVersion) {
        await().until(() -> cache.get("/cached")
                .filter(node -> node.getStat().getVersion() == expectedVersion)
                .isPresent());
    }

    @Test
    void addWatchReplyHasFourByteBody() {
        Reply reply = clients.connect().call(WireRequest.addWatch("/absent", AddWatchMode.PERSISTENT));

        assertThat(reply.requireOk().body()).containsExactly(0, 0, 0, 0);
    }

    @Test
    void multiOpsSeeEarlierOpsAndReturnPerOpStat() throws Exception {
        ZooKeeper client = clients.startCurator(ENSEMBLE.connectString())
                .getZookeeperClient()
                .getZooKeeper();
        CreateOptions withStat = CreateOptions.newBuilder(Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT)
                .build();

        List<OpResult> results = client.multi(List.of(
                Op.create("/brokers", new byte[1], withStat),
                Op.create("/brokers/1", null, Ids.OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL),
                Op.setData("/brokers/1", new byte[5], 0)));

        assertThat(results).map(OpResult::getType).containsExactly(OpCode.create2, OpCode.create, OpCode.setData);
        Stat parentStat = ((CreateResult) results.get(0)).getStat();
        Stat brokerStat = ((SetDataResult) results.get(2)).getStat();
        assertThat(parentStat.getDataLength()).isEqualTo(1);
        assertThat(parentStat.getNumChildren()).isZero();
        assertThat(brokerStat.getVersion()).isEqualTo(1);
        assertThat(brokerStat.getEphemeralOwner()).isEqualTo(client.getSessionId());
        assertThat(brokerStat.getCzxid()).isEqualTo(brokerStat.getMzxid()).isEqualTo(parentStat.getCzxid());
        assertThat(client.exists("/brokers/1", false)).isEqualTo(brokerStat);
    }

    @Test
    void curatorParsesConfigNode() throws Exception {
        CuratorFramework client = clients.startCurator(ENSEMBLE.connectString());
        var stat = new Stat();
        String configText = new String(client.getConfig().storingStatIn(stat).forEnsemble(), UTF_8);
        var properties = new Properties();
        properties.load(new StringReader(configText));

        assertThat(configText).matches("(server\\.\\d=127\\.0\\.0\\.1:\\d+:\\d+:participant\n){3}version=[0-9a-f]+");
        assertThat(stat.getVersion()).isEqualTo(-1);
        var config = new QuorumMaj(properties);
        assertThat(config.getVersion()).isEqualTo(stat.getMzxid());
        assertThat(config.getVotingMembers()).containsOnlyKeys(1L, 2L, 3L);
        assertThat(EnsembleTracker.configToConnectionString(config))
                .as("connection string is empty because no server line has a client address")
                .isEmpty();
    }
}
