package io.coord.cli;

import io.coord.server.internal.config.ConfigEntry;
import io.coord.server.internal.config.HostPortParser;
import io.coord.server.internal.config.ServerConfigBuilder;
import io.coord.server.internal.config.Setting;
import io.coord.server.internal.config.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The command-line arguments that configure one member, and their precedence over environment variables and {@code -D}
 * flags.
 */
final class ConfigSources {
    static final int DEFAULT_CLIENT_PORT = 2181;

    /** The whitelist of a server without a configuration file. It omits the commands whose cost grows with the data. */
    static final String LOOPBACK_FOUR_LETTER_COMMANDS = "conf,isro,mntr,ruok,srvr,stat";

    private static final String DEFAULT_DATA_DIR = "data/standalone";

    @Parameters(arity = "0..1", paramLabel = "zoo.cfg", description = "A ZooKeeper configuration file.")
    private @Nullable String file;

    @Option(names = "--port", paramLabel = "PORT", description = "The client port; 0 selects a free port.")
    private @Nullable String port;

    @Option(
            names = "--data-dir",
            paramLabel = "DIR",
            description = "The data directory (default without a configuration file: " + DEFAULT_DATA_DIR + ").")
    private @Nullable String dataDir;

    @Option(
            names = "--data-log-dir",
            paramLabel = "DIR",
            description = "The log directory (default: the data directory).")
    private @Nullable String dataLogDir;

    /** Sets the configuration file when picocli is bypassed. */
    void setFile(String name) {
        file = name;
    }

    ServerConfigBuilder createConfigBuilder(ProcessConfigSource processConfig) {
        Optional<Path> configFile = Optional.ofNullable(file)
                .map(name -> new ConfigEntry("the configuration file", name, "").toPath())
                .or(processConfig::findConfigFile);
        List<ConfigEntry> variableEntries = processConfig.readEnvironmentVariables();
        ServerConfigBuilder builder = new ServerConfigBuilder();
        builder.set(Settings.ADMIN_ENABLE_SERVER.getKey(), "true");
        if (configFile.isEmpty()) {
            builder.set(Settings.DATA_DIR.getKey(), DEFAULT_DATA_DIR);
            if (variableEntries.stream().noneMatch(entry -> entry.key().startsWith("server."))) {
                builder.clientAddress(HostPortParser.formatHostPort(HostPortParser.LOOPBACK, DEFAULT_CLIENT_PORT));
                builder.set(Settings.FOUR_LETTER_COMMAND_WHITELIST.getKey(), LOOPBACK_FOUR_LETTER_COMMANDS);
                if (Stream.concat(variableEntries.stream(), processConfig.readSystemProperties().stream())
                        .anyMatch(entry -> entry.key().equals(Settings.SECURE_CLIENT_PORT.getKey()))) {
                    builder.set(Settings.SECURE_CLIENT_PORT_ADDRESS.getKey(), HostPortParser.LOOPBACK);
                }
            }
        }
        builder.addEntries(variableEntries).addEntries(processConfig.readSystemProperties());
        configFile.ifPresent(builder::addFile);
        addOption(builder, Settings.CLIENT_PORT, port, "--port");
        addOption(builder, Settings.DATA_DIR, dataDir, "--data-dir");
        addOption(builder, Settings.DATA_LOG_DIR, dataLogDir, "--data-log-dir");
        return builder;
    }

    private static void addOption(
            ServerConfigBuilder builder, Setting<?> setting, @Nullable String value, String optionName) {
        if (value != null) {
            builder.addEntries(List.of(new ConfigEntry(setting.getKey(), value, optionName)));
        }
    }
}
