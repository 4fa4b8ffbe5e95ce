package io.coord.core.internal;

import static io.coord.core.internal.TestRequests.ALICE;
import static io.coord.core.internal.TestRequests.ENABLE_ALL_FEATURES;
import static io.coord.core.internal.TestRequests.create;
import static io.coord.core.internal.TestRequests.delete;
import static io.coord.core.internal.TestRequests.path;
import static io.coord.core.internal.TestRequests.paths;
import static io.coord.core.internal.TestRequests.watchData;
import static io.coord.core.internal.command.ErrorCode.AUTH_FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.NodeCreateMode;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.session.Session;
import java.util.List;
import org.junit.jupiter.api.Test;

class SessionCommandsTest {
    private final TestMember member = new TestMember();
    private final StateMachineClient client = member.connect(ALICE);
    private final long connectionZxid = client.session().getConnectionZxid();

    private Command createResumeCommand(long sessionId, long connectionId, byte[] passwordHash) {
        return new Command.ResumeSession(sessionId, connectionId, 7_000, passwordHash, List.of());
    }

    @Test
    void appliesWriteOnceAndOnlyInSequence() {
        assertThat(member.apply(new Command.Write(client.sessionId, connectionZxid, 2, create("/gap"))))
                .isNull();
        assertThat(member.apply(new Command.Write(client.sessionId, connectionZxid, 1, create("/a"))))
                .isNotNull();
        assertThat(member.apply(new Command.Write(client.sessionId, connectionZxid, 1, create("/repeat"))))
                .isNull();
        assertThat(member.apply(new Command.Write(999, connectionZxid, 2, create("/unknown-session"))))
                .isNull();
        assertThat(client.getChildren("/")).containsExactlyInAnyOrder("zookeeper", "a");
    }

    @Test
    void resumeFencesOldConnectionAndKeepsEphemerals() {
        client.writeAll(create("/e", NodeCreateMode.EPHEMERAL));
        member.apply(createResumeCommand(client.sessionId, 2, TestMember.PASSWORD_HASH));
        Session session = client.session();
        assertThat(session.getConnectionZxid()).isEqualTo(member.zxid);
        assertThat(session.getSequence()).isZero();
        assertThat(session.getTimeoutMillis()).isEqualTo(7_000);
        assertThat(session.getIdentities()).isEmpty();
        assertThat(member.apply(new Command.Write(client.sessionId, connectionZxid, 1, delete("/e"))))
                .isNull();
        member.apply(new Command.ExpireSession(client.sessionId, connectionZxid));
        assertThat(client.getStat("/e").ephemeralOwner()).isEqualTo(client.sessionId);
    }

    @Test
    void ignoresDuplicateBind() {
        client.writeAll(create("/a"));
        member.callbacks.clear();
        member.apply(
                new Command.OpenSession(client.sessionId, client.sessionId, 1, TestMember.PASSWORD_HASH, List.of()));
        member.apply(createResumeCommand(client.sessionId, client.sessionId, TestMember.PASSWORD_HASH));
        assertThat(member.callbacks).isEmpty();
        assertThat(client.session().getConnectionZxid()).isEqualTo(connectionZxid);
        assertThat(client.session().getSequence()).isEqualTo(1);
    }

    @Test
    void rejectsDuplicateIdUnknownSessionAndWrongPassword() {
        member.callbacks.clear();
        member.apply(new Command.OpenSession(client.sessionId, 1, 1, TestMember.PASSWORD_HASH, List.of()));
        member.apply(new Command.OpenSession(0, 2, 1, TestMember.PASSWORD_HASH, List.of()));
        member.apply(createResumeCommand(999, 3, TestMember.PASSWORD_HASH));
        member.apply(createResumeCommand(client.sessionId, 4, Session.hashPassword(new byte[16])));
        assertThat(member.callbacks).containsExactly("rejected 1", "rejected 2", "rejected 3", "rejected 4");
        assertThat(client.session().getConnectionZxid()).isEqualTo(connectionZxid);
    }

    @Test
    void closeDeliversEventsThenResultThenSessionClosed() {
        client.writeAll(create("/e", NodeCreateMode.EPHEMERAL));
        client.read(watchData("/e"));
        member.callbacks.clear();
        client.writeAll(new WriteRequest.CloseSession());
        assertThat(member.callbacks).containsExactly("event", "applied", "closed");
        assertThat(member.state.getSessions()).isEmpty();
    }

    @Test
    void expiryDeletesOnlyEphemeralsOwnedBySession() {
        StateMachineClient otherClient = member.connect();
        client.writeAll(
                create("/mine", NodeCreateMode.EPHEMERAL),
                create("/taken", NodeCreateMode.EPHEMERAL),
                delete("/taken"));
        otherClient.writeAll(create("/taken", NodeCreateMode.EPHEMERAL));
        member.apply(Command.ExpireSession.forAnyConnection(client.sessionId));
        assertThat(member.callbacks).endsWith("expired");
        assertThat(otherClient.getChildren("/")).containsExactlyInAnyOrder("zookeeper", "taken");
        assertThat(otherClient.getStat("/").pzxid()).isEqualTo(member.zxid);
        assertThat(member.state.getEphemeralCount()).isEqualTo(1);
    }

    @Test
    void listsEphemeralsByStringPrefix() {
        client.writeAll(create("/ab", NodeCreateMode.EPHEMERAL), create("/b", NodeCreateMode.EPHEMERAL));
        member.connect().writeAll(create("/ac", NodeCreateMode.EPHEMERAL));
        assertThat(client.read(new ReadRequest.GetEphemerals(path("/a"))))
                .isEqualTo(new RequestResult.PathsResult(paths("/ab")));
        assertThat(client.read(new ReadRequest.GetEphemerals(path(" "))))
                .isEqualTo(new RequestResult.PathsResult(paths("/ab", "/b")));
    }

    @Test
    void limitsIdentityCountAndLength() {
        member.apply(ENABLE_ALL_FEATURES);
        assertThat(client.executeForCode(createAuthRequest("x".repeat(100_000))))
                .isEqualTo(AUTH_FAILED);
        client.writeAll(createAuthRequest("b"), createAuthRequest("c"), createAuthRequest("d"), createAuthRequest("d"));
        assertThat(client.executeForCode(createAuthRequest("e"))).isEqualTo(AUTH_FAILED);
        assertThat(((RequestResult.IdentitiesResult) client.read(new ReadRequest.WhoAmI())).identities())
                .map(Identity::id)
                .containsExactly("alice", "b", "c", "d");
    }

    private static WriteRequest createAuthRequest(String userName) {
        return new WriteRequest.Authenticate(
                List.of(Identity.fromDigestCredentials((userName + ":password").getBytes(UTF_8))));
    }
}
