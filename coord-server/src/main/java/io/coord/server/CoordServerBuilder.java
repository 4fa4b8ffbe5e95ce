package io.coord.server;

import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.ServerConfigBuilder;
import io.coord.server.internal.config.Setting;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.runtime.ServerHooks;
import io.coord.server.internal.runtime.ServerRuntime;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Configures and starts one member. Obtain a builder from {@link CoordServer#builder()}.
 *
 * <p>Only {@link #dataDir} is required. No port is opened unless it is configured: without {@link #member} there is no
 * peer port, and without {@link #clientAddress} there is no client port. The builder reads no system property or
 * environment variable.
 *
 * <p>The last value set for a setting takes effect, so call {@link #configFile} first to override parts of a file. A
 * setter throws {@link CoordException} for a value that is invalid by itself, and {@link #start} throws it for an
 * invalid combination of values. A builder is reusable, but not thread-safe.
 */
public final class CoordServerBuilder {
    private final ServerConfigBuilder configBuilder = new ServerConfigBuilder();
    private final List<Consumer<ServerStatus>> roleListeners = new ArrayList<>();
    private final List<Consumer<CoordException>> fatalErrorListeners = new ArrayList<>();
    private ServerHooks hooks = ServerHooks.DEFAULT;

    CoordServerBuilder() {}

    /** Sets this member's id, from 0 to 255. Default: the content of the file {@code myid} in the data directory. */
    public CoordServerBuilder id(int id) {
        return set(Settings.MY_ID, id);
    }

    /**
     * Adds a member of the ensemble. Add every member, including this one, and configure the same list on each.
     *
     * @param id the member's id
     * @param address {@code host:peerPort}, or ZooKeeper's {@code host:port:port[:observer][;[host:]clientPort]}
     */
    public CoordServerBuilder member(int id, String address) {
        return set("server." + id, address);
    }

    /**
     * Makes this member add itself to an ensemble, instead of listing the others. Give {@link #member} only its own address, and
     * set {@link #peerSecret} or {@link #peerTls}. It copies the data as an observer, and is ready once it is a voter.
     *
     * @param seeds the {@code host:peerPort} of some members, the same on every instance. The member whose own address is the
     *     first seed founds the ensemble if it has no data and finds none.
     */
    public CoordServerBuilder join(String... seeds) {
        return set(Settings.JOIN, String.join(",", seeds));
    }

    /** Sets whether a member that has {@linkplain #join joined} leaves when it is closed, if three voters remain. Default: true. */
    public CoordServerBuilder leaveOnClose(boolean leave) {
        return set(Settings.LEAVE_ON_CLOSE, leave);
    }

    /**
     * Sets the address on which to listen for ZooKeeper clients. Default: no client port.
     *
     * @param address {@code host:port}, or only a port to bind to loopback; port 0 selects a free port
     */
    public CoordServerBuilder clientAddress(String address) {
        configBuilder.clientAddress(address);
        return this;
    }

    /** Sets the directory for this member's data. It is created if it does not exist. Required. */
    public CoordServerBuilder dataDir(Path directory) {
        return set(Settings.DATA_DIR, directory);
    }

    /** Sets a separate directory for the transaction log, ideally on a dedicated disk. Default: the data directory. */
    public CoordServerBuilder dataLogDir(Path directory) {
        return set(Settings.DATA_LOG_DIR, directory);
    }

    /** Reads the members from a file of {@code server.N} lines, as an alternative to {@link #member}. */
    public CoordServerBuilder dynamicConfigFile(Path file) {
        return set(Settings.DYNAMIC_CONFIG_FILE, file);
    }

    /** Sets whether a single configured member runs as a standalone server, with no peer port. Default: true. */
    public CoordServerBuilder standaloneEnabled(boolean enabled) {
        return set(Settings.STANDALONE_ENABLED, enabled);
    }

    /**
     * Sets whether {@link CoordServer#reconfigure} and ZooKeeper's {@code reconfig} may change the membership. If so,
     * the configured members are used only to bootstrap or join an ensemble. Default: false.
     */
    public CoordServerBuilder reconfigEnabled(boolean enabled) {
        return set(Settings.RECONFIG_ENABLED, enabled);
    }

    /**
     * Sets whether this member serves possibly stale reads while it has no quorum, to clients that allow read-only
     * mode. Default: false.
     */
    public CoordServerBuilder readOnlyMode(boolean enabled) {
        return set(Settings.READ_ONLY_MODE_ENABLED, enabled);
    }

    /** Sets the length of a tick, the unit of the default minimum and maximum session timeouts. Default: 3 seconds. */
    public CoordServerBuilder tickTime(Duration tickTime) {
        return setMillis(Settings.TICK_TIME, tickTime);
    }

    /** Sets the minimum session timeout that the server grants. Default: 2 ticks. */
    public CoordServerBuilder minSessionTimeout(Duration timeout) {
        return setMillis(Settings.MIN_SESSION_TIMEOUT, timeout);
    }

    /** Sets the maximum session timeout that the server grants. Default: 20 ticks. */
    public CoordServerBuilder maxSessionTimeout(Duration timeout) {
        return setMillis(Settings.MAX_SESSION_TIMEOUT, timeout);
    }

    /**
     * Sets the maximum number of client connections per IP address ({@code maxClientCnxns}), or 0 for no limit.
     * Default: 60.
     */
    public CoordServerBuilder maxConnectionsPerAddress(int count) {
        return set(Settings.MAX_CLIENT_CNXNS, count);
    }

    /**
     * Sets the maximum total number of client connections ({@code maxCnxns}), or 0 for no limit. Default: one per 16
     * KiB of maximum heap, up to 100,000.
     */
    public CoordServerBuilder maxConnections(int count) {
        return set(Settings.MAX_CNXNS, count);
    }

    /**
     * Sets the number of sessions in the ensemble at which this member stops opening new ones. Default: one per 4 KiB
     * of maximum heap, up to 1,000,000.
     */
    public CoordServerBuilder maxSessions(int count) {
        return set(Settings.MAX_SESSIONS, count);
    }

    /** Sets the length of the client port's accept queue. Default: the platform's default. */
    public CoordServerBuilder clientPortListenBacklog(int length) {
        return set(Settings.CLIENT_PORT_LISTEN_BACKLOG, length);
    }

    /** Sets the time within which a new client connection must request a session. Default: 10 seconds. */
    public CoordServerBuilder handshakeTimeout(Duration timeout) {
        return setMillis(Settings.HANDSHAKE_TIMEOUT_MS, timeout);
    }

    /** Sets the number of threads for client socket I/O. Default: 0, which runs that I/O on the member's event loop. */
    public CoordServerBuilder ioThreads(int count) {
        return set(Settings.IO_THREADS, count);
    }

    /**
     * Sets the enabled four-letter commands ({@code 4lw.commands.whitelist}); {@code "*"} enables all. {@code srvr} is
     * always enabled.
     */
    public CoordServerBuilder fourLetterWords(String... commands) {
        return set(Settings.FOUR_LETTER_COMMAND_WHITELIST, String.join(",", commands));
    }

    /** Sets whether the peer port binds to all interfaces instead of only this member's host. Default: false. */
    public CoordServerBuilder quorumListenOnAllIps(boolean enabled) {
        return set(Settings.QUORUM_LISTEN_ON_ALL_IPS, enabled);
    }

    /** Sets how long a member waits without a message from the leader before an election starts. Default: 1 second. */
    public CoordServerBuilder electionTimeout(Duration timeout) {
        return setMillis(Settings.ELECTION_TIMEOUT_MS, timeout);
    }

    /**
     * Sets the highest feature level that this member accepts. At 1, release 0.1 can still open its data. Default: the
     * latest level.
     */
    public CoordServerBuilder maxFeatureLevel(int level) {
        return set(Settings.MAX_FEATURE_LEVEL, level);
    }

    /**
     * Sets whether a majority of the voters may hold an ensemble's first election. If true, members that have lost their
     * data can start an empty ensemble while the intact one is down. Default: false, which waits for every voter.
     */
    public CoordServerBuilder bootstrapWithMajority(boolean enabled) {
        return set(Settings.BOOTSTRAP_WITH_MAJORITY, enabled);
    }

    /**
     * Sets whether a write is synced to disk before it is acknowledged. If false, a power failure can lose acknowledged
     * writes. Default: true.
     */
    public CoordServerBuilder forceSync(boolean sync) {
        return set(Settings.FORCE_SYNC, sync ? "yes" : "no");
    }

    /** Sets the fsync duration above which a warning is logged. Default: 1 second. */
    public CoordServerBuilder fsyncWarningThreshold(Duration threshold) {
        return setMillis(Settings.FSYNC_WARNING_THRESHOLD_MS, threshold);
    }

    /** Sets the number of snapshots to retain. Default and minimum: 3. */
    public CoordServerBuilder snapshotRetainCount(int count) {
        return set(Settings.AUTOPURGE_SNAP_RETAIN_COUNT, count);
    }

    /** Sets the minimum number of log bytes written between two snapshots. Default: 64 MiB. */
    public CoordServerBuilder snapshotLogBytes(long bytes) {
        return set(Settings.SNAPSHOT_LOG_BYTES, bytes);
    }

    /** Sets whether clients may create TTL nodes. Default: false. */
    public CoordServerBuilder extendedTypesEnabled(boolean enabled) {
        return set(Settings.EXTENDED_TYPES_ENABLED, enabled);
    }

    /** Sets whether writes that exceed a hard quota are rejected. Default: false. */
    public CoordServerBuilder enforceQuota(boolean enforce) {
        return set(Settings.ENFORCE_QUOTA, enforce);
    }

    /** Sets the interval at which the leader checks for empty containers and expired TTL nodes. Default: 1 minute. */
    public CoordServerBuilder containerCheckInterval(Duration interval) {
        return setMillis(Settings.CONTAINER_CHECK_INTERVAL_MS, interval);
    }

    /** Sets the maximum number of container and TTL nodes deleted per minute. Default: 10,000. */
    public CoordServerBuilder containerMaxPerMinute(int count) {
        return set(Settings.CONTAINER_MAX_PER_MINUTE, count);
    }

    /** Sets the age at which a container that never had a child is deleted. Default: zero, which means never. */
    public CoordServerBuilder containerMaxNeverUsedInterval(Duration age) {
        return setMillis(Settings.CONTAINER_MAX_NEVER_USED_INTERVAL_MS, age);
    }

    /** Sets whether all ACL checks are skipped, which gives every client full access. Default: false. */
    public CoordServerBuilder skipAcl(boolean skip) {
        return set(Settings.SKIP_ACL, skip ? "yes" : "no");
    }

    /** Sets whether clients may use the {@code digest} scheme. Default: true. */
    public CoordServerBuilder digestAuthenticationEnabled(boolean enabled) {
        return set(Settings.DIGEST_ENABLED, enabled);
    }

    /** Sets the {@link java.security.MessageDigest} algorithm of the {@code digest} scheme. Default: SHA1. */
    public CoordServerBuilder digestAlgorithm(String algorithm) {
        return set(Settings.DIGEST_ALG, algorithm);
    }

    /**
     * Sets the {@code digest} identity that bypasses all ACL checks. Default: none.
     *
     * @param userAndHash {@code user:base64(digest(user:password))}
     */
    public CoordServerBuilder superDigest(String userAndHash) {
        return set(Settings.SUPER_DIGEST, userAndHash);
    }

    /**
     * Sets the address on which to listen for TLS clients. Configure TLS with {@link #clientTls}.
     *
     * @param address {@code host:port}, or only a port to bind to loopback; port 0 selects a free port
     */
    public CoordServerBuilder secureClientAddress(String address) {
        configBuilder.secureClientAddress(address);
        return this;
    }

    /** Sets whether the port of {@link #clientAddress} accepts both TLS and plaintext clients. Default: false. */
    public CoordServerBuilder clientPortUnification(boolean enabled) {
        return set(Settings.CLIENT_PORT_UNIFICATION, enabled);
    }

    /** Configures TLS for client connections, as in {@code clientTls(tls -> tls.keyStore(...).trustStore(...))}. */
    public CoordServerBuilder clientTls(Consumer<TlsBuilder> configurer) {
        configurer.accept(new TlsBuilder(configBuilder, Settings.CLIENT_TLS));
        return this;
    }

    /**
     * Enables and configures mutual TLS between members. By default, each member's certificate must match its host in
     * {@link #member}.
     */
    public CoordServerBuilder peerTls(Consumer<TlsBuilder> configurer) {
        configurer.accept(new TlsBuilder(configBuilder, Settings.PEER_TLS));
        return set(Settings.SSL_QUORUM, true);
    }

    /** Sets a shared secret with which members authenticate each other. It does not encrypt traffic. Default: none. */
    public CoordServerBuilder peerSecret(String secret) {
        return set(Settings.PEER_SECRET, secret);
    }

    /** Like {@link #peerSecret}, but reads the secret from {@code file}. */
    public CoordServerBuilder peerSecretFile(Path file) {
        return set(Settings.PEER_SECRET_FILE, file);
    }

    /** Configures client authentication, as in {@code authentication(auth -> auth.jaas(file).require("sasl"))}. */
    public CoordServerBuilder authentication(Consumer<AuthenticationBuilder> configurer) {
        configurer.accept(new AuthenticationBuilder(configBuilder));
        return this;
    }

    /** Sets whether every write is logged with its user to the SLF4J logger {@code io.coord.audit}. Default: false. */
    public CoordServerBuilder auditLog(boolean enabled) {
        return set(Settings.AUDIT_ENABLED, enabled);
    }

    /**
     * Sets the maximum request size ({@code jute.maxbuffer}), which also bounds a node's data. Default: 1 MiB minus 1
     * byte.
     */
    public CoordServerBuilder maxRequestBytes(int bytes) {
        return set(Settings.JUTE_MAXBUFFER, bytes);
    }

    /** Sets the maximum reply size. Default: 64 MiB, or more if the largest possible node requires it. */
    public CoordServerBuilder maxReplyBytes(int bytes) {
        return set(Settings.MAX_REPLY_BYTES, bytes);
    }

    /**
     * Sets the maximum number of bytes queued for one connection. Default: the greater of 96 MiB and 1.5 times the
     * maximum reply size.
     */
    public CoordServerBuilder maxQueuedBytesPerConnection(long bytes) {
        return set(Settings.MAX_QUEUED_BYTES_PER_CONNECTION, bytes);
    }

    /**
     * Sets the maximum number of bytes queued for all connections. Default: a quarter of the maximum heap, up to 1 GiB.
     */
    public CoordServerBuilder maxQueuedBytes(long bytes) {
        return set(Settings.MAX_QUEUED_BYTES, bytes);
    }

    /**
     * Sets the size of the nodes, ACLs and sessions that this member can hold. The smallest value among the voters is the
     * ensemble's limit, past which writes that add data fail with {@code QuotaExceeded}. Default: 40% of the maximum heap.
     */
    public CoordServerBuilder maxStateBytes(long bytes) {
        return set(Settings.MAX_STATE_BYTES, bytes);
    }

    /** Sets the maximum number of watches per connection. Default: 2,000,000. */
    public CoordServerBuilder maxWatchesPerConnection(int count) {
        return set(Settings.MAX_WATCHES_PER_CONNECTION, count);
    }

    /** Sets the maximum number of watches on this member. Default: 10,000,000. */
    public CoordServerBuilder maxWatches(int count) {
        return set(Settings.MAX_WATCHES, count);
    }

    /**
     * Sets the maximum memory for this member's watches, of which one connection may use half. Default: a quarter of
     * the maximum heap.
     */
    public CoordServerBuilder maxWatchBytes(long bytes) {
        return set(Settings.MAX_WATCH_BYTES, bytes);
    }

    /** Sets the maximum number of authenticated identities per connection. Default: 64. */
    public CoordServerBuilder maxIdentities(int count) {
        return set(Settings.MAX_IDENTITIES, count);
    }

    /**
     * Enables the admin server on {@code host} and {@code port}; port 0 selects a free port. Default: disabled.
     */
    public CoordServerBuilder adminAddress(String host, int port) {
        return set(Settings.ADMIN_ENABLE_SERVER, true)
                .set(Settings.ADMIN_SERVER_ADDRESS, host)
                .set(Settings.ADMIN_SERVER_PORT, port);
    }

    /**
     * Sets the token that authorizes backups and changes through the admin server. It must have at least 16 characters.
     * Default: none, which disables those operations.
     */
    public CoordServerBuilder adminToken(String token) {
        return set(Settings.ADMIN_TOKEN, token);
    }

    /**
     * Sets additional host names that the admin server accepts in requests. IP addresses, {@code localhost} and the
     * members' hosts are always accepted.
     */
    public CoordServerBuilder adminAllowedHosts(String... hosts) {
        return set(Settings.ADMIN_ALLOWED_HOSTS, String.join(",", hosts));
    }

    /** Sets the URL path prefix of the admin commands. Default: {@code /commands}. */
    public CoordServerBuilder adminCommandPath(String path) {
        return set(Settings.ADMIN_COMMAND_URL, path);
    }

    /** Sets the idle timeout of admin connections. Default: 30 seconds. */
    public CoordServerBuilder adminIdleTimeout(Duration timeout) {
        return set(Settings.ADMIN_IDLE_TIMEOUT, timeout.toMillis());
    }

    /** Sets whether a request with the admin token may download a backup over HTTP. Default: true. */
    public CoordServerBuilder adminBackupEnabled(boolean enabled) {
        return set(Settings.ADMIN_SNAPSHOT_ENABLED, enabled);
    }

    /**
     * Opens a port that serves only Prometheus metrics and the health probes. It requires the same dependencies as
     * {@link #adminAddress}.
     */
    public CoordServerBuilder metricsAddress(String host, int port) {
        return set(Settings.PROMETHEUS_PROVIDER, "org.apache.zookeeper.metrics.prometheus.PrometheusMetricsProvider")
                .set(Settings.METRICS_HTTP_HOST, host)
                .set(Settings.METRICS_HTTP_PORT, port);
    }

    /**
     * Sets a setting by its zoo.cfg {@code key}.
     *
     * @throws CoordException if {@code key} is unknown or {@code value} is invalid
     */
    public CoordServerBuilder set(String key, String value) {
        configBuilder.set(key, value);
        return this;
    }

    /**
     * Adds zoo.cfg settings, which {@link #start} validates. A port without a host binds to loopback, and an unknown
     * key causes only a warning.
     */
    public CoordServerBuilder properties(Properties properties) {
        configBuilder.addProperties(properties);
        return this;
    }

    /**
     * Reads a zoo.cfg file immediately; {@link #start} validates its values. As in ZooKeeper, a port without a host
     * binds to <em>all interfaces</em>. An unknown key causes only a warning.
     */
    public CoordServerBuilder configFile(Path file) {
        configBuilder.addFile(file);
        return this;
    }

    /**
     * Adds a {@linkplain CoordServer#onRoleChange role listener} that is registered before startup and misses no role.
     */
    public CoordServerBuilder onRoleChange(Consumer<ServerStatus> listener) {
        roleListeners.add(Objects.requireNonNull(listener));
        return this;
    }

    /** Adds a {@linkplain CoordServer#onFatalError listener} for a fatal error that stops the server after startup. */
    public CoordServerBuilder onFatalError(Consumer<CoordException> listener) {
        fatalErrorListeners.add(Objects.requireNonNull(listener));
        return this;
    }

    /** Attaches the test kit to the servers that this builder starts. Call {@code EnsembleMember.configure} instead. */
    public CoordServerBuilder instrumentation(ServerInstrumentation instrumentation) {
        hooks = (ServerHooks) instrumentation;
        return this;
    }

    /** Validates the combination of settings and returns the configuration, without starting a server. */
    ServerConfig buildConfig() {
        return configBuilder.build();
    }

    /**
     * Starts the server: opens the data directory and the ports, and returns without waiting for a quorum.
     *
     * @throws CoordException if a setting is invalid, a port is in use, or a directory is unusable
     * @see CoordServer#awaitReady
     */
    public CoordServer start() {
        hooks.beforeStart(configBuilder);
        return ServerRuntime.start(buildConfig(), hooks, server -> {
            roleListeners.forEach(server::onRoleChange);
            fatalErrorListeners.forEach(server::onFatalError);
        });
    }

    private CoordServerBuilder set(Setting<?> setting, Object value) {
        return set(setting.getKey(), value.toString());
    }

    private CoordServerBuilder setMillis(Setting<?> setting, Duration duration) {
        // The conversion saturates, so that a huge duration fails the setting's range check instead of overflowing.
        return set(setting, TimeUnit.MILLISECONDS.convert(duration));
    }
}
