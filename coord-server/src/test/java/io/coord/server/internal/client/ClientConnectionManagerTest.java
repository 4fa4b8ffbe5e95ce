package io.coord.server.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.member.ConnectParameters;
import io.coord.server.internal.member.ResponseSink;
import io.coord.server.internal.member.SessionRequestProcessor;
import io.coord.server.internal.simulation.LogSuppressionExtension;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(LogSuppressionExtension.class)
class ClientConnectionManagerTest {
    private final FakeSocket socket = new FakeSocket();
    private long nowMillis;
    private ClientConnectionManager connectionManager;

    @BeforeEach
    void createConnectionManager() {
        Properties properties = new Properties();
        properties.putAll(Map.of("dataDir", "/data", "maxClientCnxns", "2", "coord.handshakeTimeoutMs", "1000"));
        connectionManager = new ClientConnectionManager(
                ServerConfig.from(properties), new SessionlessClientService(), () -> nowMillis);
    }

    @Test
    void rejectsConnectionsOverMaxClientCnxnsUntilOneCloses() {
        ServerConnection firstConnection = connectionManager.accept(new FakeSocket());
        connectionManager.accept(new FakeSocket());
        FakeSocket laterSocket = new FakeSocket();

        connectionManager.accept(socket).onBytesReceived(socket.newBuffer(new byte[10]));
        firstConnection.abort();
        connectionManager.accept(laterSocket);

        assertThat(socket.closed).isTrue();
        assertThat(socket.getAllocatedBytes()).isZero();
        assertThat(laterSocket.closed).isFalse();
    }

    @Test
    void partialFrameDoesNotExtendHandshakeDeadline() {
        ServerConnection connection = connectionManager.accept(socket);
        nowMillis = 999;
        connection.onBytesReceived(socket.newBuffer(new byte[] {0, 0, 0, 45, 0}));
        connectionManager.tick();
        assertThat(socket.closed).isFalse();

        nowMillis = 1_000;
        connectionManager.tick();

        assertThat(socket.closed).isTrue();
        assertThat(socket.getAllocatedBytes()).isZero();
    }

    @Test
    void sendsFullFourLetterResponseBeforeClosing() {
        connectionManager.accept(socket).onBytesReceived(socket.newBuffer("ruok".getBytes(UTF_8)));
        assertThat(socket.closed).isFalse();

        assertThat(socket.drain()).isEqualTo("imok");
        assertThat(socket.closed).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 0, 10, 45, Integer.MAX_VALUE})
    void malformedOrRejectedConnectRequestClosesWithoutReplyOrLeak(int frameLength) {
        connectionManager
                .accept(socket)
                .onBytesReceived(socket.newBuffer(
                        ByteBuffer.allocate(49).putInt(frameLength).array()));

        assertThat(socket.drain()).isEmpty();
        assertThat(socket.closed).isTrue();
        assertThat(socket.getAllocatedBytes()).isZero();
        assertThat(connectionManager.getConnectionCount()).isZero();
    }

    private static final class SessionlessClientService implements ClientService {
        @Override
        public SessionRequestProcessor connect(ConnectParameters parameters, ResponseSink responseSink) {
            return null;
        }

        @Override
        public boolean executeFourLetterCommand(String command, long argument, Consumer<String> callback) {
            String response = command.equals("ruok") ? "imok" : null;
            if (response != null) {
                callback.accept(response);
            }
            return response != null;
        }
    }
}
