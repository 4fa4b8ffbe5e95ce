package io.coord.testkit.ensemble;

import static io.coord.testkit.fixture.StockClient.readTree;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.GetDataResponse;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EnsembleReplicationTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 7})
    void ensembleOfAnySizeAcceptsWritesAfterLosingMinority(int memberCount) throws Exception {
        try (CoordEnsemble ensemble = CoordEnsemble.start(memberCount)) {
            for (int killedCount = 0; killedCount < (memberCount - 1) / 2; killedCount++) {
                ensemble.leader().kill();
            }

            try (StockClient client = StockClient.connect(ensemble.leader().connectString())) {
                client.create("/written", "yes");
                assertThat(client.getText("/written")).isEqualTo("yes");
            }
        }
    }

    /**
     * With a large {@code snapshotLogBytes} the follower catches up from the log. With a small one the missing entries
     * are already purged, so it receives a snapshot.
     */
    @ParameterizedTest
    @ValueSource(strings = {"67108864", "4096"})
    void restartedFollowerCatchesUpFromLogOrSnapshot(String snapshotLogBytes) throws Exception {
        try (CoordEnsemble ensemble = CoordEnsemble.builder()
                .set("coord.snapshotLogBytes", snapshotLogBytes)
                .start()) {
            EnsembleMember laggingFollower = ensemble.followers().get(0);
            laggingFollower.kill();
            try (StockClient client = StockClient.connect(ensemble.leader().connectString())) {
                client.create("/large", "");
                for (int i = 0; i < 100; i++) {
                    client.create("/node-", "data " + i, CreateMode.PERSISTENT_SEQUENTIAL);
                    client.setData("/large", new byte[100_000], -1);
                }
                client.setText("/large", "");
            }

            laggingFollower.restart();
            ensemble.awaitReady();

            Map<String, String> tree = readTree(ensemble.leader().connectString());
            assertThat(tree).hasSize(105).isEqualTo(readTree(laggingFollower.connectString()));
            laggingFollower.restart();
            ensemble.awaitReady();
            assertThat(readTree(laggingFollower.connectString())).isEqualTo(tree);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "2"})
    void eachPipelinedReadSeesExactlyTheWritesSentBeforeIt(String ioThreads) {
        try (CoordEnsemble ensemble = CoordEnsemble.builder()
                        .set("coord.ioThreads", ioThreads)
                        .start();
                WireClient client =
                        WireClient.connect(ensemble.followers().get(0).connectString())) {
            client.call(WireRequest.create("/counter", CreateMode.PERSISTENT)).requireOk();
            List<WireRequest> requests = new ArrayList<>();
            List<Integer> expectedValues = new ArrayList<>();
            for (int value = 0; value < 200; value++) {
                requests.add(WireRequest.setData(
                        "/counter", ByteBuffer.allocate(4).putInt(value).array(), value));
                if (value % 7 == 0) {
                    requests.add(WireRequest.sync());
                }
                for (int readIndex = 0; readIndex < (value % 50 == 0 ? 150 : value % 3); readIndex++) {
                    requests.add(WireRequest.getData("/counter", false));
                    expectedValues.add(value);
                }
            }

            client.send(requests.toArray(WireRequest[]::new));

            List<Integer> actualValues = new ArrayList<>();
            for (WireRequest request : requests) {
                var reply = client.readReply().requireOk();
                if (request.opcode() == OpCode.getData) {
                    actualValues.add(ByteBuffer.wrap(
                                    reply.decodeBody(new GetDataResponse()).getData())
                            .getInt());
                }
            }
            assertThat(actualValues).isEqualTo(expectedValues);
        }
    }
}
