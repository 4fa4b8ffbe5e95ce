package io.coord.bench.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.apache.jute.Record;
import org.apache.zookeeper.proto.ConnectResponse;
import org.apache.zookeeper.proto.MultiHeader;
import org.apache.zookeeper.proto.ReplyHeader;
import org.junit.jupiter.api.Test;

class LoadGeneratorTest {
    private static final KeySpace KEYS = KeySpace.of("/n#", 10);
    private static final RequestSource READS = RequestTemplate.getData(KEYS).toSequentialSource();

    private final AtomicInteger receivedCount = new AtomicInteger();

    @Test
    void sendsExactRequestCountWhenSocketBufferFills() throws IOException {
        try (LoadGenerator generator = connectToFakeServer(LoadGeneratorTest::createSuccessReply)) {
            generator.sendRequests(RequestTemplate.setData(KEYS, 500_000).toSequentialSource(), 32, 101);

            assertThat(receivedCount).hasValue(101);
        }
    }

    @Test
    void failsOnErrorCode() throws IOException {
        assertSendFails(READS, xid -> List.of(new ReplyHeader(xid, 0, xid == 3 ? -101 : 0)), "error -101");
    }

    @Test
    void failsOnOutOfOrderReply() throws IOException {
        assertSendFails(READS, xid -> createSuccessReply(xid == 3 ? 4 : xid), "xid 4 after 2");
    }

    @Test
    void failsOnErrorResultInMultiReply() throws IOException {
        assertSendFails(
                RequestTemplate.multiSetData(KEYS, 1, 2).toSequentialSource(),
                xid -> List.of(new ReplyHeader(xid, 0, 0), new MultiHeader(-1, false, -101)),
                "multi");
    }

    @Test
    void timesFixedRateRequestsFromScheduleWhenOverloaded() throws IOException {
        List<Long> sendTimes = new ArrayList<>();
        try (LoadGenerator generator = connectToFakeServer(LoadGeneratorTest::createSuccessReply)) {
            generator.runAtFixedRate(
                    READS, 8_000_000, Duration.ofNanos(500_000), (sendNanos, _) -> sendTimes.add(sendNanos));
        }

        assertThat(sendTimes).hasSize(4_000);
        assertThat(sendTimes.get(3_999) - sendTimes.get(0)).isEqualTo(499_000);
    }

    private void assertSendFails(
            RequestSource requestSource, IntFunction<List<Record>> replyForXid, String expectedMessage)
            throws IOException {
        try (LoadGenerator generator = connectToFakeServer(replyForXid)) {
            assertThatThrownBy(() -> generator.sendRequests(requestSource, 2, 10))
                    .isInstanceOf(ProtocolException.class)
                    .hasMessageContaining(expectedMessage);
        }
    }

    private static List<Record> createSuccessReply(int xid) {
        return List.of(new ReplyHeader(xid, 0, 0));
    }

    /** Opens one session on a fake server, whose thread exits when the connection closes. */
    private LoadGenerator connectToFakeServer(IntFunction<List<Record>> replyForXid) throws IOException {
        try (ServerSocket serverSocket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            new Thread(new FutureTask<>(() -> serveConnection(serverSocket, replyForXid))).start();
            return LoadGenerator.open(List.of((InetSocketAddress) serverSocket.getLocalSocketAddress()), 1);
        }
    }

    private Void serveConnection(ServerSocket serverSocket, IntFunction<List<Record>> replyForXid) throws IOException {
        try (Socket socket = serverSocket.accept()) {
            socket.setTcpNoDelay(true);
            DataInputStream in = new DataInputStream(socket.getInputStream());
            in.skipNBytes(in.readInt());
            socket.getOutputStream()
                    .write(RequestTemplate.encodeFrame(List.of(new ConnectResponse(0, 1, 1, new byte[16], false))));
            while (true) {
                int xid = ByteBuffer.wrap(in.readNBytes(in.readInt())).getInt();
                receivedCount.incrementAndGet();
                socket.getOutputStream().write(RequestTemplate.encodeFrame(replyForXid.apply(xid)));
            }
        }
    }
}
