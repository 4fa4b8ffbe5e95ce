package io.coord.testkit.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.testkit.differential.ScriptRunner.TranscriptLine;
import io.coord.testkit.differential.ScriptStep.Send;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Quotas;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.AddWatchRequest;
import org.apache.zookeeper.proto.CheckVersionRequest;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.SetACLRequest;
import org.apache.zookeeper.proto.SetDataRequest;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * {@code -Ddifferential.operations} sets the total number of operations, and {@code -Ddifferential.seed} the seed of
 * the first script. Each further script uses the next seed, and the seed selects its deployment.
 */
class DifferentialTest {
    private static final int SCRIPT_LENGTH = 1000;
    private static final int OPERATION_COUNT = Integer.getInteger("differential.operations", 40_000);
    private static final long FIRST_SEED = Long.getLong("differential.seed", 1);

    private static final int REPLY_HEADER_BYTES = 16;
    private static final int STAT_BYTES = 68;
    private static final int CVERSION_OFFSET = 36;

    @ParameterizedTest
    @EnumSource
    void repliesMatchZooKeeperOnRandomScripts(CoordDeployment deployment) {
        var checker = new DifferentialChecker(ApacheZooKeeper::start, deployment);
        LongStream.iterate(FIRST_SEED, seed -> (seed - FIRST_SEED) * SCRIPT_LENGTH < OPERATION_COUNT, seed -> seed + 1)
                .filter(seed -> Math.floorMod(seed, CoordDeployment.values().length) == deployment.ordinal())
                .forEach(seed -> checker.checkSeed(seed, SCRIPT_LENGTH));
    }

    @Test
    void edgeCasePathsMatchZooKeeperForEveryOperation() {
        List<ScriptCall> calls = new ArrayList<>(List.of(newCreateCall("/a"), newCreateCall("/a/a")));
        for (String path : ArgumentGenerator.EDGE_CASE_PATHS) {
            calls.add(ScriptCall.of(OpCode.addWatch, new AddWatchRequest(path, AddWatchMode.PERSISTENT.getMode())));
            calls.addAll(createWriteCalls(path));
            calls.addAll(createReadCalls(path));
        }
        calls.addAll(createWriteCalls(null));
        calls.addAll(createReadCalls(null));

        assertStandaloneMatchesZooKeeper(calls);
    }

    private static List<ScriptCall> createWriteCalls(@Nullable String path) {
        int sequentialFlags = CreateMode.PERSISTENT_SEQUENTIAL.toFlag();
        ScriptCall createSequential =
                ScriptCall.of(OpCode.create2, new CreateRequest(path, null, Ids.OPEN_ACL_UNSAFE, sequentialFlags));
        ScriptCall setData = ScriptCall.of(OpCode.setData, new SetDataRequest(path, null, -1));
        ScriptCall setAcl = ScriptCall.of(OpCode.setACL, new SetACLRequest(path, Ids.OPEN_ACL_UNSAFE, -1));
        ScriptCall check = ScriptCall.of(OpCode.check, new CheckVersionRequest(path, -1));
        ScriptCall delete = ScriptCall.of(OpCode.delete, new DeleteRequest(path, -1));
        List<ScriptCall> writes =
                new ArrayList<>(List.of(newCreateCall(path), createSequential, setData, setAcl, delete));
        Stream.of(newCreateCall(path), createSequential, setData, check, delete)
                .forEach(operation -> writes.add(ScriptCall.multi(List.of(operation))));
        return writes;
    }

    private static ScriptCall newCreateCall(@Nullable String path) {
        return ScriptCall.of(OpCode.create, new CreateRequest(path, null, Ids.OPEN_ACL_UNSAFE, 0));
    }

    @Test
    void systemNodesMatchZooKeeper() {
        List<ScriptCall> calls = new ArrayList<>();
        for (String path : List.of("/", "/zookeeper", Quotas.quotaZookeeper, ZooDefs.CONFIG_NODE)) {
            calls.addAll(createReadCalls(path));
            calls.add(ScriptCall.of(OpCode.delete, new DeleteRequest(path, -1)));
            calls.add(newCreateCall(path));
            calls.add(ScriptCall.of(OpCode.setData, new SetDataRequest(path, new byte[1], -1)));
            calls.add(ScriptCall.of(OpCode.setACL, new SetACLRequest(path, Ids.OPEN_ACL_UNSAFE, 0)));
        }

        assertStandaloneMatchesZooKeeper(calls);
    }

