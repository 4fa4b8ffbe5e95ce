package io.coord.server.internal.admin;

import io.coord.server.internal.client.ConnectionInfo;
import io.coord.server.internal.client.ServerStats;
import io.coord.server.internal.config.MemberAddress;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.stats.Summary;
import io.netty.util.NetUtil;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The commands of ZooKeeper's admin server, with its names and its JSON fields. */
public final class AdminCommands {
    /** The access that a command requires, which determines who may run it. */
    public enum AccessLevel {
        /** Reads statistics only, and nothing from the data tree. */
        READ_STATS,
        /** Reads the paths that the principal is authorized to see. */
        READ_PATHS,
        /** Modifies the server. Requires the admin token. */
        MUTATE
    }

    /** An admin command. Its response reports the first of {@code names} in the {@code command} field. */
    public record Command(
            List<String> names,
            AccessLevel accessLevel,
            Function<AdminPrincipal, CompletableFuture<JsonObject>> action) {
        /** Executes the command. As in ZooKeeper, a failure is reported in the response's {@code error} field. */
        public CompletableFuture<JsonObject> execute(AdminPrincipal principal) {
            return action.apply(principal).handle((json, failure) -> {
                JsonObject response = (failure == null ? json : new JsonObject()).add("command", names.getFirst());
                return response.add(
                        "error",
                        failure == null ? response.remove("error") : AdminQueryService.toErrorMessage(failure));
            });
        }
    }

    private final AdminQueryService queryService;
    private final ServerConfig config;
    private final List<Command> commands;

    public AdminCommands(AdminQueryService queryService) {
        this.queryService = queryService;
        config = queryService.getConfig();
        commands = List.of(
                createStatusCommand("ruok", _ -> new JsonObject()),
                createStatusCommand(
                        "monitor mntr", report -> JsonObject.from(new MetricsReport(report).getMntrValues())),
                createStatusCommand("server_stats srvr", AdminCommands::renderServerStats),
                createStatsCommand(
                        "stats stat",
                        _ -> queryService
                                .queryStatusIfServing()
                                .thenCombine(
                                        queryService.queryConnections(),
                                        (report, connections) ->
                                                addConnections(renderServerStats(report), connections, false))),
                createStatsCommand(
                        "connections cons",
                        _ -> queryService
                                .queryConnections()
                                .thenApply(connections -> addConnections(new JsonObject(), connections, true))),
                createStatusCommand("configuration conf config", _ -> renderConfiguration()),
                createStatusCommand("is_read_only isro", report -> JsonObject.of("read_only", report.isReadOnly())),
                createStatusCommand("leader lead", this::renderLeader),
                createStatusCommand("dirs", report -> JsonObject.from(getDirectorySizes(report))),
                createStatsCommand(
                        "environment env envi",
                        _ -> queryService.queryEnvironment().thenApply(JsonObject::from)),
                createStatsCommand("watch_summary wchs", _ -> queryWatchSummary()),
                createPathCommand(
                        "watches wchc",
                        principal -> queryWatches(
                                principal, "session_id_to_watched_paths", ScanResultGrouping::groupPathsBySession)),
                createPathCommand(
                        "watches_by_path wchp",
                        principal -> queryWatches(
                                principal, "path_to_session_ids", ScanResultGrouping::groupSessionsByPath)),
                createPathCommand("dump", this::querySessionDump),
                createMutatingCommand("stat_reset srst", _ -> queryService.resetServerStats()),
                createMutatingCommand("connection_stat_reset crst", _ -> queryService.resetConnectionStats()));
    }

    public List<Command> getCommands() {
        return commands;
    }

    public Optional<Command> findCommand(String name) {
        return commands.stream().filter(command -> command.names.contains(name)).findAny();
    }

    static Map<String, Object> getDirectorySizes(ServerStatusReport report) {
        Map<String, Object> sizes = new LinkedHashMap<>();
        sizes.put("datadir_size", report.storage().snapshotBytes());
        sizes.put("logdir_size", report.storage().logBytes());
        return sizes;
    }

    static Map<String, Object> getBufferSizes(Summary summary) {
        boolean hasSamples = summary.count() > 0;
        Map<String, Object> sizes = new LinkedHashMap<>();
        sizes.put("last_buffer_size", hasSamples ? summary.last() : -1);
        sizes.put("min_buffer_size", hasSamples ? summary.min() : -1);
        sizes.put("max_buffer_size", hasSamples ? summary.max() : -1);
        return sizes;
    }

    static String formatAddress(ConnectionInfo connection) {
        return "/" + NetUtil.toSocketAddressString(connection.address());
    }

    private static JsonObject renderServerStats(ServerStatusReport report) {
        ServerStats.Totals traffic = report.clients().traffic();
        Summary latency = report.clients().getLatency();
        JsonObject stats = JsonObject.of("packets_sent", traffic.packetsSent())
                .add("packets_received", traffic.packetsReceived())
                .add("server_state", report.mode())
                .add("outstanding_requests", report.clients().outstandingRequests())
                .add("min_latency", latency.min())
                .add("avg_latency", latency.getAverage())
                .add("max_latency", latency.max())
                .add("last_processed_zxid", report.status().appliedZxid())
                .add("num_alive_client_connections", report.clients().connectionCount())
                .add("data_dir_size", report.storage().snapshotBytes())
                .add("log_dir_size", report.storage().logBytes())
                .add("auth_failed_count", traffic.failedAuthentications())
                .add("uptime", report.uptime().serverMillis());
        JsonObject json = JsonObject.of("version", ServerStatusReport.getVersion())
                .add("read_only", report.isReadOnly())
                .add("server_stats", stats)
                .add("client_response", getBufferSizes(traffic.replyBytes()));
        if (report.isLeader()) {
            json.add("proposal_stats", getBufferSizes(report.memberMetrics().proposalBytes()));
        }
        return json.add("node_count", report.tree().nodeCount());
    }

