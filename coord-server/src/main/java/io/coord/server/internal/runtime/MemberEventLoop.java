package io.coord.server.internal.runtime;

import io.coord.server.internal.admin.FourLetterCommands;
import io.coord.server.internal.client.ClientConnectionManager;
import io.coord.server.internal.client.ClientService;
import io.coord.server.internal.config.MemberAddress;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.executor.FatalErrors;
import io.coord.server.internal.inprocess.EventLoopHandle;
import io.coord.server.internal.member.ConnectParameters;
import io.coord.server.internal.member.MemberContext;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.member.MemberSettings;
import io.coord.server.internal.member.RequestObserver;
import io.coord.server.internal.member.RequestProcessor;
import io.coord.server.internal.member.ResponseSink;
import io.coord.server.internal.member.SessionRequestProcessor;
import io.coord.server.internal.membership.JoinReply;
import io.coord.server.internal.membership.MemberEndpoints;
import io.coord.server.internal.peer.PeerListener;
import io.coord.server.internal.peer.PeerSettings;
import io.coord.server.internal.peer.PeerTransport;
import io.coord.server.internal.transport.NettyTransport;
import io.coord.zab.internal.api.ReplicaStatus;
import io.coord.zab.internal.storage.Storage;
import io.netty.channel.EventLoop;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Drives a {@link MemberServer} on the event loop: passes it peer frames, client requests and ticks, and ends an
 * iteration after each burst of input. The ports outlive the member, which is replaced whenever its storage is
 * reopened.
 */
final class MemberEventLoop implements EventLoopHandle {
    private static final int MAX_PEER_FRAME_BYTES = 1 << 30;
    private static final int LINK_TIMEOUT_IN_ELECTION_TIMEOUTS = 5;
    private static final int MIN_PEER_LINGER_MILLIS = 1_000;

    private final ServerConfig config;
    private final ServerHooks hooks;
    private final EventLoop eventLoop;
    private final Executor executor;
    private final ServerStatusTracker statusTracker;
    private final Consumer<Throwable> failureHandler;
    private final SecureRandom random = new SecureRandom();
    private final PeerTransport peerTransport;
    private final PeerSet peerSet;
    private final ClientConnectionManager connectionManager;
    private final Future<?> tickTimer;
    private final Runnable endIterationTask = this::endIteration;

    private @Nullable MemberServer member;
    private @Nullable SeedPoller seedPoller;
    private Consumer<MemberEndpoints> endpointsListener = _ -> {};
    private @Nullable FourLetterCommands fourLetterCommands;
    private boolean iterationRequested;
    private boolean inIteration;

    /**
     * Schedules the timers.
     *
     * @param failureHandler receives, on the event loop, the cause of a member's failure; there is then no member until
     *     the next {@link #start}
     */
    MemberEventLoop(
            ServerConfig config,
            ServerHooks hooks,
            SecurityContext security,
            NettyTransport transport,
            ServerThreads threads,
            ServerStatusTracker statusTracker,
            Consumer<Throwable> failureHandler) {
        this.config = config;
        this.hooks = hooks;
        this.eventLoop = threads.getEventLoop();
        this.executor = ServerThreads.discardAfterShutdown(eventLoop);
        this.statusTracker = statusTracker;
        this.failureHandler = failureHandler;
        Duration linkTimeout = Duration.ofMillis(config.get(Settings.ELECTION_TIMEOUT_MS))
                .multipliedBy(LINK_TIMEOUT_IN_ELECTION_TIMEOUTS);
        PeerSettings settings = PeerSettings.of(config.getId(), MAX_PEER_FRAME_BYTES, linkTimeout)
                .withMaxVersion(config.get(Settings.MAX_FEATURE_LEVEL))
                .withNameResolver(hooks.getNameResolver())
                .withChannelObserver(channel ->
                        hooks.getNetworkFaults().ifPresent(faults -> faults.installHandler(config.getId(), channel)));
        peerTransport = new PeerTransport(
                security.applyPeerSecurity(settings),
                transport,
                eventLoop,
                threads.getLookupExecutor(),
                new PeerEventHandler());
        peerSet = new PeerSet(
                peerTransport, this, Math.max(MIN_PEER_LINGER_MILLIS, config.get(Settings.ELECTION_TIMEOUT_MS)));
        connectionManager = new ClientConnectionManager(
                config, new MemberClientService(), this::getMonotonicMillis, security.newAuthenticator(threads));
        long tickMillis = MemberSettings.getTickMillis(config);
        tickTimer = eventLoop.scheduleWithFixedDelay(
                FatalErrors.guardTask(this::tick), tickMillis, tickMillis, TimeUnit.MILLISECONDS);
        long containerCheckMillis = config.get(Settings.CONTAINER_CHECK_INTERVAL_MS);
        if (containerCheckMillis < tickMillis) {
            eventLoop.scheduleWithFixedDelay(
                    () -> runWithMember(MemberServer::deleteExpiredNodes),
                    containerCheckMillis,
                    containerCheckMillis,
                    TimeUnit.MILLISECONDS);
        }
    }

