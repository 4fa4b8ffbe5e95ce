package io.coord.bench.scenario;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.bench.cluster.Retry;
import io.coord.bench.cluster.ServerLauncher;
import io.coord.bench.cluster.ServerVariant;
import io.coord.bench.cluster.SrvrResponse;
import io.coord.bench.report.Goal;
import io.coord.bench.report.MetricValue;
import io.coord.bench.report.ResultRow;
import io.coord.testkit.CoordEnsemble;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.curator.test.TestingCluster;
import org.apache.curator.test.TestingServer;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;

/** Measures the cost of one and of three members in a test's JVM: coord's test kit against curator-test. */
public final class TestKitScenario {
    private static final int ROUND_COUNT = 21;
    private static final int SESSION_TIMEOUT_MILLIS = 30_000;

    private record RunningCluster(String connectString, Closeable members) {}

    private TestKitScenario() {}

    static BenchScenario createScenario() {
        return new BenchScenario(
                "test-kit", "one and three members in one JVM: start, a session on each, a write, close", context -> {
                    measureInChildJvm(context, 1);
                    measureInChildJvm(context, 3);
                });
    }

    /** Prints each round's duration in nanoseconds. Runs in a separate JVM, so that the first round is cold. */
    public static void main(String[] arguments) throws Exception {
        ServerVariant server = ServerVariant.valueOf(arguments[0]);
        for (int i = 0; i < ROUND_COUNT; i++) {
            System.out.println(timeRound(server, Integer.parseInt(arguments[1])).toNanos());
        }
    }

    private static void measureInChildJvm(ScenarioContext context, int memberCount)
            throws IOException, InterruptedException {
        ServerLauncher launcher = context.getLauncher();
        Process jvm = new ProcessBuilder(launcher.buildJavaCommand(
                        TestKitScenario.class, launcher.server().name(), Integer.toString(memberCount)))
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        List<Duration> roundTimes = new String(jvm.getInputStream().readAllBytes(), UTF_8)
                .lines()
                .filter(line -> line.matches("\\d+"))
                .map(line -> Duration.ofNanos(Long.parseLong(line)))
                .toList();
        if (jvm.waitFor() != 0 || roundTimes.size() != ROUND_COUNT) {
            throw new IOException("the test kit JVM exited with status " + jvm.exitValue() + " after "
                    + roundTimes.size() + " of " + ROUND_COUNT + " rounds");
        }
        Duration laterTime = roundTimes.stream().skip(1).reduce(Duration.ZERO, Duration::plus);
        context.reportRow(ResultRow.of(
                "test ensemble of " + memberCount + ", first time",
                Goal.relativeToDefault(2),
                MetricValue.ofDuration("Result", roundTimes.getFirst())));
        context.reportRow(ResultRow.of(
                "test ensemble of " + memberCount + ", mean of the next " + (ROUND_COUNT - 1),
                Goal.relativeToDefault(10),
                MetricValue.ofDuration("Result", laterTime.dividedBy(ROUND_COUNT - 1L))));
    }

    private static Duration timeRound(ServerVariant server, int memberCount) throws Exception {
        Stopwatch startStopwatch = Stopwatch.start();
        RunningCluster cluster = server == ServerVariant.COORD ? startCoord(memberCount) : startCurator(memberCount);
        List<ZooKeeper> clients = connectToEachMember(cluster.connectString());
        clients.getFirst().create("/node", null, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
        Duration startTime = startStopwatch.getElapsed();

        // The stock client's close() sleeps 100 ms with any server, so it is not timed.
        for (ZooKeeper client : clients) {
            client.close();
        }

        Stopwatch closeStopwatch = Stopwatch.start();
        cluster.members().close();
        return startTime.plus(closeStopwatch.getElapsed());
    }

    private static RunningCluster startCoord(int memberCount) {
        CoordEnsemble ensemble = CoordEnsemble.start(memberCount);
        return new RunningCluster(ensemble.connectString(), ensemble::close);
    }

    private static RunningCluster startCurator(int memberCount) throws Exception {
        if (memberCount == 1) {
            TestingServer server = new TestingServer();
            return new RunningCluster(server.getConnectString(), server);
        }
        TestingCluster cluster = new TestingCluster(memberCount);
        cluster.start();
        // A client that connects before the election completes would back off for a second or more.
        for (var member : cluster.getInstances()) {
            InetSocketAddress address = new InetSocketAddress(member.getHostname(), member.getPort());
            Retry.callWithRetry(
                    Duration.ofMillis(5),
                    () -> SrvrResponse.fetch(address).orElseThrow(() -> new IOException(address + " is not serving")));
        }
        return new RunningCluster(cluster.getConnectString(), cluster);
    }

    private static List<ZooKeeper> connectToEachMember(String connectString) throws IOException, InterruptedException {
        CountDownLatch connected = new CountDownLatch(connectString.split(",", -1).length);
        List<ZooKeeper> clients = new ArrayList<>();
        for (String address : connectString.split(",", -1)) {
            clients.add(new ZooKeeper(address, SESSION_TIMEOUT_MILLIS, event -> {
                if (event.getState() == KeeperState.SyncConnected) {
                    connected.countDown();
                }
            }));
        }
        if (!connected.await(SESSION_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)) {
            throw new IOException(connected.getCount() + " sessions on " + connectString + " did not connect within "
                    + SESSION_TIMEOUT_MILLIS + " ms");
        }
        return clients;
    }
}
