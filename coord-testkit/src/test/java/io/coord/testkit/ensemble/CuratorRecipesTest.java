package io.coord.testkit.ensemble;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.testkit.CoordEnsemble;
import io.coord.testkit.EnsembleMember;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.RetryForever;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CuratorRecipesTest {
    private final CoordEnsemble ensemble = CoordEnsemble.start(3);
    private final List<CuratorFramework> clients = new ArrayList<>();
    private final ExecutorService executor = Executors.newCachedThreadPool();
    private final AtomicBoolean running = new AtomicBoolean(true);

    @AfterEach
    void closeClientsAndEnsemble() {
        running.set(false);
        executor.shutdownNow();
        clients.forEach(CuratorFramework::close);
        ensemble.close();
    }

    @Test
    void interProcessMutexIsExclusiveAcrossLeaderFailures() throws Exception {
        AtomicInteger holderCount = new AtomicInteger();
        AtomicInteger maxHolderCount = new AtomicInteger();
        List<AtomicInteger> grantCounts = new ArrayList<>();
        List<Future<?>> workers = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            CuratorFramework client = connectCurator();
            InterProcessMutex mutex = new InterProcessMutex(client, "/locks/job");
            AtomicInteger grantCount = new AtomicInteger();
            grantCounts.add(grantCount);
            workers.add(executor.submit(() -> {
                while (running.get()) {
                    mutex.acquire();
                    maxHolderCount.accumulateAndGet(holderCount.incrementAndGet(), Math::max);
                    client.checkExists().forPath("/locks");
                    holderCount.decrementAndGet();
                    grantCount.incrementAndGet();
                    mutex.release();
                }
                return null;
            }));
        }

        for (int round = 0; round < 2; round++) {
            awaitProgressOfAll(grantCounts);
            EnsembleMember leader = ensemble.leader();
            leader.kill();
            awaitProgressOfAll(grantCounts);
            leader.restart();
            ensemble.awaitReady();
        }
        running.set(false);
        for (Future<?> worker : workers) {
            worker.get();
        }

        assertThat(maxHolderCount).hasValue(1);
    }

    @Test
    void leaderLatchIsExclusiveAndTransfersAcrossLeaderFailures() throws Exception {
        List<LeaderLatch> latches = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            LeaderLatch latch = new LeaderLatch(connectCurator(), "/latch");
            latches.add(latch);
            latch.start();
        }
        // The second check distinguishes two concurrent holders from a leadership transfer during the first check.
        Future<Boolean> sawTwoHolders = executor.submit(() -> {
            while (running.get()) {
                List<LeaderLatch> holders = findLeadingLatches(latches);
                if (holders.size() > 1 && holders.stream().allMatch(LeaderLatch::hasLeadership)) {
                    return true;
                }
                Thread.yield();
            }
            return false;
        });

        for (int round = 0; round < 2; round++) {
            awaitWithTimeout().until(() -> findLeadingLatches(latches).size() == 1);
            EnsembleMember leader = ensemble.leader();
            leader.kill();
            ensemble.leader();
            awaitWithTimeout()
                    .until(() -> findLeadingLatches(latches), holders -> holders.size() == 1)
                    .get(0)
                    .close();
            leader.restart();
            ensemble.awaitReady();
        }
        awaitWithTimeout().until(() -> findLeadingLatches(latches).size() == 1);
        running.set(false);

        assertThat(sawTwoHolders.get()).isFalse();
    }

    private static List<LeaderLatch> findLeadingLatches(List<LeaderLatch> latches) {
        return latches.stream().filter(LeaderLatch::hasLeadership).toList();
    }

    private static void awaitProgressOfAll(List<AtomicInteger> counters) {
        for (AtomicInteger counter : counters) {
            int targetCount = counter.get() + 5;
            awaitWithTimeout().until(() -> counter.get() >= targetCount);
        }
    }

    private CuratorFramework connectCurator() {
        CuratorFramework client = CuratorFrameworkFactory.newClient(ensemble.connectString(), new RetryForever(20));
        clients.add(client);
        client.start();
        return client;
    }
}
