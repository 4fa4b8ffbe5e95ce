package io.coord.testkit.membership;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.server.CoordServer;
import io.coord.server.CoordServerBuilder;
import io.coord.testkit.ReservedPorts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Loopback servers whose static member lists are supplied by the test, as an operator would configure them. */
final class StaticConfigCluster implements AutoCloseable {
    static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final Path directory;
    private final String host;
    private final ReservedPorts ports = new ReservedPorts();
    private final Map<Integer, String> peerAddresses = new HashMap<>();
    private final Map<Integer, String> clientAddresses = new HashMap<>();
    private final Map<Integer, CoordServer> servers = new HashMap<>();
    private boolean reconfigEnabled;

    StaticConfigCluster(Path directory, String host) {
        this.directory = directory;
        this.host = host;
    }

    /** Sets {@code reconfigEnabled}, effective at each member's next start. */
    void setReconfigEnabled(boolean enabled) {
        reconfigEnabled = enabled;
    }

    /** Assigns new peer and client ports to member {@code id}. Only member lists built afterwards contain them. */
    void assignNewPorts(int id) throws IOException {
        peerAddresses.put(id, host + ":" + ports.reservePort() + ":" + ports.reservePort());
        clientAddresses.put(id, host + ":" + ports.reservePort());
    }

    String getMemberAddress(int id) throws IOException {
        if (!peerAddresses.containsKey(id)) {
            assignNewPorts(id);
        }
        return peerAddresses.get(id) + ":participant;" + clientAddresses.get(id);
    }

    SortedMap<Integer, String> buildMemberList(int... ids) throws IOException {
        SortedMap<Integer, String> memberList = new TreeMap<>();
        for (int id : ids) {
            memberList.put(id, getMemberAddress(id));
        }
        return memberList;
    }

    String getConnectString(int... ids) {
        return Arrays.stream(ids).mapToObj(clientAddresses::get).collect(Collectors.joining(","));
    }

    CoordServerBuilder newServerBuilder(int id) {
        return CoordServer.builder()
                .id(id)
                .dataDir(directory.resolve("member-" + id))
                .reconfigEnabled(reconfigEnabled)
                .skipAcl(true);
    }

    /** Starts member {@code id} with {@code memberList}, stopping it first if it is running. */
    CoordServer startMember(int id, Map<Integer, String> memberList) {
        stopMember(id);
        CoordServerBuilder builder = newServerBuilder(id);
        memberList.forEach(builder::member);
        servers.put(id, builder.start());
        return getServer(id);
    }

    void startAll(Map<Integer, String> memberList) {
        memberList.keySet().forEach(id -> startMember(id, memberList));
        memberList.keySet().forEach(id -> getServer(id).awaitReady(TIMEOUT));
    }

    void restartSequentially(Map<Integer, String> memberList, int... ids) {
        Arrays.stream(ids).forEach(id -> startMember(id, memberList).awaitReady(TIMEOUT));
    }

    /** Waits until every member in {@code memberList} is ready and reports that list as its membership. */
    void awaitMembership(Map<Integer, String> memberList) {
        for (int id : memberList.keySet()) {
            awaitWithTimeout()
                    .untilAsserted(() -> assertThat(getServer(id).members()).isEqualTo(memberList));
            getServer(id).awaitReady(TIMEOUT);
        }
    }

    CoordServer getServer(int id) {
        return servers.get(id);
    }

    void stopMember(int id) {
        Optional.ofNullable(servers.remove(id)).ifPresent(CoordServer::close);
    }

    void stopAll() {
        List.copyOf(servers.keySet()).forEach(this::stopMember);
    }

    @Override
    public void close() throws IOException {
        stopAll();
        ports.close();
    }
}
