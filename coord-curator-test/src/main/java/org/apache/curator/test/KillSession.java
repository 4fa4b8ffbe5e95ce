package org.apache.curator.test;

import org.apache.zookeeper.ZooKeeper;

/**
 * Makes a client believe that its session has expired. As in curator-test, the server ends the session only after its timeout;
 * {@link io.coord.testkit.CoordEnsemble#expireSession} ends it at once.
 */
public final class KillSession {
    private KillSession() {}

    /** Expires the session in {@code client}. */
    public static void kill(ZooKeeper client) {
        client.getTestable().injectSessionExpiration();
    }

    /** Expires the session in {@code client}, and ignores {@code connectString}. */
    public static void kill(ZooKeeper client, String connectString) throws Exception {
        kill(client);
    }

    /** Expires the session in {@code client}, and ignores the other arguments. */
    public static void kill(ZooKeeper client, String connectString, int maxMillis) throws Exception {
        kill(client);
    }
}
