package io.coord.server.internal.member;

import io.coord.core.internal.command.Command;
import io.coord.core.internal.session.Session;
import io.netty.util.collection.LongObjectHashMap;
import java.util.Comparator;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Tracks the expiry deadline of each session on the leader. */
final class SessionTracker {
    private final LongObjectHashMap<SessionTimer> timersBySessionId = new LongObjectHashMap<>();
    private final TreeSet<SessionTimer> timersByCheckTime =
            new TreeSet<>(Comparator.<SessionTimer>comparingLong(timer -> timer.nextCheckMillis)
                    .thenComparingLong(timer -> timer.sessionId));

    /** A touch moves only {@code deadlineMillis}. The timer is re-sorted when {@code nextCheckMillis} passes. */
    private static final class SessionTimer {
        final long sessionId;
        final long connectionZxid;
        final long expiryDelayMillis;
        long deadlineMillis;
        long nextCheckMillis;

        SessionTimer(Session session, long nowMillis) {
            sessionId = session.getId();
            connectionZxid = session.getConnectionZxid();
            expiryDelayMillis = SessionLease.getExpiryDelayMillis(session.getTimeoutMillis());
            deadlineMillis = nowMillis + expiryDelayMillis;
            nextCheckMillis = deadlineMillis;
        }
    }

    void startTimer(Session session, long nowMillis) {
        stopTimer(session.getId());
        SessionTimer timer = new SessionTimer(session, nowMillis);
        timersBySessionId.put(timer.sessionId, timer);
        timersByCheckTime.add(timer);
    }

    void stopTimer(long sessionId) {
        SessionTimer timer = timersBySessionId.remove(sessionId);
        if (timer != null) {
            timersByCheckTime.remove(timer);
        }
    }

    /** Restarts the session's timer at {@code touchMillis}, unless it started later. Returns false if it has no timer. */
    boolean touchSession(long sessionId, long touchMillis) {
        SessionTimer timer = timersBySessionId.get(sessionId);
        if (timer != null) {
            timer.deadlineMillis = Math.max(timer.deadlineMillis, touchMillis + timer.expiryDelayMillis);
        }
        return timer != null;
    }

    /** Returns the time until the session's deadline, or 0 once its expiry has been proposed. */
    long getRemainingMillis(long sessionId, long nowMillis) {
        SessionTimer timer = timersBySessionId.get(sessionId);
        return timer == null ? 0 : Math.max(0, timer.deadlineMillis - nowMillis);
    }

    /**
     * Proposes the expiry of each overdue session. A resume that is ordered first changes the session's
     * {@code connectionZxid}, which makes the expiry a no-op.
     */
    void expireOverdueSessions(long nowMillis, Consumer<Command> submitter) {
        while (!timersByCheckTime.isEmpty() && timersByCheckTime.getFirst().nextCheckMillis < nowMillis) {
            SessionTimer timer = timersByCheckTime.removeFirst();
            if (timer.deadlineMillis < nowMillis) {
                timersBySessionId.remove(timer.sessionId);
                submitter.accept(new Command.ExpireSession(timer.sessionId, timer.connectionZxid));
            } else {
                timer.nextCheckMillis = timer.deadlineMillis;
                timersByCheckTime.add(timer);
            }
        }
    }
}
