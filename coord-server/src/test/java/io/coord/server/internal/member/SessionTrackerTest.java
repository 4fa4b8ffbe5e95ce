package io.coord.server.internal.member;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.command.Command;
import io.coord.core.internal.session.Session;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SessionTrackerTest {
    private static final long EXPIRY_DELAY_MILLIS = SessionLease.getExpiryDelayMillis(1_000);

    private final SessionTracker tracker = new SessionTracker();

    @Test
    void sessionsWithEqualDeadlinesExpireOnceAfterDeadline() {
        tracker.startTimer(newSession(1, 1_000), 0);
        tracker.startTimer(newSession(2, 1_000), 0);

        assertThat(expireSessionsAt(EXPIRY_DELAY_MILLIS)).isEmpty();
        assertThat(expireSessionsAt(EXPIRY_DELAY_MILLIS + 1)).containsExactly(1L, 2L);
        assertThat(expireSessionsAt(10 * EXPIRY_DELAY_MILLIS)).isEmpty();
    }

    @Test
    void touchExtendsDeadline() {
        tracker.startTimer(newSession(1, 1_000), 0);

        tracker.touchSession(1, 700);

        assertThat(expireSessionsAt(700 + EXPIRY_DELAY_MILLIS)).isEmpty();
        assertThat(expireSessionsAt(701 + EXPIRY_DELAY_MILLIS)).containsExactly(1L);
    }

    @Test
    void resumeWithShorterTimeoutReplacesTimer() {
        tracker.startTimer(newSession(1, 30_000), 0);

        tracker.startTimer(newSession(1, 1_000), 0);

        assertThat(expireSessionsAt(EXPIRY_DELAY_MILLIS + 1)).containsExactly(1L);
        assertThat(expireSessionsAt(60_000)).isEmpty();
    }

    @Test
    void touchDoesNotRestartTimerOfClosedSession() {
        tracker.startTimer(newSession(1, 1_000), 0);

        tracker.stopTimer(1);
        tracker.touchSession(1, 10);

        assertThat(expireSessionsAt(10 * EXPIRY_DELAY_MILLIS)).isEmpty();
    }

    private List<Long> expireSessionsAt(long nowMillis) {
        List<Long> expiredSessionIds = new ArrayList<>();
        tracker.expireOverdueSessions(
                nowMillis, command -> expiredSessionIds.add(((Command.ExpireSession) command).sessionId()));
        return expiredSessionIds;
    }

    private static Session newSession(long id, int timeoutMillis) {
        return Session.createLocal(id, timeoutMillis, List.of());
    }
}
