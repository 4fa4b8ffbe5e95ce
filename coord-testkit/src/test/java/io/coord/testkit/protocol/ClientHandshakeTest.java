package io.coord.testkit.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.wire.JuteRecords;
import io.coord.testkit.wire.ServerFrame.Event;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.util.Arrays;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.data.Stat;
import org.apache.zookeeper.proto.ConnectRequest;
import org.apache.zookeeper.proto.ConnectResponse;
import org.apache.zookeeper.proto.MultiHeader;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientHandshakeTest {
    @AutoClose
    private static final CoordEnsemble ENSEMBLE = CoordEnsemble.builder()
            .members(3)
            .set("minSessionTimeout", "400")
            .set("maxSessionTimeout", "40000")
            .start();

    @AutoClose
    private final TestClientFactory clients = new TestClientFactory(ENSEMBLE);

    @ParameterizedTest
    @CsvSource({"-1, 400", "0, 400", "5000, 5000", "2147483647, 40000"})
    void clampsRequestedSessionTimeout(int requestedMillis, int expectedMillis) {
        ConnectResponse response = clients.openSocket()
                .performHandshake(newConnectRequest(requestedMillis))
                .orElseThrow();

        assertThat(response.getTimeOut()).isEqualTo(expectedMillis);
        assertThat(response.getSessionId()).isNotZero();
        assertThat(response.getPasswd()).hasSize(16);
    }

    @Test
    void responseHasReadOnlyFlagOnlyIfRequestHasIt() {
        byte[] request = JuteRecords.encode(newConnectRequest(5000));
        WireClient currentClient = clients.openSocket();
        WireClient legacyClient = clients.openSocket();

        currentClient.sendFrame(request);
        legacyClient.sendFrame(Arrays.copyOf(request, request.length - 1));

        assertThat(currentClient.readPayload().orElseThrow()).hasSize(37).endsWith(0);
        assertThat(legacyClient.readPayload().orElseThrow()).hasSize(36);
    }

    @Test
    void newSessionIgnoresProtocolVersionAndPassword() {
        WireClient client = clients.openSocket();

        ConnectResponse response = client.performHandshake(new ConnectRequest(42, 0, 5000, 0, null, true))
                .orElseThrow();

        assertThat(response.getProtocolVersion()).isZero();
        assertThat(response.getReadOnly()).isFalse();
        assertThat(client.call(WireRequest.ping()).code()).isEqualTo(Code.OK);
    }

    @Test
    void repliesToPipelinedRequestAfterConnectResponse() {
        WireClient client = clients.openSocket();

        client.sendFrame(JuteRecords.encode(newConnectRequest(5000)));
        int xid = client.send(WireRequest.exists("/", false));

        assertThat(client.readHandshake()).isPresent();
        assertThat(client.readReply().requireOk().xid()).isEqualTo(xid);
    }

    @Test
    void closesConnectionWithoutExpiryWhenLastZxidSeenIsAhead() {
        ConnectRequest request = clients.connect().createResumeRequest();
        request.setLastZxidSeen(Long.MAX_VALUE);

        assertThat(clients.openSocket().performHandshake(request)).isEmpty();
        request.setSessionId(0);
        assertThat(clients.openSocket().performHandshake(request)).isEmpty();
    }

    @Test
    void malformedConnectRequestClosesConnection() {
        WireClient client = clients.openSocket();

        client.sendFrame(new byte[7]);

        assertThat(client.readPayload()).isEmpty();
    }

    @Test
    void wrongPasswordIsTreatedAsUnknownSessionAndKeepsOwnerConnected() {
        WireClient owner = clients.connect();
        ConnectRequest wrongPassword = owner.createResumeRequest();
        wrongPassword.setPasswd(new byte[16]);
        ConnectRequest unknownSession = owner.createResumeRequest();
        unknownSession.setSessionId(~owner.getSessionId());

        assertExpiredResponse(wrongPassword);
        assertExpiredResponse(unknownSession);
        assertThat(owner.call(WireRequest.create("/unharmed", CreateMode.EPHEMERAL))
                        .code())
                .isEqualTo(Code.OK);
    }

    @Test
    void resumedSessionKeepsEphemeralsUntilExpiry() {
        WireClient first = clients.connect();
        first.call(WireRequest.create("/resumed", CreateMode.EPHEMERAL)).requireOk();
        first.close();

        WireClient second = clients.resumeOnLeader(first);
        assertThat(second.getSessionId()).isEqualTo(first.getSessionId());
        Stat stat = second.call(WireRequest.exists("/resumed", false)).decodeBody(new Stat());
        assertThat(stat.getEphemeralOwner()).isEqualTo(first.getSessionId());

        WireClient watcher = clients.connect();
        watcher.call(WireRequest.exists("/resumed", true)).requireOk();
        ConnectRequest shortTimeoutRequest = first.createResumeRequest();
        shortTimeoutRequest.setTimeOut(400);
        WireClient idleClient = clients.openSocket();
        assertThat(idleClient
                        .performHandshake(shortTimeoutRequest)
                        .orElseThrow()
                        .getTimeOut())
                .isEqualTo(400);

        assertThat(idleClient.readUntilClosed()).isEmpty();
        assertThat(((Event) watcher.readFrame().orElseThrow()).getSummary()).isEqualTo("NodeDeleted /resumed");
        assertExpiredResponse(first.createResumeRequest());
    }

    @Test
    void closeSessionOnSecondConnectionClosesFirstConnection() {
        WireClient first = clients.connect();

        clients.resumeOnLeader(first).call(WireRequest.closeSession()).requireOk();

        assertThat(first.readUntilClosed()).isEmpty();
        assertExpiredResponse(first.createResumeRequest());
    }

    @Test
    void delayedResumeClosesCurrentConnectionWithoutSessionMoved() {
        WireClient original = clients.connect();
        WireRequest multi = WireRequest.multi(WireRequest.create("/late", CreateMode.EPHEMERAL));
        WireClient abandoned = clients.openSocket();
        WireClient current = clients.resumeOnLeader(original);

        assertThat(abandoned.performHandshake(original.createResumeRequest())).isPresent();
        current.send(multi);

        assertThat(current.readUntilClosed()).as("no SessionMoved error").isEmpty();
        MultiHeader result = clients.resumeOnLeader(current).call(multi).decodeBody(new MultiHeader());
        assertThat(result.getType()).as("only the second multi applied").isEqualTo(OpCode.create);
    }

    private void assertExpiredResponse(ConnectRequest request) {
        WireClient client = clients.openSocket();
        ConnectResponse response = client.performHandshake(request).orElseThrow();
        assertThat(JuteRecords.encode(response)).hasSize(37);
        assertThat(response.getTimeOut()).isZero();
        assertThat(response.getSessionId()).isZero();
        assertThat(response.getPasswd()).containsOnly(0);
        assertThat(client.readUntilClosed()).isEmpty();
    }

    private static ConnectRequest newConnectRequest(int timeoutMillis) {
        return new ConnectRequest(0, 0, timeoutMillis, 0, new byte[16], false);
    }
}
