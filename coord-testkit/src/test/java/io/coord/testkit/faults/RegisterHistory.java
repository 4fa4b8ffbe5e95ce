package io.coord.testkit.faults;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/**
 * The calls that clients made on one node, with their results. Each write also appends its unique value to a journal in
 * the same multi. The journal gives the order of all writes, so linearizability can be checked without a search.
 */
final class RegisterHistory {
    enum CallType {
        /** An acknowledged write, with the version that it created. */
        WRITE,
        /** A write whose connection closed before the reply, so that it may or may not have been applied. */
        INDETERMINATE_WRITE,
        /** A conditional write that failed, with the version that it expected. */
        REJECTED_WRITE,
        READ,
        READ_AFTER_SYNC
    }

    /** One call. All times come from the same monotonic clock. */
    record RegisterCall(CallType kind, long sessionId, long startNanos, long endNanos, int version, String value) {}

    /** The value at version 0. */
    static final String INITIAL_VALUE = "initial";

    private final Queue<RegisterCall> calls = new ConcurrentLinkedQueue<>();

    /** Records a call. A session must make one call at a time. */
    void add(RegisterCall call) {
        calls.add(call);
    }

    Stream<RegisterCall> streamCalls() {
        return calls.stream();
    }

    /** Returns the consistency violations, given the final value of each version in {@code journal}. */
    List<String> findViolations(List<String> journal) {
        List<String> violations = new ArrayList<>();
        Map<String, Integer> versionsByValue = new HashMap<>();
        for (int version = 0; version < journal.size(); version++) {
            if (versionsByValue.put(journal.get(version), version) != null) {
                violations.add("applied twice: " + journal.get(version));
            }
        }
        Map<Integer, Long> sendNanosByVersion = new HashMap<>(Map.of(0, Long.MIN_VALUE));
        streamCalls()
                .filter(call -> call.kind == CallType.WRITE || call.kind == CallType.INDETERMINATE_WRITE)
                .filter(call -> versionsByValue.containsKey(call.value))
                .forEach(call -> sendNanosByVersion.put(versionsByValue.get(call.value), call.startNanos));
        versionsByValue.forEach((value, version) -> {
            if (!sendNanosByVersion.containsKey(version)) {
                violations.add("applied, although rejected or never sent: " + value);
            }
        });
        TreeMap<Long, Integer> maxVersionByTime = computeMaxVersionByTime();
        Map<Long, Integer> maxVersionBySession = new HashMap<>();
        for (RegisterCall call : calls) {
            int maxObservedVersion =
                    maxVersionByTime.lowerEntry(call.startNanos).getValue();
            int version = versionsByValue.getOrDefault(call.value, -1);
            String violation = switch (call.kind) {
                case INDETERMINATE_WRITE ->
                    version >= 0 && version <= maxObservedVersion ? "ordered before an earlier call" : "";
                case REJECTED_WRITE ->
                    sendNanosByVersion.getOrDefault(call.version + 1, Long.MAX_VALUE) > call.endNanos
                            ? "rejected without a conflicting write"
                            : "";
                case WRITE, READ, READ_AFTER_SYNC -> {
                    int maxSessionVersion = maxVersionBySession.merge(call.sessionId, call.version, Math::max);
                    yield version != call.version
                            ? "lost"
                            : findOrderViolation(call, maxObservedVersion, maxSessionVersion, sendNanosByVersion);
                }
            };
            if (!violation.isEmpty()) {
                violations.add(violation + ": " + call);
            }
        }
        return violations;
    }

    private static String findOrderViolation(
            RegisterCall call, int maxObservedVersion, int maxSessionVersion, Map<Integer, Long> sendNanosByVersion) {
        if (call.kind == CallType.WRITE && call.version <= maxObservedVersion) {
            return "ordered before an earlier call";
        } else if (call.kind == CallType.READ_AFTER_SYNC && call.version < maxObservedVersion) {
            return "stale after a sync";
        } else if (call.version < maxSessionVersion) {
            return "older than a version that its session has seen";
        }
        return sendNanosByVersion.getOrDefault(call.version, Long.MIN_VALUE) > call.endNanos
                ? "read before it was written"
                : "";
    }

    /** Returns the highest version that any client had observed, keyed by each time at which it increased. */
    private TreeMap<Long, Integer> computeMaxVersionByTime() {
        TreeMap<Long, Integer> maxVersionByTime = new TreeMap<>(Map.of(Long.MIN_VALUE, 0));
        streamCalls()
                .filter(call -> call.kind != CallType.INDETERMINATE_WRITE && call.kind != CallType.REJECTED_WRITE)
                .sorted(Comparator.comparingLong(RegisterCall::endNanos))
                .forEachOrdered(call -> {
                    if (call.version > maxVersionByTime.lastEntry().getValue()) {
                        maxVersionByTime.put(call.endNanos, call.version);
                    }
                });
        return maxVersionByTime;
    }
}
