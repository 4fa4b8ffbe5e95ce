package io.coord.testkit;

import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.NodeRecord;
import io.coord.server.internal.text.TextEscaper;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Formats the history and the tree for a failed test, with a bounded size. */
final class FailureReport {
    private static final int MAX_FAULTS = 30;
    private static final int MAX_OTHER_EVENTS = 40;
    private static final int MAX_NODES = 100;
    private static final int MAX_CHILDREN = 10;
    private static final int MAX_LINE_LENGTH = 300;

    private FailureReport() {}

    static String format(List<HistoryEvent> events, List<NodeRecord> nodes, List<String> endedEphemeralLines) {
        List<HistoryEvent> shownEvents = new ArrayList<>();
        events.reversed().stream()
                .filter(HistoryEvent.Fault.class::isInstance)
                .limit(MAX_FAULTS)
                .forEach(shownEvents::add);
        events.reversed().stream()
                .filter(event -> !(event instanceof HistoryEvent.Fault))
                .limit(MAX_OTHER_EVENTS)
                .forEach(shownEvents::add);
        shownEvents.sort(Comparator.comparing(HistoryEvent::time));
        List<NodeRecord> shownNodes = selectNodes(nodes);
        return formatSection(
                        "history, " + shownEvents.size() + " of " + events.size() + " events",
                        shownEvents.stream().map(FailureReport::formatEvent).toList())
                + formatSection(
                        "tree, " + shownNodes.size() + " of " + nodes.size() + " nodes",
                        shownNodes.stream().map(DiagnosticFormatter::formatNode).toList())
                + formatSection("ephemeral nodes that were deleted when their session ended", endedEphemeralLines);
    }

    /** Selects the most recently written nodes, ephemeral ones first, and only a few for each parent. */
    private static List<NodeRecord> selectNodes(List<NodeRecord> nodes) {
        Map<NodePath, Integer> countsByParent = new HashMap<>();
        Set<NodePath> selectedPaths = new HashSet<>();
        Comparator<NodeRecord> priority = Comparator.<NodeRecord, Boolean>comparing(
                        node -> node.stat().ephemeralOwner() != 0)
                .thenComparingLong(node -> node.stat().mzxid());
        for (NodeRecord node : nodes.stream().sorted(priority.reversed()).toList()) {
            if (selectedPaths.size() < MAX_NODES
                    && (nodes.size() <= MAX_NODES
                            || countsByParent.merge(node.path().getParent(), 1, Integer::sum) <= MAX_CHILDREN)) {
                selectedPaths.add(node.path());
            }
        }
        return nodes.stream()
                .filter(node -> selectedPaths.contains(node.path()))
                .toList();
    }

    private static String formatEvent(HistoryEvent event) {
        return event.time().toMillis() + " ms: "
                + TextEscaper.escapeNonPrintable(
                        switch (event) {
                            case HistoryEvent.Fault fault -> "FAULT " + fault.description();
                            case HistoryEvent.Request request ->
                                "session 0x" + Long.toHexString(request.sessionId()) + " on member "
                                        + request.memberId() + ": " + request.result() + " for " + request.operation()
                                        + " " + String.join(" ", request.paths());
                            case HistoryEvent.SessionEnd end ->
                                "session 0x" + Long.toHexString(end.sessionId()) + " ended";
                        });
    }

    private static String formatSection(String title, List<String> lines) {
        return lines.isEmpty()
                ? ""
                : lines.stream()
                        .map(line ->
                                line.length() <= MAX_LINE_LENGTH ? line : line.substring(0, MAX_LINE_LENGTH) + "...")
                        .collect(Collectors.joining("\n  ", "\n" + title + ":\n  ", ""));
    }
}
