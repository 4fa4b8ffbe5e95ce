package io.coord.zab.internal.simulation;

import static io.coord.zab.internal.simulation.Scheduler.millisToMicros;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.zab.internal.api.FeatureLevel;
import io.coord.zab.internal.api.ReplicaConfig;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Checks progress while slow links, slow disks, pauses and small volumes last. Most sizes are a 256th of the real ones: a batch
 * has 1 KiB. Member 3 is the first leader.
 */
class AdverseConditionsTest {
    private static final int BATCH_BYTES = 1024;
    private static final int MAX_PENDING_WRITES = 50;

    /** The unapplied entries, plus the unsynced ones and a message. */
    private static final int MAX_CACHE_BYTES = (64 + 16 + 8) * BATCH_BYTES;

    private SimulatedEnsemble ensemble;
    private SimulatedNode node1;
    private SimulatedNode node2;
    private SimulatedNode node3;
    private boolean loadEnabled;
    private long maxCacheBytes;

    static LongStream getSeeds() {
        return LongStream.range(0, 25);
    }

    @ParameterizedTest
    @MethodSource("getSeeds")
    void keepsLeaderAndCommitsWithinMemoryLimitUnderRandomConditions(long seed) {
        Scheduler scheduler = new Scheduler(seed);
        startEnsemble(scheduler, UnaryOperator.identity());
        int epoch = node3.getStatus().epoch();
        ensemble.network.limitBandwidth(scheduler.randomElement(List.of(5_000L, 50_000L, 10_000_000L)));
        for (SimulatedNode node : ensemble.getNodes()) {
            node.syncLatency.setMillis(scheduler.randomElement(List.of(0, 0, 300, 1200, 4000)));
            if (scheduler.randomBoolean(0.5)) {
                pauseRepeatedly(node, 300);
            }
            startLoad(node, scheduler.randomElement(List.of(10, 400, 4000)));
        }

        for (int period = 0; period < 3; period++) {
            int appliedCount = ensemble.checker.getAppliedCount();
            ensemble.runForMillis(25_000);
            assertThat(ensemble.checker.getAppliedCount()).isGreaterThan(appliedCount);
        }

        // A leader whose own disk falls far behind the others' hands over once.
        assertThat(ensemble.getNodes())
                .allMatch(node -> node.getStatus().epoch() <= epoch + (node3.isLeading() ? 0 : 1));
        assertThat(maxCacheBytes).isLessThan(MAX_CACHE_BYTES);
    }

    @Test
    void saturatedLinksStayBusyAndDelayControlMessagesBriefly() {
        startEnsemble(new Scheduler(1), config -> config.withBatchBytes(256 << 10));
        int epoch = node3.getStatus().epoch();
        ensemble.network.limitBandwidth(2_500_000);
        ensemble.getNodes().forEach(node -> startLoad(node, 100_000));

        ensemble.runForMillis(8000);

        assertThat(node1.getAppliedCount() * 100_000L).isGreaterThan(8 * 2_500_000 * 8 / 10);
        assertThat(ensemble.network.getMaxQueueingMicros()).isLessThan(millisToMicros(1000));
        assertThat(ensemble.getNodes()).allMatch(node -> node.getStatus().epoch() == epoch);
    }

    @ParameterizedTest
    @ValueSource(ints = {FeatureLevel.INITIAL, FeatureLevel.LATEST})
    void frameThatOutlastsElectionTimeoutCausesNoElection(int featureLevel) {
        startEnsemble(new Scheduler(1), config -> config.withMaxFeatureLevel(featureLevel));
        int epoch = node3.getStatus().epoch();
        ensemble.network.limitBandwidth(10_000);

        node1.submitWrites(1, 80_000);
        ensemble.awaitConvergence();

        assertThat(node2.getAppliedCount()).isOne();
        assertThat(node3.getStatus().epoch()).isEqualTo(epoch);
        assertThat(node3.linkResetCount).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {1200, 2500, 4000})
    void failoverTakesOneEpochAndTwoSyncs(int syncMillis) {
        startEnsemble(new Scheduler(1), UnaryOperator.identity());
        int epoch = node3.getStatus().epoch();
        ensemble.getNodes().forEach(node -> node.syncLatency.setMillis(syncMillis));

        node3.kill();
        Duration elapsed = ensemble.waitUntil(
                "a leader is established", () -> ensemble.findLeader().isPresent());

        assertThat(elapsed).isLessThan(Duration.ofMillis(2L * syncMillis + 100));
        assertThat(node1.getStatus().epoch()).isEqualTo(epoch + 1);
    }

