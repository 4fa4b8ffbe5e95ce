package io.coord.zab.internal.simulation;

import java.util.EnumSet;
import java.util.Set;

/** The faults and administrative operations that the simulations inject. The order of the constants matters. */
public enum FaultKind {
    // Only in the protocol simulation.
    SNAPSHOT,
    DIVERGED_STATE,

    // In both simulations.
    UNRELIABLE_NETWORK,
    CLOSED_LINK,
    ISOLATION,
    PARTITION,
    PARTIAL_PARTITION,
    INBOUND_ONE_WAY_PARTITION,
    OUTBOUND_ONE_WAY_PARTITION,
    SHUTDOWN,
    KILL,
    POWER_LOSS,
    POWER_LOSS_ON_ALL_MEMBERS,
    FREEZE,
    STALLED_LOG,
    STALLED_BACKGROUND_THREAD,
    FAILED_SYNC,
    FAILED_DISK_OPERATION,
    POWER_LOSS_DURING_WRITE,
    FULL_DISK,
    SLOW_SYNC,
    LIMITED_BANDWIDTH,
    WIPE,
    LEADERSHIP_TRANSFER,
    MEMBERSHIP_CHANGE,
    RESTART_AFTER_VOTING,
    CRASH_AFTER_ELECTION,
    WIPE_LEAVING_ONLY_LEADER_COPY,
    CORRUPTED_FRAME,
    UPGRADE,
    SHORTENED_LOG,
    STALE_COPY,
    ALL_DIRECTORIES_MOVED,
    MISSING_VOLUME,
    CORRUPT_FILE,

    // Only in the full-stack simulation.
    WALL_CLOCK_JUMP,
    SLOW_READER,
    DELAYED_REQUESTS,
    BROKEN_CONNECTION,
    CLIENT_CRASH,
    CLOSED_SESSION,
    POWER_LOSS_AFTER_ACKNOWLEDGEMENT,
    SYNC_ON_STALE_LEADER,
    DIVERGENT_LOG_SUFFIXES,
    BLOCKED_SESSION_TOUCHES,
    LAG_PAST_LOG_RETENTION,
    VOLUME_ROLLBACK;

    static Set<FaultKind> getProtocolKinds() {
        return EnumSet.range(SNAPSHOT, CORRUPT_FILE);
    }

    public static Set<FaultKind> getFullStackKinds() {
        return EnumSet.complementOf(EnumSet.of(SNAPSHOT, DIVERGED_STATE));
    }
}
