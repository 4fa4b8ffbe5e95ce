package io.coord.server.internal.config;

import io.coord.server.CoordException;
import io.coord.server.internal.text.TextEscaper;
import io.coord.zab.internal.storage.StorageConfig;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.StringJoiner;

/** The validated configuration of one member. Immutable. */
public final class ServerConfig {
    /** coord's own four-letter command. It is always allowed, like {@code srvr}, whose fixed format it supplements. */
    public static final String SIZE_COMMAND = "size";

    private static final int STANDALONE_ID = 1;
    /** The bytes reserved in a reply for the header and the Stat that accompany a node's data. */
    private static final int REPLY_OVERHEAD_BYTES = 1024;

    private final Map<Setting<?>, Object> values;
    private final Path dataDir;
    private final int id;
    private final MemberList members;
    private final MemberList bootstrapMembers;
    private final Optional<InetSocketAddress> clientAddress;
    private final SecurityConfig security;
    private final List<String> warnings;

    ServerConfig(ParsedConfig parsedConfig, AuthPlugins plugins, List<String> earlierWarnings) {
        values = new HashMap<>(parsedConfig.getValues());
        warnings = new ArrayList<>(earlierWarnings);
        parsedConfig.getIgnoredKeysWarning().ifPresent(warnings::add);
        get(Settings.DYNAMIC_CONFIG_FILE).ifPresent(parsedConfig::addDynamicFile);
        dataDir = get(Settings.DATA_DIR).orElseThrow(() -> createMissingDataDirException(parsedConfig));
        MemberList configuredMembers = parsedConfig.getMembers();
        if (isJoining()) {
            applyJoinSettings(configuredMembers);
        }
        members = configuredMembers.size() == 1 && get(Settings.STANDALONE_ENABLED)
                ? MemberList.EMPTY
                : configuredMembers;
        id = resolveId(configuredMembers);
        clientAddress = resolveClientAddress(parsedConfig);
        warnIfPeerTypeDiffers(parsedConfig);
        validateMembers(configuredMembers);
        validateSessionTimeouts();
        resolveSizeLimits();
        validateAccessSettings();
        security = new SecurityConfig(this, plugins, parsedConfig.getDefaultHost(Settings.SECURE_CLIENT_PORT.getKey()));
        security.validate(warnings::add);
        // A membership needs a voter. A joining observer starts only with a logged membership or that of a seed.
        bootstrapMembers =
                isJoining() ? members.withMember(id, false, members.findAddress(id)) : getAdvertisedMembers();
    }

    private ServerConfig(ServerConfig original, MemberList bootstrapMembers) {
        values = original.values;
        warnings = original.warnings;
        dataDir = original.dataDir;
        id = original.id;
        members = original.members;
        clientAddress = original.clientAddress;
        security = original.security;
        this.bootstrapMembers = bootstrapMembers;
    }

    /**
     * Builds a configuration from zoo.cfg keys, with {@code myid} as an additional key. A port without a host implies
     * loopback.
     *
     * @throws CoordException if a setting is invalid or conflicts with another
     */
    public static ServerConfig from(Properties properties) {
        return new ServerConfigBuilder().addProperties(properties).build();
    }

    /** Returns the configured value of {@code setting}, or its default. */
    @SuppressWarnings("unchecked") // Each value was produced by its own setting's parser.
    public <T> T get(Setting<T> setting) {
        return (T) values.getOrDefault(setting, setting.getDefaultValue());
    }

    /** Returns this member's id. The default for a standalone server is 1. */
    public int getId() {
        return id;
    }

    /** Returns all configured members, including this one, each with its address; empty for a standalone server. */
    public MemberList getMembers() {
        return members;
    }

    /**
     * Returns the members that this server proposes for the log and reports to the leader. Wildcard addresses are
     * unknown in it, and a standalone server is the only voter.
     */
    public MemberList getAdvertisedMembers() {
        return isStandalone() ? members.withMember(id, false, Optional.empty()) : members.withoutWildcardAddresses();
    }

    /** Returns the members that this server assumes until its log has a membership. */
    public MemberList getBootstrapMembers() {
        return bootstrapMembers;
    }

