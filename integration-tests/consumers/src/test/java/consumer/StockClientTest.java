package consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.coord.testkit.CoordEnsemble;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Version;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StockClientTest {
    /** The Netty socket runs on the client's own Netty 4.1. */
    @ParameterizedTest
    @ValueSource(strings = {"ClientCnxnSocketNIO", "ClientCnxnSocketNetty"})
    void writesReadsAndWatchesWithApplicationClientVersion(String socketClassName) throws Exception {
        assertTrue(Version.getVersion().startsWith(System.getProperty("expected.zookeeper")), Version.getVersion());
        ZKClientConfig config = new ZKClientConfig();
        config.setProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, "org.apache.zookeeper." + socketClassName);
        try (CoordEnsemble ensemble = CoordEnsemble.start(3);
                ZooKeeper client = new ZooKeeper(ensemble.connectString(), 30_000, _ -> {}, config)) {
            CompletableFuture<Watcher.Event.EventType> eventType = new CompletableFuture<>();
            client.exists("/node", event -> eventType.complete(event.getType()));

            client.create("/node", "text".getBytes(UTF_8), Ids.OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL);

            assertEquals("text", new String(client.getData("/node", false, null), UTF_8));
            assertEquals(Ids.OPEN_ACL_UNSAFE, client.getACL("/node", null));
            assertEquals(Watcher.Event.EventType.NodeCreated, eventType.get(30, TimeUnit.SECONDS));
        }
    }
}
