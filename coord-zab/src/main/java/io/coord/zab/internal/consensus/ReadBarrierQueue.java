package io.coord.zab.internal.consensus;

import java.util.ArrayDeque;

/**
 * The leader's queue of one member's ReadIndex requests. Each waits for a quorum to acknowledge a later heartbeat, and
 * for the entries proposed before it.
 */
final class ReadBarrierQueue {
    private record ReadIndexRequest(long barrierId, long heartbeatSequence, long readZxid) {}

    private final ArrayDeque<ReadIndexRequest> pendingRequests = new ArrayDeque<>();
    private long completedBarrierId;

    void add(long barrierId, long heartbeatSequence, long readZxid) {
        if (!pendingRequests.isEmpty() && pendingRequests.getLast().heartbeatSequence() == heartbeatSequence) {
            pendingRequests.removeLast();
        }
        pendingRequests.add(new ReadIndexRequest(barrierId, heartbeatSequence, readZxid));
    }

    /**
     * Completes the requests whose heartbeat is at most {@code confirmedSequence} and whose read zxid is at most
     * {@code reachedZxid}. Returns the newest barrier id completed so far, or 0.
     */
    long completeThrough(long confirmedSequence, long reachedZxid) {
        while (!pendingRequests.isEmpty()
                && pendingRequests.getFirst().heartbeatSequence() <= confirmedSequence
                && pendingRequests.getFirst().readZxid() <= reachedZxid) {
            completedBarrierId = pendingRequests.remove().barrierId();
        }
        return completedBarrierId;
    }
}
