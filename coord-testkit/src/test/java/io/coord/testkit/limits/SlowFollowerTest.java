package io.coord.testkit.limits;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.fixture.FourLetterCommandClient;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.process.ProcessEnsemble;
import io.coord.testkit.process.ServerProcess;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.nio.file.Path;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.proto.ExistsResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(OS.WINDOWS)
class SlowFollowerTest {
    private static final int WRITE_COUNT = 300;

    @Test
    void followerLaggingByMoreThanHeapSizeBlocksNoClientAndCatchesUp(@TempDir Path directory) throws Exception {
        try (ProcessEnsemble ensemble =
                new ProcessEnsemble(directory, 3, "forceSync=no\ncoord.electionTimeoutMs=3000")) {
            ensemble.startAll();
            ServerProcess leader = ensemble.awaitMemberInMode("leader");
            ServerProcess slowFollower = ensemble.awaitMemberInMode("follower");
            try (BackgroundProbeClient probeClient = new BackgroundProbeClient(leader.getAddress());
                    StockClient writer = StockClient.connect(leader.getAddress())) {
                slowFollower.pause();
                for (int version = 0; version < WRITE_COUNT; version++) {
                    writer.setData("/", BulkRequests.MEGABYTE_DATA, version);
                    if (version % 50 == 49) {
                        // Resume the follower briefly so that its link does not time out.
                        slowFollower.resume();
                        slowFollower.pause();
                    }
                }
                probeClient.awaitProgress();
                slowFollower.resume();
                assertHasEveryWrite(slowFollower);
            }

            leader.kill();
            leader.start();
            assertHasEveryWrite(leader);
            for (ServerProcess member : ensemble.getMembers()) {
                member.requireAlive();
            }
        }
    }

    @Test
    void followerReplacesLargeTreeWithSnapshotWithinItsHeap(@TempDir Path directory) throws Exception {
        // Two copies of this tree exceed the heap.
        int nodeCount = 130;
        try (ProcessEnsemble ensemble = new ProcessEnsemble(
                directory, 3, "forceSync=no\ncoord.electionTimeoutMs=3000\ncoord.maxStateBytes=150MiB")) {
            ensemble.startAll();
            ServerProcess leader = ensemble.awaitMemberInMode("leader");
            ServerProcess follower = ensemble.awaitMemberInMode("follower");
            try (StockClient writer = StockClient.connect(leader.getAddress())) {
                for (int i = 0; i < nodeCount; i++) {
                    writer.create("/" + i, BulkRequests.MEGABYTE_DATA, Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
                }
                awaitWithTimeout()
                        .until(() -> FourLetterCommandClient.sendCommand(follower.getAddress(), "srvr")
                                .contains("Node count: " + (nodeCount + 5)));
                follower.kill();
                for (int version = 0; version < WRITE_COUNT; version++) {
                    writer.setData("/", BulkRequests.MEGABYTE_DATA, version);
                }
            }
            // A new leader retains no log for the follower.
            leader.kill();
            leader.start();
            follower.start();

            assertHasEveryWrite(follower);
            assertThat(follower.readOutput()).doesNotContain("OutOfMemoryError");
        }
    }

    private static void assertHasEveryWrite(ServerProcess member) {
        awaitWithTimeout()
                .failFast(member::requireAlive)
                .ignoreExceptions()
                .until(
                        () -> {
                            try (WireClient client = WireClient.connect(member.getAddress())) {
                                client.call(WireRequest.sync()).requireOk();
                                return client.call(WireRequest.exists("/", false))
                                        .decodeBody(new ExistsResponse())
                                        .getStat()
                                        .getVersion();
                            }
                        },
                        version -> version == WRITE_COUNT);
    }
}
