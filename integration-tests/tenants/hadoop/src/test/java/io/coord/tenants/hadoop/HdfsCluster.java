package io.coord.tenants.hadoop;

import static io.coord.tenants.support.TenantEnsemble.SESSION_TIMEOUT;

import io.coord.tenants.support.ChildProcess;
import io.coord.tenants.support.TenantEnsemble;
import io.coord.tenants.support.Testbed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider;
import org.apache.hadoop.hdfs.tools.DFSZKFailoverController;
import org.apache.hadoop.hdfs.tools.NNHAServiceTarget;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;

/**
 * Two NameNodes with a shared edits directory, each with its ZKFC. The tests create only directories, so need no
 * DataNodes.
 */
final class HdfsCluster {
    static final String ELECTION_PATH = "/hadoop-ha/hdfs";
    static final String CREDENTIALS = "zkfc:secret";

    private final Testbed testbed;
    private final Map<String, String> settings;
    private final Configuration clientConfig = new HdfsConfiguration();
    private final List<ChildProcess> nameNodes = new ArrayList<>();
    private final List<ChildProcess> zkfcs = new ArrayList<>();

    private HdfsCluster(Testbed testbed, Map<String, String> settings) {
        this.testbed = testbed;
        this.settings = settings;
        settings.forEach(clientConfig::set);
    }

    /** Formats the file system and the election's znode, and starts the daemons without waiting for them. */
    static HdfsCluster start(Testbed testbed, TenantEnsemble ensemble) throws Exception {
        HdfsCluster cluster = new HdfsCluster(testbed, createSettings(testbed, ensemble));
        List<HadoopProcessFactory> factories =
                List.of(cluster.createProcessFactory(0), cluster.createProcessFactory(1));
        factories
                .getFirst()
                .createProcess("format", NameNode.class, "-format", "-force")
                .runToCompletion();
        FileUtils.copyDirectory(
                testbed.getOrCreateDirectory("names-0").toFile(),
                testbed.getOrCreateDirectory("names-1").toFile());
        factories
                .getFirst()
                .createProcess("format-zk", DFSZKFailoverController.class, "-formatZK")
                .runToCompletion();
        for (int id = 0; id < factories.size(); id++) {
            cluster.nameNodes.add(factories.get(id).createProcess("namenode-" + id, NameNode.class));
            cluster.zkfcs.add(factories.get(id).createProcess("zkfc-" + id, DFSZKFailoverController.class));
            cluster.getNameNode(id).start();
            cluster.getZkfc(id).start();
        }
        return cluster;
    }

    ChildProcess getNameNode(int id) {
        return nameNodes.get(id);
    }

    ChildProcess getZkfc(int id) {
        return zkfcs.get(id);
    }

    HaPair createHaPair() {
        return new HaPair(
                testbed,
                List.of(
                        new NNHAServiceTarget(clientConfig, "hdfs", "nn0"),
                        new NNHAServiceTarget(clientConfig, "hdfs", "nn1")));
    }

    /** Returns a client that fails over to the active NameNode automatically. */
    FileSystem connect() throws IOException {
        FileSystem fileSystem = FileSystem.newInstance(clientConfig);
        testbed.closeAfterTest(fileSystem);
        return fileSystem;
    }

    private HadoopProcessFactory createProcessFactory(int id) throws IOException {
        Map<String, String> nameNodeSettings = new HashMap<>(settings);
        nameNodeSettings.put("dfs.ha.namenode.id", "nn" + id);
        nameNodeSettings.put(
                "dfs.namenode.name.dir",
                testbed.getOrCreateDirectory("names-" + id).toUri().toString());
        Path directory = testbed.getOrCreateDirectory("settings-" + id);
        // The NameNode requires its webapps directory, which is in no jar.
        Files.createDirectories(directory.resolve("webapps/hdfs"));
        return new HadoopProcessFactory(testbed, directory, "hdfs-site.xml", nameNodeSettings);
    }

    private static Map<String, String> createSettings(Testbed testbed, TenantEnsemble ensemble)
            throws IOException, NoSuchAlgorithmException {
        Map<String, String> settings = new HashMap<>();
        settings.put("fs.defaultFS", "hdfs://hdfs");
        settings.put("hadoop.tmp.dir", testbed.getOrCreateDirectory("tmp").toString());
        settings.put("dfs.nameservices", "hdfs");
        settings.put("dfs.ha.namenodes.hdfs", "nn0,nn1");
        for (String nameNode : List.of("hdfs.nn0", "hdfs.nn1")) {
            settings.put("dfs.namenode.rpc-address." + nameNode, testbed.reserveAddress());
            settings.put("dfs.namenode.http-address." + nameNode, testbed.reserveAddress());
            settings.put("dfs.ha.zkfc.port." + nameNode, Integer.toString(testbed.reservePort()));
        }
        settings.put(
                "dfs.namenode.shared.edits.dir",
                testbed.getOrCreateDirectory("edits").toUri().toString());
        settings.put("dfs.client.failover.proxy.provider.hdfs", ConfiguredFailoverProxyProvider.class.getName());
        settings.put("dfs.ha.automatic-failover.enabled", "true");
        // A ZKFC first asks the old NameNode to step down. Here that fails only if it was killed, so fencing is a
        // no-op.
        settings.put("dfs.ha.fencing.methods", "shell(true)");
        settings.put("ha.zookeeper.quorum", ensemble.getConnectString());
        settings.put("ha.zookeeper.session-timeout.ms", Long.toString(SESSION_TIMEOUT.toMillis()));
        settings.put("ha.zookeeper.auth", "digest:" + CREDENTIALS);
        settings.put(
                "ha.zookeeper.acl", "digest:" + DigestAuthenticationProvider.generateDigest(CREDENTIALS) + ":rwcda");
        return settings;
    }
}
