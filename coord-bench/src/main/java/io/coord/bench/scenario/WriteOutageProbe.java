package io.coord.bench.scenario;

import io.coord.bench.cluster.BenchMember;
import io.coord.bench.cluster.Retry;
import io.coord.bench.load.LoadGenerator;
import io.coord.bench.load.ReplyListener;
import io.coord.bench.load.RequestSource;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;

/** Measures the longest gap between acknowledged writes of one session on a follower during a leader failure. */
final class WriteOutageProbe implements ReplyListener {
    private static final Duration WARMUP = Duration.ofSeconds(1);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);
    private static final Duration RECONNECT_INTERVAL = Duration.ofMillis(2);
    private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(1);

    /** Large enough to prove that writes have resumed, and were not merely in flight when the fault was injected. */
    private static final int WRITES_AFTER_FAULT = 200;

    /** A fault to inject into the leader. */
    @FunctionalInterface
    interface LeaderFault {
        void inject(BenchMember leader) throws Exception;
    }

    private long lastReplyNanos = System.nanoTime();
    private long longestGapNanos;
    private long replyCount;

    private WriteOutageProbe() {}

    static Duration measureOutage(BenchMember follower, RequestSource writes, BenchMember leader, LeaderFault fault)
            throws Exception {
        List<InetSocketAddress> addresses = List.of(follower.getClientAddress());
        try (LoadGenerator writer = LoadGenerator.open(addresses, 1)) {
            writer.runClosedLoop(writes, 1, WARMUP, ReplyListener.NONE);
            FutureTask<Void> faultTask = new FutureTask<>(() -> {
                fault.inject(leader);
                return null;
            });
            WriteOutageProbe probe = new WriteOutageProbe();
            new Thread(faultTask, "fault").start();
            while (!faultTask.isDone()) {
                probe.writeOrReconnect(writer, writes, addresses);
            }
            faultTask.get();
            long targetReplyCount = probe.replyCount + WRITES_AFTER_FAULT;
            Stopwatch stopwatch = Stopwatch.start();
            while (probe.replyCount < targetReplyCount) {
                if (!stopwatch.isWithin(CuratorClients.TIMEOUT)) {
                    throw new IOException("writes did not resume within " + CuratorClients.TIMEOUT.toSeconds() + " s");
                }
                probe.writeOrReconnect(writer, writes, addresses);
            }
            return Duration.ofNanos(probe.longestGapNanos);
        }
    }

    @Override
    public void onReply(long sendNanos, long replyNanos) {
        longestGapNanos = Math.max(longestGapNanos, replyNanos - lastReplyNanos);
        lastReplyNanos = replyNanos;
        replyCount++;
    }

    private void writeOrReconnect(LoadGenerator writer, RequestSource writes, List<InetSocketAddress> addresses)
            throws IOException {
        try {
            writer.runClosedLoop(writes, 1, POLL_INTERVAL, this);
        } catch (ProtocolException fatal) {
            throw fatal;
        } catch (IOException connectionLoss) {
            Retry.callWithRetry(RECONNECT_INTERVAL, () -> {
                writer.reconnect(addresses, HANDSHAKE_TIMEOUT);
                return writer;
            });
        }
    }
}
