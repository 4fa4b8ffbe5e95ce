package io.coord.testkit.security;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.CoordException;
import io.coord.server.CoordServer;
import io.coord.server.CoordServerBuilder;
import io.coord.server.internal.peer.CertificateAuthority;
import io.coord.server.internal.peer.CertificateAuthority.KeyAndCertificate;
import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.ReservedPorts;
import io.coord.testkit.fixture.StockClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PeerAuthenticationEndToEndTest {
    private static final String SECRET = "the-peers-own-hunter2";
    private static final String HOST = "127.0.0.1";

    /** The ways in which a peer can fail authentication, each with the expected text of the rejection message. */
    enum InvalidPeerCredential {
        NO_SECRET("secret"),
        WRONG_SECRET("secret"),
        NO_TLS("does not use TLS"),
        UNTRUSTED_CERTIFICATE("TLS failed"),
        EXPIRED_CERTIFICATE("TLS failed"),
        CERTIFICATE_WITHOUT_HOST("peer certificate is not for 127.0.0.1"),
        CERTIFICATE_MATCHING_ONLY_REVERSE_DNS("peer certificate is not for 127.0.0.1");

        private final String expectedMessage;

        InvalidPeerCredential(String expectedMessage) {
            this.expectedMessage = expectedMessage;
        }
    }

    @RegisterExtension
    final LogCaptureExtension logs = new LogCaptureExtension();

    private final ReservedPorts ports = new ReservedPorts();
    private final List<Integer> peerPorts = List.of(ports.reservePort(), ports.reservePort(), ports.reservePort());
    private final Path directory;
    private final TlsStoreFixture tlsFixture;
    private boolean listsOtherMembers = true;

    PeerAuthenticationEndToEndTest(@TempDir Path directory) throws IOException {
        this.directory = directory;
        tlsFixture = new TlsStoreFixture(directory);
    }

    @AfterEach
    void releasePorts() throws IOException {
        ports.close();
    }

    @ParameterizedTest
    @EnumSource
    void unauthenticatedPeerGetsNoVoteAndNoData(InvalidPeerCredential credential) throws Exception {
        try (CoordServer second = newTrustedMemberBuilder(2, credential).start();
                CoordServer untrusted = newUntrustedMemberBuilder(credential).start()) {
            logs.awaitLine("Member 2", credential.expectedMessage);
            assertNotReady(second);

            try (CoordServer third = SecurityTestSupport.startAndAwaitReady(newTrustedMemberBuilder(3, credential));
                    StockClient client = StockClient.connect(third.connectString())) {
                client.create("/a", "for members only");
                assertNotReady(untrusted);
            }
        }
        assertThat(SecurityTestSupport.anyFileContains(directory.resolve("2"), "for members only"))
                .isTrue();
        assertThat(SecurityTestSupport.anyFileContains(directory.resolve("1"), "for members only"))
                .isFalse();
        assertThat(logs.getLines().toString()).doesNotContain("hunter2");
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = "NO_.*")
    void seedAdmitsOnlyAJoinerWithThePeerCredentials(InvalidPeerCredential credential) throws Exception {
        listsOtherMembers = false;
        String seedAddress = HOST + ":" + peerPorts.get(1);
        try (CoordServer seed = newTrustedMemberBuilder(2, credential)
                        .standaloneEnabled(false)
                        .reconfigEnabled(true)
                        .start();
                CoordServer untrusted =
                        newUntrustedMemberBuilder(credential).join(seedAddress).start();
                CoordServer _ = SecurityTestSupport.startAndAwaitReady(
                        newTrustedMemberBuilder(3, credential).join(seedAddress))) {
            logs.awaitLine("Member 2", credential.expectedMessage);

            assertThat(seed.members()).containsKey(3).doesNotContainKey(1);
            assertNotReady(untrusted);
        }
    }

    @Test
    void membersReconnectWithReloadedCertificates() throws Exception {
        try (CoordEnsemble ensemble = CoordEnsemble.builder()
                .set("sslQuorum", "true")
                .set("sslQuorumReloadCertFiles", "true")
                .set(
                        "ssl.quorum.keyStore.location",
                        tlsFixture
                                .writeKeyStore("peer.jks", tlsFixture.authority.issueCertificate("CN=a", HOST))
                                .toString())
                .set("ssl.quorum.keyStore.password", TlsStoreFixture.PASSWORD)
                .set(
                        "ssl.quorum.trustStore.location",
                        tlsFixture.writeTrustStore("trust.pem").toString())
                .set("quorum.auth.enableSasl", "true")
                .start()) {
            CertificateAuthority newAuthority = new CertificateAuthority("Next");
            tlsFixture.writeAtomically(
                    "trust.pem",
                    TlsStoreFixture.encodePem(
                                    "CERTIFICATE", newAuthority.getCertificate().getEncoded())
                            .getBytes(UTF_8));
            tlsFixture.writeKeyStore("peer.jks", newAuthority.issueCertificate("CN=b", HOST));
            awaitWithTimeout()
                    .until(() -> logs.getLines().stream()
                                    .filter(line -> line.startsWith("Reloaded"))
                                    .count()
                            >= 3);

            EnsembleMember restarted = ensemble.leader();
            restarted.restart();
            ensemble.awaitReady();
            try (StockClient client = StockClient.connect(restarted.connectString())) {
                assertThat(client.create("/a", "")).isEqualTo("/a");
            }
        }
    }

    @Test
    void peerSecretFileIgnoresTrailingNewline() throws Exception {
        Path secretFile = Files.writeString(directory.resolve("secret"), SECRET + "\r\n");
        try (CoordServer first = newMemberBuilder(1)
                        .peerSecretFile(secretFile)
                        .set("quorum.auth.serverRequireSasl", "true")
                        .start();
                CoordServer second = SecurityTestSupport.startAndAwaitReady(
                        newMemberBuilder(2).peerSecret(SECRET));
                StockClient client = StockClient.connect(first.connectString() + "," + second.connectString())) {
            assertThat(client.create("/a", "")).isEqualTo("/a");
        }
        Files.writeString(secretFile, "\n");
        assertThatThrownBy(newMemberBuilder(1).peerSecretFile(secretFile)::start)
                .hasMessageContaining("is empty");
    }

    private static void assertNotReady(CoordServer server) {
        assertThatThrownBy(() -> server.awaitReady(Duration.ofMillis(50))).isInstanceOf(CoordException.class);
    }

    private CoordServerBuilder newTrustedMemberBuilder(int id, InvalidPeerCredential credential) throws Exception {
        return credential == InvalidPeerCredential.NO_SECRET || credential == InvalidPeerCredential.WRONG_SECRET
                ? newMemberBuilder(id).peerSecret(SECRET)
                : newTlsMemberBuilder(id, tlsFixture.authority.issueCertificate("CN=member", HOST));
    }

    /** Returns a builder for member 1, which has the lowest id and therefore initiates the connections. */
    private CoordServerBuilder newUntrustedMemberBuilder(InvalidPeerCredential credential) throws Exception {
        return switch (credential) {
            case NO_SECRET, NO_TLS -> newMemberBuilder(1);
            case WRONG_SECRET -> newMemberBuilder(1).peerSecret("a-wrong-guess-hunter2");
            case UNTRUSTED_CERTIFICATE ->
                newTlsMemberBuilder(1, tlsFixture.untrustedAuthority.issueCertificate("CN=member", HOST));
            case EXPIRED_CERTIFICATE ->
                newTlsMemberBuilder(1, tlsFixture.authority.issueExpiredCertificate("CN=member", HOST));
            case CERTIFICATE_WITHOUT_HOST ->
                newTlsMemberBuilder(1, tlsFixture.authority.issueCertificate("CN=zookeeper"));
            case CERTIFICATE_MATCHING_ONLY_REVERSE_DNS ->
                newTlsMemberBuilder(1, tlsFixture.authority.issueCertificate("CN=member", "localhost"));
        };
    }

    private CoordServerBuilder newTlsMemberBuilder(int id, KeyAndCertificate identity) throws Exception {
        Path keyStorePath = tlsFixture.writeKeyStore(id + ".pem", identity);
        Path trustStorePath = tlsFixture.writeTrustStore("trust.pem");
        return newMemberBuilder(id)
                .peerTls(tls -> tls.keyStore(keyStorePath, "").trustStore(trustStorePath, ""));
    }

    private CoordServerBuilder newMemberBuilder(int id) {
        CoordServerBuilder builder = SecurityTestSupport.newStandaloneBuilder(directory.resolve(String.valueOf(id)))
                .id(id)
                .clientAddress("0")
                // The rejected member takes no part in the first election.
                .bootstrapWithMajority(true);
        for (int i = 0; i < peerPorts.size(); i++) {
            if (listsOtherMembers || i + 1 == id) {
                builder.member(i + 1, HOST + ":" + peerPorts.get(i));
            }
        }
        return builder;
    }
}
