package io.coord.tenants.clickhouse;

import static io.coord.tenants.support.TenantEnsemble.SESSION_TIMEOUT;
import static io.coord.tenants.support.Testbed.HOST;
import static java.util.stream.Collectors.joining;

import io.coord.tenants.support.ChildProcess;
import io.coord.tenants.support.Testbed;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** One ClickHouse server, queried over HTTP. */
final class ClickHouseReplica {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static final String CONFIG_TEMPLATE = """
            <yandex>
              <logger><level>information</level><console>1</console></logger>
              <listen_host>%1$s</listen_host>
              <http_port>%2$d</http_port>
              <tcp_port>%3$d</tcp_port>
              <interserver_http_host>%1$s</interserver_http_host>
              <interserver_http_port>%4$d</interserver_http_port>
              <path>%5$s/data/</path>
              <mark_cache_size>67108864</mark_cache_size>
              <zookeeper>%6$s<session_timeout_ms>%7$d</session_timeout_ms></zookeeper>
              <macros><replica>%8$s</replica></macros>
              <users_config>users.xml</users_config>
            </yandex>
            """;

    private static final String USERS_XML = """
            <yandex>
              <profiles><default/></profiles>
              <quotas><default/></quotas>
              <users>
                <default>
                  <password/>
                  <networks><ip>%s</ip></networks>
                  <profile>default</profile>
                  <quota>default</quota>
                </default>
              </users>
            </yandex>
            """.formatted(HOST);

    private final Testbed testbed;
    private final String name;
    private final URI endpoint;
    private final ChildProcess process;

    ClickHouseReplica(Testbed testbed, String name, String connectString) throws IOException {
        this.testbed = testbed;
        this.name = name;
        int port = testbed.reservePort();
        endpoint = URI.create("http://" + HOST + ":" + port + "/");
        Path directory = testbed.getOrCreateDirectory(name);
        Files.writeString(directory.resolve("users.xml"), USERS_XML);
        Path configFile = Files.writeString(
                directory.resolve("config.xml"),
                CONFIG_TEMPLATE.formatted(
                        HOST,
                        port,
                        testbed.reservePort(),
                        testbed.reservePort(),
                        directory,
                        formatNodeElements(connectString),
                        SESSION_TIMEOUT.toMillis(),
                        name));
        process = testbed.createProcess(name, List.of(findExecutable().toString(), "--config-file=" + configFile));
    }

    /** Starts the server and waits until it accepts queries. */
    void start() throws IOException {
        process.start();
        awaitQueryResult("SELECT 1", "1");
    }

    void kill() {
        process.kill();
    }

    /** Returns the result of {@code sql}, with tabs between columns and one line per row. */
    String executeQuery(String sql) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(endpoint)
                .POST(BodyPublishers.ofString(sql))
                .build();
        HttpResponse<String> response = HTTP.send(request, BodyHandlers.ofString());
        if (response.statusCode() != 200) {
            throw new IOException(
                    name + " returned HTTP " + response.statusCode() + " for " + sql + ": " + response.body());
        }
        return response.body().strip();
    }

    void awaitQueryResult(String sql, String expected) {
        testbed.awaitCondition(name + " returns " + expected + " for " + sql)
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(() -> executeQuery(sql), expected::equals);
    }

    private static String formatNodeElements(String connectString) {
        return Stream.of(connectString.split(","))
                .map(address -> URI.create("//" + address))
                .map(member ->
                        "<node><host>%s</host><port>%d</port></node>".formatted(member.getHost(), member.getPort()))
                .collect(joining());
    }

    private static Path findExecutable() {
        String configuredPath = System.getProperty("tenants.clickhouse");
        // Debian installs it in /usr/sbin, which is only on root's PATH.
        Stream<Path> candidates = configuredPath != null
                ? Stream.of(Path.of(configuredPath).toAbsolutePath())
                : Stream.of((System.getenv("PATH") + ":/usr/sbin").split(File.pathSeparator))
                        .map(directory -> Path.of(directory, "clickhouse-server"));
        return candidates
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(
                        () -> new AssertionError("clickhouse-server not found. Run apt-get install clickhouse-server,"
                                + " or set -Dtenants.clickhouse=FILE"));
    }
}
