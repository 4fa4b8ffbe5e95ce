package io.coord.server.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.NodeStat;
import io.coord.server.internal.config.MemberAddress;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.member.SessionRequestProcessor;
import io.coord.server.internal.member.StateSizeMonitor;
import io.coord.server.internal.stats.Summary;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.log.Zxid;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Produces the JSON for the web console. Ids and zxids are hex strings because they exceed JavaScript's safe integer
 * range.
 */
public final class ConsoleApi {
    private static final int PAGE_SIZE = 200;
    private static final int MAX_DATA_BYTES = 64 << 10;
    private static final int MAX_PATH_COUNT = 1000;

    private final AdminQueryService queryService;

    public ConsoleApi(AdminQueryService queryService) {
        this.queryService = queryService;
    }

    public CompletableFuture<JsonObject> getOverview() {
        return queryService.queryStatus().thenApply(report -> {
            Summary latency = report.clients().getLatency();
            return JsonObject.of("version", ServerStatusReport.getVersion())
                    .add("id", queryService.getConfig().getId())
                    .add("mode", report.mode())
                    .add("ready", report.status().ready())
                    .add("uptime", report.uptime().serverMillis())
                    .add("answered", latency.count())
                    .add("latencySum", latency.sum())
                    .add("outstanding", report.clients().outstandingRequests())
                    .add("connections", report.clients().connectionCount())
                    .add("nodes", report.tree().nodeCount() - 1)
                    .add("sessions", report.tree().sessionCount())
                    .add("watches", report.tree().watchCount())
                    .add("ephemerals", report.tree().ephemeralCount())
                    .add("stateBytes", report.tree().stateBytes())
                    .add("stateLimitBytes", report.tree().getLimitBytes())
                    .add("stateWarningPercent", StateSizeMonitor.WARNING_PERCENT)
                    .add("members", renderMembers(report));
        });
    }

    /** Returns a node with one page of its children. Each part is included only if {@code principal} may read it. */
    public CompletableFuture<JsonObject> getNode(AdminPrincipal principal, String path, long cursor) {
        return queryService.queryIfServing(
                member -> readNode(member.getStateMachine(), principal, NodePath.of(path), cursor));
    }

    /** Returns one page of sessions in ascending id order, starting at {@code offset}. */
    public CompletableFuture<JsonObject> listSessions(int offset) {
        return queryService
                .queryIfServing(member -> member.getStateMachine().getSessions().stream()
                        .mapToLong(Session::getId)
                        .toArray())
                .thenCompose(sessionIds -> {
                    long[] pageIds = Arrays.stream(sessionIds)
                            .sorted()
                            .skip(offset)
                            .limit(PAGE_SIZE)
                            .toArray();
                    return queryService.queryIfServing(member -> JsonObject.of("total", sessionIds.length)
                            .add("next", offset < sessionIds.length - PAGE_SIZE ? offset + PAGE_SIZE : null)
                            .add("sessions", renderSessions(member, pageIds)));
                });
    }

    public CompletableFuture<JsonObject> getSession(AdminPrincipal principal, long sessionId) {
        return queryService
                .submitScan(
                        member -> AdminScans.scanSessions(member, principal, candidateId -> candidateId == sessionId))
                .thenCombine(
                        queryService.submitScan(member ->
                                AdminScans.scanWatches(member, principal, candidateId -> candidateId == sessionId)),
                        (sessions, watches) -> JsonObject.of(
                                        "ephemerals",
                                        sessions.items.stream()
                                                .flatMap(session -> session.ephemerals().stream())
                                                .map(NodePath::toString)
                                                .sorted()
                                                .limit(MAX_PATH_COUNT)
                                                .toList())
                                .add(
                                        "watches",
                                        watches.items.stream()
                                                .sorted(Comparator.comparing(
                                                        watch -> watch.path().toString()))
                                                .limit(MAX_PATH_COUNT)
                                                .map(ConsoleApi::renderWatch)
                                                .toList())
                                .add("limit", MAX_PATH_COUNT));
    }

    public CompletableFuture<JsonObject> getRankings(AdminPrincipal principal) {
        return queryService
                .submitScan(member -> AdminScans.scanRankings(member, principal))
                .thenApply(rankings -> JsonObject.of("mostWatched", renderRanking(rankings.mostWatched()))
                        .add("largest", renderRanking(rankings.largest()))
                        .add("mostChildren", renderRanking(rankings.mostChildren())));
    }

