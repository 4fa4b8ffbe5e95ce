package io.coord.server.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.coord.server.CoordServer;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Provider;
import java.security.Security;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.SaslException;
import javax.security.sasl.SaslServer;
import javax.security.sasl.SaslServerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replaces the JDK's DIGEST-MD5 server with a stub, to observe that every {@link SaslServer} is disposed once. */
class SaslExchangeTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int SASL_OP_CODE = 102;

    private final StubSaslServer saslServer = new StubSaslServer();
    private final Provider provider = new StubProvider(saslServer);
    private CoordServer server;
    private Socket socket;

    @BeforeEach
    void startServerAndOpenSession(@TempDir Path directory) throws IOException {
        Security.insertProviderAt(provider, 1);
        Path jaasFile = Files.writeString(directory.resolve("jaas"), "Server { Module required user_bob=\"pw\"; };");
        server = CoordServer.builder()
                .dataDir(directory.resolve("data"))
                .clientAddress("127.0.0.1:0")
                .authentication(authentication -> authentication.jaas(jaasFile).fipsMode(false))
                .start();
        server.awaitReady(TIMEOUT);
        socket = new Socket(
                "127.0.0.1", URI.create("//" + server.connectString()).getPort());
        socket.setSoTimeout((int) TIMEOUT.toMillis());
        sendFrame(newFrame()
                .putInt(0)
                .putLong(0)
                .putInt(30_000)
                .putLong(0)
                .putInt(16)
                .put(new byte[16]));
        readFrame();
    }

    @AfterEach
    void stopServer() throws IOException {
        Security.removeProvider(provider.getName());
        socket.close();
        server.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"complete", "fail"})
    void disposesServerWhenExchangeEnds(String lastToken) throws IOException {
        sendToken("continue");
        readFrame();
        assertThat(saslServer.disposeCount).hasValue(0);

        sendToken(lastToken);
        readFrame();
        assertThat(saslServer.disposeCount).hasValue(1);

        server.close();
        assertThat(saslServer.disposeCount).hasValue(1);
    }

    @Test
    void disposesServerWhenClientDisconnectsBetweenTokens() throws IOException {
        sendToken("continue");
        readFrame();

        socket.close();

        await().atMost(TIMEOUT).until(() -> saslServer.disposeCount.get() == 1);
    }

    @Test
    void disposesServerWhenConnectionClosesDuringEvaluation() throws IOException {
        sendToken("block");
        await().atMost(TIMEOUT).until(() -> saslServer.blocked);

        server.close();

        assertThat(saslServer.disposeCount).hasValue(1);
    }

    private void sendToken(String token) throws IOException {
        sendFrame(
                newFrame().putInt(1).putInt(SASL_OP_CODE).putInt(token.length()).put(token.getBytes(UTF_8)));
    }

    private static ByteBuffer newFrame() {
        return ByteBuffer.allocate(64).position(Integer.BYTES);
    }

    private void sendFrame(ByteBuffer frame) throws IOException {
        socket.getOutputStream()
                .write(frame.putInt(0, frame.position() - Integer.BYTES).array(), 0, frame.position());
    }

    private void readFrame() throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        in.skipNBytes(in.readInt());
    }

    private static final class StubProvider extends Provider {
        private static final long serialVersionUID = 1;

        StubProvider(SaslServerFactory factory) {
            super("StubSasl", "1", "");
            putService(new Service(this, "SaslServerFactory", "DIGEST-MD5", "", null, null) {
                @Override
                public Object newInstance(Object parameter) {
                    return factory;
                }
            });
        }
    }

    /** Does what each token names: continue, complete, fail, or block until its thread is interrupted. */
    private static final class StubSaslServer implements SaslServer, SaslServerFactory {
        final AtomicInteger disposeCount = new AtomicInteger();
        volatile boolean blocked;
        private volatile boolean complete;

        @Override
        public byte[] evaluateResponse(byte[] token) throws SaslException {
            switch (new String(token, UTF_8)) {
                case "continue" -> {}
                case "complete" -> complete = true;
                case "block" -> blockUntilInterrupted();
                default -> throw new SaslException("invalid token");
            }
            return token;
        }

        private void blockUntilInterrupted() {
            blocked = true;
            try {
                new CountDownLatch(1).await();
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
            }
        }

        @Override
        public boolean isComplete() {
            return complete;
        }

        @Override
        public String getAuthorizationID() {
            return "bob";
        }

        @Override
        public void dispose() {
            disposeCount.incrementAndGet();
        }

        @Override
        public SaslServer createSaslServer(
                String mechanism, String protocol, String name, Map<String, ?> properties, CallbackHandler handler) {
            return this;
        }

        @Override
        public String[] getMechanismNames(Map<String, ?> properties) {
            return new String[] {getMechanismName()};
        }

        @Override
        public String getMechanismName() {
            return "DIGEST-MD5";
        }

        @Override
        public Object getNegotiatedProperty(String name) {
            return null;
        }

        @Override
        public byte[] wrap(byte[] bytes, int offset, int length) {
            throw new UnsupportedOperationException();
        }

        @Override
        public byte[] unwrap(byte[] bytes, int offset, int length) {
            throw new UnsupportedOperationException();
        }
    }
}
