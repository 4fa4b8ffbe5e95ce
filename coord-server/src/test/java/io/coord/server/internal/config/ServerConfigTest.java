package io.coord.server.internal.config;

import static java.net.InetSocketAddress.createUnresolved;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import io.coord.server.CoordException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ServerConfigTest {
    private static final String TWO_PEERS = "server.2=b:2888:3888 server.3=c:2888:3888";
    private static final String THREE_MEMBERS = "server.1=a:2888:3888 " + TWO_PEERS;

    @TempDir
    Path directory;

    @Test
    void acceptsTypicalZooCfgWithMyIdFile() throws IOException {
        Files.writeString(directory.resolve("myid"), "2\n");
        ServerConfig config =
                loadConfig("tickTime=2000 initLimit=10 syncLimit=5 clientPort=2181 electionAlg=3 snapCount=10"
                        + " autopurge.purgeInterval=1 admin.enableServer=false peerType=participant " + THREE_MEMBERS);

        assertThat(config.getId()).isEqualTo(2);
        assertThat(config.getMembers().getAddresses())
                .extracting(MemberAddress::peerHost)
                .containsExactly("a", "b", "c");
        assertThat(config.getClientAddress()).contains(createUnresolved("0.0.0.0", 2181));
        assertThat(config.getDataLogDir()).isEqualTo(directory);
        assertThat(config.getMinSessionTimeoutMillis()).isEqualTo(4000);
        assertThat(config.getMaxSessionTimeoutMillis()).isEqualTo(40_000);
        assertThat(config.getWarnings()).isEmpty();
    }

    @Test
    void defaultsToNoClientPortAndSafeSettings() throws IOException {
        ServerConfig config = loadConfig("");
        assertThat(config.isStandalone()).isTrue();
        assertThat(config.getClientAddress()).isEmpty();
        assertThat(config.get(Settings.FORCE_SYNC)).isTrue();
        assertThat(config.get(Settings.SKIP_ACL)).isFalse();
        assertThat(config.get(Settings.MAX_CNXNS)).isEqualTo(100_000);
        assertThat(config.get(Settings.FOUR_LETTER_COMMAND_WHITELIST)).containsExactly("srvr");
    }

    @Test
    void singleMemberIsStandaloneUnlessStandaloneIsDisabled() throws IOException {
        assertThat(loadConfig("server.5=a:1:2").isStandalone()).isTrue();
        ServerConfig config = loadConfig("server.5=a:1:2 standaloneEnabled=FALSE");
        assertThat(config.getMembers().getAddresses()).hasSize(1);
        assertThat(config.getId()).isEqualTo(5);
    }

    @ParameterizedTest
    @CsvSource({
        "clientPort=0, 0.0.0.0, 0",
        "clientPort=1 clientPortAddress=[::1], ::1, 1",
        "clientPort=1 clientPortAddress=::1, ::1, 1",
        "server.1=a:1:2;3, 0.0.0.0, 3",
        "server.1=a:1:2;3 clientPortAddress=h, h, 3",
        "server.1=a:1:2;h:3 clientPort=3 clientPortAddress=0.0.0.0, h, 3",
        "myid=1 server.1=0.0.0.0:1:2;3 server.2=b:1:2;4 server.3=c:1:2;5, 0.0.0.0, 3"
    })
    void resolvesClientAddressFromSettingsOrServerLine(String lines, String host, int port) throws IOException {
        assertThat(loadConfig(lines).getClientAddress()).contains(createUnresolved(host, port));
        assertThat(loadConfig(lines).getWarnings()).isEmpty();
    }

    @Test
    void sharedClientAddressCausesWarningUnlessItIsLoopbackOnDifferentHosts() throws IOException {
        String lines = "myid=1 server.1=a:1:2;HOST:3 server.2=b:1:2;HOST:3 server.3=c:1:2";

        assertThat(loadConfig(lines.replace("HOST", "h")).getWarnings())
                .containsExactly("server.1 and server.2 have the same address h:3");
        for (String loopback : List.of("127.0.0.1", "127.1.2.3", "[::1]", "LocalHost")) {
            assertThat(loadConfig(lines.replace("HOST", loopback)).getWarnings())
                    .isEmpty();
        }
    }

    @Test
    void propertiesImplyLoopbackAndSupportNonStringValuesAndDefaults() {
        Properties defaults = new Properties();
        defaults.setProperty("tickTime", " 50 ");
        Properties properties = new Properties(defaults);
        properties.put("dataDir", directory);
        properties.put("clientPort", 2181);

        ServerConfig config = ServerConfig.from(properties);
        assertThat(config.getClientAddress()).contains(createUnresolved("127.0.0.1", 2181));
        assertThat(config.get(Settings.TICK_TIME)).isEqualTo(50);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "tickTime=2s | line 2: tickTime is '2s', but must be an integer from 1 to",
                "tickTime=0 | from 1 to",
                "clientPort=70000 | from 0 to 65535",
                "enforceQuota=1 | must be true or false",
                "skipACL=true | exactly 'yes'",
                "forceSync=NO | exactly 'no'",
                "jute.maxbuffer=1MB | a number of bytes",
                "coord.maxQueuedBytes=99999999999GiB | a number of bytes",
                "minSessionTimeout=0 | or -1 for the default",
                "minSessionTimeout=70000 | exceeds maxSessionTimeout (60000 ms)",
                "DigestAuthenticationProvider.digestAlg=ROT13 | a digest algorithm that this JVM supports",
                "dataLogDir= | must be a path",
                "electionAlg=0 | must be 3",
                "clientPortAddress=h | clientPort is not",
                "clientPort=4 server.1=a:1:2;3 | clientPort is 4, but server.1 has the client port 3",
                "server.x=a:1:2 | the id in server.x is 'x'",
                "server.256=a:1:2 | from 0 to 255",
                "server.1=a:1:2 server.01=b:1:2 | a duplicate entry for member 1",
                "server.1=a:1:2:observer | an ensemble needs a voter",
                "peerType=voter | must be participant or observer",
                "group.1=1:2:3 | hierarchical quorums",
                "weight.1=1 | hierarchical quorums",
                THREE_MEMBERS + " | this member has no id",
                "myid=4 " + THREE_MEMBERS + " | id is 4, but the members are [1, 2, 3]",
                "myid=1 clientPort=2888 " + THREE_MEMBERS + " | both the client port and the peer port",
                "myid=1 server.1=B:2888:1 " + TWO_PEERS + " | server.1 and server.2 have the same address b:2888",
                "myid=1 server.4=d:1 server.5=e:1 server.6=f:1 server.7=g:1 server.0=h:1 " + THREE_MEMBERS
                        + " | the maximum is 7"
            })
    void rejectsInvalidSettingWithCause(String lines, String expectedMessage) {
        assertThatThrownBy(() -> loadConfig(lines))
                .isInstanceOf(CoordException.class)
                .hasMessageContaining(expectedMessage);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ssl.keystore.password",
                "SSLquorum",
                "zookeeper.ssl.clientAuth",
                "secureClientport",
                "portUnification",
                "ssl.context.supplier.class",
                "authprovider.1",
                "quorum.auth.enableSASL",
                "enforce.auth.enable",
                "coord.peerSecretPath"
            })
    void rejectsUnknownSecuritySettingUnlessDisabled(String key) throws IOException {
        assertThatThrownBy(() -> loadConfig(key + "=hunter2"))
                .hasMessageContainingAll(key, "remove the key")
                .hasMessageNotContaining("hunter2");
        assertThat(loadConfig(key + "=False").getWarnings()).isEmpty();
    }

    @Test
    void listsIgnoredKeysInOneWarningWithSuggestions() throws IOException {
        ServerConfig config =
                loadConfig("ticktime=1 maxClientCnxn=1 sever.2=a:1 zookeeper.skipACL=yes superDigest=hunter2"
                        + " colour=red oraclePath=oracle");

        assertThat(config.getWarnings())
                .singleElement(STRING)
                .contains(
                        "ticktime (did you mean tickTime?)",
                        "maxClientCnxn (did you mean maxClientCnxns?)",
                        "sever.2 (did you mean server.2?)",
                        "zookeeper.skipACL (did you mean skipACL?)",
                        "superDigest (did you mean DigestAuthenticationProvider.superDigest?)",
                        "colour (unknown)",
                        "oraclePath (a quorum is always a majority of the voters)")
                .doesNotContain("hunter2");
        assertThat(config.get(Settings.SKIP_ACL)).isFalse();
    }

    @Test
    void suggestsCorrectionForMisspelledDataDir() {
        Properties properties = new Properties();
        properties.setProperty("datadir", "data");
        assertThatThrownBy(() -> ServerConfig.from(properties))
                .hasMessageContainingAll("dataDir is not set", "datadir (did you mean dataDir?)");
    }

    @ParameterizedTest
    @CsvSource({
        "myid=2 " + TWO_PEERS + ", use an odd number",
        "myid=2 server.1=0.0.0.0:1:2 " + TWO_PEERS + ", server.1 has the host 0.0.0.0",
        "tickTime=1 tickTime=2, line 3) overrides tickTime",
        "4lw.commands.whitelist=rouk, unknown command rouk",
        "coord.maxReplyBytes=4KiB, is below jute.maxbuffer",
        "DigestAuthenticationProvider.superDigest=super:plain, no password matches"
    })
    void warnsAboutLikelyMisconfiguration(String lines, String expectedWarning) throws IOException {
        assertThat(loadConfig(lines).getWarnings()).singleElement(STRING).contains(expectedWarning);
    }

    @Test
    void parsesValuesAsZooKeeperDoes() throws IOException {
        ServerConfig config = loadConfig("jute.maxbuffer=0x400000 autopurge.snapRetainCount=1 forceSync=no skipACL=yes"
                + " extendedTypesEnabled=True 4lw.commands.whitelist=* maxSessionTimeout=-1 maxCnxns=0");
        assertThat(config.get(Settings.JUTE_MAXBUFFER)).isEqualTo(4 << 20);
        assertThat(config.get(Settings.AUTOPURGE_SNAP_RETAIN_COUNT)).isEqualTo(3);
        assertThat(config.get(Settings.FORCE_SYNC)).isFalse();
        assertThat(config.get(Settings.SKIP_ACL)).isTrue();
        assertThat(config.get(Settings.EXTENDED_TYPES_ENABLED)).isTrue();
        assertThat(config.get(Settings.FOUR_LETTER_COMMAND_WHITELIST)).contains("ruok", "wchp");
        assertThat(config.getMaxSessionTimeoutMillis()).isEqualTo(60_000);
        assertThat(config.get(Settings.MAX_CNXNS)).isZero();
    }

    @Test
    void replyLimitsScaleWithRequestLimit() throws IOException {
        ServerConfig config = loadConfig("jute.maxbuffer=200MiB");
        assertThat(config.get(Settings.MAX_REPLY_BYTES)).isGreaterThan(200 << 20);
        assertThat(config.get(Settings.MAX_QUEUED_BYTES_PER_CONNECTION)).isGreaterThan(300L << 20);
    }

    @Test
    void rejectsIdThatConflictsWithMyIdFile() throws IOException {
        Files.writeString(directory.resolve("myid"), "2");
        assertThatThrownBy(() -> loadConfig("myid=1 " + THREE_MEMBERS))
                .hasMessageContainingAll("set to 1", "myid contains 2");
    }

    @Test
    void readsMembersExclusivelyFromDynamicConfigFile() throws IOException {
        Path dynamicFile = directory.resolve("zoo.cfg.dynamic.100000000");
        String staticConfig = "myid=1 dynamicConfigFile=" + toConfigValue(dynamicFile);
        Files.writeString(dynamicFile, ("server.1=a:1:2;3 " + TWO_PEERS).replace(' ', '\n'));

        assertThat(loadConfig(staticConfig).getMembers().getAddresses()).hasSize(3);
        assertThat(loadConfig(staticConfig).getClientAddress()).contains(createUnresolved("0.0.0.0", 3));
        assertThatThrownBy(() -> loadConfig(staticConfig + " server.4=d:1:2"))
                .hasMessageContaining("lines are allowed only in");
        Files.writeString(dynamicFile, "version=100000000");
        assertThatThrownBy(() -> loadConfig(staticConfig))
                .hasMessageContaining("is not allowed in a dynamic configuration file");
    }

    @Test
    void hidesSecretsInToStringWarningsAndErrors() throws IOException {
        String key = Settings.SUPER_DIGEST.getKey();
        ServerConfig config = loadConfig(key + "=super:hunter2 " + key + "=super:hunter3");
        assertThat(config.get(Settings.SUPER_DIGEST)).contains("super:hunter3");
        assertThat(config + " " + config.getWarnings())
                .contains(key + "=(hidden)")
                .doesNotContain("hunter");
        assertThatThrownBy(() -> loadConfig(key + "=hunter2"))
                .hasMessageContaining(key)
                .hasMessageNotContaining("hunter");
    }

    @Test
    void escapesControlCharactersInErrorMessage() {
        assertThatThrownBy(() -> new ServerConfigBuilder().set("tickTime", "1\n\u001b2"))
                .hasMessageContaining("'1\\u000a\\u001b2'");
    }

    @Test
    void readsVersionFromBuild() {
        assertThat(Version.getVersion()).matches("\\d+\\.\\d+\\.\\d+.*");
    }

    /**
     * Loads a zoo.cfg with {@code dataDir} on line 1, followed by one line for each space-separated item of
     * {@code settings}.
     */
    private ServerConfig loadConfig(String settings) throws IOException {
        String text = "dataDir=" + toConfigValue(directory) + "\n" + settings.replace(' ', '\n');
        return new ServerConfigBuilder()
                .addFile(Files.writeString(directory.resolve("zoo.cfg"), text))
                .build();
    }

    private static String toConfigValue(Path path) {
        return path.toString().replace('\\', '/');
    }
}
