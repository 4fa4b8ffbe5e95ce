package io.coord.server.internal.admin;

import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The JVM and host properties that {@code envi} reports. Only keys that cannot contain a secret are included. */
final class EnvironmentInfo {
    private static final List<String> PROPERTY_KEYS = List.of(
            "java.version",
            "java.vendor",
            "java.home",
            "java.class.path",
            "java.library.path",
            "java.io.tmpdir",
            "java.compiler",
            "os.name",
            "os.arch",
            "os.version",
            "user.name",
            "user.home",
            "user.dir");

    private EnvironmentInfo() {}

    /** Collects the properties. May block on a DNS lookup. */
    static Map<String, String> collectProperties() {
        Map<String, String> properties = new LinkedHashMap<>();
        properties.put("zookeeper.version", ServerStatusReport.getVersion());
        properties.put("host.name", getHostName());
        Map<String, String> systemProperties =
                ManagementFactory.getRuntimeMXBean().getSystemProperties();
        PROPERTY_KEYS.forEach(key -> properties.put(key, systemProperties.getOrDefault(key, "<NA>")));
        Runtime runtime = Runtime.getRuntime();
        properties.put("os.memory.free", (runtime.freeMemory() >> 20) + "MB");
        properties.put("os.memory.max", (runtime.maxMemory() >> 20) + "MB");
        properties.put("os.memory.total", (runtime.totalMemory() >> 20) + "MB");
        return properties;
    }

    private static String getHostName() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return "<NA>";
        }
    }
}
