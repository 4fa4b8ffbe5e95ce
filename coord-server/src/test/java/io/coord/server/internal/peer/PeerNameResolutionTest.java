package io.coord.server.internal.peer;

import static io.coord.server.internal.peer.PeerTestNetwork.await;
import static io.coord.server.internal.peer.PeerTestNetwork.configurePeers;
import static io.coord.server.internal.peer.PeerTestNetwork.newSettings;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.server.internal.peer.HandshakeMessage.ConnectionType;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PeerNameResolutionTest {
    @RegisterExtension
    final PeerTestNetwork testNetwork = new PeerTestNetwork();

    private final Map<String, List<String>> dnsRecords = new ConcurrentHashMap<>();

    private InetAddress[] resolveHost(String host) throws UnknownHostException {
        List<String> addresses = dnsRecords.get(host);
        if (addresses == null) {
            throw new UnknownHostException(host + " is unknown");
        }
        return addresses.stream()
                .map(NetUtil::createInetAddressFromIpAddressString)
                .toArray(InetAddress[]::new);
    }

    private PeerTestMember startMemberWithHostName(int id, String hostName) {
        PeerTestMember member = testNetwork.startMember(newSettings(id).withNameResolver(this::resolveHost));
        member.address = InetSocketAddress.createUnresolved(hostName, member.address.getPort());
        return member;
    }

    private ServerSocket bindSamePortOnSecondLoopbackAddress(PeerTestMember member) throws IOException {
        try {
            return testNetwork.openServerSocket("127.0.0.2", member.address.getPort());
        } catch (BindException e) {
            return Assumptions.abort("This machine has only one loopback address");
        }
    }

    @Test
    void followsDnsRecordThatAppearsAndThenChanges() throws Exception {
        PeerTestMember member1 = startMemberWithHostName(1, "127.0.0.1");
        PeerTestMember member2 = startMemberWithHostName(2, "two.test");
        ServerSocket oldAddressSocket = bindSamePortOnSecondLoopbackAddress(member2);
        member1.setPeers(member2);
        testNetwork.awaitLog("cannot connect to member 2", "two.test is unknown");

        dnsRecords.put("two.test", List.of("127.0.0.2"));
        RawPeer oldConnection = testNetwork.acceptConnection(oldAddressSocket).acceptHandshakeAs(2);
        dnsRecords.put("two.test", List.of("127.0.0.1"));
        oldConnection.close();
        await().until(() -> member1.events.contains("down 2"));
        member2.setPeers(member1);

        member1.assertExchangesFramesWith(member2);
    }

    @Test
    void triesEachResolvedAddressInOrder() throws Exception {
        PeerTestMember member1 = startMemberWithHostName(1, "127.0.0.1");
        PeerTestMember member2 = startMemberWithHostName(2, "two.test");
        ServerSocket firstAddressSocket = bindSamePortOnSecondLoopbackAddress(member2);
        dnsRecords.put("two.test", List.of("127.0.0.2", "127.0.0.1"));
        member2.setPeers(Map.of(2, member2.address));
        member1.setPeers(member2);

        testNetwork.acceptConnection(firstAddressSocket).close();

        testNetwork.awaitLog("Member 2 rejected", "member 1, which is not a configured peer");
    }

    @Test
    void slowLookupUsesOneThreadAndDelaysNoOtherPeer() throws Exception {
        List<String> lookedUpHosts = new CopyOnWriteArrayList<>();
        CompletableFuture<Void> slowLookupReleased = new CompletableFuture<>();
        PeerTestMember member1 = testNetwork.startMember(newSettings(1).withNameResolver(host -> {
            lookedUpHosts.add(host);
            if (host.equals("slow.test")) {
                PeerTestMember.awaitResult(slowLookupReleased);
            }
            return resolveHost(host);
        }));
        PeerTestMember member2 = startMemberWithHostName(2, "slow.test");
        PeerTestMember member3 = startMemberWithHostName(3, "quick.test");
        dnsRecords.put("slow.test", List.of("127.0.0.1"));
        dnsRecords.put("quick.test", List.of("127.0.0.1"));
        configurePeers(member1, member2, member3);

        member1.assertExchangesFramesWith(member3);
        testNetwork
                .connectTo(member1)
                .exchangeHellos(ConnectionType.CONNECT_REQUEST, 2, 1)
                .readToEnd();
        await().untilAsserted(() ->
                assertThat(lookedUpHosts).containsOnlyOnce("slow.test").doesNotContain("127.0.0.1"));

        slowLookupReleased.complete(null);
        member1.assertExchangesFramesWith(member2);
    }

    @Test
    void listenRetriesUntilHostResolvesToLocalAddress() {
        PeerTestMember member1 = testNetwork.createMember(newSettings(1).withNameResolver(this::resolveHost));
        CompletableFuture<InetSocketAddress> bindFuture =
                member1.transport.listen(InetSocketAddress.createUnresolved("one.test", 0));
        testNetwork.awaitLog("cannot listen on one.test:0 yet", "one.test is unknown");
        // This address is only compared with the local interfaces; nothing connects to it.
        dnsRecords.put("one.test", List.of("192.0.2.1"));
        testNetwork.awaitLog("no local interface has any of the addresses");
        assertThat(bindFuture).isNotDone();

        dnsRecords.put("one.test", List.of("192.0.2.1", "127.0.0.1"));

        assertThat(PeerTestMember.awaitResult(bindFuture).getAddress().getHostAddress())
                .isEqualTo("127.0.0.1");
    }

    @Test
    void closeCancelsPendingListen() {
        PeerTestMember member1 = testNetwork.createMember(newSettings(1).withNameResolver(this::resolveHost));
        CompletableFuture<InetSocketAddress> bindFuture =
                member1.transport.listen(InetSocketAddress.createUnresolved("one.test", 0));

        member1.close();

        assertThat(bindFuture).isCancelled();
    }
}
