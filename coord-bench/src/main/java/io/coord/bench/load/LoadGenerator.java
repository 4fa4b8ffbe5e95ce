package io.coord.bench.load;

import io.coord.bench.load.LoadSession.Credentials;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Sessions distributed over a set of members and driven by the calling thread. Each method returns when all its
 * requests have replies, and throws on the first error, connection loss or reply timeout.
 */
public final class LoadGenerator implements AutoCloseable {
    public static final Duration DEFAULT_SESSION_TIMEOUT = Duration.ofSeconds(40);

    /** The number of requests scheduled together on one session in a fixed-rate run. */
    private static final int BURST_SIZE = 8;

    private static final int FIXED_RATE_MAX_IN_FLIGHT = 1024;
    private static final long FIXED_RATE_MIN_PARK_NANOS = 20_000;

    /** Below the JDK's default accept backlog of 50, above which a connection is retried only after one second. */
    private static final int MAX_CONCURRENT_HANDSHAKES = 40;

    private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(60);
    private static final Duration UNLIMITED = Duration.ofDays(1);
    private static final long PING_CHECK_INTERVAL_NANOS = 1_000_000_000;
    private static final long SELECT_TIMEOUT_MILLIS = 100;

    private final Selector selector = Selector.open();
    private final Consumer<SelectionKey> readyHandler = this::onReady;
    private final GeneratorContext context;
    private final List<LoadSession> sessions = new ArrayList<>();
    private long lastPingCheckNanos;
    private long offeredBurstCount;

    /** False while a method is running. It stays false if the method throws. */
    private boolean idle = true;

    // State of the current closed loop: each reply triggers a new request until the count or the deadline is reached.
    private RequestSource requestSource = (_, _, _) -> {};
    private int maxInFlight;
    private long remainingRequests;
    private long deadlineNanos;

    private LoadGenerator(GeneratorContext context) throws IOException {
        this.context = context;
        lastPingCheckNanos = context.nowNanos;
    }

    /** Opens {@code sessionCount} sessions, round-robin over {@code members}. */
    public static LoadGenerator open(List<InetSocketAddress> members, int sessionCount) throws IOException {
        return open(members, sessionCount, DEFAULT_SESSION_TIMEOUT, null);
    }

    /** Opens sessions with {@code sessionTimeout}, over TLS unless {@code sslContext} is null. */
    public static LoadGenerator open(
            List<InetSocketAddress> members, int sessionCount, Duration sessionTimeout, @Nullable SSLContext sslContext)
            throws IOException {
        LoadGenerator generator = new LoadGenerator(new GeneratorContext(sessionTimeout, sslContext));
        try {
            for (int i = 0; i < sessionCount; i++) {
                generator.addSession(members);
            }
            generator.awaitPendingReplies(REPLY_TIMEOUT);
            return generator;
        } catch (IOException e) {
            generator.close();
            throw e;
        }
    }

    /** Closes every connection, then resumes all sessions concurrently, round-robin over {@code members}. */
    public void reconnect(List<InetSocketAddress> members, Duration timeout) throws IOException {
        disconnectAll();
        // A registered channel keeps its file descriptor until the next selection.
        selector.selectNow();
        for (int i = 0; i < sessions.size(); i++) {
            sessions.set(i, new LoadSession(i, sessions.get(i).getCredentials(), context, selector));
            sessions.get(i).connect(members);
        }
        awaitPendingReplies(timeout);
    }

