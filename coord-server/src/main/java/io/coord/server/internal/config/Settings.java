package io.coord.server.internal.config;

import io.coord.server.ClientCertificates;
import io.coord.server.internal.config.Setting.Kind;
import io.coord.zab.internal.api.FeatureLevel;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Every setting that coord supports. A definition here makes the setting available in zoo.cfg, properties, {@code -D}
 * flags and {@code CoordServerBuilder.set}. Durations are in milliseconds.
 */
public final class Settings {
    private static final int KIB = 1024;
    private static final int MIB = 1024 * KIB;
    private static final int GIB = 1024 * MIB;
    private static final int UNBOUNDED = Integer.MAX_VALUE;
    private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

    /** Populated by the definitions below during class initialization, and never modified afterwards. */
    private static final List<Setting<?>> REGISTRY = new ArrayList<>();

    // Identity, directories and addresses. ServerConfig has the resolved values.

    /** This member's id, as an alternative to the {@code myid} file. */
    public static final Setting<Optional<Integer>> MY_ID = defineOptional("myid", Kind.PLAIN, MemberAddress::parseId);

    /** The directory for snapshots and {@code myid}. */
    public static final Setting<Optional<Path>> DATA_DIR =
            defineOptional("dataDir", Kind.PATH, ValueParsers::parsePath);

    /** The directory for the log. Defaults to the data directory. */
    public static final Setting<Optional<Path>> DATA_LOG_DIR =
            defineOptional("dataLogDir", Kind.PATH, ValueParsers::parsePath);

    /** The client port; 0 selects a free port. */
    public static final Setting<Optional<Integer>> CLIENT_PORT =
            defineOptional("clientPort", Kind.PLAIN, HostPortParser::parsePort);

    /** The host to which the client port is bound. */
    public static final Setting<Optional<String>> CLIENT_PORT_ADDRESS =
            defineOptional("clientPortAddress", Kind.PLAIN, HostPortParser::parseHost);

    /** A file that contains the {@code server.N} lines. */
    public static final Setting<Optional<Path>> DYNAMIC_CONFIG_FILE =
            defineOptional("dynamicConfigFile", Kind.PATH, ValueParsers::parsePath);

    /** Whether a list of one member means a standalone server, with no peer port. */
    public static final Setting<Boolean> STANDALONE_ENABLED = defineBoolean("standaloneEnabled", true);

    /**
     * Whether the membership is changed with {@code reconfig} instead of by editing the members' configuration files.
     */
    public static final Setting<Boolean> RECONFIG_ENABLED = defineBoolean("reconfigEnabled", false);

    /** The peer addresses through which this member adds itself to an ensemble. The first one may found it. */
    public static final Setting<List<InetSocketAddress>> JOIN =
            define("coord.join", List.of(), ValueParsers::parseSeeds);

    /** Whether a member with seeds leaves the ensemble when it is closed, if three voters remain. */
    public static final Setting<Boolean> LEAVE_ON_CLOSE = defineBoolean("coord.leaveOnClose", true);

    /** Whether a member without a quorum serves reads to clients that accept stale data. */
    public static final Setting<Boolean> READ_ONLY_MODE_ENABLED = defineBoolean("readonlymode.enabled", false);

    // Sessions and connections.

    /** The unit of the default session timeout limits. */
    public static final Setting<Integer> TICK_TIME = defineInt("tickTime", 3000, 1, UNBOUNDED / 20);

    /** The minimum session timeout; -1 means 2 ticks. See {@link ServerConfig#getMinSessionTimeoutMillis}. */
    public static final Setting<Integer> MIN_SESSION_TIMEOUT =
            define("minSessionTimeout", -1, ValueParsers::parseTimeoutOrDefault);

    /** The maximum session timeout; -1 means 20 ticks. See {@link ServerConfig#getMaxSessionTimeoutMillis}. */
    public static final Setting<Integer> MAX_SESSION_TIMEOUT =
            define("maxSessionTimeout", -1, ValueParsers::parseTimeoutOrDefault);