    @Test
    void candidateWaitsForVoterWithSlowerDisk() {
        startEnsemble(new Scheduler(1), UnaryOperator.identity());
        int epoch = node3.getStatus().epoch();
        node1.syncLatency.setMillis(4000);

        node3.kill();

        assertThat(ensemble.awaitLeader().getStatus().epoch()).isEqualTo(epoch + 1);
    }

    @Test
    void electionTimeoutGrowsWhileMembersPauseAndShrinksAfterwards() {
        startEnsemble(new Scheduler(1), UnaryOperator.identity());
        ensemble.getNodes().forEach(node -> pauseRepeatedly(node, 1500));
        ensemble.runForMillis(30_000);
        int epoch = ensemble.awaitLeader().getStatus().epoch();

        ensemble.runForMillis(120_000);
        assertThat(ensemble.awaitLeader().getStatus().epoch()).isEqualTo(epoch);
        loadEnabled = false;
        ensemble.runForMillis(60_000);

        assertThat(ensemble.getNodes())
                .allMatch(node -> node.getProcess().replica.getElectionTimeoutMillis() == 1000);
    }

    @Test
    void snapshotTransferOnSlowLinkResumesAfterLinkLossAndElection() {
        startEnsemble(new Scheduler(1), config -> config.withSnapshotLogBytes(100_000));
        node1.kill();
        writeLargeHistory(node3, 80_000);
        node2.kill();
        ensemble.network.limitBandwidth(10_000);
        long initialBytesSent = ensemble.network.getBytesSent();

        node1.start();
        ensemble.runForMillis(5000);
        Runnable reconnect = ensemble.isolateNode(node1);
        ensemble.network.resetLink(1, 3);
        ensemble.runForMillis(2000);
        reconnect.run();
        Duration elapsed = ensemble.waitUntil("member 1 is ready", node1::isReady);

        assertThat(elapsed).isLessThan(Duration.ofSeconds(7));
        assertThat(ensemble.network.getBytesSent() - initialBytesSent).isLessThan(170_000);
        assertThat(node1.getAppliedCount()).isEqualTo(ensemble.checker.getAppliedCount());
    }

    @Test
    void memberOnSlowLinkGetsNewSnapshotInsteadOfLongerLog() {
        startEnsemble(new Scheduler(1), UnaryOperator.identity());
        node1.kill();
        writeLargeHistory(node3, 10_000);
        ensemble.runForMillis(15_000);
        node2.kill();
        ensemble.network.limitBandwidth(10_000);

        node1.start();

        assertThat(ensemble.waitUntil("member 1 is ready", node1::isReady)).isLessThan(Duration.ofSeconds(4));
    }

    @Test
    void pausedFollowerCatchesUpFromLogDespiteManySnapshots() {
        startEnsemble(new Scheduler(1), config -> config.withSnapshotLogBytes(20_000));
        startLoad(node3, 800);
        ensemble.runForMillis(200);

        Runnable resume = node1.freeze();
        ensemble.runForMillis(3000);
        resume.run();
        ensemble.runForMillis(1000);
        loadEnabled = false;
        ensemble.awaitConvergence();

        assertThat(node3.getAppliedCount() * 800L).isGreaterThan(20 * 20_000);
        assertThat(node1.getProcess().stateMachine.snapshotInstallCount).isZero();
    }

    @Test
    void leaderSlowsDownForLaggingFollowerInsteadOfLeavingItBehind() {
        startEnsemble(new Scheduler(1), config -> config.withSnapshotLogBytes(20_000));
        node1.syncLatency.setMillis(20);
        startLoad(node3, 800);

        ensemble.runForMillis(15_000);

        assertThat((node3.getAppliedCount() - node1.getAppliedCount()) * 800L).isLessThan(2 * 256 * BATCH_BYTES);
        assertThat(node1.getProcess().stateMachine.snapshotInstallCount).isZero();
    }

