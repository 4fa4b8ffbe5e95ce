package io.coord.cli;

import io.coord.server.CoordException;
import io.coord.server.internal.config.ConfigEntry;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.config.SystemPropertyParser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;

/**
 * Reads settings from the process's {@code -D} flags and from the environment variables of ZooKeeper's container image.
 */
final class ProcessConfigSource {

    private static final Map<String, String> KEYS_BY_VARIABLE = Map.ofEntries(
            Map.entry("ZOO_MY_ID", Settings.MY_ID.getKey()),
            Map.entry("ZOO_DATA_DIR", Settings.DATA_DIR.getKey()),
            Map.entry("ZOO_DATA_LOG_DIR", Settings.DATA_LOG_DIR.getKey()),
            Map.entry("ZOO_TICK_TIME", Settings.TICK_TIME.getKey()),
            Map.entry("ZOO_MAX_CLIENT_CNXNS", Settings.MAX_CLIENT_CNXNS.getKey()),
            Map.entry("ZOO_STANDALONE_ENABLED", Settings.STANDALONE_ENABLED.getKey()),
            Map.entry("ZOO_4LW_COMMANDS_WHITELIST", Settings.FOUR_LETTER_COMMAND_WHITELIST.getKey()),
            Map.entry("ZOO_AUTOPURGE_SNAPRETAINCOUNT", Settings.AUTOPURGE_SNAP_RETAIN_COUNT.getKey()),
            Map.entry("ZOO_AUTOPURGE_PURGEINTERVAL", "autopurge.purgeInterval"),
            Map.entry("ZOO_INIT_LIMIT", "initLimit"),
            Map.entry("ZOO_SYNC_LIMIT", "syncLimit"),
            Map.entry("ZOO_ADMINSERVER_ENABLED", "admin.enableServer"),
            Map.entry("ZOO_LOG_DIR", "log.dir"),
            Map.entry("ZOO_LOG4J_PROP", "root.logger"));

    /** Variables that contain whitespace-separated {@code key=value} pairs. */
    private static final Set<String> LIST_VARIABLES = Set.of("ZOO_SERVERS", "ZOO_CFG_EXTRA");

    private static final String CONF_DIR_VARIABLE = "ZOO_CONF_DIR";

    private final Properties properties;
    private final Map<String, String> variables;

    ProcessConfigSource(Properties properties, Map<String, String> variables) {
        this.properties = properties;
        this.variables = variables;
    }

    static ProcessConfigSource ofCurrentProcess() {
        return new ProcessConfigSource(System.getProperties(), System.getenv());
    }

    List<ConfigEntry> readSystemProperties() {
        return SystemPropertyParser.parseEntries(properties);
    }

    /**
     * Returns the {@code ZOO_*} settings. An empty variable counts as unset. An unknown variable keeps its name as the
     * key, which causes a warning.
     */
    List<ConfigEntry> readEnvironmentVariables() {
        List<ConfigEntry> entries = new ArrayList<>();
        List<ConfigEntry> listEntries = new ArrayList<>();
        new TreeMap<>(variables).forEach((name, value) -> {
            if (!name.startsWith("ZOO_") || name.equals(CONF_DIR_VARIABLE) || value.isBlank()) {
                return;
            }
            if (LIST_VARIABLES.contains(name)) {
                listEntries.addAll(parseKeyValuePairs(name, value));
            } else {
                entries.add(new ConfigEntry(KEYS_BY_VARIABLE.getOrDefault(name, name), value.strip(), name));
            }
        });
        entries.addAll(listEntries);
        return entries;
    }

    /** Returns the zoo.cfg in {@code ZOO_CONF_DIR}, where the container image expects it, if the file exists. */
    Optional<Path> findConfigFile() {
        return Optional.ofNullable(variables.get(CONF_DIR_VARIABLE))
                .filter(directory -> !directory.isBlank())
                .map(directory -> new ConfigEntry(CONF_DIR_VARIABLE, directory, "")
                        .toPath()
                        .resolve("zoo.cfg"))
                .filter(Files::exists);
    }

    private static List<ConfigEntry> parseKeyValuePairs(String variable, String value) {
        List<ConfigEntry> entries = new ArrayList<>();
        for (String pair : value.strip().split("\\s+", -1)) {
            int equalsIndex = pair.indexOf('=');
            if (equalsIndex < 1) {
                throw new CoordException(variable + " must contain space-separated key=value pairs, such as"
                        + " server.1=a:2888:3888;2181, but item " + (entries.size() + 1) + " is malformed");
            }
            entries.add(new ConfigEntry(pair.substring(0, equalsIndex), pair.substring(equalsIndex + 1), variable));
        }
        return entries;
    }
}
