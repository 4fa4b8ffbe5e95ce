package io.coord.zab.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.coord.zab.internal.UnsafeRecovery;
import io.coord.zab.internal.api.Membership;
import io.coord.zab.internal.api.Role;
import io.coord.zab.internal.disk.SimulatedDisk;
import io.coord.zab.internal.message.QuorumMessage.AppendAck;
import io.coord.zab.internal.storage.RecoveredState;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiskLossTest {
    private final SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);
    private final SimulatedNode node1 = ensemble.getNode(1);
    private final SimulatedNode node2 = ensemble.getNode(2);
    private final SimulatedNode node3 = ensemble.getNode(3);

    @ParameterizedTest
    @ValueSource(strings = {"corrupted", "wiped"})
    void memberWithLostLogAndLaggingMemberElectNoLeader(String lossType) {
        node1.kill();
        writeInManyBatches(ensemble, node3);
        node3.kill();
        node2.kill();
        if (lossType.equals("wiped")) {
            node2.wipeDisk();
        } else {
            corruptMiddleOfLog(node2);
        }

        node1.start();
        node2.start();
        ensemble.runForMillis(30_000);
        assertThat(ensemble.getNodes()).noneMatch(SimulatedNode::isLeading);

        ensemble.verifyDurabilityAcrossPowerLoss();
        assertThat(node2.getAppliedCount()).isEqualTo(20);
    }

    @Test
    void standaloneServerFailsToStartAndNamesCorruptLogFile() {
        SimulatedEnsemble standalone = SimulatedEnsemble.of(1);
        SimulatedNode node = standalone.getNode(1);
        node.storageConfig = node.storageConfig.withPeers(false);
        writeInManyBatches(standalone, node);
        node.kill();
        Path file = corruptMiddleOfLog(node);

        node.start();

        assertThat(node.isUp()).isFalse();
        assertThat(node.failure).hasMessageContaining(file.getFileName().toString());
    }

    @Test
    void corruptedMembersDoNotBootstrapEmptyEnsembleAfterRestart() {
        writeInManyBatches(ensemble, node3);
        ensemble.getNodes().forEach(SimulatedNode::kill);
        for (SimulatedNode node : List.of(node1, node2)) {
            corruptMiddleOfLog(node);
            node.start();
            assertThat(node.getProcess().storage.getRecoveredState().origin()).isEqualTo(RecoveredState.Origin.CORRUPT);
            ensemble.runForMillis(100);
            node.kill();
        }

        node1.start();
        node2.start();
        ensemble.runForMillis(10_000);

        assertThat(ensemble.getNodes()).noneMatch(SimulatedNode::isLeading);
    }

    @Test
    void excludesWipedMemberFromCommitQuorumUntilItRejoins() {
        node1.wipeDisk();
        Runnable resumeDisk = node2.stallDisk();
        node1.start();
        node3.submitWrites(1);
        ensemble.runForMillis(900);
        assertThat(node1.getStatus().lastZxid()).isEqualTo(node3.getStatus().lastZxid());
        assertThat(ensemble.checker.getAppliedCount()).isZero();
        assertThat(node1.isReady()).isFalse();

        resumeDisk.run();
        ensemble.awaitConvergence();
        node3.kill();

        ensemble.commitWrites(node1, 1);
    }

    @Test
    void resynchronizesMemberRestoredFromStaleBackup() {
        ensemble.commitWrites(node3, 5);
        SimulatedDisk backup = node1.disk.copy();
        ensemble.commitWrites(node3, 5);
        ensemble.awaitConvergence();

        node1.kill();
        node1.disk.restore(backup);
        node1.start();
        ensemble.awaitConvergence();

        assertThat(node1.getAppliedCount()).isEqualTo(10);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void memberStopsOnSyncFailureAndRecoversWhileOthersCommit(int id) {
        SimulatedNode target = ensemble.getNode(id);
        target.disk.failNextSync();

        ensemble.commitWrites(node2, 5);
        ensemble.waitUntil(target + " stops", () -> !target.isUp());
        assertThat(target.failure).hasMessageContaining("sync failed");
        ensemble.commitWrites(node2, 5);

        target.start();
        ensemble.awaitConvergence();
        ensemble.verifyDurabilityAcrossPowerLoss();
        assertThat(target.getProcess().stateMachine.getAppliedCount()).isGreaterThanOrEqualTo(10);
    }

    @Test
    void doesNotAcknowledgeWriteAfterSyncFailure() {
        node2.kill();
        node1.disk.failNextSync();

        node3.submitWrites(1);
        ensemble.runForMillis(3000);

        assertThat(ensemble.checker.getAppliedCount()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"append", "snapshot", "truncate"})
    void memberStopsOnFullDiskAndRejoinsAfterSpaceIsFreed(String diskOperation) {
        Runnable reconnect = () -> {};
        if (diskOperation.equals("truncate")) {
            reconnect = ensemble.isolateNode(node3);
            node3.submitWrites(1);
        }
        ensemble.commitWrites(node1, 1);
        ensemble.runForMillis(10);
        node3.disk.setFull(true);
        reconnect.run();
        if (diskOperation.equals("snapshot")) {
            node3.takeSnapshot();
        } else {
            node1.submitWrites(1, 4 << 20);
        }

        ensemble.waitUntil("member 3 stops", () -> !node3.isUp());
        assertThat(node3.failure).hasMessageContaining("No space left");
        ensemble.commitWrites(node1, 5);

        node3.disk.setFull(false);
        ensemble.verifyDurabilityAcrossPowerLoss();
    }

    @Test
    void rejectsMemberOfOtherClusterWithoutChangingItsLog() {
        SimulatedEnsemble otherEnsemble = new SimulatedEnsemble(new Scheduler(2), 3, UnaryOperator.identity());
        otherEnsemble.startAll();
        for (int id = 1; id <= 3; id++) {
            otherEnsemble.awaitConvergence();
            otherEnsemble.transferLeadershipTo(otherEnsemble.getNode(id));
        }
        long otherClusterZxid = otherEnsemble.getNode(1).getStatus().lastZxid();
        int epoch = node3.getStatus().epoch();

        node1.kill();
        node1.disk.restore(otherEnsemble.getNode(1).disk.copy());
        node1.start();
        ensemble.runForMillis(10_000);
        ensemble.commitWrites(node2, 1);

        assertThat(node1.getStatus().role()).isEqualTo(Role.LOOKING);
        assertThat(node1.getStatus().lastZxid()).isEqualTo(otherClusterZxid);
        assertThat(node3.getStatus().epoch()).isEqualTo(epoch);
    }

    @Test
    void twoWipedMembersCannotOverwriteIntactMember() {
        SimulatedEnsemble newEnsemble =
                new SimulatedEnsemble(new Scheduler(2), 3, config -> config.withBootstrapWithMajority(true));
        SimulatedNode intactNode = newEnsemble.getNode(1);
        long lastZxid = node1.getStatus().lastZxid();
        node1.kill();
        intactNode.disk.restore(node1.disk.copy());
        // Without acknowledgements the new ensemble never commits its id, while its epoch keeps increasing.
        newEnsemble.getNode(3).interceptor.dropMessages(AppendAck.class::isInstance);
        newEnsemble.getNode(2).interceptor.dropMessages(AppendAck.class::isInstance);
        newEnsemble.getNode(2).start();
        newEnsemble.getNode(3).start();
        newEnsemble.waitUntil(
                "member 3 leads an epoch above 5",
                () -> newEnsemble.getNode(3).isLeading()
                        && newEnsemble.getNode(3).getStatus().epoch() > 5);

        intactNode.start();
        newEnsemble.runForMillis(500);

        assertThat(intactNode.getStatus().lastZxid()).isEqualTo(lastZxid);
    }

    @Test
    void unsafeRecoveryResynchronizesWipedAndStaleMembersFromChosenMember() throws IOException {
        Membership fullMembership = ensemble.getMembership();
        ensemble.commitWrites(node3, 5);
        ensemble.awaitConvergence();
        node1.kill();
        ensemble.commitWrites(node2, 5);
        node2.takeSnapshot();
        ensemble.runForMillis(300);
        node2.kill();
        node3.wipeDisk();
        node1.start();
        node3.start();
        ensemble.runForMillis(10_000);
        assertThat(ensemble.getNodes()).noneMatch(SimulatedNode::isLeading);

        ensemble.getNodes().forEach(SimulatedNode::kill);
        UnsafeRecovery.forceQuorum(node1.id, node1.storageConfig, node1.disk);
        node2.start();
        ensemble.waitUntil("the stale member has loaded its snapshot", () -> node2.getAppliedCount() == 10);
        ensemble.checker.truncateHistory(5);
        node1.start();
        ensemble.commitWrites(node1, 1);
        node3.start();
        ensemble.waitUntil(
                "all members are voters again", () -> ensemble.getMembership().equals(fullMembership));
        ensemble.verifyDurabilityAcrossPowerLoss();

        assertThat(ensemble.getNodes()).allMatch(node -> node.getAppliedCount() == 6);
        node1.kill();
        ensemble.commitWrites(node2, 1);
    }

    @Test
    void unsafeRecoveryRejectsLockedMissingOrEmptyDirectoryAndUnknownMember() {
        assertThatIOException()
                .isThrownBy(() -> UnsafeRecovery.forceQuorum(1, node1.storageConfig, node1.disk))
                .withMessageContaining("in use");
        node1.kill();
        assertThatIOException()
                .isThrownBy(() -> UnsafeRecovery.forceQuorum(9, node1.storageConfig, node1.disk))
                .withMessageContaining("Member 9 does not belong");
        node1.wipeDisk();
        assertThatIOException()
                .isThrownBy(() -> UnsafeRecovery.forceQuorum(1, node1.storageConfig, node1.disk))
                .withMessageContaining("does not exist");
        node1.start();
        node1.kill();
        assertThatIOException()
                .isThrownBy(() -> UnsafeRecovery.forceQuorum(1, node1.storageConfig, node1.disk))
                .withMessageContaining("holds no quorum config");
    }

    private static void writeInManyBatches(SimulatedEnsemble ensemble, SimulatedNode node) {
        for (int i = 0; i < 20; i++) {
            node.submitWrites(1, 500);
            ensemble.awaitConvergence();
        }
    }

    private static Path corruptMiddleOfLog(SimulatedNode node) {
        Path logFile = node.disk.listFiles().stream()
                .max(Comparator.comparingLong(node.disk::getFileSize))
                .orElseThrow();
        node.disk.flipByte(logFile, 5000);
        return logFile;
    }
}
