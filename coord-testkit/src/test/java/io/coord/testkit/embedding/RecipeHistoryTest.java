package io.coord.testkit.embedding;

import static io.coord.testkit.embedding.SessionTestSupport.EMPTY_DATA;
import static io.coord.testkit.embedding.SessionTestSupport.TIMEOUT;
import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.server.CoordException;
import io.coord.server.CoordException.Reason;
import io.coord.server.client.CoordClient;
import io.coord.server.client.SubtreeCache;
import io.coord.server.recipe.Hold;
import io.coord.server.session.Op;
import io.coord.server.session.SessionException;
import io.coord.server.session.SessionException.Code;
import io.coord.server.session.SessionState;
import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import io.coord.testkit.fixture.ServerLogCapture;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Runs every recipe on each member at once, under a seeded sequence of faults, and checks the history. Holders record what they
 * do with fenced writes, so the zxids give the order in which the ensemble saw them.
 */
@Timeout(180)
class RecipeHistoryTest {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int ROUND_COUNT = Integer.getInteger("rounds", 1);
    private static final Duration SESSION_TIMEOUT = Duration.ofMillis(1200);
    private static final int PERMITS = 2;

    private enum Fault {
        KILL,
        RESTART,
        ISOLATE_UNTIL_EXPIRY,
        FREEZE_UNTIL_EXPIRY,
        EXPIRE_SESSION,
        LOSE_REPLY,
        MOVE_LEADERSHIP
    }

    /** A hold that was valid in the ensemble at both zxids, and so in between. */
    private record HeldInterval(String recipe, long fencingToken, long firstZxid, long lastZxid) {
        boolean contains(long zxid) {
            return firstZxid <= zxid && zxid <= lastZxid;
        }
    }

    private record Increment(long value, long startNanos, long endNanos) {}

    @FunctionalInterface
    private interface Step {
        void run() throws InterruptedException;
    }

    private final CoordEnsemble ensemble = CoordEnsemble.builder()
            .set("minSessionTimeout", "100")
            .set("coord.electionTimeoutMs", "300")
            .start();
    private final ServerLogCapture logs = new ServerLogCapture();
    private final ExecutorService workers = Executors.newVirtualThreadPerTaskExecutor();
    private final Map<Integer, CoordClient> clients = new ConcurrentHashMap<>();
    private final Map<Integer, SubtreeCache> caches = new ConcurrentHashMap<>();
    private final Queue<HeldInterval> intervals = new ConcurrentLinkedQueue<>();
    private final Queue<Increment> increments = new ConcurrentLinkedQueue<>();
    private final AtomicLong unknownIncrementCount = new AtomicLong();
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();

    @AfterEach
    void stopEnsemble() {
        workers.shutdownNow();
        ensemble.close();
        logs.close();
    }

    @Test
    void recipesKeepTheirGuaranteesUnderFaults() throws Exception {
        try (CoordClient client = ensemble.leader().server().openClient()) {
            for (String path : List.of("/pair/a", "/pair/b", "/clock")) {
                client.put(path, EMPTY_DATA);
            }
        }
        for (EnsembleMember member : ensemble.members()) {
            startInstance(member);
        }
        Random random = new Random(SEED);
        List<Fault> faults = new ArrayList<>(Collections.nCopies(ROUND_COUNT, List.of(Fault.values())).stream()
                .flatMap(List::stream)
                .toList());
        Collections.shuffle(faults, random);

        for (Fault fault : faults) {
            awaitProgress();
            injectFault(fault, random.nextBoolean() ? ensemble.leader() : ensemble.member(1 + random.nextInt(3)));
        }
        awaitProgress();
        workers.shutdownNow();
        workers.close();

        assertThat(failures).isEmpty();
        checkHolds();
        checkCounter();
        awaitWithTimeout().untilAsserted(this::checkCachesAndRegistrations);
    }

    private void startInstance(EnsembleMember member) throws InterruptedException {
        CoordClient client = member.server().openClient(SESSION_TIMEOUT).withTimeout(TIMEOUT);
        clients.put(member.id(), client);
        client.register("/instances/" + member.id(), EMPTY_DATA);
        SubtreeCache cache = client.openCache("/pair");
        caches.put(member.id(), cache);
        checkChanges(cache);
        client.election("/election")
                .runWhileLeader("instance-" + member.id(), term -> recordInterval(client, "election", term));
        Map.of(
                        "lock",
                        client.lock("/lock"),
                        "read",
                        client.readLock("/rw"),
                        "write",
                        client.writeLock("/rw"),
                        "semaphore",
                        client.semaphore("/semaphore", PERMITS))
                .forEach((recipe, lock) -> repeatStep(client, () -> {
                    try (Hold hold = lock.acquire()) {
                        recordInterval(client, recipe, hold);
                    }
                }));
        repeatStep(client, () -> incrementCounter(client));
        repeatStep(
                client,
                () -> client.multi(
                        List.of(new Op.SetData("/pair/a", EMPTY_DATA, -1), new Op.SetData("/pair/b", EMPTY_DATA, -1))));
    }

    private void repeatStep(CoordClient client, Step step) {
        workers.execute(() -> {
            while (client.state() != SessionState.CLOSED) {
                try {
                    step.run();
                } catch (InterruptedException _) {
                    return;
                } catch (CoordException e) {
                    if (e.reason() == Reason.OTHER
                            && !SessionException.is(e, Code.CONNECTION_LOSS)
                            && !SessionException.is(e, Code.HOLD_LOST)) {
                        failures.add(e);
                    }
                }
            }
        });
    }

