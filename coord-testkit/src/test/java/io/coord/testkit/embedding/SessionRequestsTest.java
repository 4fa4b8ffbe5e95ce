package io.coord.testkit.embedding;

import static io.coord.server.session.CoordSession.ANY_VERSION;
import static io.coord.testkit.embedding.SessionTestSupport.EMPTY_DATA;
import static io.coord.testkit.embedding.SessionTestSupport.TIMEOUT;
import static io.coord.testkit.embedding.SessionTestSupport.assertFails;
import static io.coord.testkit.embedding.SessionTestSupport.awaitLatch;
import static io.coord.testkit.embedding.SessionTestSupport.awaitResult;
import static io.coord.testkit.embedding.SessionTestSupport.createNode;
import static io.coord.testkit.embedding.SessionTestSupport.setEmptyData;
import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.session.Acl;
import io.coord.server.session.ChildPage;
import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import io.coord.server.session.CreatedNode;
import io.coord.server.session.Op;
import io.coord.server.session.OpResult;
import io.coord.server.session.SessionException;
import io.coord.server.session.SessionException.Code;
import io.coord.server.session.SessionState;
import io.coord.server.session.Stat;
import io.coord.server.session.WatchEvent;
import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.embedding.SessionTestSupport.RecordingWatcher;
import io.coord.testkit.fixture.StockClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SessionRequestsTest {
    private static CoordEnsemble ensemble;
    private CoordSession session;

    @BeforeAll
    static void startEnsemble() {
        ensemble = CoordEnsemble.builder()
                .members(1)
                .set("extendedTypesEnabled", "true")
                .set("jute.maxbuffer", "65536")
                .set("coord.maxReplyBytes", "200000")
                .set("coord.maxQueuedBytesPerConnection", "16000000")
                .start();
    }

    @AfterAll
    static void stopEnsemble() {
        ensemble.close();
    }

    @BeforeEach
    void openSession() {
        session = ensemble.member(1).server().openSession(TIMEOUT);
    }

    @AfterEach
    void closeSession() {
        session.close();
    }

    @Test
    void sharesTreeWithZooKeeperClientAndCopiesDataArrays() throws Exception {
        byte[] data = "one".getBytes(UTF_8);
        CompletableFuture<CreatedNode> created = session.create("/shared", data, CreateMode.EPHEMERAL);
        data[0] = 'X';
        assertThat(awaitResult(created).stat().ephemeralOwner()).isEqualTo(session.id());
        awaitResult(session.getData("/shared")).data()[0] = 'Y';

        try (StockClient client = StockClient.connect(ensemble.connectString())) {
            assertThat(client.getText("/shared")).isEqualTo("one");
            client.setData("/shared", null, 0);
            assertThat(awaitResult(session.getData("/shared")).data()).isEmpty();

            session.close();
            assertThat(client.exists("/shared", false)).isNull();
        }
        assertFails(session.sync(), Code.SESSION_CLOSED);
    }

    @Test
    void pipelinedRequestsRunAndCompleteInOrder() {
        createNode(session, "/order");
        List<Integer> versions = new ArrayList<>();
        CountDownLatch allSubmitted = blockCallbackThread();
        for (int i = 0; i < 3000; i++) {
            session.setData("/order", EMPTY_DATA, i);
            session.getData("/order")
                    .thenAccept(node -> versions.add(node.stat().version()));
        }
        allSubmitted.countDown();
        awaitResult(session.sync());

        assertThat(versions).isEqualTo(IntStream.rangeClosed(1, 3000).boxed().toList());
    }

    @Test
    void failedRequestsReportMatchingErrorCodes() {
        createNode(session, "/errors");
        createNode(session, "/errors/child");

        assertThat(assertFails(session.getData("/absent"), Code.NO_NODE).path()).isEqualTo("/absent");
        assertThat(awaitResult(session.exists("/absent"))).isEmpty();
        assertFails(session.create("/errors", EMPTY_DATA, CreateMode.PERSISTENT), Code.NODE_EXISTS);
        assertFails(session.setData("/errors", EMPTY_DATA, 7), Code.BAD_VERSION);
        assertFails(session.delete("/errors", ANY_VERSION), Code.NOT_EMPTY);
        assertFails(session.setAcl("/errors", List.of(), ANY_VERSION), Code.INVALID_ACL);
        assertFails(session.setData("/errors", new byte[65536], ANY_VERSION), Code.TOO_LARGE);
        assertFails(session.authenticate("unknown-scheme", EMPTY_DATA), Code.AUTH_FAILED);
        assertFails(session.deleteSubtree("/"), Code.BAD_ARGUMENTS);
        for (String path : List.of("", "relative", "/trailing/", "/a/../b", "/\0", "/\ud800")) {
            assertThatThrownBy(() -> session.getData(path)).isInstanceOf(IllegalArgumentException.class);
        }
        assertThat(awaitResult(session.getChildren("/errors"))).containsExactly("child");
    }

    @Test
    void multiIsAtomicAndReportsIndexOfFailedOp() {
        Op createParent = new Op.Create("/multi", EMPTY_DATA, CreateMode.PERSISTENT);

        SessionException failure = assertFails(
                session.multi(List.of(createParent, new Op.Check("/multi", 5), createParent)), Code.BAD_VERSION);
        List<OpResult> results = awaitResult(session.multi(List.of(
                createParent,
                new Op.Create("/multi/", EMPTY_DATA, CreateMode.PERSISTENT_SEQUENTIAL),
                new Op.SetData("/multi", new byte[3], 0),
                new Op.Delete("/multi/0000000000", 0))));

        assertThat(failure.step()).hasValue(1);
        assertThat(results.get(1).path()).isEqualTo("/multi/0000000000");
        assertThat(results.get(2).stat().orElseThrow().dataLength()).isEqualTo(3);
        assertThat(results.get(3).stat()).isEmpty();
    }

    @Test
    void enforcesAclAndRetainsIdentityAcrossReconnect() {
        awaitResult(session.authenticate("digest", "ann:secret".getBytes(UTF_8)));
        awaitResult(session.create(new Op.Create("/private", EMPTY_DATA, CreateMode.PERSISTENT).withAcl(Acl.CREATOR)));
        forceReconnect();

        Acl aclEntry = awaitResult(session.getAcl("/private")).acl().get(0);
        assertThat(aclEntry.id()).startsWith("ann:");
        assertThat(aclEntry.permissions()).containsExactlyInAnyOrder(Acl.Permission.values());
        try (CoordSession anonymousSession = ensemble.member(1).server().openSession(TIMEOUT)) {
            assertFails(anonymousSession.getData("/private"), Code.NO_AUTH);
        }
    }

    @Test
    void deletesTtlNodeAfterExpiry() {
        awaitResult(
                session.create(new Op.Create("/ttl", EMPTY_DATA, CreateMode.PERSISTENT).withTtl(Duration.ofHours(1))));

        ensemble.advanceTime(Duration.ofHours(2));

        assertThat(awaitResult(session.exists("/ttl"))).isEmpty();
    }

    @Test
    void eachWatchTypeReceivesMatchingEvents() {
        RecordingWatcher oneShotWatcher = new RecordingWatcher();
        RecordingWatcher childWatcher = new RecordingWatcher();
        RecordingWatcher persistentWatcher = new RecordingWatcher();
        RecordingWatcher recursiveWatcher = new RecordingWatcher();
        session.exists("/w", oneShotWatcher);
        session.watch("/w", persistentWatcher);
        session.watchSubtree("/w", recursiveWatcher);
        createNode(session, "/w");
        session.getChildren("/w", childWatcher);
        createNode(session, "/w/a");
        setEmptyData(session, "/w/a");
        session.unwatch("/w", persistentWatcher);
        setEmptyData(session, "/w");

        assertThat(oneShotWatcher.events).containsExactly("CREATED /w");
        assertThat(childWatcher.events).containsExactly("CHILDREN_CHANGED /w");
        assertThat(persistentWatcher.events).containsExactly("CREATED /w", "CHILDREN_CHANGED /w");
        assertThat(recursiveWatcher.events)
                .containsExactly("CREATED /w", "CREATED /w/a", "DATA_CHANGED /w/a", "DATA_CHANGED /w");
    }

    @Test
    void unwatchKeepsOtherWatchersOnSamePath() {
        RecordingWatcher removedWatcher = new RecordingWatcher();
        RecordingWatcher retainedWatcher = new RecordingWatcher();
        createNode(session, "/two");
        session.getData("/two", removedWatcher);
        session.getData("/two", retainedWatcher);
        session.unwatch("/two", removedWatcher);

        setEmptyData(session, "/two");

        assertThat(removedWatcher.events).isEmpty();
        assertThat(retainedWatcher.events).containsExactly("DATA_CHANGED /two");
    }

    @Test
    void watcherMayThrowOrCloseSessionButNotBlockOnItsFutures() {
        CompletableFuture<Object> blockingCallResult = new CompletableFuture<>();
        session.exists("/watched", event -> {
            throw new AssertionError("injected watcher failure");
        });
        session.exists("/watched", event -> {
            blockingCallResult.completeAsync(
                    () -> session.sync().thenRun(() -> {}).join(), Runnable::run);
            session.close();
        });

        createNode(session, "/watched");

        assertThatThrownBy(() -> awaitResult(blockingCallResult)).hasCauseInstanceOf(IllegalStateException.class);
        assertThat(session.state()).isEqualTo(SessionState.CLOSED);
    }

    @Test
    void pagesAndDeletesChildrenThatExceedMaxReplyBytes() {
        createNode(session, "/wide");
        List<String> names =
                IntStream.range(0, 5000).mapToObj(i -> "n".repeat(250) + i).toList();
        names.forEach(name -> session.create("/wide/" + name, EMPTY_DATA, CreateMode.PERSISTENT));
        assertFails(session.getChildren("/wide"), Code.TOO_LARGE);

        ChildPage page = awaitResult(session.pageChildren("/wide", 500));
        List<String> pagedNames = new ArrayList<>(page.names());
        while (page.hasNext()) {
            page = awaitResult(page.next());
            pagedNames.addAll(page.names());
        }

        assertThat(pagedNames.stream().sorted())
                .isEqualTo(names.stream().sorted().toList());
        assertThat(awaitResult(session.deleteSubtree("/wide"))).isEqualTo(5001);
        assertThat(awaitResult(session.deleteSubtree("/wide"))).isZero();
    }

    @Test
    void deleteSubtreeRemovesDeepAndWideTreeAndKeepsSibling() {
        createNode(session, "/deep");
        createNode(session, "/deeper");
        for (int i = 1; i <= 1200; i++) {
            session.create("/deep/b" + i, EMPTY_DATA, CreateMode.PERSISTENT);
            session.create("/deep/b" + i + "/leaf", EMPTY_DATA, CreateMode.PERSISTENT);
        }
        for (int depth = 1; depth <= 300; depth++) {
            session.create("/deep" + "/d".repeat(depth), EMPTY_DATA, CreateMode.PERSISTENT);
        }

        assertThat(awaitResult(session.deleteSubtree("/deep"))).isEqualTo(2701);
        assertThat(awaitResult(session.getChildren("/"))).contains("deeper").doesNotContain("deep");
    }

    @Test
    void nextPageFailsWithStalePageAfterReconnect() {
        List.of("/paged", "/paged/a", "/paged/b").forEach(path -> createNode(session, path));
        ChildPage firstPage = awaitResult(session.pageChildren("/paged", 1));

        forceReconnect();

        assertFails(firstPage.next(), Code.STALE_PAGE);
    }

    @Test
    void blockedCallbacksQueueThenRejectRequestsWithoutAffectingOtherSessions() {
        createNode(session, "/busy");
        byte[] data = new byte[60_000];
        CountDownLatch unblock = blockCallbackThread();

        CompletableFuture<Stat> lastAccepted = null;
        CompletableFuture<Stat> rejected = session.setData("/busy", data, 7);
        for (int i = 0; i < 5000 && !rejected.isDone(); i++) {
            lastAccepted = rejected;
            rejected = session.setData("/busy", data, 7);
        }

        assertFails(rejected, Code.OVERLOADED);
        try (CoordSession otherSession = ensemble.member(1).server().openSession(TIMEOUT)) {
            assertThat(setEmptyData(otherSession, "/busy").version()).isEqualTo(1);
        }
        unblock.countDown();
        assertFails(lastAccepted, Code.BAD_VERSION);
    }

    @Test
    void slowWatcherReceivesGapEvent() {
        String path = createNode(session, "/" + "x".repeat(60_000));
        List<WatchEvent.Type> eventTypes = new CopyOnWriteArrayList<>();
        awaitResult(session.watch(path, event -> eventTypes.add(event.type())));
        CountDownLatch unblock = blockCallbackThread();

        try (CoordSession otherSession = ensemble.member(1).server().openSession(TIMEOUT)) {
            IntStream.range(0, 300).forEach(i -> setEmptyData(otherSession, path));
        }
        assertThat(session.state()).isEqualTo(SessionState.IN_DOUBT);
        unblock.countDown();

        awaitResult(session.sync());
        assertThat(eventTypes).hasSizeLessThan(300).endsWith(WatchEvent.Type.GAP);
        awaitResult(session.delete(path, ANY_VERSION));
    }

    /** Blocks the callback thread until the returned latch is counted down. Returns once the thread is blocked. */
    private CountDownLatch blockCallbackThread() {
        CountDownLatch blocked = new CountDownLatch(1);
        CountDownLatch release = new CountDownLatch(1);
        session.exists("/gate", event -> {
            blocked.countDown();
            awaitLatch(release);
        });
        session.create("/gate", EMPTY_DATA, CreateMode.EPHEMERAL);
        awaitLatch(blocked);
        return release;
    }

    private void forceReconnect() {
        List<SessionState> states = new CopyOnWriteArrayList<>();
        session.onStateChange(states::add);
        ensemble.dropConnection(session.id());
        awaitWithTimeout()
                .untilAsserted(() -> assertThat(states).endsWith(SessionState.IN_DOUBT, SessionState.CONNECTED));
    }
}
