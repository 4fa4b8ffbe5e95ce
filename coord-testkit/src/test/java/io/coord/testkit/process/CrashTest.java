package io.coord.testkit.process;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static io.coord.testkit.fixture.StockClient.readTree;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.fixture.StockClient;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CrashTest {
    private static final int WRITE_CHAINS_PER_CLIENT = 4;

    private final Set<String> acknowledgedPaths = ConcurrentHashMap.newKeySet();
    private final AtomicInteger writeCounter = new AtomicInteger();
    private final AtomicInteger activeChainCount = new AtomicInteger();
    private volatile boolean writing = true;

    @Test
    void noAcknowledgedWriteIsLostWhenProcessesAreKilledUnderLoad(@TempDir Path directory) throws Exception {
        List<StockClient> clients = new ArrayList<>();
        try (ProcessEnsemble ensemble = new ProcessEnsemble(directory, 3, "coord.snapshotLogBytes=20000")) {
            ensemble.startAll();
            for (int i = 0; i < 3; i++) {
                clients.add(StockClient.connect(ensemble.getConnectString()));
                for (int chain = 0; chain < WRITE_CHAINS_PER_CLIENT; chain++) {
                    activeChainCount.incrementAndGet();
                    sendNextWrite(clients.get(i));
                }
            }

            for (String mode : List.of("leader", "follower")) {
                awaitMoreWrites();
                ServerProcess target = ensemble.awaitMemberInMode(mode);
                target.kill();
                awaitMoreWrites();
                target.start();
                ensemble.awaitAllServing();
            }
            awaitMoreWrites();
            ensemble.getMembers().parallelStream().forEach(ServerProcess::kill);
            ensemble.startAll();
            awaitMoreWrites();
            writing = false;
            awaitWithTimeout().until(() -> activeChainCount.get() == 0);

            Map<String, String> tree = readTree(ensemble.getMembers().get(0).getAddress());
            assertThat(acknowledgedPaths)
                    .filteredOn(path -> !tree.containsKey(path))
                    .isEmpty();
            assertThat(readTree(ensemble.getMembers().get(1).getAddress())).isEqualTo(tree);
            assertThat(readTree(ensemble.getMembers().get(2).getAddress())).isEqualTo(tree);
        } finally {
            writing = false;
            for (StockClient client : clients) {
                client.close();
            }
        }
    }

    /**
     * Sends a write whose callback sends the next. Most writes set the root's data; every sixteenth creates a node that
     * the test verifies.
     */
    private void sendNextWrite(StockClient client) {
        if (!writing) {
            activeChainCount.decrementAndGet();
            return;
        }
        int writeNumber = writeCounter.incrementAndGet();
        if (writeNumber % 16 != 0) {
            client.setData("/", new byte[100], -1, (code, path, context, stat) -> sendNextWrite(client), null);
            return;
        }
        client.create(
                "/write-" + writeNumber,
                new byte[0],
                ZooDefs.Ids.OPEN_ACL_UNSAFE,
                CreateMode.PERSISTENT,
                (code, path, context, name) -> {
                    if (code == Code.OK.intValue()) {
                        acknowledgedPaths.add(path);
                    }
                    sendNextWrite(client);
                },
                null);
    }

    private void awaitMoreWrites() {
        int targetCount = acknowledgedPaths.size() + 50;
        awaitWithTimeout().until(() -> acknowledgedPaths.size() >= targetCount);
    }
}
