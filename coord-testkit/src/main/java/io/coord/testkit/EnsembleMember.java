package io.coord.testkit;

import io.coord.server.CoordException;
import io.coord.server.CoordServer;
import io.coord.server.CoordServerBuilder;
import io.coord.server.internal.config.ConfigEntry;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.ServerConfigBuilder;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.config.SystemPropertyParser;
import io.coord.server.internal.executor.Interrupts;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.runtime.ServerRuntime;
import io.coord.server.internal.transport.NetworkFaults;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One member of a {@link CoordEnsemble}. It keeps its ports and data across restarts. Thread-safe. Each injected fault
 * is in effect when its method returns.
 */
public final class EnsembleMember {
    private final Properties settings;
    private final Supplier<Properties> systemProperties;
    private final HistoryRecorder history;
    private final FaultInjectionHooks hooks;
    private volatile ServerConfig config;
    private volatile @Nullable ServerInstance instance;
    private boolean terminated;

    EnsembleMember(
            Properties settings,
            Supplier<Properties> systemProperties,
            NetworkFaults networkFaults,
            HistoryRecorder history) {
        this.settings = settings;
        this.systemProperties = systemProperties;
        this.history = history;
        config = ServerConfig.from(settings);
        hooks = new FaultInjectionHooks(this, networkFaults, history.createObserver(config.getId()));
        config.getMembers().getAddresses().forEach(peer -> networkFaults.registerPeerPort(peer.id(), peer.peerPort()));
    }

    /** Returns the member id. Ids start at 1. */
    public int id() {
        return config.getId();
    }

    /** Returns the client address as {@code host:port}. */
    public String connectString() {
        return ReservedPort.HOST + ":" + clientPort();
    }

    /** Returns the client port, which is known before the member starts. */
    public int clientPort() {
        return config.getClientAddress().orElseThrow().getPort();
    }

    /**
     * Makes the server that an application starts from {@code builder} run as this member, so that every fault applies to it.
     * This member's id, addresses, directory and settings replace the builder's own, even those that are set later. The member
     * must not be running when that server starts. {@link #restart} starts a server without the application.
     *
     * @return {@code builder}
     */
    public CoordServerBuilder configure(CoordServerBuilder builder) {
        return builder.instrumentation(hooks);
    }

    /**
     * Returns the embedding API of this member, for status, listeners and in-process sessions. {@link #restart} creates
     * a new server.
     *
     * @throws IllegalStateException if the member was stopped or killed
     */
    public CoordServer server() {
        return getRuntime().orElseThrow(() -> new IllegalStateException(this + " is not running"));
    }

    /** Returns the data directory. */
    public Path dataDir() {
        return config.getDataDir();
    }

    /** Returns true if the member was started and has not terminated since. A frozen member counts as running. */
    public boolean isRunning() {
        ServerInstance currentInstance = instance;
        return currentInstance != null
                && !currentInstance.getRuntime().termination().isDone();
    }

    /** Returns true if the member is not frozen, considers itself part of a quorum, and has caught up. */
    public boolean isReady() {
        ServerInstance currentInstance = instance;
        return currentInstance != null
                && !currentInstance.isFrozen()
                && currentInstance.getRuntime().status().ready();
    }

    /**
     * Sets the zoo.cfg setting {@code key}. It takes effect at the next {@link #restart}.
     *
     * @throws CoordException if the key is unknown or the value is invalid
     */
    public synchronized void set(String key, String value) {
        CoordEnsemble.validateSetting(key, value);
        settings.setProperty(key, value);
    }

    /** Shuts the member down gracefully, after ending any freeze or disk stall. A leader first transfers leadership. */
    public synchronized void stop() {
        ServerInstance currentInstance = instance;
        if (currentInstance != null) {
            recordFault("stop");
            hooks.getDisk().clearStall();
            currentInstance.resume();
            currentInstance.getRuntime().close();
            instance = null;
        }
    }

    /** Simulates a power failure: the member's sockets close abruptly, and its unsynced writes are lost. */
    public synchronized void kill() {
        recordFault("kill");
        if (killInstance()) {
            Interrupts.runWithStatusCleared(this::discardUnsyncedWrites);
        }
    }

