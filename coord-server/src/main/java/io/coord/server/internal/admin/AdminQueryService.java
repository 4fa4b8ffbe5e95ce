package io.coord.server.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.core.internal.CoordStateMachine;
import io.coord.server.internal.client.ClientConnectionManager;
import io.coord.server.internal.client.ConnectionInfo;
import io.coord.server.internal.config.MemberList;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.executor.FatalErrors;
import io.coord.server.internal.member.MemberMetrics;
import io.coord.server.internal.member.MemberServer;
import io.coord.zab.internal.api.ReplicaStatus;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs admin queries on the event loop on behalf of any thread. The returned futures complete on a worker thread, so
 * rendering a result never delays a client request.
 */
public final class AdminQueryService {
    private static final Logger LOG = LoggerFactory.getLogger(AdminQueryService.class);
    private static final int MAX_QUEUED_SCANS = 8;

    /** The server state that queries read. Called on the event loop. */
    public interface ServerView {
        /** Returns the member, or null while the storage is closed. */
        @Nullable
        MemberServer getMember();

        ClientConnectionManager getClientConnectionManager();

        long getMonotonicMillis();

        long getStorageFailureCount();

        /** Returns why the member would not serve even with a quorum, or null. */
        @Nullable
        String getOutageReason();

        /** Returns the bound port, or -1. Thread-safe. */
        int getClientPort(boolean secure);
    }

    /** A query whose cost grows with the data, and which therefore runs one slice per event loop iteration. */
    interface IncrementalScan<T> {
        /** Runs one slice and returns whether more work remains. */
        boolean advance();

        T getResult();
    }

    private final ServerConfig config;
    private final ServerView server;
    private final ScheduledExecutorService eventLoop;
    private final Executor workerExecutor;
    private final long startedAtMillis;

    /** The head is the running scan. Running one at a time bounds their memory and their share of the event loop. */
    private final ArrayDeque<Runnable> scanQueue = new ArrayDeque<>();

    public AdminQueryService(
            ServerConfig config, ServerView server, ScheduledExecutorService eventLoop, Executor workerExecutor) {
        this.config = config;
        this.server = server;
        this.eventLoop = eventLoop;
        this.workerExecutor = workerExecutor;
        startedAtMillis = server.getMonotonicMillis();
    }

    /** Returns the caller's error message for the {@code failure} of a query, and logs an unexpected one. */
    public static String toErrorMessage(Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        if (cause instanceof NotServingException || cause instanceof RejectedExecutionException) {
            return String.valueOf(cause.getMessage());
        }
        FatalErrors.escalateIfOutOfMemory(cause);
        LOG.error("Admin command failed", cause);
        return "The command failed; see the server log for the cause";
    }

    public ServerConfig getConfig() {
        return config;
    }

    /** Returns the status report. Does not require a quorum. */
    public CompletableFuture<ServerStatusReport> queryStatus() {
        return submitQuery(() -> createStatusReport(requireMember()));
    }

    /** Returns a future that completes once the event loop has run a task, regardless of the member's state. */
    public CompletableFuture<Boolean> checkLiveness() {
        return submitQuery(() -> true);
    }

    /** Returns the applied zxid once it includes every write that was acknowledged before this call. */
    public CompletableFuture<Long> queryCurrentZxid() {
        CompletableFuture<Long> zxid = new CompletableFuture<>();
        runOnEventLoop(zxid, () -> {
            MemberServer member = requireMember();
            if (!member.getStatus().ready()) {
                throw new NotServingException(server.getOutageReason());
            }
            member.runAfterCatchUp(() -> zxid.complete(member.getReplica().getAppliedZxid()));
        });
        return completeOnWorker(zxid);
    }

    CompletableFuture<Map<String, String>> queryEnvironment() {
        return CompletableFuture.supplyAsync(EnvironmentInfo::collectProperties, workerExecutor);
    }

    int getClientPort(boolean secure) {
        return server.getClientPort(secure);
    }

    CompletableFuture<ServerStatusReport> queryStatusIfServing() {
        return queryIfServing(this::createStatusReport);
    }

    CompletableFuture<List<ConnectionInfo>> queryConnections() {
        return queryIfServing(_ -> server.getClientConnectionManager().getConnectionInfos());
    }

    CompletableFuture<List<MemberMetrics.DigestSample>> queryDigests() {
        return queryIfServing(member -> member.getMetrics().getDigestSamples());
    }

    CompletableFuture<Boolean> resetServerStats() {
        return queryIfServing(_ -> {
            server.getClientConnectionManager().resetStats();
            return true;
        });
    }

    CompletableFuture<Boolean> resetConnectionStats() {
        return queryIfServing(_ -> {
            server.getClientConnectionManager().resetConnectionStats();
            return true;
        });
    }

    /** Converts a monotonic clock value to wall-clock time. */
    long toWallClockMillis(long monotonicMillis) {
        return System.currentTimeMillis() - (server.getMonotonicMillis() - monotonicMillis);
    }

