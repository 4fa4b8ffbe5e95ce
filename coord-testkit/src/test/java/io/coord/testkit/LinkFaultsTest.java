package io.coord.testkit;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.server.client.CoordClient;
import io.coord.testkit.fixture.StockClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.state.ConnectionState;
import org.apache.curator.retry.RetryOneTime;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class LinkFaultsTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final CoordEnsemble ensemble =
            CoordEnsemble.builder().set("minSessionTimeout", "100").start();

    @AfterEach
    void stopEnsemble() {
        ensemble.close();
    }

    @Test
    void partitionedClientLosesItsLockAndGetsNoNewSessionUntilHealed() throws Exception {
        ClientLink link = ensemble.newClientLink();
        try (CuratorFramework holder =
                CuratorFrameworkFactory.newClient(link.connectString(), 900, 900, new RetryOneTime(1))) {
            List<ConnectionState> states = new CopyOnWriteArrayList<>();
            holder.getConnectionStateListenable().addListener((_, state) -> states.add(state));
            holder.start();
            new InterProcessMutex(holder, "/lock").acquire();

            link.partition();

            assertThat(ensemble.leader()
                            .server()
                            .openClient()
                            .lock("/lock")
                            .acquire()
                            .isHeld())
                    .isTrue();
            awaitWithTimeout().until(() -> states.contains(ConnectionState.LOST));
            assertThat(holder.blockUntilConnected(200, TimeUnit.MILLISECONDS)).isFalse();
            assertThat(ensemble.describe()).endsWith("client link 1: partitioned");

            ensemble.heal();

            awaitWithTimeout().until(() -> states.contains(ConnectionState.RECONNECTED));
        }
    }

    @Test
    void shortPartitionAndDelayKeepTheConnection() throws Exception {
        ClientLink link = ensemble.newClientLink();
        try (StockClient client = StockClient.connect(link.connectString())) {
            link.partition();
            CompletableFuture<Integer> result = new CompletableFuture<>();
            client.sync("/", (code, _, _) -> result.complete(code), null);
            assertThat(result).failsWithin(Duration.ofMillis(50));
            link.heal();
            assertThat(result.get()).isZero();

            link.delay(Duration.ofMillis(50));

            assertThat(measureTime(() -> client.exists("/", false))).isGreaterThanOrEqualTo(Duration.ofMillis(100));
            assertThat(client.getStateChanges()).containsExactly(KeeperState.SyncConnected);
        }
    }

    @Test
    void limitedBandwidthAndSlowSyncsDelayWritesWithoutAnElection() throws Exception {
        EnsembleMember leader = ensemble.leader();
        CoordClient client = leader.server().openClient(TIMEOUT);
        client.put("/node", new byte[0]);
        int epoch = leader.server().status().epoch();

        ensemble.limitBandwidth(leader, 200_000);

        assertThat(measureTime(() -> client.put("/node", new byte[300_000])))
                .isGreaterThanOrEqualTo(Duration.ofMillis(1500));
        ensemble.heal();

        ensemble.members().forEach(member -> member.slowDisk(Duration.ofMillis(100)));

        assertThat(measureTime(() -> client.put("/node", new byte[0]))).isGreaterThanOrEqualTo(Duration.ofMillis(100));
        assertThat(leader.server().status().epoch()).isEqualTo(epoch);
    }

    @Test
    void describeNamesEveryFaultOnTheLineOfItsMember() {
        ensemble.delay(ensemble.member(1), Duration.ofMillis(7));
        ensemble.limitBandwidth(ensemble.member(1), 9000);
        ensemble.member(2).shiftClock(Duration.ofSeconds(-3));
        ensemble.member(3).slowDisk(Duration.ofMillis(5));

        assertThat(ensemble.describe().lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("delay 7 ms to member 2", "9000 bytes/s to member 3"),
                        line -> assertThat(line).contains("clock shifted by -3000 ms"),
                        line -> assertThat(line).contains("syncs take 5 ms"));
    }

    private static Duration measureTime(Callable<?> call) throws Exception {
        long startNanos = System.nanoTime();
        call.call();
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }
}
