package io.coord.testkit.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.coord.server.CoordException;
import io.coord.server.CoordServer;
import io.coord.server.CoordServerBuilder;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.ServerConfigBuilder;
import io.coord.server.internal.peer.CertificateAuthority;
import io.coord.server.internal.peer.CertificateAuthority.KeyAndCertificate;
import io.coord.testkit.fixture.FourLetterCommandClient;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLSocket;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooDefs.Perms;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClientTlsTest {
    @RegisterExtension
    final LogCaptureExtension logs = new LogCaptureExtension();

    private final Path directory;
    private final TlsStoreFixture tlsFixture;
    private final KeyAndCertificate serverIdentity;
    private final KeyAndCertificate alice;

    ClientTlsTest(@TempDir Path directory) {
        this.directory = directory;
        tlsFixture = new TlsStoreFixture(directory);
        serverIdentity = tlsFixture.authority.issueCertificate("CN=server", "127.0.0.1");
        alice = tlsFixture.authority.issueCertificate("CN=alice");
    }

    @Test
    void zooCfgWithOnlySecurePortEnforcesX509Acls() throws Exception {
        Path zooCfg = Files.write(
                directory.resolve("zoo.cfg"),
                List.of(
                        "secureClientPort=0",
                        "secureClientPortAddress=127.0.0.1",
                        "serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory",
                        "authProvider.x509=org.apache.zookeeper.server.auth.X509AuthenticationProvider",
                        "ssl.keyStore.location=" + tlsFixture.writeKeyStore("server.jks", serverIdentity),
                        "ssl.keyStore.passwordPath="
                                + Files.writeString(directory.resolve("password"), TlsStoreFixture.PASSWORD + "\n"),
                        "ssl.trustStore.location=" + tlsFixture.writeTrustStore("trust.jks"),
                        "ssl.trustStore.password=" + TlsStoreFixture.PASSWORD,
                        "ssl.trustStore.type=JKS",
                        "X509AuthenticationProvider.superUser=CN=root"));
        CoordServerBuilder builder =
                SecurityTestSupport.newStandaloneBuilder(directory).configFile(zooCfg);
        ServerConfig config = new ServerConfigBuilder()
                .set("dataDir", directory.toString())
                .addFile(zooCfg)
                .build();
        assertThat(config.getWarnings()).isEmpty();
        try (CoordServer server = SecurityTestSupport.startAndAwaitReady(builder);
                StockClient owner = tlsFixture.openTlsClient(server.connectString(), "CN=alice");
                StockClient otherClient = tlsFixture.openTlsClient(server.connectString(), "CN=bob");
                StockClient root = tlsFixture.openTlsClient(server.secureConnectString(), "CN=root")) {
            SecurityTestSupport.createPrivateNode(owner, "/a");

            assertThat(owner.getACL("/a", null)).containsExactly(new ACL(Perms.ALL, new Id("x509", "CN=alice")));
            assertThatThrownBy(() -> otherClient.getText("/a")).isInstanceOf(KeeperException.NoAuthException.class);
            assertThat(root.getText("/a")).isEqualTo("private");
        }
        assertThat(logs.getLines() + config.toString()).doesNotContain(TlsStoreFixture.PASSWORD);
    }

    @ParameterizedTest
    @ValueSource(strings = {".p12", ".pem", ".encrypted.pem"})
    void loadsPkcs12AndPemStores(String extension) throws Exception {
        Path keyStorePath = tlsFixture.writeKeyStore("keys" + extension, serverIdentity);
        Path trustStorePath = tlsFixture.writeTrustStore("authorities" + extension);
        try (CoordServer server = SecurityTestSupport.startAndAwaitReady(newSecurePortBuilder()
                .clientTls(tls -> tls.keyStore(keyStorePath, TlsStoreFixture.PASSWORD)
                        .trustStore(trustStorePath, TlsStoreFixture.PASSWORD)))) {
            assertThat(tlsFixture.respondsToSrvr(server.connectString(), alice)).isTrue();
        }
    }

    @Test
    void rejectsMissingExpiredOrUntrustedCertificateAndPlaintext() throws Exception {
        try (CoordServer server = SecurityTestSupport.startAndAwaitReady(newSecurePortBuilder())) {
            String address = server.connectString();

            assertThat(tlsFixture.respondsToSrvr(address, null)).isFalse();
            assertThat(tlsFixture.respondsToSrvr(address, tlsFixture.authority.issueExpiredCertificate("CN=alice")))
                    .isFalse();
            assertThat(tlsFixture.respondsToSrvr(address, tlsFixture.untrustedAuthority.issueCertificate("CN=alice")))
                    .isFalse();
            assertThat(FourLetterCommandClient.sendCommand(address, "srvr and a password"))
                    .doesNotContain("Mode");
            assertThat(tlsFixture.respondsToSrvr(address, alice)).isTrue();
            logs.awaitLine("TLS failed");
            logs.awaitLine("it does not use TLS");
        }
        assertThat(logs.getLines().toString()).doesNotContain(HexFormat.of().formatHex("password".getBytes(UTF_8)));
    }

    @Test
    void clientAuthWantAcceptsMissingButRejectsUntrustedCertificate() throws Exception {
        try (CoordServer server = SecurityTestSupport.startAndAwaitReady(
                        newSecurePortBuilder().set("ssl.clientAuth", "want"));
                StockClient anonymous = tlsFixture.openTlsClient(server.connectString(), null)) {
            assertThat(SecurityTestSupport.fetchIdentities(anonymous)).containsExactly("ip:127.0.0.1");
            assertThat(tlsFixture.respondsToSrvr(
                            server.connectString(), tlsFixture.untrustedAuthority.issueCertificate("CN=alice")))
                    .isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void unifiedPortAcceptsTlsAndPlaintextClients(int ioThreads) throws Exception {
        String largeData = "x".repeat(900_000);
        try (CoordServer server = SecurityTestSupport.startAndAwaitReady(newBuilderWithStores()
                        .clientAddress("0")
                        .clientPortUnification(true)
                        .ioThreads(ioThreads));
                StockClient plaintextClient = StockClient.connect(server.connectString());
                StockClient tlsClient = tlsFixture.openTlsClient(server.secureConnectString(), "CN=alice")) {
            tlsClient.create("/large", largeData);

            assertThat(plaintextClient.getText("/large")).isEqualTo(largeData).isEqualTo(tlsClient.getText("/large"));
            assertThat(SecurityTestSupport.fetchIdentities(tlsClient)).contains("x509:CN=alice");
            assertThat(SecurityTestSupport.fetchIdentities(plaintextClient)).containsExactly("ip:127.0.0.1");
            assertThat(FourLetterCommandClient.sendCommand(server.connectString(), "srvr"))
                    .contains("Mode: standalone");
        }
    }

    @Test
    void requiredX509SchemeRejectsPlaintextClients() throws Exception {
        try (CoordServer server = SecurityTestSupport.startAndAwaitReady(
                        newSecurePortBuilder().clientAddress("0").authentication(auth -> auth.require("x509")));
                WireClient plaintextClient = WireClient.connect(server.connectString());
                StockClient tlsClient = tlsFixture.openTlsClient(server.secureConnectString(), "CN=alice")) {
            assertThat(plaintextClient.call(WireRequest.exists("/", false)).code())
                    .isEqualTo(Code.SESSIONCLOSEDREQUIRESASLAUTH);
            assertThat(tlsClient.exists("/", false)).isNotNull();
        }
    }

    @Test
    void verifiesClientAddressAgainstCertificateWithoutReverseDns() throws Exception {
        try (CoordServer server = SecurityTestSupport.startAndAwaitReady(
                        newSecurePortBuilder().authentication(auth -> auth.verifyClientAddress(true)));
                StockClient matchingClient = tlsFixture.openTlsClient(server.connectString(), "CN=127.0.0.1");
                StockClient reverseDnsClient = tlsFixture.openTlsClient(server.connectString(), "CN=localhost")) {
            assertThat(matchingClient.exists("/", false)).isNotNull();
            logs.awaitLine("its certificate does not match its address");
            assertThat(reverseDnsClient.getStateChanges()).doesNotContain(KeeperState.SyncConnected);
        }
    }

    @Test
    void rejectsDisabledTlsProtocol() throws Exception {
        try (CoordServer server = SecurityTestSupport.startAndAwaitReady(
                        newSecurePortBuilder().clientTls(tls -> tls.protocols("TLSv1.3")));
                SSLSocket tls12Socket = tlsFixture.openTlsSocket(server.connectString(), alice)) {
            tls12Socket.setEnabledProtocols(new String[] {"TLSv1.2"});

            assertThat(TlsStoreFixture.respondsToSrvr(tls12Socket)).isFalse();
            assertThat(tlsFixture.respondsToSrvr(server.connectString(), alice)).isTrue();
        }
    }

    @Test
    void rejectsRevokedCertificate() throws Exception {
        HttpServer crlServer = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        tlsFixture.authority.setRevocationListUrl(
                "http://127.0.0.1:" + crlServer.getAddress().getPort() + "/crl");
        KeyAndCertificate valid = tlsFixture.authority.issueCertificate("CN=good");
        KeyAndCertificate revoked = tlsFixture.authority.issueCertificate("CN=revoked");
        byte[] crl = tlsFixture.authority.createRevocationList(revoked);
        crlServer.createContext("/crl", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, crl.length);
                exchange.getResponseBody().write(crl);
            }
        });
        crlServer.start();
        try (CoordServer server = SecurityTestSupport.startAndAwaitReady(
                newSecurePortBuilder().clientTls(tls -> tls.checkRevocationLists(true)))) {
            assertThat(tlsFixture.respondsToSrvr(server.connectString(), valid)).isTrue();
            assertThat(tlsFixture.respondsToSrvr(server.connectString(), revoked))
                    .isFalse();
        } finally {
            crlServer.stop(0);
        }
    }

    @Test
    void reloadsValidStoresAndIgnoresInvalidOnes() throws Exception {
        try (CoordServer server = SecurityTestSupport.startAndAwaitReady(newSecurePortBuilder());
                StockClient client = tlsFixture.openTlsClient(server.connectString(), "CN=alice")) {
            client.create("/before", "");
            KeyAndCertificate renewed = tlsFixture.authority.issueCertificate("CN=renewed", "127.0.0.1");

            tlsFixture.writeKeyStore("server.pem", new KeyAndCertificate(serverIdentity.key(), renewed.certificate()));
            logs.awaitLine("keeping the current certificates", "its certificate does not match its private key");
            assertThat(fetchServerCertificate(server, alice)).isEqualTo(serverIdentity.certificate());

            tlsFixture.writeKeyStore(
                    "server.pem", tlsFixture.authority.issueExpiredCertificate("CN=late", "127.0.0.1"));
            logs.awaitLine("keeping the current certificates", "expired");

            CertificateAuthority newAuthority = new CertificateAuthority("Next");
            tlsFixture.writeAtomically(
                    "trust.pem",
                    TlsStoreFixture.encodePem(
                                    "CERTIFICATE", newAuthority.getCertificate().getEncoded())
                            .getBytes(UTF_8));
            tlsFixture.writeKeyStore("server.pem", renewed);
            logs.awaitLine("Reloaded the TLS stores");
            assertThat(fetchServerCertificate(server, newAuthority.issueCertificate("CN=carol")))
                    .isEqualTo(renewed.certificate());
            assertThat(tlsFixture.respondsToSrvr(server.connectString(), alice)).isFalse();
            assertThat(client.exists("/before", false)).isNotNull();
            assertThat(client.getStateChanges()).containsExactly(KeeperState.SyncConnected);
        }
    }

    @Test
    void startupFailsWithCauseForInvalidKeyStoreOrCipherSuite() throws Exception {
        String certificate = TlsStoreFixture.encodePem(
                "CERTIFICATE", serverIdentity.certificate().getEncoded());
        Map<Path, String> expectedMessages = Map.of(
                directory.resolve("missing.jks"), "does not exist",
                tlsFixture.writeKeyStore("a.jks", serverIdentity), "the password is wrong",
                tlsFixture.writeKeyStore("a.p12", serverIdentity), "the password is wrong",
                tlsFixture.writeKeyStore("a.encrypted.pem", serverIdentity), "the password is wrong",
                tlsFixture.writeAtomically("empty.jks", new byte[0]), "it is corrupt",
                tlsFixture.writeAtomically(
                                "cut.pem", certificate.substring(0, 100).getBytes(UTF_8)),
                        "it is corrupt",
                tlsFixture.writeTrustStore("no-key.pem"), "it has no private key",
                tlsFixture.writeAtomically(
                                "old.pem",
                                (TlsStoreFixture.encodePem("RSA PRIVATE KEY", new byte[9]) + certificate)
                                        .getBytes(UTF_8)),
                        "openssl pkcs8");
        for (var testCase : expectedMessages.entrySet()) {
            CoordServerBuilder builder =
                    newSecurePortBuilder().clientTls(tls -> tls.keyStore(testCase.getKey(), "wrong-hunter2"));
            assertThatThrownBy(builder::start)
                    .isInstanceOf(CoordException.class)
                    .hasMessageContainingAll("ssl.keyStore.location", testCase.getValue())
                    .hasMessageNotContaining("hunter2");
        }
        assertThatThrownBy(newSecurePortBuilder().set("ssl.ciphersuites", "ROT13")::start)
                .isInstanceOf(CoordException.class)
                .hasMessageContaining("ROT13");
    }

    private Certificate fetchServerCertificate(CoordServer server, KeyAndCertificate clientIdentity) throws Exception {
        try (SSLSocket socket = tlsFixture.openTlsSocket(server.connectString(), clientIdentity)) {
            Certificate presented = socket.getSession().getPeerCertificates()[0];
            assertThat(TlsStoreFixture.respondsToSrvr(socket)).isTrue();
            return presented;
        }
    }

    private CoordServerBuilder newSecurePortBuilder() throws Exception {
        return newBuilderWithStores().secureClientAddress("0");
    }

    private CoordServerBuilder newBuilderWithStores() throws Exception {
        Path keyStorePath = tlsFixture.writeKeyStore("server.pem", serverIdentity);
        Path trustStorePath = tlsFixture.writeTrustStore("trust.pem");
        return SecurityTestSupport.newStandaloneBuilder(directory)
                .clientTls(tls -> tls.keyStore(keyStorePath, "").trustStore(trustStorePath, ""));
    }
}
