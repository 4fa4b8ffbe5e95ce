package io.coord.testkit.differential;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.differential.ScriptRunner.TranscriptLine;
import io.coord.testkit.differential.ScriptStep.Send;
import io.coord.testkit.wire.DigestIdentities;
import io.coord.testkit.wire.ServerFrame.Event;
import io.coord.testkit.wire.ServerFrame.Reply;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.Quotas;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooDefs.Perms;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.proto.AddWatchRequest;
import org.apache.zookeeper.proto.CheckWatchesRequest;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.CreateTTLRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.GetACLRequest;
import org.apache.zookeeper.proto.GetACLResponse;
import org.apache.zookeeper.proto.GetAllChildrenNumberRequest;
import org.apache.zookeeper.proto.GetDataRequest;
import org.apache.zookeeper.proto.RemoveWatchesRequest;
import org.apache.zookeeper.proto.SetACLRequest;
import org.apache.zookeeper.proto.SetDataRequest;
import org.junit.jupiter.api.Test;

/**
 * Tests the cases that the differential test avoids because coord intentionally replies differently. Each test states
 * the reason and asserts coord's behavior. docs/compatibility.md lists these among all the differences.
 */
class DeliberateDifferencesTest {
    private static final List<ACL> OPEN_ACL = Ids.OPEN_ACL_UNSAFE;

    /** ZooKeeper checks against committed usage, so a multi or pipelined writes can exceed a hard limit. */
    @Test
    void hardQuotaCountsPrecedingWritesInMulti() {
        assertLastReplies(
                "type=1 err=0 /q/b",
                "error=-125",
                newCreateCall("/q"),
                newCreateCall(Quotas.quotaPath("/q")),
                newCreateCall(Quotas.limitPath("/q"), "count=-1,bytes=-1=;byteHardLimit=-1;countHardLimit=2"),
                newCreateCall(Quotas.statPath("/q")),
                ScriptCall.multi(List.of(newCreateCall("/q/a"), newCreateCall("/q/b"))));
    }

    /**
     * ZooKeeper caches replies by Stat, but usage changes without a Stat change. The reference server runs with that
     * cache disabled.
     */
    @Test
    void quotaUsageIsNeverStale() {
        ScriptCall getUsage = ScriptCall.of(OpCode.getData, new GetDataRequest(Quotas.statPath("/q"), false));
        var step = new Send(
                ScriptUser.ANONYMOUS,
                newCreateCall("/q"),
                newCreateCall(Quotas.quotaPath("/q")),
                newCreateCall(Quotas.limitPath("/q")),
                newCreateCall(Quotas.statPath("/q")),
                getUsage,
                newCreateCall("/q/a"),
                getUsage);

        assertThat(collectReplies(CoordDeployment.STANDALONE, step).get(6))
                .contains(HexFormat.of().formatHex("count=2,bytes=0".getBytes(UTF_8)));
    }

    /** ZooKeeper checks a write against the old ACL until a preceding setACL has committed, which is a race. */
    @Test
    void newAclAppliesToNextPipelinedWrite() {
        ScriptCall setReadOnlyAcl = ScriptCall.of(OpCode.setACL, new SetACLRequest("/a", Ids.READ_ACL_UNSAFE, -1));

        List<String> replies = collectReplies(
                CoordDeployment.STANDALONE,
                new Send(ScriptUser.ANONYMOUS, newCreateCall("/a"), setReadOnlyAcl, newCreateCall("/a/b")));

        assertThat(replies.get(2)).startsWith("create NOAUTH");
    }

    /** ZooKeeper creates a container with a sequence number, which no client API offers. */
    @Test
    void rejectsSequentialContainer() {
        int flags = CreateMode.EPHEMERAL_SEQUENTIAL.toFlag();
        assertLastReplies(
                "OK",
                "BADARGUMENTS",
                ScriptCall.of(OpCode.createContainer, new CreateRequest("/a", null, OPEN_ACL, flags)));
    }

