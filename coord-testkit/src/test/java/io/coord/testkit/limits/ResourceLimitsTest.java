package io.coord.testkit.limits;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.fixture.ServerLogCapture;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.GetEphemeralsRequest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks that each limit is enforced, affects only the client that exceeds it, and is named in the log. */
class ResourceLimitsTest {
    @AutoClose
    private final ServerLogCapture log = new ServerLogCapture();

    private final List<WireClient> clients = new ArrayList<>();
    private CoordEnsemble server;
    private WireClient controlClient;

    @AfterEach
    void assertControlClientIsServedAndStopServer() {
        try {
            controlClient
                    .call(WireRequest.create("/modest", CreateMode.EPHEMERAL))
                    .requireOk();
        } finally {
            clients.forEach(WireClient::close);
            server.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"maxCnxns", "maxClientCnxns"})
    void rejectsConnectionOverLimitUntilAnotherCloses(String limitKey) {
        startServer(limitKey, "2");
        WireClient secondClient = connectClient();

        assertThat(openSocket().performHandshake(BulkRequests.newConnectRequest()))
                .isEmpty();
        log.awaitLine("Closed the connection", limitKey);

        secondClient.close();
        awaitWithTimeout()
                .until(() -> openSocket()
                        .performHandshake(BulkRequests.newConnectRequest())
                        .isPresent());
    }

    @Test
    void rejectsNewSessionOverMaxSessionsButAllowsResume() {
        startServer("coord.maxSessions", "2");
        WireClient secondClient = connectClient();

        assertThat(openSocket().performHandshake(BulkRequests.newConnectRequest()))
                .isEmpty();
        log.awaitLine("Closed the connection", "coord.maxSessions");

        try (WireClient resumed = secondClient.resumeSession(server.connectString())) {
            resumed.call(WireRequest.closeSession()).requireOk();
        }
        assertThat(openSocket().performHandshake(BulkRequests.newConnectRequest()))
                .isPresent();
    }

    @Test
    void closesConnectionAfterHandshakeTimeout() {
        startServer("coord.handshakeTimeoutMs", "1000");
        WireClient idleClient = openSocket();
        WireClient partialHandshakeClient = openSocket();
        partialHandshakeClient.sendRaw(new byte[] {0, 0, 0, 45, 0});

        assertThat(idleClient.readUntilClosed()).isEmpty();
        assertThat(partialHandshakeClient.readUntilClosed()).isEmpty();
        log.awaitLine("coord.handshakeTimeoutMs");
    }

    @Test
    void rejectsOversizedFrameFromLengthPrefix() {
        startServer("jute.maxbuffer", "2KiB");
        WireClient client = connectClient();
        client.sendRaw(BulkRequests.newPartialFrame(0));

        assertThat(client.readUntilClosed()).isEmpty();
        log.awaitLine("jute.maxbuffer");
    }

    static Stream<WireRequest> createLargeReadRequests() {
        return Stream.of(
                WireRequest.getData("/large", false),
                WireRequest.getChildren("/", false),
                WireRequest.multiRead(WireRequest.getChildren("/", false)),
                WireRequest.multiRead(BulkRequests.repeatRequest(3, WireRequest.getData("/small", false))),
                WireRequest.of(OpCode.getEphemerals, new GetEphemeralsRequest("/")));
    }

    @ParameterizedTest
    @MethodSource("createLargeReadRequests")
    void replyOverMaxReplyBytesFailsWithMarshallingError(WireRequest read) {
        startServer("coord.maxReplyBytes", "4KiB");
        WireClient client = connectClient();
        client.call(WireRequest.create("/large", new byte[5000], CreateMode.PERSISTENT))
                .requireOk();
        client.call(WireRequest.create("/small", new byte[2000], CreateMode.PERSISTENT))
                .requireOk();
        BulkRequests.sendPipelined(
                client, 50, i -> WireRequest.create("/" + "n".repeat(100) + i, CreateMode.EPHEMERAL));

        assertThat(client.call(read).code()).isEqualTo(Code.MARSHALLINGERROR);
        client.call(WireRequest.getData("/small", false)).requireOk();
        assertThat(log.findLines("coord.maxReplyBytes", "Rejected a read")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"coord.maxQueuedBytesPerConnection", "coord.maxQueuedBytes"})
    void disconnectsWatcherThatExceedsQueuedBytesLimit(String limitKey) {
        startServer(limitKey, "2MiB");
        String path = "/" + "n".repeat(100_000);
        controlClient.call(WireRequest.create(path, CreateMode.PERSISTENT)).requireOk();
        WireClient nonReadingClient = connectClient();
        nonReadingClient
                .call(WireRequest.addWatch("/", AddWatchMode.PERSISTENT_RECURSIVE))
                .requireOk();

        int writeCount = 0;
        while (writeCount < 1000
                && log.findLines("Closed the connection", limitKey).isEmpty()) {
            controlClient.call(WireRequest.setData(path, null, writeCount++)).requireOk();
        }

        assertThat(nonReadingClient.readUntilClosed()).hasSizeLessThan(writeCount);
    }

    @Test
    void slowsWritesDownForWatcherThatKeepsReading() {
        startServer("coord.maxQueuedBytesPerConnection", "16MiB");
        String path = "/" + "n".repeat(10_000);
        int writeCount = 4000;
        controlClient.call(WireRequest.create(path, CreateMode.PERSISTENT)).requireOk();
        WireClient watcher = connectClient();
        watcher.call(WireRequest.addWatch("/", AddWatchMode.PERSISTENT_RECURSIVE))
                .requireOk();

        CompletableFuture<Void> writes = CompletableFuture.runAsync(
                () -> BulkRequests.sendPipelined(controlClient, writeCount, i -> WireRequest.setData(path, null, i)));
        for (int i = 0; i < writeCount; i++) {
            assertThat(watcher.readFrame()).as("event %d", i).isPresent();
            // The watcher is slower than the writer by design.
            LockSupport.parkNanos(500_000);
        }

        writes.join();
        assertThat(log.findLines("Closed the connection")).isEmpty();
    }

