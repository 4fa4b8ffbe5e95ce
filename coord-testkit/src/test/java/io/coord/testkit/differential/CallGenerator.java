package io.coord.testkit.differential;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.AddWatchRequest;
import org.apache.zookeeper.proto.AuthPacket;
import org.apache.zookeeper.proto.CheckVersionRequest;
import org.apache.zookeeper.proto.CheckWatchesRequest;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.CreateTTLRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.ExistsRequest;
import org.apache.zookeeper.proto.GetACLRequest;
import org.apache.zookeeper.proto.GetAllChildrenNumberRequest;
import org.apache.zookeeper.proto.GetChildren2Request;
import org.apache.zookeeper.proto.GetChildrenRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.GetEphemeralsRequest;
import org.apache.zookeeper.proto.ReconfigRequest;
import org.apache.zookeeper.proto.RemoveWatchesRequest;
import org.apache.zookeeper.proto.SetACLRequest;
import org.apache.zookeeper.proto.SetDataRequest;
import org.apache.zookeeper.proto.SyncRequest;
import org.jspecify.annotations.Nullable;

/** Generates random calls of every type. */
final class CallGenerator {
    private static final long LONG_TTL_MILLIS = 3_600_000;
    private static final List<Long> EDGE_CASE_TTLS = List.of(-1L, 0L, (1L << 40) - 1, 1L << 40, Long.MAX_VALUE);

    private final SeededRandom random;
    private final ArgumentGenerator arguments;

    CallGenerator(ArgumentGenerator arguments) {
        random = arguments.random();
        this.arguments = arguments;
    }

    /** Returns a call whose reply arrives in request order and that leaves the connection open. */
    ScriptCall nextCall() {
        return switch (random.nextInt(10)) {
            case 0, 1, 2, 3 -> nextWrite();
            case 4 -> ScriptCall.multi(random.nextList(0, random.nextChoice(2, 2, 5), this::nextMultiOperation));
            case 5, 6, 7 -> nextWatchableRead();
            case 8 -> nextOtherRead();
            default -> nextWatchCall();
        };
    }

    ScriptCall nextWrite() {
        return random.nextBoolean(12)
                ? ScriptCall.of(
                        OpCode.setACL,
                        new SetACLRequest(arguments.nextPath(), arguments.nextAcl(), arguments.nextVersion()))
                : nextNodeChange();
    }

    private ScriptCall nextNodeChange() {
        return switch (random.nextInt(10)) {
            case 0, 1, 2, 3, 4 -> nextCreate();
            case 5, 6, 7 ->
                ScriptCall.of(OpCode.delete, new DeleteRequest(arguments.nextPath(), arguments.nextVersion()));
            default ->
                ScriptCall.of(
                        OpCode.setData,
                        new SetDataRequest(arguments.nextPath(), arguments.nextData(), arguments.nextVersion()));
        };
    }

    private ScriptCall nextMultiOperation() {
        if (arguments.nextIsEdgeCase() && random.nextBoolean(20)) {
            return random.nextBoolean(50) ? nextWatchableRead() : nextWrite();
        }
        return random.nextBoolean(20)
                ? ScriptCall.of(OpCode.check, new CheckVersionRequest(arguments.nextPath(), arguments.nextVersion()))
                : nextNodeChange();
    }

    private ScriptCall nextCreate() {
        CreateMode mode = random.nextBoolean(55)
                ? random.nextElement(List.of(CreateMode.PERSISTENT, CreateMode.PERSISTENT, CreateMode.EPHEMERAL))
                : random.nextElement(List.of(CreateMode.values()));
        // The edge-case flags omit the two contradictory combinations that coord intentionally rejects.
        if (mode.isTTL()) {
            int flags = arguments.nextIsEdgeCase() ? random.nextChoice(-1, 7) : mode.toFlag();
            long ttl = arguments.nextIsEdgeCase() ? random.nextElement(EDGE_CASE_TTLS) : LONG_TTL_MILLIS;
            return ScriptCall.of(
                    OpCode.createTTL,
                    new CreateTTLRequest(arguments.nextPath(), arguments.nextData(), arguments.nextAcl(), flags, ttl));
        }
        int opcode = mode.isContainer() ? OpCode.createContainer : random.nextChoice(OpCode.create, OpCode.create2);
        int flags = arguments.nextIsEdgeCase() ? random.nextChoice(-1, 0, 1, 4, 5, 6, 7) : mode.toFlag();
        return ScriptCall.of(
                opcode, new CreateRequest(arguments.nextPath(), arguments.nextData(), arguments.nextAcl(), flags));
    }

