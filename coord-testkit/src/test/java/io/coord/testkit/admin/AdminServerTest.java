package io.coord.testkit.admin;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;

import io.coord.server.CoordException;
import io.coord.server.metrics.CoordMetrics;
import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.ReservedPorts;
import io.coord.testkit.fixture.StockClient;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AdminServerTest {
    private static final String ADMIN_TOKEN = "a-token-for-these-tests";
    private static final String ADMIN_AUTH_HEADER = "Authorization: Bearer " + ADMIN_TOKEN;

    private static CoordEnsemble ensemble;
    private static StockClient client;
    private static URI adminUri;

    @BeforeAll
    static void startEnsemble() throws Exception {
        ensemble = newBuilderWithAdminServer()
                .set("coord.admin.token", ADMIN_TOKEN)
                .start();
        adminUri = getAdminUri(ensemble.leader());
        client = StockClient.connect(ensemble.leader().connectString());
        client.addAuthInfo("digest", "owner:pw".getBytes(UTF_8));
        client.create("/open", "for all", CreateMode.EPHEMERAL);
        client.create("/hidden", "for one".getBytes(UTF_8), ZooDefs.Ids.CREATOR_ALL_ACL, CreateMode.EPHEMERAL);
        client.exists("/open", true);
        client.exists("/hidden", true);
    }

    @AfterAll
    static void stopEnsemble() throws Exception {
        client.close();
        ensemble.close();
    }

    @ParameterizedTest
    @CsvSource({
        "ruok, ruok, error",
        "mntr, monitor, synced_followers",
        "srvr, server_stats, server_stats",
        "stat, stats, connections",
        "cons, connections, secure_connections",
        "conf, configuration, client_port",
        "isro, is_read_only, read_only",
        "wchs, watch_summary, num_total_watches",
        "dump, dump, session_id_to_ephemeral_paths",
        "lead, leader, leader_ip"
    })
    void servesCommandUnderShortAndLongName(String shortName, String longName, String expectedField) throws Exception {
        for (String commandName : List.of(shortName, longName)) {
            assertThat(RawHttpResponse.sendGet(adminUri, "/commands/" + commandName)
                            .parseJson())
                    .containsEntry("command", longName)
                    .containsEntry("error", null)
                    .containsKey(expectedField);
        }
    }

    @Test
    void commandsPrometheusAndMicrometerReportSameValues() throws Exception {
        assertThat(RawHttpResponse.sendGet(adminUri, "/commands/mntr").parseJson())
                .containsEntry("ephemerals_count", 2);
        assertThat(RawHttpResponse.sendGet(adminUri, "/commands/cons")
                        .parseJson()
                        .get("connections"))
                .asInstanceOf(LIST)
                .singleElement(MAP)
                .containsEntry("session_id", client.getSessionId());
        assertThat(RawHttpResponse.sendGet(adminUri, "/metrics").body())
                .contains("# TYPE ephemerals_count gauge\nephemerals_count 2\n", "\nupdatelatency{quantile=\"0.99\"} ")
                .contains("\nfsynctime_count ");
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        new CoordMetrics(ensemble.leader().server()).bindTo(registry);
        assertThat(registry.get("coord.ephemerals_count").gauge().value()).isEqualTo(2);
    }

    @Test
    void sessionListHasNoNextPageAfterMaximumOffset() throws Exception {
        assertThat(RawHttpResponse.sendGet(adminUri, "/api/sessions?skip=" + Integer.MAX_VALUE)
                        .parseJson())
                .containsEntry("sessions", List.of())
                .containsEntry("next", null);
    }

    @Test
    void unknownCommandReturnsStatus200WithErrorField() throws Exception {
        RawHttpResponse response = RawHttpResponse.sendGet(adminUri, "/commands/nothing");

        assertThat(response.statusCode()).isEqualTo(200);
        assertThat(response.parseJson()).containsEntry("error", "Unknown command: nothing");
        assertThat(RawHttpResponse.sendGet(adminUri, "/commands").body()).contains("href=\"/commands/monitor\"");
    }

    @Test
    void nodeEndpointEnforcesAcl() throws Exception {
        assertThat(RawHttpResponse.sendGet(adminUri, "/api/node?path=/open").parseJson())
                .containsEntry("data", "for all");
        for (String unauthorizedHeader : List.of("X-None: 1", "Authorization: digest owner:guess")) {
            assertThat(RawHttpResponse.sendGet(adminUri, "/api/node?path=/hidden", unauthorizedHeader)
                            .parseJson())
                    .isEqualTo(Map.of("error", "NO_AUTH"));
        }
        for (String authorizedHeader : List.of(ADMIN_AUTH_HEADER, "Authorization: digest owner:pw")) {
            assertThat(RawHttpResponse.sendGet(adminUri, "/api/node?path=/hidden", authorizedHeader)
                            .body())
                    .contains("for one", "owner:x");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"/commands/dump", "/commands/wchp", "/commands/wchc", "/api/rankings", "/api/session?id=ID"})
    void listingsOmitPathsWithoutReadPermission(String pathTemplate) throws Exception {
        String path = pathTemplate.replace("ID", Long.toHexString(client.getSessionId()));

        assertThat(RawHttpResponse.sendGet(adminUri, path).body())
                .contains("/open")
                .doesNotContain("/hidden");
        assertThat(RawHttpResponse.sendGet(adminUri, path, ADMIN_AUTH_HEADER).body())
                .contains("/open", "/hidden");
    }

    @ParameterizedTest
    @ValueSource(strings = {"snapshot", "restore", "stat_reset", "connection_stat_reset"})
    void mutatingAndSnapshotCommandsRequireAdminTokenAndPost(String commandName) throws Exception {
        String path = "/commands/" + commandName;

        assertThat(RawHttpResponse.sendRequest("POST", adminUri, path).statusCode())
                .isEqualTo(401);
        assertThat(RawHttpResponse.sendRequest("POST", adminUri, path, "Authorization: digest owner:pw")
                        .statusCode())
                .isEqualTo(401);
        assertThat(RawHttpResponse.sendRequest("POST", adminUri, path, "Authorization: Bearer guess")
                        .statusCode())
                .isEqualTo(401);
        assertThat(RawHttpResponse.sendGet(adminUri, path, ADMIN_AUTH_HEADER).statusCode())
                .isEqualTo(405);
        assertThat(RawHttpResponse.sendRequest("POST", adminUri, path, ADMIN_AUTH_HEADER)
                        .statusCode())
                .isEqualTo(commandName.equals("restore") ? 501 : 200);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Host: elsewhere.example",
                "Origin: http://elsewhere.example",
                "Origin: null",
                "Sec-Fetch-Site: cross-site"
            })
    void rejectsCrossOriginRequestOrForgedHostHeader(String header) throws Exception {
        for (String path : List.of("/commands/mntr", "/api/node?path=/open", "/metrics")) {
            RawHttpResponse response = RawHttpResponse.sendGet(adminUri, path, header);

            assertThat(response.statusCode()).isEqualTo(403);
            assertThat(response.parseJson()).containsOnlyKeys("error");
        }
    }

    @Test
    void ignoresForwardedHeadersForIpAcl() throws Exception {
        var acl = new ArrayList<>(List.of(new ACL(ZooDefs.Perms.ALL, new Id("ip", "127.9.9.9"))));
        client.create("/by-address", new byte[0], acl, CreateMode.PERSISTENT);

        RawHttpResponse response = RawHttpResponse.sendGet(
                adminUri, "/api/node?path=/by-address", "X-Forwarded-For: 127.9.9.9", "Forwarded: for=127.9.9.9");

        assertThat(response.parseJson()).isEqualTo(Map.of("error", "NO_AUTH"));
    }

    @Test
    void responsesOmitAdminToken() throws Exception {
        for (String commandName : List.of("conf", "envi", "mntr", "stat")) {
            assertThat(RawHttpResponse.sendGet(adminUri, "/commands/" + commandName)
                            .body())
                    .doesNotContain(ADMIN_TOKEN);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/api/node?cursor=x", "/api/node?cursor=-5", "/api/session?id=zz", "/%zz"})
    void rejectsMalformedUriWithStatus400(String path) throws Exception {
        assertThat(RawHttpResponse.sendGet(adminUri, path).statusCode()).isEqualTo(400);
    }

    @Test
    void followerOverviewReportsRoleAndLagOfEveryMember() {
        URI followerUri = getAdminUri(ensemble.followers().get(0));

        awaitWithTimeout()
                .untilAsserted(() -> assertThat(RawHttpResponse.sendGet(followerUri, "/api/overview")
                                .parseJson()
                                .get("members"))
                        .asInstanceOf(LIST)
                        .extracting("role", "synced", "lag")
                        .map(Object::toString)
                        .containsExactlyInAnyOrder(
                                "(\"leader\", true, 0)", "(\"follower\", true, 0)", "(\"follower\", true, 0)"));
    }

    @Test
    void restartedMemberIsLiveButNotReadyUntilItRejoins() throws Exception {
        try (CoordEnsemble rollingEnsemble = newBuilderWithAdminServer().start();
                StockClient sessionClient = StockClient.connect(rollingEnsemble.connectString())) {
            sessionClient.create("/mine", "", CreateMode.EPHEMERAL);
            for (EnsembleMember member : rollingEnsemble.members()) {
                member.stop();
                rollingEnsemble.isolate(member);
                member.restart();
                assertThat(RawHttpResponse.sendGet(getAdminUri(member), "/health/live")
                                .statusCode())
                        .isEqualTo(200);
                assertThat(RawHttpResponse.sendGet(getAdminUri(member), "/health/ready")
                                .statusCode())
                        .isEqualTo(503);
                assertThat(RawHttpResponse.sendGet(getAdminUri(member), "/commands/ruok")
                                .parseJson()
                                .get("error"))
                        .asString()
                        .contains("not currently serving");

                rollingEnsemble.heal();
                awaitWithTimeout()
                        .until(() -> RawHttpResponse.sendGet(getAdminUri(member), "/health/ready")
                                        .statusCode()
                                == 200);
            }

            awaitWithTimeout().ignoreExceptions().until(() -> sessionClient.exists("/mine", false) != null);
        }
    }

    @Test
    void adminPortIsDisabledByDefaultAndMetricsPortServesNoNodeData() throws Exception {
        try (ReservedPorts ports = new ReservedPorts()) {
            URI metricsUri = URI.create("http://127.0.0.1:" + ports.reservePort());
            try (CoordEnsemble standalone = CoordEnsemble.builder()
                    .members(1)
                    .set("metricsProvider.httpPort", String.valueOf(metricsUri.getPort()))
                    .start()) {
                assertThat(standalone.leader().server().adminAddress()).isEmpty();
                assertThat(RawHttpResponse.sendGet(metricsUri, "/metrics", "Host: a-service-name")
                                .body())
                        .contains("znode_count 5\n");
                assertThat(RawHttpResponse.sendGet(metricsUri, "/api/node?path=/")
                                .statusCode())
                        .isEqualTo(404);
            }
        }
    }

    @Test
    void startupFailsWhenConfiguredAdminPortIsInUse() throws Exception {
        try (ServerSocket boundSocket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String port = String.valueOf(boundSocket.getLocalPort());

            assertThatThrownBy(() -> newBuilderWithAdminServer()
                            .members(1)
                            .set("admin.serverPort", port)
                            .start())
                    .isInstanceOf(CoordException.class)
                    .hasMessageContaining(port);
        }
    }

    static CoordEnsemble.Builder newBuilderWithAdminServer() {
        return CoordEnsemble.builder().set("admin.enableServer", "true").set("admin.serverPort", "0");
    }

    static URI getAdminUri(EnsembleMember member) {
        return member.server().adminAddress().orElseThrow();
    }
}