    /** Returns a copy whose bootstrap members are those that a seed has reported. */
    public ServerConfig withBootstrapMembers(MemberList seedMembers) {
        return new ServerConfig(this, seedMembers);
    }

    /** Returns whether this member finds the others through seeds, instead of listing them. */
    public boolean isJoining() {
        return !get(Settings.JOIN).isEmpty();
    }

    /** Returns whether the configuration names another member or a seed. */
    public boolean hasPeers() {
        return members.size() > 1 || isJoining();
    }

    /** Returns whether this is a standalone server, which has no peer port. */
    public boolean isStandalone() {
        return members.isEmpty();
    }

    /** Returns the <em>unresolved</em> listen address for clients, if one is configured. Port 0 selects a free port. */
    public Optional<InetSocketAddress> getClientAddress() {
        return clientAddress;
    }

    /** Returns the resolved TLS and authentication settings. */
    public SecurityConfig getSecurity() {
        return security;
    }

    /** Returns the absolute directory for snapshots. It may not exist yet. */
    public Path getDataDir() {
        return dataDir;
    }

    /** Returns the absolute directory for the log, which defaults to {@link #getDataDir}. */
    public Path getDataLogDir() {
        return get(Settings.DATA_LOG_DIR).orElse(dataDir);
    }

    /** Returns the storage settings, for the server and for the tools that read its files. */
    public StorageConfig toStorageConfig() {
        return StorageConfig.of(dataDir)
                .withDataLogDir(getDataLogDir())
                .withPeers(hasPeers())
                .withFsync(get(Settings.FORCE_SYNC))
                .withRetainedSnapshots(get(Settings.AUTOPURGE_SNAP_RETAIN_COUNT))
                .withSlowSyncThreshold(Duration.ofMillis(get(Settings.FSYNC_WARNING_THRESHOLD_MS)));
    }

    /** Returns the minimum negotiated session timeout. */
    public int getMinSessionTimeoutMillis() {
        return resolveTimeoutMillis(Settings.MIN_SESSION_TIMEOUT, 2);
    }

    /** Returns the maximum negotiated session timeout. */
    public int getMaxSessionTimeoutMillis() {
        return resolveTimeoutMillis(Settings.MAX_SESSION_TIMEOUT, 20);
    }

    /** Returns whether {@code command} is one of ZooKeeper's four-letter commands. */
    public static boolean isFourLetterCommand(String command) {
        return ValueParsers.FOUR_LETTER_COMMANDS.contains(command) || command.equals(SIZE_COMMAND);
    }

    /**
     * Returns whether {@code command} is whitelisted. Read-only mode also allows {@code isro}, which read-only clients
     * depend on.
     */
    public boolean isFourLetterCommandAllowed(String command) {
        return get(Settings.FOUR_LETTER_COMMAND_WHITELIST).contains(command)
                || command.equals(SIZE_COMMAND)
                || (command.equals("isro") && get(Settings.READ_ONLY_MODE_ENABLED));
    }

    /** Returns the warnings to log at startup, one line each. */
    public List<String> getWarnings() {
        return List.copyOf(warnings);
    }

