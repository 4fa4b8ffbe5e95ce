package io.coord.server;

import static java.net.InetSocketAddress.createUnresolved;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.internal.config.MemberAddress;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Setting;
import io.coord.server.internal.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Properties;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CoordServerBuilderTest {
    /**
     * ZooKeeper's alternatives to settings that have a setter, and the secret file, which conflicts with the secret.
     */
    private static final Set<Setting<?>> EXCLUDED_SETTINGS = Set.of(
            // Seeds exclude a dynamic configuration file with other members.
            Settings.JOIN,
            Settings.CLIENT_TLS.protocol,
            Settings.PEER_TLS.protocol,
            Settings.DATADIR_AUTOCREATE,
            Settings.DB_AUTOCREATE,
            Settings.IMPORT_VERIFY_DIGEST,
            Settings.IMPORT_AS_STANDALONE,
            Settings.REQUIRE_SASL,
            Settings.QUORUM_SASL,
            Settings.QUORUM_SASL_LEARNER,
            Settings.QUORUM_SASL_SERVER,
            Settings.PEER_SECRET_FILE);

    @TempDir
    Path directory;

    @Test
    void configuresEnsembleMember() {
        ServerConfig config = newBuilder()
                .id(1)
                .member(3, "c.internal:2888:3888:participant;2181")
                .member(1, "a.internal:2888")
                .member(2, "[fd00::2]:2888")
                .clientAddress("0.0.0.0:2181")
                .buildConfig();

        assertThat(config.getMembers().getAddresses())
                .extracting(MemberAddress::toConfigLine)
                .containsExactly(
                        "server.1=a.internal:2888:2889:participant",
                        "server.2=[fd00::2]:2888:2889:participant",
                        "server.3=c.internal:2888:3888:participant;0.0.0.0:2181");
        assertThat(config.getClientAddress()).contains(createUnresolved("0.0.0.0", 2181));
    }

    @Test
    void portWithoutHostBindsToLoopback() {
        assertThat(newBuilder().buildConfig().getClientAddress()).isEmpty();
        for (CoordServerBuilder builder : new CoordServerBuilder[] {
            newBuilder().clientAddress("2181"),
            newBuilder().set("clientPort", "2181"),
            newBuilder().member(1, "a:2888;2181")
        }) {
            assertThat(builder.buildConfig().getClientAddress()).contains(createUnresolved("127.0.0.1", 2181));
        }
    }

    @Test
    void configFileBindsAllInterfacesAndLaterSettersOverrideIt() throws IOException {
        Path file = Files.writeString(directory.resolve("zoo.cfg"), "clientPort=2181\ntickTime=10\nmaxCnxns=5\n");
        Properties properties = new Properties();
        properties.setProperty("maxCnxns", "6");

        ServerConfig config = newBuilder()
                .configFile(file)
                .properties(properties)
                .tickTime(Duration.ofSeconds(1))
                .buildConfig();

        assertThat(config.getClientAddress()).contains(createUnresolved("0.0.0.0", 2181));
        assertThat(config.get(Settings.TICK_TIME)).isEqualTo(1000);
        assertThat(config.get(Settings.MAX_CNXNS)).isEqualTo(6);
        assertThat(config.getWarnings()).isEmpty();
    }

    @Test
    void setterRejectsInvalidValueOrUnknownKey() {
        assertThatThrownBy(() -> newBuilder().set("tikTime", "1"))
                .isInstanceOf(CoordException.class)
                .hasMessage("tikTime is not a setting (did you mean tickTime?)");
        assertThatThrownBy(() -> newBuilder().set("portUnification", "true")).hasMessageContaining("TLS");
        assertThatThrownBy(() -> newBuilder().id(256)).hasMessageContaining("from 0 to 255");
        assertThatThrownBy(() -> newBuilder().member(1, "a")).hasMessageContaining("host:port");
        assertThatThrownBy(() -> newBuilder().clientAddress("localhost")).hasMessageContaining("as port");
        assertThatThrownBy(() -> newBuilder().tickTime(ChronoUnit.FOREVER.getDuration()))
                .isInstanceOf(CoordException.class);
    }

    @Test
    void startRequiresDataDir() {
        assertThatThrownBy(() -> CoordServer.builder().start()).hasMessage("dataDir is not set");
    }

    @Test
    void everySettingHasTypedSetter() throws IOException {
        Path dynamicConfigFile = Files.writeString(directory.resolve("members"), "server.1=a:1:2\n");
        ServerConfig config = newBuilder()
                .id(1)
                .dataLogDir(directory.resolve("log"))
                .clientAddress("0")
                .dynamicConfigFile(dynamicConfigFile)
                .standaloneEnabled(false)
                .reconfigEnabled(true)
                .leaveOnClose(false)
                .readOnlyMode(true)
                .adminAddress("localhost", 40)
                .adminToken("sixteen-or-more-characters")
                .adminAllowedHosts("proxy")
                .adminCommandPath("/zk")
                .adminIdleTimeout(Duration.ofMillis(41))
                .adminBackupEnabled(false)
                .metricsAddress("localhost", 42)
                .tickTime(Duration.ofMillis(21))
                .minSessionTimeout(Duration.ofMillis(22))
                .maxSessionTimeout(Duration.ofMillis(23))
                .maxConnectionsPerAddress(24)
                .maxConnections(25)
                .clientPortListenBacklog(26)
                .handshakeTimeout(Duration.ofMillis(27))
                .ioThreads(28)
                .fourLetterWords("ruok", "mntr")
                .quorumListenOnAllIps(true)
                .electionTimeout(Duration.ofMillis(29))
                .forceSync(false)
                .fsyncWarningThreshold(Duration.ofMillis(30))
                .snapshotRetainCount(31)
                .snapshotLogBytes(32)
                .extendedTypesEnabled(true)
                .enforceQuota(true)
                .containerCheckInterval(Duration.ofMillis(33))
                .containerMaxPerMinute(34)
                .containerMaxNeverUsedInterval(Duration.ofMillis(35))
                .skipAcl(true)
                .digestAuthenticationEnabled(false)
                .digestAlgorithm("SHA-256")
                .superDigest("super:hash")
                .maxRequestBytes(2001)
                .maxReplyBytes(4002)
                .maxQueuedBytesPerConnection(8003)
                .maxQueuedBytes(9004)
                .maxWatchesPerConnection(36)
                .maxWatches(37)
                .maxWatchBytes(3700)
                .maxStateBytes(3800)
                .maxSessions(370)
                .maxIdentities(38)
                .maxFeatureLevel(1)
                .bootstrapWithMajority(true)
                .secureClientAddress("2281")
                .clientPortUnification(true)
                .clientTls(this::setEveryTlsSetting)
                .peerTls(this::setEveryTlsSetting)
                .peerSecret("hunter2")
                .auditLog(true)
                .authentication(this::setEveryAuthenticationSetting)
                .buildConfig();

        assertThat(Settings.getAll())
                .filteredOn(setting -> !EXCLUDED_SETTINGS.contains(setting))
                .allSatisfy(setting -> assertThat((Object) config.get(setting))
                        .as(setting.getKey())
                        .isNotEqualTo(setting.getDefaultValue()));
        assertThat(config.toString())
                .contains("maxClientCnxns=24, maxCnxns=25", "jute.maxbuffer=2001")
                .doesNotContain("hunter2");
    }

    private void setEveryTlsSetting(TlsBuilder tls) {
        tls.keyStore(directory, "hunter2")
                .keyStore(directory, directory)
                .keyStoreType("PEM")
                .trustStore(directory, "hunter2")
                .trustStore(directory, directory)
                .trustStoreType("JKS")
                .protocols("TLSv1.3")
                .cipherSuites("TLS_AES_128_GCM_SHA256")
                .checkRevocationLists(true)
                .checkOcsp(true)
                .hostnameVerification(false)
                .reload(false);
    }

    private CoordServerBuilder newBuilder() {
        return CoordServer.builder().dataDir(directory);
    }

    private void setEveryAuthenticationSetting(AuthenticationBuilder auth) {
        auth.require("sasl")
                .clientCertificates(ClientCertificates.WANT)
                .verifyClientAddress(true)
                .x509SuperUser("CN=a")
                .jaas(directory)
                .jaasSection("Other")
                .fipsMode(false)
                .saslSuperUser("root")
                .saslSuperPassword("hunter2")
                .allowSaslFailedClients(true)
                .kerberosRules("")
                .removeHostFromPrincipal(true)
                .removeRealmFromPrincipal(true)
                .ensembleNames("a");
    }
}
