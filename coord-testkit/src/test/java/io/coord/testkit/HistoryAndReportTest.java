package io.coord.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.coord.server.CoordException;
import io.coord.server.client.CoordClient;
import io.coord.server.session.Op;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class HistoryAndReportTest {
    private static final byte[] EMPTY_DATA = {};

    @Test
    void historyHasFaultsRequestsAndSessionEndsInOrder() throws Exception {
        try (CoordEnsemble ensemble = CoordEnsemble.start(1)) {
            try (StockClient client = StockClient.connect(ensemble.connectString())) {
                client.create("/lock-", "", CreateMode.EPHEMERAL_SEQUENTIAL);
                ensemble.member(1).shiftClock(Duration.ofMillis(5));
                client.exists("/missing", false);
            }

            assertThat(ensemble.history())
                    .map(event -> switch (event) {
                        case HistoryEvent.Fault fault -> fault.description();
                        case HistoryEvent.Request request -> request.operation() + request.paths() + request.result();
                        case HistoryEvent.SessionEnd end -> "end" + end.ephemeralPaths();
                    })
                    .containsExactly(
                            "start member 1",
                            "create[/lock-0000000000]OK",
                            "shift the clock by 5 ms on member 1",
                            "exists[/missing]NO_NODE",
                            "closeSession[]OK",
                            "end[/lock-0000000000]");
        }
    }

    @Test
    void reportOfALargeTreeIsShortAndKeepsTheNodesOfClosedSessions() throws Exception {
        try (CoordEnsemble ensemble = CoordEnsemble.start(1)) {
            try (CoordClient client = ensemble.member(1).server().openClient()) {
                for (int parent = 0; parent < 10; parent++) {
                    String path = "/big/" + parent;
                    client.put(path, EMPTY_DATA);
                    client.multi(IntStream.range(0, 5000)
                            .mapToObj(i -> new Op.Create(
                                    path + "/" + i, new byte[100], io.coord.server.session.CreateMode.PERSISTENT))
                            .toList());
                }
                client.register("/lock/holder", "instance-1".getBytes(UTF_8));
            }

            assertThat(ensemble.report())
                    .hasSizeLessThan(64 << 10)
                    .contains("of 50016 nodes", "/lock/holder \"instance-1\"", "OK for create /lock/holder");
        }
    }

    @Test
    void seedReplaysRandomFaultsWhichLoseNoWrite() throws Exception {
        assertThat(runRandomFaults(7)).isEqualTo(runRandomFaults(7)).isNotEqualTo(runRandomFaults(8));
    }

    @Test
    void timeoutShowsEachMemberOnItsOwnLine() {
        try (CoordEnsemble ensemble =
                CoordEnsemble.builder().patience(Duration.ZERO).build()) {
            assertThat(catchThrowable(ensemble::leader).getMessage().lines()).hasSize(4);
        }
    }

    @Test
    void mistypedKeyFails() {
        assertThatThrownBy(() -> CoordEnsemble.builder().set("tickTiem", "1"))
                .hasMessageContaining("did you mean tickTime");
        assertThatThrownBy(() -> CoordEnsemble.builder().set(1, "tickTiem", "1"))
                .isInstanceOf(CoordException.class);
        try (CoordEnsemble ensemble = CoordEnsemble.builder().build()) {
            assertThatThrownBy(() -> ensemble.member(1).set("tickTiem", "1")).isInstanceOf(CoordException.class);
        }
    }

    /** Returns the first faults of the schedule. */
    private static List<String> runRandomFaults(long seed) throws Exception {
        try (CoordEnsemble ensemble =
                CoordEnsemble.builder().set("coord.electionTimeoutMs", "200").start()) {
            ensemble.newClientLink();
            Set<String> acknowledgedNames = new HashSet<>();
            try (RandomFaults faults =
                    ensemble.startRandomFaults(seed, Duration.ofMillis(60), EnumSet.allOf(RandomFaults.Kind.class))) {
                while (faults.faultCount() < 10) {
                    try (WireClient client = WireClient.connect(
                            ensemble.member(1 + acknowledgedNames.size() % 3).connectString())) {
                        String name = Long.toHexString(client.getSessionId());
                        client.call(WireRequest.create("/" + name, CreateMode.PERSISTENT))
                                .requireOk();
                        acknowledgedNames.add(name);
                    } catch (RuntimeException | AssertionError _) {
                        // The member is down.
                        Thread.yield();
                    }
                }
            }
            assertThat(ensemble.member(1).server().openClient().getChildren("/"))
                    .containsAll(acknowledgedNames);
            assertThat(ensemble.report()).contains("seeds of the random faults: [" + seed + "]");
            return ensemble.history().stream()
                    .flatMap(event ->
                            event instanceof HistoryEvent.Fault fault ? Stream.of(fault.description()) : Stream.empty())
                    .skip(4)
                    .limit(20)
                    .toList();
        }
    }
}
