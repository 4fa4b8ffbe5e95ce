package io.coord.testkit.membership;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.security.NoSuchAlgorithmException;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.admin.ZooKeeperAdmin;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;

/** ZooKeeper's admin client, with helpers for reconfig requests. */
final class ReconfigClient extends ZooKeeperAdmin {
    static final String SUPER_DIGEST_KEY = "DigestAuthenticationProvider.superDigest";
    static final String SUPER_CREDENTIALS = "super:secret";

    ReconfigClient(String connectString) throws IOException {
        super(connectString, 30_000, event -> {});
    }

    static String generateSuperDigest() throws NoSuchAlgorithmException {
        return DigestAuthenticationProvider.generateDigest(SUPER_CREDENTIALS);
    }

    static ReconfigClient connectAsSuperuser(String connectString) throws IOException {
        ReconfigClient admin = new ReconfigClient(connectString);
        admin.addAuthInfo("digest", SUPER_CREDENTIALS.getBytes(UTF_8));
        return admin;
    }

    String readConfig() throws KeeperException, InterruptedException {
        sync("/");
        return new String(getConfig(false, null), UTF_8);
    }

    String reconfigureIncrementally(String joining, String leaving) throws KeeperException, InterruptedException {
        return new String(reconfigure(joining, leaving, null, -1, null), UTF_8);
    }

    Code tryReconfigure(String joining, String leaving, String newMembers, long expectedVersion)
            throws InterruptedException {
        try {
            reconfigure(joining, leaving, newMembers, expectedVersion, null);
            return Code.OK;
        } catch (KeeperException e) {
            return e.code();
        }
    }
}
