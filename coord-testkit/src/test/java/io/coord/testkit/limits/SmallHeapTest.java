package io.coord.testkit.limits;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.UnixOperatingSystemMXBean;
import io.coord.testkit.fixture.FourLetterCommandClient;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.process.ProcessEnsemble;
import io.coord.testkit.process.ServerProcess;
import io.coord.testkit.wire.JuteRecords;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Overloads a server process that has a 256 MB heap and the default limits. A probe client must be served throughout
 * each test, and again after the process is killed and restarted.
 */
class SmallHeapTest {
    private static ProcessEnsemble ensemble;
    private static ServerProcess server;

    private final List<WireClient> clients = new ArrayList<>();
    private BackgroundProbeClient probeClient;
    private int outputOffset;

    @BeforeAll
    static void startServer(@TempDir Path directory) throws IOException {
        // Disable maxClientCnxns, because all clients connect from the same address.
        ensemble = new ProcessEnsemble(directory, 1, "maxClientCnxns=0\ncoord.snapshotLogBytes=16MiB");
        ensemble.startAll();
        server = ensemble.getMembers().get(0);
    }

    @AfterAll
    static void stopServer() throws IOException {
        ensemble.close();
    }

    @BeforeEach
    void startProbeClient() throws Exception {
        outputOffset = server.readOutput().length();
        probeClient = new BackgroundProbeClient(server.getAddress());
    }

    @AfterEach
    void assertProbeClientIsServedBeforeAndAfterRestart() throws Exception {
        try {
            probeClient.close();
        } finally {
            server.kill();
            clients.forEach(WireClient::close);
            ensemble.startAll();
        }
        new BackgroundProbeClient(server.getAddress()).close();
        assertThat(readOutputSinceTestStart()).doesNotContain(" ERROR ", "OutOfMemoryError");
    }

    @Test
    void lengthPrefixAllocatesNothingAndPartialFramesAreBoundedByMaxQueuedBytes() throws Exception {
        for (int i = 0; i < 400; i++) {
            connectClient().sendRaw(BulkRequests.newPartialFrame(0));
        }
        probeClient.awaitProgress();
        assertThat(readOutputSinceTestStart()).doesNotContain("Closed the connection");

        byte[] partialBody = new byte[900_000];
        clients.forEach(client -> client.sendRaw(partialBody));

        awaitWithTimeout().until(() -> fetchConnectionCount() < 100);
        assertThat(readOutputSinceTestStart()).contains("coord.maxQueuedBytes");
    }

    @Test
    void partialFramesOfTenThousandConnectionsAreBoundedByMaxQueuedBytes() throws Exception {
        assumeTrue(ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean system
                && system.getMaxFileDescriptorCount() > 11_000);
        byte[] partialFrame = BulkRequests.newPartialFrame(30_000);
        for (int round = 0; round < 20; round++) {
            List<WireClient> batch =
                    Stream.generate(this::openSocket).limit(500).toList();
            batch.forEach(client -> client.sendFrame(JuteRecords.encode(BulkRequests.newConnectRequest())));
            batch.forEach(client -> assertThat(client.readHandshake()).isPresent());
        }
        assertThat(fetchConnectionCount()).isGreaterThan(10_000);

        clients.forEach(client -> client.sendRaw(partialFrame));

        awaitWithTimeout().until(() -> fetchConnectionCount() < (64 << 20) / partialFrame.length);
        assertThat(readOutputSinceTestStart()).contains("coord.maxQueuedBytes");
    }

    @Test
    void unreadRepliesForChangingLargeNodeAffectNoOtherClient() throws Exception {
        WireClient writer = connectClient();
        writer.call(WireRequest.create("/changing", BulkRequests.MEGABYTE_DATA, CreateMode.EPHEMERAL))
                .requireOk();
        WireRequest read = WireRequest.getData("/changing", false);
        WireClient nonReadingClient = connectClient();
        WireClient nonReadingWriter = connectClient();
        for (int i = 0; i < 30; i++) {
            nonReadingClient.send(BulkRequests.repeatRequest(20, read));
            writer.call(WireRequest.setData("/changing", BulkRequests.MEGABYTE_DATA, -1))
                    .requireOk();
        }
        WireRequest write = WireRequest.setData("/", null, -1);
        nonReadingWriter.send(IntStream.range(0, 1000)
                .mapToObj(i -> i % 2 == 0 ? write : read)
                .toArray(WireRequest[]::new));

        probeClient.awaitProgress();
        assertThat(writer.call(read).requireOk().body().length).isGreaterThan(BulkRequests.MEGABYTE_DATA.length);
    }

    @Test
    void rejectsMultiReadOf500MegabytesAndServes50Megabytes() {
        WireClient client = connectClient();
        client.call(WireRequest.create("/large", BulkRequests.MEGABYTE_DATA, CreateMode.EPHEMERAL))
                .requireOk();
        WireRequest read = WireRequest.getData("/large", false);

        assertThat(client.call(WireRequest.multiRead(BulkRequests.repeatRequest(500, read)))
                        .code())
                .isEqualTo(Code.MARSHALLINGERROR);
        assertThat(client.call(WireRequest.multiRead(BulkRequests.repeatRequest(50, read)))
                        .requireOk()
                        .body()
                        .length)
                .isGreaterThan(50_000_000);
    }

