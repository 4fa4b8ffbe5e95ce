package io.coord.testkit.faults;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;

/** Acquires a lock, holds it for a random time or until it is disconnected, and records the interval. */
final class LockWorker extends ClientWorker {
    private static final String LOCK_PATH = "/lock";
    private static final int MAX_HOLD_MILLIS = 1_500;

    private final LockHistory history;
    private volatile CompletableFuture<Long> disconnectNanos = new CompletableFuture<>();

    LockWorker(String connectString, long seed, LockHistory history) {
        super(connectString, seed);
        this.history = history;
    }

    @Override
    void onDisconnected() {
        disconnectNanos.complete(System.nanoTime());
    }

    @Override
    void runOperation(ZooKeeper client) throws Exception {
        Stat lockStat = client.exists(LOCK_PATH, false);
        if (lockStat == null) {
            tryAcquireAndHold(client);
        } else if (lockStat.getEphemeralOwner() == client.getSessionId()) {
            client.delete(LOCK_PATH, -1);
        }
    }

    private void tryAcquireAndHold(ZooKeeper client) throws Exception {
        disconnectNanos = new CompletableFuture<>();
        Stat stat = new Stat();
        try {
            client.create(LOCK_PATH, null, Ids.OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL, stat);
        } catch (KeeperException.NodeExistsException e) {
            return;
        }
        long startNanos = System.nanoTime();
        try {
            disconnectNanos.get(random.nextInt(MAX_HOLD_MILLIS), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            awaitSyncOrDisconnect(client);
        }
        long endNanos = disconnectNanos.getNow(System.nanoTime());
        if (endNanos > startNanos) {
            history.add(new LockHistory.LockHold(startNanos, endNanos, stat.getCzxid(), disconnectNanos.isDone()));
        }
    }

    /**
     * Waits for a sync or a disconnect, because a holder whose member has lost its quorum considers the lock held until
     * it is disconnected.
     */
    private void awaitSyncOrDisconnect(ZooKeeper client) throws InterruptedException {
        try {
            client.sync(LOCK_PATH);
        } catch (KeeperException e) {
            onDisconnected();
        }
    }
}
