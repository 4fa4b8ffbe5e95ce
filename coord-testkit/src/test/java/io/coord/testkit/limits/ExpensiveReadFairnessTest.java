package io.coord.testkit.limits;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import io.coord.zab.internal.log.Zxid;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.GetAllChildrenNumberRequest;
import org.apache.zookeeper.proto.GetAllChildrenNumberResponse;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ExpensiveReadFairnessTest {
    private static final int NODE_COUNT = 50_000;
    private static final int READER_COUNT = 50;
    private static final int READS_PER_READER = 1000;
    private static final Duration SESSION_TIMEOUT = Duration.ofSeconds(60);

    private final List<WireClient> readers = new ArrayList<>();

    @AfterEach
    void closeReaders() {
        readers.forEach(WireClient::close);
    }

    @Test
    void getAllChildrenNumberLoadCausesNoStarvationOrElection() {
        try (CoordEnsemble ensemble = CoordEnsemble.builder()
                        .set("coord.electionTimeoutMs", "5000")
                        .set("forceSync", "no")
                        .start();
                WireClient writer = WireClient.connect(ensemble.leader().connectString())) {
            writer.call(WireRequest.create("/big", CreateMode.PERSISTENT)).requireOk();
            WireRequest createHundredNodes = WireRequest.multi(
                    BulkRequests.repeatRequest(100, WireRequest.create("/big/n", CreateMode.PERSISTENT_SEQUENTIAL)));
            BulkRequests.sendPipelined(writer, NODE_COUNT / 100, i -> createHundredNodes);
            int epoch = Zxid.getEpoch(writer.getLastZxid());
            WireRequest countRequest =
                    WireRequest.of(OpCode.getAllChildrenNumber, new GetAllChildrenNumberRequest("/big"));
            String leaderAddress = ensemble.leader().connectString();
            IntStream.range(0, READER_COUNT)
                    .forEach(i -> readers.add(WireClient.connect(leaderAddress, SESSION_TIMEOUT)));

            for (WireClient reader : readers) {
                reader.send(WireRequest.setData("/big", null, -1));
                reader.send(BulkRequests.repeatRequest(READS_PER_READER, countRequest));
            }
            for (int version = 0; version < 20; version++) {
                writer.call(WireRequest.setData("/", null, version)).requireOk();
                writer.call(WireRequest.getChildren("/", false)).requireOk();
            }

            for (WireClient reader : readers) {
                // The server withholds replies after a session's lease lapses, so touch the session first.
                reader.send(countRequest);
                reader.readReply().requireOk();
                assertThat(reader.readReply()
                                .decodeBody(new GetAllChildrenNumberResponse())
                                .getTotalNumber())
                        .isEqualTo(NODE_COUNT);
            }
            writer.call(WireRequest.setData("/", null, -1)).requireOk();
            assertThat(Zxid.getEpoch(writer.getLastZxid())).isEqualTo(epoch);
        }
    }
}
