package io.coord.testkit.faults;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** The intervals during which clients considered themselves the holder of one lock. */
final class LockHistory {
    /**
     * One interval. It ends when the client starts to release the lock or is notified of a disconnect.
     *
     * @param zxid the czxid of the lock node, which a holder would use as its fencing token
     */
    record LockHold(long startNanos, long endNanos, long zxid, boolean endedByDisconnect) {}

    private final Queue<LockHold> holds = new ConcurrentLinkedQueue<>();

    void add(LockHold hold) {
        holds.add(hold);
    }

    Stream<LockHold> streamHolds() {
        return holds.stream();
    }

    List<String> findViolations() {
        List<LockHold> sortedHolds = streamHolds()
                .sorted(Comparator.comparingLong(LockHold::startNanos))
                .toList();
        List<String> violations = new ArrayList<>();
        for (int i = 1; i < sortedHolds.size(); i++) {
            LockHold earlier = sortedHolds.get(i - 1);
            LockHold later = sortedHolds.get(i);
            if (later.startNanos < earlier.endNanos) {
                violations.add("two holders at once: " + earlier + " and " + later);
            } else if (later.zxid <= earlier.zxid) {
                violations.add("the fencing token did not increase: " + earlier + " and " + later);
            }
        }
        return violations;
    }
}
