package io.coord.server.internal.client;

import io.coord.server.internal.stats.Histogram;
import io.coord.server.internal.stats.Summary;
import io.coord.server.internal.stats.SummaryCounter;

/** The statistics of all client connections since they were last reset. Latencies are in milliseconds. */
public final class ServerStats {
    /** A point-in-time copy of the statistics. */
    public record Totals(
            long packetsReceived,
            long packetsSent,
            long rejectedConnections,
            long failedAuthentications,
            Summary replyBytes,
            Histogram.Percentiles readLatency,
            Histogram.Percentiles updateLatency) {}

    private final Histogram readLatency = new Histogram();
    private final Histogram updateLatency = new Histogram();
    private final SummaryCounter replyBytes = new SummaryCounter();
    long packetsReceived;
    long packetsSent;
    long rejectedConnections;
    long failedAuthentications;

    void recordReply(int opCode, long latencyMillis, long sizeBytes) {
        (OpCode.isWrite(opCode) ? updateLatency : readLatency).add(latencyMillis);
        replyBytes.add(sizeBytes);
    }

    public Totals getTotals() {
        return new Totals(
                packetsReceived,
                packetsSent,
                rejectedConnections,
                failedAuthentications,
                replyBytes.getSummary(),
                readLatency.getPercentiles(),
                updateLatency.getPercentiles());
    }
}