    /** Disconnects the last {@code count} sessions permanently to simulate client crashes. The servers expire them. */
    public void abandonSessions(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            sessions.removeLast().disconnect();
        }
    }

    /** Sends exactly {@code count} requests, with up to {@code maxInFlight} in flight on each session. */
    public void sendRequests(RequestSource requestSource, int maxInFlight, long count) throws IOException {
        driveClosedLoop(requestSource, maxInFlight, count, UNLIMITED, ReplyListener.NONE);
    }

    /** Keeps {@code maxInFlight} requests in flight on each session for {@code duration}. */
    public void runClosedLoop(RequestSource requestSource, int maxInFlight, Duration duration, ReplyListener listener)
            throws IOException {
        driveClosedLoop(requestSource, maxInFlight, Long.MAX_VALUE, duration, listener);
    }

    /**
     * Sends on a fixed schedule, independent of the server's speed. Latency is measured from a request's scheduled time
     * instead of its send time, which avoids coordinated omission.
     */
    public void runAtFixedRate(
            RequestSource requestSource, double requestsPerSecond, Duration duration, ReplyListener listener)
            throws IOException {
        beginRun(FIXED_RATE_MAX_IN_FLIGHT, listener);
        double burstIntervalNanos = BURST_SIZE * 1e9 / requestsPerSecond;
        long requestCount = BURST_SIZE * (long) Math.ceil((double) duration.toNanos() / burstIntervalNanos);
        long startNanos = context.nowNanos;
        long sentCount = 0;
        while (sentCount < requestCount) {
            long burstIndex = sentCount / BURST_SIZE;
            long dueNanos = startNanos + (long) ((double) burstIndex * burstIntervalNanos);
            LoadSession session = sessions.get((int) ((offeredBurstCount + burstIndex) % sessions.size()));
            int capacity = Math.min(
                    BURST_SIZE - (int) (sentCount % BURST_SIZE), FIXED_RATE_MAX_IN_FLIGHT - session.getInFlightCount());
            int acceptedCount =
                    context.nowNanos - dueNanos >= 0 ? session.sendRequests(requestSource, capacity, dueNanos) : 0;
            sentCount += acceptedCount;
            // A selector's timeout has millisecond resolution, and spinning would take a core from the servers.
            if (acceptedCount == 0 && !pollOnce(0, REPLY_TIMEOUT)) {
                LockSupport.parkNanos(Math.max(
                        FIXED_RATE_MIN_PARK_NANOS, context.pendingCount == 0 ? dueNanos - context.nowNanos : 0));
            }
        }
        offeredBurstCount += requestCount / BURST_SIZE;
        awaitPendingReplies(REPLY_TIMEOUT);
    }

    /** Sends {@code count} requests like {@link #sendRequests}, and waits for {@code eventCount} watch events. */
    public void triggerWatches(
            RequestSource requestSource, int maxInFlight, long count, long eventCount, LongConsumer eventListener)
            throws IOException {
        long expectedEventCount = context.eventCount + eventCount;
        context.eventListener = eventListener;
        sendRequests(requestSource, maxInFlight, count);
        pollUntil(() -> context.eventCount >= expectedEventCount, REPLY_TIMEOUT);
        awaitPendingReplies(REPLY_TIMEOUT);
    }

    /** Closes the sessions on the servers, unless a failure left their state unknown, and then the connections. */
    @Override
    public void close() throws IOException {
        try (selector) {
            try {
                if (idle) {
                    for (LoadSession session : sessions) {
                        session.sendCloseSession();
                    }
                    awaitPendingReplies(REPLY_TIMEOUT);
                }
            } finally {
                disconnectAll();
            }
        }
    }

    private void addSession(List<InetSocketAddress> members) throws IOException {
        idle = false;
        LoadSession session = new LoadSession(sessions.size(), Credentials.NEW, context, selector);
        sessions.add(session);
        session.connect(members);
        pollUntil(() -> context.pendingCount < MAX_CONCURRENT_HANDSHAKES, REPLY_TIMEOUT);
    }

    private void disconnectAll() throws IOException {
        idle = false;
        remainingRequests = 0;
        context.pendingCount = 0;
        for (LoadSession session : sessions) {
            session.disconnect();
        }
    }

    private void beginRun(int maxInFlight, ReplyListener listener) {
        sessions.forEach(session -> session.ensureInFlightCapacity(maxInFlight));
        idle = false;
        context.replyListener = listener;
        context.nowNanos = System.nanoTime();
        context.lastProgressNanos = context.nowNanos;
    }

    private void driveClosedLoop(
            RequestSource requestSource, int maxInFlight, long count, Duration duration, ReplyListener listener)
            throws IOException {
        beginRun(maxInFlight, listener);
        this.requestSource = requestSource;
        this.maxInFlight = maxInFlight;
        remainingRequests = count;
        deadlineNanos = context.nowNanos + duration.toNanos();
        for (int i = 0; i < sessions.size() && remainingRequests > 0; i++) {
            context.nowNanos = System.nanoTime();
            fillPipeline(sessions.get(i));
        }
        awaitPendingReplies(REPLY_TIMEOUT);
        remainingRequests = 0;
    }

    private void fillPipeline(LoadSession session) throws IOException {
        if (remainingRequests > 0 && context.nowNanos - deadlineNanos < 0) {
            remainingRequests -= session.sendRequests(
                    requestSource,
                    (int) Math.min(remainingRequests, maxInFlight - session.getInFlightCount()),
                    context.nowNanos);
        }
    }

    private void awaitPendingReplies(Duration timeout) throws IOException {
        pollUntil(() -> context.pendingCount == 0, timeout);
        idle = true;
    }

    private void pollUntil(BooleanSupplier condition, Duration timeout) throws IOException {
        idle = false;
        context.lastProgressNanos = System.nanoTime();
        while (!condition.getAsBoolean()) {
            pollOnce(SELECT_TIMEOUT_MILLIS, timeout);
        }
    }

    /** Runs one event loop iteration. Returns whether any socket was ready. */
    private boolean pollOnce(long selectTimeoutMillis, Duration timeout) throws IOException {
        int readyCount;
        try {
            readyCount = selectTimeoutMillis == 0
                    ? selector.selectNow(readyHandler)
                    : selector.select(readyHandler, selectTimeoutMillis);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        if (readyCount == 0) {
            context.nowNanos = System.nanoTime();
        }
        if (context.nowNanos - context.lastProgressNanos > timeout.toNanos()) {
            throw new SocketTimeoutException("no reply for " + timeout.toSeconds() + " s");
        }
        if (context.nowNanos - lastPingCheckNanos > PING_CHECK_INTERVAL_NANOS) {
            lastPingCheckNanos = context.nowNanos;
            for (LoadSession session : sessions) {
                session.pingIfIdle();
            }
        }
        return readyCount > 0;
    }

    private void onReady(SelectionKey key) {
        LoadSession session = (LoadSession) key.attachment();
        try {
            session.onReady();
            fillPipeline(session);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
