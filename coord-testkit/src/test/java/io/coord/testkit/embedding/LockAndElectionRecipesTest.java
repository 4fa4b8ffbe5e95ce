package io.coord.testkit.embedding;

import static io.coord.testkit.embedding.SessionTestSupport.TIMEOUT;
import static io.coord.testkit.embedding.SessionTestSupport.assertFails;
import static io.coord.testkit.embedding.SessionTestSupport.awaitLatch;
import static io.coord.testkit.embedding.SessionTestSupport.awaitResult;
import static io.coord.testkit.embedding.SessionTestSupport.createNode;
import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.server.internal.recipe.InternalSession;
import io.coord.server.recipe.CoordLock;
import io.coord.server.recipe.Hold;
import io.coord.server.recipe.LeaderElection;
import io.coord.server.session.CoordSession;
import io.coord.server.session.SessionException;
import io.coord.server.session.SessionException.Code;
import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LockAndElectionRecipesTest {
    private static final String LOCK_PATH = "/locks/a";

    private final CoordEnsemble ensemble =
            CoordEnsemble.builder().set("minSessionTimeout", "100").start();
    private final EnsembleMember follower = ensemble.followers().get(0);
    private final CoordSession followerSession = follower.server().openSession(TIMEOUT);
    private final CoordSession leaderSession = ensemble.leader().server().openSession(TIMEOUT);

    @AfterEach
    void stopEnsemble() {
        ensemble.close();
    }

    @Test
    void lockIsExclusiveWithIncreasingFencingTokensAcrossConnectionLoss() {
        List<Long> fencingTokens = new CopyOnWriteArrayList<>();
        AtomicInteger holderCount = new AtomicInteger();
        AtomicInteger overlapCount = new AtomicInteger();
        List<CompletableFuture<Void>> criticalSections = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            criticalSections.add(acquireLock(i % 2 == 0 ? followerSession : leaderSession)
                    .thenCompose(hold -> {
                        overlapCount.addAndGet(holderCount.getAndIncrement());
                        fencingTokens.add(hold.fencingToken());
                        return leaderSession
                                .sync()
                                .thenRun(holderCount::decrementAndGet)
                                .thenCompose(ignored -> hold.release());
                    }));
        }
        ensemble.dropConnection(followerSession.id());
        criticalSections.forEach(SessionTestSupport::awaitResult);

        assertThat(overlapCount).hasValue(0);
        assertThat(fencingTokens).hasSize(40).isSorted().doesNotHaveDuplicates();
        assertThat(listLockNodes()).isEmpty();
    }

    @Test
    void releaseNotifiesOnlyNextWaiter() {
        Hold first = awaitResult(acquireLock(leaderSession));
        CompletableFuture<Hold> second = acquireLock(leaderSession);
        AtomicInteger requestCount = new AtomicInteger();
        InternalSession recipeView = InternalSession.of(leaderSession).getRecipeView();
        InvocationHandler countingHandler = (proxy, method, arguments) -> {
            requestCount.addAndGet(method.getReturnType() == CompletableFuture.class ? 1 : 0);
            return method.getName().equals("getRecipeView") ? proxy : method.invoke(recipeView, arguments);
        };
        acquireLock((CoordSession) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {InternalSession.class}, countingHandler));
        // The third waiter creates its lock node, lists the queue and watches its predecessor.
        awaitWithTimeout().until(() -> requestCount.get() == 3);

        first.close();

        awaitResult(second);
        assertThat(listLockNodes()).hasSize(2);
        assertThat(requestCount).hasValue(3);
    }

    @Test
    void lostCreateOrDeleteReplyLeavesNoOrphanLockNode() {
        createNode(followerSession, "/locks");
        createNode(followerSession, LOCK_PATH);

        ensemble.loseNextWriteReply(followerSession.id());
        Hold hold = awaitResult(acquireLock(followerSession));
        assertThat(listLockNodes()).hasSize(1);

        ensemble.loseNextWriteReply(followerSession.id());
        awaitResult(hold.release());
        assertThat(listLockNodes()).isEmpty();
    }

    @Test
    void cancelledAcquireDeletesItsNodeAndPreservesQueueOrder() {
        Hold first = awaitResult(acquireLock(followerSession));
        CompletableFuture<Hold> cancelled = acquireLock(leaderSession);
        CompletableFuture<Hold> third = acquireLock(leaderSession);
        awaitWithTimeout().until(() -> listLockNodes().size() == 3);
        acquireLock(leaderSession).cancel(false);

        cancelled.cancel(false);
        awaitWithTimeout().until(() -> listLockNodes().size() == 2);
        assertThat(third).isNotDone();

        first.close();
        assertThat(first.isHeld()).isFalse();
        assertThat(awaitResult(third).isHeld()).isTrue();
    }

    @Test
    void holdEndsBeforeNextGrantWhenServerAndCallbacksAreBlocked() {
        CoordSession shortTimeoutSession = follower.server().openSession(Duration.ofSeconds(3));
        Hold blockedHold = awaitResult(acquireLock(shortTimeoutSession));
        CountDownLatch release = new CountDownLatch(1);
        awaitResult(shortTimeoutSession.exists("/gate", event -> awaitLatch(release)));
        createNode(leaderSession, "/gate");
        CompletableFuture<Boolean> endedBeforeNextGrant =
                acquireLock(leaderSession).thenApply(hold -> blockedHold.ended().isDone());

        follower.freeze();

        assertThat(awaitResult(endedBeforeNextGrant)).isTrue();
        assertThat(blockedHold.isHeld()).isFalse();
        release.countDown();
    }

    @Test
    void nodeDeletionEndsHoldAndSessionExpiryFailsAcquire() {
        Hold hold = awaitResult(acquireLock(leaderSession));
        CompletableFuture<Hold> pendingAcquire = acquireLock(followerSession);
        awaitWithTimeout().until(() -> listLockNodes().size() == 2);

        ensemble.expireSession(followerSession.id());
        assertFails(pendingAcquire, Code.SESSION_EXPIRED);

        awaitResult(leaderSession.deleteSubtree(LOCK_PATH));
        awaitResult(hold.ended());
        assertThat(hold.isHeld()).isFalse();
    }

    @Test
    void inDoubtLeaderIsDeposedBeforeNextElectionAndRejoinsQueue() {
        List<String> electionEvents = new CopyOnWriteArrayList<>();
        LeaderElection ann = joinElection(followerSession, "ann", electionEvents);
        awaitWithTimeout().until(ann::isLeader);
        LeaderElection bob = joinElection(leaderSession, "bob", electionEvents);
        awaitWithTimeout().until(() -> listLockNodes().size() == 2);
        assertThat(awaitResult(bob.leader())).hasValue("ann");

        ensemble.dropConnection(followerSession.id());
        awaitWithTimeout().until(bob::isLeader);
        bob.close();
        awaitResult(bob.termination());
        awaitWithTimeout().until(ann::isLeader);
        ensemble.expireSession(followerSession.id());

        assertFails(ann.termination(), Code.SESSION_EXPIRED);
        assertThat(electionEvents)
                .containsExactly("ann leads", "ann stops", "bob leads", "bob stops", "ann leads", "ann stops");
        assertThat(listLockNodes()).isEmpty();
    }

    private static CompletableFuture<Hold> acquireLock(CoordSession session) {
        return new CoordLock(session, LOCK_PATH).acquire();
    }

    private List<String> listLockNodes() {
        awaitResult(leaderSession.sync());
        return awaitResult(leaderSession
                .getChildren(LOCK_PATH)
                .exceptionally(failure -> SessionException.is(failure, Code.NO_NODE) ? List.of() : null));
    }

    private static LeaderElection joinElection(CoordSession session, String name, List<String> electionEvents) {
        return LeaderElection.join(session, LOCK_PATH, name, new LeaderElection.Listener() {
            @Override
            public void elected(Hold hold) {
                electionEvents.add(name + " leads");
            }

            @Override
            public void deposed() {
                electionEvents.add(name + " stops");
            }
        });
    }
}
