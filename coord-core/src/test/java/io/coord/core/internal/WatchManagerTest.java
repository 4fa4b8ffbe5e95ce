package io.coord.core.internal;

import static io.coord.core.internal.TestRequests.ALICE;
import static io.coord.core.internal.TestRequests.ALICE_ONLY_ACL;
import static io.coord.core.internal.TestRequests.create;
import static io.coord.core.internal.TestRequests.createWithAcl;
import static io.coord.core.internal.TestRequests.delete;
import static io.coord.core.internal.TestRequests.path;
import static io.coord.core.internal.TestRequests.paths;
import static io.coord.core.internal.TestRequests.setAcl;
import static io.coord.core.internal.TestRequests.setData;
import static io.coord.core.internal.TestRequests.watchChildren;
import static io.coord.core.internal.TestRequests.watchData;
import static io.coord.core.internal.TestRequests.watchExists;
import static io.coord.core.internal.command.ErrorCode.NO_NODE;
import static io.coord.core.internal.command.ErrorCode.NO_WATCHER;
import static io.coord.core.internal.command.ErrorCode.OK;
import static io.coord.core.internal.command.ErrorCode.QUOTA_EXCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.WatchType;
import io.coord.core.internal.tree.NodePath;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WatchManagerTest {
    private final TestMember member = new TestMember();
    private final StateMachineClient writer = member.connect(ALICE);
    private final StateMachineClient client = member.connect();

    @Test
    void oneShotWatchFiresOnceWithZxidOfChange() {
        client.read(watchChildren("/"));
        assertThat(client.executeForCode(watchExists("/a"))).isEqualTo(NO_NODE);
        writer.writeAll(create("/a"));
        assertThat(client.lastEventZxid).isEqualTo(member.zxid);
        writer.writeAll(setData("/a", "x"), create("/b"));
        assertThat(client.drainEvents()).containsExactly("CREATED /a", "CHILDREN_CHANGED /");
        assertThat(member.state.getWatchCount()).isZero();
    }

    @Test
    void getDataAndGetChildrenRegisterNoWatchOnMissingNode() {
        client.read(watchData("/a"));
        client.read(watchChildren("/a"));
        assertThat(member.state.getWatchCount()).isZero();
    }

    @Test
    void deduplicatesEventMatchingSeveralWatches() {
        writer.writeAll(create("/a"));
        List.of(watchData("/a"), watchExists("/a"), watchChildren("/a")).forEach(client::read);
        client.read(new ReadRequest.AddWatch(path("/a"), false));
        client.read(new ReadRequest.AddWatch(path("/a"), true));
        client.read(new ReadRequest.AddWatch(path("/"), true));
        writer.writeAll(setAcl("/a", AclEntry.OPEN), delete("/a"));
        assertThat(client.drainEvents()).containsExactly("DELETED /a");
        assertThat(member.state.getWatchCount(client)).isEqualTo(3);
    }

    @Test
    void persistentWatchRemainsAfterNodeDeletion() {
        client.read(new ReadRequest.AddWatch(path("/a"), false));
        writer.writeAll(create("/a"), create("/a/b"), setData("/a/b", "x"), delete("/a/b"), delete("/a"), create("/a"));
        assertThat(client.drainEvents())
                .containsExactly(
                        "CREATED /a", "CHILDREN_CHANGED /a", "CHILDREN_CHANGED /a", "DELETED /a", "CREATED /a");
    }

    @Test
    void recursiveWatchReportsEachChangedDescendant() {
        client.read(new ReadRequest.AddWatch(path("/a"), true));
        writer.writeAll(
                create("/a"), create("/ab"), create("/a/b"), create("/a/b/c"), setData("/a/b", "x"), delete("/a/b/c"));
        assertThat(client.drainEvents())
                .containsExactly("CREATED /a", "CREATED /a/b", "CREATED /a/b/c", "DATA_CHANGED /a/b", "DELETED /a/b/c");
    }

    @Test
    void multiFiresEventsInOrderAndOnlyOnSuccess() {
        client.read(watchExists("/b"));
        client.read(new ReadRequest.AddWatch(path("/a"), false));
        writer.writeMulti(create("/b"), delete("/missing"));
        assertThat(client.drainEvents()).isEmpty();
        writer.writeMulti(create("/a"), create("/b"), setData("/b", "x"), delete("/a"));
        assertThat(client.drainEvents()).containsExactly("CREATED /a", "CREATED /b", "DELETED /a");
    }

    @Test
    void suppressesEventsWithoutReadPermission() {
        client.read(new ReadRequest.AddWatch(path("/"), true));
        client.read(new ReadRequest.AddWatch(path("/secret"), false));
        client.read(watchExists("/secret"));
        writer.writeAll(createWithAcl("/secret", ALICE_ONLY_ACL), setData("/secret", "x"), create("/secret/open"));
        writer.writeMulti(delete("/secret/open"), delete("/secret"));
        assertThat(client.drainEvents()).containsExactly("CREATED /secret/open", "DELETED /secret/open");
        assertThat(client.executeForCode(new ReadRequest.CheckWatches(path("/secret"), WatchType.DATA)))
                .isEqualTo(NO_WATCHER);
    }

    @Test
    void setWatchesSendsMissedEventsAndRestoresOtherWatches() {
        writer.writeAll(create("/same"), create("/changed"), createWithAcl("/secret", ALICE_ONLY_ACL));
        long lastSeenZxid = member.zxid;
        writer.writeAll(
                setData("/changed", "x"), create("/changed/child"), setData("/secret", "x"), create("/secret/child"));
        List<NodePath> watchedPaths = paths("/same", "/changed", "/gone", "/secret");
        client.read(new ReadRequest.SetWatches(
                lastSeenZxid, watchedPaths, paths("/same", "/new", "/secret"), watchedPaths, paths("/p"), paths("/r")));
        assertThat(client.drainEvents())
                .containsExactly(
                        "DATA_CHANGED /changed",
                        "DELETED /gone",
                        "CREATED /same",
                        "CHILDREN_CHANGED /changed",
                        "DELETED /gone");
        assertThat(client.lastEventZxid).isEqualTo(-1);
        writer.writeAll(
                setData("/same", "x"),
                create("/new"),
                create("/same/child"),
                create("/p"),
                create("/r"),
                create("/r/s"));
        assertThat(client.drainEvents())
                .containsExactly(
                        "DATA_CHANGED /same",
                        "CREATED /new",
                        "CHILDREN_CHANGED /same",
                        "CREATED /p",
                        "CREATED /r",
                        "CREATED /r/s");
    }

    @Test
    void removeWatchesMatchesTypeAndWatcher() {
        client.read(watchData("/"));
        client.read(new ReadRequest.AddWatch(path("/"), true));
        assertThat(writer.executeForCode(new ReadRequest.RemoveWatches(path("/"), WatchType.ANY)))
                .isEqualTo(NO_WATCHER);
        assertThat(client.executeForCode(new ReadRequest.RemoveWatches(path("/"), WatchType.PERSISTENT)))
                .isEqualTo(NO_WATCHER);
        assertThat(client.executeForCode(new ReadRequest.CheckWatches(path("/"), WatchType.RECURSIVE)))
                .isEqualTo(OK);
        assertThat(client.executeForCode(new ReadRequest.RemoveWatches(path("/"), WatchType.ANY)))
                .isEqualTo(OK);
        writer.writeAll(setData("/", "x"));
        assertThat(client.drainEvents()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void removeWatcherKeepsOtherWatchers(int removedIndex) {
        List<StateMachineClient> clients = List.of(client, member.connect(), member.connect());
        clients.forEach(watcher -> watcher.read(watchData("/")));
        member.state.removeWatcher(clients.get(removedIndex));
        writer.writeAll(setData("/", "x"));
        for (int i = 0; i < clients.size(); i++) {
            assertThat(clients.get(i).drainEvents()).hasSize(i == removedIndex ? 0 : 1);
        }
        assertThat(member.state.getWatchCount()).isZero();
    }

    @Test
    void rejectsWatchesOverQuotaUntilOneFires() {
        TestMember limitedMember =
                new TestMember(new CoordStateMachine(1, new WatchAndReplyLimits(2, 300, 3, 420, 1024)));
        StateMachineClient firstClient = limitedMember.connect();
        StateMachineClient secondClient = limitedMember.connect();
        assertThat(Stream.of("/long".repeat(40), "/a", "/b", "/b", "/c")
                        .map(watchedPath -> firstClient.executeForCode(watchExists(watchedPath))))
                .containsExactly(QUOTA_EXCEEDED, NO_NODE, NO_NODE, NO_NODE, QUOTA_EXCEEDED);
        assertThat(Stream.of("/long".repeat(10), "/c", "/d")
                        .map(watchedPath -> secondClient.executeForCode(watchExists(watchedPath))))
                .containsExactly(QUOTA_EXCEEDED, NO_NODE, QUOTA_EXCEEDED);
        firstClient.writeAll(create("/a"));
        assertThat(secondClient.executeForCode(watchExists("/d"))).isEqualTo(NO_NODE);
    }
}
