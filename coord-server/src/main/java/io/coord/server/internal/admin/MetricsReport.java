package io.coord.server.internal.admin;

import com.sun.management.UnixOperatingSystemMXBean;
import io.coord.server.internal.client.ServerStats;
import io.coord.server.internal.member.MemberMetrics;
import io.coord.server.internal.stats.Histogram.Percentiles;
import io.coord.server.internal.stats.Summary;
import io.coord.zab.internal.api.ReplicaStatus.MemberProgress;
import io.coord.zab.internal.storage.StorageStats;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Defines all of a member's metrics, under ZooKeeper's names. */
public final class MetricsReport {
    private final ServerStatusReport report;
    private final Map<String, Number> values = new LinkedHashMap<>();
    private final Map<String, Number> leaderValues = new LinkedHashMap<>();
    private final Map<String, Summary> summaries = new LinkedHashMap<>();
    private final Map<String, Percentiles> percentiles = new LinkedHashMap<>();

    public MetricsReport(ServerStatusReport report) {
        this.report = report;
        addClientMetrics(report.clients());
        addTreeMetrics(report.tree());
        addMemberMetrics(report.memberMetrics());
        addStorageMetrics(report.storage());
        addLeaderMetrics(report.status().followers(), report.memberMetrics().proposalBytes());
        values.put("uptime", report.uptime().serverMillis());
        values.put("unrecoverable_error_count", report.uptime().storageFailureCount());
        values.put("election_timeout_ms", report.electionTimeoutMillis());
        values.put("feature_level", report.featureLevel());
        values.put("quorum_size", report.status().membership().voters().size());
        if (ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix) {
            values.put("open_file_descriptor_count", unix.getOpenFileDescriptorCount());
            values.put("max_file_descriptor_count", unix.getMaxFileDescriptorCount());
        }
    }

    /**
     * Returns every numeric metric under its {@code mntr} name, without the {@code zk_} prefix. Leader metrics are NaN
     * on other members.
     */
    public Map<String, Number> getNumericMetrics() {
        Map<String, Number> metrics = new LinkedHashMap<>(values);
        leaderValues.forEach((name, value) -> metrics.put(name, report.isLeader() ? value : Double.NaN));
        summaries.forEach((name, summary) -> {
            metrics.put("avg_" + name, summary.getAverage());
            metrics.put("min_" + name, summary.min());
            metrics.put("max_" + name, summary.max());
            metrics.put("cnt_" + name, summary.count());
            metrics.put("sum_" + name, summary.sum());
        });
        percentiles.forEach((name, quantiles) -> {
            metrics.put("p50_" + name, quantiles.p50());
            metrics.put("p95_" + name, quantiles.p95());
            metrics.put("p99_" + name, quantiles.p99());
            metrics.put("p999_" + name, quantiles.p999());
        });
        return metrics;
    }

    /** Returns the values that {@code mntr} prints, without the {@code zk_} prefix. */
    Map<String, Object> getMntrValues() {
        Map<String, Object> metrics = new LinkedHashMap<>();
        metrics.put("version", ServerStatusReport.getVersion());
        metrics.put("server_state", report.mode());
        if (!report.mode().equals("standalone")) {
            String phase = report.status().ready() ? " - broadcast" : "";
            metrics.put("peer_state", report.status().role().name().toLowerCase(Locale.ROOT) + phase);
        }
        metrics.putAll(getNumericMetrics());
        metrics.values().removeIf(value -> value instanceof Double number && number.isNaN());
        return metrics;
    }

    /** Returns the metrics in the Prometheus text format, with the names that ZooKeeper's Prometheus provider uses. */
    public String toPrometheusText() {
        StringBuilder text = new StringBuilder();
        Map<String, Number> gauges = new LinkedHashMap<>(values);
        if (report.isLeader()) {
            gauges.putAll(leaderValues);
        }
        gauges.put("ready", report.status().ready() ? 1 : 0);
        gauges.forEach((name, value) -> text.append("# TYPE " + name + " gauge\n" + name + " " + value + "\n"));
        summaries.forEach((name, summary) -> {
            text.append("# TYPE " + name + " summary\n");
            Percentiles quantiles = percentiles.get(name);
            if (quantiles != null) {
                text.append(name + "{quantile=\"0.5\"} " + quantiles.p50() + "\n");
                text.append(name + "{quantile=\"0.95\"} " + quantiles.p95() + "\n");
                text.append(name + "{quantile=\"0.99\"} " + quantiles.p99() + "\n");
            }
            text.append(name + "_count " + summary.count() + "\n" + name + "_sum " + summary.sum() + "\n");
        });
        return text.toString();
    }

