package io.coord.testkit.embedding;

import static io.coord.testkit.embedding.SessionTestSupport.EMPTY_DATA;
import static io.coord.testkit.embedding.SessionTestSupport.TIMEOUT;
import static io.coord.testkit.embedding.SessionTestSupport.awaitLatch;
import static io.coord.testkit.embedding.SessionTestSupport.awaitResult;
import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coord.server.CoordException;
import io.coord.server.CoordException.Reason;
import io.coord.server.CoordServer;
import io.coord.server.Registration;
import io.coord.server.client.CoordClient;
import io.coord.server.client.Election;
import io.coord.server.client.SharedCounter;
import io.coord.server.client.SharedLock;
import io.coord.server.client.SubtreeCache;
import io.coord.server.client.SubtreeView;
import io.coord.server.recipe.Hold;
import io.coord.server.session.Acl;
import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import io.coord.server.session.NodeData;
import io.coord.server.session.Op;
import io.coord.server.session.OpResult;
import io.coord.server.session.SessionState;
import io.coord.testkit.CoordEnsemble;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class CoordClientTest {
    private final CoordEnsemble ensemble = CoordEnsemble.builder().members(1).start();
    private final CoordServer server = ensemble.member(1).server();
    private final CoordClient client = server.openClient(TIMEOUT);
    private final CoordClient otherClient = server.openClient(TIMEOUT);

    @AfterEach
    void stopEnsemble() {
        ensemble.close();
    }

    @Test
    void writesCreateAncestorsInsideTheNamespace() throws Exception {
        CoordClient scoped = client.withNamespace("/app").withNamespace("/v1");

        assertThat(scoped.put("/a/b", encode("1")).version()).isZero();
        assertThat(scoped.put("/a/b", encode("2")).version()).isOne();
        assertThat(scoped.create("/queue/", EMPTY_DATA, CreateMode.PERSISTENT_SEQUENTIAL)
                        .path())
                .isEqualTo("/queue/0000000000");
        assertThat(scoped.multi(List.of(new Op.Create("/c", EMPTY_DATA, CreateMode.PERSISTENT))))
                .extracting(OpResult::path)
                .containsExactly("/c");

        assertThat(client.getData("/app/v1/a/b").map(CoordClientTest::decode)).hasValue("2");
        assertThat(scoped.getChildren("/")).containsExactly("a", "c", "queue");
        assertThat(scoped.getChildren("/missing")).isEmpty();
        assertThat(scoped.delete("/c")).isTrue();
        assertThat(scoped.delete("/c")).isFalse();
        assertThat(scoped.deleteSubtree("/")).isEqualTo(5);
        assertThatThrownBy(() -> scoped.put("relative", EMPTY_DATA)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void ancestorsNeedNoPermissionAboveTheFirstThatExists() throws Exception {
        client.put("/open", EMPTY_DATA);
        awaitResult(server.openSession(TIMEOUT)
                .setAcl("/", List.of(new Acl("world", "anyone", Set.of(Acl.Permission.READ))), -1));

        assertThat(client.create("/open/a/b/c", EMPTY_DATA, CreateMode.PERSISTENT)
                        .path())
                .isEqualTo("/open/a/b/c");
    }

    @Test
    void callsTimeOutAndCanBeInterrupted() throws Exception {
        client.sync();
        ensemble.member(1).freeze();

        assertThatThrownBy(() -> client.withTimeout(Duration.ofMillis(20)).put("/a", EMPTY_DATA))
                .isInstanceOfSatisfying(
                        CoordException.class, e -> assertThat(e.reason()).isEqualTo(Reason.TIMEOUT));
        FutureTask<Hold> waiter = new FutureTask<>(client.lock("/lock")::acquire);
        Thread thread = Thread.startVirtualThread(waiter);
        awaitWithTimeout().until(() -> thread.getState() == Thread.State.TIMED_WAITING);
        thread.interrupt();
        assertThatThrownBy(waiter::get).hasCauseInstanceOf(InterruptedException.class);

        ensemble.member(1).resume();
        assertThat(otherClient.lock("/lock").tryAcquire(TIMEOUT)).isPresent();
    }

    @Test
    void newSessionRestoresIdentityRegistrationCacheAndCandidacy() throws Exception {
        client.authenticate("digest", encode("user:password"));
        client.create(new Op.Create("/private", encode("1"), CreateMode.PERSISTENT).withAcl(Acl.CREATOR));
        client.register("/services/a", encode("address"));
        SubtreeCache cache = client.openCache("/private");
        List<Hold> terms = new CopyOnWriteArrayList<>();
        client.election("/election").runWhileLeader("a", term -> {
            terms.add(term);
            new CountDownLatch(1).await();
        });
        awaitWithTimeout().until(() -> terms.size() == 1);
        long firstSessionId = readOwner("/services/a");

        ensemble.expireSession(firstSessionId);

        awaitWithTimeout()
                .until(() ->
                        terms.size() == 2 && otherClient.getData("/services/a").isPresent());
        assertThat(terms).map(Hold::isHeld).containsExactly(false, true);
        assertThat(readOwner("/services/a")).isNotEqualTo(firstSessionId);
        client.put("/private", encode("2"));
        awaitWithTimeout()
                .until(() -> cache.view()
                        .getData("/private")
                        .map(CoordClientTest::decode)
                        .equals(Optional.of("2")));
    }

    @Test
    void registrationSurvivesDeletionAndRestartUntilItIsClosed() throws Exception {
        client.register("/services/a", encode("1"));
        otherClient.delete("/services/a");
        awaitWithTimeout().until(() -> otherClient.getData("/services/a").isPresent());
        ensemble.member(1).kill();
        ensemble.member(1).restart();
        CoordClient restartedClient = ensemble.member(1).server().openClient();

        try (Registration _ = restartedClient.register("/services/a", encode("2"))) {
            assertThat(restartedClient.getData("/services/a").map(CoordClientTest::decode))
                    .hasValue("2");
            assertThatThrownBy(() -> restartedClient.register("/services/a", EMPTY_DATA))
                    .hasMessageContaining("NODE_EXISTS");
            assertThatThrownBy(() -> restartedClient.register("/services", EMPTY_DATA))
                    .hasMessageContaining("not ephemeral");
        }

        assertThat(restartedClient.getData("/services/a")).isEmpty();
    }

    @Test
    void cacheReportsEachWriteWithOldAndNewData() throws Exception {
        client.put("/app/config/a", encode("1"));
        CoordClient scoped = client.withNamespace("/app");
        SubtreeCache cache = scoped.openCache("/config");
        SubtreeView firstView = cache.view();
        List<String> changes = new CopyOnWriteArrayList<>();
        cache.onChange(change -> changes.add(change.path() + " "
                + change.before().map(CoordClientTest::decode).orElse("-") + " "
                + change.after().map(CoordClientTest::decode).orElse("-")));

        scoped.put("/config/a", encode("2"));
        assertThat(cache.view().getData("/config/a")).isEqualTo(scoped.getData("/config/a"));
        scoped.multi(List.of(
                new Op.Create("/config/b", encode("3"), CreateMode.PERSISTENT),
                new Op.SetData("/config", encode("4"), -1),
                new Op.Delete("/config/a", -1)));

        assertThat(cache.view().getChildren("/config")).containsOnlyKeys("b");
        assertThat(cache.view().getData("/config")).isEqualTo(scoped.getData("/config"));
        assertThat(firstView.getChildren("/config")).containsOnlyKeys("a");
        awaitWithTimeout()
                .untilAsserted(() -> assertThat(changes)
                        .containsExactly(
                                "/config - ",
                                "/config/a - 1",
                                "/config/a 1 2",
                                "/config/b - 3",
                                "/config  4",
                                "/config/a 2 -"));
    }

    @Test
    void cacheHoldsOnlyWhatItsClientMayRead() throws Exception {
        CoordSession owner = server.openSession(TIMEOUT);
        awaitResult(owner.authenticate("digest", encode("user:password")));
        client.put("/secret", encode("1"));
        SubtreeCache cache = client.openCache("/");

        awaitResult(owner.setAcl("/secret", Acl.CREATOR, -1));
        awaitResult(owner.setData("/secret", encode("2"), -1));
        client.sync();

        assertThat(cache.view().getChildren("/")).containsOnlyKeys("zookeeper");
        client.authenticate("digest", encode("user:password"));
        awaitWithTimeout()
                .until(() -> cache.view()
                        .getData("/secret")
                        .map(CoordClientTest::decode)
                        .equals(Optional.of("2")));
    }

    @Test
    void largeCacheLoadsConsistentlyDuringWrites() throws Exception {
        int nodeCount = 30_000;
        client.put("/big", EMPTY_DATA);
        for (int start = 0; start < nodeCount; start += 5000) {
            client.multi(IntStream.range(start, start + 5000)
                    .mapToObj(i -> new Op.Create("/big/" + i, EMPTY_DATA, CreateMode.PERSISTENT))
                    .toList());
        }
        FutureTask<SubtreeCache> load = new FutureTask<>(() -> client.openCache("/big"));
        Thread.startVirtualThread(load);

        for (int i = 0; !load.isDone(); i++) {
            otherClient.multi(List.of(
                    new Op.Delete("/big/" + i, -1),
                    new Op.Create("/big/" + (nodeCount + i), EMPTY_DATA, CreateMode.PERSISTENT)));
        }

        assertThat(load.get().view().size()).isEqualTo(nodeCount + 1);
        client.sync();
        assertThat(List.copyOf(load.get().view().getChildren("/big").keySet())).isEqualTo(client.getChildren("/big"));
    }

    @Test
    void blockedCacheListenerGetsMergedChangesAndDelaysNothing() throws Exception {
        client.put("/node", EMPTY_DATA);
        SubtreeCache cache = client.openCache("/node");
        CountDownLatch unblocked = new CountDownLatch(1);
        List<Integer> versions = new CopyOnWriteArrayList<>();
        cache.onChange(change -> {
            awaitLatch(unblocked);
            assertThat(change.before().map(node -> node.stat().version()))
                    .isEqualTo(versions.stream().reduce((_, last) -> last));
            versions.add(change.after().orElseThrow().stat().version());
        });

        for (int i = 0; i < 40; i++) {
            client.put("/node", new byte[1_000_000]);
        }
        unblocked.countDown();

        awaitWithTimeout().until(() -> versions.contains(40));
        assertThat(versions).hasSizeLessThan(20).isSorted();
    }

    @Test
    void fenceFailsTheMultiOnceTheHoldIsLost() throws Exception {
        client.put("/data", EMPTY_DATA);
        Hold hold = client.withNamespace("/app").lock("/lock").acquire();
        List<Op> fencedWrite = List.of(hold.fence(), new Op.SetData("/data", EMPTY_DATA, -1));
        client.multi(fencedWrite);
        Op fenceOfPausedHolder = new Op.Fence(hold.fence().path(), () -> true);

        otherClient.deleteSubtree("/app/lock");

        assertThatThrownBy(() -> client.multi(fencedWrite)).hasMessageStartingWith("HOLD_LOST");
        assertThatThrownBy(() -> client.multi(List.of(fenceOfPausedHolder, fencedWrite.getLast())))
                .hasMessageStartingWith("HOLD_LOST");
        assertThat(client.getData("/data").orElseThrow().stat().version()).isOne();
    }

    @Test
    void readersShareAndSemaphoreAdmitsItsPermits() throws Exception {
        Hold reader = client.readLock("/rw").acquire();
        otherClient.readLock("/rw").tryAcquire(Duration.ZERO).orElseThrow().close();
        assertThat(otherClient.writeLock("/rw").tryAcquire(Duration.ZERO)).isEmpty();
        reader.close();
        assertThat(otherClient.writeLock("/rw").tryAcquire(TIMEOUT)).isPresent();
        assertThat(client.readLock("/rw").tryAcquire(Duration.ZERO)).isEmpty();

        SharedLock semaphore = client.semaphore("/permits", 2);
        Hold first = semaphore.acquire();
        semaphore.acquire();
        FutureTask<Hold> third = new FutureTask<>(semaphore::acquire);
        Thread.startVirtualThread(third);
        awaitWithTimeout().until(() -> client.getChildren("/permits").size() == 3);
        assertThat(third).isNotDone();
        first.close();
        assertThat(third.get().isHeld()).isTrue();
    }

    @Test
    void counterRejectsOverflowAndForeignData() throws Exception {
        SharedCounter counter = client.counter("/counters/a");
        assertThat(counter.get()).isZero();
        assertThat(counter.addAndGet(Long.MAX_VALUE)).isEqualTo(Long.MAX_VALUE);
        client.put("/text", encode("12"));

        assertThatThrownBy(counter::incrementAndGet).isInstanceOf(ArithmeticException.class);
        assertThatThrownBy(client.counter("/text")::get)
                .hasMessage("/text is not a counter: it has 2 bytes instead of 8");
    }

    @Test
    void closingAClientStopsItsLeaderTaskBeforeTheNextOneStarts() throws Exception {
        List<String> events = new CopyOnWriteArrayList<>();
        List<Optional<String>> observedNames = new CopyOnWriteArrayList<>();
        Election observer = server.openClient().election("/election");
        observer.onLeaderChange(observedNames::add);
        awaitWithTimeout().until(() -> !observedNames.isEmpty());
        client.election("/election").runWhileLeader("a", _ -> {
            events.add("a starts");
            awaitLatch(new CountDownLatch(1));
            Thread.interrupted();
            client.put("/farewell", EMPTY_DATA);
            events.add("a returns");
        });
        awaitWithTimeout().until(() -> observer.leader().equals(Optional.of("a")) && !events.isEmpty());
        otherClient.election("/election").runWhileLeader("b", _ -> {
            events.add("b starts");
            new CountDownLatch(1).await();
        });
        awaitWithTimeout().until(() -> otherClient.getChildren("/election").size() == 2);

        client.close();

        awaitWithTimeout().untilAsserted(() -> assertThat(events).containsExactly("a starts", "a returns", "b starts"));
        awaitWithTimeout()
                .untilAsserted(() -> assertThat(observedNames)
                        .containsExactly(Optional.empty(), Optional.of("a"), Optional.of("b")));
        assertThat(client.state()).isEqualTo(SessionState.CLOSED);
        assertThatThrownBy(client::sync)
                .isInstanceOfSatisfying(
                        CoordException.class, e -> assertThat(e.reason()).isEqualTo(Reason.STOPPED));
    }

    private long readOwner(String path) throws InterruptedException {
        return otherClient.getData(path).orElseThrow().stat().ephemeralOwner();
    }

    private static byte[] encode(String text) {
        return text.getBytes(UTF_8);
    }

    private static String decode(NodeData node) {
        return new String(node.data(), UTF_8);
    }
}
