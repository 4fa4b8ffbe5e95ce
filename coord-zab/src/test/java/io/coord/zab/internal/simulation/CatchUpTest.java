package io.coord.zab.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.message.QuorumMessage.AppendEntries;
import io.coord.zab.internal.message.QuorumMessage.InstallSnapshotChunk;
import io.coord.zab.internal.storage.Storage;
import java.nio.ByteBuffer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CatchUpTest {
    private final SimulatedEnsemble ensemble = SimulatedEnsemble.of(3, config -> config.withBatchBytes(256));
    private final SimulatedNode node1 = ensemble.getNode(1);
    private final SimulatedNode node2 = ensemble.getNode(2);
    private final SimulatedNode node3 = ensemble.getNode(3);

    static IntStream getStepIndexes() {
        return IntStream.range(0, 25);
    }

    @Test
    void discardsUncommittedWriteOfStaleLeaderBeforeAndAfterRestart() {
        Runnable reconnect = ensemble.isolateNode(node3);
        submitWithoutRetry(node3);
        ensemble.commitWrites(node1, 2);
        assertThat(node3.getStatus().lastZxid()).isGreaterThan(node3.getStatus().committedZxid());

        reconnect.run();
        ensemble.awaitConvergence();
        assertThat(node3.getAppliedCount()).isEqualTo(2);

        ensemble.verifyDurabilityAcrossPowerLoss();
        assertThat(ensemble.checker.getAppliedCount()).isEqualTo(2);
    }

    @Test
    void entriesAcknowledgedDuringCatchUpSurviveEnsemblePowerLoss() {
        node1.kill();
        ensemble.commitWrites(node3, 50);
        node2.kill();
        node1.start();
        ensemble.commitWrites(node3, 1);

        ensemble.getNodes().forEach(SimulatedNode::powerOff);
        node1.start();
        node2.start();
        ensemble.awaitConvergence();

        assertThat(node2.getAppliedCount()).isEqualTo(51);
    }

    @Test
    void longerLogWinsElectionOverHigherEpochWithShorterLog() {
        node1.kill();
        ensemble.commitWrites(node3, 5);
        node2.kill();
        node3.kill();
        Runnable stopDropping = node1.interceptor.dropMessages(AppendEntries.class::isInstance);
        node1.start();
        node3.start();
        ensemble.waitUntil("member 3 is elected with the vote of member 1", node3::isLeading);
        node3.powerOff();
        node1.powerOff();
        stopDropping.run();

        node1.start();
        node2.start();
        assertThat(node1.getStatus().epoch()).isGreaterThan(node2.getStatus().epoch());
        ensemble.awaitConvergence();

        assertThat(node2.isLeading()).isTrue();
        assertThat(node1.getAppliedCount()).isEqualTo(5);
    }

    @Test
    void doesNotCommitEarlierEpochEntryByCountingReplicas() {
        Runnable reconnect = ensemble.isolateNode(node3);
        submitWithoutRetry(node3);
        submitWithoutRetry(node3);
        ensemble.runForMillis(10);
        long uncommittedZxid = node3.getStatus().lastZxid();
        node3.kill();
        reconnect.run();
        node2.kill();
        node1.interceptor.dropMessages(message -> message instanceof AppendEntries append
                && append.lastZxid() > uncommittedZxid
                && !append.batches().isEmpty());

        node3.start();
        ensemble.waitUntil("member 3 is reelected", node3::isLeading);
        ensemble.runForMillis(900);

        assertThat(node1.getStatus().lastZxid()).isEqualTo(uncommittedZxid);
        assertThat(ensemble.checker.getAppliedCount()).isZero();
    }

    @ParameterizedTest
    @MethodSource("getStepIndexes")
    void followerRejoinsDuringWritesWithoutElection(int stepIndex) {
        int epoch = node3.getStatus().epoch();
        node1.kill();
        for (int i = 0; i < 100; i++) {
            ensemble.scheduler.schedule(150L * i, () -> node2.submitWrites(3));
        }
        ensemble.scheduler.schedule(370L * stepIndex, node1::start);
        ensemble.runForMillis(20);

        ensemble.awaitConvergence();

        assertThat(node1.getAppliedCount()).isEqualTo(300);
        assertThat(node3.getStatus().epoch()).isEqualTo(epoch);
    }

    @Test
    void followerVotesOnlyAfterQueuedWritesAreSynced() {
        Runnable resume = node1.stallDisk();
        ensemble.commitWrites(node3, 20);
        ensemble.runForMillis(5);
        node3.kill();
        ensemble.runForMillis(500);
        assertThat(ensemble.findLeader()).isEmpty();

        resume.run();
        ensemble.verifyDurabilityAcrossPowerLoss();

        assertThat(node1.getAppliedCount()).isEqualTo(20);
    }

    @Test
    void memberThatInstalledSnapshotResynchronizesLaggingMemberWithoutGap() {
        node1.kill();
        ensemble.commitWrites(node3, 10);
        ensemble.awaitConvergence();
        node2.kill();
        ensemble.runForMillis(1);
        node1.start();
        writePastLogRetention(node3);
        node1.kill();
        node2.start();
        ensemble.commitWrites(node3, 10);
        assertThat(node2.getProcess().stateMachine.snapshotInstallCount).isOne();
        writePastLogRetention(node2);

        node3.kill();
        node1.start();
        ensemble.awaitConvergence();

        assertThat(node2.isLeading()).isTrue();
        assertThat(node1.getAppliedCount()).isEqualTo(ensemble.checker.getAppliedCount());
    }

    @Test
    void leaderReadsEvictedEntriesFromDisk() {
        node1.kill();
        node3.submitWrites(200, 200);
        ensemble.awaitConvergence();
        long initialBytesRead = node3.disk.getBytesRead();

        node1.start();
        ensemble.awaitConvergence();

        assertThat(node3.disk.getBytesRead()).isGreaterThan(initialBytesRead);
        assertThat(node1.getProcess().stateMachine.snapshotInstallCount).isZero();
        assertThat(node1.getAppliedCount()).isEqualTo(200);
    }

    @ParameterizedTest
    @MethodSource("getStepIndexes")
    void powerLossDuringSnapshotInstallLeavesNoLogGap(int diskOperationCount) {
        node1.kill();
        writePastLogRetention(node3);

        restartWithPowerLossAfter(node1, diskOperationCount);

        assertThat(node1.getAppliedCount()).isEqualTo(ensemble.checker.getAppliedCount());
    }

    @ParameterizedTest
    @MethodSource("getStepIndexes")
    void powerLossDuringTruncationLeavesNoLogGap(int diskOperationCount) {
        Runnable reconnect = ensemble.isolateNode(node3);
        submitWithoutRetry(node3);
        ensemble.commitWrites(node1, 3);
        node3.kill();
        reconnect.run();

        restartWithPowerLossAfter(node3, diskOperationCount);

        assertThat(node3.getAppliedCount()).isEqualTo(3);
    }

    @Test
    void limitsStalledSnapshotTransferToInflightWindowThenResetsLink() {
        node1.kill();
        node3.getProcess().stateMachine.snapshotPaddingBytes = 1 << 20;
        writePastLogRetention(node3);
        node1.start();
        Runnable resume = node1.getProcess().backgroundThread.suspend();
        long initialBytesSent = ensemble.network.getBytesSent();

        ensemble.commitWrites(node2, 10);
        ensemble.waitUntil("the link is reset", () -> node3.linkResetCount > 0);
        assertThat(ensemble.network.getBytesSent() - initialBytesSent).isLessThan(50_000);

        resume.run();
        ensemble.awaitConvergence();
        assertThat(node1.getProcess().stateMachine.snapshotInstallCount).isOne();
    }

    @Test
    void resendsSnapshotAfterDroppedChunk() {
        node1.kill();
        writePastLogRetention(node3);
        Runnable stopDropping = node1.interceptor.dropMessages(
                message -> message instanceof InstallSnapshotChunk chunk && chunk.index() == 1);
        node1.start();
        ensemble.runForMillis(50);
        assertThat(node1.isReady()).isFalse();

        stopDropping.run();
        ensemble.awaitConvergence();

        assertThat(node1.getProcess().stateMachine.snapshotInstallCount).isOne();
    }

    @Test
    void automaticSnapshotsBoundLogSize() {
        SimulatedEnsemble standalone =
                new SimulatedEnsemble(new Scheduler(1), 1, config -> config.withSnapshotLogBytes(10_000));
        SimulatedNode node = standalone.getNode(1);
        node.storageConfig = node.storageConfig.withSegmentBytes(5_000);
        node.start();

        for (int i = 0; i < 300; i++) {
            node.submitWrites(1, 1000);
            standalone.awaitConvergence();
        }

        assertThat(node.getProcess().storage.getStats().logBytes()).isLessThan(50_000);
        standalone.verifyDurabilityAcrossPowerLoss();
    }

    @Test
    void bootstrapsFromSnapshotImportedOnOneMember() {
        SimulatedEnsemble newEnsemble = new SimulatedEnsemble(new Scheduler(1), 3, UnaryOperator.identity());
        long zxid = Zxid.of(7, 1234);
        SimulatedNode importer = newEnsemble.getNode(1);
        importer.start();
        Storage storage = importer.getProcess().storage;
        var snapshot = storage.writeSnapshot(zxid, new byte[0]);
        snapshot.writeChunk(ByteBuffer.wrap(HashChainStateMachine.encodeCommand(-1, 42, 0)), () -> {});
        snapshot.install(() -> {});
        newEnsemble.runForMillis(20);
        importer.kill();

        importer.start();
        newEnsemble.startAll();
        newEnsemble.commitWrites(newEnsemble.getNode(2), 1);
        newEnsemble.verifyDurabilityAcrossPowerLoss();

        assertThat(newEnsemble.getNode(3).getProcess().stateMachine.getLastSequence(-1))
                .isEqualTo(42);
        assertThat(newEnsemble.getNode(3).getStatus().appliedZxid()).isGreaterThan(zxid);
    }

    /** Submits a command that no client resends, large enough to need its own batch and message. */
    private void submitWithoutRetry(SimulatedNode node) {
        byte[] command = HashChainStateMachine.encodeCommand(ensemble.checker.allocateId(), 1, 1100);
        node.getProcess().runOnEventLoop(() -> node.getProcess().replica.submitCommand(command, 0, command.length));
    }

    /** Commits writes and takes two snapshots, so that a member that missed the writes must install a snapshot. */
    private void writePastLogRetention(SimulatedNode leader) {
        for (int i = 0; i < 2; i++) {
            ensemble.commitWrites(leader, 5);
            long zxid = leader.getStatus().appliedZxid();
            leader.takeSnapshot();
            ensemble.waitUntil(
                    "the snapshot is taken",
                    () -> leader.getProcess()
                            .storage
                            .getNewestSnapshot()
                            .filter(info -> info.zxid() >= zxid)
                            .isPresent());
        }
    }

    private void restartWithPowerLossAfter(SimulatedNode node, int diskOperationCount) {
        node.start();
        node.disk.crashAfter(diskOperationCount);
        ensemble.runForMillis(30);
        node.powerOff();
        node.start();
        ensemble.verifyDurabilityAcrossPowerLoss();
    }
}