    @Test
    void watchLimitDisconnectsLargestHolderInsteadOfRefusingOthers() {
        startServer("coord.maxWatches", "100");
        WireClient largestHolder = connectClient();
        WireClient secondHolder = connectClient();
        largestHolder
                .call(BulkRequests.newSetWatchesRequest(
                        IntStream.range(0, 55).mapToObj(i -> "/a" + i).toList()))
                .requireOk();
        secondHolder
                .call(BulkRequests.newSetWatchesRequest(
                        IntStream.range(0, 45).mapToObj(i -> "/b" + i).toList()))
                .requireOk();
        assertThat(secondHolder.call(WireRequest.exists("/more", true)).code()).isEqualTo(Code.QUOTAEXCEEDED);

        assertThat(controlClient.call(WireRequest.exists("/more", true)).code()).isEqualTo(Code.NONODE);

        assertThat(largestHolder.readUntilClosed()).isEmpty();
        log.awaitLine("Closed the connection", "the most watches", "coord.maxWatches");
        secondHolder.call(WireRequest.exists("/", false)).requireOk();
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "needs a second loopback address")
    void sessionLimitRefusesOnlyAddressThatHoldsThem() {
        startServer("coord.maxSessions", "20");
        IntStream.range(1, 20).forEach(_ -> connectClient().close());
        assertThat(openSocket().performHandshake(BulkRequests.newConnectRequest()))
                .isEmpty();

        WireClient otherClient = WireClient.open(server.connectString(), InetAddress.ofLiteral("127.0.0.2"));
        clients.add(otherClient);

        assertThat(otherClient.performHandshake(BulkRequests.newConnectRequest()))
                .isPresent();
    }

    @Test
    void slowReaderReceivesAllRepliesWithinQueuedBytesLimit() {
        startServer("coord.maxQueuedBytes", "4MiB");
        controlClient
                .call(WireRequest.create("/large", BulkRequests.MEGABYTE_DATA, CreateMode.PERSISTENT))
                .requireOk();
        WireClient slowReader = connectClient();

        slowReader.send(BulkRequests.repeatRequest(100, WireRequest.getData("/large", false)));
        BulkRequests.sendPipelined(controlClient, 200, i -> WireRequest.setData("/", null, i));

        IntStream.range(0, 100).forEach(i -> slowReader.readReply().requireOk());
        assertThat(log.findLines("client")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"coord.maxWatchesPerConnection, 3", "coord.maxWatchBytes, 1KiB"})
    void rejectsWatchOverLimitUntilAnotherFires(String limitKey, String value) {
        startServer(limitKey, value);
        WireClient client = connectClient();
        for (int i = 0; i < 3; i++) {
            assertThat(client.call(WireRequest.exists("/" + i, true)).code()).isEqualTo(Code.NONODE);
        }

        assertThat(client.call(WireRequest.exists("/more", true)).code()).isEqualTo(Code.QUOTAEXCEEDED);
        assertThat(controlClient.call(WireRequest.exists("/more", true)).code()).isEqualTo(Code.NONODE);
        log.awaitLine("Rejected a watch", limitKey);

        controlClient.call(WireRequest.create("/0", CreateMode.PERSISTENT)).requireOk();
        assertThat(client.call(WireRequest.exists("/more", true)).code()).isEqualTo(Code.NONODE);
    }

    @Test
    void disconnectsClientWhoseSetWatchesExceedsMaxWatches() {
        startServer("coord.maxWatches", "2");
        WireClient client = connectClient();

        client.send(BulkRequests.newSetWatchesRequest(List.of("/a", "/b", "/c")), WireRequest.exists("/", false));

        assertThat(client.readUntilClosed()).hasSize(1);
        log.awaitLine("Closed the connection", "coord.maxWatches");
        controlClient
                .call(BulkRequests.newSetWatchesRequest(List.of("/a", "/b")))
                .requireOk();
    }

    @Test
    void closesConnectionOverMaxIdentities() {
        startServer("coord.maxIdentities", "3");
        WireClient client = connectClient();
        BulkRequests.sendPipelined(client, 2, i -> WireRequest.auth("digest", "user" + i + ":secret"));

        assertThat(client.call(WireRequest.auth("digest", "third:secret")).code())
                .isEqualTo(Code.AUTHFAILED);
        assertThat(client.readUntilClosed()).isEmpty();
        log.awaitLine("coord.maxIdentities");
        assertThat(log.findLines("secret")).isEmpty();
    }

    @Test
    void rateLimitsLoggingOfRejectedRequests() {
        startServer("coord.maxWatches", "1");
        WireClient client = connectClient();
        int requestCount = 2000;

        client.send(BulkRequests.repeatRequest(requestCount, WireRequest.of(OpCode.getData)));
        for (int i = 0; i < requestCount; i++) {
            assertThat(client.readReply().code()).isEqualTo(Code.MARSHALLINGERROR);
        }

        assertThat(log.findLines("malformed")).hasSizeBetween(1, requestCount / 10);
    }

    private void startServer(String key, String value) {
        server = CoordEnsemble.builder()
                .members(1)
                .set("forceSync", "no")
                .set(key, value)
                .start();
        controlClient = connectClient();
    }

    private WireClient connectClient() {
        clients.add(WireClient.connect(server.connectString()));
        return clients.get(clients.size() - 1);
    }

    private WireClient openSocket() {
        clients.add(WireClient.open(server.connectString()));
        return clients.get(clients.size() - 1);
    }
}