    @Test
    void rejectsWatchesBeforeHeapIsExhausted() {
        int watchCount = 0;
        for (int i = 0; i < 3; i++) {
            WireClient client = connectClient();
            for (Code lastCode = Code.NONODE; lastCode == Code.NONODE; ) {
                client.send(IntStream.range(watchCount, watchCount + 1000)
                        .mapToObj(index -> WireRequest.exists("/" + index, true))
                        .toArray(WireRequest[]::new));
                for (int replyCount = 0; replyCount < 1000; replyCount++) {
                    lastCode = client.readReply().code();
                }
                assertThat(lastCode).isIn(Code.NONODE, Code.QUOTAEXCEEDED);
                watchCount += 1000;
            }
        }
        assertThat(watchCount).isGreaterThan(400_000);
    }

    @Test
    void rejectsCreatesBeforeHeapIsExhausted() throws Exception {
        probeClient.close();
        WireClient client = connectClient();
        BulkRequests.sendPipelined(
                client, 50, _ -> WireRequest.create("/full", new byte[600_000], CreateMode.EPHEMERAL_SEQUENTIAL));
        Code lastCode = Code.OK;
        while (lastCode == Code.OK) {
            client.send(BulkRequests.repeatRequest(
                    1000, WireRequest.create("/full", new byte[100], CreateMode.EPHEMERAL_SEQUENTIAL)));
            for (int i = 0; i < 1000; i++) {
                lastCode = client.readReply().code();
            }
        }

        assertThat(lastCode).isEqualTo(Code.QUOTAEXCEEDED);
        assertThat(readOutputSinceTestStart()).contains("coord.maxStateBytes");
        client.call(WireRequest.closeSession()).requireOk();
        probeClient = new BackgroundProbeClient(server.getAddress());
    }

    @Test
    void servesLargeValueToManyWatchersAfterEachChange() throws Exception {
        WireClient writer = connectClient();
        writer.call(WireRequest.create("/watched", BulkRequests.MEGABYTE_DATA, CreateMode.EPHEMERAL))
                .requireOk();
        List<WireClient> watchers =
                Stream.generate(this::connectClient).limit(200).toList();

        for (int round = 0; round < 3; round++) {
            for (WireClient watcher : watchers) {
                watcher.send(BulkRequests.repeatRequest(2, WireRequest.getData("/watched", true)));
            }
            writer.call(WireRequest.setData("/watched", BulkRequests.MEGABYTE_DATA, -1))
                    .requireOk();
            for (WireClient watcher : watchers) {
                watcher.readReply().requireOk();
                watcher.readReply().requireOk();
            }
        }

        assertThat(readOutputSinceTestStart()).doesNotContain("Closed the connection");
    }

    @Test
    void recoversDeepTreeAndLargeSessionCloseAfterRestart() throws Exception {
        WireClient client = connectClient();
        BulkRequests.sendPipelined(client, 10_000, i -> WireRequest.create("/d".repeat(i + 1), CreateMode.PERSISTENT));
        BulkRequests.sendPipelined(
                client, 5_000, i -> WireRequest.create("/d/" + "e".repeat(1000) + i, CreateMode.EPHEMERAL));
        client.call(WireRequest.closeSession()).requireOk();
        probeClient.close();

        server.kill();
        ensemble.startAll();

        probeClient = new BackgroundProbeClient(server.getAddress());
        try (StockClient restartedClient = StockClient.connect(server.getAddress())) {
            assertThat(restartedClient.getAllChildrenNumber("/d")).isEqualTo(9_999);
        }
    }

    @Test
    void randomBytesAffectOnlyTheirConnection() {
        Random random = new Random(1);
        for (int i = 0; i < 100; i++) {
            byte[] randomBytes = new byte[1 + random.nextInt(100_000)];
            random.nextBytes(randomBytes);
            openSocket().sendRaw(randomBytes);
            connectClient().sendRaw(randomBytes);
            WireClient framedClient = connectClient();
            for (int opcode : List.of(OpCode.create, OpCode.multi, OpCode.setWatches, 1 + random.nextInt(22))) {
                framedClient.send(new WireRequest(opcode, randomBytes));
            }
            assertThat(framedClient.readReply().code()).isEqualTo(Code.MARSHALLINGERROR);
        }
    }

    private String readOutputSinceTestStart() throws IOException {
        return server.readOutput().substring(outputOffset);
    }

    private static int fetchConnectionCount() throws IOException {
        return Integer.parseInt(FourLetterCommandClient.sendCommand(server.getAddress(), "srvr")
                .replaceAll("(?s).*Connections: (\\d+).*", "$1"));
    }

    private WireClient connectClient() {
        WireClient client = openSocket();
        assertThat(client.performHandshake(BulkRequests.newConnectRequest())).isPresent();
        return client;
    }

    private WireClient openSocket() {
        clients.add(WireClient.open(server.getAddress()));
        return clients.get(clients.size() - 1);
    }
}
