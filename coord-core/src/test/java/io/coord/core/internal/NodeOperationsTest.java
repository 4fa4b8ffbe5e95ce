package io.coord.core.internal;

import static io.coord.core.internal.TestRequests.create;
import static io.coord.core.internal.TestRequests.createWithAcl;
import static io.coord.core.internal.TestRequests.createWithData;
import static io.coord.core.internal.TestRequests.createWithTtl;
import static io.coord.core.internal.TestRequests.delete;
import static io.coord.core.internal.TestRequests.path;
import static io.coord.core.internal.TestRequests.setAcl;
import static io.coord.core.internal.TestRequests.setData;
import static io.coord.core.internal.TestRequests.watchChildren;
import static io.coord.core.internal.TestRequests.watchData;
import static io.coord.core.internal.TestRequests.watchExists;
import static io.coord.core.internal.TestRequests.worldAcl;
import static io.coord.core.internal.command.ErrorCode.BAD_ARGUMENTS;
import static io.coord.core.internal.command.ErrorCode.BAD_VERSION;
import static io.coord.core.internal.command.ErrorCode.INVALID_ACL;
import static io.coord.core.internal.command.ErrorCode.MARSHALLING_ERROR;
import static io.coord.core.internal.command.ErrorCode.NOT_EMPTY;
import static io.coord.core.internal.command.ErrorCode.NO_AUTH;
import static io.coord.core.internal.command.ErrorCode.NO_CHILDREN_FOR_EPHEMERALS;
import static io.coord.core.internal.command.ErrorCode.NO_NODE;
import static io.coord.core.internal.command.ErrorCode.OK;
import static io.coord.core.internal.command.ErrorCode.RUNTIME_INCONSISTENCY;
import static io.coord.core.internal.command.ErrorCode.UNIMPLEMENTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.ChildNames;
import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.NodeCreateMode;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.tree.NodeRecord;
import io.coord.core.internal.tree.NodeStat;
import io.coord.core.internal.tree.NodeType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeOperationsTest {
    private final TestMember member = new TestMember();
    private final StateMachineClient client = member.connect();

    @Test
    void initialTreeContainsUndeletableSystemNodes() {
        assertThat(client.getStat("/")).isEqualTo(new NodeStat(0, 0, 0, 0, 0, -1, 0, 0, 0, 1, 0));
        assertThat(client.getStat("/zookeeper")).isEqualTo(new NodeStat(0, 0, 0, 0, 0, -2, 0, 0, 0, 2, 0));
        assertThat(client.getStat("/zookeeper/config")).isEqualTo(new NodeStat(0, 0, 0, 0, 0, 0, -1, 0, 0, 0, 0));
        assertThat(client.getDataAsString("/zookeeper/quota")).isEmpty();
        assertThat(client.read(new ReadRequest.CountDescendants(path("/"))))
                .isEqualTo(new RequestResult.CountResult(3));
        for (String systemPath : List.of("/", "/zookeeper", "/zookeeper/quota", "/zookeeper/config")) {
            assertThat(client.executeForCode(delete(systemPath))).isEqualTo(BAD_ARGUMENTS);
        }
    }

    @Test
    void eachWriteUpdatesOnlyItsStatFields() {
        client.writeAll(createWithData("/a", "one"));
        assertThat(client.getStat("/a")).isEqualTo(new NodeStat(2, 2, 1000, 1000, 0, 0, 0, 0, 3, 0, 2));
        member.timeMillis = 2000;
        client.writeAll(
                setData("/a", "two"), setAcl("/a", AclEntry.OPEN), create("/a/b"), create("/a/c"), delete("/a/b"));
        client.writeAll(setData("/a/c", "child"));
        assertThat(client.getStat("/a")).isEqualTo(new NodeStat(2, 3, 1000, 2000, 1, 3, 1, 0, 3, 1, 7));
        assertThat(client.getDataAsString("/a")).isEqualTo("two");
    }

    @Test
    void distinguishesNullDataFromEmptyData() {
        client.writeAll(createWithData("/a", null));
        assertThat(client.getDataAsString("/a")).isNull();
        client.writeAll(setData("/a", ""));
        assertThat(client.getDataAsString("/a")).isEmpty();
        client.writeAll(setData("/a", null));
        assertThat(client.getDataAsString("/a")).isNull();
    }

    @ParameterizedTest
    @CsvSource({
        // path, then the expected codes of create, delete, setData and getData
        "'',           BAD_ARGUMENTS, BAD_ARGUMENTS, BAD_ARGUMENTS, OK",
        "a,            BAD_ARGUMENTS, BAD_ARGUMENTS, BAD_ARGUMENTS, NO_NODE",
        "a/b,          NO_NODE,       NO_NODE,       BAD_ARGUMENTS, NO_NODE",
        "/,            NODE_EXISTS,   BAD_ARGUMENTS, OK,            OK",
        "//,           BAD_ARGUMENTS, NO_NODE,       BAD_ARGUMENTS, NO_NODE",
        "//a,          BAD_ARGUMENTS, NO_NODE,       BAD_ARGUMENTS, NO_NODE",
        "/a/,          BAD_ARGUMENTS, NO_NODE,       BAD_ARGUMENTS, NO_NODE",
        "/a/..,        BAD_ARGUMENTS, NO_NODE,       BAD_ARGUMENTS, NO_NODE",
        "/a//b,        NO_NODE,       NO_NODE,       BAD_ARGUMENTS, NO_NODE",
        "/missing/x/,  NO_NODE,       NO_NODE,       BAD_ARGUMENTS, NO_NODE",
        "/missing/x,   NO_NODE,       NO_NODE,       NO_NODE,       NO_NODE",
        "/missing/x~y, BAD_ARGUMENTS, BAD_ARGUMENTS, BAD_ARGUMENTS, NO_NODE",
        "/a,           NODE_EXISTS,   NOT_EMPTY,     OK,            OK"
    })
    void returnsOperationSpecificErrorForInvalidPath(
            String pathTemplate,
            ErrorCode expectedForCreate,
            ErrorCode expectedForDelete,
            ErrorCode expectedForSetData,
            ErrorCode expectedForGetData) {
        String path = pathTemplate.replace('~', '\0');
        client.writeAll(create("/a"), create("/a/b"));
        assertThat(client.executeForCode(create(path))).isEqualTo(expectedForCreate);
        assertThat(client.executeForCode(delete(path))).isEqualTo(expectedForDelete);
        assertThat(client.executeForCode(setData(path, "x"))).isEqualTo(expectedForSetData);
        assertThat(client.executeForCode(new WriteRequest.Check(path(path), -1)))
                .isEqualTo(expectedForSetData);
        assertThat(client.executeForCode(watchData(path))).isEqualTo(expectedForGetData);
    }

    @Test
    void returnsErrorOfFirstFailedCheck() {
        client.writeAll(createWithAcl("/locked", worldAcl(AclEntry.READ)), create("/e", NodeCreateMode.EPHEMERAL));
        assertThat(client.executeForCode(createWithTtl("no slash", 0))).isEqualTo(UNIMPLEMENTED);
        assertThat(client.executeForCode(createWithAcl("no slash", null))).isEqualTo(BAD_ARGUMENTS);
        assertThat(client.executeForCode(createWithAcl("/missing/x", null))).isEqualTo(INVALID_ACL);
        assertThat(client.executeForCode(create("/locked/.."))).isEqualTo(NO_AUTH);
        assertThat(client.executeForCode(create("/e/.."))).isEqualTo(BAD_ARGUMENTS);
        assertThat(client.executeForCode(create("/e/x"))).isEqualTo(NO_CHILDREN_FOR_EPHEMERALS);
        assertThat(client.executeForCode(delete("/locked/missing"))).isEqualTo(NO_AUTH);
        assertThat(client.executeForCode(setAcl("/missing", List.of()))).isEqualTo(INVALID_ACL);
        assertThat(client.executeForCode(new WriteRequest.SetData(path("/locked"), null, 9)))
                .isEqualTo(NO_AUTH);
        assertThat(client.executeForCode(watchExists("/a\0"))).isEqualTo(BAD_ARGUMENTS);
    }

    @Test
    void rejectsWriteWithWrongExpectedVersion() {
        client.writeAll(create("/a"), create("/a/b"), setData("/a", "x"));
        assertThat(client.executeForCode(new WriteRequest.SetData(path("/a"), null, 0)))
                .isEqualTo(BAD_VERSION);
        assertThat(client.executeForCode(new WriteRequest.Delete(path("/a"), 0)))
                .isEqualTo(BAD_VERSION);
        assertThat(client.executeForCode(new WriteRequest.Delete(path("/a"), 1)))
                .isEqualTo(NOT_EMPTY);
        assertThat(client.executeForCode(new WriteRequest.SetAcl(path("/a"), AclEntry.OPEN, 1)))
                .isEqualTo(BAD_VERSION);
        assertThat(client.executeForCode(new WriteRequest.SetAcl(path("/a"), AclEntry.OPEN, 0)))
                .isEqualTo(OK);
    }

    @Test
    void sequenceNumberCountsOnlyCommittedCreates() {
        WriteRequest sequentialCreate = create("/a/", NodeCreateMode.PERSISTENT_SEQUENTIAL);
        client.writeAll(create("/a"), create("/a/plain"));
        assertThat(client.createAndGetPath(sequentialCreate)).isEqualTo("/a/0000000001");
        client.writeAll(delete("/a/plain"));
        client.writeMulti(sequentialCreate, delete("/missing"));
        assertThat(client.createAndGetPath(sequentialCreate)).isEqualTo("/a/0000000002");
    }

    @Test
    void sequenceNumberWrapsAndVersionSkipsMinusOne() {
        NodeStat stat = new NodeStat(0, 0, 0, 0, -2, 0, 0, 0, 0, 0, 0);
        NodeRecord nodeNearOverflow =
                new NodeRecord(path("/a"), null, AclEntry.OPEN, stat, Integer.MAX_VALUE, NodeType.PERSISTENT);
        StateMachineClient overflowClient = new TestMember(new StateMachineBuilder(1, WatchAndReplyLimits.DEFAULT)
                        .addNode(nodeNearOverflow)
                        .build())
                .connect();
        WriteRequest sequentialCreate = create("/a/n", NodeCreateMode.PERSISTENT_SEQUENTIAL);
        assertThat(overflowClient.createAndGetPath(sequentialCreate)).isEqualTo("/a/n2147483647");
        assertThat(overflowClient.createAndGetPath(sequentialCreate)).isEqualTo("/a/n-2147483648");
        assertThat(overflowClient.createAndGetPath(sequentialCreate)).isEqualTo("/a/n-2147483647");
        overflowClient.writeAll(setData("/a", "x"));
        assertThat(overflowClient.getStat("/a").version()).isZero();
    }

    @Test
    void multiOperationsSeeEffectsOfEarlierOperations() {
        List<RequestResult> results = client.writeMulti(
                create("/broker", NodeCreateMode.EPHEMERAL),
                setData("/broker", "up"),
                new WriteRequest.Check(path("/broker"), 1));
        assertThat(results)
                .containsExactly(
                        new RequestResult.CreateResult(
                                path("/broker"), new NodeStat(2, 2, 1000, 1000, 0, 0, 0, client.sessionId, 0, 0, 2)),
                        new RequestResult.StatResult(
                                new NodeStat(2, 2, 1000, 1000, 1, 0, 0, client.sessionId, 2, 0, 2)),
                        RequestResult.EMPTY);
    }

    @Test
    void failedMultiIdentifiesFailedOperation() {
        assertThat(client.writeMulti(create("/a"), new WriteRequest.Reject(BAD_ARGUMENTS), create("/b")))
                .containsExactly(
                        new RequestResult.ErrorResult(OK),
                        new RequestResult.ErrorResult(BAD_ARGUMENTS),
                        new RequestResult.ErrorResult(RUNTIME_INCONSISTENCY));
        assertThat(client.getChildren("/")).containsExactly("zookeeper");
        assertThat(client.writeMulti()).isEmpty();
    }

    @Test
    void multiReadRequestsFailIndependentlyAndRegisterNoWatch() {
        RequestResult result =
                client.read(new ReadRequest.MultiRead(List.of(watchData("/missing"), watchChildren("/"))));
        assertThat(((RequestResult.MultiResult) result).results())
                .map(StateMachineClient::getErrorCode)
                .containsExactly(NO_NODE, OK);
        assertThat(member.state.getWatchCount()).isZero();
    }

    @Test
    void rejectsMultiReadWithOversizedReply() {
        client.writeAll(createWithData("/large", "x".repeat(1_000_000)));
        assertThat(client.executeForCode(new ReadRequest.MultiRead(Collections.nCopies(200, watchData("/large")))))
                .isEqualTo(MARSHALLING_ERROR);
    }

    @Test
    void cachesLargeChildListUntilItChanges() {
        client.writeAll(create("/a"));
        IntStream.range(0, 100).forEach(i -> client.writeAll(create("/a/" + i)));
        ChildNames cachedNames = ((RequestResult.ChildrenResult) client.read(watchChildren("/a"))).names();
        assertThat(((RequestResult.ChildrenResult) client.read(watchChildren("/a"))).names())
                .isSameAs(cachedNames);
        client.writeMulti(delete("/a/0"), create("/a/new"));
        assertThat(client.getChildren("/a")).hasSize(100).contains("new").doesNotContain("0");
    }

    @Test
    void paginationReturnsEachStableChildOnceDuringWrites() {
        client.writeAll(create("/a"));
        List<String> stableNames =
                IntStream.range(0, 200).mapToObj(i -> "stable" + i).toList();
        stableNames.forEach(name -> client.writeAll(create("/a/" + name)));
        List<String> returnedNames = new ArrayList<>();
        long cursor = ReadRequest.ChildrenPage.START_CURSOR;
        for (boolean grow = true; cursor != RequestResult.PageResult.END_CURSOR; grow = !grow) {
            RequestResult.PageResult page =
                    (RequestResult.PageResult) client.read(new ReadRequest.ChildrenPage(path("/a"), cursor, 50));
            assertThat(page.names().count()).isBetween(0, 50);
            returnedNames.addAll(page.names().toList());
            cursor = page.cursor();
            for (int i = 0; i < 2000; i++) {
                client.writeAll(grow ? create("/a/transient" + i) : delete("/a/transient" + i));
            }
        }
        assertThat(returnedNames).doesNotHaveDuplicates().containsAll(stableNames);
        assertThat(client.executeForCode(new ReadRequest.ChildrenPage(path("/a"), 0, 0)))
                .isEqualTo(BAD_ARGUMENTS);
    }

    @Test
    void publishedConfigDoesNotAffectReplicatedState() {
        List<NodeRecord> initialNodes = member.state.dumpNodes();
        long initialDigest = member.state.getDigest();
        client.read(watchData("/zookeeper/config"));
        member.state.publishConfig("version=7".getBytes(UTF_8), 7);
        assertThat(client.drainEvents()).containsExactly("DATA_CHANGED /zookeeper/config");
        assertThat(client.getDataAsString("/zookeeper/config")).isEqualTo("version=7");
        assertThat(client.getStat("/zookeeper/config")).isEqualTo(new NodeStat(0, 7, 0, 0, -1, 0, -1, 0, 9, 0, 0));
        client.read(watchData("/zookeeper/config"));
        member.state.publishConfig("version=7".getBytes(UTF_8), 7);
        assertThat(client.drainEvents()).isEmpty();
        assertThat(member.state.dumpNodes()).isEqualTo(initialNodes);
        assertThat(member.state.getDigest()).isEqualTo(initialDigest);
    }

    @Test
    void superUserCanWriteConfigNodeUnlessItHoldsMembership() {
        StateMachineClient superUser = member.connect(Identity.SUPER);
        assertThat(client.executeForCode(setData("/zookeeper/config", "x"))).isEqualTo(NO_AUTH);
        superUser.writeAll(setData("/zookeeper/config", "x"));
        assertThat(client.getDataAsString("/zookeeper/config")).isEqualTo("x");
        assertThat(client.getStat("/zookeeper/config").version()).isEqualTo(1);
        member.apply(TestRequests.ENABLE_ALL_FEATURES);
        assertThat(superUser.executeForCode(setData("/zookeeper/config", "y"))).isEqualTo(BAD_ARGUMENTS);
    }
}
