package io.coord.server.internal.membership;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.server.internal.config.MemberList;
import io.coord.server.internal.config.ServerConfig;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MemberEndpointsTest {
    private static final MembershipOrigin RECONFIG_ORIGIN = new MembershipOrigin(MembershipOrigin.Source.RECONFIG, 7);
    private static final MemberList LOGGED_MEMBERS = MembershipCodec.toMemberList(
            Map.of(1, "server.1=a:2999:3999:participant;0.0.0.0:2199", 2, "server.2=c:2999:3999:participant", 3, ""));

    @TempDir
    Path directory;

    @Test
    void withReconfigLoggedAddressesOverrideStaticConfigUnlessUnknown() {
        MemberEndpoints endpoints =
                MemberEndpoints.of(createConfig("a", "reconfigEnabled"), LOGGED_MEMBERS, RECONFIG_ORIGIN, true);

        assertThat(endpoints.peerAddresses())
                .isEqualTo(
                        Map.of(1, createAddress("a", 2999), 2, createAddress("c", 2999), 3, createAddress("d", 2888)));
        assertThat(endpoints.peerListenAddresses()).containsExactly(createAddress("a", 2999));
    }

    @Test
    void withoutReconfigStaticConfigOverridesLoggedAddresses() {
        MemberEndpoints endpoints = MemberEndpoints.of(createConfig("a"), LOGGED_MEMBERS, RECONFIG_ORIGIN, true);

        assertThat(endpoints.peerAddresses())
                .isEqualTo(
                        Map.of(1, createAddress("a", 2888), 2, createAddress("b", 2888), 3, createAddress("d", 2888)));
        assertThat(endpoints.clientListenAddress()).contains(createAddress("127.0.0.1", 2181));
    }

    @Test
    void loggedWildcardDoesNotBindClientPortToAllInterfaces() {
        MemberEndpoints endpoints =
                MemberEndpoints.of(createConfig("a", "reconfigEnabled"), LOGGED_MEMBERS, RECONFIG_ORIGIN, true);

        assertThat(endpoints.clientListenAddress()).contains(createAddress("127.0.0.1", 2199));
    }

    @Test
    void keepsListeningOnAllInterfacesAfterPeerPortChange() {
        for (ServerConfig config : List.of(
                createConfig("0.0.0.0", "reconfigEnabled"),
                createConfig("a", "reconfigEnabled", "quorumListenOnAllIPs"))) {
            assertThat(MemberEndpoints.of(config, LOGGED_MEMBERS, RECONFIG_ORIGIN, false)
                            .peerListenAddresses())
                    .containsExactly(createAddress("0.0.0.0", 2999), createAddress("0.0.0.0", 2888));
        }
    }

    @Test
    void bootstrapMembershipOmitsWildcardAddress() {
        assertThat(MembershipManager.createBootstrapMembership(createConfig("[::]"))
                        .voters())
                .containsEntry(1, "");
    }

    private ServerConfig createConfig(String localHost, String... enabledSettings) {
        Properties settings = new Properties();
        settings.putAll(Map.of("myid", "1", "dataDir", directory.toString(), "clientPort", "2181"));
        settings.putAll(Map.of("server.1", localHost + ":2888", "server.2", "b:2888", "server.3", "d:2888"));
        List.of(enabledSettings).forEach(settingName -> settings.setProperty(settingName, "true"));
        return ServerConfig.from(settings);
    }

    private static InetSocketAddress createAddress(String host, int port) {
        return InetSocketAddress.createUnresolved(host, port);
    }
}
