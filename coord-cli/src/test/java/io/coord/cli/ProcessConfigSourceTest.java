package io.coord.cli;

import static java.net.InetSocketAddress.createUnresolved;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.internal.config.ConfigEntry;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.ServerConfigBuilder;
import io.coord.server.internal.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProcessConfigSourceTest {
    private static final String SERVERS =
            "server.1=zoo1:2888:3888;2181 server.2=0.0.0.0:2888:3888;2181\n server.3=zoo3:2888:3888;2181 ";

    @TempDir
    Path directory;

    @Test
    void readsOnlyServerSystemProperties() {
        Properties properties = new Properties();
        for (String name : new String[] {
            "zookeeper.skipACL", "jute.maxbuffer", "znode.container.maxPerMinute", "coord.ioThreads", "tickTime"
        }) {
            properties.setProperty(name, "1");
        }
        assertThat(new ProcessConfigSource(properties, Map.of()).readSystemProperties())
                .extracting(ConfigEntry::key)
                .containsExactly("coord.ioThreads", "jute.maxbuffer", "znode.container.maxPerMinute", "skipACL");
    }

    @Test
    void configuresMemberFromContainerImageVariables() {
        ServerConfig config = createBuilder(Map.of(
                        "ZOO_MY_ID", "2",
                        "ZOO_SERVERS", SERVERS,
                        "ZOO_TICK_TIME", "2000",
                        "ZOO_INIT_LIMIT", "5",
                        "ZOO_LOG_DIR", "/logs",
                        "ZOO_DATA_LOG_DIR", "",
                        "ZOO_4LW_COMMANDS_WHITELIST", "ruok, mntr",
                        "ZOO_CFG_EXTRA", "maxCnxns=7 enforceQuota=true",
                        "PATH", "/bin"))
                .build();

        assertThat(config.getId()).isEqualTo(2);
        assertThat(config.getMembers().getAddresses()).hasSize(3);
        assertThat(config.getClientAddress()).contains(createUnresolved("0.0.0.0", 2181));
        assertThat(config.get(Settings.TICK_TIME)).isEqualTo(2000);
        assertThat(config.get(Settings.MAX_CNXNS)).isEqualTo(7);
        assertThat(config.get(Settings.FOUR_LETTER_COMMAND_WHITELIST)).containsExactly("mntr", "ruok", "srvr");
        assertThat(config.getWarnings()).isEmpty();
    }

    @Test
    void memberListInFileReplacesMemberListFromVariables() throws IOException {
        Path file = Files.writeString(directory.resolve("zoo.cfg"), "server.1=a:1:2\n");
        ServerConfig config =
                createBuilder(Map.of("ZOO_SERVERS", SERVERS)).addFile(file).build();
        assertThat(config.isStandalone()).isTrue();
        assertThat(config.getWarnings()).containsExactly("a later member list replaces server.1, server.2, server.3");
    }

    @Test
    void reportsNameOfInvalidOrUnknownVariable() {
        assertThatThrownBy(() -> createBuilder(Map.of("ZOO_MY_ID", "zk-1")).build())
                .hasMessageStartingWith("ZOO_MY_ID: ");
        assertThatThrownBy(() -> createBuilder(Map.of("ZOO_SERVERS", "a:2888:3888")))
                .hasMessageStartingWith("ZOO_SERVERS must");
        assertThat(createBuilder(Map.of("ZOO_COLOUR", "red")).build().getWarnings())
                .containsExactly("these keys have no effect: ZOO_COLOUR (unknown)");
    }

    @Test
    void findsConfigFileInZooConfDir() throws IOException {
        ProcessConfigSource processConfig =
                new ProcessConfigSource(new Properties(), Map.of("ZOO_CONF_DIR", directory.toString()));
        assertThat(processConfig.findConfigFile()).isEmpty();
        Path file = Files.createFile(directory.resolve("zoo.cfg"));
        assertThat(processConfig.findConfigFile()).contains(file);
    }

    private ServerConfigBuilder createBuilder(Map<String, String> variables) {
        return new ServerConfigBuilder()
                .set("dataDir", directory.toString())
                .addEntries(new ProcessConfigSource(new Properties(), variables).readEnvironmentVariables());
    }
}
