package io.coord.tenants.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.ConnectionLossException;
import org.apache.zookeeper.KeeperException.NoNodeException;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;

/** Reads the tree through the test's own session. Each read follows a sync, and is retried on connection loss. */
public final class ZnodeReader {
    private static final Duration SESSION_TIMEOUT = Duration.ofSeconds(30);

    private final ZooKeeper client;

    ZnodeReader(String connectString) throws IOException {
        client = new ZooKeeper(connectString, (int) SESSION_TIMEOUT.toMillis(), _ -> {});
    }

    /** Returns the client, which is unauthenticated until a test adds credentials. */
    public ZooKeeper getClient() {
        return client;
    }

    /** Returns the data of {@code path} as UTF-8, or an empty string if the node does not exist. */
    public String readText(String path) {
        return syncAndRead(() -> new String(client.getData(path, false, null), UTF_8), "");
    }

    /** Returns the children of {@code path}, or an empty list if the node does not exist. */
    public List<String> readChildren(String path) {
        return syncAndRead(() -> client.getChildren(path, false), List.of());
    }

    /** Returns the owner session id of each ephemeral node under {@code root}, keyed by path. */
    public Map<String, Long> readEphemeralOwners(String root) {
        return syncAndRead(() -> collectEphemeralOwners(root), Map.of());
    }

    void close() throws InterruptedException {
        client.close();
    }

    private Map<String, Long> collectEphemeralOwners(String path) throws KeeperException, InterruptedException {
        Map<String, Long> owners = new TreeMap<>();
        Stat stat = new Stat();
        try {
            for (String child : client.getChildren(path, false, stat)) {
                owners.putAll(collectEphemeralOwners(path + "/" + child));
            }
        } catch (NoNodeException concurrentlyDeleted) {
            return new TreeMap<>();
        }
        if (stat.getEphemeralOwner() != 0) {
            owners.put(path, stat.getEphemeralOwner());
        }
        return owners;
    }

    private <T> T syncAndRead(Callable<T> request, T defaultValue) {
        Callable<T> attempt = () -> {
            try {
                client.sync("/");
                return request.call();
            } catch (NoNodeException absent) {
                return defaultValue;
            }
        };
        return await().atMost(SESSION_TIMEOUT)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .dontCatchUncaughtExceptions()
                .ignoreException(ConnectionLossException.class)
                .until(attempt, Objects::nonNull);
    }
}
