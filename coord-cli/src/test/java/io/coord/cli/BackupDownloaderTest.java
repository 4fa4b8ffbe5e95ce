package io.coord.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackupDownloaderTest {
    @ParameterizedTest
    @CsvSource({
        "'', /commands/snapshot",
        "/, /commands/snapshot",
        "/member-1, /member-1/commands/snapshot",
        "/eu/member%201/, /eu/member%201/commands/snapshot",
        "/#/tree, /commands/snapshot",
        "/commands/snapshot, /commands/snapshot",
        "/custom-commands/snapshot, /custom-commands/snapshot"
    })
    void requestsSnapshotUnderPathOfUrl(String urlSuffix, String expectedPath) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody()
                        .write(exchange.getRequestURI().toString().getBytes(UTF_8));
            }
        });
        server.start();
        try {
            URI url = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + urlSuffix);
            ByteArrayOutputStream requestedPath = new ByteArrayOutputStream();

            new BackupDownloader(url, "token").writeTo(requestedPath);

            assertThat(requestedPath.toString(UTF_8)).isEqualTo(expectedPath);
        } finally {
            server.stop(0);
        }
    }
}
