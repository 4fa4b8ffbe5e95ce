package io.coord.server.internal.client;

import static io.coord.server.internal.client.RequestBytes.CONNECT_REQUEST;
import static io.coord.server.internal.client.RequestBytes.OPEN_ACL;
import static io.coord.server.internal.client.RequestBytes.encodeFields;
import static io.coord.server.internal.client.RequestBytes.encodeFrame;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.coord.core.internal.StateSnapshotLoader;
import io.coord.core.internal.StateSnapshotWriter;
import io.coord.core.internal.WatchAndReplyLimits;
import io.coord.core.internal.encoding.DecodeException;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.ServerConfigBuilder;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Checks that after any client input the member keeps running, serves another client, can load its own snapshot and
 * leaks nothing. Each input is sent twice: verbatim on a new socket, and as requests in a session. There each request
 * has a one-byte length, a one-byte op code and no xid, so that most mutations reach a decoder.
 */
class ClientStreamFuzzTest {
    private static final ServerConfig CONFIG = new ServerConfigBuilder()
            .set("dataDir", "target/never-written")
            .set("extendedTypesEnabled", "true")
            .set("enforceQuota", "true")
            .set("coord.maxWatches", "8")
            .build();
    private static final byte[] END_OF_MULTI = encodeFields(-1, true, -1);

    static Stream<byte[]> seeds() {
        byte[] setupRequests = encodeFields(
                encodeRequest(OpCode.CREATE, "/a", "data", OPEN_ACL, 0),
                encodeRequest(OpCode.ADD_WATCH, "/", 1),
                encodeRequest(OpCode.CREATE2, "/a/b", -1, OPEN_ACL, 3));
        Stream<byte[]> requests = Stream.of(
                encodeRequest(OpCode.CREATE_TTL, "/t", "", OPEN_ACL, 5, 1000L),
                encodeRequest(OpCode.CREATE_CONTAINER, "/c", "", 1, 1, "ip", "10.0.0.0/8", 4),
                encodeFields(
                        encodeRequest(OpCode.GET_DATA, "/a", true), encodeRequest(OpCode.SET_DATA, "/a", "new", 0)),
                encodeFields(encodeRequest(OpCode.EXISTS, "/x", true), encodeRequest(OpCode.REMOVE_WATCHES, "/x", 3)),
                encodeFields(
                        encodeRequest(OpCode.GET_CHILDREN2, "/a", true),
                        encodeRequest(OpCode.DELETE, "/a/b0000000000", -1)),
                encodeFields(
                        encodeRequest(OpCode.AUTH, 0, "digest", "user:password"),
                        encodeRequest(OpCode.SET_ACL, "/a", 1, 31, "auth", "", -1),
                        encodeRequest(OpCode.GET_ACL, "/a"),
                        encodeRequest(OpCode.WHO_AM_I)),
                encodeFields(
                        encodeRequest(OpCode.CREATE, "/zookeeper/quota/a", "", OPEN_ACL, 0),
                        encodeRequest(
                                OpCode.CREATE, "/zookeeper/quota/a/zookeeper_limits", "countHardLimit=2", OPEN_ACL, 0),
                        encodeRequest(OpCode.CREATE, "/zookeeper/quota/a/zookeeper_stats", "", OPEN_ACL, 0),
                        encodeRequest(OpCode.CREATE, "/a/c", "", OPEN_ACL, 0)),
                encodeRequest(
                        OpCode.MULTI,
                        OpCode.CREATE,
                        false,
                        -1,
                        "/m",
                        "",
                        OPEN_ACL,
                        1,
                        OpCode.CHECK,
                        false,
                        -1,
                        "/a",
                        7,
                        END_OF_MULTI),
                encodeRequest(OpCode.MULTI_READ, OpCode.GET_CHILDREN, false, -1, "/a", false, END_OF_MULTI),
                encodeRequest(OpCode.SET_WATCHES2, 0L, 1, "/a", 1, "/x", 1, "/", 1, "/p", 1, "/r"),
                encodeFields(
                        encodeRequest(OpCode.SYNC, "/"),
                        encodeRequest(OpCode.GET_EPHEMERALS, "/a"),
                        encodeRequest(OpCode.PING)),
                encodeFields(encodeRequest(OpCode.GET_ALL_CHILDREN_NUMBER, "/a"), encodeRequest(OpCode.SASL, "token")),
                encodeFields(encodeRequest(OpCode.RECONFIG, "", "", "", -1L), encodeRequest(OpCode.CLOSE_SESSION)));
        return Stream.concat(
                Stream.of("ruok".getBytes(UTF_8), encodeFields(CONNECT_REQUEST, encodeFrame(-2, OpCode.PING))),
                requests.map(request -> encodeFields(setupRequests, request)));
    }

    @MethodSource("seeds")
    @FuzzTest
    void noInputHarmsTheMemberOrAnotherClient(byte[] input) throws Exception {
        InMemoryServer server = new InMemoryServer(CONFIG);
        try (server) {
            InMemoryServer.InMemoryClient healthyClient = server.new InMemoryClient();
            healthyClient.write(CONNECT_REQUEST);
            server.new InMemoryClient().write(input);
            InMemoryServer.InMemoryClient fuzzedClient = server.new InMemoryClient();
            fuzzedClient.write(CONNECT_REQUEST);
            for (ByteBuffer in = ByteBuffer.wrap(input); in.remaining() >= 2; ) {
                byte[] body = new byte[Math.min(Byte.toUnsignedInt(in.get()), in.remaining() - 1)];
                int opCode = in.get();
                in.get(body);
                fuzzedClient.write(encodeFrame(1, opCode, body));
            }
            server.runUntilIdle();
            assertCompleteFrames(fuzzedClient.received);

            healthyClient.received.clear();
            healthyClient.write(encodeFrame(77, OpCode.SYNC, "/"));
            server.runUntilIdle();
            assertThat(healthyClient.received.getInt(Integer.BYTES)).isEqualTo(77);
            assertSnapshotLoads(server);
        }
        assertThat(server.member.getStateMachine().getWatchCount()).isZero();
        assertThat(server.allocator.metric().usedHeapMemory()).isZero();
        assertThat(server.allocator.metric().usedDirectMemory()).isZero();
    }

    private static void assertCompleteFrames(ByteBuf output) {
        assertThat(output.isReadable()).isTrue();
        while (output.isReadable()) {
            int frameLength = output.readInt();
            assertThat(frameLength).isBetween(16, output.readableBytes());
            output.skipBytes(frameLength);
        }
    }

    private static void assertSnapshotLoads(InMemoryServer server) throws DecodeException {
        StateSnapshotWriter writer = server.member.getStateMachine().beginSnapshot();
        StateSnapshotLoader loader = new StateSnapshotLoader(1, WatchAndReplyLimits.DEFAULT);
        for (byte[] chunk = writer.nextChunk(); chunk != null; chunk = writer.nextChunk()) {
            loader.loadChunk(chunk);
        }
        assertThat(loader.finish().dumpNodes())
                .isEqualTo(server.member.getStateMachine().dumpNodes());
    }

    private static byte[] encodeRequest(int opCode, Object... fields) {
        byte[] body = encodeFields(fields);
        return encodeFields(new byte[] {(byte) body.length, (byte) opCode}, body);
    }
}
