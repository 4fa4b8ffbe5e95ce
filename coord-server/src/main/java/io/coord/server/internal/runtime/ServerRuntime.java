package io.coord.server.internal.runtime;

import io.coord.server.CoordException;
import io.coord.server.CoordServer;
import io.coord.server.Registration;
import io.coord.server.ServerStatus;
import io.coord.server.client.CoordClient;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.executor.CallbackExecutorFactory;
import io.coord.server.internal.executor.Interrupts;
import io.coord.server.internal.executor.ListenerRegistry;
import io.coord.server.internal.inprocess.InProcessSessionManager;
import io.coord.server.internal.managed.ClientRegistry;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.membership.MemberEndpoints;
import io.coord.server.internal.membership.MembershipChange;
import io.coord.server.internal.transport.NettyTransport;
import io.coord.server.session.CoordSession;
import io.coord.zab.internal.consensus.Replica;
import io.coord.zab.internal.storage.CorruptionException;
import io.coord.zab.internal.storage.Storage;
import io.coord.zab.internal.storage.StorageException;
import io.netty.channel.EventLoop;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A server from start to close. A disk failure takes the member out of service until the storage reopens. Any
 * other failure stops this server, and nothing else in the JVM.
 */
public final class ServerRuntime implements CoordServer {
    private static final Logger LOG = LoggerFactory.getLogger(ServerRuntime.class);

    private static final long INITIAL_RETRY_MILLIS = 250;
    private static final long MAX_RETRY_MILLIS = 5_000;
    private static final int STALL_ELECTION_TIMEOUTS = 5;
    private static final int MIN_VOTERS_AFTER_CLOSE = 3;
    private static final Duration MEMBERS_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration LEAVE_TIMEOUT = Duration.ofSeconds(10);

    private final ServerConfig config;
    private final Watchdog watchdog;
    private final ServerThreads threads;
    private final ServerStatusTracker statusTracker;
    private final MemberEventLoop memberLoop;
    private final StorageManager storageManager;
    private final PortManager portManager;
    private final AdminServices adminServices;
    private final CallbackExecutorFactory callbackExecutors;
    private final ListenerRegistry<ServerStatus> roleListeners;
    private final ListenerRegistry<CoordException> fatalErrorListeners;
    private final InProcessSessionManager sessionManager;
    private final ClientRegistry clientRegistry;
    private final MembershipOperations membershipOperations;
    private final CompletableFuture<Void> termination = new CompletableFuture<>();

    /** Held while the server stops. It is not this object's monitor, which the application may hold. */
    private final Object stopLock = new Object();

    private volatile boolean stopping;
    private boolean released;

    private ServerRuntime(ServerConfig config, ServerHooks hooks) {
        this.config = config;
        statusTracker = new ServerStatusTracker(
                config.getId(),
                Duration.ofMillis(config.get(Settings.ELECTION_TIMEOUT_MS)).multipliedBy(STALL_ELECTION_TIMEOUTS));
        watchdog = new Watchdog(config.getId(), this::isEventLoopRunning, this::stopAfterFailure);
        SecurityContext security = new SecurityContext(config);
        NettyTransport transport = NettyTransport.detect();
        threads = new ServerThreads(config.getId(), transport, config.get(Settings.IO_THREADS), this::stopOnFatalError);
        memberLoop =
                new MemberEventLoop(config, hooks, security, transport, threads, statusTracker, this::onMemberFailure);
        storageManager = new StorageManager(config, hooks.getDisk(), threads, memberLoop);
        portManager = new PortManager(config, security, transport, threads, memberLoop);
        security.watchKeyStores(threads);
        adminServices = new AdminServices(config, transport, threads, memberLoop, portManager);
        callbackExecutors = new CallbackExecutorFactory("coord-" + config.getId() + "-callback");
        roleListeners = new ListenerRegistry<>(callbackExecutors);
        fatalErrorListeners = new ListenerRegistry<>(callbackExecutors);
        sessionManager = new InProcessSessionManager(config, memberLoop, callbackExecutors, threads.getTimer());
        clientRegistry = new ClientRegistry(sessionManager, callbackExecutors);
        membershipOperations =
                new MembershipOperations(config.getId(), memberLoop, threads.getEventLoop(), this::closeSessions);
        statusTracker.setListener(this::onStatusChanged);
    }

