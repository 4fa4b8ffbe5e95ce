package io.coord.testkit.migration;

import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.wire.DigestIdentities;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;

/** Populates, mutates and reads trees through the ZooKeeper client. */
final class MigrationTreeFixtures {
    private static final int GROUP_COUNT = 12;
    private static final int MEMBERS_PER_GROUP = 8;

    private MigrationTreeFixtures() {}

    /** Creates a node of each type, and nodes with null data, large data, a non-ASCII name, an ACL and a quota. */
    static void createAllNodeTypes(StockClient client) throws Exception {
        List<ACL> openAcl = ZooDefs.Ids.OPEN_ACL_UNSAFE;
        client.create("/null", null, openAcl, CreateMode.PERSISTENT);
        client.create("/large", new byte[200_000], openAcl, CreateMode.PERSISTENT);
        client.create("/naïve", "text");
        client.setText("/naïve", "changed");
        client.create("/private", new byte[1], newDigestAcl("alice"), CreateMode.PERSISTENT);
        client.setACL("/private", newDigestAcl("bob"), 0);
        client.create("/queue", "");
        client.create("/queue/item-", "", CreateMode.PERSISTENT_SEQUENTIAL);
        client.delete(client.create("/queue/item-", "", CreateMode.PERSISTENT_SEQUENTIAL), -1);
        client.create("/container", "", CreateMode.CONTAINER);
        client.create("/container/child", "");
        client.create("/ttl", new byte[0], openAcl, CreateMode.PERSISTENT_WITH_TTL, null, 100_000_000);
        client.create("/ephemeral", "", CreateMode.EPHEMERAL);
        client.create("/limited", "12345");
        client.create("/zookeeper/quota/limited", "");
        client.create("/zookeeper/quota/limited/zookeeper_limits", "count=-1,bytes=-1=;countHardLimit=2");
        client.create("/zookeeper/quota/limited/zookeeper_stats", "count=0,bytes=0");
        client.create("/limited/one", "678");
    }

    /**
     * Sends {@code writeCount} random writes to a small set of paths, so that many fail. Returns while the last ones
     * are still in flight.
     */
    static void sendRandomWrites(StockClient client, long seed, int writeCount) throws InterruptedException {
        Random random = new Random(seed);
        Semaphore inFlightPermits = new Semaphore(200);
        for (int i = 0; i < writeCount; i++) {
            inFlightPermits.acquire();
            String group = "/group-" + random.nextInt(GROUP_COUNT);
            String path = group + "/member-" + random.nextInt(MEMBERS_PER_GROUP);
            byte[] data = new byte[random.nextInt(40)];
            random.nextBytes(data);
            List<ACL> acl = newDigestAcl("user-" + random.nextInt(500));
            CreateMode mode = random.nextBoolean() ? CreateMode.PERSISTENT : CreateMode.EPHEMERAL;
            switch (random.nextInt(7)) {
                case 0 ->
                    client.create(
                            path,
                            data,
                            acl,
                            mode,
                            (code, resultPath, context, name) -> inFlightPermits.release(),
                            null);
                case 1 ->
                    client.setData(
                            path, data, -1, (code, resultPath, context, stat) -> inFlightPermits.release(), null);
                case 2 ->
                    client.setACL(path, acl, -1, (code, resultPath, context, stat) -> inFlightPermits.release(), null);
                case 3, 4 -> client.delete(path, -1, (code, resultPath, context) -> inFlightPermits.release(), null);
                case 5 -> client.delete(group, -1, (code, resultPath, context) -> inFlightPermits.release(), null);
                default ->
                    client.multi(
                            List.of(
                                    Op.create(group, data, acl, CreateMode.PERSISTENT),
                                    Op.create(path, data, acl, mode),
                                    Op.check(path, random.nextInt(2))),
                            (code, resultPath, context, results) -> inFlightPermits.release(),
                            null);
            }
        }
    }

    /** Returns the data hash, Stat and ACL of every node except /zookeeper/config, keyed by path. */
    static Map<String, String> readTree(StockClient client) throws Exception {
        client.sync("/");
        Map<String, String> tree = new TreeMap<>();
        Deque<String> pendingPaths = new ArrayDeque<>(List.of("/"));
        while (!pendingPaths.isEmpty()) {
            String path = pendingPaths.pop();
            Stat stat = new Stat();
            byte[] data = client.getData(path, false, stat);
            tree.put(path, Arrays.hashCode(data) + " " + stat + client.getACL(path, stat));
            if (stat.getNumChildren() > 0) {
                String prefix = path.equals("/") ? path : path + "/";
                client.getChildren(path, false).forEach(name -> pendingPaths.push(prefix + name));
            }
        }
        tree.remove("/zookeeper/config");
        return tree;
    }

    private static List<ACL> newDigestAcl(String user) {
        return Arrays.asList(new ACL(ZooDefs.Perms.ALL, DigestIdentities.createDigestId(user + ":password")));
    }
}
