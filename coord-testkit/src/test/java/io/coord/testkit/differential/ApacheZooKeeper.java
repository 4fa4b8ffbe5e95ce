package io.coord.testkit.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.wire.DigestIdentities;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Properties;
import org.apache.curator.test.DirectoryUtils;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.assertj.core.util.Files;

/**
 * The reference server: a standalone Apache ZooKeeper in this JVM. System properties configure it, so only one may run
 * at a time.
 */
final class ApacheZooKeeper {
    private static final int TICK_MILLIS = 2000;
    private static final Map<String, String> PROPERTIES = Map.of(
            "zookeeper.forceSync", "no",
            "zookeeper.extendedTypesEnabled", "true",
            "zookeeper.nio.numWorkerThreads", "0",
            // The cache serves stale quota usage, which changes without a change of Stat.
            "zookeeper.maxResponseCacheSize", "0");

    private ApacheZooKeeper() {}

    static ServerUnderTest start() {
        assertThat(System.getProperties())
                .as("system properties that pom.xml must set, because ZooKeeper reads them during class initialization")
                .containsEntry("zookeeper.enforceQuota", "true")
                .containsEntry("zookeeper." + DigestIdentities.SUPER_DIGEST_KEY, DigestIdentities.SUPER_DIGEST);
        Properties originalProperties = (Properties) System.getProperties().clone();
        System.getProperties().putAll(PROPERTIES);
        File directory = Files.newTemporaryFolder();
        try {
            var server = new ZooKeeperServer(directory, directory, TICK_MILLIS);
            var connectionFactory = ServerCnxnFactory.createFactory(new InetSocketAddress("127.0.0.1", 0), 0);
            connectionFactory.startup(server);
            return new ServerUnderTest("127.0.0.1:" + connectionFactory.getLocalPort(), () -> {
                connectionFactory.shutdown();
                System.setProperties(originalProperties);
                deleteDataDirectory(server, directory);
            });
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException("ZooKeeper failed to start in " + directory, e);
        }
    }

    private static void deleteDataDirectory(ZooKeeperServer server, File directory) {
        try {
            server.getZKDatabase().close();
            DirectoryUtils.deleteRecursively(directory);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
