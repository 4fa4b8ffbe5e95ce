package io.coord.testkit.embedding;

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

import io.coord.server.CoordServer;
import io.coord.server.client.CoordClient;
import io.coord.server.recipe.CoordLock;
import io.coord.server.recipe.Hold;
import io.coord.server.recipe.LeaderElection;
import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import io.coord.server.session.NodeData;
import io.coord.server.session.Op;
import io.coord.server.session.SessionException.Code;
import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.fixture.ServerLogCapture;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.atomic.DistributedAtomicLong;
import org.apache.curator.framework.recipes.leader.LeaderSelector;
import org.apache.curator.framework.recipes.leader.LeaderSelectorListenerAdapter;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.InterProcessReadWriteLock;
import org.apache.curator.retry.RetryOneTime;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Locks and elections when the application gives up, blocks, throws or is interrupted. */
@Timeout(60)
class RecipeRobustnessTest {
    private static final String PATH = "/lock";

    private final CoordEnsemble ensemble =
            CoordEnsemble.builder().members(1).set("minSessionTimeout", "100").start();
    private final CoordServer server = ensemble.member(1).server();
    private final CoordSession session = server.openSession(TIMEOUT);
    private final CoordSession otherSession = server.openSession(TIMEOUT);

    enum WayToGiveUp {
        INTERRUPTED_GET,
        TIMED_GET,
        DERIVED_TIMEOUT,
        DERIVED_TIMED_GET,
        DERIVED_CANCEL,
        DERIVED_DEFAULT_VALUE;

        /** Returns the hold if it was granted first, and otherwise null. */
        Hold waitBriefly(CompletableFuture<Hold> future, long timeoutMicros) throws ExecutionException {
            try {
                return switch (this) {
                    case INTERRUPTED_GET -> {
                        LockSupport.parkNanos(timeoutMicros * 1000);
                        Thread.currentThread().interrupt();
                        yield future.get();
                    }
                    case TIMED_GET -> future.get(timeoutMicros, TimeUnit.MICROSECONDS);
                    case DERIVED_TIMEOUT ->
                        future.thenApply(hold -> hold)
                                .orTimeout(timeoutMicros, TimeUnit.MICROSECONDS)
                                .exceptionally(_ -> null)
                                .join();
                    case DERIVED_TIMED_GET -> future.copy().get(timeoutMicros, TimeUnit.MICROSECONDS);
                    case DERIVED_CANCEL -> {
                        CompletableFuture<Hold> derived = future.copy();
                        LockSupport.parkNanos(timeoutMicros * 1000);
                        yield derived.cancel(false) ? null : derived.join();
                    }
                    case DERIVED_DEFAULT_VALUE ->
                        future.copy()
                                .completeOnTimeout(null, timeoutMicros, TimeUnit.MICROSECONDS)
                                .join();
                };
            } catch (InterruptedException | TimeoutException _) {
                return null;
            } finally {
                Thread.interrupted();
            }
        }
    }

    @AfterEach
    void stopEnsemble() {
        ensemble.close();
    }

    @ParameterizedTest
    @EnumSource
    void waiterThatGaveUpNeverHoldsTheLock(WayToGiveUp way) throws Exception {
        CoordLock lock = new CoordLock(session, PATH);
        try (Hold _ = awaitResult(new CoordLock(otherSession, PATH).acquire())) {
            assertThat(way.waitBriefly(lock.acquire(), 20_000)).isNull();
        }
        // The timeouts sweep across the moment of the grant.
        for (int timeoutMicros = 0; timeoutMicros < 3000; timeoutMicros += 60) {
            Optional.ofNullable(way.waitBriefly(lock.acquire(), timeoutMicros)).ifPresent(Hold::close);
        }

        assertThat(awaitResult(new CoordLock(otherSession, PATH).acquire()).isHeld())
                .isTrue();
    }

    @Test
    void releaseNeedsNoCallbackThreadAndBlockedCallbackIsLogged() {
        CountDownLatch unblocked = new CountDownLatch(1);
        try (ServerLogCapture logs = new ServerLogCapture();
                CoordSession blockedSession = server.openSession(Duration.ofMillis(1500))) {
            Hold hold = awaitResult(new CoordLock(blockedSession, PATH).acquire());
            awaitResult(session.create("/large", new byte[1_000_000], CreateMode.PERSISTENT));
            awaitResult(blockedSession.getData("/large", _ -> awaitLatch(unblocked)));
            awaitResult(session.setData("/large", new byte[1_000_000], CoordSession.ANY_VERSION));
            // These replies exceed what a session buffers before it pauses its requests.
            IntStream.range(0, 10).forEach(_ -> blockedSession.getData("/large"));
            logs.awaitLine("has been blocked for");

            awaitResult(hold.release());

            assertThat(awaitResult(new CoordLock(otherSession, PATH).acquire()).isHeld())
                    .isTrue();
            assertThat(logs.getStackTraces()).anyMatch(stack -> stack.contains("awaitLatch"));
        } finally {
            unblocked.countDown();
        }
    }