    /** Runs {@code query} on the event loop. Fails with {@link NotServingException} unless the member is serving. */
    <T> CompletableFuture<T> queryIfServing(Function<MemberServer, T> query) {
        return submitQuery(() -> query.apply(requireServingMember()));
    }

    /** Queues a scan behind the earlier ones. Fails immediately if the queue is full. */
    <T> CompletableFuture<T> submitScan(Function<MemberServer, IncrementalScan<T>> scanFactory) {
        CompletableFuture<T> result = new CompletableFuture<>();
        runOnEventLoop(result, () -> {
            if (scanQueue.size() > MAX_QUEUED_SCANS) {
                throw new RejectedExecutionException(
                        "Too many expensive commands are queued (limit " + MAX_QUEUED_SCANS + "); try again later");
            }
            scanQueue.add(() -> runScanSlice(result, scanFactory, null));
            if (scanQueue.size() == 1) {
                scanQueue.getFirst().run();
            }
        });
        return completeOnWorker(result);
    }

    private <T> void runScanSlice(
            CompletableFuture<T> result,
            Function<MemberServer, IncrementalScan<T>> scanFactory,
            @Nullable IncrementalScan<T> runningScan) {
        try {
            IncrementalScan<T> scan = runningScan == null ? scanFactory.apply(requireServingMember()) : runningScan;
            if (scan.advance()) {
                scheduleNextIteration(() -> runScanSlice(result, scanFactory, scan));
                return;
            }
            result.complete(scan.getResult());
        } catch (RuntimeException e) {
            result.completeExceptionally(e);
        }
        scanQueue.removeFirst();
        if (!scanQueue.isEmpty()) {
            scheduleNextIteration(scanQueue.getFirst());
        }
    }

    /**
     * Schedules {@code task} with zero delay. Unlike {@code execute}, this lets the event loop poll its sockets first.
     */
    private void scheduleNextIteration(Runnable task) {
        eventLoop.schedule(FatalErrors.guardTask(task), 0, TimeUnit.NANOSECONDS);
    }

    private <T> CompletableFuture<T> submitQuery(Supplier<T> query) {
        CompletableFuture<T> result = new CompletableFuture<>();
        runOnEventLoop(result, () -> result.complete(query.get()));
        return completeOnWorker(result);
    }

    private void runOnEventLoop(CompletableFuture<?> result, Runnable task) {
        try {
            eventLoop.execute(() -> {
                try {
                    FatalErrors.guardTask(task).run();
                } catch (RuntimeException e) {
                    result.completeExceptionally(e);
                }
            });
        } catch (RejectedExecutionException e) {
            result.completeExceptionally(new NotServingException(null));
        }
    }

    private <T> CompletableFuture<T> completeOnWorker(CompletableFuture<T> result) {
        return result.whenCompleteAsync((_, _) -> {}, workerExecutor);
    }

    private MemberServer requireMember() {
        MemberServer member = server.getMember();
        if (member == null) {
            throw new NotServingException(server.getOutageReason());
        }
        return member;
    }

    private MemberServer requireServingMember() {
        MemberServer member = requireMember();
        if (!member.getStatus().ready() && !member.isReadOnly()) {
            throw new NotServingException(server.getOutageReason());
        }
        return member;
    }

    private ServerStatusReport createStatusReport(MemberServer member) {
        CoordStateMachine state = member.getStateMachine();
        ReplicaStatus status = member.getStatus();
        MemberMetrics.Totals metrics = member.getMetrics().getTotals();
        ClientConnectionManager connectionManager = server.getClientConnectionManager();
        long nowMillis = server.getMonotonicMillis();
        String configText = new String(state.getPublishedConfig(), UTF_8);
        return new ServerStatusReport(
                member.isReadOnly() ? ServerStatusReport.READ_ONLY : getModeName(status),
                status,
                member.getOutageReason(),
                member.getReplica().getElectionTimeoutMillis(),
                member.getReplica().getFeatureLevel(),
                member.getReplica().getMemberProgress(),
                configText,
                configText.isEmpty()
                        ? MemberList.EMPTY
                        : member.getMembershipManager().getMembers(),
                new ServerStatusReport.TreeStats(
                        state.getNodeCount() + 1,
                        state.getEphemeralCount(),
                        state.getWatchCount(),
                        state.getApproximateDataSize(),
                        state.getSessions().size(),
                        state.getSizeBytes(),
                        state.getSettings().maxStateBytes()),
                new ServerStatusReport.ClientStats(
                        connectionManager.getConnectionCount(),
                        member.getPendingRequestCount(),
                        connectionManager.getStats().getTotals()),
                metrics,
                member.getStorageStats(),
                new ServerStatusReport.Uptime(
                        nowMillis - startedAtMillis,
                        nowMillis - metrics.leadingSinceMillis(),
                        server.getStorageFailureCount()));
    }

    private String getModeName(ReplicaStatus status) {
        return switch (status.role()) {
            case LEADING -> config.isStandalone() ? "standalone" : "leader";
            case FOLLOWING -> "follower";
            case OBSERVING -> "observer";
            case LOOKING, STOPPED -> ServerStatusReport.LOOKING;
        };
    }
}
