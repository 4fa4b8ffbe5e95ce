package io.coord.testkit.limits;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.fixture.StockClient;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Watcher.Event.KeeperState;

/**
 * A ZooKeeper client that writes and reads in a loop. {@link #close} fails if any request failed or the client was ever
 * disconnected.
 */
final class BackgroundProbeClient implements AutoCloseable {
    private final StockClient client;
    private final CountDownLatch stopped = new CountDownLatch(1);
    private final AtomicInteger iterationCount = new AtomicInteger();
    private final ExecutorService executor = Executors.newSingleThreadExecutor();
    private final Future<Void> probeTask;

    BackgroundProbeClient(String address) throws Exception {
        client = StockClient.connect(address);
        String path = client.create("/healthy", "", CreateMode.EPHEMERAL_SEQUENTIAL);
        probeTask = executor.submit(() -> {
            while (!stopped.await(10, TimeUnit.MILLISECONDS)) {
                String text = "round " + iterationCount.get();
                client.setText(path, text);
                assertThat(client.getText(path)).isEqualTo(text);
                iterationCount.incrementAndGet();
            }
            return null;
        });
    }

    void awaitProgress() {
        int targetCount = iterationCount.get() + 3;
        awaitWithTimeout().until(() -> probeTask.isDone() || iterationCount.get() >= targetCount);
    }

    @Override
    public void close() throws Exception {
        try (client) {
            awaitProgress();
            stopped.countDown();
            probeTask.get();
            assertThat(client.getStateChanges()).containsExactly(KeeperState.SyncConnected);
        } finally {
            executor.shutdownNow();
        }
    }
}
