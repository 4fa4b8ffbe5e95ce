package io.coord.compat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.ZooDefs.Ids.OPEN_ACL_UNSAFE;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Predicate;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.BadVersionException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.OpResult.CreateResult;
import org.apache.zookeeper.Version;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooKeeper;

/** The scenario that {@link ClientScenarioTest} describes. It uses only the API of the 3.4 client. */
final class JavaScenario {
    private final BlockingQueue<WatchedEvent> events = new LinkedBlockingQueue<>();

    public static void main(String[] arguments) throws Exception {
        System.out.println("client " + Version.getFullVersion());
        new JavaScenario().runScenario(arguments[0]);
    }

    private void runScenario(String address) throws Exception {
        var client = new ZooKeeper(address, 6000, events::add);
        awaitEvent(event -> event.getState() == KeeperState.SyncConnected);

        client.create("/s", "first".getBytes(UTF_8), OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
        String ephemeralPath = client.create("/s/e", null, OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL_SEQUENTIAL);
        System.out.println("created " + ephemeralPath);

        client.getData("/s", true, null);
        client.setData("/s", "second".getBytes(UTF_8), -1);
        System.out.println("changed " + awaitDataChange().getPath());

        List<OpResult> results = client.multi(
                List.of(Op.check("/s", 1), Op.create("/s/m", null, OPEN_ACL_UNSAFE, CreateMode.PERSISTENT)));
        System.out.println("multi created " + ((CreateResult) results.get(1)).getPath());

        try {
            client.multi(List.of(Op.delete("/s/m", -1), Op.check("/s", 7)));
        } catch (BadVersionException _) {
            System.out.println(
                    "multi rejected, children: " + client.exists("/s", false).getNumChildren());
        }

        client.getData("/s", true, null);
        System.out.println("ready to reconnect");
        awaitDataChange();
        System.out.println("reconnected to " + new String(client.getData("/s", false, null), UTF_8));
        if (client.exists(ephemeralPath, false).getEphemeralOwner() == client.getSessionId()) {
            System.out.println("session resumed");
        }

        awaitEvent(event -> event.getState() == KeeperState.Expired);
        System.out.println("expired");
        client.close();
    }

    private WatchedEvent awaitDataChange() throws InterruptedException {
        return awaitEvent(event -> event.getType() == EventType.NodeDataChanged);
    }

    private WatchedEvent awaitEvent(Predicate<WatchedEvent> predicate) throws InterruptedException {
        WatchedEvent event;
        do {
            event = events.take();
        } while (!predicate.test(event));
        return event;
    }
}
