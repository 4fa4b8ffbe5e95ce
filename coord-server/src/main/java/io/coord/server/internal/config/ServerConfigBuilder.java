package io.coord.server.internal.config;

import io.coord.server.internal.text.TextEscaper;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Collects settings from code, properties and files. The last value for a key takes precedence. Every method throws
 * {@link io.coord.server.CoordException} for invalid input. Not thread-safe.
 */
public final class ServerConfigBuilder {
    private final Map<String, SourcedEntry> entriesByKey = new LinkedHashMap<>();
    private final List<String> warnings = new ArrayList<>();
    private AuthPlugins plugins = AuthPlugins.NONE;

    /** An entry, and the host that its source implies for a port without a host. */
    record SourcedEntry(ConfigEntry entry, String defaultHost) {}

    /** Creates an empty builder. */
    public ServerConfigBuilder() {}

    /** Sets a value from code. The value is validated immediately, and an unknown key is an error. */
    public ServerConfigBuilder set(String key, String value) {
        ConfigEntry entry = new ConfigEntry(key, value, "");
        new ParsedConfig().addEntryStrictly(entry);
        entriesByKey.put(key, new SourcedEntry(entry, HostPortParser.LOOPBACK));
        return this;
    }

    /** Sets the client port and its host from {@code host:port}, or from a port alone, which implies loopback. */
    public ServerConfigBuilder clientAddress(String address) {
        return setListenAddress("clientAddress", address, Settings.CLIENT_PORT_ADDRESS, Settings.CLIENT_PORT);
    }

    /** Sets the secure client port and its host, in the format of {@link #clientAddress}. */
    public ServerConfigBuilder secureClientAddress(String address) {
        return setListenAddress(
                "secureClientAddress", address, Settings.SECURE_CLIENT_PORT_ADDRESS, Settings.SECURE_CLIENT_PORT);
    }

    /** Replaces the authentication plugins with the result of {@code update}. */
    public ServerConfigBuilder updatePlugins(UnaryOperator<AuthPlugins> update) {
        plugins = update.apply(plugins);
        return this;
    }

    /** Adds zoo.cfg keys from code. A port without a host implies loopback, and an unknown key causes a warning. */
    public ServerConfigBuilder addProperties(Properties properties) {
        Map<String, Object> values = new LinkedHashMap<>();
        properties.stringPropertyNames().forEach(key -> values.put(key, properties.getProperty(key)));
        // stringPropertyNames() skips non-string values such as put("clientPort", 2181).
        properties.forEach((key, value) -> values.put(key.toString(), value));
        for (String key : new TreeSet<>(values.keySet())) {
            ConfigEntry entry = new ConfigEntry(
                    ConfigFileParser.trimWhitespace(key),
                    ConfigFileParser.trimWhitespace(String.valueOf(values.get(key))),
                    "");
            entriesByKey.put(entry.key(), new SourcedEntry(entry, HostPortParser.LOOPBACK));
        }
        return this;
    }

    /** Reads a zoo.cfg and adds its entries as {@link #addEntries} does. */
    public ServerConfigBuilder addFile(Path file) {
        return addEntries(ConfigFileParser.readEntries(file));
    }

    /**
     * Adds entries that an operator wrote for ZooKeeper. A port without a host implies all interfaces. An unknown key
     * causes a warning, and so does a value that overrides another of the operator's values. A member list replaces an
     * earlier one entirely.
     */
    public ServerConfigBuilder addEntries(List<ConfigEntry> entries) {
        if (entries.stream().anyMatch(entry -> isMemberListKey(entry.key()))) {
            clearMemberList();
        }
        for (ConfigEntry entry : entries) {
            SourcedEntry previous =
                    entriesByKey.put(entry.key(), new SourcedEntry(entry, HostPortParser.ALL_INTERFACES));
            if (previous != null
                    && !previous.entry().origin().isEmpty()
                    && !previous.entry().text().equals(entry.text())) {
                warnings.add(entry + " overrides " + previous.entry());
            }
        }
        return this;
    }

    /** Removes the settings that say where a member keeps its data and finds the others. */
    public ServerConfigBuilder clearMembersAndDirectories() {
        entriesByKey
                .keySet()
                .removeIf(key -> isMemberListKey(key)
                        || Stream.of(Settings.JOIN, Settings.DATA_DIR, Settings.DATA_LOG_DIR)
                                .anyMatch(setting -> setting.matchesKey(key)));
        return this;
    }

    /** Validates the combined settings, reading {@code myid} and the dynamic configuration file where they apply. */
    public ServerConfig build() {
        ParsedConfig parsedConfig = new ParsedConfig();
        entriesByKey.values().forEach(parsedConfig::addEntry);
        return new ServerConfig(parsedConfig, plugins, warnings);
    }

    private ServerConfigBuilder setListenAddress(
            String name, String address, Setting<?> hostSetting, Setting<?> portSetting) {
        HostPortParser.ListenAddress listenAddress =
                new ConfigEntry(name, address, "").parse(HostPortParser::parseListenAddress);
        set(hostSetting.getKey(), listenAddress.host().orElse(HostPortParser.LOOPBACK));
        return set(portSetting.getKey(), Integer.toString(listenAddress.port()));
    }

    private void clearMemberList() {
        List<String> keys = entriesByKey.keySet().stream()
                .filter(ServerConfigBuilder::isMemberListKey)
                .toList();
        if (!keys.isEmpty()) {
            warnings.add(TextEscaper.escapeNonPrintable("a later member list replaces " + String.join(", ", keys)));
            keys.forEach(entriesByKey::remove);
        }
    }

    private static boolean isMemberListKey(String key) {
        return key.startsWith(MemberAddress.KEY_PREFIX) || key.equals(Settings.DYNAMIC_CONFIG_FILE.getKey());
    }
}