    private List<JsonObject> renderMembers(ServerStatusReport report) {
        ReplicaStatus status = report.status();
        int selfId = queryService.getConfig().getId();
        List<ReplicaStatus.MemberProgress> memberProgress = report.memberProgress()
                        .isEmpty()
                ? List.of(new ReplicaStatus.MemberProgress(selfId, true, status.lastZxid(), true, status.ready()))
                : report.memberProgress();
        long highestZxid = memberProgress.stream()
                .mapToLong(ReplicaStatus.MemberProgress::matchZxid)
                .max()
                .orElseThrow();
        List<JsonObject> members = new ArrayList<>();
        for (ReplicaStatus.MemberProgress progress : memberProgress) {
            MemberAddress address = report.members().findAddress(progress.id()).orElse(null);
            long zxid = progress.matchZxid();
            boolean connected = progress.connected();
            members.add(JsonObject.of("id", progress.id())
                    .add("address", address == null ? null : address.getPeerAddress())
                    .add("role", progress.id() == selfId ? report.mode() : getRoleName(progress, status))
                    .add("synced", progress.synced())
                    .add("epoch", connected ? status.epoch() : null)
                    .add("zxid", connected ? Zxid.toString(zxid) : null)
                    .add(
                            "lag",
                            connected && Zxid.getEpoch(zxid) == Zxid.getEpoch(highestZxid)
                                    ? highestZxid - zxid
                                    : null));
        }
        return members;
    }

    private static String getRoleName(ReplicaStatus.MemberProgress member, ReplicaStatus status) {
        if (member.id() == status.leaderId()) {
            return "leader";
        } else if (!member.connected()) {
            return "unreachable";
        }
        return member.voter() ? "follower" : "observer";
    }

    private static JsonObject readNode(CoordStateMachine state, AdminPrincipal principal, NodePath path, long cursor) {
        RequestResult result = state.read(new ReadRequest.GetData(path, false), principal);
        if (!(result instanceof RequestResult.DataResult content)) {
            return JsonObject.of(
                    "error", ((RequestResult.ErrorResult) result).error().name());
        }
        JsonObject json = renderData(content.data()).add("stat", renderStat(content.stat()));
        if (state.read(new ReadRequest.GetAcl(path), principal) instanceof RequestResult.AclResult acls) {
            json.add(
                    "acl",
                    acls.acl().stream()
                            .map(entry -> JsonObject.of(
                                            "scheme", entry.identity().scheme())
                                    .add(
                                            "id",
                                            entry.identity().maskPasswordHash().id())
                                    .add("permissions", entry.permissions()))
                            .toList());
        }
        if (state.read(new ReadRequest.ChildrenPage(path, cursor, PAGE_SIZE), principal)
                instanceof RequestResult.PageResult page) {
            json.add("children", page.names().toList().stream().sorted().toList());
            json.add("next", page.isLast() ? null : page.cursor());
        }
        return json;
    }

    /** Renders {@code data} as text if it is UTF-8 without control characters, and as hex otherwise. */
    private static JsonObject renderData(byte @Nullable [] data) {
        if (data == null) {
            return JsonObject.of("data", null);
        }
        int length = Math.min(data.length, MAX_DATA_BYTES);
        String text = new String(data, 0, length, UTF_8);
        // Truncation may split the last character.
        String completeText = length < data.length ? text.substring(0, text.length() - 1) : text;
        boolean binary = completeText.chars().anyMatch(c -> c == 0xFFFD || (c < ' ' && !Character.isWhitespace(c)));
        return JsonObject.of("data", binary ? HexFormat.ofDelimiter(" ").formatHex(data, 0, length) : completeText)
                .add("binary", binary)
                .add("cut", length < data.length);
    }

    private static JsonObject renderStat(NodeStat stat) {
        return JsonObject.of("czxid", Zxid.toString(stat.czxid()))
                .add("mzxid", Zxid.toString(stat.mzxid()))
                .add("pzxid", Zxid.toString(stat.pzxid()))
                .add("ctime", stat.ctime())
                .add("mtime", stat.mtime())
                .add("version", stat.version())
                .add("cversion", stat.cversion())
                .add("aversion", stat.aversion())
                .add("ephemeralOwner", "0x" + Long.toHexString(stat.ephemeralOwner()))
                .add("dataLength", stat.dataLength())
                .add("numChildren", stat.numChildren());
    }

    private static List<JsonObject> renderSessions(MemberServer member, long[] sessionIds) {
        List<JsonObject> sessions = new ArrayList<>();
        for (long sessionId : sessionIds) {
            Session session = member.getStateMachine().getSession(sessionId);
            if (session != null) {
                SessionRequestProcessor localConnection = member.findProcessor(sessionId);
                sessions.add(JsonObject.of("id", "0x" + Long.toHexString(sessionId))
                        .add("timeout", session.getTimeoutMillis())
                        .add("connectedHere", localConnection != null)
                        .add(
                                "watches",
                                localConnection == null
                                        ? null
                                        : member.getStateMachine().getWatchCount(localConnection)));
            }
        }
        return sessions;
    }

    private static JsonObject renderWatch(AdminScans.WatchEntry watch) {
        return JsonObject.of("path", watch.path().toString())
                .add("type", watch.type().name().toLowerCase(Locale.ROOT));
    }

    private static List<JsonObject> renderRanking(List<AdminScans.RankedPath> ranking) {
        return ranking.stream()
                .map(entry -> JsonObject.of("path", entry.path().toString()).add("amount", entry.amount()))
                .toList();
    }
}
