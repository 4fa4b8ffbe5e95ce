package io.coord.server.internal.simulation;

import static io.coord.zab.internal.simulation.Scheduler.millisToMicros;

import io.coord.server.internal.client.ClientConnectionManager;
import io.coord.server.internal.client.ClientService;
import io.coord.server.internal.member.ConnectParameters;
import io.coord.server.internal.member.MemberContext;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.member.MemberSettings;
import io.coord.server.internal.member.ResponseSink;
import io.coord.server.internal.member.SessionRequestProcessor;
import io.coord.server.internal.membership.MemberEndpoints;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.api.Role;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.message.MessageEnvelope;
import io.coord.zab.internal.message.QuorumMessage;
import io.coord.zab.internal.simulation.Scheduler;
import io.coord.zab.internal.simulation.SimulatedNetwork;
import io.coord.zab.internal.simulation.SimulatedThread;
import io.coord.zab.internal.storage.FileStorage;
import io.coord.zab.internal.storage.Storage;
import io.coord.zab.internal.storage.StorageException;
import io.coord.zab.internal.storage.StorageExecutors;
import io.netty.buffer.ByteBufAllocator;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.random.RandomGenerator;

/** One process on a {@link SimulatedMachine}, from start to halt. It drives a real member as the event loop does. */
final class SimulatedServer implements MemberContext, ClientService, SimulatedNetwork.Endpoint {
    final SimulatedThread eventLoop;
    final SimulatedThread logThread;
    final SimulatedThread backgroundThread;
    final MemberServer member;
    final ClientConnectionManager connectionManager;

    /** Null if the machine runs no application. */
    InProcessClient inProcessClient;

    private final SimulatedMachine machine;
    private final SimulatedCluster cluster;
    private final Scheduler scheduler;
    private final Storage storage;
    private final long monotonicOriginMillis;
    private final long tickMicros;
    private final int maxVersion;
    private Role role = Role.STOPPED;
    private Set<Integer> peerIds = Set.of();
    private long appliedZxid;
    private boolean iterationScheduled;
    private boolean hasPower = true;
    private boolean halted;

    SimulatedServer(SimulatedMachine machine, SimulatedCluster cluster) throws StorageException {
        this.machine = machine;
        this.cluster = cluster;
        scheduler = cluster.scheduler;
        maxVersion = machine.maxFeatureLevel;
        monotonicOriginMillis = scheduler.randomBetween(-1L << 40, 1L << 40);
        tickMicros = millisToMicros(MemberSettings.getTickMillis(machine.config));
        eventLoop = new SimulatedThread(scheduler, () -> scheduler.randomBetween(1, 40));
        logThread = new SimulatedThread(scheduler, () -> scheduler.randomBetween(50, machine.maxDiskDelayMicros));
        backgroundThread =
                new SimulatedThread(scheduler, () -> scheduler.randomBetween(20, machine.maxDiskDelayMicros / 4));
        StorageExecutors executors =
                machine.syncLatency.createExecutors(logThread, backgroundThread, this::runOnEventLoop);
        storage = FileStorage.open(machine.storageConfig, machine.disk, executors, getRandom(), this::onFailure);
        member = new MemberServer(
                machine.config,
                new RecordingStorage(storage, cluster.committedLog),
                this,
                config -> cluster.configCustomizer.apply(config).withMaxFeatureLevel(maxVersion));
        connectionManager = new ClientConnectionManager(machine.config, this, this::getMonotonicMillis);
    }

    void start() {
        cluster.network.attachNode(machine.id, eventLoop, this);
        member.getReplica().start();
        if (machine.runsApplication) {
            inProcessClient = new InProcessClient(this, cluster);
        }
        wakeUp();
        scheduler.schedule(scheduler.randomBetween(0, tickMicros), this::onTick);
    }

    /** Kills every thread immediately. Peers and clients are notified only if {@code powered} is true. */
    void halt(boolean powered) {
        halted = true;
        hasPower = powered;
        if (inProcessClient != null) {
            inProcessClient.halt();
        }
        eventLoop.kill();
        logThread.kill();
        backgroundThread.kill();
        cluster.network.detachNode(machine.id, powered);
        connectionManager.closeAll();
        member.close();
        storage.close();
        Check.NO_LEAK.requireEqual(0, member.getStateMachine().getWatchCount(), () -> "the watches left on " + this);
    }

    SimulatedMachine getMachine() {
        return machine;
    }

    boolean hasPower() {
        return hasPower;
    }

    boolean hasAnyPeerIn(Set<Integer> memberIds) {
        return memberIds.stream().anyMatch(id -> id != machine.id && peerIds.contains(id));
    }

