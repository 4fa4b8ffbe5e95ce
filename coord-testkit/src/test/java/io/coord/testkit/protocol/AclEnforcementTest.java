package io.coord.testkit.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.wire.DigestIdentities;
import io.coord.testkit.wire.ServerFrame.Event;
import io.coord.testkit.wire.ServerFrame.Reply;
import io.coord.testkit.wire.WireClient;
import io.coord.testkit.wire.WireRequest;
import java.util.List;
import java.util.stream.Stream;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.ZooDefs.Perms;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.GetACLRequest;
import org.apache.zookeeper.proto.GetACLResponse;
import org.apache.zookeeper.proto.SetWatches;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class AclEnforcementTest {
    private static final ACL ALICE_ALL_PERMISSIONS = new ACL(Perms.ALL, DigestIdentities.createDigestId("alice:a"));

    @AutoClose
    private static final CoordEnsemble ENSEMBLE = CoordEnsemble.builder()
            .members(3)
            .set(DigestIdentities.SUPER_DIGEST_KEY, DigestIdentities.SUPER_DIGEST)
            .start();

    @AutoClose
    private final TestClientFactory clients = new TestClientFactory(ENSEMBLE);

    private final WireClient alice = connectWithDigest("alice:a");
    private final WireClient anonymous = clients.connect();

    @Test
    void recursiveWatchOmitsEventsForUnreadableChild() {
        alice.call(WireRequest.create("/parent", CreateMode.PERSISTENT)).requireOk();
        anonymous
                .call(WireRequest.addWatch("/parent", AddWatchMode.PERSISTENT_RECURSIVE))
                .requireOk();

        alice.call(newCreateRequest("/parent/secret", ALICE_ALL_PERMISSIONS)).requireOk();
        alice.call(WireRequest.setData("/parent/secret", new byte[1], -1)).requireOk();
        assertThat(anonymous.call(WireRequest.exists("/parent/secret", true)).code())
                .isEqualTo(Code.NOAUTH);
        assertThat(anonymous.call(newGetAclRequest("/parent/secret")).code()).isEqualTo(Code.NOAUTH);
        alice.call(WireRequest.delete("/parent/secret", -1)).requireOk();
        alice.call(WireRequest.create("/parent/open", CreateMode.PERSISTENT)).requireOk();

        anonymous.call(WireRequest.sync());
        assertThat(anonymous.drainEvents()).map(Event::getSummary).containsExactly("NodeCreated /parent/open");
    }

    @Test
    void setWatchesOmitsEventsForUnreadableNode() {
        alice.call(newCreateRequest("/hidden", ALICE_ALL_PERMISSIONS)).requireOk();
        List<String> paths = List.of("/hidden");
        WireRequest setWatches = WireRequest.of(OpCode.setWatches, new SetWatches(0, paths, paths, paths));

        anonymous.call(setWatches).requireOk();
        alice.call(setWatches).requireOk();

        assertThat(anonymous.drainEvents()).isEmpty();
        assertThat(alice.drainEvents())
                .map(Event::getSummary)
                .containsExactly("NodeDataChanged /hidden", "NodeCreated /hidden", "NodeChildrenChanged /hidden");
    }

    @Test
    void getAclMasksDigestHashesWithoutAdminPermission() {
        var worldReadable = new ACL(Perms.READ, Ids.ANYONE_ID_UNSAFE);
        alice.call(newCreateRequest("/masked", ALICE_ALL_PERMISSIONS, worldReadable))
                .requireOk();

        assertThat(alice.call(newGetAclRequest("/masked"))
                        .decodeBody(new GetACLResponse())
                        .getAcl())
                .containsExactly(ALICE_ALL_PERMISSIONS, worldReadable);
        assertThat(anonymous
                        .call(newGetAclRequest("/masked"))
                        .decodeBody(new GetACLResponse())
                        .getAcl())
                .containsExactly(new ACL(Perms.ALL, new Id("digest", "alice:x")), worldReadable);
    }

    @Test
    void superDigestBypassesAclOnlyWithCorrectPassword() {
        alice.call(newCreateRequest("/locked", ALICE_ALL_PERMISSIONS)).requireOk();
        WireRequest write = WireRequest.setData("/locked", new byte[1], -1);

        assertThat(connectWithDigest("super:guess").call(write).code()).isEqualTo(Code.NOAUTH);
        assertThat(connectWithDigest(DigestIdentities.SUPER_CREDENTIALS)
                        .call(write)
                        .code())
                .isEqualTo(Code.OK);
    }

    @Test
    void identityIsScopedToConnection() {
        alice.call(newCreateRequest("/mine", ALICE_ALL_PERMISSIONS)).requireOk();

        WireClient resumed = clients.resumeOnLeader(alice);

        assertThat(resumed.call(WireRequest.getData("/mine", false)).code()).isEqualTo(Code.NOAUTH);
        assertThat(resumed.call(WireRequest.setData("/mine", new byte[1], -1)).code())
                .isEqualTo(Code.NOAUTH);
    }

    @Test
    void authPacketAppliesOnlyToLaterPipelinedRequests() {
        alice.call(newCreateRequest("/piped", ALICE_ALL_PERMISSIONS)).requireOk();
        WireRequest write = WireRequest.setData("/piped", new byte[1], -1);
        WireRequest read = WireRequest.getData("/piped", false);

        anonymous.send(write, read, WireRequest.auth("digest", "alice:a"), write, read);

        assertThat(Stream.generate(anonymous::readReply).limit(5).filter(reply -> reply.xid() > 0))
                .map(Reply::code)
                .containsExactly(Code.NOAUTH, Code.NOAUTH, Code.OK, Code.OK);
    }

    @Test
    void skipAclBypassesPermissionChecksButRejectsInvalidAcl() {
        try (var skipAclEnsemble =
                CoordEnsemble.builder().members(3).set("skipACL", "yes").start()) {
            WireClient client = clients.connect(skipAclEnsemble.followers().get(0));
            client.call(newCreateRequest("/locked", ALICE_ALL_PERMISSIONS)).requireOk();

            client.call(WireRequest.getData("/locked", true)).requireOk();
            client.call(WireRequest.setData("/locked", new byte[1], -1)).requireOk();

            assertThat(client.drainEvents()).map(Event::getSummary).containsExactly("NodeDataChanged /locked");
            assertThat(client.call(newCreateRequest("/invalid")).code()).isEqualTo(Code.INVALIDACL);
        }
    }

    private WireClient connectWithDigest(String credentials) {
        WireClient client = clients.connect();
        client.call(WireRequest.auth("digest", credentials)).requireOk();
        return client;
    }

    private static WireRequest newCreateRequest(String path, ACL... acl) {
        return WireRequest.of(OpCode.create, new CreateRequest(path, null, List.of(acl), 0));
    }

    private static WireRequest newGetAclRequest(String path) {
        return WireRequest.of(OpCode.getACL, new GetACLRequest(path));
    }
}
