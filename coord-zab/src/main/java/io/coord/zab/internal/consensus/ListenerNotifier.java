package io.coord.zab.internal.consensus;

import io.coord.zab.internal.api.ReplicaListener;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.api.Role;
import java.util.Map;

/** Tracks the role, leader and barrier events reported to the listener, so that each is delivered once and in order. */
final class ListenerNotifier {
    private final ReplicaListener listener;
    private Role reportedRole = Role.STOPPED;
    private int reportedLeaderId = Replica.NO_MEMBER;
    private boolean leaderReachable;
    private boolean ready;
    private boolean wasEverReady;
    private boolean stateConfirmed;
    private long lastBarrierId;
    private long resolvedBarrierId;

    ListenerNotifier(ReplicaListener listener) {
        this.listener = listener;
    }

    boolean isLeaderReachable() {
        return leaderReachable;
    }

    boolean isReady() {
        return ready;
    }

    boolean wasEverReady() {
        return wasEverReady;
    }

    /** Returns true if a quorum has confirmed this member's digest since it started, and none has disputed it since. */
    boolean isStateConfirmed() {
        return stateConfirmed;
    }

    long allocateBarrierId() {
        return ++lastBarrierId;
    }

    int getPendingBarrierCount() {
        return leaderReachable ? (int) (lastBarrierId - resolvedBarrierId) : 0;
    }

    boolean isNewRole(Role role, int leaderId) {
        return role != reportedRole || leaderId != reportedLeaderId;
    }

    void notifyRoleChanged(ReplicaStatus status, String reason) {
        reportedRole = status.role();
        reportedLeaderId = status.leaderId();
        listener.onRoleChanged(status, reason);
    }

    void notifyPeersChanged(Map<Integer, String> addresses) {
        listener.onPeersChanged(addresses);
    }

    /** Call this only once the member's digest is confirmed. */
    void notifyLeaderReachable() {
        stateConfirmed = true;
        leaderReachable = true;
        resolvedBarrierId = lastBarrierId;
        listener.onLeaderReachable();
    }

    void notifyCaughtUp() {
        if (leaderReachable && !ready) {
            ready = true;
            wasEverReady = true;
            listener.onCaughtUp();
        }
    }

    void notifyLeaderLost() {
        if (clearLeader()) {
            listener.onLeaderLost();
        }
    }

    void notifyStateDisputed() {
        stateConfirmed = false;
        notifyLeaderLost();
        listener.onStateDisputed();
    }

    /** Marks the leader unreachable without notifying the listener. Returns true if it was reachable. */
    boolean clearLeader() {
        boolean wasReachable = leaderReachable;
        leaderReachable = false;
        ready = false;
        return wasReachable;
    }

    void notifyBarrierPayload(byte[] payload) {
        if (leaderReachable) {
            listener.onBarrierPayload(payload);
        }
    }

    byte[] notifyConfirmationRequest(byte[] payload) {
        return listener.onConfirmationRequest(payload);
    }

    void notifyConfirmed(long requestId, byte[] response) {
        if (leaderReachable) {
            listener.onConfirmed(requestId, response);
        }
    }

    void notifyReadBarrierCompleted(long barrierId) {
        if (leaderReachable && barrierId > resolvedBarrierId) {
            resolvedBarrierId = barrierId;
            listener.onReadBarrierCompleted(barrierId);
        }
    }

    void notifyBatchProposed(int entryCount, int sizeBytes) {
        listener.onBatchProposed(entryCount, sizeBytes);
    }

    void notifyCatchUpStarted(boolean usesSnapshot) {
        listener.onCatchUpStarted(usesSnapshot);
    }
}
