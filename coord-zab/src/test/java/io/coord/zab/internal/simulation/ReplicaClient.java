package io.coord.zab.internal.simulation;

import io.coord.zab.internal.consensus.Replica;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/**
 * Submits writes and read barriers to one replica process and, like a real application, resends those that a leader may
 * have lost.
 */
final class ReplicaClient {
    /**
     * A read barrier, with the number of commands applied by any member and submitted by this client when it was first
     * requested.
     */
    private static final class PendingSync {
        int payloadId;
        int minAppliedCount;
        int minSequence;
        long barrierId;
    }

    private final InvariantChecker checker;
    private final Replica replica;
    private final HashChainStateMachine stateMachine;
    private final int id;
    private final List<byte[]> commands = new ArrayList<>();
    private final ArrayDeque<PendingSync> pendingSyncs = new ArrayDeque<>();

    ReplicaClient(InvariantChecker checker, Replica replica, HashChainStateMachine stateMachine) {
        this.checker = checker;
        this.replica = replica;
        this.stateMachine = stateMachine;
        id = checker.allocateId();
    }

    int getId() {
        return id;
    }

    int getPendingWriteCount() {
        return commands.size() - stateMachine.getLastSequence(id);
    }

    int getPendingSyncCount() {
        return pendingSyncs.size();
    }

    void submitWrite(int paddingBytes) {
        byte[] command = HashChainStateMachine.encodeCommand(id, commands.size() + 1, paddingBytes);
        commands.add(command);
        submitCommand(command);
    }

    void submitSync() {
        PendingSync sync = new PendingSync();
        sync.payloadId = checker.allocateId();
        sync.minAppliedCount = checker.getAppliedCount();
        sync.minSequence = commands.size();
        pendingSyncs.add(sync);
        requestReadBarrier(sync);
    }

    void resendPendingRequests() {
        commands.subList(stateMachine.getLastSequence(id), commands.size()).forEach(this::submitCommand);
        pendingSyncs.forEach(this::requestReadBarrier);
    }

    void onReadBarrierCompleted(long barrierId) {
        while (!pendingSyncs.isEmpty() && pendingSyncs.element().barrierId <= barrierId) {
            PendingSync sync = pendingSyncs.remove();
            if (stateMachine.getAppliedCount() < sync.minAppliedCount
                    || stateMachine.getLastSequence(id) < sync.minSequence) {
                throw new AssertionError(
                        "Linearizability: read barrier " + sync.barrierId + " completed on stale state: appliedCount="
                                + stateMachine.getAppliedCount() + " (minimum " + sync.minAppliedCount + "), sequence="
                                + stateMachine.getLastSequence(id) + " (minimum " + sync.minSequence + ")");
            }
            if (!checker.hasReceivedPayload(sync.payloadId)) {
                throw new AssertionError("Read barrier " + sync.barrierId
                        + " completed before a leader received payload " + sync.payloadId);
            }
        }
    }

    private void submitCommand(byte[] command) {
        replica.submitCommand(command, 0, command.length);
    }

    private void requestReadBarrier(PendingSync sync) {
        sync.barrierId = replica.requestReadBarrier(
                ByteBuffer.allocate(Integer.BYTES).putInt(sync.payloadId).array());
    }
}
