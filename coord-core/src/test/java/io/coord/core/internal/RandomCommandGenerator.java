package io.coord.core.internal;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.ByteSlice;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.NodeCreateMode;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.NodePath;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Generates seeded random commands of every type, over a small name set so that their paths often collide. */
final class RandomCommandGenerator {
    private static final List<String> NAMES = List.of("a", "b", "c", "é", "n-", "..", "");
    private static final List<String> QUOTA_PATHS = List.of("/a", "/a/zookeeper_limits", "/a/zookeeper_stats");
    private static final int SESSION_COUNT = 4;

    private final Random random;
    private final int bulkNodeCount;

    /** The commands also target {@link #getBulkPath} for each index below {@code bulkNodeCount}. */
    RandomCommandGenerator(long seed, int bulkNodeCount) {
        this.random = new Random(seed);
        this.bulkNodeCount = bulkNodeCount;
    }

    /** Returns the path of node {@code index} in a ternary tree, where a parent has a lower index than its children. */
    static String getBulkPath(int index) {
        StringBuilder path = new StringBuilder();
        for (int i = index; i > 0; i = (i - 1) / 3) {
            path.insert(0, "/" + i);
        }
        return "/bulk" + path;
    }

    Command nextCommand(CoordStateMachine state, long nowMillis) {
        long sessionId = 1 + random.nextInt(SESSION_COUNT);
        Session session = state.getSession(sessionId);
        if (session == null) {
            return new Command.OpenSession(sessionId, random.nextLong(), 4_000, TestMember.PASSWORD_HASH, List.of());
        }
        return switch (random.nextInt(100)) {
            case 0 -> new Command.ExpireSession(sessionId, session.getConnectionZxid());
            case 1 ->
                new Command.ResumeSession(sessionId, random.nextLong(), 6_000, TestMember.PASSWORD_HASH, List.of());
            case 2 -> TestRequests.ENABLE_ALL_FEATURES;
            case 3, 4, 5 ->
                new Command.DeleteExpiredNode(state.findExpiredNodes(nowMillis, 1).stream()
                        .findFirst()
                        .orElseGet(this::nextPath));
            default ->
                new Command.Write(
                        sessionId, session.getConnectionZxid(), session.getSequence() + 1, nextWriteRequest());
        };
    }

    List<WriteRequest> nextOperations() {
        return Stream.generate(this::nextOperation).limit(random.nextInt(5)).toList();
    }

    private WriteRequest nextWriteRequest() {
        int percentile = random.nextInt(100);
        if (percentile == 0) {
            return new WriteRequest.CloseSession();
        }
        if (percentile < 5) {
            return new WriteRequest.Authenticate(List.of(TestRequests.ALICE));
        }
        return percentile < 30 ? new WriteRequest.Multi(nextOperations()) : nextOperation();
    }

    private WriteRequest nextOperation() {
        int version = random.nextInt(5) == 0 ? random.nextInt(2) : WriteRequest.ANY_VERSION;
        return switch (random.nextInt(20)) {
            case 0 -> new WriteRequest.Check(nextPath(), version);
            case 1 -> new WriteRequest.SetAcl(nextPath(), nextAcl(), version);
            case 2 -> random.nextInt(4) == 0 ? new WriteRequest.Reject(ErrorCode.BAD_ARGUMENTS) : nextQuotaOperation();
            case 3, 4, 5, 6 -> new WriteRequest.SetData(nextPath(), nextData(), version);
            case 7, 8, 9, 10, 11, 12 -> new WriteRequest.Delete(nextPath(), version);
            default ->
                new WriteRequest.Create(nextPath(), nextData(), nextAcl(), nextCreateMode(), random.nextInt(300));
        };
    }

    private WriteRequest nextQuotaOperation() {
        NodePath path = NodePath.of("/zookeeper/quota" + pickRandom(QUOTA_PATHS));
        return random.nextInt(4) == 0
                ? new WriteRequest.Delete(path, WriteRequest.ANY_VERSION)
                : new WriteRequest.Create(
                        path, TestRequests.data("countHardLimit=40"), AclEntry.OPEN, nextCreateMode(), 100);
    }

    private NodeCreateMode nextCreateMode() {
        return random.nextBoolean() ? NodeCreateMode.PERSISTENT : pickRandom(List.of(NodeCreateMode.values()));
    }

    private NodePath nextPath() {
        boolean useBulkPath = bulkNodeCount > 0 && random.nextInt(3) > 0;
        StringBuilder path = new StringBuilder(useBulkPath ? getBulkPath(random.nextInt(bulkNodeCount)) : "");
        for (int depth = useBulkPath ? random.nextInt(2) : 1 + random.nextInt(2); depth > 0; depth--) {
            path.append('/').append(pickRandom(NAMES));
        }
        return NodePath.of(path.toString());
    }

    private ByteSlice nextData() {
        byte[] bytes = new byte[random.nextInt(4)];
        random.nextBytes(bytes);
        return random.nextInt(8) == 0 ? null : ByteSlice.of(bytes);
    }

    private List<AclEntry> nextAcl() {
        return switch (random.nextInt(20)) {
            case 0 -> null;
            case 1 -> List.of(new AclEntry(AclEntry.ALL, new Identity("auth", "")));
            case 2, 3, 4, 5 ->
                List.of(
                        AclEntry.OPEN.get(0),
                        new AclEntry(AclEntry.READ, new Identity("ip", "10.0.0." + random.nextInt(256))));
            default -> AclEntry.OPEN;
        };
    }

    private <T> T pickRandom(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