    /** The maximum number of connections per client address; 0 means no limit. */
    public static final Setting<Integer> MAX_CLIENT_CNXNS = defineInt("maxClientCnxns", 60, 0, UNBOUNDED);

    /** The maximum total number of client connections; 0 means no limit. */
    public static final Setting<Integer> MAX_CNXNS = defineInt("maxCnxns", capByHeap(100_000, 16 * KIB), 0, UNBOUNDED);

    /** The number of sessions in the ensemble at which this member rejects new sessions. */
    public static final Setting<Integer> MAX_SESSIONS =
            defineInt("coord.maxSessions", capByHeap(1_000_000, 4 * KIB), 1, UNBOUNDED);

    /** The client port's listen backlog; -1 and 0 mean the platform's default. */
    public static final Setting<Integer> CLIENT_PORT_LISTEN_BACKLOG =
            defineInt("clientPortListenBacklog", -1, -1, UNBOUNDED);

    /** The timeout for a new connection to request a session. */
    public static final Setting<Integer> HANDSHAKE_TIMEOUT_MS =
            defineInt("coord.handshakeTimeoutMs", 10_000, 1, UNBOUNDED);

    /** The number of I/O threads for client sockets; with 0, the member's event loop does the I/O. */
    public static final Setting<Integer> IO_THREADS = defineInt("coord.ioThreads", 0, 0, 256);

    /** The allowed four-letter commands, with {@code *} expanded and {@code srvr} always included. */
    public static final Setting<Set<String>> FOUR_LETTER_COMMAND_WHITELIST =
            define("4lw.commands.whitelist", Set.of("srvr"), ValueParsers::parseCommandWhitelist);

    // Peers.

    /** Whether the peer port is bound to all interfaces instead of only this member's host. */
    public static final Setting<Boolean> QUORUM_LISTEN_ON_ALL_IPS = defineBoolean("quorumListenOnAllIPs", false);

    /** The time without a message from the leader after which an election starts. */
    public static final Setting<Integer> ELECTION_TIMEOUT_MS = defineInt("coord.electionTimeoutMs", 1000, 20, 600_000);

    /** The highest feature level that this member accepts. A lower one keeps its data readable by an earlier release. */
    public static final Setting<Integer> MAX_FEATURE_LEVEL =
            defineInt("coord.maxFeatureLevel", FeatureLevel.LATEST, FeatureLevel.INITIAL, FeatureLevel.LATEST);

    /** Whether a majority of the voters may start a new ensemble. Otherwise the first election needs all of them. */
    public static final Setting<Boolean> BOOTSTRAP_WITH_MAJORITY = defineBoolean("coord.bootstrapWithMajority", false);

    // Storage.

    /** Whether missing data directories are created. */
    public static final Setting<Boolean> DATADIR_AUTOCREATE = defineBoolean("datadir.autocreate", true);

    /** Whether a member without data may start an empty tree, although its data directory has no {@code initialize} file. */
    public static final Setting<Boolean> DB_AUTOCREATE = defineBoolean("db.autocreate", true);

    /** Whether an import from ZooKeeper requires the tree to match the digest in ZooKeeper's log. */
    public static final Setting<Boolean> IMPORT_VERIFY_DIGEST = defineBoolean("coord.import.verifyDigest", true);

    /** Whether a standalone server may import the files of a member of a ZooKeeper ensemble. */
    public static final Setting<Boolean> IMPORT_AS_STANDALONE = defineBoolean("coord.import.asStandalone", false);

    /** Whether a write is synced to disk before it is acknowledged. */
    public static final Setting<Boolean> FORCE_SYNC =
            define("forceSync", true, text -> ValueParsers.parseSafetySwitch(text, true));

