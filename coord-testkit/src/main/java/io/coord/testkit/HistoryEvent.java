package io.coord.testkit;

import java.time.Duration;
import java.util.List;

/** One event in the {@linkplain CoordEnsemble#history history} of an ensemble. */
public sealed interface HistoryEvent {
    /** Returns the time since the ensemble was built. */
    Duration time();

    /**
     * A fault that was injected or repaired.
     *
     * @param description the method and its arguments, such as {@code kill member 2}
     */
    record Fault(Duration time, String description) implements HistoryEvent {}

    /**
     * A request that a member received from a session, other than a ping or a sync.
     *
     * @param operation such as {@code create}, {@code setData}, {@code delete}, {@code multi}, {@code getData} or {@code exists}
     * @param paths up to 100 of the nodes that the request names. A sequential create that succeeded has the node's full path.
     * @param result {@code OK}, an error such as {@code NO_NODE}, or {@code NO_REPLY} if the member has produced no reply
     * @param zxid the zxid that the member had applied at the reply, which is that of a write itself; 0 without a reply
     */
    record Request(
            Duration time, int memberId, long sessionId, String operation, List<String> paths, String result, long zxid)
            implements HistoryEvent {}

    /**
     * A session that was closed or has expired.
     *
     * @param ephemeralPaths up to 100 of the nodes that were deleted with it
     */
    record SessionEnd(Duration time, long sessionId, List<String> ephemeralPaths) implements HistoryEvent {}
}
