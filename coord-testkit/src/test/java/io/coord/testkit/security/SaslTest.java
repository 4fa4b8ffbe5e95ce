package io.coord.testkit.security;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.AuthenticationBuilder;
import io.coord.server.CoordException;
import io.coord.server.CoordServer;
import io.coord.server.CoordServerBuilder;
import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooDefs.Perms;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.proto.GetSASLRequest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SaslTest {
    private static final String PROVIDER = "org.apache.zookeeper.server.auth.SASLAuthenticationProvider";

    @RegisterExtension
    final LogCaptureExtension logs = new LogCaptureExtension();

    private final ClientJaasConfiguration clientJaas = new ClientJaasConfiguration();
    private final Path directory;
    private final Path jaasFile;

    SaslTest(@TempDir Path directory) throws IOException {
        this.directory = directory;
        jaasFile = Files.writeString(directory.resolve("jaas.conf"), """
                // As ZooKeeper's guides write it.
                Server {
                    org.apache.zookeeper.server.auth.DigestLoginModule required
                    user_alice="alice-hunter2"
                    user_bob="bob-hunter2"
                    user_root="root-hunter2";
                };
                Other { no.such.PlainLoginModule required user_carol="carol-hunter2"; };
                """);
    }

    @AfterEach
    void resetJaasConfiguration() {
        clientJaas.close();
    }

    @Test
    void saslAclsApplyOnEveryMemberAndPasswordsAreNeverStoredOrLogged() throws Exception {
        try (CoordEnsemble ensemble = CoordEnsemble.builder()
                        .set("authProvider.1", PROVIDER)
                        .set("java.security.auth.login.config", jaasFile.toString())
                        .set("fips-mode", "false")
                        .set("superUser.1", "root")
                        .set("superUser.2", "nobody")
                        .set("audit.enable", "true")
                        .set("coord.peerSecret", "the-peers-own-hunter2")
                        .start();
                StockClient alice = clientJaas.openWithPassword(ensemble.connectString(), "alice", "alice-hunter2");
                StockClient bob =
                        clientJaas.openWithPassword(ensemble.member(2).connectString(), "bob", "bob-hunter2");
                StockClient root =
                        clientJaas.openWithPassword(ensemble.member(3).connectString(), "root", "root-hunter2")) {
            SecurityTestSupport.createPrivateNode(alice, "/a");
            bob.addAuthInfo("digest", "bob:digest-hunter2".getBytes(UTF_8));
            bob.sync("/");
            root.sync("/");

            assertThat(alice.getACL("/a", null)).containsExactly(new ACL(Perms.ALL, new Id("sasl", "alice")));
            assertThatThrownBy(() -> bob.getText("/a")).isInstanceOf(KeeperException.NoAuthException.class);
            assertThat(root.getText("/a")).isEqualTo("private");

            ensemble.dropConnection(alice.getSessionId());
            awaitWithTimeout()
                    .until(() -> alice.getStateChanges().stream()
                                    .filter(KeeperState.SaslAuthenticated::equals)
                                    .count()
                            == 2);
            assertThat(alice.setText("/a", "again").getVersion()).isEqualTo(1);

            for (EnsembleMember member : ensemble.members()) {
                assertThat(SecurityTestSupport.anyFileContains(member.dataDir(), "alice"))
                        .isTrue();
                assertThat(SecurityTestSupport.anyFileContains(member.dataDir(), "hunter2"))
                        .isFalse();
            }
        }
        assertThat(logs.getLines().toString()).contains("alice").doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource({"alice, wrong-hunter2", "mallory, alice-hunter2", "carol, carol-hunter2", "super, ''"})
    void rejectsWrongPasswordOrUnknownUser(String user, String password) throws Exception {
        try (CoordServer server = startServer(auth -> {});
                StockClient client = clientJaas.openWithPassword(server.connectString(), user, password)) {
            assertThat(ClientJaasConfiguration.awaitLoginResult(client)).isFalse();
            logs.awaitLine("SASL authentication failed");
        }
        assertThat(logs.getLines().toString()).doesNotContain("hunter2");
    }

    @Test
    void usesConfiguredJaasSectionAndSuperPassword() throws Exception {
        try (CoordServer server = startServer(auth -> auth.jaasSection("Other").saslSuperPassword("super-hunter2"));
                StockClient carol = clientJaas.openWithPassword(server.connectString(), "carol", "carol-hunter2");
                StockClient root = clientJaas.openWithPassword(server.connectString(), "super", "super-hunter2")) {
            assertThat(SecurityTestSupport.fetchIdentities(carol)).containsExactly("ip:127.0.0.1", "sasl:carol");
            assertThat(SecurityTestSupport.fetchIdentities(root)).contains("super:");
        }
    }

    @Test
    void acceptsJaasConfigurationFromApplication() throws Exception {
        Configuration applicationJaas = new Configuration() {
            @Override
            public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
                return new AppConfigurationEntry[] {
                    new AppConfigurationEntry(
                            "any", AppConfigurationEntry.LoginModuleControlFlag.REQUIRED, Map.of("user_dave", "d"))
                };
            }
        };
        try (CoordServer server = startServer(auth -> auth.jaas(applicationJaas));
                StockClient dave = clientJaas.openWithPassword(server.connectString(), "dave", "d")) {
            assertThat(SecurityTestSupport.fetchIdentities(dave)).contains("sasl:dave");
        }
    }

    @Test
    void requiredSaslRejectsDigestAuthAndIncompleteOrFailedLogin() throws Exception {
        try (CoordServer server = SecurityTestSupport.startAndAwaitReady(
                        newServerBuilder(auth -> auth.allowSaslFailedClients(true))
                                .set("sessionRequireClientSASLAuth", "true"));
                WireClient anonymous = WireClient.connect(server.connectString());
                WireClient invalidTokenClient = WireClient.connect(server.connectString());
                StockClient alice = clientJaas.openWithPassword(server.connectString(), "alice", "alice-hunter2")) {
            anonymous.call(WireRequest.auth("digest", "alice:alice-hunter2")).requireOk();
            anonymous.call(newSaslRequest("")).requireOk();
            anonymous.send(
                    WireRequest.create("/first", CreateMode.PERSISTENT),
                    WireRequest.create("/second", CreateMode.PERSISTENT));

            assertThat(anonymous.readReply().code()).isEqualTo(Code.SESSIONCLOSEDREQUIRESASLAUTH);
            assertThat(anonymous.readUntilClosed()).isEmpty();
            invalidTokenClient.call(newSaslRequest("")).requireOk();
            assertThat(invalidTokenClient.call(newSaslRequest("garbage")).code())
                    .isEqualTo(Code.SESSIONCLOSEDREQUIRESASLAUTH);
            assertThat(alice.getChildren("/", false)).containsExactly("zookeeper");
        }
    }

    @Test
    void allowSaslFailedClientsKeepsServingAfterFailedLogin() throws Exception {
        try (CoordServer server = startServer(auth -> auth.allowSaslFailedClients(true));
                WireClient client = WireClient.connect(server.connectString())) {
            client.call(newSaslRequest("")).requireOk();
            client.call(newSaslRequest("garbage")).requireOk();

            assertThat(client.call(WireRequest.exists("/", false)).code()).isEqualTo(Code.OK);
        }
    }

    @ParameterizedTest
    @CsvSource({"fips-mode, true, needs fips-mode=false", "sasl.serverconfig, Absent, has no section Absent"})
    void unusableSaslConfigWarnsOrFailsStartupIfRequired(String key, String value, String expectedMessage)
            throws Exception {
        CoordServerBuilder builder = newServerBuilder(auth -> {}).set(key, value);
        try (CoordServer server = SecurityTestSupport.startAndAwaitReady(builder);
                StockClient client = clientJaas.openWithPassword(server.connectString(), "alice", "alice-hunter2")) {
            logs.awaitLine("Starting without SASL", expectedMessage);
            assertThat(ClientJaasConfiguration.awaitLoginResult(client)).isFalse();
        }
        assertThatThrownBy(builder.authentication(auth -> auth.require("sasl"))::start)
                .isInstanceOf(CoordException.class)
                .hasMessageContaining(expectedMessage);
    }

    @Test
    void reportsMalformedJaasFileWithoutItsContents() throws IOException {
        Files.writeString(jaasFile, "Server {\n Module required\n user_alice=two hunter2 words;\n};");

        assertThatThrownBy(() -> startServer(auth -> {}))
                .hasMessageContainingAll("not a valid JAAS file", "line 3")
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    private static WireRequest newSaslRequest(String token) {
        return WireRequest.of(OpCode.sasl, new GetSASLRequest(token.getBytes(UTF_8)));
    }

    private CoordServer startServer(Consumer<AuthenticationBuilder> authCustomizer) {
        return SecurityTestSupport.startAndAwaitReady(newServerBuilder(authCustomizer));
    }

    private CoordServerBuilder newServerBuilder(Consumer<AuthenticationBuilder> authCustomizer) {
        return SecurityTestSupport.newStandaloneBuilder(directory)
                .clientAddress("0")
                .authentication(auth -> auth.jaas(jaasFile).fipsMode(false))
                .authentication(authCustomizer);
    }
}
