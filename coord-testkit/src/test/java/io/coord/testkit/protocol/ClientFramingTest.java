package io.coord.testkit.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.wire.JuteRecords;
import io.coord.testkit.wire.ServerFrame.Reply;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.GetAllChildrenNumberRequest;
import org.apache.zookeeper.proto.GetAllChildrenNumberResponse;
import org.apache.zookeeper.proto.GetChildrenResponse;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.RequestHeader;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientFramingTest {
    /** The size of a setData frame for a two-character path, excluding the data. */
    private static final int SET_DATA_OVERHEAD_BYTES = 22;

    private static final int DEFAULT_MAX_BUFFER = 0xfffff;

    @AutoClose
    private static final CoordEnsemble ENSEMBLE = CoordEnsemble.start(3);

    @AutoClose
    private final TestClientFactory clients = new TestClientFactory(ENSEMBLE);

    @Test
    void enforcesDefaultMaxBufferExactly() {
        assertFrameLimit(ENSEMBLE, DEFAULT_MAX_BUFFER);
    }

    @ParameterizedTest
    @ValueSource(strings = {"4096", "0x300000"})
    void juteMaxbufferSetsFrameLimit(String maxBuffer) {
        try (var ensemble = CoordEnsemble.builder()
                .members(3)
                .set("jute.maxbuffer", maxBuffer)
                .start()) {
            assertFrameLimit(ensemble, Integer.decode(maxBuffer));
        }
    }

    private void assertFrameLimit(CoordEnsemble ensemble, int limitBytes) {
        WireClient client = clients.connect(ensemble.followers().get(0));
        client.call(WireRequest.create("/s", CreateMode.EPHEMERAL)).requireOk();
        client.call(WireRequest.setData("/s", new byte[limitBytes - SET_DATA_OVERHEAD_BYTES], -1))
                .requireOk();

        client.send(WireRequest.setData("/s", new byte[limitBytes - SET_DATA_OVERHEAD_BYTES + 1], -1));

        assertThat(client.readUntilClosed()).isEmpty();
        WireClient resumed =
                clients.registerForClose(client.resumeSession(ensemble.leader().connectString()));
        Stat stat = resumed.call(WireRequest.exists("/s", false)).decodeBody(new Stat());
        assertThat(stat.getDataLength()).isEqualTo(limitBytes - SET_DATA_OVERHEAD_BYTES);
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, Integer.MIN_VALUE, Integer.MAX_VALUE, 0})
    void invalidFrameLengthClosesConnectionButKeepsSession(int length) {
        WireClient client = clients.connect();

        client.sendRaw(ByteBuffer.allocate(4).putInt(length).array());

        assertThat(client.readUntilClosed()).isEmpty();
        assertThat(clients.resumeOnLeader(client).getSessionId()).isEqualTo(client.getSessionId());
    }

    @Test
    void decodesRequestSentOneByteAtATime() {
        WireClient client = clients.connect();
        byte[] payload = JuteRecords.encode(new RequestHeader(7, OpCode.getData), new GetDataRequest("/", false));

        client.sendRaw(new byte[] {0, 0});
        client.sendRaw(new byte[] {0, (byte) payload.length});
        for (byte payloadByte : payload) {
            client.sendRaw(new byte[] {payloadByte});
        }

        assertThat(client.readReply().requireOk().xid()).isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(
            ints = {OpCode.deleteContainer, OpCode.createSession, OpCode.error, OpCode.notification, OpCode.check, 999})
    void rejectsInternalOrUnknownOpcodeAndClosesConnection(int opcode) {
        WireClient client = clients.connect();
        String path = "/container" + opcode;
        client.call(WireRequest.create(path, CreateMode.CONTAINER)).requireOk();

        Reply reply = client.call(WireRequest.of(opcode, new DeleteRequest(path, -1)));

        assertThat(reply.code()).isEqualTo(Code.UNIMPLEMENTED);
        assertThat(reply.zxid()).isEqualTo(-1);
        assertThat(client.readUntilClosed()).isEmpty();
        assertThat(clients.resumeOnLeader(client)
                        .call(WireRequest.exists(path, false))
                        .code())
                .isEqualTo(Code.OK);
    }

    @Test
    void retriedOversizedGetChildrenDoesNotAffectOtherClients() {
        WireClient otherClient = clients.connect();
        otherClient.call(WireRequest.create("/big", CreateMode.PERSISTENT)).requireOk();
        WireRequest[] creates = new WireRequest[300];
        Arrays.fill(creates, WireRequest.create("/big/" + "n".repeat(2000), CreateMode.PERSISTENT_SEQUENTIAL));
        otherClient.call(WireRequest.multi(creates)).requireOk();
        otherClient.call(WireRequest.multi(creates)).requireOk();

        WireClient retryingClient = clients.connect();
        for (int round = 0; round < 100; round++) {
            // Mimic the ZooKeeper client, which disconnects on reading the reply's length, resumes and retries.
            retryingClient.send(WireRequest.getChildren("/big", true));
            otherClient.call(WireRequest.setData("/big", new byte[0], round)).requireOk();
            retryingClient.close();
            retryingClient = clients.registerForClose(
                    retryingClient.resumeSession(ENSEMBLE.followers().get(0).connectString()));
        }

        Reply childrenReply = retryingClient.call(WireRequest.getChildren("/big", false));
        assertThat(childrenReply.body()).hasSizeGreaterThan(DEFAULT_MAX_BUFFER);
        assertThat(childrenReply.decodeBody(new GetChildrenResponse()).getChildren())
                .hasSize(600);
        WireRequest countRequest = WireRequest.of(OpCode.getAllChildrenNumber, new GetAllChildrenNumberRequest("/big"));
        assertThat(otherClient
                        .call(countRequest)
                        .decodeBody(new GetAllChildrenNumberResponse())
                        .getTotalNumber())
                .isEqualTo(600);
    }
}
