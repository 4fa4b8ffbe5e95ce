package io.coord.server.internal.member;

import io.coord.core.internal.session.Session;
import java.util.SplittableRandom;

/**
 * Derives the connection ids of in-process sessions from the data directory's id, so that a later process finds those sessions
 * in the replicated state. It holds the directory's lock, which proves that their process has ended. A member id would not:
 * the earlier process could still be running on another copy of the directory.
 */
record InProcessConnectionIds(long directoryId) {
    private static final long CONNECTION_NUMBER_MASK = 0xffff;

    long createId(long sessionId, long connectionNumber) {
        long hash = new SplittableRandom(directoryId ^ sessionId).nextLong();
        return (hash & ~CONNECTION_NUMBER_MASK) | (connectionNumber & CONNECTION_NUMBER_MASK);
    }

    boolean isInProcess(Session session) {
        return session.getConnectionId() == createId(session.getId(), session.getConnectionId());
    }
}
