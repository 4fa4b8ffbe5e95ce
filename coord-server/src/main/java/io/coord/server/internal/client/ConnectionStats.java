package io.coord.server.internal.client;

import io.coord.server.internal.stats.SummaryCounter;

/** The statistics of one connection since they were last reset. */
final class ConnectionStats {
    final SummaryCounter latency = new SummaryCounter();
    long packetsReceived;
    long packetsSent;
    int lastOpCode;
    int lastXid = -1;
    long lastZxid = -1;
    long lastReplyAtMillis;

    void recordReply(int opCode, int xid, long zxid, long nowMillis, long latencyMillis) {
        lastOpCode = opCode;
        lastZxid = zxid;
        lastReplyAtMillis = nowMillis;
        latency.add(latencyMillis);
        if (xid >= 0) {
            lastXid = xid;
        }
    }
}
