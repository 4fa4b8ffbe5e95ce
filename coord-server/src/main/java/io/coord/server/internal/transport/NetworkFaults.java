package io.coord.server.internal.transport;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The partitions, delays and bandwidth limits between members, which the test kit sets and each {@link NetworkFaultHandler} enforces. It
 * is part of this module because no other module can name the relocated Netty types. Thread-safe.
 */
public final class NetworkFaults {
    /** The id for a remote end that has not been identified as a member. */
    static final int UNKNOWN_MEMBER_ID = -1;

    private final Set<Route> blockedRoutes = ConcurrentHashMap.newKeySet();
    private final Map<Route, Duration> delays = new ConcurrentHashMap<>();
    private final Map<Route, Long> bandwidths = new ConcurrentHashMap<>();
    private final Map<Integer, Integer> memberIdsByPort = new ConcurrentHashMap<>();
    private final Map<PortPair, Integer> initiatorIds = new ConcurrentHashMap<>();
    private final Set<NetworkFaultHandler> handlers = ConcurrentHashMap.newKeySet();

    private record Route(int senderId, int receiverId) {}

    /** Identifies a loopback TCP connection by its two ports. */
    record PortPair(int sourcePort, int destinationPort) {}

    public void blockRoute(int senderId, int receiverId) {
        if (senderId != receiverId) {
            blockedRoutes.add(new Route(senderId, receiverId));
        }
    }

    public void setDelay(int senderId, int receiverId, Duration delay) {
        delays.put(new Route(senderId, receiverId), delay);
        handlers.forEach(NetworkFaultHandler::onFaultsChanged);
    }

    public void setBandwidth(int senderId, int receiverId, long bytesPerSecond) {
        bandwidths.put(new Route(senderId, receiverId), bytesPerSecond);
    }

    /** Returns 0 if the bandwidth is not limited. */
    public long getBytesPerSecond(int senderId, int receiverId) {
        return bandwidths.getOrDefault(new Route(senderId, receiverId), 0L);
    }

    /** Returns the sorted ids of the members whose peer ports are registered. */
    public List<Integer> getMemberIds() {
        return memberIdsByPort.values().stream().distinct().sorted().toList();
    }

    public void heal() {
        blockedRoutes.clear();
        delays.clear();
        bandwidths.clear();
        handlers.forEach(NetworkFaultHandler::onFaultsChanged);
    }

    boolean isBlocked(int senderId, int receiverId) {
        return blockedRoutes.contains(new Route(senderId, receiverId));
    }

    public boolean isConnected(int firstId, int secondId) {
        return !isBlocked(firstId, secondId) && !isBlocked(secondId, firstId);
    }

    public long getDelayNanos(int senderId, int receiverId) {
        return delays.getOrDefault(new Route(senderId, receiverId), Duration.ZERO)
                .toNanos();
    }

    /** Returns the sorted ids of the members to which traffic from {@code senderId} is blocked. */
    public List<Integer> getUnreachableIds(int senderId) {
        return blockedRoutes.stream()
                .filter(route -> route.senderId() == senderId)
                .map(Route::receiverId)
                .sorted()
                .toList();
    }

    public void registerPeerPort(int memberId, int port) {
        memberIdsByPort.put(port, memberId);
    }

    int getMemberIdByPort(int port) {
        return memberIdsByPort.getOrDefault(port, UNKNOWN_MEMBER_ID);
    }

    /** Records the initiator of a connection until {@code channel} closes, so that the acceptor can identify it. */
    void registerOutboundConnection(int memberId, PortPair ports, Channel channel) {
        initiatorIds.put(ports, memberId);
        channel.closeFuture().addListener(future -> initiatorIds.remove(ports, memberId));
    }

    int getInitiatorId(PortPair ports) {
        return initiatorIds.getOrDefault(ports, UNKNOWN_MEMBER_ID);
    }

    /** Adds a {@link NetworkFaultHandler} to a new peer channel of {@code memberId}. */
    public void installHandler(int memberId, Channel channel) {
        NetworkFaultHandler handler = new NetworkFaultHandler(this, memberId, channel);
        channel.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
        channel.pipeline().addFirst(handler);
        handlers.add(handler);
        channel.closeFuture().addListener(future -> handlers.remove(handler));
    }
}
