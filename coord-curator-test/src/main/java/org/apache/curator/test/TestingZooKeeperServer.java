package org.apache.curator.test;

import io.coord.server.CoordException;
import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import java.io.Closeable;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;

/** One server, standalone or in a {@link TestingCluster}. */
public class TestingZooKeeperServer implements Closeable {
    private final QuorumConfigBuilder memberList;
    private final InstanceSpec spec;
    private final CoordEnsemble ensemble;
    private final EnsembleMember member;
    private final boolean ownsEnsemble;
    private boolean everStarted;
    private boolean closed;

    /** Creates the server of the first spec in {@code memberList}, without starting it. */
    public TestingZooKeeperServer(QuorumConfigBuilder memberList) {
        this(memberList, 0);
    }

    /** Creates the server of the spec at {@code index}, without starting it. */
    public TestingZooKeeperServer(QuorumConfigBuilder memberList, int index) {
        this(
                memberList,
                memberList.getInstanceSpec(index),
                buildEnsemble(Map.of(memberList.getInstanceSpec(index), memberList)),
                true);
    }

    TestingZooKeeperServer(
            QuorumConfigBuilder memberList, InstanceSpec spec, CoordEnsemble ensemble, boolean ownsEnsemble) {
        this.memberList = memberList;
        this.spec = spec;
        this.ensemble = ensemble;
        this.ownsEnsemble = ownsEnsemble;
        member = ensemble.member(memberList.getMemberId(spec));
    }

    static CoordEnsemble buildEnsemble(Map<InstanceSpec, QuorumConfigBuilder> memberListsBySpec) {
        CoordEnsemble.Builder builder = CoordEnsemble.builder().systemProperties(System::getProperties);
        memberListsBySpec.forEach(
                (spec, memberList) -> builder.member(memberList.getMemberId(spec), memberList.buildSettings(spec)));
        return builder.build();
    }

    /** Returns the ensemble that this server belongs to, for coord's faults. */
    public CoordEnsemble ensemble() {
        return ensemble;
    }

    /** Returns this server as a member of {@link #ensemble}. */
    public EnsembleMember member() {
        return member;
    }

    /** Returns this server's spec. */
    public InstanceSpec getInstanceSpec() {
        return spec;
    }

    /** Returns the specs of all servers in this server's member list. */
    public Collection<InstanceSpec> getInstanceSpecs() {
        return memberList.getInstanceSpecs();
    }

    /** Returns the client port, even if the spec leaves it to the server. */
    public int getLocalPort() {
        return member.clientPort();
    }

    /** Starts the server, unless it was started before. A standalone server is ready on return. */
    public synchronized void start() throws Exception {
        if (!everStarted && !closed) {
            restart();
        }
    }

    /** Starts the server again on its port and its data, after stopping it if necessary. */
    public synchronized void restart() throws Exception {
        if (closed) {
            throw new IllegalStateException("cannot restart " + spec + ": it is closed");
        }
        everStarted = true;
        try {
            // Tests enable reconfig through this static field of ZooKeeper's, as well as through a custom property.
            if (memberList.size() > 1 && QuorumPeerConfig.isReconfigEnabled()) {
                member.set("reconfigEnabled", "true");
            }
            member.restart();
            if (memberList.size() == 1) {
                ensemble.awaitReady();
            }
        } catch (CoordException e) {
            throw new FailedServerStartException(e);
        }
    }

    /** Stops the server, and keeps its data. */
    public void stop() throws IOException {
        member.stop();
    }

    /** Stops the server like {@link #stop}, as curator-test does. For a power failure, call {@code member().kill()}. */
    public void kill() {
        member.stop();
    }

    /** Stops the server for good, and deletes its directory if the spec says so. */
    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        if (!ownsEnsemble || !spec.deleteDataDirectoryOnClose()) {
            member.stop();
        }
        if (ownsEnsemble) {
            ensemble.close();
        }
        if (spec.deleteDataDirectoryOnClose()) {
            DirectoryUtils.deleteRecursively(spec.getDataDirectory());
        }
    }
}