    /** A sync that takes longer than this is logged. */
    public static final Setting<Integer> FSYNC_WARNING_THRESHOLD_MS =
            defineInt("fsync.warningthresholdms", 1000, 0, UNBOUNDED);

    /** The number of snapshots to retain; a value below 3 is raised to 3. */
    public static final Setting<Integer> AUTOPURGE_SNAP_RETAIN_COUNT = define(
            "autopurge.snapRetainCount", 3, text -> (int) Math.max(3, ValueParsers.parseLong(text, 0, UNBOUNDED)));

    /** The minimum number of log bytes between two snapshots. */
    public static final Setting<Long> SNAPSHOT_LOG_BYTES = defineByteSize("coord.snapshotLogBytes", 64L * MIB, 1);

    // Nodes.

    /** Whether TTL nodes may be created. */
    public static final Setting<Boolean> EXTENDED_TYPES_ENABLED = defineBoolean("extendedTypesEnabled", false);

    /** Whether writes that exceed a hard quota are rejected. */
    public static final Setting<Boolean> ENFORCE_QUOTA = defineBoolean("enforceQuota", false);

    /** The interval at which the leader checks for container and TTL nodes to delete. */
    public static final Setting<Integer> CONTAINER_CHECK_INTERVAL_MS =
            defineInt("znode.container.checkIntervalMs", 60_000, 1, UNBOUNDED);

    /** The maximum number of container and TTL nodes deleted per minute. */
    public static final Setting<Integer> CONTAINER_MAX_PER_MINUTE =
            defineInt("znode.container.maxPerMinute", 10_000, 1, UNBOUNDED);

    /** The age at which a container that never had a child is deleted; 0 means never. */
    public static final Setting<Long> CONTAINER_MAX_NEVER_USED_INTERVAL_MS = define(
            "znode.container.maxNeverUsedIntervalMs", 0L, text -> ValueParsers.parseLong(text, 0, Long.MAX_VALUE));

    // Access control.

    /** Whether ACL checks are skipped. */
    public static final Setting<Boolean> SKIP_ACL =
            define("skipACL", false, text -> ValueParsers.parseSafetySwitch(text, false));

    /** Whether clients may use the {@code digest} scheme. */
    public static final Setting<Boolean> DIGEST_ENABLED = defineBoolean("DigestAuthenticationProvider.enabled", true);

    /** The {@link java.security.MessageDigest} algorithm of the {@code digest} scheme. */
    public static final Setting<String> DIGEST_ALG =
            define("DigestAuthenticationProvider.digestAlg", "SHA1", ValueParsers::parseDigestAlgorithm);

    /** The {@code user:hash} that passes every ACL check. */
    public static final Setting<Optional<String>> SUPER_DIGEST =
            defineOptional("DigestAuthenticationProvider.superDigest", Kind.SECRET, ValueParsers::parseUserAndDigest);

    // TLS.

    /** The TLS client port; 0 selects a free port. */
    public static final Setting<Optional<Integer>> SECURE_CLIENT_PORT =
            defineOptional("secureClientPort", Kind.PLAIN, HostPortParser::parsePort);

    /** The host to which the secure port is bound. */
    public static final Setting<Optional<String>> SECURE_CLIENT_PORT_ADDRESS =
            defineOptional("secureClientPortAddress", Kind.PLAIN, HostPortParser::parseHost);

    /** Whether the plaintext client port also accepts TLS. */
    public static final Setting<Boolean> CLIENT_PORT_UNIFICATION = defineBoolean("client.portUnification", false);

    /** The key store, trust store and options for client TLS. */
    public static final TlsSettings CLIENT_TLS = new TlsSettings("ssl.", "client.certReload");

    /** Whether a client certificate is required, requested or not requested. */
    public static final Setting<ClientCertificates> CLIENT_AUTH =
            define("ssl.clientAuth", ClientCertificates.NEED, ValueParsers::parseClientCertificates);

