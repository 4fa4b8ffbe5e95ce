package io.coord.server.internal.member;

/**
 * The period in which a member may send to one client.
 *
 * <p>A client disconnects 2T/3 after the last frame that it received, where T is its session timeout. If nothing is
 * sent later than T/3 + g after a touch that the leader has confirmed, the client is disconnected by T + g, and the
 * leader does not expire the session before T + 2g. The grace period g covers network delay and clock drift.
 *
 * <p>Some clients ping only every 2T/3. If output is waiting after the lease has ended, the member <em>extends</em> it once,
 * by reporting the touch that a ping at T/3 would have made. The output then waits for one round trip to a quorum.
 */
final class SessionLease {
    private static final int MAX_GRACE_MILLIS = 250;

    private final int timeoutMillis;
    private long confirmedTouchMillis;
    private long reportedTouchMillis;
    private boolean extended;

    SessionLease(int timeoutMillis, long confirmedTouchMillis) {
        this.timeoutMillis = timeoutMillis;
        this.confirmedTouchMillis = confirmedTouchMillis;
        this.reportedTouchMillis = confirmedTouchMillis;
    }

    /** Returns how long after receiving a touch the leader may expire a session with {@code timeoutMillis}. */
    static long getExpiryDelayMillis(int timeoutMillis) {
        return timeoutMillis + 2L * getGraceMillis(timeoutMillis);
    }

    /** Records that a leader, confirmed by a quorum, restarted the session's timer at or after {@code touchMillis}. */
    void renew(long touchMillis) {
        confirmedTouchMillis = Math.max(confirmedTouchMillis, touchMillis);
    }

    /** Records that activity of the client is reported at {@code nowMillis}. */
    void onTouchReported(long nowMillis) {
        reportedTouchMillis = nowMillis;
        extended = false;
    }

    /** Returns true, at most once per touch, if the lease of that touch has ended and an extension would permit output. */
    boolean tryExtend(long nowMillis) {
        long leaseMillis = timeoutMillis / 3L + getGraceMillis(timeoutMillis);
        boolean extendable = !extended
                && nowMillis - reportedTouchMillis > leaseMillis
                && nowMillis - getExtensionTouchMillis() <= leaseMillis;
        extended |= extendable;
        return extendable;
    }

    /** Returns the time of the touch with which the member extends the lease. */
    long getExtensionTouchMillis() {
        return reportedTouchMillis + timeoutMillis / 3;
    }

    long getConfirmedTouchMillis() {
        return confirmedTouchMillis;
    }

    boolean permitsOutput(long nowMillis) {
        return nowMillis - confirmedTouchMillis <= timeoutMillis / 3 + getGraceMillis(timeoutMillis);
    }

    /** Returns true if, after {@code leaderlessMillis} without a leader, the client should try another member. */
    boolean isLeaderlessTooLong(long leaderlessMillis) {
        return leaderlessMillis > timeoutMillis / 3;
    }

    private static int getGraceMillis(int timeoutMillis) {
        return Math.min(MAX_GRACE_MILLIS, timeoutMillis / 4);
    }
}