    /** Kills the member and deletes its data, simulating a disk replacement. {@link #restart} starts it empty. */
    public synchronized void wipe() {
        recordFault("wipe");
        killInstance();
        clearDiskFaults();
        try {
            hooks.getDisk().wipe();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Restarts the member, stopping it first if it is running. Does not wait for a quorum.
     *
     * @throws CoordException if the member fails to start
     */
    public synchronized void restart() {
        ServerConfig newConfig = ServerConfig.from(readSettings());
        stop();
        powerOn();
        config = newConfig;
        ServerRuntime.start(newConfig, hooks);
    }

    /**
     * Pauses the member, simulating a long garbage collection pause. Its sockets stay open, but it sends no replies.
     *
     * @throws IllegalStateException if the member is not running
     */
    public synchronized void freeze() {
        if (instance == null || !isRunning()) {
            throw new IllegalStateException("cannot freeze " + this + ": it is not running");
        }
        recordFault("freeze");
        instance.freeze();
    }

    /** Resumes the member if it is paused by {@link #freeze}. */
    public synchronized void resume() {
        if (instance != null) {
            recordFault("resume");
            instance.resume();
        }
    }

    /** Makes every disk operation fail with an I/O error until {@link #repairDisk}. */
    public void failDisk() {
        recordFault("fail the disk of");
        hooks.getDisk().setCondition(FaultyDisk.Condition.FAILING);
    }

    /** Makes every disk write fail with "No space left on device" until {@link #repairDisk}. */
    public void fillDisk() {
        recordFault("fill the disk of");
        hooks.getDisk().setCondition(FaultyDisk.Condition.FULL);
    }

    /** Makes every disk sync block until {@link #repairDisk}, or until the member is stopped or killed. */
    public void stallDisk() {
        recordFault("stall the disk of");
        hooks.getDisk().setCondition(FaultyDisk.Condition.STALLED);
    }

    /** Makes every disk sync take {@code latency} until {@link #repairDisk}. */
    public void slowDisk(Duration latency) {
        CoordEnsemble.requireNonNegative(latency);
        recordFault("delay syncs by " + latency.toMillis() + " ms on");
        hooks.getDisk().setSyncLatency(latency);
    }

    /** Clears any disk fault. A member that the fault took out of service recovers automatically. */
    public void repairDisk() {
        recordFault("repair the disk of");
        clearDiskFaults();
    }

    /**
     * Shifts the member's wall clock by {@code offset}, which may be negative.
     *
     * @see CoordEnsemble#advanceTime
     */
    public void shiftClock(Duration offset) {
        recordFault("shift the clock by " + offset.toMillis() + " ms on");
        hooks.shiftClock(offset);
    }

    /**
     * Returns this member's current tree, one line per node, even if the member is frozen or partitioned.
     *
     * @throws IllegalStateException if the member is out of service
     */
    public String dumpTree() {
        return DiagnosticFormatter.formatTree(
                queryMember(member -> member.getStateMachine().dumpNodes())
                        .orElseThrow(() -> new IllegalStateException("cannot dump the tree of " + describe())));
    }

    /** Returns one line with the member's role, replication progress and faults. */
    public String describe() {
        return DiagnosticFormatter.formatMember(this);
    }

    @Override
    public String toString() {
        return "member " + id() + " at " + connectString();
    }

    /** Replaces the identity in {@code configBuilder} with this member's. */
    synchronized void prepareApplicationServer(ServerConfigBuilder configBuilder) {
        if (isRunning()) {
            throw new IllegalStateException(
                    this + " is running; stop it, or use CoordEnsemble.Builder.build, before the application starts");
        }
        configBuilder.clearMembersAndDirectories().addProperties(readSettings());
        powerOn();
    }

    void attachServer(ServerRuntime runtime) {
        instance = new ServerInstance(runtime);
    }

    synchronized void removeSetting(String key) {
        settings.remove(key);
    }

    FaultInjectionHooks getHooks() {
        return hooks;
    }

    Optional<ServerRuntime> getRuntime() {
        return Optional.ofNullable(instance).map(ServerInstance::getRuntime);
    }

    boolean isFrozen() {
        ServerInstance currentInstance = instance;
        return currentInstance != null && currentInstance.isFrozen();
    }

    /**
     * Returns true if the member is running, is not frozen and has no disk fault. Network faults are not considered.
     */
    boolean isHealthy() {
        return isRunning() && !isFrozen() && hooks.getDisk().getCondition() == FaultyDisk.Condition.HEALTHY;
    }

    /** Calls {@link ServerInstance#queryMember} and waits. Returns empty if the member is out of service. */
    <T> Optional<T> queryMember(Function<MemberServer, T> function) {
        ServerInstance currentInstance = instance;
        return currentInstance == null
                ? Optional.empty()
                : currentInstance.queryMember(function).join();
    }

    /** Runs {@code action} on the event loop unless the member is frozen. Returns true if it ran and returned true. */
    synchronized boolean runOnEventLoop(Predicate<MemberServer> action) {
        return !isFrozen() && queryMember(action::test).orElse(false);
    }

    /** Kills the member permanently, so that {@link #restart} fails. */
    synchronized void terminate() {
        terminated = true;
        killInstance();
    }

    /** System properties also configure ZooKeeper's client, so those that are not settings are ignored. */
    private Properties readSettings() {
        if (terminated) {
            throw new IllegalStateException(
                    "cannot restart member " + id() + ": it was removed or the ensemble is closed");
        }
        Properties allSettings = new Properties();
        for (ConfigEntry entry : SystemPropertyParser.parseEntries(systemProperties.get())) {
            if (Settings.findByKey(entry.key()).isPresent()) {
                allSettings.setProperty(entry.key(), entry.text());
            }
        }
        allSettings.putAll(settings);
        return allSettings;
    }

    private void powerOn() {
        recordFault("start");
        hooks.getDisk().clearStall();
        hooks.getDisk().powerOn();
    }

    private void clearDiskFaults() {
        hooks.getDisk().setSyncLatency(Duration.ZERO);
        hooks.getDisk().setCondition(FaultyDisk.Condition.HEALTHY);
    }

    private void recordFault(String action) {
        history.recordFault(action + " member " + id());
    }

    private void discardUnsyncedWrites() {
        try {
            hooks.getDisk().discardUnsyncedWrites();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean killInstance() {
        ServerInstance currentInstance = instance;
        instance = null;
        if (currentInstance != null) {
            currentInstance.kill(hooks.getDisk()::powerOff);
        }
        return currentInstance != null;
    }
}
