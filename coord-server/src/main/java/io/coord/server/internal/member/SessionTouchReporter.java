package io.coord.server.internal.member;

import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;

/**
 * Reports touched sessions to the leader, and renews their leases once a quorum has confirmed that leader. The response is a
 * {@link BitSet} of the touches that the leader refused, because it has proposed the session's expiry or not applied its
 * start yet.
 */
final class SessionTouchReporter {
    private final ServerConfig config;
    private final ProposalSubmitter submitter;
    private final Set<SessionRequestProcessor> unreported = new LinkedHashSet<>();
    private final List<SessionRequestProcessor> refused = new ArrayList<>();
    private boolean reportDue;

    SessionTouchReporter(ServerConfig config, ProposalSubmitter submitter) {
        this.config = config;
        this.submitter = submitter;
    }

    /** Decodes a report of feature level 1 on the leader, and passes each session id to {@code action}. */
    static void forEachSession(byte[] payload, LongConsumer action) {
        LongBuffer sessionIds = ByteBuffer.wrap(payload).asLongBuffer();
        while (sessionIds.hasRemaining()) {
            action.accept(sessionIds.get());
        }
    }

    void addTouch(SessionRequestProcessor processor) {
        unreported.add(processor);
    }

    /** Sends the next report even if it has no touch, so that the leader learns this member's limit on the state. */
    void requestReport() {
        reportDue = true;
    }

    /** Touches again the sessions that the leader refused. */
    void retryRefusedTouches() {
        refused.forEach(SessionRequestProcessor::touchSession);
        refused.clear();
    }

    void reportTouches(long nowMillis) {
        if ((unreported.isEmpty() && !reportDue) || !submitter.isLeaderReachable()) {
            return;
        }
        List<SessionRequestProcessor> reported = List.copyOf(unreported);
        unreported.clear();
        reportDue = false;
        List<MemberReport.Touch> touches = reported.stream()
                .map(processor -> processor.takeTouch(nowMillis))
                .toList();
        if (submitter.supportsConfirmations()) {
            submitter.requestConfirmation(
                    new MemberReport(config.getId(), config.get(Settings.MAX_STATE_BYTES), touches).encode(),
                    response -> renewLeases(reported, touches, nowMillis, BitSet.valueOf(response)));
        } else if (!touches.isEmpty()) {
            ByteBuffer payload = ByteBuffer.allocate(touches.size() * Long.BYTES);
            touches.forEach(touch -> payload.putLong(touch.sessionId()));
            // The read barrier also applies any expiry that the leader had already proposed, which closes that
            // connection.
            submitter.runAfterReadBarrier(
                    payload.array(), () -> renewLeases(reported, touches, nowMillis, new BitSet()));
        }
    }

    private void renewLeases(
            List<SessionRequestProcessor> reported,
            List<MemberReport.Touch> touches,
            long reportMillis,
            BitSet refusedIndexes) {
        for (int i = 0; i < reported.size(); i++) {
            if (refusedIndexes.get(i)) {
                refused.add(reported.get(i));
            } else {
                reported.get(i).renewLease(reportMillis - touches.get(i).ageMillis());
            }
        }
    }
}
