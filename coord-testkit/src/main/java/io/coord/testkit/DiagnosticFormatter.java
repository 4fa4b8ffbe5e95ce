package io.coord.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.core.internal.tree.NodeRecord;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.text.TextEscaper;
import io.coord.server.internal.transport.NetworkFaults;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.api.Role;
import io.coord.zab.internal.consensus.Replica;
import io.coord.zab.internal.log.Zxid;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Formats member states and trees for test failure messages. */
final class DiagnosticFormatter {
    private static final int MAX_DATA_PREVIEW_BYTES = 60;

    private DiagnosticFormatter() {}

    static String formatMember(EnsembleMember member) {
        List<String> details = new ArrayList<>();
        if (member.isFrozen()) {
            details.add("frozen");
        }
        details.add(member.queryMember(DiagnosticFormatter::formatProgress)
                .orElseGet(() -> formatUnavailableReason(member)));
        FaultyDisk.Condition diskCondition = member.getHooks().getDisk().getCondition();
        if (diskCondition != FaultyDisk.Condition.HEALTHY) {
            details.add("disk " + toLowerCaseName(diskCondition));
        }
        Duration syncLatency = member.getHooks().getDisk().getSyncLatency();
        if (!syncLatency.isZero()) {
            details.add("syncs take " + syncLatency.toMillis() + " ms");
        }
        if (member.getHooks().getClockOffsetMillis() != 0) {
            details.add("clock shifted by " + member.getHooks().getClockOffsetMillis() + " ms");
        }
        NetworkFaults networkFaults = member.getHooks().getNetworkFaults().orElseThrow();
        for (int peerId : networkFaults.getMemberIds()) {
            long delayMillis = TimeUnit.NANOSECONDS.toMillis(networkFaults.getDelayNanos(member.id(), peerId));
            long bytesPerSecond = networkFaults.getBytesPerSecond(member.id(), peerId);
            if (peerId != member.id() && delayMillis > 0) {
                details.add("delay " + delayMillis + " ms to member " + peerId);
            }
            if (peerId != member.id() && bytesPerSecond > 0) {
                details.add(bytesPerSecond + " bytes/s to member " + peerId);
            }
        }
        List<Integer> unreachableIds = networkFaults.getUnreachableIds(member.id());
        if (!unreachableIds.isEmpty()) {
            details.add("cannot reach " + unreachableIds);
        }
        return member + ": " + String.join(", ", details);
    }

    static String formatTree(List<NodeRecord> nodes) {
        return nodes.stream().map(DiagnosticFormatter::formatNode).collect(Collectors.joining("\n"));
    }

    private static String formatProgress(MemberServer member) {
        ReplicaStatus status = member.getReplica().getStatus();
        boolean isFollowing = status.leaderId() != Replica.NO_MEMBER && status.role() != Role.LEADING;
        return "%s in epoch %s, %s, logged %s, applied %s, %s nodes, %s sessions"
                .formatted(
                        toLowerCaseName(status.role()) + (isFollowing ? " member " + status.leaderId() : ""),
                        status.epoch(),
                        status.ready() ? "ready" : "not ready",
                        Zxid.toString(status.lastZxid()),
                        Zxid.toString(status.appliedZxid()),
                        member.getStateMachine().getNodeCount(),
                        member.getStateMachine().getSessions().size());
    }

    private static String formatUnavailableReason(EnsembleMember member) {
        return member.getRuntime()
                .map(runtime -> runtime.termination()
                        .handle((_, failure) -> failure == null ? "stopped" : String.valueOf(failure.getCause()))
                        .getNow("out of service until its storage opens"))
                .orElse("stopped");
    }

    static String formatNode(NodeRecord node) {
        StringBuilder line = new StringBuilder(
                TextEscaper.escapeNonPrintable(new String(node.path().getBytes(), UTF_8)));
        byte[] data = node.data();
        if (data != null && data.length > 0) {
            String preview = new String(data, 0, Math.min(data.length, MAX_DATA_PREVIEW_BYTES), UTF_8);
            line.append(" \"").append(TextEscaper.escapeNonPrintable(preview)).append('"');
            if (data.length > MAX_DATA_PREVIEW_BYTES) {
                line.append("... (").append(data.length).append(" bytes)");
            }
        }
        line.append(" version ").append(node.stat().version());
        if (node.stat().ephemeralOwner() != 0) {
            line.append(" owner 0x").append(Long.toHexString(node.stat().ephemeralOwner()));
        }
        return line.toString();
    }

    private static String toLowerCaseName(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}