    PeerTransport getPeerTransport() {
        return peerTransport;
    }

    ClientConnectionManager getConnectionManager() {
        return connectionManager;
    }

    /** Returns the member, or null while it is out of service. Call it on the event loop only. */
    @Nullable
    MemberServer getMember() {
        return member;
    }

    /** Sets the handler of four-letter commands. Must be called before a client port opens. */
    void setFourLetterCommands(FourLetterCommands commands) {
        fourLetterCommands = commands;
    }

    RandomGenerator getRandom() {
        return random;
    }

    /** Sets the listener that binds the ports. Must be called before the first {@link #start}. */
    void setEndpointsListener(Consumer<MemberEndpoints> listener) {
        endpointsListener = listener;
    }

    void start(Storage storage) {
        if (config.isJoining()) {
            seedPoller = new SeedPoller(
                    config,
                    storage.getRecoveredState(),
                    this,
                    peerSet,
                    memberConfig -> startMember(memberConfig, storage));
            seedPoller.start();
            statusTracker.setOutageReason(getOutageReason());
        } else {
            startMember(config, storage);
        }
    }

    /** Returns why the member would not serve even with a quorum, or null. It is also null while the storage is closed. */
    @Nullable
    String getOutageReason() {
        if (member != null) {
            return member.getOutageReason();
        }
        return seedPoller == null ? null : seedPoller.getOutageReason();
    }

    /** Closes the member, its peer links and its client connections. */
    void stop() {
        MemberServer stoppedMember = member;
        member = null;
        if (seedPoller != null) {
            seedPoller.stop();
        }
        peerSet.clear();
        connectionManager.closeAll();
        if (stoppedMember != null) {
            stoppedMember.close();
        }
    }

    @Override
    public void execute(Runnable task) {
        executor.execute(task);
    }

    @Override
    public Future<?> schedule(Runnable task, long delayMillis) {
        return eventLoop.schedule(FatalErrors.guardTask(task), delayMillis, TimeUnit.MILLISECONDS);
    }

    /** Runs {@code action} if there is a member. An exception fails the member, whose state may be inconsistent. */
    @Override
    public void runWithMember(Consumer<MemberServer> action) {
        if (member != null) {
            try {
                action.accept(member);
                requestIteration();
            } catch (RuntimeException | Error e) {
                failMember(e);
            }
        }
    }

    /** Applies {@code action} to the member, or to null. Unlike {@link #runWithMember}, it propagates exceptions. */
    <T extends @Nullable Object> T callWithMember(Function<@Nullable MemberServer, T> action) {
        requestIteration();
        return action.apply(member);
    }

    /** Returns false if the event loop or its timer has ended. Thread-safe. */
    boolean isRunning() {
        return !eventLoop.isShuttingDown() && !tickTimer.isDone();
    }

    void failMember(Throwable cause) {
        if (FatalErrors.escalateIfOutOfMemory(cause)) {
            stop();
        } else if (member != null) {
            stop();
            failureHandler.accept(cause);
        }
    }

    private void startMember(ServerConfig memberConfig, Storage storage) {
        member = new MemberServer(memberConfig, storage, new EventLoopMemberContext());
        runWithMember(startedMember -> startedMember.getReplica().start());
    }

    private void publishVoterProgress() {
        if (member != null) {
            statusTracker.setVoterProgress(
                    member.getMembershipManager().getAppliedMembers().getVoterIds(),
                    member.getReplica().getMemberProgress());
        }
    }

    private void tick() {
        statusTracker.onTick();
        connectionManager.tick();
        runWithMember(MemberServer::tick);
        publishVoterProgress();
    }

