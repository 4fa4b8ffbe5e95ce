package io.coord.server.internal.member;

import io.coord.core.internal.CoordStateMachine;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs a warning when the state approaches its limit, and another when it is almost there. */
public final class StateSizeMonitor {
    /** The share of the limit, in percent, from which the state counts as nearly full. */
    public static final int WARNING_PERCENT = 80;

    private static final Logger LOG = LoggerFactory.getLogger(StateSizeMonitor.class);
    private static final int FULL_PERCENT = 98;

    /** How far the state must shrink before the same warning is repeated. */
    private static final int HYSTERESIS_PERCENT = 10;

    private final int memberId;
    private int reportedPercent;

    StateSizeMonitor(int memberId) {
        this.memberId = memberId;
    }

    void checkSize(CoordStateMachine state) {
        long limitBytes = state.getSettings().maxStateBytes();
        double percent = 100.0 * (double) state.getSizeBytes() / (double) limitBytes;
        int threshold = percent >= FULL_PERCENT ? FULL_PERCENT : percent >= WARNING_PERCENT ? WARNING_PERCENT : 0;
        if (threshold > reportedPercent) {
            LOG.warn(
                    "Member {} holds {} bytes of state, which is {}% of the limit of {}. At the limit, writes that add data fail"
                            + " with QuotaExceeded. Delete nodes, or raise the heap or coord.maxStateBytes of every voter",
                    memberId, state.getSizeBytes(), (long) percent, limitBytes);
        }
        if (threshold > reportedPercent || percent < reportedPercent - HYSTERESIS_PERCENT) {
            reportedPercent = threshold;
        }
    }
}
