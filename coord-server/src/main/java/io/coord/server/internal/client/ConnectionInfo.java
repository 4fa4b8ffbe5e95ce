package io.coord.server.internal.client;

import io.coord.server.internal.stats.Summary;
import java.net.InetSocketAddress;

/**
 * The state of one client connection at a point in time. Times are monotonic, in milliseconds.
 *
 * @param sessionId 0 if the connection has no session
 * @param lastOperation ZooKeeper's short name for the request that got the last reply
 */
public record ConnectionInfo(
        InetSocketAddress address,
        boolean secure,
        boolean readEnabled,
        int pendingRequestCount,
        long packetsReceived,
        long packetsSent,
        long sessionId,
        int timeoutMillis,
        long acceptedAtMillis,
        String lastOperation,
        int lastXid,
        long lastZxid,
        long lastReplyAtMillis,
        Summary latency) {}
