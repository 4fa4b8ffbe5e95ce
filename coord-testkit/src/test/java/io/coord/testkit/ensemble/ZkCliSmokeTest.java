package io.coord.testkit.ensemble;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.fixture.JavaProcess;
import io.coord.testkit.fixture.StockClient;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZkCliSmokeTest {
    @Test
    void zkCliCreatesWatchesAndListsNodes(@TempDir Path directory) throws Exception {
        Path outputFile = directory.resolve("transcript");
        try (CoordEnsemble ensemble = CoordEnsemble.start(3)) {
            Process cli = JavaProcess.of("org.apache.zookeeper.ZooKeeperMain", "-server", ensemble.connectString())
                    .redirectOutput(outputFile.toFile())
                    .start();
            try (Writer stdin = cli.outputWriter()) {
                stdin.write("""
                        create /app first
                        get -w /app
                        set /app second
                        set /app third
                        create -e -s /app/worker-
                        ls /app
                        """);
                stdin.flush();
                awaitWithTimeout()
                        .untilAsserted(() ->
                                assertThat(outputFile).content().contains("[worker-0000000000]", "NodeDataChanged"));
                stdin.write("quit\n");
                stdin.flush();
                awaitWithTimeout().until(() -> !cli.isAlive());
            } finally {
                cli.destroyForcibly();
            }

            List<String> lines = Files.readAllLines(outputFile);
            assertThat(cli.exitValue()).isZero();
            assertThat(String.join("\n", lines))
                    .containsSubsequence("Created /app", "first", "Created /app/worker-0000000000");
            assertThat(lines)
                    .filteredOn(line -> line.contains("NodeDataChanged"))
                    .hasSize(1);
            try (StockClient client = StockClient.connect(ensemble.connectString())) {
                assertThat(client.getText("/app")).isEqualTo("third");
                assertThat(client.getChildren("/app", false)).isEmpty();
            }
        }
    }
}