    @Test
    void leaderIsNeverEmptyWhileCandidatesWait() {
        AtomicInteger termCount = new AtomicInteger();
        List<LeaderElection> elections = Stream.of("a", "b", "c")
                .map(name -> LeaderElection.join(
                        otherSession,
                        PATH,
                        name,
                        createListener(
                                term -> {
                                    termCount.incrementAndGet();
                                    term.close();
                                },
                                () -> {})))
                .toList();
        // A candidate that never leaves the queue for long, because it rejoins before it releases.
        CoordLock lock = new CoordLock(session, PATH);
        CompletableFuture<Hold> entry = lock.acquire();

        while (termCount.get() < 200) {
            Hold hold = awaitResult(entry);
            entry = lock.acquire();
            awaitResult(session.sync());
            hold.close();
            while (!entry.isDone()) {
                assertThat(awaitResult(elections.getFirst().leader())).isPresent();
            }
        }
        elections.forEach(LeaderElection::close);
    }

    @Test
    void leaderThatThrowsRejoinsWithGrowingDelay() {
        List<Long> termStartNanos = new CopyOnWriteArrayList<>();
        try (ServerLogCapture logs = new ServerLogCapture();
                LeaderElection _ = LeaderElection.join(
                        session,
                        PATH,
                        "a",
                        createListener(
                                _ -> {
                                    termStartNanos.add(System.nanoTime());
                                    throw new IllegalStateException("failed");
                                },
                                () -> {}))) {
            awaitWithTimeout().until(() -> termStartNanos.size() >= 4);

            assertThat(Duration.ofNanos(termStartNanos.get(3) - termStartNanos.get(0)))
                    .isGreaterThanOrEqualTo(Duration.ofMillis(100 + 200 + 400));
            logs.awaitLine("rejoins after 400 ms");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void blockedLeaderIsInterruptedAndDeposedBeforeTheNextTerm(boolean ignoresInterrupt) {
        List<String> events = new CopyOnWriteArrayList<>();
        CompletableFuture<Void> deposed = new CompletableFuture<>();
        CoordSession leaderSession = server.openSession(Duration.ofSeconds(2));
        LeaderElection first = LeaderElection.join(
                leaderSession,
                PATH,
                "a",
                createListener(
                        _ -> {
                            events.add("a starts");
                            awaitLatch(new CountDownLatch(1));
                            if (ignoresInterrupt) {
                                deposed.join();
                            }
                            events.add("a returns");
                        },
                        () -> {
                            events.add("a is deposed");
                            deposed.complete(null);
                        }));
        awaitWithTimeout().until(() -> !events.isEmpty());
        try (LeaderElection _ =
                LeaderElection.join(otherSession, PATH, "b", createListener(_ -> events.add("b starts"), () -> {}))) {
            first.close();

            awaitWithTimeout().until(() -> events.contains("b starts"));
            assertThat(events)
                    .containsExactlyInAnyOrder("a starts", "a returns", "a is deposed", "b starts")
                    .endsWith("b starts");
        }
    }

    @Test
    void coordLockAndCuratorMutexExcludeEachOther() throws Exception {
        try (CuratorFramework curator =
                CuratorFrameworkFactory.newClient(ensemble.connectString(), new RetryOneTime(1))) {
            curator.start();
            InterProcessMutex mutex = new InterProcessMutex(curator, PATH);
            mutex.acquire();
            assertThat(server.openClient().lock(PATH).tryAcquire(Duration.ZERO)).isEmpty();
            CompletableFuture<Hold> waiter = new CoordLock(session, PATH).acquire();
            mutex.release();

            try (Hold _ = awaitResult(waiter)) {
                assertThat(mutex.acquire(100, TimeUnit.MILLISECONDS)).isFalse();
            }
            assertThat(mutex.acquire(TIMEOUT.toSeconds(), TimeUnit.SECONDS)).isTrue();
        }
    }

    @Test
    void readWriteLockCounterAndElectionShareTheirPathsWithCurator() throws Exception {
        CoordClient client = server.openClient();
        try (CuratorFramework curator =
                CuratorFrameworkFactory.newClient(ensemble.connectString(), new RetryOneTime(1))) {
            curator.start();
            InterProcessReadWriteLock readWriteLock = new InterProcessReadWriteLock(curator, PATH);
            try (Hold _ = client.readLock(PATH).acquire()) {
                assertThat(readWriteLock.writeLock().acquire(100, TimeUnit.MILLISECONDS))
                        .isFalse();
                readWriteLock.readLock().acquire();
            }
            assertThat(client.writeLock(PATH).tryAcquire(Duration.ZERO)).isEmpty();

            client.counter("/counter").addAndGet(5);
            assertThat(new DistributedAtomicLong(curator, "/counter", new RetryOneTime(1))
                            .increment()
                            .postValue())
                    .isEqualTo(6);
            assertThat(client.counter("/counter").get()).isEqualTo(6);

            client.election("/election").runWhileLeader("a", _ -> new CountDownLatch(1).await());
            try (LeaderSelector selector =
                    new LeaderSelector(curator, "/election", new LeaderSelectorListenerAdapter() {
                        @Override
                        public void takeLeadership(CuratorFramework unused) throws InterruptedException {
                            new CountDownLatch(1).await();
                        }
                    })) {
                awaitWithTimeout()
                        .until(() -> client.election("/election").leader().isPresent());
                selector.start();
                awaitWithTimeout().until(() -> selector.getParticipants().size() == 2);
                assertThat(selector.getLeader().getId()).isEqualTo("a");
                client.close();
                awaitWithTimeout().until(selector::hasLeadership);
            }
        }
    }

    @Test
    void lockWaitsForAnEntryOfTheFirstRelease() throws Exception {
        createNode(otherSession, PATH);
        awaitResult(otherSession.create(
                PATH + "/lock-" + UUID.randomUUID() + "-", EMPTY_DATA, CreateMode.EPHEMERAL_SEQUENTIAL));

        assertThat(server.openClient().lock(PATH).tryAcquire(Duration.ZERO)).isEmpty();
    }

    @Test
    void lockAtFeatureLevelOneHasTheNamesOfTheFirstRelease() {
        try (CoordEnsemble oldEnsemble = CoordEnsemble.builder()
                .members(1)
                .set("coord.maxFeatureLevel", "1")
                .start()) {
            CoordSession oldSession = oldEnsemble.member(1).server().openSession(TIMEOUT);
            awaitResult(new CoordLock(oldSession, PATH).acquire());

            assertThat(awaitResult(oldSession.getChildren(PATH)))
                    .singleElement()
                    .asString()
                    .matches("lock-[0-9a-f-]{36}-0{10}");
        }
    }

    @Test
    void failuresNameTheirValuesAndSettings() {
        createNode(session, "/node");
        setEmptyData(session, "/node");

        assertThat(assertFails(session.setData("/node", EMPTY_DATA, 7), Code.BAD_VERSION))
                .hasMessage("BAD_VERSION for /node: expected version 7, but the node has version 1");
        assertThat(assertFails(
                        session.multi(List.of(new Op.Check("/", -1), new Op.Delete("/node", 0))), Code.BAD_VERSION))
                .hasMessageEndingWith("in step 1: expected version 0, but the node has version 1");
        assertThat(assertFails(session.setData("/node", new byte[2 << 20], -1), Code.TOO_LARGE))
                .hasMessageContainingAll("2097173 bytes", "jute.maxbuffer");
        assertThat(assertFails(
                        session.create(new Op.Create("/ttl", EMPTY_DATA, CreateMode.PERSISTENT).withTtl(TIMEOUT)),
                        Code.UNIMPLEMENTED))
                .hasMessageContaining("extendedTypesEnabled=true");
        assertThatThrownBy(() -> session.setData("/node", null, -1))
                .hasMessage("the data for /node is null; pass an empty array");
    }

    @Test
    void nodeDataHasValueEqualityAndShowsItsData() {
        awaitResult(session.create("/node", "text".getBytes(UTF_8), CreateMode.PERSISTENT));
        NodeData node = awaitResult(session.getData("/node"));

        assertThat(node)
                .isEqualTo(awaitResult(otherSession.getData("/node")))
                .hasSameHashCodeAs(awaitResult(otherSession.getData("/node")))
                .isNotEqualTo(new NodeData(EMPTY_DATA, node.stat()));
        assertThat(node).asString().startsWith("NodeData[data=\"text\", stat=");
        assertThat(new NodeData(new byte[100], node.stat())).asString().contains("data=0x0000", "... (100 bytes)");
    }

    private static LeaderElection.Listener createListener(Consumer<Hold> onElected, Runnable onDeposed) {
        return new LeaderElection.Listener() {
            @Override
            public void elected(Hold term) {
                onElected.accept(term);
            }

            @Override
            public void deposed() {
                onDeposed.run();
            }
        };
    }
}