    @Test
    void logCacheStaysBoundedWhileSnapshotLoads() {
        startEnsemble(new Scheduler(1), UnaryOperator.identity());
        ensemble.commitWrites(node3, 1);
        node1.takeSnapshot();
        ensemble.runForMillis(1000);
        node1.kill();
        writeLargeHistory(node3, 0);

        node1.start();
        node1.getProcess().backgroundThread.suspend();
        ensemble.waitUntil(
                "member 1 has the whole log",
                () -> node1.getStatus().lastZxid() == node3.getStatus().lastZxid());

        assertThat(node1.getAppliedCount()).isZero();
        assertThat(node1.getProcess().replica.getLogCacheBytes()).isLessThan(MAX_CACHE_BYTES);
    }

    @Test
    void volumeOfSixSnapshotsNeverFills() {
        ensemble = new SimulatedEnsemble(
                new Scheduler(1),
                3,
                config -> config.withBatchBytes(BATCH_BYTES).withSnapshotLogBytes(256 << 10));
        for (SimulatedNode node : ensemble.getNodes()) {
            node.storageConfig = node.storageConfig.withSegmentBytes(256 << 10);
            node.disk.setCapacity(1200 << 10);
            node.start();
            node.getProcess().stateMachine.snapshotPaddingBytes = 200 << 10;
        }
        ensemble.awaitConvergence();
        loadEnabled = true;
        ensemble.getNodes().forEach(node -> startLoad(node, 800));

        ensemble.waitUntil(
                "8 MB are written",
                () -> ensemble.checker.getAppliedCount() > 10_000
                        || !ensemble.getNodes().stream().allMatch(SimulatedNode::isUp));

        assertThat(ensemble.getNodes())
                .allSatisfy(node -> assertThat(node.failure).isNull());
    }

    private void startEnsemble(Scheduler scheduler, UnaryOperator<ReplicaConfig> configCustomizer) {
        ensemble = new SimulatedEnsemble(
                scheduler, 3, config -> configCustomizer.apply(config.withBatchBytes(BATCH_BYTES)));
        ensemble.getNodes().forEach(node -> node.storageConfig = node.storageConfig.withSegmentBytes(256 << 10));
        ensemble.startAll();
        node1 = ensemble.getNode(1);
        node2 = ensemble.getNode(2);
        node3 = ensemble.getNode(3);
        ensemble.awaitConvergence();
        ensemble.transferLeadershipTo(node3);
        loadEnabled = true;
    }

    /** Commits 500 kB of commands, with snapshots of {@code snapshotBytes}, and lets the members confirm their digests. */
    private void writeLargeHistory(SimulatedNode leader, int snapshotBytes) {
        leader.getProcess().stateMachine.snapshotPaddingBytes = snapshotBytes;
        leader.submitWrites(500, 1000);
        ensemble.awaitConvergence();
        ensemble.runForMillis(1000);
    }

    /** Keeps writes pending on {@code node}, and samples its memory. */
    private void startLoad(SimulatedNode node, int paddingBytes) {
        if (loadEnabled && node.isUp()) {
            maxCacheBytes = Math.max(maxCacheBytes, node.getProcess().replica.getLogCacheBytes());
            if (node.getProcess().eventLoop.isRunning()) {
                node.submitWrites(MAX_PENDING_WRITES - node.getProcess().client.getPendingWriteCount(), paddingBytes);
            }
            ensemble.scheduler.schedule(millisToMicros(20), () -> startLoad(node, paddingBytes));
        }
    }

    /** Alternately runs and freezes {@code node}, each time for up to {@code maxPauseMillis}. */
    private void pauseRepeatedly(SimulatedNode node, long maxPauseMillis) {
        Scheduler scheduler = ensemble.scheduler;
        scheduler.schedule(scheduler.randomBetween(0, millisToMicros(maxPauseMillis)), () -> {
            if (loadEnabled) {
                Runnable resume = node.freeze();
                scheduler.schedule(scheduler.randomBetween(0, millisToMicros(maxPauseMillis)), () -> {
                    resume.run();
                    pauseRepeatedly(node, maxPauseMillis);
                });
            }
        });
    }
}