    /** In a multi, ZooKeeper ignores the TTL and creates a node that never expires. */
    @Test
    void rejectsCreateTtlWithoutTtlMode() {
        int flags = CreateMode.PERSISTENT.toFlag();
        ScriptCall create = ScriptCall.of(OpCode.createTTL, new CreateTTLRequest("/a", null, OPEN_ACL, flags, 1000));
        assertLastReplies("type=1 err=0 /a", "error=-8", ScriptCall.multi(List.of(create)));
    }

    /** ZooKeeper registers a watch on a null path, although it rejects a read of one. */
    @Test
    void rejectsWatchRequestWithNullPath() {
        assertLastReplies("OK", "MARSHALLINGERROR", ScriptCall.of(OpCode.addWatch, new AddWatchRequest(null, 0)));
        assertLastReplies(
                "NOWATCHER", "MARSHALLINGERROR", ScriptCall.of(OpCode.checkWatches, new CheckWatchesRequest(null, 3)));
        assertLastReplies(
                "NOWATCHER",
                "MARSHALLINGERROR",
                ScriptCall.of(OpCode.removeWatches, new RemoveWatchesRequest(null, 3)));
    }

    /** ZooKeeper throws on the null while it removes duplicates, and reports a marshalling error. */
    @Test
    void validatesNullAclSchemeAsEmptyString() {
        var entry = new ACL(Perms.ALL, new Id(null, "a"));
        var create = new CreateRequest("/a", null, List.of(OPEN_ACL.get(0), entry), 0);
        assertLastReplies("MARSHALLINGERROR", "INVALIDACL", ScriptCall.of(OpCode.create, create));
    }

    /** Reads treat the empty path as the root. For that path, ZooKeeper counts the root among its own descendants. */
    @Test
    void descendantCountOfEmptyPathExcludesRoot() {
        ScriptCall countDescendants = ScriptCall.of(OpCode.getAllChildrenNumber, new GetAllChildrenNumberRequest(""));
        assertLastReplies("00000004", "00000003", countDescendants);
    }

    /**
     * Curator replaces its connect string with the content of the config node, so the node must match the membership.
     */
    @Test
    void rejectsSuperUserWriteToEnsembleConfigNode() {
        var write = new Send(
                ScriptUser.SUPER, ScriptCall.of(OpCode.setData, new SetDataRequest(ZooDefs.CONFIG_NODE, null, -1)));

        assertThat(collectReplies(CoordDeployment.VIA_FOLLOWER, write).get(1)).startsWith("setData BADARGUMENTS");
    }

    /** ZooKeeper closes the connection without a reply on deleteContainer, and executes createSession. */
    @Test
    void rejectsInternalOpcodesAsUnimplemented() {
        assertLastReplies(
                "closed by the server",
                "UNIMPLEMENTED",
                ScriptCall.of(OpCode.deleteContainer, new DeleteRequest("/a", -1)));
        assertThat(collectReplies(
                        CoordDeployment.STANDALONE,
                        new Send(ScriptUser.ANONYMOUS, ScriptCall.of(OpCode.createSession))))
                .first()
                .asString()
                .contains("UNIMPLEMENTED");
    }

    /** ZooKeeper does the opposite. In coord a slow write does not delay a ping, and an identity is a log entry. */
    @Test
    void repliesToPingBeforePendingWriteAndToAuthAfterIt() {
        try (ServerUnderTest coord = CoordDeployment.VIA_FOLLOWER.get();
                WireClient client = WireClient.connect(coord.address())) {
            client.send(
                    WireRequest.create("/a", CreateMode.PERSISTENT),
                    WireRequest.auth("digest", "a:a"),
                    WireRequest.ping());

            assertThat(Stream.generate(client::readReply).limit(3))
                    .map(Reply::xid)
                    .containsExactly(-2, 1, -4);
        }
    }

