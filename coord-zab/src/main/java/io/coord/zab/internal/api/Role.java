package io.coord.zab.internal.api;

/** A member's current role in the protocol. */
public enum Role {
    /** Has no leader, and may be taking part in an election. */
    LOOKING,
    /** Replicates a leader's log and counts toward its quorum. */
    FOLLOWING,
    /** Replicates a leader's log without voting. */
    OBSERVING,
    /** Has won the election of the current epoch. */
    LEADING,
    /** Has not started yet, or has stopped or failed. */
    STOPPED
}
