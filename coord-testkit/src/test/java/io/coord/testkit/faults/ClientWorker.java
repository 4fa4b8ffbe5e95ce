package io.coord.testkit.faults;

import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;

/** A ZooKeeper client that repeats an operation until it is stopped, and opens a new session whenever one expires. */
abstract class ClientWorker implements Callable<Void> {
    private static final int SESSION_TIMEOUT_MILLIS = 4_000;

    final Random random;
    private final String connectString;
    private final CountDownLatch stopped = new CountDownLatch(1);
    private final AtomicInteger expiredSessionCount = new AtomicInteger();

    ClientWorker(String connectString, long seed) {
        this.connectString = connectString;
        random = new Random(seed);
    }

    abstract void runOperation(ZooKeeper client) throws Exception;

    /** Called on the client's event thread after a disconnect or a session expiry. */
    void onDisconnected() {}

    @Override
    public Void call() throws Exception {
        ZKClientConfig config = new ZKClientConfig();
        config.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, "false");
        while (stopped.getCount() > 0) {
            try (ZooKeeper client =
                    new ZooKeeper(connectString, SESSION_TIMEOUT_MILLIS, this::onWatchedEvent, config)) {
                runSession(client);
            }
        }
        return null;
    }

    void stop() {
        stopped.countDown();
    }

    int getExpiredSessionCount() {
        return expiredSessionCount.get();
    }

    private void runSession(ZooKeeper client) throws Exception {
        while (!stopped.await(random.nextInt(30), TimeUnit.MILLISECONDS)) {
            try {
                runOperation(client);
            } catch (KeeperException.SessionExpiredException e) {
                expiredSessionCount.incrementAndGet();
                return;
            } catch (KeeperException.ConnectionLossException e) {
                continue;
            }
        }
    }

    private void onWatchedEvent(WatchedEvent event) {
        if (event.getState() == KeeperState.Disconnected || event.getState() == KeeperState.Expired) {
            onDisconnected();
        }
    }
}