    boolean isLeading() {
        return role == Role.LEADING;
    }

    ByteBufAllocator getAllocator() {
        return cluster.allocator;
    }

    /**
     * Runs a socket event on the event loop. The member must call {@code wakeUp} if the event requires the end of an
     * iteration.
     */
    void executeSocketEvent(Runnable action) {
        eventLoop.execute(action);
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
            runOnEventLoop(() -> {
                connectionManager.tick();
                member.tick();
            });
        }
        if (!halted) {
            scheduler.schedule(tickMicros, this::onTick);
        }
    }

    private void endIteration() {
        iterationScheduled = false;
        connectionManager.refreshClock();
        if (member.endIteration()) {
            wakeUp();
        }
        if (member.getReplica().getAppliedZxid() != appliedZxid) {
            appliedZxid = member.getReplica().getAppliedZxid();
            cluster.committedLog.onApplied(
                    machine, appliedZxid, member.getStateMachine().getDigest());
        }
    }

    @Override
    public void wakeUp() {
        if (!iterationScheduled) {
            iterationScheduled = true;
            eventLoop.execute(this::endIteration);
        }
    }

    @Override
    public int getMaxVersion() {
        return maxVersion;
    }

    @Override
    public void onLinkUp(int peerId, int version) {
        member.getReplica().onLinkUp(peerId, version);
        wakeUp();
    }

    @Override
    public void onLinkDown(int peerId) {
        member.getReplica().onLinkDown(peerId);
        wakeUp();
    }

    @Override
    public void onPartialFrame(int peerId) {
        member.getReplica().onPartialFrame(peerId);
    }

    @Override
    public void onFrameReceived(int peerId, byte[] frame) {
        member.getReplica().onFrame(peerId, frame);
        wakeUp();
    }

    @Override
    public void send(int peerId, ByteBuffer... parts) {
        cluster.network.sendFrame(machine.id, peerId, parts);
        if (role == Role.LOOKING) {
            recordVote(peerId, SimulatedNetwork.concatenateBuffers(parts));
        }
    }

    private void recordVote(int peerId, byte[] frame) {
        MessageEnvelope envelope = SimulatedNetwork.decodeFrame(frame);
        boolean isVoteForPeer = envelope.message() instanceof QuorumMessage.VoteResponse;
        if (isVoteForPeer) {
            cluster.committedLog.onVote(envelope.directoryId(), envelope.epoch(), peerId);
        }
        if (isVoteForPeer || envelope.message() instanceof QuorumMessage.VoteRequest) {
            cluster.onVote.accept(machine);
        }
    }

    /** Does nothing, because the simulated network does not buffer frames. */
    @Override
    public void flushPeers() {}

    @Override
    public void resetLink(int peerId) {
        cluster.network.resetLink(machine.id, peerId);
    }

    @Override
    public long getWallClockMillis() {
        return machine.wallClockOriginMillis + scheduler.getTimeMicros() / 1000;
    }

    @Override
    public long getMonotonicMillis() {
        return monotonicOriginMillis + scheduler.getTimeMicros() / 1000;
    }

    @Override
    public RandomGenerator getRandom() {
        return scheduler.getRandom();
    }

    @Override
    public void onStatusChanged(ReplicaStatus status) {
        scheduler.trace(() -> this + " is " + status.role() + (status.ready() ? " and ready" : "") + " in epoch "
                + status.epoch() + " at " + Zxid.toString(status.lastZxid()));
        role = status.role();
        if (isLeading() && cluster.committedLog.recordLeader(machine.id, status.epoch())) {
            cluster.committedLog.onVote(storage.getRecoveredState().directoryId(), status.epoch(), machine.id);
            cluster.onElected.accept(machine);
        }
    }

    @Override
    public void onEndpointsChanged(MemberEndpoints endpoints) {
        if (!halted && !peerIds.equals(endpoints.peerAddresses().keySet())) {
            peerIds = endpoints.peerAddresses().keySet();
            cluster.network.setPeers(machine.id, peerIds);
        }
    }

    @Override
    public void onFailure(Throwable cause) {
        scheduler.trace(() -> this + " fails: " + cause.getMessage());
        if (!(cause instanceof StorageException) || cause.getCause() instanceof RuntimeException) {
            throw new AssertionError(Check.NO_FAILURE + ": " + this + " failed: " + cause, cause);
        }
        machine.shutDown();
    }

    @Override
    public SessionRequestProcessor connect(ConnectParameters parameters, ResponseSink responseSink) {
        return member.isAcceptingClients() ? member.connect(parameters, responseSink) : null;
    }

    @Override
    public String toString() {
        return machine.toString();
    }
}
