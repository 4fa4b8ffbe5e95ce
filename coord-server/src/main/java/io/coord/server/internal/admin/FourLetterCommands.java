package io.coord.server.internal.admin;

import io.coord.server.internal.admin.AdminScans.BoundedList;
import io.coord.server.internal.admin.AdminScans.SessionEntry;
import io.coord.server.internal.admin.AdminScans.WatchEntry;
import io.coord.server.internal.client.ConnectionInfo;
import io.coord.server.internal.config.MemberAddress;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.stats.Summary;
import io.coord.server.internal.text.TextEscaper;
import io.coord.zab.internal.api.Role;
import io.coord.zab.internal.log.Zxid;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Executes ZooKeeper's four-letter commands and formats the output as ZooKeeper's tools expect. */
public final class FourLetterCommands {
    private static final long DEFAULT_TRACE_MASK = 306;
    private static final String TRUNCATED_NOTICE = "(the list is cut short)\n";
    private static final DateTimeFormatter DATE_FORMAT = DateTimeFormatter.ofPattern(
                    "EEE MMM dd HH:mm:ss 'UTC' yyyy", Locale.US)
            .withZone(ZoneOffset.UTC);

    private final AdminQueryService queryService;
    private final ServerConfig config;

    /** Stored only for tools that set it. Logging is controlled by SLF4J levels alone. */
    private final AtomicLong traceMask = new AtomicLong(DEFAULT_TRACE_MASK);

    public FourLetterCommands(AdminQueryService queryService) {
        this.queryService = queryService;
        config = queryService.getConfig();
    }

    /**
     * Executes {@code command}. The returned future never fails.
     *
     * @param argument the eight bytes that follow {@code stmk}
     * @return the output, or null if {@code command} is not a four-letter command
     */
    public @Nullable CompletableFuture<String> execute(String command, long argument) {
        if (!ServerConfig.isFourLetterCommand(command)) {
            return null;
        }
        if (!config.isFourLetterCommandAllowed(command)) {
            return CompletableFuture.completedFuture(
                    command + " is not executed because it is not in the whitelist.\n");
        }
        return dispatch(command, argument).exceptionally(failure -> AdminQueryService.toErrorMessage(failure) + "\n");
    }

    private CompletableFuture<String> dispatch(String command, long argument) {
        return switch (command) {
            case "ruok" -> CompletableFuture.completedFuture("imok");
            case "gtmk" -> CompletableFuture.completedFuture(Long.toString(traceMask.get()));
            case "stmk" -> CompletableFuture.completedFuture(Long.toString(traceMask.updateAndGet(_ -> argument)));
            case "isro" -> queryService.queryStatusIfServing().handle((report, _) -> formatIsro(report));
            case "srvr" -> queryService.queryStatusIfServing().thenApply(report -> formatSrvr(report, ""));
            case ServerConfig.SIZE_COMMAND ->
                queryService
                        .queryStatusIfServing()
                        .thenApply(report -> "State bytes: " + report.tree().stateBytes() + "\nState limit: "
                                + report.tree().getLimitBytes() + "\n");
            case "stat" ->
                queryService
                        .queryStatusIfServing()
                        .thenCombine(
                                queryService.queryConnections(),
                                (report, connections) ->
                                        formatSrvr(report, "Clients:\n" + formatCons(connections, false)));
            case "cons" -> queryService.queryConnections().thenApply(connections -> formatCons(connections, true));
            case "mntr" ->
                queryService
                        .queryStatusIfServing()
                        .thenApply(
                                report -> formatKeyValueLines("zk_", new MetricsReport(report).getMntrValues(), "\t"));
            case "conf" -> queryService.queryStatusIfServing().thenApply(this::formatConf);
            case "dirs" ->
                queryService
                        .queryStatusIfServing()
                        .thenApply(report -> formatKeyValueLines("", AdminCommands.getDirectorySizes(report), ": "));
            case "envi" ->
                queryService
                        .queryEnvironment()
                        .thenApply(environment -> "Environment:\n" + formatKeyValueLines("", environment, "="));
            case "srst" -> queryService.resetServerStats().thenApply(_ -> "Server stats reset.\n");
            case "crst" -> queryService.resetConnectionStats().thenApply(_ -> "Connection stats reset.\n");
            case "hash" ->
                queryService
                        .queryDigests()
                        .thenApply(digests -> digests.stream()
                                .map(digest -> Long.toHexString(digest.zxid()) + ": " + digest.value() + "\n")
                                .collect(Collectors.joining()));
            default -> dispatchScan(command);
        };
    }

