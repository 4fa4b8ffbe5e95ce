package org.apache.curator.test;

import io.coord.testkit.CoordEnsemble;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.zookeeper.ZooKeeper;

/** An ensemble in this JVM. No constructor starts it. */
public class TestingCluster implements Closeable {
    private final CoordEnsemble ensemble;
    private final List<TestingZooKeeperServer> servers = new ArrayList<>();

    /** Creates a cluster of {@code instanceCount} servers with default specs. */
    public TestingCluster(int instanceCount) {
        this(makeSpecs(instanceCount));
    }

    /** Creates a cluster of {@code specs}. */
    public TestingCluster(InstanceSpec... specs) {
        this(List.of(specs));
    }

    /** Creates a cluster of {@code specs}. */
    public TestingCluster(Collection<InstanceSpec> specs) {
        this(shareMemberList(specs));
    }

    /** Creates a server for each key of {@code memberListsBySpec}, with the value as its member list. */
    public TestingCluster(Map<InstanceSpec, Collection<InstanceSpec>> memberListsBySpec) {
        Map<InstanceSpec, QuorumConfigBuilder> memberLists = new LinkedHashMap<>();
        memberListsBySpec.forEach((spec, members) -> {
            if (!members.contains(spec)) {
                throw new IllegalStateException(spec + " is not in its own member list " + members);
            }
            memberLists.put(spec, new QuorumConfigBuilder(members));
        });
        ensemble = TestingZooKeeperServer.buildEnsemble(memberLists);
        memberLists.forEach(
                (spec, memberList) -> servers.add(new TestingZooKeeperServer(memberList, spec, ensemble, false)));
    }

    /** Returns {@code instanceCount} new specs with the ids from 1, each with all of them as its member list. */
    public static Map<InstanceSpec, Collection<InstanceSpec>> makeSpecs(int instanceCount) {
        return makeSpecs(instanceCount, true);
    }

    /** Returns new specs like {@link #makeSpecs(int)}. Unless {@code resetServerIds}, their ids follow the last generated one. */
    public static Map<InstanceSpec, Collection<InstanceSpec>> makeSpecs(int instanceCount, boolean resetServerIds) {
        // Tests that run in parallel must not reset the ids of each other's clusters.
        synchronized (TestingCluster.class) {
            if (resetServerIds) {
                InstanceSpec.reset();
            }
            // EnsembleTracker orders a connect string by quorum address. With ascending quorum ports it equals
            // getConnectString(), so a test that waits for a changed connect string is not woken by the initial one.
            return shareMemberList(IntStream.generate(InstanceSpec::getRandomPort)
                    .distinct()
                    .limit(instanceCount)
                    .sorted()
                    .mapToObj(quorumPort -> new InstanceSpec(null, -1, -1, quorumPort, true, -1))
                    .toList());
        }
    }

    /** Returns these servers as an ensemble, for coord's faults. A member's id is the server id of its spec. */
    public CoordEnsemble ensemble() {
        return ensemble;
    }

    /** Returns a new list of the servers' specs. */
    public Collection<InstanceSpec> getInstances() {
        return servers.stream()
                .map(TestingZooKeeperServer::getInstanceSpec)
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** Returns a new list of the servers. */
    public List<TestingZooKeeperServer> getServers() {
        return new ArrayList<>(servers);
    }

    /** Returns the connect string that lists every server. */
    public String getConnectString() {
        return servers.stream()
                .map(server -> server.getInstanceSpec().getHostname() + ":" + server.getLocalPort())
                .collect(Collectors.joining(","));
    }

    /** Starts the servers that were never started. It waits for a quorum, unless the cluster depends on other servers. */
    public void start() throws Exception {
        for (TestingZooKeeperServer server : servers) {
            server.start();
        }
        Collection<InstanceSpec> instances = getInstances();
        if (servers.stream()
                .allMatch(server -> server.member().isRunning()
                        && Set.copyOf(instances).equals(Set.copyOf(server.getInstanceSpecs())))) {
            ensemble.awaitReady();
        }
    }

    /** Stops every server, and keeps its data. */
    public void stop() throws IOException {
        for (TestingZooKeeperServer server : servers) {
            server.stop();
        }
    }

    /** Stops the server of {@code instance}. Returns false if the cluster has none. */
    public boolean killServer(InstanceSpec instance) throws Exception {
        Optional<TestingZooKeeperServer> server = findServer(instance);
        server.ifPresent(TestingZooKeeperServer::kill);
        return server.isPresent();
    }

    /** Restarts the server of {@code instance}. Returns false if the cluster has none. */
    public boolean restartServer(InstanceSpec instance) throws Exception {
        Optional<TestingZooKeeperServer> server = findServer(instance);
        if (server.isPresent()) {
            server.get().restart();
        }
        return server.isPresent();
    }

    /** Returns the spec of the server to which {@code client} is connected, or null. */
    public InstanceSpec findConnectionInstance(ZooKeeper client) throws Exception {
        Object address = ClientInternals.callMethod(client, "testableRemoteSocketAddress");
        return servers.stream()
                .filter(server -> address instanceof InetSocketAddress socketAddress
                        && socketAddress.getPort() == server.getLocalPort())
                .map(TestingZooKeeperServer::getInstanceSpec)
                .findAny()
                .orElse(null);
    }

    /** Stops every server for good, and deletes the directories whose specs say so. */
    @Override
    public void close() throws IOException {
        ensemble.close();
        for (TestingZooKeeperServer server : servers) {
            server.close();
        }
    }

    private Optional<TestingZooKeeperServer> findServer(InstanceSpec instance) {
        return servers.stream()
                .filter(server -> server.getInstanceSpec().equals(instance))
                .findAny();
    }

    private static Map<InstanceSpec, Collection<InstanceSpec>> shareMemberList(Collection<InstanceSpec> specs) {
        Map<InstanceSpec, Collection<InstanceSpec>> memberLists = new LinkedHashMap<>();
        specs.forEach(spec -> memberLists.put(spec, specs));
        return memberLists;
    }
}
