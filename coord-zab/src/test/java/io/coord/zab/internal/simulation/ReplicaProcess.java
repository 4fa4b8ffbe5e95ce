package io.coord.zab.internal.simulation;

import io.coord.zab.internal.api.Membership;
import io.coord.zab.internal.api.ReplicaContext;
import io.coord.zab.internal.api.ReplicaListener;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.api.Role;
import io.coord.zab.internal.consensus.Replica;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.message.MessageEnvelope;
import io.coord.zab.internal.message.QuorumMessage.VoteRequest;
import io.coord.zab.internal.message.QuorumMessage.VoteResponse;
import io.coord.zab.internal.storage.FileStorage;
import io.coord.zab.internal.storage.Storage;
import io.coord.zab.internal.storage.StorageException;
import io.coord.zab.internal.storage.StorageExecutors;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.random.RandomGenerator;

/** One process of a simulated member, from start to halt. It runs a real replica over real storage. */
final class ReplicaProcess implements ReplicaContext, ReplicaListener, SimulatedNetwork.Endpoint {
    final SimulatedThread eventLoop;
    final SimulatedThread logThread;
    final SimulatedThread backgroundThread;
    final Storage storage;
    final HashChainStateMachine stateMachine;
    final Replica replica;
    final ReplicaClient client;

    private final SimulatedNode node;
    private final SimulatedEnsemble ensemble;
    private final Scheduler scheduler;
    private final SimulatedNetwork network;
    private final InvariantChecker checker;
    private final int maxVersion;
    private Role role = Role.STOPPED;
    private boolean iterationScheduled;
    private boolean halted;

    ReplicaProcess(SimulatedNode node, SimulatedEnsemble ensemble) throws StorageException {
        this.node = node;
        this.ensemble = ensemble;
        scheduler = ensemble.scheduler;
        network = ensemble.network;
        checker = ensemble.checker;
        maxVersion = node.config.maxFeatureLevel();
        eventLoop = new SimulatedThread(scheduler, () -> scheduler.randomBetween(1, 40));
        logThread = new SimulatedThread(scheduler, () -> scheduler.randomBetween(50, node.maxDiskDelayMicros));
        backgroundThread =
                new SimulatedThread(scheduler, () -> scheduler.randomBetween(20, node.maxDiskDelayMicros / 4));
        StorageExecutors executors = node.syncLatency.createExecutors(logThread, backgroundThread, eventLoop);
        storage = FileStorage.open(
                node.storageConfig, node.disk, executors, scheduler.getRandom(), this::onStorageFailure);
        stateMachine = new HashChainStateMachine(checker);
        replica = new Replica(node.config, storage, this, stateMachine, this);
        client = new ReplicaClient(checker, replica, stateMachine);
    }

    void start() {
        network.attachNode(node.id, eventLoop, this);
        replica.start();
        scheduler.schedule(
                scheduler.randomBetween(0, Scheduler.millisToMicros(node.config.tickMillis())), this::onTick);
    }

    /** Kills every thread immediately. The caller must close the storage. */
    void halt(boolean closeLinks) {
        halted = true;
        eventLoop.kill();
        logThread.kill();
        backgroundThread.kill();
        network.detachNode(node.id, closeLinks);
        replica.stop();
    }

    /** Runs {@code action} on the event loop and then schedules the end of the iteration. */
    void runOnEventLoop(Runnable action) {
        eventLoop.execute(() -> {
            action.run();
            wakeUp();
        });
    }

    private void onTick() {
        if (eventLoop.isRunning()) {
            runOnEventLoop(replica::tick);
        }
        if (!halted) {
            scheduler.schedule(Scheduler.millisToMicros(node.config.tickMillis()), this::onTick);
        }
    }

    private void onStorageFailure(StorageException cause) {
        replica.fail(cause);
    }

    @Override
    public int getMaxVersion() {
        return maxVersion;
    }

    @Override
    public void onLinkUp(int peerId, int version) {
        replica.onLinkUp(peerId, version);
        wakeUp();
    }

    @Override
    public void onLinkDown(int peerId) {
        replica.onLinkDown(peerId);
        wakeUp();
    }

    @Override
    public void onPartialFrame(int peerId) {
        replica.onPartialFrame(peerId);
    }

    @Override
    public void onFrameReceived(int peerId, byte[] frame) {
        node.interceptor.onFrameReceived(peerId, frame, () -> {
            replica.onFrame(peerId, frame);
            wakeUp();
        });
    }

    @Override
    public void send(int peerId, ByteBuffer... parts) {
        network.sendFrame(node.id, peerId, parts);
        if (role == Role.LOOKING) {
            MessageEnvelope envelope = SimulatedNetwork.decodeFrame(SimulatedNetwork.concatenateBuffers(parts));
            if (envelope.message() instanceof VoteResponse) {
                checker.onVote(envelope.directoryId(), envelope.epoch(), peerId);
            }
            if (envelope.message() instanceof VoteResponse || envelope.message() instanceof VoteRequest) {
                ensemble.onVote.accept(node);
            }
        }
    }

    @Override
    public void resetLink(int peerId) {
        scheduler.trace(() -> node + " resets its link to " + peerId);
        node.linkResetCount++;
        network.resetLink(node.id, peerId);
    }

    @Override
    public long getWallClockMillis() {
        return scheduler.getTimeMicros() / 1000;
    }

    @Override
    public RandomGenerator getRandom() {
        return scheduler.getRandom();
    }

    @Override
    public void wakeUp() {
        if (!iterationScheduled) {
            iterationScheduled = true;
            eventLoop.execute(() -> {
                iterationScheduled = false;
                if (replica.endIteration()) {
                    wakeUp();
                }
            });
        }
    }

    @Override
    public void onRoleChanged(ReplicaStatus status, String reason) {
        scheduler.trace(
                () -> node + " is " + status.role() + " at " + Zxid.toString(status.lastZxid()) + ": " + reason);
        role = status.role();
        if (role == Role.LEADING) {
            checker.onVote(storage.getRecoveredState().directoryId(), status.epoch(), node.id);
            checker.onLeaderElected(node.id, status.epoch());
            ensemble.onElected.accept(node);
        }
    }

    @Override
    public void onLeaderReachable() {
        ReplicaStatus status = replica.getStatus();
        if (status.role() == Role.LEADING) {
            checker.onLeaderEstablished(status.epoch(), stateMachine.getAppliedCount());
        }
        client.resendPendingRequests();
    }

    @Override
    public void onBarrierPayload(byte[] payload) {
        checker.onPayloadReceived(ByteBuffer.wrap(payload).getInt());
    }

    @Override
    public void onReadBarrierCompleted(long barrierId) {
        client.onReadBarrierCompleted(barrierId);
    }

    @Override
    public void onMembershipChanged(Membership membership, long zxid) {
        scheduler.trace(() -> node + " applies " + membership + " of " + Zxid.toString(zxid));
        checker.onMembershipChanged(membership, zxid);
    }

    @Override
    public void onPeersChanged(Map<Integer, String> addresses) {
        network.setPeers(node.id, addresses.keySet());
    }

    @Override
    public void onFailure(Throwable cause) {
        node.onFailure(cause);
    }
}