    /**
     * Starts a server.
     *
     * @throws CoordException if the storage or a port cannot be opened; all resources are then released
     */
    public static ServerRuntime start(ServerConfig config, ServerHooks hooks) {
        return start(config, hooks, _ -> {});
    }

    /** Starts a server, after {@code beforeStart} has been called so that it can register listeners. */
    public static ServerRuntime start(ServerConfig config, ServerHooks hooks, Consumer<CoordServer> beforeStart) {
        config.getWarnings().forEach(LOG::warn);
        ServerRuntime runtime = new ServerRuntime(config, hooks);
        try {
            runtime.watchdog.start();
            beforeStart.accept(runtime);
            runtime.openStorageAndPorts();
            hooks.afterStart(runtime);
            return runtime;
        } catch (RuntimeException | Error e) {
            runtime.kill();
            throw e;
        }
    }

    @Override
    public void awaitReady(Duration timeout) {
        statusTracker.awaitReady(timeout);
    }

    @Override
    public String connectString() {
        return portManager.getConnectString();
    }

    @Override
    public String secureConnectString() {
        return portManager.getSecureConnectString();
    }

    @Override
    public Optional<URI> adminAddress() {
        return adminServices.getAdminAddress();
    }

    @Override
    public Map<String, Number> metrics() {
        return adminServices.getMetrics();
    }

    @Override
    public ServerStatus status() {
        return statusTracker.getStatus();
    }

    @Override
    public Registration onRoleChange(Consumer<ServerStatus> listener) {
        return roleListeners.addListener(listener);
    }

    @Override
    public void onFatalError(Consumer<CoordException> listener) {
        fatalErrorListeners.addListener(listener);
    }

    @Override
    public void transferLeadership(Duration timeout) {
        transferLeadershipTo(Replica.NO_MEMBER, timeout);
    }

    @Override
    public void transferLeadership(int successor, Duration timeout) {
        if (successor < 0 || successor == config.getId()) {
            throw new IllegalArgumentException("the successor must be another member, not " + successor);
        }
        transferLeadershipTo(successor, timeout);
    }

    @Override
    public SortedMap<Integer, String> members() {
        return members(MEMBERS_TIMEOUT);
    }

    @Override
    public SortedMap<Integer, String> members(Duration timeout) {
        return membershipOperations.getMembers(timeout);
    }

    @Override
    public void reconfigure(Map<Integer, String> joining, Set<Integer> leaving, Duration timeout) {
        membershipOperations.reconfigure(MembershipChange.of(joining, leaving), timeout);
    }

    @Override
    public void leave(Duration timeout) {
        membershipOperations.leave(1, timeout);
    }

    @Override
    public CoordClient openClient(Duration sessionTimeout) {
        return clientRegistry.openClient(sessionTimeout);
    }

    @Override
    public CoordSession openSession(Duration timeout) {
        return sessionManager.openSession(timeout);
    }

    @Override
    public CompletableFuture<Void> termination() {
        return termination.copy();
    }

    /**
     * Runs {@code action} on the event loop. Its argument is null while the member is out of service.
     *
     * @throws RejectedExecutionException if the server has stopped
     */
    public <T extends @Nullable Object> CompletableFuture<T> callWithMember(
            Function<@Nullable MemberServer, T> action) {
        return CompletableFuture.supplyAsync(() -> memberLoop.callWithMember(action), threads.getEventLoop());
    }

    @Override
    public void close() {
        Interrupts.runWithStatusCleared(this::closeGracefully);
    }