    private void addClientMetrics(ServerStatusReport.ClientStats clients) {
        ServerStats.Totals traffic = clients.traffic();
        values.put("avg_latency", clients.getLatency().getAverage());
        values.put("min_latency", clients.getLatency().min());
        values.put("max_latency", clients.getLatency().max());
        values.put("packets_received", traffic.packetsReceived());
        values.put("packets_sent", traffic.packetsSent());
        values.put("num_alive_connections", clients.connectionCount());
        values.put("outstanding_requests", clients.outstandingRequests());
        values.put("connection_rejected", traffic.rejectedConnections());
        values.put("auth_failed_count", traffic.failedAuthentications());
        percentiles.put("readlatency", traffic.readLatency());
        percentiles.put("updatelatency", traffic.updateLatency());
        percentiles.forEach((name, quantiles) -> summaries.put(name, quantiles.summary()));
    }

    private void addTreeMetrics(ServerStatusReport.TreeStats tree) {
        values.put("znode_count", tree.nodeCount());
        values.put("watch_count", tree.watchCount());
        values.put("ephemerals_count", tree.ephemeralCount());
        values.put("approximate_data_size", tree.dataBytes());
        values.put("global_sessions", tree.sessionCount());
        values.put("state_size_bytes", tree.stateBytes());
        values.put("state_limit_bytes", tree.getLimitBytes());
        // Always 0: sessions are global, and a digest mismatch counts as an unrecoverable error.
        values.put("local_sessions", 0);
        values.put("digest_mismatches_count", 0);
    }

    private void addMemberMetrics(MemberMetrics.Totals totals) {
        values.put("stale_sessions_expired", totals.expiredSessionCount());
        values.put("looking_count", totals.lookingCount());
        values.put("proposal_count", totals.proposalCount());
        values.put("commit_count", totals.commitCount());
        values.put("diff_count", totals.diffCatchUpCount());
        values.put("snap_count", totals.snapshotCatchUpCount());
        summaries.put("election_time", totals.electionTime());
        summaries.put("snapshottime", totals.snapshotTime());
    }

    private void addStorageMetrics(StorageStats storage) {
        summaries.put(
                "fsynctime",
                new Summary(
                        storage.syncCount(),
                        TimeUnit.NANOSECONDS.toMillis(storage.totalSyncNanos()),
                        TimeUnit.NANOSECONDS.toMillis(storage.minSyncNanos()),
                        TimeUnit.NANOSECONDS.toMillis(storage.maxSyncNanos()),
                        0));
    }

    private void addLeaderMetrics(List<MemberProgress> followers, Summary proposalSizes) {
        Map<Integer, String> observers = report.status().membership().observers();
        Predicate<MemberProgress> isObserver = follower -> observers.containsKey(follower.id());
        long learnerCount = countFollowers(followers, MemberProgress::connected);
        leaderValues.put("learners", learnerCount);
        leaderValues.put("followers", learnerCount);
        leaderValues.put(
                "synced_followers", countFollowers(followers, follower -> follower.synced() && follower.voter()));
        leaderValues.put("synced_observers", countFollowers(followers, isObserver.and(MemberProgress::synced)));
        leaderValues.put(
                "synced_non_voting_followers",
                countFollowers(followers, isObserver.negate().and(follower -> follower.synced() && !follower.voter())));
        leaderValues.put("pending_syncs", report.status().pendingBarrierCount());
        leaderValues.put("leader_uptime", report.uptime().leaderMillis());
        boolean hasProposals = proposalSizes.count() > 0;
        leaderValues.put("last_proposal_size", hasProposals ? proposalSizes.last() : -1);
        leaderValues.put("min_proposal_size", hasProposals ? proposalSizes.min() : -1);
        leaderValues.put("max_proposal_size", hasProposals ? proposalSizes.max() : -1);
    }

    private static long countFollowers(List<MemberProgress> followers, Predicate<MemberProgress> condition) {
        return followers.stream().filter(condition).count();
    }
}
