package io.coord.zab.internal.consensus;

import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.api.Role;
import io.coord.zab.internal.message.MessageEnvelope;
import java.util.List;

/**
 * The behavior of a member in one role. Most inputs only update state, and {@link #processPendingWork} then handles
 * them together.
 */
sealed interface RoleState permits LookingState, CandidateState, FollowerState, LeaderState, RoleState.StoppedState {
    default Role getRole() {
        return Role.LOOKING;
    }

    default int getLeaderId() {
        return Replica.NO_MEMBER;
    }

    default List<ReplicaStatus.MemberProgress> getMemberProgress() {
        return List.of();
    }

    /** Returns the zxid up to which this member's digest is known to agree with its leader's or a quorum's, or 0. */
    default long getConfirmedZxid() {
        return 0;
    }

    /** Handles a message of the member's current epoch, or a pre-vote request of an earlier epoch. */
    default void onMessage(int senderId, MessageEnvelope envelope) {}

    /** Handles the arrival of part of a frame, which shows that the peer is alive. */
    default void onPartialFrame(int peerId) {}

    default void onLinkUp(int peerId) {}

    default void onLinkDown(int peerId) {}

    default void tick() {}

    /** Accepts a command. Called only while the leader is reported as reachable. */
    default void submitCommand(byte[] command, int offset, int length) {}

    /** Accepts a read barrier. Called only while the leader is reported as reachable. */
    default void requestReadBarrier(long barrierId, byte[] payload) {}

    /** Accepts a confirmation request. Called only while the leader is reported as reachable. */
    default void requestConfirmation(long requestId, byte[] payload) {}

    /** Appends the entries, sends the messages and makes the transitions that this iteration's inputs require. */
    default void processPendingWork() {}

    /** Notifies the listener of the events that result from the entries applied in this iteration. */
    default void onEntriesApplied() {}

    /** Releases the role's resources. */
    default void onExit() {}

    /** The state before the member starts, and after it stops or fails. */
    record StoppedState() implements RoleState {
        @Override
        public Role getRole() {
            return Role.STOPPED;
        }
    }
}