    private ScriptCall nextWatchableRead() {
        return switch (random.nextInt(3)) {
            case 0 -> ScriptCall.of(OpCode.exists, new ExistsRequest(arguments.nextPath(), random.nextBoolean(60)));
            case 1 ->
                ScriptCall.of(
                        OpCode.getChildren2, new GetChildren2Request(arguments.nextPath(), random.nextBoolean(60)));
            default -> nextMultiReadOperation();
        };
    }

    private ScriptCall nextMultiReadOperation() {
        return random.nextBoolean(60)
                ? ScriptCall.of(OpCode.getData, new GetDataRequest(arguments.nextPath(), random.nextBoolean(60)))
                : ScriptCall.of(
                        OpCode.getChildren, new GetChildrenRequest(arguments.nextPath(), random.nextBoolean(60)));
    }

    private ScriptCall nextOtherRead() {
        return switch (random.nextInt(8)) {
            case 0, 1 -> ScriptCall.of(OpCode.getACL, new GetACLRequest(arguments.nextPath()));
            case 2 -> newDescendantCountCall(arguments.nextPath());
            case 3 -> ScriptCall.of(OpCode.getEphemerals, new GetEphemeralsRequest(arguments.nextPath()));
            case 4 -> ScriptCall.of(OpCode.sync, new SyncRequest(arguments.nextPath()));
            case 5 -> ScriptCall.of(OpCode.whoAmI);
            default ->
                ScriptCall.multiRead(random.nextList(
                        0, 4, () -> arguments.nextIsEdgeCase() ? nextMultiOperation() : nextMultiReadOperation()));
        };
    }

    /**
     * Returns a getAllChildrenNumber call. The empty path becomes "/", because ZooKeeper's count for it is one too
     * high.
     */
    static ScriptCall newDescendantCountCall(@Nullable String path) {
        return ScriptCall.of(
                OpCode.getAllChildrenNumber, new GetAllChildrenNumberRequest("".equals(path) ? "/" : path));
    }

    private ScriptCall nextWatchCall() {
        int watcherType = arguments.nextIsEdgeCase() ? random.nextChoice(0, 6) : 1 + random.nextInt(5);
        return switch (random.nextInt(5)) {
            case 0 ->
                ScriptCall.of(
                        OpCode.addWatch,
                        new AddWatchRequest(arguments.nextPath(), arguments.nextIsEdgeCase() ? 2 : random.nextInt(2)));
            case 1, 2 -> ScriptCall.of(OpCode.checkWatches, new CheckWatchesRequest(arguments.nextPath(), watcherType));
            default -> ScriptCall.of(OpCode.removeWatches, new RemoveWatchesRequest(arguments.nextPath(), watcherType));
        };
    }

    /**
     * Returns a call that must be sent alone, because its reply may arrive out of order or it may close the connection.
     */
    ScriptCall nextUnpipelinedCall() {
        return switch (random.nextInt(10)) {
            case 0, 1, 2 -> ScriptCall.of(OpCode.ping);
            case 3, 4, 5 ->
                newAuthCall(
                        "digest", random.nextElement(List.of("carol:c", "alice:a", "alice:wrong", "dave", ":", "")));
            case 6 -> newAuthCall(random.nextElement(List.of("ip", "world", "auth", "super", "unknown")), "anyone");
            case 7 -> ScriptCall.of(OpCode.reconfig, new ReconfigRequest(null, "3", null, -1));
            case 8 -> ScriptCall.of(OpCode.check, new CheckVersionRequest(arguments.nextValidPath(), -1));
            default ->
                ScriptCall.of(random.nextChoice(OpCode.notification, OpCode.error, 10, 23, 108, Integer.MIN_VALUE));
        };
    }

    static ScriptCall newAuthCall(String scheme, String credentials) {
        return ScriptCall.of(OpCode.auth, new AuthPacket(0, scheme, credentials.getBytes(UTF_8)));
    }
}
