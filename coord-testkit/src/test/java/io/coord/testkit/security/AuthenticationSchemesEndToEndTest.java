package io.coord.testkit.security;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.AuthenticationBuilder;
import io.coord.server.AuthenticationScheme;
import io.coord.server.CoordServer;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AuthenticationSchemesEndToEndTest {
    @RegisterExtension
    final LogCaptureExtension logs = new LogCaptureExtension();

    @TempDir
    Path directory;

    private final CountDownLatch authenticationStarted = new CountDownLatch(1);
    private final CountDownLatch authenticationReleased = new CountDownLatch(1);

    private final AuthenticationScheme tokenScheme = new AuthenticationScheme() {
        @Override
        public String name() {
            return "token";
        }

        @Override
        public Set<String> authenticate(byte[] credentials, InetAddress client) throws Exception {
            String token = new String(credentials, UTF_8);
            if (token.startsWith("slow")) {
                authenticationStarted.countDown();
                authenticationReleased.await();
            } else if (token.startsWith("failing")) {
                throw new IOException("cannot look up " + token);
            }
            return token.endsWith("hunter2") ? Set.of("alice", "staff") : Set.of();
        }
    };

    @Test
    void customSchemeProvidesIdentitiesForAcls() throws Exception {
        try (CoordServer server = startServer(auth -> auth.scheme(tokenScheme));
                StockClient alice = StockClient.connect(server.connectString());
                StockClient otherClient = StockClient.connect(server.connectString())) {
            alice.addAuthInfo("token", "hunter2".getBytes(UTF_8));
            SecurityTestSupport.createPrivateNode(alice, "/a");

            assertThat(alice.getACL("/a", null))
                    .extracting(ACL::getId)
                    .containsExactly(new Id("token", "alice"), new Id("token", "staff"));
            assertThatThrownBy(() -> otherClient.getText("/a")).isInstanceOf(KeeperException.NoAuthException.class);
            otherClient.addAuthInfo("token", "wrong".getBytes(UTF_8));
            awaitWithTimeout().until(() -> otherClient.getStateChanges().contains(KeeperState.AuthFailed));
        }
        assertThat(SecurityTestSupport.anyFileContains(directory, "hunter2")).isFalse();
    }

    @Test
    void slowSchemeDelaysOnlyLaterRequestsOfSameClient() throws Exception {
        try (CoordServer server = startServer(auth -> auth.scheme(tokenScheme).require("token"));
                WireClient slowClient = WireClient.connect(server.connectString());
                WireClient fastClient = WireClient.connect(server.connectString())) {
            slowClient.send(
                    WireRequest.auth("token", "slow-hunter2"),
                    WireRequest.create("/a", CreateMode.PERSISTENT),
                    WireRequest.exists("/a", false));
            authenticationStarted.await();
            fastClient.call(WireRequest.auth("token", "hunter2")).requireOk();
            assertThat(fastClient.call(WireRequest.exists("/a", false)).code()).isEqualTo(Code.NONODE);

            authenticationReleased.countDown();
            assertThat(List.of(slowClient.readReply(), slowClient.readReply(), slowClient.readReply()))
                    .allMatch(reply -> reply.code() == Code.OK);
        }
    }

    @Test
    void schemeExceptionClosesConnectionWithoutLoggingCredentials() throws Exception {
        try (CoordServer server = startServer(auth -> auth.scheme(tokenScheme));
                WireClient client = WireClient.connect(server.connectString())) {
            client.send(WireRequest.auth("token", "failing-hunter2"), WireRequest.exists("/", false));

            assertThat(client.readUntilClosed()).isEmpty();
            logs.awaitLine("checking its credentials threw java.io.IOException");
        }
        assertThat(logs.getLines().toString()).doesNotContain("hunter2");
    }

    @Test
    void serverCloseInterruptsBlockedScheme() throws Exception {
        try (CoordServer server = startServer(auth -> auth.scheme(tokenScheme));
                WireClient client = WireClient.connect(server.connectString())) {
            client.send(WireRequest.auth("token", "slow"));
            authenticationStarted.await();
        }
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().endsWith("-login"));
    }

    @Test
    void disconnectsClientWithMismatchedEnsembleName() {
        try (CoordServer server = startServer(auth -> auth.ensembleNames("blue", "green"));
                WireClient matchingClient = WireClient.connect(server.connectString());
                WireClient mismatchedClient = WireClient.connect(server.connectString())) {
            mismatchedClient.send(WireRequest.auth("ensemble", "red"), WireRequest.exists("/", false));

            assertThat(mismatchedClient.readUntilClosed()).isEmpty();
            assertThat(matchingClient
                            .call(WireRequest.auth("ensemble", "green"))
                            .code())
                    .isEqualTo(Code.OK);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sasl", "x509", "super", "ensemble"})
    void rejectsAuthPacketForReservedScheme(String scheme) {
        try (CoordServer server = startServer(auth -> {});
                WireClient client = WireClient.connect(server.connectString())) {
            assertThat(client.call(WireRequest.auth(scheme, "alice")).code()).isEqualTo(Code.AUTHFAILED);
        }
    }

    @Test
    void digestSchemeUsesConfiguredAlgorithm() throws Exception {
        byte[] rootCredentials = "root:hunter2".getBytes(UTF_8);
        String hash = Base64.getEncoder()
                .encodeToString(MessageDigest.getInstance("SHA-256").digest(rootCredentials));
        try (CoordServer server =
                        SecurityTestSupport.startAndAwaitReady(SecurityTestSupport.newStandaloneBuilder(directory)
                                .clientAddress("0")
                                .digestAlgorithm("SHA-256")
                                .superDigest("root:" + hash));
                StockClient root = StockClient.connect(server.connectString())) {
            root.addAuthInfo("digest", rootCredentials);

            assertThat(SecurityTestSupport.fetchIdentities(root)).contains("super:");
        }
    }

    private CoordServer startServer(Consumer<AuthenticationBuilder> authCustomizer) {
        return SecurityTestSupport.startAndAwaitReady(SecurityTestSupport.newStandaloneBuilder(directory)
                .clientAddress("0")
                .authentication(authCustomizer));
    }
}
