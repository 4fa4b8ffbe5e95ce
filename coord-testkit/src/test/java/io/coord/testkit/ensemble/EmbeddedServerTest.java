package io.coord.testkit.ensemble;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.CoordException;
import io.coord.server.CoordServer;
import io.coord.server.CoordServerBuilder;
import io.coord.testkit.fixture.StockClient;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedServerTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    @TempDir
    private Path directory;

    @Test
    void dataSurvivesRestartWithSeparateDataLogDir() throws Exception {
        Path logDirectory = directory.resolve("logs");
        try (CoordServer server =
                        newStandaloneBuilder().dataLogDir(logDirectory).start();
                StockClient client = StockClient.connect(server.connectString())) {
            client.create("/kept", "durable");
        }

        try (CoordServer server =
                        newStandaloneBuilder().dataLogDir(logDirectory).start();
                StockClient client = StockClient.connect(server.connectString());
                Stream<Path> files = Files.walk(logDirectory)) {
            assertThat(client.getText("/kept")).isEqualTo("durable");
            assertThat(files.filter(Files::isRegularFile)).isNotEmpty();
        }
    }

    @Test
    void rejectsSecondServerOnLockedDataDirectory() {
        try (CoordServer firstServer = newStandaloneBuilder().start()) {
            assertThatThrownBy(() -> newStandaloneBuilder().start())
                    .isInstanceOf(CoordException.class)
                    .hasMessageContaining(directory.toString());
            firstServer.awaitReady(TIMEOUT);
        }
    }

    @Test
    void bindFailureReportsAddressAndReleasesDirectoryLock() throws Exception {
        try (ServerSocket boundSocket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            String address = "127.0.0.1:" + boundSocket.getLocalPort();

            assertThatThrownBy(
                            () -> newStandaloneBuilder().clientAddress(address).start())
                    .isInstanceOf(CoordException.class)
                    .hasMessageContaining(address);
            assertThatThrownBy(() -> newStandaloneBuilder()
                            .id(1)
                            .member(1, address)
                            .set("standaloneEnabled", "false")
                            .start())
                    .isInstanceOf(CoordException.class)
                    .hasMessageContaining(address);
        }
        try (CoordServer server = newStandaloneBuilder().start()) {
            server.awaitReady(TIMEOUT);
        }
    }

    @Test
    void startupFailureReportsUnwritableDirectory() throws Exception {
        Path file = Files.createFile(directory.resolve("file"));

        assertThatThrownBy(() ->
                        newStandaloneBuilder().dataDir(file.resolve("data")).start())
                .isInstanceOf(CoordException.class)
                .hasMessageContaining(file.toString())
                .hasMessageNotContaining("\n");
    }

    private CoordServerBuilder newStandaloneBuilder() {
        return CoordServer.builder().clientAddress("127.0.0.1:0").dataDir(directory.resolve("data"));
    }
}
