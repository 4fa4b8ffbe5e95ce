package io.coord.tenants.hbase;

import static io.coord.tenants.support.TenantEnsemble.SESSION_TIMEOUT;
import static io.coord.tenants.support.Testbed.HOST;

import io.coord.tenants.support.ChildProcess;
import io.coord.tenants.support.JavaCommandBuilder;
import io.coord.tenants.support.TenantEnsemble;
import io.coord.tenants.support.Testbed;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.master.HMaster;
import org.apache.hadoop.hbase.regionserver.HRegionServer;

/** Two masters and two region servers that share a local directory. */
final class HBaseCluster {
    static final String ROOT = "/hbase";

    private final Testbed testbed;
    private final Configuration siteConfig;
    private final Map<Integer, ChildProcess> daemonsByPort = new HashMap<>();

    private HBaseCluster(Testbed testbed, Configuration siteConfig) {
        this.testbed = testbed;
        this.siteConfig = siteConfig;
    }

    /** Starts all four daemons and waits until they have registered. The active master may still be initializing. */
    static HBaseCluster start(Testbed testbed, TenantEnsemble ensemble) throws IOException {
        HBaseCluster cluster = new HBaseCluster(testbed, createSiteConfig(testbed, ensemble));
        for (int id = 1; id <= 2; id++) {
            cluster.startDaemon("master-" + id, HMaster.class, "hbase.master.port");
            cluster.startDaemon("regionserver-" + id, HRegionServer.class, "hbase.regionserver.port");
        }
        testbed.awaitCondition("there are two region servers and a backup master")
                .until(() ->
                        ensemble.getZnodeReader().readChildren(ROOT + "/rs").size() == 2
                                && ensemble.getZnodeReader()
                                                .readChildren(ROOT + "/backup-masters")
                                                .size()
                                        == 1);
        return cluster;
    }

    ChildProcess getDaemon(ServerName name) {
        return daemonsByPort.get(name.getPort());
    }

    /** Returns a client that locates the master and the catalog through the ensemble. */
    Connection connect() throws IOException {
        Connection connection = ConnectionFactory.createConnection(HBaseConfiguration.create(siteConfig));
        testbed.closeAfterTest(connection);
        return connection;
    }

    private void startDaemon(String name, Class<?> mainClass, String portSetting) throws IOException {
        int port = testbed.reservePort();
        Configuration daemonConfig = new Configuration(siteConfig);
        daemonConfig.setInt(portSetting, port);
        Path directory = testbed.getOrCreateDirectory(name);
        daemonConfig.set("hbase.tmp.dir", directory.resolve("tmp").toString());
        try (OutputStream out = Files.newOutputStream(directory.resolve("hbase-site.xml"))) {
            daemonConfig.writeXml(out);
        }
        JavaCommandBuilder commandBuilder = JavaCommandBuilder.forDistribution("hbase")
                .setJavaHome(getJavaHome())
                .addConfigDirectory(directory);
        ChildProcess daemon = testbed.createProcess(name, commandBuilder.buildCommand(mainClass.getName(), "start"));
        daemon.start();
        daemonsByPort.put(port, daemon);
    }

    /** Returns the JDK of the daemons. HBase's Hadoop 2 calls Subject.getSubject, which throws on Java 24 and later. */
    private static Path getJavaHome() {
        String javaHome = System.getProperty("tenants.hbase.javaHome");
        if (javaHome == null) {
            throw new AssertionError(
                    "HBase cannot run on Java 25. Install JDK 17, and set -Dtenants.hbase.javaHome=DIRECTORY");
        }
        return Path.of(javaHome).toAbsolutePath();
    }

    private static Configuration createSiteConfig(Testbed testbed, TenantEnsemble ensemble) throws IOException {
        Configuration siteConfig = new Configuration(/* loadDefaults= */ false);
        siteConfig.setBoolean("hbase.cluster.distributed", true);
        siteConfig.set("hbase.zookeeper.quorum", ensemble.getConnectString());
        siteConfig.setLong("zookeeper.session.timeout", SESSION_TIMEOUT.toMillis());

        siteConfig.set(
                "hbase.rootdir", testbed.getOrCreateDirectory("root").toUri().toString());
        // These two settings allow a local directory instead of HDFS.
        siteConfig.setBoolean("hbase.unsafe.stream.capability.enforce", false);
        siteConfig.set("hbase.wal.provider", "filesystem");

        siteConfig.set("hbase.master.hostname", "localhost");
        siteConfig.set("hbase.master.ipc.address", HOST);
        siteConfig.setInt("hbase.master.info.port", -1);
        siteConfig.set("hbase.unsafe.regionserver.hostname", "localhost");
        siteConfig.set("hbase.regionserver.ipc.address", HOST);
        siteConfig.setInt("hbase.regionserver.info.port", -1);

        // Many retries with a short pause let a client detect a completed failover quickly.
        siteConfig.setInt("hbase.client.pause", 10);
        siteConfig.setInt("hbase.client.retries.number", 60);
        return siteConfig;
    }
}
