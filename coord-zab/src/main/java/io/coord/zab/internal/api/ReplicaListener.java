package io.coord.zab.internal.api;

import java.util.Map;

/**
 * Receives a replica's events on the event loop. A callback may call {@code Replica.submitCommand},
 * {@code Replica.requestReadBarrier}, {@code Replica.changeMembership} and the replica's getters, but must not pass it
 * any other input.
 */
public interface ReplicaListener {
    /** Called when the role or the leader changes. {@code reason} is a phrase for log messages. */
    default void onRoleChanged(ReplicaStatus status, String reason) {}

    /**
     * Called when an established leader, which may be this member, starts accepting this member's commands. Earlier
     * submissions may have been lost, so the application now resubmits its pending commands in order and requests its
     * read barriers again. Calls alternate with {@link #onLeaderLost}. On a leader it is called after every command of
     * earlier epochs has been applied, and before any forwarded command or barrier payload is accepted.
     */
    default void onLeaderReachable() {}

    /**
     * Called when the leader becomes unreachable. This member is no longer ready, and pending read barriers never
     * complete.
     */
    default void onLeaderLost() {}

    /**
     * Called when this member has applied every entry that was committed when its leader became reachable: once after
     * each {@link #onLeaderReachable}, unless the leader is lost first.
     */
    default void onCaughtUp() {}

    /**
     * Called when another member's digest differs from this one's, and no quorum is known to agree with this one. The
     * application must serve nothing from its state until the next {@link #onLeaderReachable}.
     */
    default void onStateDisputed() {}

    /** Called on the leader for each {@code Replica.requestConfirmation} of any member. Returns the response. */
    default byte[] onConfirmationRequest(byte[] payload) {
        return new byte[0];
    }

    /** Called with the leader's response to {@code requestId}. Earlier requests that have none by now are lost. */
    default void onConfirmed(long requestId, byte[] response) {}

    /** Called on the leader for each non-empty read barrier payload from any member, including the leader. */
    default void onBarrierPayload(byte[] payload) {}

    /**
     * Called when {@code barrierId} completes, and with it every earlier read barrier requested since the last
     * {@link #onLeaderReachable}.
     */
    default void onReadBarrierCompleted(long barrierId) {}

    /**
     * Called when a membership is applied: at the bootstrap of an ensemble, at the end of a membership change, or as
     * part of a snapshot that was just installed.
     */
    default void onMembershipChanged(Membership membership, long zxid) {}

    /**
     * Reports the ids and addresses of the members to keep links with, including this one if it is a member. Called at
     * startup and before {@link #onMembershipChanged}, because a change needs its joiners in order to commit.
     */
    default void onPeersChanged(Map<Integer, String> addresses) {}

    /** Called when an entry that raises the {@link FeatureLevel} is applied, or a snapshot with a higher one. */
    default void onFeatureLevelChanged(int featureLevel) {}

    /** Called when a locally taken snapshot up to {@code zxid} is durable. */
    default void onSnapshotTaken(long zxid) {}

    /** Called on the leader when it appends a batch to its log. For metrics only; it must not call the replica. */
    default void onBatchProposed(int entryCount, int sizeBytes) {}

    /** Called on the leader when a follower starts catching up. For metrics only; it must not call the replica. */
    default void onCatchUpStarted(boolean usesSnapshot) {}

    /**
     * Called when the replica has failed; it ignores all further input. The application closes the links and the
     * storage, and then either stops, or starts a new replica with reopened storage and an empty state machine.
     */
    void onFailure(Throwable cause);
}