    /** Returns the members and the configured settings, with secrets hidden. */
    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", "ServerConfig[", "]").add("id=" + id);
        members.getAddresses().forEach(member -> text.add(member.toConfigLine()));
        for (Setting<?> setting : Settings.getAll()) {
            Object value = values.get(setting);
            if (value != null) {
                Object displayValue = value instanceof Optional<?> optional ? optional.orElseThrow() : value;
                text.add(setting.getKey() + "=" + (setting.isSecret() ? "(hidden)" : displayValue));
            }
        }
        return TextEscaper.escapeNonPrintable(text.toString());
    }

    private void applyJoinSettings(MemberList configuredMembers) {
        values.putIfAbsent(Settings.RECONFIG_ENABLED, true);
        values.putIfAbsent(Settings.STANDALONE_ENABLED, false);
        if (!get(Settings.RECONFIG_ENABLED) || get(Settings.STANDALONE_ENABLED)) {
            throw new CoordException(Settings.JOIN
                    + " requires reconfigEnabled=true and standaloneEnabled=false, which are then the defaults");
        }
        if (configuredMembers.size() != 1) {
            throw new CoordException(
                    Settings.JOIN + " requires one server.N line, with this member's own address, but there are "
                            + configuredMembers.size());
        }
        if (HostPortParser.isWildcard(
                configuredMembers.getAddresses().getFirst().peerHost())) {
            throw new CoordException(Settings.JOIN
                    + " requires a host at which the others reach this member, not a wildcard; to listen on all interfaces, set "
                    + Settings.QUORUM_LISTEN_ON_ALL_IPS + "=true");
        }
    }

    private int resolveTimeoutMillis(Setting<Integer> setting, int defaultTicks) {
        int millis = get(setting);
        return millis > 0 ? millis : defaultTicks * get(Settings.TICK_TIME);
    }

    private static CoordException createMissingDataDirException(ParsedConfig parsedConfig) {
        return new CoordException("dataDir is not set"
                + parsedConfig
                        .getIgnoredKeysWarning()
                        .map(warning -> "; " + warning)
                        .orElse(""));
    }

    private int resolveId(MemberList configuredMembers) {
        Optional<Integer> configuredId = get(Settings.MY_ID);
        Path myIdFile = dataDir.resolve("myid");
        if (Files.exists(myIdFile)) {
            int storedId = ConfigFileParser.readMyId(myIdFile);
            if (configuredId.orElse(storedId) != storedId) {
                throw new CoordException("the id is set to " + configuredId.orElseThrow() + ", but " + myIdFile
                        + " contains " + storedId + "; is this another member's directory?");
            }
            return storedId;
        }
        if (configuredId.isEmpty() && configuredMembers.size() > 1) {
            throw new CoordException("this member has no id: set myid, or write the id to " + myIdFile);
        }
        return configuredId.orElse(
                configuredMembers.getIds().stream().findFirst().orElse(STANDALONE_ID));
    }

    private Optional<InetSocketAddress> resolveClientAddress(ParsedConfig parsedConfig) {
        Optional<Integer> port = get(Settings.CLIENT_PORT);
        Optional<String> host = get(Settings.CLIENT_PORT_ADDRESS);
        String portKey = Settings.CLIENT_PORT.getKey();
        for (MemberAddress member : parsedConfig.getMembers().getAddresses()) {
            if ((member.id() == id || isStandalone()) && member.clientPort().isPresent()) {
                int memberClientPort = member.clientPort().getAsInt();
                portKey = MemberAddress.KEY_PREFIX + member.id();
                if (port.orElse(memberClientPort) != memberClientPort) {
                    throw new CoordException("clientPort is " + port.orElseThrow() + ", but " + portKey
                            + " has the client port " + memberClientPort);
                }
                port = Optional.of(memberClientPort);
                if (member.clientHost().isPresent()
                        && host.map(HostPortParser::isWildcard).orElse(true)) {
                    host = member.clientHost();
                }
            }
        }
        if (port.isEmpty() && host.isPresent()) {
            throw new CoordException("clientPortAddress is set, but clientPort is not");
        }
        String listenHost = host.orElse(parsedConfig.getDefaultHost(portKey));
        return port.map(portNumber -> InetSocketAddress.createUnresolved(listenHost, portNumber));
    }

    private void warnIfPeerTypeDiffers(ParsedConfig parsedConfig) {
        boolean observer = members.getObserverIds().contains(id);
        if (parsedConfig.getPeerTypeIsObserver().orElse(observer) != observer) {
            warnings.add("peerType has no effect: the line server." + id
                    + " determines the role, and makes this member " + (observer ? "an observer" : "a voter"));
        }
    }

    private void validateMembers(MemberList configuredMembers) {
        Optional<String> error =
                MemberListValidator.findError(configuredMembers, configuredMembers.isEmpty() || isJoining() ? 0 : 1);
        if (error.isPresent()) {
            throw new CoordException(error.get());
        }
        if (isStandalone()) {
            return;
        }
        MemberAddress self = members.findAddress(id)
                .orElseThrow(() ->
                        new CoordException("this member's id is " + id + ", but the members are " + members.getIds()));
        if (clientAddress.filter(client -> conflictsWithPeerPort(client, self)).isPresent()) {
            throw new CoordException("port " + self.peerPort() + " is both the client port and the peer port");
        }
        int voterCount = members.getVoterIds().size();
        if (voterCount % 2 == 0 && !isJoining()) {
            warnings.add(voterCount + " voting members tolerate no more failures than " + (voterCount - 1)
                    + "; use an odd number");
        }
        MemberListValidator.findClientAddressConflict(members, true).ifPresent(warnings::add);
        for (MemberAddress member : members.getAddresses()) {
            if (member.id() != id && HostPortParser.isWildcard(member.peerHost())) {
                warnings.add(MemberAddress.KEY_PREFIX + member.id() + " has the host " + member.peerHost()
                        + ", which reaches only this machine, and this member's id is " + id);
            }
        }
    }

    private static boolean conflictsWithPeerPort(InetSocketAddress client, MemberAddress self) {
        String host = client.getHostString();
        return client.getPort() == self.peerPort()
                && (host.equals(self.peerHost())
                        || HostPortParser.isWildcard(host)
                        || HostPortParser.isWildcard(self.peerHost()));
    }

    private void validateSessionTimeouts() {
        if (getMinSessionTimeoutMillis() > getMaxSessionTimeoutMillis()) {
            throw new CoordException("minSessionTimeout (" + getMinSessionTimeoutMillis()
                    + " ms) exceeds maxSessionTimeout (" + getMaxSessionTimeoutMillis()
                    + " ms); the defaults are 2 and 20 times tickTime");
        }
    }

    /**
     * Raises the default of each size limit to fit the previous one, so that any node that can be written can be read.
     */
    private void resolveSizeLimits() {
        int maxRequestBytes = get(Settings.JUTE_MAXBUFFER);
        values.putIfAbsent(
                Settings.MAX_REPLY_BYTES,
                Math.max(get(Settings.MAX_REPLY_BYTES), maxRequestBytes + REPLY_OVERHEAD_BYTES));
        long maxReplyBytes = get(Settings.MAX_REPLY_BYTES);
        long maxQueuedBytes =
                Math.max(get(Settings.MAX_QUEUED_BYTES_PER_CONNECTION), maxReplyBytes + maxReplyBytes / 2);
        values.putIfAbsent(Settings.MAX_QUEUED_BYTES_PER_CONNECTION, maxQueuedBytes);
        warnIfBelow(Settings.MAX_REPLY_BYTES, Settings.JUTE_MAXBUFFER);
        warnIfBelow(Settings.MAX_QUEUED_BYTES_PER_CONNECTION, Settings.JUTE_MAXBUFFER);
        warnIfBelow(Settings.MAX_QUEUED_BYTES, Settings.JUTE_MAXBUFFER);
    }

    private void warnIfBelow(Setting<? extends Number> limit, Setting<? extends Number> minimum) {
        if (get(limit).longValue() < get(minimum).longValue()) {
            warnings.add(limit + " (" + get(limit) + ") is below " + minimum + " (" + get(minimum)
                    + "), so the largest nodes may not be readable");
        }
    }

    private void validateAccessSettings() {
        for (String command : get(Settings.FOUR_LETTER_COMMAND_WHITELIST)) {
            if (!ValueParsers.FOUR_LETTER_COMMANDS.contains(command)) {
                warnings.add(Settings.FOUR_LETTER_COMMAND_WHITELIST + " contains the unknown command "
                        + TextEscaper.escapeNonPrintable(command));
            }
        }
        get(Settings.SUPER_DIGEST).ifPresent(digest -> {
            String algorithm = get(Settings.DIGEST_ALG);
            int base64Length = (ValueParsers.getDigestLength(algorithm) + 2) / 3 * 4;
            if (digest.length() - digest.indexOf(':') - 1 != base64Length) {
                warnings.add(Settings.SUPER_DIGEST + " does not contain a Base64 " + algorithm
                        + " digest, so no password matches it");
            }
        });
    }
}
