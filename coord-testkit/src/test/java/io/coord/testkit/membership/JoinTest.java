package io.coord.testkit.membership;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.CoordServer;
import io.coord.server.CoordServerBuilder;
import io.coord.server.ServerStatus;
import io.coord.server.client.CoordClient;
import io.coord.testkit.ReservedPorts;
import io.coord.testkit.fixture.ServerLogCapture;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Members that know only their own address and some seeds. */
@Timeout(120)
class JoinTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final String SECRET = "a secret that every member has";

    private final ReservedPorts ports = new ReservedPorts();
    private final List<String> addresses = new ArrayList<>();
    private final Map<Integer, CoordServer> servers = new TreeMap<>();
    private final ServerLogCapture logs = new ServerLogCapture();

    @TempDir
    private Path directory;

    @BeforeEach
    void reservePorts() throws IOException {
        for (int id = 0; id < 6; id++) {
            addresses.add("127.0.0.1:" + ports.reservePort());
        }
    }

    @AfterEach
    void stopServers() throws IOException {
        servers.values().parallelStream().forEach(CoordServer::close);
        ports.close();
        logs.close();
    }

    @Test
    void membersJoinConcurrentlyAndSurplusVotersLeaveOnClose() throws Exception {
        IntStream.of(4, 3, 2, 1, 0).forEach(this::startMember);
        for (CoordServer server : servers.values()) {
            server.awaitReady(TIMEOUT);
            assertThat(server.status().voters()).containsKey(server.status().id());
        }
        awaitWithTimeout()
                .until(() -> servers.values().stream()
                        .allMatch(server -> server.status().toleratedFailures() == 2));
        servers.get(4).openClient().put("/node", new byte[1]);

        Stream.of(servers.get(2), servers.get(3), servers.get(4))
                .map(server -> CompletableFuture.runAsync(server::close, Thread::startVirtualThread))
                .toList()
                .forEach(CompletableFuture::join);

        CoordClient client = servers.get(0).openClient();
        client.sync();
        assertThat(servers.get(0).members()).hasSize(3).containsKeys(0, 1);
        client.put("/node", new byte[2]);

        IntStream.of(2, 3, 4).forEach(this::startMember);
        for (CoordServer server : servers.values()) {
            assertThat(server.openClient(TIMEOUT).getData("/node").orElseThrow().data())
                    .hasSize(2);
        }
        awaitWithTimeout().until(() -> servers.get(0).status().toleratedFailures() == 2);
    }

    @Test
    void wipedFirstSeedRejoinsInsteadOfFoundingAndMembersLeaveDownToOne() throws Exception {
        IntStream.of(0, 1, 2).forEach(this::startMember);
        servers.values().forEach(server -> server.awaitReady(TIMEOUT));
        servers.get(0).openClient().put("/node", new byte[1]);
        servers.get(0).close();
        assertThat(servers.get(1).members()).containsOnlyKeys(0, 1, 2);

        // With no other seed, it learns of the ensemble only from the members' attempts to reach it.
        try (CoordServer isolated = createBuilder(0)
                .dataDir(directory.resolve("empty"))
                .join(addresses.getFirst())
                .start()) {
            logs.awaitLine("other members know this one");
            assertThat(isolated.status().ready()).isFalse();
        }
        servers.put(0, createBuilder(0).dataDir(directory.resolve("empty")).start());

        assertThat(servers.get(0).openClient(TIMEOUT).getData("/node")).isPresent();
        servers.get(1).leave(TIMEOUT);
        servers.get(2).leave(TIMEOUT);
        servers.get(2).leave(TIMEOUT);
        CoordClient lastClient = servers.get(0).openClient();
        lastClient.sync();
        assertThatThrownBy(() -> servers.get(0).leave(TIMEOUT)).hasMessageContaining("needs a voter");
        assertThat(lastClient.put("/node", new byte[2]).dataLength()).isEqualTo(2);
    }

    @Test
    void seedAdmitsOnlyMembersWithThePeerCredentialsAndAFreeId() throws Exception {
        servers.put(
                0,
                createBuilder(0)
                        .set("coord.join", "")
                        .standaloneEnabled(false)
                        .reconfigEnabled(true)
                        .start());
        servers.put(
                1,
                createBuilder(1).peerSecret("another secret of the same length").start());
        servers.put(
                2,
                createBuilder(0, addresses.get(2))
                        .dataDir(directory.resolve("duplicate"))
                        .start());
        servers.put(3, createBuilder(3, addresses.get(3) + ":observer").start());

        servers.get(3).awaitReady(TIMEOUT);
        logs.awaitLine("rejected a connection", "shared secret does not match");
        logs.awaitLine("cannot join", "the id 0 belongs to the member at " + addresses.getFirst());
        assertThat(servers.get(0).members()).containsOnlyKeys(0, 3);
        assertThat(servers.get(3).status().role()).isEqualTo(ServerStatus.Role.OBSERVING);
        assertThatThrownBy(() -> servers.get(1).awaitReady(Duration.ZERO))
                .hasMessageContaining("no seed has admitted it yet");
    }

    @Test
    void seedWithoutCredentialsAdmitsNobody() {
        servers.put(
                0,
                CoordServer.builder()
                        .id(0)
                        .member(0, addresses.getFirst())
                        .standaloneEnabled(false)
                        .reconfigEnabled(true)
                        .dataDir(directory.resolve("0"))
                        .start());
        startMember(1);

        logs.awaitLine("Member 0", "rejected a connection");
        assertThat(servers.get(0).members()).containsOnlyKeys(0);
    }

    @Test
    void invalidJoinSettingsNameTheirCause() {
        assertThatThrownBy(
                        CoordServer.builder().id(1).member(1, "a:1").join("b").dataDir(directory)::start)
                .hasMessageContaining("requires peer credentials");
        assertThatThrownBy(createBuilder(1).member(2, "b:1")::start).hasMessageContaining("requires one server.N line");
        assertThatThrownBy(createBuilder(1, "0.0.0.0:1")::start).hasMessageContaining("not a wildcard");
        assertThatThrownBy(createBuilder(1).reconfigEnabled(false)::start)
                .hasMessageContaining("requires reconfigEnabled=true");
        assertThatThrownBy(() -> createBuilder(1).join("a:b")).hasMessageContaining("coord.join");
    }

    private void startMember(int id) {
        servers.put(id, createBuilder(id).start());
    }

    private CoordServerBuilder createBuilder(int id) {
        return createBuilder(id, addresses.get(id));
    }

    private CoordServerBuilder createBuilder(int id, String address) {
        return CoordServer.builder()
                .id(id)
                .member(id, address)
                .join(addresses.get(0), addresses.get(1), addresses.get(2))
                .peerSecret(SECRET)
                .forceSync(false)
                .dataDir(directory.resolve(Integer.toString(id)));
    }
}
