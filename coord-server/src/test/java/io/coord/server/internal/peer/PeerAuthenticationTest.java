package io.coord.server.internal.peer;

import static io.coord.server.internal.peer.PeerTestNetwork.await;
import static io.coord.server.internal.peer.PeerTestNetwork.configurePeers;
import static io.coord.server.internal.peer.PeerTestNetwork.newSettings;
import static io.coord.server.internal.peer.PeerTestNetwork.toLoopbackAddress;
import static io.coord.server.internal.peer.RawPeer.NONCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.server.internal.peer.HandshakeMessage.Accept;
import io.coord.server.internal.peer.HandshakeMessage.AcceptAck;
import io.coord.server.internal.peer.HandshakeMessage.AcceptorHello;
import io.coord.server.internal.peer.HandshakeMessage.AuthResponse;
import io.coord.server.internal.peer.HandshakeMessage.ConnectionType;
import io.coord.server.internal.peer.HandshakeMessage.InitiatorHello;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PeerAuthenticationTest {
    private static final String SECRET = "open sesame";

    @RegisterExtension
    final PeerTestNetwork testNetwork = new PeerTestNetwork();

    /** Opens a server socket, and configures it as the address of the only peer of {@code member}. */
    private ServerSocket configureMockPeer(int peerId, PeerTestMember member) throws Exception {
        ServerSocket serverSocket = testNetwork.openServerSocket();
        member.setPeers(Map.of(peerId, toLoopbackAddress(serverSocket.getLocalPort())));
        return serverSocket;
    }

    @Test
    void rejectsUnsupportedProtocolVersionAndLogsOnce() throws Exception {
        PeerTestMember member2 = testNetwork.startMember(2);
        byte[] hello = new InitiatorHello(ConnectionType.LINK, 1, 2, false, NONCE).toFrame();
        ByteBuffer.wrap(hello).putShort(2 * Integer.BYTES, (short) 7);

        for (int i = 0; i < 5; i++) {
            testNetwork.connectTo(member2).writeBytes(hello).readToEnd();
        }

        testNetwork.awaitLog("version 7");
        assertThat(testNetwork.logLines)
                .containsExactly("Member 2 rejected a connection from 127.0.0.1: "
                        + "unsupported peer protocol version 7, expected 1");
    }

    @Test
    void rejectsUnknownMemberIdsWithRateLimitedLogging() throws Exception {
        PeerTestMember member2 = testNetwork.startMember(2);
        member2.setPeers(Map.of(2, member2.address));

        for (int id = 100; id < 200; id++) {
            assertThat(testNetwork
                            .connectTo(member2)
                            .exchangeHellos(ConnectionType.LINK, id, 2)
                            .readToEnd())
                    .isEmpty();
        }

        testNetwork.awaitLog("member 100, which is not a configured peer");
        assertThat(testNetwork.logLines).hasSizeLessThan(100);
    }

    @Test
    void logsMemberIdMismatchOnBothSides() {
        PeerTestMember member1 = testNetwork.startMember(1);
        PeerTestMember member3 = testNetwork.startMember(3);
        member3.setPeers(Map.of());

        member1.setPeers(Map.of(2, member3.address));

        testNetwork.awaitLog("Member 1 cannot establish a link to member 2", "the address belongs to member 3");
        testNetwork.awaitLog("Member 3 rejected", "expects member 2");
    }

    @Test
    void rejectsOtherProtocol() throws Exception {
        PeerTestMember member1 = testNetwork.startMember(1);

        testNetwork
                .connectTo(member1)
                .writeBytes("GET / HTTP/1.1\r\n\r\n".getBytes(StandardCharsets.US_ASCII))
                .readToEnd();

        testNetwork.awaitLog("rejected", "does not use coord's peer protocol");
    }

    @Test
    void spoofedMemberIdReceivesNoDataAndDoesNotAffectLink() throws Exception {
        PeerTestMember member1 = testNetwork.startMember(1);
        PeerTestMember member2 = testNetwork.startMember(2);
        configurePeers(member1, member2);
        member1.assertExchangesFramesWith(member2);

        RawPeer unauthenticatedPeer = testNetwork.connectTo(member2);
        byte[] acceptorNonce =
                unauthenticatedPeer.expectMessage(AcceptorHello.class).nonce();
        unauthenticatedPeer.sendMessage(new InitiatorHello(ConnectionType.LINK, 1, 2, false, NONCE));
        member1.assertExchangesFramesWith(member2);
        unauthenticatedPeer
                .sendMessage(new AuthResponse(acceptorNonce))
                .sendMessage(new AuthResponse(NONCE))
                .sendMessage(new AcceptAck());

        assertThat(unauthenticatedPeer.readToEnd()).isEmpty();
        member1.assertExchangesFramesWith(member2);
        assertThat(member2.events).containsExactly("up 1");
    }

    @Test
    void nonceEchoDoesNotAuthenticateAnotherConnection() throws Exception {
        PeerTestMember member2 = testNetwork.startMember(2);
        ServerSocket serverSocket = configureMockPeer(1, member2);
        testNetwork.acceptConnection(serverSocket).expectMessage(InitiatorHello.class);
        RawPeer unauthenticatedPeer = testNetwork.connectTo(member2).exchangeHellos(ConnectionType.LINK, 1, 2);
        byte[] unauthenticatedPeerNonce = testNetwork
                .acceptConnection(serverSocket)
                .expectMessage(InitiatorHello.class)
                .nonce();
        RawPeer member1 = testNetwork.connectTo(member2).exchangeHellos(ConnectionType.LINK, 1, 2);
        byte[] member1Nonce = testNetwork
                .acceptConnection(serverSocket)
                .expectMessage(InitiatorHello.class)
                .nonce();

        member1.sendMessage(new AuthResponse(unauthenticatedPeerNonce))
                .sendMessage(new AuthResponse(member1Nonce))
                .expectMessage(Accept.class);
        member1.sendMessage(new AcceptAck());

        assertThat(unauthenticatedPeer.readToEnd()).isEmpty();
        await().untilAsserted(() -> assertThat(member2.events).containsExactly("up 1"));
    }

    @Test
    void echoesNonceOnlyToConfiguredAddress() throws Exception {
        PeerTestMember member1 = testNetwork.startMember(1);
        RawPeer member2 = testNetwork.acceptConnection(configureMockPeer(2, member1));
        member2.expectMessage(InitiatorHello.class);

        assertThat(testNetwork
                        .connectTo(member1)
                        .exchangeHellos(ConnectionType.CHALLENGE, 2, 1)
                        .readToEnd())
                .isEmpty();

        assertThat(member2.expectMessage(AuthResponse.class).proof()).isEqualTo(NONCE);
    }

    @Test
    void forgedConnectRequestDoesNotReplaceEstablishedLink() throws Exception {
        PeerTestMember member1 = testNetwork.startMember(1);
        ServerSocket serverSocket = configureMockPeer(2, member1);
        testNetwork.acceptConnection(serverSocket).acceptHandshakeAs(2);

        testNetwork.connectTo(member1).exchangeHellos(ConnectionType.CONNECT_REQUEST, 2, 1);
        RawPeer redundantConnection =
                testNetwork.acceptConnection(serverSocket).sendMessage(new AcceptorHello(2, false, NONCE));
        redundantConnection.expectMessage(InitiatorHello.class);

        assertThat(redundantConnection.sendMessage(new Accept(true)).readToEnd())
                .isEmpty();
        assertThat(member1.events).containsExactly("up 2");
    }

    @Test
    void forgedConnectRequestsAndChallengesDoNotCloseLink() throws Exception {
        PeerTestMember member1 = testNetwork.startMember(1);
        PeerTestMember member2 = testNetwork.startMember(2);
        configurePeers(member1, member2);
        member1.assertExchangesFramesWith(member2);

        for (int i = 0; i < 50; i++) {
            testNetwork
                    .connectTo(member1)
                    .exchangeHellos(i % 2 == 0 ? ConnectionType.CONNECT_REQUEST : ConnectionType.CHALLENGE, 2, 1)
                    .readToEnd();
            member1.assertExchangesFramesWith(member2);
        }

        assertThat(member1.events).containsExactly("up 2");
    }

    @Test
    void forgedConnectRequestsDoNotAbortHandshake() throws Exception {
        PeerTestMember member1 = testNetwork.startMember(1);
        RawPeer slowAcceptor = testNetwork.acceptConnection(configureMockPeer(2, member1));

        for (int i = 0; i < 5; i++) {
            testNetwork
                    .connectTo(member1)
                    .exchangeHellos(ConnectionType.CONNECT_REQUEST, 2, 1)
                    .readToEnd();
        }
        slowAcceptor.acceptHandshakeAs(2);

        await().until(() -> member1.isLinkedTo(2));
    }

    @Test
    void evictsOldestPendingHandshakeAndStillAcceptsMembers() throws Exception {
        PeerTestMember member1 = testNetwork.startMember(1);
        PeerTestMember member2 = testNetwork.startMember(2);
        RawPeer oldestConnection = testNetwork.connectTo(member2);
        oldestConnection.expectMessage(AcceptorHello.class);
        for (int i = 0; i < PendingHandshakes.CAPACITY; i++) {
            testNetwork.connectTo(member2).expectMessage(AcceptorHello.class);
        }
        assertThat(oldestConnection.readToEnd()).isEmpty();

        configurePeers(member1, member2);

        member1.assertExchangesFramesWith(member2);
    }

    @Test
    void closesIdleConnectionAtHandshakeTimeout() throws Exception {
        testNetwork
                .connectTo(testNetwork.startMember(PeerSettings.of(1, 100, PeerTestNetwork.SHORT_TIMEOUT)))
                .readToEnd();

        testNetwork.awaitLog("rejected", "handshake timed out after 300 ms");
    }

    @Test
    void closesConnectionAfterTooManyHandshakeMessages() throws Exception {
        PeerTestMember member2 = testNetwork.startMember(2);
        configureMockPeer(1, member2);
        RawPeer unauthenticatedPeer = testNetwork.connectTo(member2).exchangeHellos(ConnectionType.LINK, 1, 2);

        for (int i = 0; i < PeerHandshake.MAX_MESSAGES; i++) {
            unauthenticatedPeer.sendMessage(new AuthResponse(NONCE));
        }

        assertThat(unauthenticatedPeer.readToEnd()).isEmpty();
        testNetwork.awaitLog("too many handshake messages");
    }

    @Test
    void sharedSecretAuthenticatesWithoutDialBack() throws Exception {
        PeerTestMember member1 = testNetwork.startMember(newSettings(1).withSecret(SECRET));
        PeerTestMember member2 = testNetwork.startMember(newSettings(2).withSecret(SECRET));
        configureMockPeer(1, member2);
        member1.setPeers(member2);

        member1.assertExchangesFramesWith(member2);
    }

    @ParameterizedTest
    @CsvSource({
        "open sesame, open barley, Member 2 rejected, peer's shared secret does not match",
        ", open sesame, Member 2 rejected, peer has no shared secret",
        "open sesame, , Member 1 cannot establish a link, peer has no shared secret"
    })
    void rejectsMismatchedOrMissingSecret(
            String secret1, String secret2, String expectedLogPrefix, String expectedReason) {
        PeerTestMember member1 = testNetwork.startMember(newSettings(1).withSecret(secret1));
        PeerTestMember member2 = testNetwork.startMember(newSettings(2).withSecret(secret2));
        configurePeers(member1, member2);

        testNetwork.awaitLog(expectedLogPrefix, expectedReason);
        assertThat(member1.events).isEmpty();
        assertThat(member2.events).isEmpty();
        assertThat(testNetwork.logLines).noneMatch(line -> line.contains("sesame"));
    }

    @Test
    void initiatorRejectsReflectedProofAndAcceptWithoutProof() throws Exception {
        PeerTestMember member1 = testNetwork.startMember(newSettings(1).withSecret(SECRET));
        ServerSocket serverSocket = configureMockPeer(2, member1);

        RawPeer reflectingPeer =
                testNetwork.acceptConnection(serverSocket).sendMessage(new AcceptorHello(2, true, NONCE));
        reflectingPeer.expectMessage(InitiatorHello.class);
        assertThat(reflectingPeer
                        .sendMessage(reflectingPeer.expectMessage(AuthResponse.class))
                        .readToEnd())
                .isEmpty();
        testNetwork.awaitLog("peer's shared secret does not match");

        testNetwork
                .acceptConnection(serverSocket)
                .sendMessage(new AcceptorHello(2, true, NONCE))
                .sendMessage(new Accept(false))
                .readToEnd();
        testNetwork.awaitLog("unexpected handshake message");
        assertThat(member1.events).isEmpty();
    }

    @Test
    void rejectsProofReplayedOnAnotherConnection() throws Exception {
        PeerTestMember member1 = testNetwork.startMember(newSettings(1).withSecret(SECRET));
        PeerTestMember member2 = testNetwork.startMember(newSettings(2).withSecret(SECRET));
        configureMockPeer(1, member2);
        RawPeer recordingPeer = testNetwork
                .acceptConnection(configureMockPeer(2, member1))
                .sendMessage(testNetwork.connectTo(member2).expectMessage(AcceptorHello.class));
        InitiatorHello hello = recordingPeer.expectMessage(InitiatorHello.class);
        AuthResponse authResponse = recordingPeer.expectMessage(AuthResponse.class);

        RawPeer replayingPeer = testNetwork.connectTo(member2);
        replayingPeer.expectMessage(AcceptorHello.class);

        assertThat(replayingPeer.sendMessage(hello).sendMessage(authResponse).readToEnd())
                .isEmpty();
        testNetwork.awaitLog("Member 2 rejected", "peer's shared secret does not match");
    }

    @Test
    void ignoresForgedChallengeWhenSecretIsConfigured() throws Exception {
        PeerTestMember member1 = testNetwork.startMember(newSettings(1).withSecret(SECRET));
        RawPeer member2 = testNetwork.acceptConnection(configureMockPeer(2, member1));
        member2.expectMessage(InitiatorHello.class);

        testNetwork
                .connectTo(member1)
                .sendMessage(new InitiatorHello(ConnectionType.CHALLENGE, 2, 1, true, NONCE))
                .readToEnd();

        assertThat(member2.sendMessage(new AcceptorHello(2, true, NONCE))
                        .expectMessage(AuthResponse.class)
                        .proof())
                .hasSize(32);
    }

    @Test
    void settingsToStringOmitsSecret() {
        assertThat(newSettings(1).withSecret(SECRET).toString()).doesNotContain(SECRET);
    }
}