    private CompletableFuture<String> dispatchScan(String command) {
        AdminPrincipal principal = AdminPrincipal.ofSuperUser();
        return switch (command) {
            case "wchs" ->
                queryService
                        .submitScan(AdminScans::scanWatchSummary)
                        .thenApply(summary -> summary.connectionCount() + " connections watching " + summary.pathCount()
                                + " paths\nTotal watches:" + summary.watchCount() + "\n");
            case "wchc", "wchp" ->
                queryService
                        .submitScan(member -> AdminScans.scanWatches(member, principal, _ -> true))
                        .thenApply(watches -> formatWatches(watches, command.equals("wchc")));
            case "dump" ->
                queryService
                        .submitScan(member -> AdminScans.scanSessions(member, principal, _ -> true))
                        .thenCombine(queryService.queryStatusIfServing(), FourLetterCommands::formatDump);
            default -> throw new IllegalArgumentException("Unknown four-letter command: " + command);
        };
    }

    private static String formatIsro(@Nullable ServerStatusReport report) {
        if (report == null) {
            return "null";
        }
        return report.isReadOnly() ? "ro" : "rw";
    }

    private static String formatSrvr(ServerStatusReport report, String clientsSection) {
        Summary latency = report.clients().getLatency();
        Map<String, Object> sizes =
                AdminCommands.getBufferSizes(report.memberMetrics().proposalBytes());
        return "Zookeeper version: " + ServerStatusReport.getVersion() + "\n"
                + (report.isReadOnly() ? "READ-ONLY mode; serving only read-only clients\n" : "")
                + clientsSection
                + "Latency min/avg/max: " + latency.min() + "/" + formatDecimal(latency.getAverage()) + "/"
                + latency.max() + "\n"
                + "Received: " + report.clients().traffic().packetsReceived() + "\n"
                + "Sent: " + report.clients().traffic().packetsSent() + "\n"
                + "Connections: " + report.clients().connectionCount() + "\n"
                + "Outstanding: " + report.clients().outstandingRequests() + "\n"
                + "Zxid: " + Zxid.toString(report.status().appliedZxid()) + "\n"
                + "Mode: " + report.mode() + "\n"
                + "Node count: " + report.tree().nodeCount() + "\n"
                + (report.isLeader() ? "Proposal sizes last/min/max: " + joinValues(sizes.values(), "/") + "\n" : "");
    }

    private String formatCons(List<ConnectionInfo> connections, boolean detailed) {
        StringBuilder text = new StringBuilder();
        for (ConnectionInfo connection : connections) {
            text.append(" " + AdminCommands.formatAddress(connection) + "[" + (connection.readEnabled() ? 1 : 0)
                    + "](queued=" + connection.pendingRequestCount() + ",recved=" + connection.packetsReceived()
                    + ",sent=" + connection.packetsSent());
            if (detailed && connection.sessionId() != 0) {
                Summary latency = connection.latency();
                text.append(",sid=" + formatHex(connection.sessionId()) + ",lop=" + connection.lastOperation() + ",est="
                        + queryService.toWallClockMillis(connection.acceptedAtMillis()) + ",to="
                        + connection.timeoutMillis());
                text.append(connection.lastXid() < 0 ? "" : ",lcxid=" + formatHex(connection.lastXid()));
                text.append(",lzxid=" + formatHex(connection.lastZxid()) + ",lresp=" + connection.lastReplyAtMillis()
                        + ",llat="
                        + latency.last() + ",minlat=" + latency.min() + ",avglat=" + Math.round(latency.getAverage())
                        + ",maxlat=" + latency.max());
            }
            text.append(")\n");
        }
        return text + "\n";
    }