    /** Closes the in-process sessions, transfers leadership if there is an eligible successor, and stops. */
    private void closeGracefully() {
        closeSessions();
        leaveIfSurplusVoter();
        if (status().role() == ServerStatus.Role.LEADING) {
            synchronized (stopLock) {
                if (!stopping) {
                    tryTransferLeadership(
                            Replica.NO_MEMBER, Duration.ofMillis(config.get(Settings.ELECTION_TIMEOUT_MS)));
                }
            }
        }
        kill();
    }

    /** Stops without notifying the other members. */
    public void kill() {
        kill(() -> {});
    }

    /** Stops like {@link #kill()}, and runs {@code afterMemberStopped} before the storage closes. */
    public void kill(Runnable afterMemberStopped) {
        Interrupts.runWithStatusCleared(() -> {
            releaseResources("it was closed", afterMemberStopped);
            watchdog.close();
            termination.complete(null);
            // No lock may be held here, because the remaining callbacks may call this server.
            callbackExecutors.close();
        });
    }

    @Override
    public String toString() {
        return "coord member " + config.getId();
    }

    private void closeSessions() {
        clientRegistry.closeAll();
        if (status().ready()) {
            sessionManager.closeAll();
        }
    }

    /** Three voters stay members when they stop, so that a restart of all of them never leaves the data on fewer disks. */
    private void leaveIfSurplusVoter() {
        ServerStatus status = status();
        if (config.isJoining()
                && config.get(Settings.LEAVE_ON_CLOSE)
                && status.ready()
                && (status.voters().size() > MIN_VOTERS_AFTER_CLOSE
                        || !status.voters().containsKey(status.id()))) {
            try {
                membershipOperations.leave(
                        Math.min(MIN_VOTERS_AFTER_CLOSE, status.voters().size()), LEAVE_TIMEOUT);
            } catch (CoordException e) {
                LOG.info("Member {} stops without leaving the ensemble: {}", config.getId(), e.getMessage());
            }
        }
    }

    private void onStatusChanged(ServerStatus status) {
        roleListeners.publish(status);
        if (status.ready()) {
            memberLoop.execute(() -> memberLoop.runWithMember(sessionManager::expireAbandonedSessions));
        }
    }

    private void transferLeadershipTo(int successor, Duration timeout) {
        String errorMessage = "member " + config.getId() + " cannot transfer leadership: ";
        if (status().role() != ServerStatus.Role.LEADING) {
            throw new CoordException(errorMessage + "it is not the leader");
        }
        boolean anySuccessor = successor == Replica.NO_MEMBER;
        String successorDescription = anySuccessor ? "no other member" : "member " + successor;
        if (!tryTransferLeadership(successor, timeout)) {
            throw new CoordException(errorMessage + successorDescription + (anySuccessor ? " is" : " is not")
                    + " a voter that has caught up");
        }
        int leaderId = status().leader().orElse(config.getId());
        if (leaderId == config.getId() || !(anySuccessor || leaderId == successor)) {
            throw new CoordException(
                    ServerThreads.getWaitFailureReason(),
                    errorMessage + successorDescription + (anySuccessor ? " has" : " has not") + " become the leader");
        }
    }

    /** Returns false if the transfer could not start. Otherwise waits up to {@code timeout} for a new leader. */
    private boolean tryTransferLeadership(int successor, Duration timeout) {
        long startNanos = System.nanoTime();
        CompletableFuture<Boolean> transferStarted = new CompletableFuture<>();
        memberLoop.execute(() -> {
            memberLoop.runWithMember(
                    member -> transferStarted.complete(member.getReplica().transferLeadership(successor)));
            transferStarted.complete(false);
        });
        if (Boolean.FALSE.equals(ServerThreads.awaitResult(transferStarted, timeout))) {
            return false;
        }
        statusTracker.awaitSuccessor(timeout.minusNanos(System.nanoTime() - startNanos));
        return true;
    }

