package io.coord.server.internal.peer;

import static io.coord.server.internal.peer.PeerTestNetwork.await;
import static io.coord.server.internal.peer.PeerTestNetwork.configurePeers;
import static io.coord.server.internal.peer.PeerTestNetwork.newSettings;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.server.internal.peer.CertificateAuthority.KeyAndCertificate;
import io.coord.server.internal.security.CertificateHosts;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PeerTlsTest {
    private static final CertificateAuthority AUTHORITY = new CertificateAuthority("authority");
    private static final KeyAndCertificate LOOPBACK_CERTIFICATE = AUTHORITY.issueCertificate("CN=member", "127.0.0.1");

    @RegisterExtension
    final PeerTestNetwork testNetwork = new PeerTestNetwork();

    private static PeerTls newPeerTls(KeyAndCertificate certificate, boolean hostnameVerification) throws SSLException {
        SslContext client = buildTrustingAuthority(
                SslContextBuilder.forClient().keyManager(certificate.key(), certificate.certificate()));
        SslContext server =
                buildTrustingAuthority(SslContextBuilder.forServer(certificate.key(), certificate.certificate()));
        return new PeerTls(() -> client, () -> server, hostnameVerification);
    }

    private static SslContext buildTrustingAuthority(SslContextBuilder builder) throws SSLException {
        return builder.trustManager(AUTHORITY.getCertificate()).build();
    }

    private PeerTestMember startTlsMember(int id, KeyAndCertificate certificate) throws SSLException {
        return testNetwork.startMember(newSettings(id).withTls(newPeerTls(certificate, true)));
    }

    private void assertRejected(PeerTestMember validMember, PeerTestMember invalidMember, String expectedReason) {
        configurePeers(validMember, invalidMember);
        testNetwork.awaitLog("Member " + validMember.id + " ", expectedReason);
        assertThat(validMember.events).isEmpty();
        assertThat(invalidMember.events).isEmpty();
    }

    @Test
    void verifiedMembersLinkWithoutDialBackAndExchangeLargeFrames() throws Exception {
        PeerTestMember member1 = startTlsMember(1, LOOPBACK_CERTIFICATE);
        PeerTestMember member2 = startTlsMember(2, LOOPBACK_CERTIFICATE);
        member2.setPeers(Map.of(
                1,
                PeerTestNetwork.toLoopbackAddress(testNetwork.openServerSocket().getLocalPort())));
        member1.setPeers(member2);
        member1.assertExchangesFramesWith(member2);

        byte[] largeFrame = PeerFramesTest.generateRandomBytes(3 << 20);
        member1.runOnEventLoop(transport -> {
            transport.sendFrame(2, ByteBuffer.wrap(largeFrame));
            transport.flush();
        });

        assertThat(member2.awaitNextFrame()).isEqualTo(largeFrame);
    }

    @ParameterizedTest
    @CsvSource({"1,2", "2,1"})
    void rejectsCertificateFromUntrustedAuthority(int validId, int invalidId) throws Exception {
        KeyAndCertificate untrustedCertificate =
                new CertificateAuthority("authority").issueCertificate("CN=member", "127.0.0.1");
        assertRejected(
                startTlsMember(validId, LOOPBACK_CERTIFICATE),
                startTlsMember(invalidId, untrustedCertificate),
                "PKIX path");
    }

    @ParameterizedTest
    @CsvSource({"1,2", "2,1"})
    void rejectsExpiredCertificate(int validId, int invalidId) throws Exception {
        KeyAndCertificate expiredCertificate = AUTHORITY.issueExpiredCertificate("CN=member", "127.0.0.1");
        assertRejected(
                startTlsMember(validId, LOOPBACK_CERTIFICATE),
                startTlsMember(invalidId, expiredCertificate),
                "validity check failed");
    }

    @ParameterizedTest
    @CsvSource({"1,2", "2,1"})
    void rejectsCertificateMatchingOnlyByReverseDnsOrOverriddenCommonName(int validId, int invalidId) throws Exception {
        KeyAndCertificate mismatchedCertificate = AUTHORITY.issueCertificate("CN=127.0.0.1", "localhost");
        assertRejected(
                startTlsMember(validId, LOOPBACK_CERTIFICATE),
                startTlsMember(invalidId, mismatchedCertificate),
                "is not for 127.0.0.1 but for [localhost]");
    }

    @Test
    void rejectsInitiatorWithoutCertificate() throws Exception {
        SslContext anonymousContext = buildTrustingAuthority(SslContextBuilder.forClient());
        PeerTls tls = new PeerTls(
                () -> anonymousContext, newPeerTls(LOOPBACK_CERTIFICATE, false).serverContext(), false);
        PeerTestMember member2 =
                testNetwork.startMember(newSettings(2).withTls(newPeerTls(LOOPBACK_CERTIFICATE, false)));

        assertRejected(
                member2,
                testNetwork.startMember(newSettings(1).withTls(tls)),
                "rejected a connection from 127.0.0.1: TLS failed");
    }

    @ParameterizedTest
    @CsvSource({"1,2", "2,1"})
    void rejectsPlaintextMember(int validId, int invalidId) throws Exception {
        assertRejected(
                startTlsMember(validId, LOOPBACK_CERTIFICATE),
                testNetwork.startMember(invalidId),
                "peer does not use TLS");
        testNetwork.awaitLog("Member " + invalidId + " rejected", "only one side uses TLS");
    }

    @Test
    void matchesHostByAlternativeNameOrCommonName() throws Exception {
        NameResolver nameResolver = host -> InetAddress.getAllByName("127.0.0.1");
        KeyAndCertificate member1Certificate = AUTHORITY.issueCertificate("CN=unrelated", "other.test", "one.test");
        PeerTestMember member1 = testNetwork.startMember(
                newSettings(1).withNameResolver(nameResolver).withTls(newPeerTls(member1Certificate, true)));
        PeerTestMember member2 = testNetwork.startMember(newSettings(2)
                .withNameResolver(nameResolver)
                .withTls(newPeerTls(AUTHORITY.issueCertificate("O=x,CN=two.test"), true)));
        member1.address = InetSocketAddress.createUnresolved("one.test", member1.address.getPort());
        member2.address = InetSocketAddress.createUnresolved("two.test", member2.address.getPort());
        configurePeers(member1, member2);

        member1.assertExchangesFramesWith(member2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void acceptsAnyTrustedCertificateWithoutHostnameVerification(boolean withSecret) throws Exception {
        PeerTls tls = newPeerTls(AUTHORITY.issueCertificate("CN=anyone"), false);
        PeerTestMember member1 =
                testNetwork.startMember(newSettings(1).withTls(tls).withSecret(withSecret ? "secret" : null));
        PeerTestMember member2 =
                testNetwork.startMember(newSettings(2).withTls(tls).withSecret(withSecret ? "secret" : null));
        configurePeers(member1, member2);

        member1.assertExchangesFramesWith(member2);
    }

    @Test
    void requiresDialBackWithoutHostnameVerification() throws Exception {
        PeerTls tls = newPeerTls(LOOPBACK_CERTIFICATE, false);
        PeerTestMember spoofingMember = testNetwork.startMember(newSettings(1).withTls(tls));
        PeerTestMember member2 = testNetwork.startMember(newSettings(2).withTls(tls));
        member2.setPeers(Map.of(1, testNetwork.startMember(newSettings(3).withTls(tls)).address));
        spoofingMember.setPeers(member2);

        testNetwork.awaitLog("Member 2 rejected", "dial-back to 127.0.0.1:", " failed");
        assertThat(member2.events).isEmpty();
    }

    @Test
    void usesRenewedCertificateWithoutRestart() throws Exception {
        AtomicReference<PeerTls> currentTls =
                new AtomicReference<>(newPeerTls(AUTHORITY.issueExpiredCertificate("CN=a", "127.0.0.1"), true));
        PeerTls reloadingTls = new PeerTls(
                () -> currentTls.get().clientContext().get(),
                () -> currentTls.get().serverContext().get(),
                true);
        PeerTestMember member1 = startTlsMember(1, LOOPBACK_CERTIFICATE);
        PeerTestMember member2 = testNetwork.startMember(newSettings(2).withTls(reloadingTls));
        assertRejected(member1, member2, "validity check failed");

        currentTls.set(newPeerTls(LOOPBACK_CERTIFICATE, true));

        member1.assertExchangesFramesWith(member2);
    }

    @Test
    void resetWithQueuedOutputClosesBothSides() throws Exception {
        PeerTestMember member1 = startTlsMember(1, LOOPBACK_CERTIFICATE);
        PeerTestMember member2 = startTlsMember(2, LOOPBACK_CERTIFICATE);
        configurePeers(member1, member2);
        member1.assertExchangesFramesWith(member2);

        member1.runOnEventLoop(transport -> {
            transport.sendFrame(2, ByteBuffer.allocate(1 << 20));
            transport.resetLink(2);
        });

        await().until(() -> member1.events.size() == 3 && member2.events.size() == 3);
        member1.assertExchangesFramesWith(member2);
    }

    @ParameterizedTest
    @CsvSource({
        "A.Test, a.test., true",
        "*.zk.test, a.zk.test, true",
        "*.zk.test, a.b.zk.test, false",
        "*.zk.test, zk.test, false",
        "a*.zk.test, ab.zk.test, false",
        "*, a, false",
        "*.0.0.1, 127.0.0.1, false",
        "0:0:0:0:0:0:0:1, ::1, true",
        "127.0.0.2, 127.0.0.1, false"
    })
    void matchesHostNamesByHttpsRules(String name, String host, boolean expectedMatch) {
        assertThat(CertificateHosts.matches(name, host)).isEqualTo(expectedMatch);
    }
}
