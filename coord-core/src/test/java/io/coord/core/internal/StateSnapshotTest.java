package io.coord.core.internal;

import static io.coord.core.internal.TestRequests.ALICE;
import static io.coord.core.internal.TestRequests.ALICE_ONLY_ACL;
import static io.coord.core.internal.TestRequests.ENABLE_ALL_FEATURES;
import static io.coord.core.internal.TestRequests.create;
import static io.coord.core.internal.TestRequests.createWithAcl;
import static io.coord.core.internal.TestRequests.createWithData;
import static io.coord.core.internal.TestRequests.createWithTtl;
import static io.coord.core.internal.TestRequests.delete;
import static io.coord.core.internal.TestRequests.paths;
import static io.coord.core.internal.TestRequests.setData;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.NodeCreateMode;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.encoding.DecodeException;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.NodeRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StateSnapshotTest {
    private final TestMember member = new TestMember();
    private final StateMachineClient client = member.connect(ALICE);

    private void createChildren(int childCount) {
        client.writeAll(create("/a"));
        IntStream.range(0, childCount).forEach(i -> client.writeAll(createWithData("/a/" + i, "x".repeat(200))));
    }

    @Test
    void traversalResumesAfterCursorNodeIsDeleted() throws DecodeException {
        createChildren(5_000);
        client.writeAll(create("/b"), create("/c"), create("/d"));
        List<NodeRecord> nodesAtSnapshotStart = member.state.dumpNodes();
        StateSnapshotWriter writer = member.state.beginSnapshot();
        List<byte[]> chunks = new ArrayList<>(List.of(writer.nextChunk()));
        client.getChildren("/a").subList(0, 4_000).forEach(name -> client.writeAll(delete("/a/" + name)));
        TestMember.drainChunks(writer, chunks);
        assertThat(chunks).allMatch(chunk -> chunk.length < 257 * 1024);
        assertThat(TestMember.loadSnapshot(chunks, 2).dumpNodes()).isEqualTo(nodesAtSnapshotStart);
    }

    @Test
    void sessionCanWriteAndResumeAfterRestart() throws DecodeException {
        client.writeAll(createWithAcl("/a", ALICE_ONLY_ACL));
        long connectionZxid = client.session().getConnectionZxid();
        member.restartFromSnapshot();
        assertThat(member.apply(new Command.Write(client.sessionId, connectionZxid, 2, setData("/a", "x"))))
                .isInstanceOf(RequestResult.StatResult.class);
        member.apply(new Command.ResumeSession(client.sessionId, 5, 1, TestMember.PASSWORD_HASH, List.of()));
        assertThat(member.callbacks).endsWith("bound 5");
    }

    @Test
    void rejectsSnapshotWithMissingChunk() {
        createChildren(4_000);
        List<byte[]> snapshot = member.takeSnapshot();
        assertThat(snapshot).hasSizeGreaterThan(2);
        for (byte[] missingChunk : snapshot) {
            List<byte[]> remainingChunks =
                    snapshot.stream().filter(chunk -> chunk != missingChunk).toList();
            assertThatThrownBy(() -> TestMember.loadSnapshot(remainingChunks, 1))
                    .isInstanceOf(DecodeException.class);
        }
    }

    @Test
    void corruptSnapshotIsRejectedOrLoadsWellFormedState() {
        member.apply(ENABLE_ALL_FEATURES);
        client.writeAll(
                createWithAcl("/a", ALICE_ONLY_ACL), create("/b", NodeCreateMode.EPHEMERAL), createWithTtl("/c", 1));
        client.writeAll(create("/a/d"), setData("/a", "x"));
        byte[] snapshot = member.takeSnapshot().get(0);
        int rejectedCount = 0;
        for (int bit = 0; bit < snapshot.length * Byte.SIZE; bit++) {
            byte[] corrupted = snapshot.clone();
            corrupted[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
            try {
                assertThat(TestMember.loadSnapshot(List.of(corrupted), 1).dumpNodes())
                        .map(NodeRecord::path)
                        .hasSize(member.state.getNodeCount())
                        .doesNotHaveDuplicates()
                        .allMatch(NodePath::isValid);
            } catch (DecodeException e) {
                rejectedCount++;
            }
        }
        assertThat(rejectedCount).isPositive();
    }

    @Test
    void rejectsConcurrentSnapshotAndNextChunkAfterAbort() {
        StateSnapshotWriter firstWriter = member.state.beginSnapshot();
        assertThatThrownBy(member.state::beginSnapshot).isInstanceOf(IllegalStateException.class);
        firstWriter.abort();
        assertThatThrownBy(firstWriter::nextChunk).isInstanceOf(IllegalStateException.class);
        assertThat(member.takeSnapshot()).isNotEmpty();
    }

    @Test
    void builderReproducesStateFromNodeRecords() {
        member.apply(ENABLE_ALL_FEATURES);
        client.writeAll(
                createWithAcl("/a", ALICE_ONLY_ACL), create("/a/e", NodeCreateMode.EPHEMERAL), createWithTtl("/t", 5));
        client.writeAll(
                setData("/", "root"), create("/zookeeper/quota/a"), create("/zookeeper/quota/a/zookeeper_stats"));
        StateMachineBuilder builder = new StateMachineBuilder(2, WatchAndReplyLimits.DEFAULT);
        member.state.forEachNode(builder::addNode);
        assertThatThrownBy(builder::build).isInstanceOf(IllegalStateException.class);
        CoordStateMachine builtState = builder.addSession(client.sessionId, 1, TestMember.PASSWORD_HASH)
                .build();
        assertThat(builtState.dumpNodes()).isEqualTo(member.state.dumpNodes());
        assertThat(builtState.findExpiredNodes(Long.MAX_VALUE, 10)).isEqualTo(paths("/t"));
    }
}