    /** Whether a client's certificate must match its IP address. */
    public static final Setting<Boolean> CLIENT_HOSTNAME_VERIFICATION =
            defineBoolean("ssl.clientHostnameVerification", false);

    /** Whether members use mutual TLS with each other. */
    public static final Setting<Boolean> SSL_QUORUM = defineBoolean("sslQuorum", false);

    /** The key store, trust store and options for peer TLS. */
    public static final TlsSettings PEER_TLS = new TlsSettings("ssl.quorum.", "sslQuorumReloadCertFiles");

    // Authentication of peers.

    /** The shared secret that members authenticate each other with. */
    public static final Setting<Optional<String>> PEER_SECRET =
            defineOptional("coord.peerSecret", Kind.SECRET, ValueParsers::requireNonEmpty);

    /** A file that contains the shared secret. */
    public static final Setting<Optional<Path>> PEER_SECRET_FILE =
            defineOptional("coord.peerSecretFile", Kind.PATH, ValueParsers::parsePath);

    /** ZooKeeper's switch for peer authentication. If true, a shared secret or peer TLS must be configured. */
    public static final Setting<Boolean> QUORUM_SASL = defineBoolean("quorum.auth.enableSasl", false);

    /** Has the same effect as {@link #QUORUM_SASL}. */
    public static final Setting<Boolean> QUORUM_SASL_LEARNER = defineBoolean("quorum.auth.learnerRequireSasl", false);

    /** Has the same effect as {@link #QUORUM_SASL}. */
    public static final Setting<Boolean> QUORUM_SASL_SERVER = defineBoolean("quorum.auth.serverRequireSasl", false);

    // Authentication of clients. SecurityConfig has the resolved values.

    /** The configured authentication providers. */
    public static final Setting<List<AuthProvider>> AUTH_PROVIDERS =
            defineMultiValued("authProvider", AuthProvider::parse);

    /** Whether only clients with a SASL identity are served. */
    public static final Setting<Boolean> REQUIRE_SASL = defineBoolean("sessionRequireClientSASLAuth", false);

    /** Whether only clients with an identity of {@link #ENFORCE_AUTH_SCHEMES} are served. */
    public static final Setting<Boolean> ENFORCE_AUTH = defineBoolean("enforce.auth.enabled", false);

    /** The schemes that satisfy {@link #ENFORCE_AUTH}. A client needs an identity of at least one. */
    public static final Setting<List<String>> ENFORCE_AUTH_SCHEMES =
            define("enforce.auth.schemes", List.of(), ValueParsers::parseCommaList);

    /** The certificate subject that passes every ACL check; empty for none. */
    public static final Setting<String> X509_SUPER_USER =
            define("X509AuthenticationProvider.superUser", "", text -> text);

    /** The JAAS file. */
    public static final Setting<Optional<Path>> JAAS_FILE =
            defineOptional("java.security.auth.login.config", Kind.PATH, ValueParsers::parseJaasPath);

    /** The section of the JAAS file that applies to this server. */
    public static final Setting<String> JAAS_SECTION =
            define("sasl.serverconfig", "Server", ValueParsers::requireNonEmpty);

    /** Whether DIGEST-MD5 is disabled. */
    public static final Setting<Boolean> FIPS_MODE = defineBoolean("fips-mode", true);

    /** The SASL names that pass every ACL check. */
    public static final Setting<List<String>> SASL_SUPER_USERS =
            defineMultiValued("superUser", text -> text.isEmpty() ? List.of() : List.of(text));

    /** The password of the DIGEST-MD5 user {@code super}. */
    public static final Setting<Optional<String>> SASL_SUPER_PASSWORD =
            defineOptional("SASLAuthenticationProvider.superPassword", Kind.SECRET, ValueParsers::requireNonEmpty);

    /** Whether a client may continue after its SASL authentication fails. */
    public static final Setting<Boolean> ALLOW_SASL_FAILED_CLIENTS = defineBoolean("allowSaslFailedClients", false);