    private JsonObject addConnections(JsonObject json, List<ConnectionInfo> connections, boolean detailed) {
        for (boolean secure : List.of(false, true)) {
            json.add(
                    secure ? "secure_connections" : "connections",
                    connections.stream()
                            .filter(connection -> connection.secure() == secure)
                            .map(connection -> renderConnection(connection, detailed))
                            .toList());
        }
        return json;
    }

    private JsonObject renderConnection(ConnectionInfo connection, boolean detailed) {
        JsonObject json = JsonObject.of(
                        "remote_socket_address", formatAddress(connection).substring(1))
                .add("interest_ops", connection.readEnabled() ? 1 : 0)
                .add("outstanding_requests", connection.pendingRequestCount())
                .add("packets_received", connection.packetsReceived())
                .add("packets_sent", connection.packetsSent());
        if (!detailed) {
            return json;
        }
        return json.add("session_id", connection.sessionId())
                .add("last_operation", connection.lastOperation())
                .add("established", queryService.toWallClockMillis(connection.acceptedAtMillis()))
                .add("session_timeout", connection.timeoutMillis())
                .add("last_cxid", connection.lastXid())
                .add("last_zxid", connection.lastZxid())
                .add("last_response_time", connection.lastReplyAtMillis())
                .add("last_latency", connection.latency().last())
                .add("min_latency", connection.latency().min())
                .add("avg_latency", Math.round(connection.latency().getAverage()))
                .add("max_latency", connection.latency().max());
    }

    private JsonObject renderConfiguration() {
        return JsonObject.of("client_port", queryService.getClientPort(false))
                .add("data_dir", config.getDataDir().toString())
                .add("data_log_dir", config.getDataLogDir().toString())
                .add("tick_time", config.get(Settings.TICK_TIME))
                .add("max_client_cnxns", config.get(Settings.MAX_CLIENT_CNXNS))
                .add("min_session_timeout", config.getMinSessionTimeoutMillis())
                .add("max_session_timeout", config.getMaxSessionTimeoutMillis())
                .add("server_id", config.isStandalone() ? 0 : config.getId())
                .add("client_port_listen_backlog", config.get(Settings.CLIENT_PORT_LISTEN_BACKLOG));
    }

    private JsonObject renderLeader(ServerStatusReport report) {
        if (config.isStandalone()) {
            return JsonObject.of("error", "A standalone server has no leader");
        }
        MemberAddress leader =
                report.members().findAddress(report.status().leaderId()).orElse(null);
        return JsonObject.of("is_leader", report.isLeader())
                .add("leader_id", report.status().leaderId())
                .add("leader_ip", leader == null ? "" : leader.peerHost());
    }

    private CompletableFuture<JsonObject> queryWatchSummary() {
        return queryService
                .submitScan(AdminScans::scanWatchSummary)
                .thenApply(summary -> JsonObject.of("num_connections", summary.connectionCount())
                        .add("num_paths", summary.pathCount())
                        .add("num_total_watches", summary.watchCount()));
    }

    private CompletableFuture<JsonObject> queryWatches(
            AdminPrincipal principal,
            String fieldName,
            Function<AdminScans.BoundedList<AdminScans.WatchEntry>, Object> grouping) {
        return queryService
                .submitScan(member -> AdminScans.scanWatches(member, principal, _ -> true))
                .thenApply(watches -> markIfTruncated(JsonObject.of(fieldName, grouping.apply(watches)), watches));
    }

    private CompletableFuture<JsonObject> querySessionDump(AdminPrincipal principal) {
        return queryService
                .submitScan(member -> AdminScans.scanSessions(member, principal, _ -> true))
                .thenApply(sessions -> markIfTruncated(
                        JsonObject.of("expiry_time_to_session_ids", ScanResultGrouping.groupSessionsByExpiry(sessions))
                                .add(
                                        "session_id_to_ephemeral_paths",
                                        ScanResultGrouping.groupEphemeralsBySession(sessions)),
                        sessions));
    }

    private static JsonObject markIfTruncated(JsonObject json, AdminScans.BoundedList<?> list) {
        return list.isComplete() ? json : json.add("cut_short", true);
    }

    private Command createStatusCommand(String names, Function<ServerStatusReport, JsonObject> renderer) {
        return createStatsCommand(
                names, _ -> queryService.queryStatusIfServing().thenApply(renderer));
    }

    private static Command createStatsCommand(
            String names, Function<AdminPrincipal, CompletableFuture<JsonObject>> action) {
        return new Command(List.of(names.split(" ", -1)), AccessLevel.READ_STATS, action);
    }

    private static Command createPathCommand(
            String names, Function<AdminPrincipal, CompletableFuture<JsonObject>> action) {
        return new Command(List.of(names.split(" ", -1)), AccessLevel.READ_PATHS, action);
    }

    private static Command createMutatingCommand(String names, Function<AdminPrincipal, CompletableFuture<?>> action) {
        return new Command(
                List.of(names.split(" ", -1)),
                AccessLevel.MUTATE,
                principal -> action.apply(principal).thenApply(_ -> new JsonObject()));
    }
}