    private void openStorageAndPorts() {
        Storage storage;
        try {
            storage = storageManager.open().orElseThrow();
        } catch (StorageException e) {
            throw new CoordException(String.valueOf(e.getMessage()), e);
        }
        portManager.bindPorts(
                MemberEndpoints.fromRecoveredState(config, storage.getRecoveredState()), this::stopOnFatalError);
        startMember(storage);
        adminServices.bindHttpPorts();
    }

    private void startMember(Storage storage) {
        memberLoop.execute(() -> {
            if (!stopping) {
                memberLoop.start(storage);
            }
        });
    }

    private boolean isEventLoopRunning() {
        return stopping || memberLoop.isRunning();
    }

    private void onMemberFailure(Throwable cause) {
        if (cause instanceof StorageException) {
            adminServices.recordStorageFailure(cause);
            LOG.error("Member {} stops serving until its storage opens again: {}", config.getId(), cause.getMessage());
            statusTracker.markOutOfService(String.valueOf(cause.getMessage()), false);
            scheduleStorageReopen(INITIAL_RETRY_MILLIS);
        } else {
            stopOnFatalError(cause);
        }
    }

    private void scheduleStorageReopen(long delayMillis) {
        threads.scheduleBlockingTask(delayMillis, () -> reopenStorage(delayMillis));
    }

    private void reopenStorage(long previousDelayMillis) {
        try {
            storageManager.reopen().ifPresent(this::startMember);
        } catch (CorruptionException e) {
            stopOnFatalError(new CoordException(String.valueOf(e.getMessage()), e));
        } catch (StorageException e) {
            LOG.warn("Member {} cannot open its storage yet: {}", config.getId(), e.getMessage());
            scheduleStorageReopen(Math.min(MAX_RETRY_MILLIS, 2 * previousDelayMillis));
        } catch (RuntimeException | Error e) {
            stopOnFatalError(e);
        }
    }

    /** Lets the watchdog stop the server. It allocates nothing, because the heap may be full. */
    private void stopOnFatalError(Throwable cause) {
        if (!stopping) {
            statusTracker.markFailed();
            watchdog.report(cause);
        }
    }

    /** Runs on the watchdog's thread, again after each {@code OutOfMemoryError}. */
    private void stopAfterFailure(Throwable cause) {
        statusTracker.markFailed();
        // The state itself may fill the heap.
        stopMember();
        Watchdog.requireFreeHeap();
        boolean hasUserMessage = cause instanceof CoordException;
        CoordException fatalError = new CoordException(
                "member " + config.getId() + " stopped: " + (hasUserMessage ? cause.getMessage() : cause), cause);
        LOG.error(fatalError.getMessage(), hasUserMessage ? null : cause);
        releaseResources(String.valueOf(fatalError.getMessage()), () -> {});
        fatalErrorListeners.publish(fatalError);
        termination.completeExceptionally(fatalError);
    }

    private void stopMember() {
        EventLoop eventLoop = threads.getEventLoop();
        try {
            // The wait is repeated, because an OutOfMemoryError can prevent the task's future from completing.
            while (!eventLoop.submit(memberLoop::stop).awaitUninterruptibly(MAX_RETRY_MILLIS)) {
                LOG.warn("Member {} waits for its event loop to stop", config.getId());
            }
        } catch (RejectedExecutionException _) {
            eventLoop.terminationFuture().awaitUninterruptibly(MAX_RETRY_MILLIS);
        }
    }

    private void releaseResources(String reason, Runnable afterMemberStopped) {
        synchronized (stopLock) {
            if (released) {
                return;
            }
            stopping = true;
            statusTracker.markOutOfService(reason, true);
            sessionManager.stop();
            stopMember();
            afterMemberStopped.run();
            portManager.close();
            storageManager.close();
            threads.close();
            released = true;
        }
    }
}