    private void requestIteration() {
        if (!iterationRequested) {
            iterationRequested = true;
            if (inIteration) {
                // Netty runs tasks queued by a task before it polls the sockets again, but newly scheduled tasks only
                // afterward.
                eventLoop.schedule(endIterationTask, 0, TimeUnit.NANOSECONDS);
            } else {
                eventLoop.execute(endIterationTask);
            }
        }
    }

    private void endIteration() {
        iterationRequested = false;
        inIteration = true;
        try {
            connectionManager.refreshClock();
            if (member != null && member.endIteration()) {
                requestIteration();
            }
        } catch (RuntimeException | Error e) {
            failMember(e);
        } finally {
            inIteration = false;
        }
    }

    @Override
    public long getMonotonicMillis() {
        return Math.floorDiv(System.nanoTime(), 1_000_000);
    }

    private final class EventLoopMemberContext implements MemberContext {
        @Override
        public void send(int peerId, ByteBuffer... parts) {
            peerTransport.sendFrame(peerId, parts);
        }

        @Override
        public void flushPeers() {
            peerTransport.flush();
            if (member != null) {
                statusTracker.setAppliedZxid(member.getReplica().getAppliedZxid());
                hooks.beforeReplies(member);
            }
        }

        @Override
        public void resetLink(int peerId) {
            peerTransport.resetLink(peerId);
        }

        @Override
        public long getWallClockMillis() {
            return hooks.getWallMillis();
        }

        @Override
        public long getMonotonicMillis() {
            return MemberEventLoop.this.getMonotonicMillis();
        }

        @Override
        public RandomGenerator getRandom() {
            return random;
        }

        @Override
        public Optional<RequestObserver> getRequestObserver() {
            return hooks.getRequestObserver();
        }

        @Override
        public void wakeUp() {
            if (member != null) {
                requestIteration();
            }
        }

        @Override
        public void onStatusChanged(ReplicaStatus status) {
            if (member != null) {
                publishVoterProgress();
                statusTracker.updateStatus(status, member.getOutageReason());
            }
        }

        @Override
        public void onEndpointsChanged(MemberEndpoints endpoints) {
            if (member != null) {
                endpointsListener.accept(endpoints);
                peerSet.setMembers(endpoints.peerAddresses());
            }
        }

        @Override
        public void onFailure(Throwable cause) {
            failMember(cause);
        }
    }

    private final class PeerEventHandler implements PeerListener {
        @Override
        public void onLinkUp(int peerId, int version) {
            runWithMember(member -> member.getReplica().onLinkUp(peerId, version));
        }

        @Override
        public void onLinkDown(int peerId) {
            runWithMember(member -> member.getReplica().onLinkDown(peerId));
        }

        @Override
        public void onPartialFrame(int peerId) {
            if (member != null) {
                member.getReplica().onPartialFrame(peerId);
            }
        }

        @Override
        public void onFrameReceived(int peerId, byte[] frame) {
            runWithMember(member -> member.getReplica().onFrame(peerId, frame));
        }

        @Override
        public JoinReply onJoinRequest(MemberAddress joiner) {
            boolean isSelf = config.getMembers().findAddress(config.getId()).equals(Optional.of(joiner));
            if (isSelf || (member == null && seedPoller != null && seedPoller.knowsNoEnsemble())) {
                return new JoinReply.NoEnsemble();
            }
            return callWithMember(seed -> seed == null
                    ? new JoinReply.Refused("it is out of service")
                    : seed.getMembershipManager().onJoinRequest(joiner));
        }

        @Override
        public void onPeerAttemptWhileOutOfService() {
            if (seedPoller != null) {
                seedPoller.onSignOfEnsemble();
            }
        }
    }

    private final class MemberClientService implements ClientService {
        @Override
        public @Nullable SessionRequestProcessor connect(ConnectParameters parameters, ResponseSink responseSink) {
            return member != null && member.isAcceptingClients() ? member.connect(parameters, responseSink) : null;
        }

        @Override
        public @Nullable RequestProcessor connectReadOnly(ConnectParameters parameters, ResponseSink responseSink) {
            return member == null ? null : member.connectReadOnly(parameters, responseSink);
        }

        @Override
        public boolean executeFourLetterCommand(String command, long argument, Consumer<String> callback) {
            CompletableFuture<String> response =
                    fourLetterCommands == null ? null : fourLetterCommands.execute(command, argument);
            if (response != null) {
                response.thenAcceptAsync(callback, executor);
            }
            return response != null;
        }
    }
}
