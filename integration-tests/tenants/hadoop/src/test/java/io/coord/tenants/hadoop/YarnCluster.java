package io.coord.tenants.hadoop;

import static io.coord.tenants.support.TenantEnsemble.SESSION_TIMEOUT;

import io.coord.tenants.support.ChildProcess;
import io.coord.tenants.support.TenantEnsemble;
import io.coord.tenants.support.Testbed;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.ha.HAServiceTarget;
import org.apache.hadoop.yarn.client.RMHAServiceTarget;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler;

/** Two ResourceManagers with the embedded elector and the ZooKeeper state store. There are no NodeManagers. */
final class YarnCluster {
    static final String ELECTION_PATH = "/yarn-leader-election";

    private static final String RM_PREFIX = "yarn.resourcemanager.";
    private static final List<String> RM_IDS = List.of("rm0", "rm1");
    private static final List<String> ADDRESS_KEYS =
            List.of("address", "scheduler.address", "admin.address", "resource-tracker.address", "webapp.address");

    private final Testbed testbed;
    private final Map<String, String> settings;
    private final List<ChildProcess> resourceManagers = new ArrayList<>();
    private final List<HAServiceTarget> targets = new ArrayList<>();

    private YarnCluster(Testbed testbed, Map<String, String> settings) {
        this.testbed = testbed;
        this.settings = settings;
    }

    /** Starts the daemons without waiting for them. */
    static YarnCluster start(Testbed testbed, TenantEnsemble ensemble) throws IOException {
        YarnCluster cluster = new YarnCluster(testbed, createSettings(testbed, ensemble));
        for (String id : RM_IDS) {
            cluster.startResourceManager(id);
        }
        return cluster;
    }

    ChildProcess getResourceManager(int index) {
        return resourceManagers.get(index);
    }

    HaPair createHaPair() {
        return new HaPair(testbed, targets);
    }

    YarnApplicationClient connect() throws IOException {
        YarnApplicationClient client = new YarnApplicationClient(toConfiguration(settings));
        testbed.closeAfterTest(client);
        return client;
    }

    private void startResourceManager(String id) throws IOException {
        Map<String, String> managerSettings = new HashMap<>(settings);
        managerSettings.put(RM_PREFIX + "ha.id", id);
        ChildProcess process = new HadoopProcessFactory(
                        testbed, testbed.getOrCreateDirectory("settings-" + id), "yarn-site.xml", managerSettings)
                .createProcess(id, ResourceManager.class);
        process.start();
        resourceManagers.add(process);
        targets.add(new RMHAServiceTarget(toConfiguration(managerSettings)));
    }

    private static YarnConfiguration toConfiguration(Map<String, String> settings) {
        YarnConfiguration configuration = new YarnConfiguration();
        settings.forEach(configuration::set);
        return configuration;
    }

    private static Map<String, String> createSettings(Testbed testbed, TenantEnsemble ensemble) throws IOException {
        Map<String, String> settings = new HashMap<>();
        settings.put("hadoop.tmp.dir", testbed.getOrCreateDirectory("tmp").toString());
        settings.put("hadoop.zk.address", ensemble.getConnectString());
        settings.put("hadoop.zk.timeout-ms", Long.toString(SESSION_TIMEOUT.toMillis()));
        settings.put(RM_PREFIX + "cluster-id", "yarn");
        settings.put(RM_PREFIX + "ha.enabled", "true");
        settings.put(RM_PREFIX + "ha.rm-ids", String.join(",", RM_IDS));
        for (String id : RM_IDS) {
            settings.put(RM_PREFIX + "hostname." + id, Testbed.HOST);
            for (String addressKey : ADDRESS_KEYS) {
                settings.put(RM_PREFIX + addressKey + "." + id, testbed.reserveAddress());
            }
        }
        settings.put(RM_PREFIX + "recovery.enabled", "true");
        settings.put(RM_PREFIX + "store.class", ZKRMStateStore.class.getName());
        // The default scheduler requires a queue configuration file.
        settings.put(RM_PREFIX + "scheduler.class", FifoScheduler.class.getName());
        settings.put("yarn.client.failover-sleep-base-ms", "200");
        settings.put("yarn.client.failover-sleep-max-ms", "1000");
        return settings;
    }
}