    private static List<ScriptCall> createReadCalls(@Nullable String path) {
        // Each of these request bodies starts with a path, and bytes after the end of a record are ignored.
        var body = new GetDataRequest(path, false);
        List<ScriptCall> reads = new ArrayList<>();
        IntStream.of(OpCode.exists, OpCode.getData, OpCode.getChildren, OpCode.getChildren2, OpCode.getACL)
                .forEach(opcode -> reads.add(ScriptCall.of(opcode, body)));
        IntStream.of(OpCode.getEphemerals, OpCode.sync).forEach(opcode -> reads.add(ScriptCall.of(opcode, body)));
        reads.add(CallGenerator.newDescendantCountCall(path));
        reads.add(ScriptCall.multiRead(List.of(ScriptCall.of(OpCode.getData, body))));
        return reads;
    }

    private static void assertStandaloneMatchesZooKeeper(List<ScriptCall> calls) {
        List<ScriptStep> script = Stream.of(ScriptUser.ANONYMOUS, ScriptUser.SUPER)
                .flatMap(user -> calls.stream().<ScriptStep>map(call -> new Send(user, call)))
                .toList();
        assertThat(new DifferentialChecker(ApacheZooKeeper::start, CoordDeployment.STANDALONE).findMismatch(script))
                .isEmpty();
    }

    @Test
    void scriptsCoverEveryOpcodeErrorCodeAndEventType() {
        Set<String> covered = new HashSet<>();
        for (long seed = 1; seed <= 6; seed++) {
            for (TranscriptLine line : ScriptRunner.runScript(
                    ScriptGenerator.generateScript(seed, SCRIPT_LENGTH), ApacheZooKeeper::start)) {
                String[] tokens = line.text().split(" ");
                covered.add(tokens[0] + " " + tokens[1]);
                covered.add(tokens[1]);
            }
        }

        assertThat(covered)
                .containsAll(Stream.of("""
                                create create2 createContainer createTTL delete setData setACL multi closeSession
                                exists getData getChildren getChildren2 getACL getAllChildrenNumber getEphemerals
                                multiRead sync ping auth whoAmI addWatch checkWatches removeWatches setWatches
                                setWatches2""".split("\\s"))
                        .map(opcode -> opcode + " OK")
                        .toList())
                .contains("""
                        MARSHALLINGERROR UNIMPLEMENTED BADARGUMENTS NONODE NOAUTH BADVERSION NOCHILDRENFOREPHEMERALS
                        NODEEXISTS NOTEMPTY INVALIDACL AUTHFAILED NOWATCHER RECONFIGDISABLED QUOTAEXCEEDED
                        NodeCreated NodeDeleted NodeDataChanged NodeChildrenChanged""".split("\\s"));
    }

    @Test
    void detectsWrongStatField() {
        assertMismatchDetected("cversion=-", frame -> {
            int offset = REPLY_HEADER_BYTES + CVERSION_OFFSET;
            if (frame.limit() == REPLY_HEADER_BYTES + STAT_BYTES && frame.getInt(offset) > 0) {
                frame.putInt(offset, -frame.getInt(offset));
            }
            return true;
        });
    }

    @Test
    void detectsDroppedWatchEvent() {
        assertMismatchDetected(
                "event NodeDataChanged",
                frame -> frame.getInt(0) != -1
                        || frame.getInt(REPLY_HEADER_BYTES) != EventType.NodeDataChanged.getIntValue());
    }

    private static void assertMismatchDetected(String expectedMessage, Predicate<ByteBuffer> frameFilter) {
        var checker = new DifferentialChecker(
                ApacheZooKeeper::start, () -> FrameTamperingProxy.start(CoordDeployment.STANDALONE.get(), frameFilter));

        assertThatThrownBy(() -> checker.checkSeed(1, SCRIPT_LENGTH))
                .hasMessageContaining("-Ddifferential.seed=1 ")
                .hasMessageContaining(expectedMessage)
                .satisfies(failure -> assertThat(failure.getMessage().lines())
                        .as("a shrunk script")
                        .hasSizeLessThan(12));
    }
}
