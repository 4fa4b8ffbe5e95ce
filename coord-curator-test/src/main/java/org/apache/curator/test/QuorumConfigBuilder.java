package org.apache.curator.test;

import java.io.Closeable;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.curator.test.compatibility.Timing2;

/** The member list of a {@link TestingZooKeeperServer}. A single spec means a standalone server. */
public class QuorumConfigBuilder implements Closeable {
    private final List<InstanceSpec> specs;

    /** Creates a list of {@code specs}, or of one new spec if there are none. */
    public QuorumConfigBuilder(Collection<InstanceSpec> specs) {
        this.specs = specs.isEmpty() ? List.of(InstanceSpec.newInstanceSpec()) : List.copyOf(specs);
    }

    /** Creates a list of {@code specs}, or of one new spec if there are none. */
    public QuorumConfigBuilder(InstanceSpec... specs) {
        this(List.of(specs));
    }

    /** Returns the spec at {@code index}. */
    public InstanceSpec getInstanceSpec(int index) {
        return specs.get(index);
    }

    /** Returns all specs. */
    public List<InstanceSpec> getInstanceSpecs() {
        return specs;
    }

    /** Returns the number of specs. */
    public int size() {
        return specs.size();
    }

    /** Returns the zoo.cfg of the server at {@code index}, with the defaults of curator-test. */
    public Properties buildConfigProperties(int index) {
        Properties properties = new Properties();
        properties.putAll(buildSettings(specs.get(index)));
        return properties;
    }

    @Override
    public void close() {}

    /** Returns the id of the server of {@code spec}. A standalone server's data must open under any later spec. */
    int getMemberId(InstanceSpec spec) {
        return specs.size() == 1 ? 1 : spec.getServerId();
    }

    Map<String, String> buildSettings(InstanceSpec spec) {
        String tickTime = Integer.toString(spec.getTickTime() < 0 ? new Timing2().tickTime() : spec.getTickTime());
        Map<String, String> settings = new HashMap<>();
        settings.put("dataDir", spec.getDataDirectory().getAbsolutePath());
        settings.put("clientPortAddress", spec.getHostname());
        settings.put("clientPort", Integer.toString(spec.getPort()));
        settings.put("tickTime", tickTime);
        settings.put("minSessionTimeout", tickTime);
        if (spec.getMaxClientCnxns() >= 0) {
            settings.put("maxClientCnxns", Integer.toString(spec.getMaxClientCnxns()));
        }
        if (specs.size() > 1) {
            // A test may start only a majority of a new cluster.
            settings.put("coord.bootstrapWithMajority", "true");
            for (InstanceSpec peer : specs) {
                settings.put(
                        "server." + peer.getServerId(),
                        peer.getHostname() + ":" + peer.getQuorumPort() + ":" + peer.getElectionPort() + ";"
                                + peer.getConnectString());
            }
        }
        spec.getCustomProperties().forEach((key, value) -> settings.put(key, String.valueOf(value)));
        settings.put("admin.enableServer", "false");
        settings.put("4lw.commands.whitelist", "*");
        return settings;
    }
}
