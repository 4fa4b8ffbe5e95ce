package io.coord.core.internal;

import static io.coord.core.internal.TestRequests.create;
import static io.coord.core.internal.TestRequests.delete;
import static io.coord.core.internal.TestRequests.path;
import static io.coord.core.internal.TestRequests.setData;
import static io.coord.core.internal.TestRequests.watchData;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.command.NodeCreateMode;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.encoding.DecodeException;
import io.coord.core.internal.encoding.SeededHash;
import io.coord.core.internal.tree.DataNode;
import io.coord.core.internal.tree.DataTree;
import io.coord.core.internal.tree.NodeType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests at sizes where recursion would overflow the stack and a quadratic algorithm would time out. */
class LargeStateTest {
    private final TestMember member = new TestMember();
    private final StateMachineClient client = member.connect();

    @Test
    void closesSessionWithManyEphemeralsInOneEntry() throws DecodeException {
        WriteRequest[] creates = new WriteRequest[100_000];
        Arrays.fill(creates, create("/e", NodeCreateMode.EPHEMERAL_SEQUENTIAL));
        client.writeMulti(creates);
        member.restartFromSnapshot();
        StateMachineClient watcher = member.connect();
        client.getChildren("/").forEach(name -> watcher.read(watchData("/" + name)));
        client.writeAll(new WriteRequest.CloseSession());
        assertThat(watcher.drainEvents()).hasSize(creates.length);
        assertThat(watcher.getChildren("/")).containsExactly("zookeeper");
    }

    @Test
    void countsWatchesAndSnapshotsVeryDeepTree() throws DecodeException {
        int depth = 30_000;
        member.state = TestMember.loadSnapshot(createDeepTreeSnapshot(depth), 1);
        StateMachineClient deepTreeClient = member.connect();
        String deepestPath = "/d".repeat(depth);
        assertThat(deepTreeClient.read(new ReadRequest.CountDescendants(path("/d"))))
                .isEqualTo(new RequestResult.CountResult(depth - 1));
        deepTreeClient.read(new ReadRequest.AddWatch(path("/d/d"), true));
        StateSnapshotWriter writer = member.state.beginSnapshot();
        deepTreeClient.writeAll(delete(deepestPath));
        assertThat(deepTreeClient.drainEvents()).containsExactly("DELETED " + deepestPath);
        List<byte[]> chunks = new ArrayList<>();
        TestMember.drainChunks(writer, chunks);
        assertThat(TestMember.loadSnapshot(chunks, 2).getNodeCount()).isEqualTo(depth + 4);
    }

    /** Builds the tree directly, because creating the nodes by path would require 1 GB of path bytes. */
    private static List<byte[]> createDeepTreeSnapshot(int depth) {
        ReplicatedData state = ReplicatedData.createInitial(new SeededHash(1));
        DataTree tree = state.tree();
        DataNode node = tree.getRoot();
        for (int i = 0; i < depth; i++) {
            node = tree.createUnlinkedChild(node, path("/d"), null, AclEntry.OPEN, NodeType.PERSISTENT);
            tree.addNode(node, 1, 1);
        }
        List<byte[]> chunks = new ArrayList<>();
        TestMember.drainChunks(new StateSnapshotWriter(state, new byte[0]), chunks);
        return chunks;
    }

    @Test
    void oneWriteNotifiesThousandsOfWatchers() {
        List<StateMachineClient> watchers =
                Stream.generate(member::connect).limit(3_000).toList();
        watchers.forEach(watcher -> watcher.read(watchData("/")));
        client.writeAll(setData("/", "x"));
        assertThat(watchers).map(StateMachineClient::drainEvents).containsOnly(List.of("DATA_CHANGED /"));
    }
}