    /** The rules that map Kerberos principals to short names. */
    public static final Setting<String> AUTH_TO_LOCAL = define("security.auth_to_local", "DEFAULT", text -> text);

    /** Whether the host is removed from a Kerberos client's principal. */
    public static final Setting<Boolean> REMOVE_HOST_FROM_PRINCIPAL =
            defineBoolean("kerberos.removeHostFromPrincipal", false);

    /** Whether the realm is removed from a Kerberos client's principal. */
    public static final Setting<Boolean> REMOVE_REALM_FROM_PRINCIPAL =
            defineBoolean("kerberos.removeRealmFromPrincipal", false);

    /** The ensemble names that a client may specify; an empty list accepts any name. */
    public static final Setting<List<String>> ENSEMBLE_NAMES =
            define("ensembleAuthName", List.of(), ValueParsers::parseCommaList);

    /** Whether every write is logged with the identity of its client. */
    public static final Setting<Boolean> AUDIT_ENABLED = defineBoolean("audit.enable", false);

    // The admin server.

    /** Whether the admin server is enabled. The command line defaults it to true. */
    public static final Setting<Boolean> ADMIN_ENABLE_SERVER = defineBoolean("admin.enableServer", false);

    /** The host to which the admin port is bound. */
    public static final Setting<String> ADMIN_SERVER_ADDRESS =
            define("admin.serverAddress", HostPortParser.LOOPBACK, HostPortParser::parseHost);

    /** The admin port; 0 selects a free port. If unset, 8080 is used if it is free. */
    public static final Setting<Optional<Integer>> ADMIN_SERVER_PORT =
            defineOptional("admin.serverPort", Kind.PLAIN, HostPortParser::parsePort);

    /** The URL path prefix of the admin commands. */
    public static final Setting<String> ADMIN_COMMAND_URL =
            define("admin.commandURL", "/commands", ValueParsers::parseUrlPath);

    /** The time without a write to an admin connection after which it is closed. */
    public static final Setting<Integer> ADMIN_IDLE_TIMEOUT = defineInt("admin.idleTimeout", 30_000, 1, UNBOUNDED);

    /** Whether a caller with the admin token may download a backup over HTTP. */
    public static final Setting<Boolean> ADMIN_SNAPSHOT_ENABLED = defineBoolean("admin.snapshot.enabled", true);

    /** The bearer token for backups and mutating commands over HTTP. */
    public static final Setting<Optional<String>> ADMIN_TOKEN =
            defineOptional("coord.admin.token", Kind.SECRET, ValueParsers::parseToken);

    /** Additional Host header values that the admin server accepts. */
    public static final Setting<List<String>> ADMIN_ALLOWED_HOSTS =
            define("coord.admin.allowedHosts", List.of(), ValueParsers::parseCommaList);

    /** Whether ZooKeeper's Prometheus provider is configured, which opens the metrics port as in ZooKeeper. */
    public static final Setting<Boolean> PROMETHEUS_PROVIDER =
            define("metricsProvider.className", false, ValueParsers::isPrometheusProvider);

    /** The host to which the metrics port is bound. */
    public static final Setting<Optional<String>> METRICS_HTTP_HOST =
            defineOptional("metricsProvider.httpHost", Kind.PLAIN, HostPortParser::parseHost);

    /** A port that serves only the metrics and the health probes. */
    public static final Setting<Optional<Integer>> METRICS_HTTP_PORT =
            defineOptional("metricsProvider.httpPort", Kind.PLAIN, text -> HostPortParser.parsePort(text, 1));

    // Limits.

    /** The maximum request size, in bytes. */
    public static final Setting<Integer> JUTE_MAXBUFFER = defineFrameSize("jute.maxbuffer", 0xfffff, GIB);

    /** The maximum reply size, in bytes. If unset, it is raised to fit the largest node. */
    public static final Setting<Integer> MAX_REPLY_BYTES = defineFrameSize("coord.maxReplyBytes", 64 * MIB, GIB + MIB);