    private String formatConf(ServerStatusReport report) {
        StringBuilder text = new StringBuilder()
                .append("clientPort=" + queryService.getClientPort(false) + "\n")
                .append("secureClientPort=" + queryService.getClientPort(true) + "\n")
                .append("dataDir="
                        + TextEscaper.escapeNonPrintable(config.getDataDir().toString()) + "\n")
                .append("dataDirSize=" + report.storage().snapshotBytes() + "\n")
                .append("dataLogDir="
                        + TextEscaper.escapeNonPrintable(config.getDataLogDir().toString()) + "\n")
                .append("dataLogSize=" + report.storage().logBytes() + "\n")
                .append("tickTime=" + config.get(Settings.TICK_TIME) + "\n")
                .append("maxClientCnxns=" + config.get(Settings.MAX_CLIENT_CNXNS) + "\n")
                .append("minSessionTimeout=" + config.getMinSessionTimeoutMillis() + "\n")
                .append("maxSessionTimeout=" + config.getMaxSessionTimeoutMillis() + "\n")
                .append("clientPortListenBacklog=" + config.get(Settings.CLIENT_PORT_LISTEN_BACKLOG) + "\n")
                .append("serverId=" + (config.isStandalone() ? 0 : config.getId()) + "\n");
        MemberAddress selfAddress = report.members().findAddress(config.getId()).orElse(null);
        if (selfAddress != null) {
            // The election timeout replaces initLimit and syncLimit, so both report it in ticks, rounded up.
            int timeoutTicks = 1 + (config.get(Settings.ELECTION_TIMEOUT_MS) - 1) / config.get(Settings.TICK_TIME);
            text.append("initLimit=" + timeoutTicks + "\nsyncLimit=" + timeoutTicks + "\nelectionAlg=3\n")
                    .append("electionPort=" + selfAddress.electionPort() + "\nquorumPort=" + selfAddress.peerPort()
                            + "\n")
                    .append("peerType=" + (selfAddress.observer() ? 1 : 0) + "\nmembership: \n" + report.configText()
                            + "\n");
        }
        return text.toString();
    }

    private static String formatWatches(BoundedList<WatchEntry> watches, boolean bySession) {
        String text = bySession
                ? formatGroups(
                        ScanResultGrouping.groupPathsBySession(watches),
                        FourLetterCommands::formatHex,
                        TextEscaper::escapeNonPrintable)
                : formatGroups(
                        ScanResultGrouping.groupSessionsByPath(watches),
                        TextEscaper::escapeNonPrintable,
                        FourLetterCommands::formatHex);
        return text + (watches.isComplete() ? "" : TRUNCATED_NOTICE) + "\n";
    }

    private static String formatDump(BoundedList<SessionEntry> sessions, ServerStatusReport report) {
        StringBuilder text = new StringBuilder("SessionTracker dump:\n");
        if (report.status().role() == Role.LEADING) {
            Map<Long, List<Long>> byExpiry = ScanResultGrouping.groupSessionsByExpiry(sessions);
            text.append("Session Sets (" + byExpiry.size() + ")/(" + sessions.items.size() + "):\n");
            byExpiry.forEach((expiryMillis, sessionIds) -> {
                text.append(sessionIds.size() + " expire at " + DATE_FORMAT.format(Instant.ofEpochMilli(expiryMillis))
                        + ":\n");
                sessionIds.forEach(sessionId -> text.append("\t" + formatHex(sessionId) + "\n"));
            });
        } else {
            text.append("Global Sessions(" + sessions.items.size() + "):\n");
            sessions.items.forEach(
                    session -> text.append(formatHex(session.id()) + "\t" + session.timeoutMillis() + "ms\n"));
        }
        Map<Long, List<String>> ephemerals = ScanResultGrouping.groupEphemeralsBySession(sessions);
        return text + "ephemeral nodes dump:\nSessions with Ephemerals (" + ephemerals.size() + "):\n"
                + formatGroups(ephemerals, sessionId -> formatHex(sessionId) + ":", TextEscaper::escapeNonPrintable)
                + (sessions.isComplete() ? "" : TRUNCATED_NOTICE)
                + "Connections dump:\n";
    }

    private static <K, V> String formatGroups(
            Map<K, ? extends Collection<V>> groups,
            Function<K, String> headingFormatter,
            Function<V, String> itemFormatter) {
        StringBuilder text = new StringBuilder();
        groups.forEach((key, items) -> {
            text.append(headingFormatter.apply(key)).append('\n');
            items.forEach(value ->
                    text.append('\t').append(itemFormatter.apply(value)).append('\n'));
        });
        return text.toString();
    }

    private static String formatKeyValueLines(String prefix, Map<String, ?> values, String separator) {
        StringBuilder text = new StringBuilder();
        values.forEach((key, value) -> text.append(prefix + key + separator
                + (value instanceof Double number
                        ? formatDecimal(number)
                        : TextEscaper.escapeNonPrintable(value.toString()))
                + "\n"));
        return text.toString();
    }

    private static String joinValues(Collection<?> values, String separator) {
        return values.stream().map(Object::toString).collect(Collectors.joining(separator));
    }

    /** Formats {@code number} without an exponent, which monitoring tools' patterns do not match. */
    private static String formatDecimal(double number) {
        return BigDecimal.valueOf(number).toPlainString();
    }

    private static String formatHex(long number) {
        return "0x" + Long.toHexString(number);
    }
}
