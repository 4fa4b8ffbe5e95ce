package io.coord.testkit.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.faults.LockHistory.LockHold;
import io.coord.testkit.faults.RegisterHistory.CallType;
import io.coord.testkit.faults.RegisterHistory.RegisterCall;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Verifies that the history checks of {@link FaultRun} detect violations. */
class HistoryCheckerTest {
    private final RegisterHistory registerHistory = new RegisterHistory();

    @BeforeEach
    void addTwoWrites() {
        registerHistory.add(new RegisterCall(CallType.WRITE, 1, 10, 20, 1, "a"));
        registerHistory.add(new RegisterCall(CallType.WRITE, 1, 30, 40, 2, "b"));
    }

    @ParameterizedTest
    @CsvSource({
        "READ,                2, 50, 60, 1, a, a b",
        "READ_AFTER_SYNC,     2, 35, 60, 1, a, a b",
        "REJECTED_WRITE,      2, 25, 35, 1, c, a b",
        "INDETERMINATE_WRITE, 2,  5,  6, 0, c, a b",
        "INDETERMINATE_WRITE, 2,  5,  6, 0, c, a b c"
    })
    void acceptsValidHistory(
            CallType kind, long sessionId, long startNanos, long endNanos, int version, String value, String journal) {
        registerHistory.add(new RegisterCall(kind, sessionId, startNanos, endNanos, version, value));
        assertThat(findViolations(journal)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "WRITE,               2, 50, 60, 3, c, a b,     lost",
        "READ,                2, 50, 60, 3, c, a b,     lost",
        "INDETERMINATE_WRITE, 2, 50, 60, 0, c, a b c c, applied twice",
        "REJECTED_WRITE,      2, 50, 60, 1, c, a b c,   applied",
        "REJECTED_WRITE,      2, 50, 60, 2, c, a b,     rejected without a conflicting write",
        "WRITE,               2,  1,  2, 3, c, a b c,   ordered before",
        "READ_AFTER_SYNC,     2, 50, 60, 1, a, a b,     stale after a sync",
        "READ,                1, 50, 60, 1, a, a b,     older than",
        "READ,                2, 21, 22, 2, b, a b,     read before"
    })
    void reportsEachViolationType(
            CallType kind,
            long sessionId,
            long startNanos,
            long endNanos,
            int version,
            String value,
            String journal,
            String expectedViolation) {
        registerHistory.add(new RegisterCall(kind, sessionId, startNanos, endNanos, version, value));
        assertThat(findViolations(journal)).anyMatch(violation -> violation.startsWith(expectedViolation));
    }

    @Test
    void detectsOverlappingHoldsAndNonIncreasingFencingTokens() {
        LockHistory lockHistory = new LockHistory();
        lockHistory.add(new LockHold(10, 20, 5, false));
        lockHistory.add(new LockHold(30, 40, 6, true));
        assertThat(lockHistory.findViolations()).isEmpty();

        lockHistory.add(new LockHold(39, 50, 7, false));
        lockHistory.add(new LockHold(60, 70, 7, false));
        assertThat(lockHistory.findViolations())
                .satisfiesExactly(
                        first -> assertThat(first).startsWith("two holders"),
                        second -> assertThat(second).startsWith("the fencing token"));
    }

    private List<String> findViolations(String journal) {
        return registerHistory.findViolations(List.of((RegisterHistory.INITIAL_VALUE + " " + journal).split(" ")));
    }
}
