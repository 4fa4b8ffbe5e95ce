package org.apache.curator.test;

import java.util.List;
import org.apache.zookeeper.ZooKeeper;

/** Lists the paths that a client watches. Each method returns null for a null client. */
public final class WatchersDebug {
    private WatchersDebug() {}

    /** Returns the paths with a watch from {@code getData}. */
    public static List<String> getDataWatches(ZooKeeper client) {
        return listPaths(client, "getDataWatches");
    }

    /** Returns the paths with a watch from {@code exists}. */
    public static List<String> getExistWatches(ZooKeeper client) {
        return listPaths(client, "getExistWatches");
    }

    /** Returns the paths with a watch from {@code getChildren}. */
    public static List<String> getChildWatches(ZooKeeper client) {
        return listPaths(client, "getChildWatches");
    }

    private static List<String> listPaths(ZooKeeper client, String methodName) {
        return client == null
                ? null
                : ((List<?>) ClientInternals.callMethod(client, methodName))
                        .stream().map(String.class::cast).toList();
    }
}
