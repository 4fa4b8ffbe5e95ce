package io.coord.testkit.process;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.ReservedPorts;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.proto.CreateResponse;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Scales processes in a StatefulSet's order, from 1 to 3 to 5 to 3, with a rolling update at 5 and at 3, while a stock client
 * writes. It measures the longest time without an acknowledged write, so it runs in the {@code faults} profile.
 */
@Timeout(600)
class StatefulSetRun {
    private static final int MAX_POD_COUNT = 5;
    private static final Duration MAX_WRITE_GAP = Duration.ofSeconds(1);

    private final ReservedPorts ports = new ReservedPorts();
    private final List<ServerProcess> pods = new ArrayList<>();
    private final Queue<String> acknowledgedPaths = new ConcurrentLinkedQueue<>();
    private final AtomicLong lastWriteNanos = new AtomicLong();
    private final AtomicLong maxGapNanos = new AtomicLong();
    private final List<Thread> writers = new ArrayList<>();

    @AfterEach
    void stopProcesses() throws IOException {
        writers.forEach(Thread::interrupt);
        pods.forEach(ServerProcess::kill);
        ports.close();
    }

    @Test
    void scalingAndRollingUpdatesLoseNoWriteAndLeaveNoGap(@TempDir Path directory) throws Exception {
        createPods(directory);
        startPods(0, 1);
        try (StockClient client = StockClient.connect(pods.getFirst().getAddress())) {
            client.create("/load", "");
        }
        lastWriteNanos.set(System.nanoTime());
        pods.forEach(pod -> writers.add(Thread.ofPlatform().start(() -> writeContinuously(pod))));

        startPods(1, 3);
        startPods(3, 5);
        restartPods(5);
        assertVoterCount(5);
        pods.get(4).stop();
        pods.get(3).stop();
        assertVoterCount(3);
        restartPods(3);
        assertVoterCount(3);
        int writeCount = acknowledgedPaths.size();
        awaitWithTimeout().until(() -> acknowledgedPaths.size() > writeCount);

        List<String> expectedPaths = List.copyOf(acknowledgedPaths);
        System.out.println(expectedPaths.size() + " writes, longest gap "
                + TimeUnit.NANOSECONDS.toMillis(maxGapNanos.get()) + " ms");
        assertThat(Duration.ofNanos(maxGapNanos.get())).isLessThan(MAX_WRITE_GAP);
        for (ServerProcess pod : pods.subList(0, 3)) {
            try (StockClient client = StockClient.connect(pod.getAddress())) {
                client.sync("/");
                Set<String> names = new HashSet<>(client.getChildren("/load", false));
                assertThat(expectedPaths).allMatch(path -> names.contains(path.substring("/load/".length())));
            }
        }
    }

    private void createPods(Path directory) throws IOException {
        List<String> addresses = new ArrayList<>();
        for (int id = 0; id < MAX_POD_COUNT; id++) {
            addresses.add("127.0.0.1:" + ports.reservePort());
        }
        for (int id = 0; id < MAX_POD_COUNT; id++) {
            pods.add(new ServerProcess(directory.resolve("pod-" + id), id, ports.reservePort(), """
                    server.%d=%s
                    coord.join=%s
                    coord.peerSecret=a-secret-that-every-pod-has
                    admin.enableServer=false
                    """.formatted(
                            id, addresses.get(id), String.join(",", addresses.subList(0, 3)))));
        }
    }

    private void startPods(int fromOrdinal, int toOrdinal) throws IOException {
        for (ServerProcess pod : pods.subList(fromOrdinal, toOrdinal)) {
            pod.start();
            awaitWithTimeout().until(() -> !pod.queryMode().isEmpty());
        }
    }

    private void restartPods(int podCount) throws IOException {
        for (int ordinal = podCount - 1; ordinal >= 0; ordinal--) {
            pods.get(ordinal).stop();
            startPods(ordinal, ordinal + 1);
        }
    }

    private void assertVoterCount(int expectedCount) throws Exception {
        try (StockClient client = StockClient.connect(pods.getFirst().getAddress())) {
            assertThat(client.getText("/zookeeper/config").lines())
                    .filteredOn(line -> line.contains(":participant"))
                    .hasSize(expectedCount);
        }
    }

    /** Writes through {@code pod} whenever it serves, as its own instance of a service would. */
    private void writeContinuously(ServerProcess pod) {
        while (!Thread.currentThread().isInterrupted()) {
            if (!pod.queryMode().isEmpty()) {
                try (WireClient client = WireClient.connect(pod.getAddress())) {
                    while (!Thread.currentThread().isInterrupted()) {
                        writeNode(client);
                    }
                } catch (RuntimeException | AssertionError _) {
                    // The pod has stopped, so the outcome of its last write is unknown.
                }
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
        }
    }

    private void writeNode(WireClient client) {
        acknowledgedPaths.add(client.call(WireRequest.create("/load/", CreateMode.PERSISTENT_SEQUENTIAL))
                .requireOk()
                .decodeBody(new CreateResponse())
                .getPath());
        long nowNanos = System.nanoTime();
        maxGapNanos.accumulateAndGet(nowNanos - lastWriteNanos.getAndSet(nowNanos), Math::max);
        // Keeps the list of children within the stock client's limit.
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
    }
}
