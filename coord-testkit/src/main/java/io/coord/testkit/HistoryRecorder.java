package io.coord.testkit;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.Request;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.tree.NodeRecord;
import io.coord.server.internal.member.ReplyCallback;
import io.coord.server.internal.member.RequestObserver;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** Records the faults, requests and session ends of one ensemble. Thread-safe. */
final class HistoryRecorder {
    private static final int MAX_EVENTS_OF_EACH_KIND = 50_000;
    private static final int MAX_PATHS_PER_EVENT = 100;
    private static final int MAX_ENDED_EPHEMERALS = 100;

    private final long startNanos = System.nanoTime();
    private final ArrayDeque<HistoryEvent> faults = new ArrayDeque<>();
    private final ArrayDeque<RecordedRequest> requests = new ArrayDeque<>();
    private final SequencedMap<Long, HistoryEvent> sessionEnds = new LinkedHashMap<>();
    private final ArrayDeque<String> endedEphemeralLines = new ArrayDeque<>();

    /** A request whose result is set when its member replies. */
    private static final class RecordedRequest {
        volatile HistoryEvent.Request event;

        RecordedRequest(HistoryEvent.Request event) {
            this.event = event;
        }

        void setResult(long zxid, RequestResult result) {
            HistoryEvent.Request sent = event;
            List<String> paths = result instanceof RequestResult.CreateResult created
                    ? List.of(created.path().toString())
                    : sent.paths();
            event = new HistoryEvent.Request(
                    sent.time(),
                    sent.memberId(),
                    sent.sessionId(),
                    sent.operation(),
                    paths,
                    findError(sent, result).name(),
                    zxid);
        }
    }

    synchronized void recordFault(String description) {
        addBounded(faults, new HistoryEvent.Fault(getElapsedTime(), description), MAX_EVENTS_OF_EACH_KIND);
    }

    synchronized List<HistoryEvent> getEvents() {
        List<HistoryEvent> events = new ArrayList<>(faults);
        requests.forEach(request -> events.add(request.event));
        events.addAll(sessionEnds.values());
        events.sort(Comparator.comparing(HistoryEvent::time));
        return List.copyOf(events);
    }

    /** Returns one line for each of the last ephemeral nodes that were deleted with their session. */
    synchronized List<String> getEndedEphemeralLines() {
        return List.copyOf(endedEphemeralLines);
    }

    RequestObserver createObserver(int memberId) {
        return new RequestObserver() {
            @Override
            public ReplyCallback onRequest(long sessionId, Request request, ReplyCallback callback) {
                RecordedRequest recorded = recordRequest(memberId, sessionId, request);
                return (zxid, result) -> {
                    recorded.setResult(zxid, result);
                    callback.onReply(zxid, result);
                };
            }

            @Override
            public void onSessionClosing(long sessionId, CoordStateMachine state) {
                recordSessionEnd(sessionId, state);
            }
        };
    }

    private synchronized RecordedRequest recordRequest(int memberId, long sessionId, Request request) {
        String typeName = request.getClass().getSimpleName();
        String operation = Character.toLowerCase(typeName.charAt(0)) + typeName.substring(1);
        RecordedRequest recorded = new RecordedRequest(new HistoryEvent.Request(
                getElapsedTime(), memberId, sessionId, operation, listPaths(request), "NO_REPLY", 0));
        addBounded(requests, recorded, MAX_EVENTS_OF_EACH_KIND);
        return recorded;
    }

    private synchronized void recordSessionEnd(long sessionId, CoordStateMachine state) {
        if (sessionEnds.containsKey(sessionId)) {
            return;
        }
        List<NodeRecord> nodes = state.dumpEphemeralNodes(sessionId, MAX_PATHS_PER_EVENT);
        nodes.forEach(
                node -> addBounded(endedEphemeralLines, DiagnosticFormatter.formatNode(node), MAX_ENDED_EPHEMERALS));
        sessionEnds.put(
                sessionId,
                new HistoryEvent.SessionEnd(
                        getElapsedTime(),
                        sessionId,
                        nodes.stream().map(node -> node.path().toString()).toList()));
        if (sessionEnds.size() > MAX_EVENTS_OF_EACH_KIND) {
            sessionEnds.pollFirstEntry();
        }
    }

    private static List<String> listPaths(Request request) {
        List<? extends Request> parts = switch (request) {
            case WriteRequest.Multi multi -> multi.operations();
            case ReadRequest.MultiRead multi -> multi.requests();
            default -> List.of(request);
        };
        List<String> paths = new ArrayList<>(1);
        for (Request part : parts.subList(0, Math.min(parts.size(), MAX_PATHS_PER_EVENT))) {
            if (part instanceof Request.SinglePathRequest single) {
                paths.add(single.path().toString());
            } else if (part instanceof ReadRequest.AddWatch watch) {
                paths.add(watch.path().toString());
            }
        }
        return List.copyOf(paths);
    }

    private static ErrorCode findError(HistoryEvent.Request request, RequestResult result) {
        boolean isTransaction = request.operation().equals("multi");
        for (RequestResult part : isTransaction && result instanceof RequestResult.MultiResult multi
                ? multi.results()
                : List.of(result)) {
            if (part instanceof RequestResult.ErrorResult(ErrorCode error) && error != ErrorCode.OK) {
                return error;
            }
        }
        return ErrorCode.OK;
    }

    private static <T> void addBounded(ArrayDeque<T> queue, T element, int maxSize) {
        if (queue.size() == maxSize) {
            queue.remove();
        }
        queue.add(element);
    }

    private Duration getElapsedTime() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }
}