    /** The maximum number of bytes queued for one connection. If unset, it is raised to fit the largest reply. */
    public static final Setting<Long> MAX_QUEUED_BYTES_PER_CONNECTION =
            defineByteSize("coord.maxQueuedBytesPerConnection", 96L * MIB, KIB);

    /** The maximum number of bytes queued for all connections together. */
    public static final Setting<Long> MAX_QUEUED_BYTES =
            defineByteSize("coord.maxQueuedBytes", Math.min(HEAP_BYTES / 4, GIB), KIB);

    /** The size of the state that this member can hold. The smallest value among the voters limits the ensemble. */
    public static final Setting<Long> MAX_STATE_BYTES = defineByteSize("coord.maxStateBytes", HEAP_BYTES / 5 * 2, KIB);

    /** The maximum number of watches per connection. */
    public static final Setting<Integer> MAX_WATCHES_PER_CONNECTION =
            defineInt("coord.maxWatchesPerConnection", 2_000_000, 1, UNBOUNDED);

    /** The maximum number of watches per member. */
    public static final Setting<Integer> MAX_WATCHES = defineInt("coord.maxWatches", 10_000_000, 1, UNBOUNDED);

    /** The maximum memory for watches per member, in bytes. One connection may use half of it. */
    public static final Setting<Long> MAX_WATCH_BYTES = defineByteSize("coord.maxWatchBytes", HEAP_BYTES / 4, KIB);

    /** The maximum number of identities per connection. */
    public static final Setting<Integer> MAX_IDENTITIES = defineInt("coord.maxIdentities", 64, 1, 65_535);

    private Settings() {}

    /** Returns every setting, in the order of definition. */
    public static List<Setting<?>> getAll() {
        return List.copyOf(REGISTRY);
    }

    /** Returns the setting that {@code key} configures. */
    public static Optional<Setting<?>> findByKey(String key) {
        for (Setting<?> setting : REGISTRY) {
            if (setting.matchesKey(key)) {
                return Optional.of(setting);
            }
        }
        return Optional.empty();
    }

    /** Returns {@code count}, reduced if necessary so that the heap has {@code heapBytesPerItem} for each item. */
    private static int capByHeap(int count, int heapBytesPerItem) {
        return (int) Math.min(count, HEAP_BYTES / heapBytesPerItem);
    }

    static Setting<Boolean> defineBoolean(String key, boolean defaultValue) {
        return define(key, defaultValue, ValueParsers::parseBoolean);
    }

    private static Setting<Integer> defineInt(String key, int defaultValue, int min, int max) {
        return define(key, defaultValue, text -> (int) ValueParsers.parseLong(text, min, max));
    }

    private static Setting<Integer> defineFrameSize(String key, int defaultValue, int max) {
        return define(key, defaultValue, text -> (int) ValueParsers.parseByteSize(text, KIB, max));
    }

    private static Setting<Long> defineByteSize(String key, long defaultValue, long min) {
        return define(key, defaultValue, text -> ValueParsers.parseByteSize(text, min, Long.MAX_VALUE));
    }

    static <T> Setting<Optional<T>> defineOptional(String key, Kind kind, Function<String, T> parser) {
        return registerSetting(new Setting<>(key, Optional.empty(), text -> Optional.of(parser.apply(text)), kind));
    }

    static <T> Setting<T> define(String key, T defaultValue, Function<String, T> parser) {
        return registerSetting(new Setting<>(key, defaultValue, parser, Kind.PLAIN));
    }

    private static <T> Setting<List<T>> defineMultiValued(String key, Function<String, List<T>> parser) {
        return registerSetting(new Setting<>(key, List.of(), parser, Kind.MULTI_VALUED));
    }

    private static <T> Setting<T> registerSetting(Setting<T> setting) {
        REGISTRY.add(setting);
        return setting;
    }
}
