package io.coord.server.internal.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.TreeSet;

/** Finds the settings among {@code -D} flags, which ZooKeeper names mostly with the prefix {@code zookeeper.}. */
public final class SystemPropertyParser {
    private static final String ZOOKEEPER_PREFIX = "zookeeper.";
    private static final List<String> VERBATIM_KEY_PREFIXES = List.of(
            "coord.", "jute.maxbuffer", "znode.container.", "readonlymode.enabled", Settings.JAAS_FILE.getKey());

    private SystemPropertyParser() {}

    /** Returns an entry for each of {@code properties} that is named like a setting, whether or not that setting exists. */
    public static List<ConfigEntry> parseEntries(Properties properties) {
        List<ConfigEntry> entries = new ArrayList<>();
        for (String name : new TreeSet<>(properties.stringPropertyNames())) {
            boolean prefixed = name.startsWith(ZOOKEEPER_PREFIX);
            if (prefixed || VERBATIM_KEY_PREFIXES.stream().anyMatch(name::startsWith)) {
                String key = prefixed ? name.substring(ZOOKEEPER_PREFIX.length()) : name;
                entries.add(
                        new ConfigEntry(key, properties.getProperty(name, "").strip(), "-D" + name));
            }
        }
        return entries;
    }
}
