package io.coord.compat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Every client runs the same scenario on a follower, and prints a line after each step. It creates nodes, receives a
 * watch event, and runs one multi that succeeds and one that fails. Then its member is killed twice: briefly, while a
 * watched node changes, and for longer than the session timeout.
 */
class ClientScenarioTest {
    @AutoClose
    private final CoordEnsemble ensemble =
            CoordEnsemble.builder().members(3).set("tickTime", "1000").start();

    private final EnsembleMember follower = ensemble.followers().getFirst();

    @AutoClose
    private final CuratorFramework leaderClient = CuratorFrameworkFactory.builder()
            .connectString(ensemble.leader().connectString())
            .ensembleTracker(false)
            .retryPolicy(new RetryOneTime(100))
            .build();

    @BeforeEach
    void startLeaderClient() {
        leaderClient.start();
    }

    @ParameterizedTest
    @ValueSource(strings = {"3.4.14", "3.5.10", "3.6.4", "3.7.2", "3.8.4", "3.9.6"})
    void javaClientCompletesScenario(String version) throws Exception {
        try (var client = ClientProcess.startJava(version, JavaScenario.class, follower.connectString())) {
            client.expectOutput("client " + version);
            verifyScenario(client);
        }
    }

    @Test
    void cClientCompletesScenario(@TempDir Path directory) throws Exception {
        String executable = directory.resolve("scenario").toString();
        ClientProcess.requireInstalled(
                "apt-get install gcc libzookeeper-mt-dev", "gcc", "scenario.c", "-lzookeeper_mt", "-o", executable);
        try (var client = ClientProcess.start(executable, follower.connectString())) {
            verifyScenario(client);
        }
    }

    @Test
    void kazooCompletesScenario() throws Exception {
        String python = System.getProperty("compat.python", "/usr/bin/python3");
        ClientProcess.requireInstalled(
                "apt-get install python3-kazoo (or set -Dcompat.python to a Python that has kazoo)",
                python,
                "-c",
                "import kazoo");
        try (var client = ClientProcess.start(python, "-u", "scenario.py", follower.connectString())) {
            verifyScenario(client);
        }
    }

    @Test
    void nodeClientCompletesScenario() throws Exception {
        ClientProcess.requireInstalled(
                "the installer of Node.js 26 or later",
                "node",
                "-e",
                "if (parseInt(process.versions.node) < 26) throw new Error('Node.js is ' + process.version)");
        ClientProcess.requireInstalled(
                "npm install --prefix " + ClientProcess.CLIENTS_DIRECTORY,
                "node",
                "-e",
                "require('node-zookeeper-client')");
        try (var client = ClientProcess.start("node", "scenario.js", follower.connectString())) {
            verifyScenario(client);
        }
    }

    private void verifyScenario(ClientProcess client) throws Exception {
        client.expectOutput(
                "created /s/e0000000000",
                "changed /s",
                "multi created /s/m",
                "multi rejected, children: 2",
                "ready to reconnect");

        follower.kill();
        leaderClient.setData().forPath("/s", "third".getBytes(UTF_8));
        follower.restart();
        client.expectOutput("reconnected to third", "session resumed");

        follower.kill();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> leaderClient.checkExists().forPath("/s/e0000000000") == null);
        follower.restart();
        client.expectOutput("expired");
        client.expectSuccess();
    }
}
