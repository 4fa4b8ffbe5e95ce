package io.coord.server.internal.peer;

import static io.coord.server.internal.peer.PeerTestNetwork.MAX_FRAME_BYTES;
import static io.coord.server.internal.peer.PeerTestNetwork.await;
import static io.coord.server.internal.peer.PeerTestNetwork.configurePeers;
import static io.coord.server.internal.peer.PeerTestNetwork.toLoopbackAddress;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PeerFramesTest {
    @RegisterExtension
    final PeerTestNetwork testNetwork = new PeerTestNetwork();

    private PeerTestMember member1;
    private PeerTestMember member2;

    static byte[] generateRandomBytes(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    @BeforeEach
    void startLinkedMembers() {
        member1 = testNetwork.startMember(1);
        member2 = testNetwork.startMember(2);
        configurePeers(member1, member2);
        member1.assertExchangesFramesWith(member2);
    }

    private RawPeer addThirdPeer() throws Exception {
        ServerSocket serverSocket = testNetwork.openServerSocket();
        member1.setPeers(Map.of(2, member2.address, 3, toLoopbackAddress(serverSocket.getLocalPort())));
        RawPeer member3 = testNetwork.acceptConnection(serverSocket).acceptHandshakeAs(3);
        await().until(() -> member1.isLinkedTo(3));
        return member3;
    }

    private void sendToMember2(List<byte[]> frames) {
        member1.runOnEventLoop(transport -> {
            frames.forEach(frame -> transport.sendFrame(2, ByteBuffer.wrap(frame)));
            transport.flush();
        });
    }

    @Test
    void deliversFramesOfAllSizesIntactAndInOrder() {
        List<byte[]> frames = Stream.of(0, 1, 300_000, MAX_FRAME_BYTES, 0, 1 << 20, (1 << 20) + 1, 5)
                .map(PeerFramesTest::generateRandomBytes)
                .toList();

        sendToMember2(frames);

        assertThat(frames).allMatch(frame -> Arrays.equals(frame, member2.awaitNextFrame()));
    }

    @Test
    void concatenatesAndCopiesPartsWithoutConsumingBuffers() {
        ByteBuffer head = ByteBuffer.wrap(new byte[] {0, 1, 2, 0}, 1, 2);
        ByteBuffer tail = ByteBuffer.wrap(new byte[] {3}).asReadOnlyBuffer();

        member1.runOnEventLoop(transport -> {
            transport.sendFrame(2, head, tail);
            head.put(1, (byte) 9);
            transport.sendFrame(2, head, tail);
            transport.flush();
        });

        assertThat(member2.awaitNextFrame()).containsExactly(1, 2, 3);
        assertThat(member2.awaitNextFrame()).containsExactly(9, 2, 3);
    }

    @Test
    void dropsFramesSentWhileLinkIsDown() {
        member1.runOnEventLoop(transport -> {
            transport.resetLink(2);
            transport.sendFrame(2, ByteBuffer.allocate(1));
            transport.sendFrame(99, ByteBuffer.allocate(1));
            transport.flush();
        });

        await().until(() -> member1.events.size() == 3 && member2.events.size() == 3);
        member1.assertExchangesFramesWith(member2);
    }

    @Test
    void resetFromListenerDropsUndeliveredFrames() {
        member2.frameHandler = frame -> {
            member2.frames.add(frame);
            member2.transport.resetLink(1);
        };

        sendToMember2(List.of(new byte[1], new byte[2], new byte[3]));

        await().until(() -> member2.events.size() == 3);
        assertThat(member2.frames).containsExactly(new byte[1]);
    }

    @Test
    void listenerExceptionClosesLink() {
        member2.frameHandler = frame -> {
            throw new IllegalStateException("unreadable");
        };

        sendToMember2(List.of(new byte[1]));

        await().until(() -> member2.events.contains("down 1"));
        testNetwork.awaitLog("Member 2 caught an unexpected exception on its link to member 1");
    }

    @Test
    void closeFlushesQueuedFrames() {
        member1.runOnEventLoop(transport -> {
            transport.sendFrame(2, ByteBuffer.wrap(new byte[] {7}));
            transport.close();
        });

        assertThat(member2.awaitNextFrame()).containsExactly(7);
    }

    @Test
    void rejectsOversizedOutboundFrame() {
        assertThatThrownBy(() -> sendToMember2(List.of(new byte[MAX_FRAME_BYTES + 1])))
                .hasCauseInstanceOf(IllegalArgumentException.class);

        member1.assertExchangesFramesWith(member2);
    }

    @Test
    void oversizedInboundFrameClosesLink() throws Exception {
        addThirdPeer()
                .writeBytes(ByteBuffer.allocate(Integer.BYTES)
                        .putInt(MAX_FRAME_BYTES + 1)
                        .array());

        await().until(() -> !member1.isLinkedTo(3));
        testNetwork.awaitLog("is closing its link to member 3", "exceeds maxFrameBytes=" + MAX_FRAME_BYTES);
    }

    @Test
    void closesOnlySlowReadersLinkAtQueueLimit() throws Exception {
        addThirdPeer();
        ByteBuffer oneMibFrame = ByteBuffer.allocate(1 << 20);
        int queueLimitMib = PeerTestNetwork.newSettings(1).getMaxQueuedBytes() >> 20;

        int sentMib = 0;
        for (; sentMib < 2 * queueLimitMib && member1.isLinkedTo(3); sentMib++) {
            member1.runOnEventLoop(transport -> {
                transport.sendFrame(3, oneMibFrame);
                transport.flush();
            });
        }

        assertThat(sentMib).isStrictlyBetween(queueLimitMib - 1, 2 * queueLimitMib);
        testNetwork.awaitLog("lost its link to member 3", "peer reads too slowly");
        member1.assertExchangesFramesWith(member2);
    }
}