    private void recordInterval(CoordClient client, String recipe, Hold hold) throws InterruptedException {
        long firstZxid = writeFenced(client, hold);
        intervals.add(new HeldInterval(recipe, hold.fencingToken(), firstZxid, writeFenced(client, hold)));
    }

    private static long writeFenced(CoordClient client, Hold hold) throws InterruptedException {
        return client.multi(List.of(hold.fence(), new Op.SetData("/clock", EMPTY_DATA, -1)))
                .getLast()
                .stat()
                .orElseThrow()
                .mzxid();
    }

    private void incrementCounter(CoordClient client) throws InterruptedException {
        long startNanos = System.nanoTime();
        unknownIncrementCount.incrementAndGet();
        increments.add(new Increment(client.counter("/counter").incrementAndGet(), startNanos, System.nanoTime()));
        unknownIncrementCount.decrementAndGet();
    }

    /** Both nodes are written in one multi, so every view has them at one version, and each change continues the last. */
    private void checkChanges(SubtreeCache cache) {
        Map<String, Long> lastZxids = new ConcurrentHashMap<>();
        cache.onChange(change -> {
            Long lastZxid = lastZxids.put(
                    change.path(), change.after().orElseThrow().stat().mzxid());
            if (!change.before().map(node -> node.stat().mzxid()).equals(Optional.ofNullable(lastZxid))
                    || change.view().getChildren("/pair").values().stream()
                                    .map(node -> node.stat().version())
                                    .distinct()
                                    .count()
                            != 1) {
                failures.add(new AssertionError("inconsistent " + change));
            }
        });
    }

    private void injectFault(Fault fault, EnsembleMember member) throws InterruptedException {
        CoordClient witness = clients.get(member.id() % 3 + 1);
        String instancePath = "/instances/" + member.id();
        long sessionId = awaitWithTimeout()
                .until(() -> witness.getData(instancePath), Optional::isPresent)
                .orElseThrow()
                .stat()
                .ephemeralOwner();
        switch (fault) {
            case KILL, RESTART -> {
                if (fault == Fault.KILL) {
                    member.kill();
                }
                member.restart();
                startInstance(member);
            }
            case ISOLATE_UNTIL_EXPIRY -> {
                ensemble.isolate(member);
                awaitWithTimeout().until(() -> witness.getData(instancePath).isEmpty());
                ensemble.heal();
            }
            case FREEZE_UNTIL_EXPIRY -> {
                member.freeze();
                awaitWithTimeout().until(() -> witness.getData(instancePath).isEmpty());
                member.resume();
            }
            case EXPIRE_SESSION -> ensemble.expireSession(sessionId);
            case LOSE_REPLY -> ensemble.loseNextWriteReply(sessionId);
            case MOVE_LEADERSHIP ->
                ensemble.moveLeadershipTo(ensemble.followers().getFirst());
        }
    }

    /** Waits until every instance is registered, and every recipe has been granted again. */
    private void awaitProgress() {
        ensemble.awaitReady();
        int startCount = intervals.size();
        int startIncrementCount = increments.size();
        awaitWithTimeout()
                .until(() -> intervals.stream()
                                        .skip(startCount)
                                        .map(HeldInterval::recipe)
                                        .distinct()
                                        .count()
                                == 5
                        && increments.size() > startIncrementCount
                        && clients.values().stream().allMatch(client -> client.state() == SessionState.CONNECTED)
                        && clients.get(1).getChildren("/instances").size() == 3);
    }

    private void checkHolds() {
        for (HeldInterval interval : intervals) {
            Map<String, Long> holderCounts = intervals.stream()
                    .filter(other -> other.contains(interval.firstZxid()))
                    .collect(Collectors.groupingBy(HeldInterval::recipe, Collectors.counting()));
            holderCounts.forEach((recipe, count) -> assertThat(count)
                    .as("holders of %s at the start of %s", recipe, interval)
                    .isLessThanOrEqualTo(
                            switch (recipe) {
                                case "semaphore" -> PERMITS;
                                case "read" -> holderCounts.containsKey("write") ? 0 : 3;
                                default -> 1;
                            }));
        }
        for (String recipe : List.of("lock", "write", "election")) {
            assertThat(intervals.stream()
                            .filter(interval -> interval.recipe().equals(recipe))
                            .sorted(Comparator.comparingLong(HeldInterval::firstZxid))
                            .map(HeldInterval::fencingToken)
                            .toList())
                    .isSorted()
                    .doesNotHaveDuplicates();
        }
    }

    /** The counter is linearizable if the values are distinct and follow real time. */
    private void checkCounter() throws InterruptedException {
        List<Increment> ordered = increments.stream()
                .sorted(Comparator.comparingLong(Increment::value))
                .toList();
        assertThat(ordered).map(Increment::value).doesNotHaveDuplicates();
        long latestStartNanos = ordered.getFirst().startNanos();
        for (Increment increment : ordered) {
            assertThat(increment.endNanos() - latestStartNanos)
                    .as("%s ended before a lower value started", increment)
                    .isPositive();
            latestStartNanos += Math.max(0, increment.startNanos() - latestStartNanos);
        }
        assertThat(clients.get(1).counter("/counter").get())
                .isBetween((long) ordered.size(), ordered.size() + unknownIncrementCount.get());
    }

    private void checkCachesAndRegistrations() throws InterruptedException {
        for (int id : clients.keySet()) {
            clients.get(id).sync();
            assertThat(caches.get(id).view().getData("/pair/b"))
                    .isEqualTo(clients.get(1).getData("/pair/b"));
            assertThat(clients.get(id).getChildren("/instances")).containsExactly("1", "2", "3");
            assertThat(clients.get(id).getChildren("/lock")).isEmpty();
        }
    }
}
