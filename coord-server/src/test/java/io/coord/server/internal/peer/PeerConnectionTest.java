package io.coord.server.internal.peer;

import static io.coord.server.internal.peer.PeerTestNetwork.await;
import static io.coord.server.internal.peer.PeerTestNetwork.configurePeers;
import static io.coord.server.internal.peer.PeerTestNetwork.newSettings;
import static io.coord.server.internal.peer.PeerTestNetwork.toLoopbackAddress;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.internal.peer.HandshakeMessage.Accept;
import io.coord.server.internal.peer.HandshakeMessage.AcceptAck;
import io.coord.server.internal.peer.HandshakeMessage.AuthResponse;
import io.coord.server.internal.peer.HandshakeMessage.ConnectionType;
import io.coord.server.internal.peer.HandshakeMessage.InitiatorHello;
import io.coord.server.internal.transport.NettyTransport;
import java.net.BindException;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class PeerConnectionTest {
    @RegisterExtension
    final PeerTestNetwork testNetwork = new PeerTestNetwork();

    static List<NettyTransport> listTransports() {
        return List.of(NettyTransport.detect(), NettyTransport.NIO);
    }

    @ParameterizedTest
    @MethodSource("listTransports")
    void concurrentConnectsEstablishOneLinkPerPair(NettyTransport transport) {
        testNetwork.transport = transport;
        PeerTestMember[] members =
                IntStream.rangeClosed(1, 5).mapToObj(testNetwork::startMember).toArray(PeerTestMember[]::new);
        configurePeers(members);

        for (int i = 0; i < members.length; i++) {
            for (int j = 0; j < i; j++) {
                members[i].assertExchangesFramesWith(members[j]);
            }
        }
        assertThat(members).allSatisfy(member -> assertThat(member.events).hasSize(4));
    }

    @ParameterizedTest
    @CsvSource({"1,2", "2,1"})
    void linksMemberWhosePeersAreConfiguredLate(int firstId, int secondId) {
        PeerTestMember firstMember = testNetwork.startMember(firstId);
        PeerTestMember secondMember = testNetwork.startMember(secondId);
        firstMember.setPeers(secondMember);
        secondMember.setPeers(firstMember);

        firstMember.assertExchangesFramesWith(secondMember);
        assertThat(testNetwork.logLines).noneMatch(line -> line.contains("rejected") || line.contains("refused"));
    }

    @ParameterizedTest
    @CsvSource({"1,2", "2,1"})
    void reconnectsToRestartedMember(int unchangedId, int restartedId) {
        PeerTestMember unchangedMember = testNetwork.startMember(unchangedId);
        PeerTestMember oldMember = testNetwork.startMember(restartedId);
        configurePeers(unchangedMember, oldMember);
        unchangedMember.assertExchangesFramesWith(oldMember);

        oldMember.close();
        await().until(() -> !unchangedMember.isLinkedTo(restartedId));
        testNetwork.awaitLog("Member " + unchangedId + " cannot connect to member " + restartedId);
        PeerTestMember restartedMember =
                testNetwork.createMember(newSettings(restartedId)).listen(oldMember.address.getPort());
        restartedMember.setPeers(unchangedMember);

        unchangedMember.assertExchangesFramesWith(restartedMember);
    }

    @ParameterizedTest
    @CsvSource({"1,2", "2,1"})
    void resetReportsLinkDownAndUpOnBothSides(int resettingId, int otherId) {
        PeerTestMember resettingMember = testNetwork.startMember(resettingId);
        PeerTestMember otherMember = testNetwork.startMember(otherId);
        configurePeers(resettingMember, otherMember);
        resettingMember.assertExchangesFramesWith(otherMember);

        resettingMember.runOnEventLoop(transport -> transport.resetLink(otherId));

        await().until(() -> resettingMember.events.size() == 3 && otherMember.events.size() == 3);
        resettingMember.assertExchangesFramesWith(otherMember);
    }

    @ParameterizedTest
    @CsvSource({"1,2", "2,1"})
    void addressChangeReplacesOnlyAffectedLink(int unchangedId, int movedId) {
        PeerTestMember member = testNetwork.startMember(unchangedId);
        PeerTestMember oldMember = testNetwork.startMember(movedId);
        PeerTestMember unaffectedMember = testNetwork.startMember(3);
        configurePeers(member, oldMember, unaffectedMember);
        member.assertExchangesFramesWith(oldMember);
        member.assertExchangesFramesWith(unaffectedMember);

        PeerTestMember movedMember = testNetwork.startMember(movedId);
        movedMember.setPeers(member);
        member.setPeers(movedMember, unaffectedMember);

        await().until(() -> member.events.contains("down " + movedId));
        member.assertExchangesFramesWith(movedMember);
        await().until(() -> !oldMember.isLinkedTo(unchangedId));
        assertThat(member.events).doesNotContain("down 3");
    }

    @Test
    void disconnectsAndRejectsRemovedPeer() {
        PeerTestMember member1 = testNetwork.startMember(1);
        PeerTestMember member2 = testNetwork.startMember(2);
        configurePeers(member1, member2);
        member1.assertExchangesFramesWith(member2);

        member2.setPeers(testNetwork.startMember(3));

        testNetwork.awaitLog("Member 2 rejected", "member 1, which is not a configured peer");
        assertThat(member2.events).containsExactly("up 1", "down 1");
    }

    @Test
    void stalledAttemptDelaysNeitherOtherPeersNorNextAttempt() throws Exception {
        PeerTestMember member1 = testNetwork.startMember(1);
        PeerTestMember member3 = testNetwork.startMember(3);
        ServerSocket member2Socket = testNetwork.openServerSocket();
        member1.setPeers(Map.of(2, toLoopbackAddress(member2Socket.getLocalPort()), 3, member3.address));
        member3.setPeers(member1);
        RawPeer stalledConnection = testNetwork.acceptConnection(member2Socket);
        member1.assertExchangesFramesWith(member3);

        testNetwork.connectTo(member1).exchangeHellos(ConnectionType.CONNECT_REQUEST, 2, 1);
        testNetwork.acceptConnection(member2Socket).acceptHandshakeAs(2);

        await().until(() -> member1.isLinkedTo(2));
        stalledConnection.expectMessage(InitiatorHello.class);
        assertThat(stalledConnection.readToEnd()).isEmpty();
    }

    @Test
    void retriesStalledAttemptAfterTimeout() throws Exception {
        PeerTestMember member1 = testNetwork.startMember(PeerSettings.of(1, 100, PeerTestNetwork.SHORT_TIMEOUT));
        ServerSocket member2Socket = testNetwork.openServerSocket();
        member1.setPeers(Map.of(2, toLoopbackAddress(member2Socket.getLocalPort())));

        testNetwork.acceptConnection(member2Socket).readToEnd();

        assertThat(testNetwork
                        .acceptConnection(member2Socket)
                        .expectMessage(InitiatorHello.class)
                        .initiatorId())
                .isEqualTo(1);
    }

    @Test
    void replacesHalfOpenLinkOnConnectRequestFromHigherId() throws Exception {
        PeerTestMember member1 = testNetwork.startMember(1);
        ServerSocket serverSocket = testNetwork.openServerSocket();
        member1.setPeers(Map.of(2, toLoopbackAddress(serverSocket.getLocalPort())));
        testNetwork.acceptConnection(serverSocket).acceptHandshakeAs(2);

        testNetwork.connectTo(member1).exchangeHellos(ConnectionType.CONNECT_REQUEST, 2, 1);
        testNetwork.acceptConnection(serverSocket).acceptHandshakeAs(2);

        await().untilAsserted(() -> assertThat(member1.events).containsExactly("up 2", "down 2", "up 2"));
    }

    @Test
    void replacesHalfOpenLinkWhenLowerIdReconnects() throws Exception {
        PeerTestMember member2 = testNetwork.startMember(2);
        ServerSocket serverSocket = testNetwork.openServerSocket();
        member2.setPeers(Map.of(1, toLoopbackAddress(serverSocket.getLocalPort())));
        assertThat(testNetwork
                        .acceptConnection(serverSocket)
                        .expectMessage(InitiatorHello.class)
                        .connectionType())
                .isEqualTo(ConnectionType.CONNECT_REQUEST);

        for (boolean linkedBefore : new boolean[] {false, true}) {
            RawPeer member1 = testNetwork.connectTo(member2).exchangeHellos(ConnectionType.LINK, 1, 2);
            member1.sendMessage(new AuthResponse(testNetwork
                    .acceptConnection(serverSocket)
                    .expectMessage(InitiatorHello.class)
                    .nonce()));
            assertThat(member1.expectMessage(Accept.class).alreadyLinked()).isEqualTo(linkedBefore);
            member1.sendMessage(new AcceptAck());
            await().until(() -> member2.isLinkedTo(1));
        }

        await().untilAsserted(() -> assertThat(member2.events).containsExactly("up 1", "down 1", "up 1"));
    }

    @Test
    void sendsHeartbeatsWhenIdleAndClosesLinkAtReadTimeout() throws Exception {
        PeerTestMember member1 =
                testNetwork.startMember(PeerSettings.of(1, 100, PeerTestNetwork.SHORT_TIMEOUT.multipliedBy(2)));
        ServerSocket serverSocket = testNetwork.openServerSocket();
        member1.setPeers(Map.of(2, toLoopbackAddress(serverSocket.getLocalPort())));

        assertThat(testNetwork
                        .acceptConnection(serverSocket)
                        .acceptHandshakeAs(2)
                        .readToEnd())
                .containsOnly(FrameDecoder.HEARTBEAT);

        testNetwork.awaitLog("lost its link to member 2", "no data received within the link timeout of 600 ms");
    }

    @ParameterizedTest
    @MethodSource("listTransports")
    void failsWithSingleLineMessageIfPortIsInUse(NettyTransport transport) {
        testNetwork.transport = transport;
        PeerTestMember member1 = testNetwork.startMember(1);

        assertThatThrownBy(() -> testNetwork.createMember(newSettings(2)).listen(member1.address.getPort()))
                .cause()
                .isInstanceOf(BindException.class)
                .hasMessageMatching("cannot listen for peers on 127.0.0.1:\\d+: .*in use.*");
    }

    @ParameterizedTest
    @MethodSource("listTransports")
    void rebindingKeepsEstablishedLinks(NettyTransport transport) {
        testNetwork.transport = transport;
        PeerTestMember member1 = testNetwork.startMember(1);
        PeerTestMember member2 = testNetwork.startMember(2);
        configurePeers(member1, member2);
        member1.assertExchangesFramesWith(member2);

        member1.transport.stopListening(toLoopbackAddress(0));
        member1.listen(member1.address.getPort());

        member1.assertExchangesFramesWith(member2);
        assertThat(member1.events).containsExactly("up 2");
    }

    @ParameterizedTest
    @MethodSource("listTransports")
    void closeDuringHandshakeReleasesPortAndConnections(NettyTransport transport) throws Exception {
        testNetwork.transport = transport;
        ServerSocket unresponsiveSocket = testNetwork.openServerSocket();
        int port = 0;
        for (int iteration = 0; iteration < 20; iteration++) {
            PeerTestMember member1 = testNetwork.createMember(newSettings(1)).listen(port);
            port = member1.address.getPort();
            member1.setPeers(Map.of(2, toLoopbackAddress(unresponsiveSocket.getLocalPort())));
            RawPeer outboundConnection = testNetwork.acceptConnection(unresponsiveSocket);
            RawPeer inboundConnection = testNetwork.connectTo(member1);
            inboundConnection.expectMessage(HandshakeMessage.AcceptorHello.class);

            member1.close();

            outboundConnection.readToEnd();
            assertThat(inboundConnection.readToEnd()).isEmpty();
            assertThat(member1.transport.listen(toLoopbackAddress(0))).failsWithin(PeerTestNetwork.LONG_TIMEOUT);
        }
    }
}
