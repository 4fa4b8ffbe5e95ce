package io.coord.server.internal.member;

import io.coord.core.internal.session.Session;
import io.coord.server.internal.config.ServerConfig;
import io.coord.zab.internal.consensus.Replica;
import java.util.BitSet;
import java.util.function.LongPredicate;

/**
 * The tasks that a member runs while it is the leader of one epoch. Time and settings affect the state machine only
 * through the entries that these tasks propose.
 */
final class LeaderTasks {
    private final SettingsProposer settingsProposer;
    private final MemberContext context;
    private final ProposalSubmitter submitter;
    private final StateMachineAdapter stateMachineAdapter;
    private final PauseAwareClock clock;
    private final SessionTracker sessionTracker = new SessionTracker();
    private final ContainerManager containerManager;

    /** Starts a full timeout for every session. */
    LeaderTasks(
            ServerConfig config,
            MemberContext context,
            Replica replica,
            ProposalSubmitter submitter,
            StateMachineAdapter stateMachineAdapter) {
        settingsProposer = new SettingsProposer(
                config,
                replica,
                submitter,
                stateMachineAdapter.getStateMachine().getSettings());
        this.context = context;
        this.submitter = submitter;
        this.stateMachineAdapter = stateMachineAdapter;
        clock = new PauseAwareClock(context::getMonotonicMillis, 4L * MemberSettings.getTickMillis(config));
        long nowMillis = clock.getElapsedMillis();
        containerManager = new ContainerManager(config, submitter, nowMillis);
        stateMachineAdapter
                .getStateMachine()
                .getSessions()
                .forEach(session -> sessionTracker.startTimer(session, nowMillis));
    }

    SettingsProposer getSettingsProposer() {
        return settingsProposer;
    }

    /** Restarts the timers of the touched sessions. Returns a {@link BitSet} of the touches whose session has no timer. */
    byte[] onMemberReport(MemberReport report) {
        settingsProposer.onMemberReport(report);
        long nowMillis = clock.getElapsedMillis();
        BitSet refusedIndexes = new BitSet();
        for (int i = 0; i < report.touches().size(); i++) {
            MemberReport.Touch touch = report.touches().get(i);
            refusedIndexes.set(i, !sessionTracker.touchSession(touch.sessionId(), nowMillis - touch.ageMillis()));
        }
        return refusedIndexes.toByteArray();
    }

    void onSessionBound(Session session) {
        sessionTracker.startTimer(session, clock.getElapsedMillis());
    }

    void onSessionClosed(Session session) {
        sessionTracker.stopTimer(session.getId());
    }

    long getMillisUntilExpiry(long sessionId) {
        return sessionTracker.getRemainingMillis(sessionId, clock.getElapsedMillis());
    }

    void onTouchReport(byte[] payload) {
        long nowMillis = clock.getElapsedMillis();
        SessionTouchReporter.forEachSession(payload, sessionId -> sessionTracker.touchSession(sessionId, nowMillis));
    }

    void advanceClock(long millis, LongPredicate isTouched) {
        clock.advance(millis);
        long nowMillis = clock.getElapsedMillis();
        for (Session session : stateMachineAdapter.getStateMachine().getSessions()) {
            if (isTouched.test(session.getId())) {
                sessionTracker.touchSession(session.getId(), nowMillis);
            }
        }
        tick();
    }

    void tick() {
        sessionTracker.expireOverdueSessions(clock.getElapsedMillis(), submitter::submit);
        deleteExpiredNodes();
    }

    void deleteExpiredNodes() {
        containerManager.tick(
                stateMachineAdapter.getStateMachine(), clock.getElapsedMillis(), context.getWallClockMillis());
    }
}
