package io.coord.server.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.coord.server.internal.config.ServerConfigBuilder;
import io.coord.server.internal.simulation.LogSuppressionExtension;
import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.disk.SimulatedDisk;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(LogSuppressionExtension.class)
class FullVolumeTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final SimulatedDisk disk = new SimulatedDisk(1);

    @Test
    void standaloneServerWithRoomOnlyForRecoveryIsNotReadyUntilSpaceIsFreed(@TempDir Path directory) throws Exception {
        disk.setCapacity(500_000);
        ServerHooks hooks = new ServerHooks() {
            @Override
            public Disk getDisk() {
                return disk;
            }
        };
        ServerConfigBuilder config = new ServerConfigBuilder()
                .set("dataDir", directory.toString())
                .set("clientPort", "0")
                .set("admin.enableServer", "true")
                .set("admin.serverPort", "0");
        try (ServerRuntime server = ServerRuntime.start(config.build(), hooks)) {
            server.awaitReady(TIMEOUT);
            CoordSession session = server.openSession(TIMEOUT);

            assertThat(session.create("/a", new byte[900_000], CreateMode.PERSISTENT))
                    .failsWithin(TIMEOUT);
            await().atMost(TIMEOUT).until(() -> !server.status().ready());
            List<Boolean> readiness = new CopyOnWriteArrayList<>();
            server.onRoleChange(status -> readiness.add(status.ready()));
            long operationCount = disk.getOperationCount();
            await().atMost(TIMEOUT).until(() -> disk.getOperationCount() > operationCount + 50);

            assertThat(readiness).doesNotContain(true);
            assertThat(fetchReadinessError(server))
                    .contains("No space left on device")
                    .doesNotContain(directory.toString());
            disk.setCapacity(Long.MAX_VALUE);
            server.awaitReady(TIMEOUT);
        }
    }

    private static String fetchReadinessError(ServerRuntime server) throws IOException {
        HttpURLConnection connection = (HttpURLConnection) server.adminAddress()
                .orElseThrow()
                .resolve("/health/ready")
                .toURL()
                .openConnection();
        assertThat(connection.getResponseCode()).isEqualTo(HttpURLConnection.HTTP_UNAVAILABLE);
        return new String(connection.getErrorStream().readAllBytes(), UTF_8);
    }
}
