package io.coord.server.internal.member;

import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.CommandCodec;
import io.coord.zab.internal.api.FeatureLevel;
import io.coord.zab.internal.consensus.Replica;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Sends commands, read barriers and confirmation requests to the leader. All but commands are resent to a new leader. */
final class ProposalSubmitter {
    private static final byte[] EMPTY_PAYLOAD = {};

    private final Replica replica;
    private final Runnable requestIteration;
    private final CommandCodec codec = new CommandCodec();
    private final ArrayDeque<PendingRequest> pendingBarriers = new ArrayDeque<>();
    private List<Runnable> nextBarrierActions = new ArrayList<>();
    private final ArrayDeque<PendingRequest> pendingConfirmations = new ArrayDeque<>();
    private boolean leaderReachable;

    private static final class PendingRequest {
        final byte[] payload;
        final Consumer<byte[]> onCompleted;
        long id;

        PendingRequest(byte[] payload, Consumer<byte[]> onCompleted) {
            this.payload = payload;
            this.onCompleted = onCompleted;
        }
    }

    ProposalSubmitter(Replica replica, Runnable requestIteration) {
        this.replica = replica;
        this.requestIteration = requestIteration;
    }

    long getAppliedZxid() {
        return replica.getAppliedZxid();
    }

    boolean isLeaderReachable() {
        return leaderReachable;
    }

    /** Submits {@code command} for replication. It may be lost, in which case {@link #onLeaderReachable} follows. */
    void submit(Command command) {
        if (leaderReachable) {
            codec.encode(command);
            replica.submitCommand(codec.array(), 0, codec.length());
            requestIteration.run();
        }
    }

    /** Runs {@code action} once this member has applied every entry that a confirmed leader had proposed by now. */
    void runAfterReadBarrier(Runnable action) {
        nextBarrierActions.add(action);
        requestIteration.run();
    }

    /**
     * Runs {@code action} after a read barrier whose {@code payload} the leader receives before a quorum confirms it.
     */
    void runAfterReadBarrier(byte[] payload, Runnable action) {
        PendingRequest barrier = new PendingRequest(payload, _ -> action.run());
        pendingBarriers.add(barrier);
        if (leaderReachable) {
            barrier.id = replica.requestReadBarrier(payload);
            requestIteration.run();
        }
    }

    boolean supportsConfirmations() {
        return replica.getFeatureLevel() >= FeatureLevel.INTEGRITY_CHECKS;
    }

    /** Passes {@code payload} to the leader, and its response to {@code callback} once a quorum has confirmed that leader. */
    void requestConfirmation(byte[] payload, Consumer<byte[]> callback) {
        PendingRequest request = new PendingRequest(payload, callback);
        request.id = replica.requestConfirmation(payload);
        pendingConfirmations.add(request);
        requestIteration.run();
    }

    /** Starts one read barrier for all the actions that were added in this event loop iteration. */
    void endIteration() {
        if (!nextBarrierActions.isEmpty()) {
            List<Runnable> actions = nextBarrierActions;
            nextBarrierActions = new ArrayList<>();
            runAfterReadBarrier(EMPTY_PAYLOAD, () -> actions.forEach(Runnable::run));
        }
    }

    void onLeaderReachable() {
        leaderReachable = true;
        for (PendingRequest request : pendingConfirmations) {
            request.id = replica.requestConfirmation(request.payload);
        }
        for (PendingRequest barrier : pendingBarriers) {
            barrier.id = replica.requestReadBarrier(barrier.payload);
        }
    }

    void onConfirmed(long requestId, byte[] response) {
        while (!pendingConfirmations.isEmpty() && pendingConfirmations.getFirst().id <= requestId) {
            PendingRequest request = pendingConfirmations.removeFirst();
            if (request.id == requestId) {
                request.onCompleted.accept(response);
            }
        }
    }

    void onLeaderLost() {
        leaderReachable = false;
    }

    void onReadBarrierCompleted(long barrierId) {
        while (!pendingBarriers.isEmpty() && pendingBarriers.getFirst().id <= barrierId) {
            pendingBarriers.removeFirst().onCompleted.accept(EMPTY_PAYLOAD);
        }
    }
}