    /** coord logs each session resume and each identity, so its zxids match ZooKeeper's only in their order. */
    @Test
    void resumingSessionConsumesZxid() {
        assertThat(countZxidsConsumedByResume(ApacheZooKeeper::start)).isZero();
        assertThat(countZxidsConsumedByResume(CoordDeployment.STANDALONE)).isPositive();
    }

    private static long countZxidsConsumedByResume(Supplier<ServerUnderTest> server) {
        try (ServerUnderTest target = server.get();
                WireClient originalClient = WireClient.connect(target.address())) {
            long initialZxid =
                    originalClient.call(WireRequest.exists("/", false)).zxid();
            try (WireClient resumedClient = originalClient.resumeSession(target.address())) {
                return resumedClient.call(WireRequest.exists("/", false)).zxid() - initialZxid;
            }
        }
    }

    /** ZooKeeper lists the identities in hash table order, which no client can rely on. */
    @Test
    void expandsAuthAclEntryInAuthenticationOrder() {
        try (ServerUnderTest coord = CoordDeployment.STANDALONE.get();
                WireClient client = WireClient.connect(coord.address())) {
            List<String> credentials = List.of("c:c", "a:a", "d:d", "b:b");
            credentials.forEach(credential -> client.call(WireRequest.auth("digest", credential)));

            client.call(WireRequest.of(OpCode.create, new CreateRequest("/a", null, Ids.CREATOR_ALL_ACL, 0)));

            Reply reply = client.call(WireRequest.of(OpCode.getACL, new GetACLRequest("/a")));
            assertThat(reply.decodeBody(new GetACLResponse()).getAcl())
                    .map(ACL::getId)
                    .isEqualTo(credentials.stream()
                            .map(DigestIdentities::createDigestId)
                            .toList());
        }
    }

    /** ZooKeeper deletes them in hash table order. Both servers delete them atomically, with one zxid. */
    @Test
    void deletesSessionEphemeralsAtOneZxidInUnspecifiedOrder() {
        try (ServerUnderTest coord = CoordDeployment.STANDALONE.get();
                WireClient client = WireClient.connect(coord.address())) {
            List<String> paths = List.of("/c", "/a", "/b");
            paths.forEach(path -> client.call(WireRequest.create(path, CreateMode.EPHEMERAL)));
            client.call(WireRequest.addWatch("/", AddWatchMode.PERSISTENT_RECURSIVE));

            long zxid = client.call(WireRequest.closeSession()).zxid();

            assertThat(client.drainEvents())
                    .allMatch(event -> event.zxid() == zxid)
                    .map(Event::path)
                    .containsExactlyInAnyOrderElementsOf(paths);
        }
    }

    /** Sends {@code calls} one at a time, and checks each server's reply to the last. */
    private static void assertLastReplies(String expectedFromZooKeeper, String expectedFromCoord, ScriptCall... calls) {
        ScriptStep[] script =
                Stream.of(calls).map(call -> new Send(ScriptUser.SUPER, call)).toArray(ScriptStep[]::new);
        int lastIndex = ScriptUser.SUPER.credentials.size() + calls.length - 1;
        assertThat(collectReplies(ApacheZooKeeper::start, script).get(lastIndex))
                .contains(expectedFromZooKeeper);
        assertThat(collectReplies(CoordDeployment.STANDALONE, script).get(lastIndex))
                .contains(expectedFromCoord);
    }

    /** Returns the transcript lines after the handshake. */
    private static List<String> collectReplies(Supplier<ServerUnderTest> server, ScriptStep... script) {
        return ScriptRunner.runScript(List.of(script), server).stream()
                .skip(1)
                .map(TranscriptLine::text)
                .toList();
    }

    private static ScriptCall newCreateCall(String path) {
        return newCreateCall(path, "");
    }

    private static ScriptCall newCreateCall(String path, String data) {
        return ScriptCall.of(OpCode.create, new CreateRequest(path, data.getBytes(UTF_8), OPEN_ACL, 0));
    }
}
