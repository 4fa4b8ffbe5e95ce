package io.coord.zab.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.zab.internal.disk.SimulatedDisk;
import io.coord.zab.internal.log.Zxid;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Tests elections among directories that are new, wiped, copied or rolled back. Member 3 is the first leader. */
class DirectoryIdTest {
    private final SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);
    private final SimulatedNode node1 = ensemble.getNode(1);
    private final SimulatedNode node2 = ensemble.getNode(2);
    private final SimulatedNode node3 = ensemble.getNode(3);

    @Test
    void olderCopyAndLaggingMemberWaitForIntactMember() {
        loseWritesOnMembers1And2();
        node2.disk.replaceFilesWithCopies();

        assertMembers1And2WaitFor(100);
    }

    @Test
    void twoWipedMembersWaitForIntactMember() {
        ensemble.commitWrites(node3, 100);
        node3.kill();
        node1.wipeDisk();
        node2.wipeDisk();

        assertMembers1And2WaitFor(100);
    }

    @Test
    void wipedMemberAndSurvivorThatNeverLearnedItsIdWaitForIntactMember() {
        SimulatedEnsemble partial =
                new SimulatedEnsemble(new Scheduler(1), 3, config -> config.withBootstrapWithMajority(true));
        partial.getNode(1).start();
        partial.getNode(3).start();
        partial.awaitConvergence();
        partial.transferLeadershipTo(partial.getNode(3));
        SimulatedDisk survivorDisk = partial.getNode(1).disk.copy();
        partial.getNode(2).start();
        partial.awaitConvergence();
        partial.getNode(1).kill();
        partial.commitWrites(partial.getNode(3), 100);
        partial.getNode(3).kill();
        partial.getNode(2).wipeDisk();
        partial.getNode(1).disk.restore(survivorDisk);

        partial.getNode(1).start();
        partial.getNode(2).start();
        partial.runForMillis(30_000);
        assertThat(partial.getNodes()).noneMatch(SimulatedNode::isLeading);

        partial.verifyDurabilityAcrossPowerLoss();
        assertThat(partial.getNodes()).allMatch(node -> node.getAppliedCount() == 100);
    }

    @Test
    void intactMemberKeepsCommittedEntriesThatRolledBackVolumeLost() {
        loseWritesOnMembers1And2();
        ensemble.checker.truncateHistory(0);
        node1.start();
        node2.start();
        ensemble.commitWrites(node1, 1);

        node3.failureExpected = true;
        for (int attempt = 0; attempt < 2; attempt++) {
            node3.start();
            long lastZxid = node3.getStatus().lastZxid();
            ensemble.waitUntil("member 3 stops", () -> !node3.isUp());

            assertThat(node3.failure).hasMessageContaining("the leader's log lacks committed entries");
            assertThat(Zxid.getCounter(lastZxid)).isGreaterThan(100);
        }
    }

    @Test
    void oneDirectoryCopiedToEveryMemberIsServed() {
        ensemble.commitWrites(node3, 100);
        ensemble.getNodes().forEach(SimulatedNode::shutDown);
        SimulatedDisk original = node3.disk.copy();
        for (SimulatedNode node : ensemble.getNodes()) {
            node.disk.restore(original);
            node.disk.replaceFilesWithCopies();
        }

        ensemble.verifyDurabilityAcrossPowerLoss();

        assertThat(ensemble.getNodes()).allMatch(node -> node.getAppliedCount() == 100);
        node3.kill();
        ensemble.commitWrites(node1, 1);
    }

    @Test
    void firstElectionNeedsEveryVoter() {
        SimulatedEnsemble newEnsemble = new SimulatedEnsemble(new Scheduler(1), 3, UnaryOperator.identity());
        newEnsemble.getNode(1).start();
        newEnsemble.getNode(2).start();
        newEnsemble.runForMillis(30_000);
        assertThat(newEnsemble.getNodes()).noneMatch(SimulatedNode::isLeading);

        newEnsemble.getNode(3).start();

        newEnsemble.commitWrites(newEnsemble.getNode(1), 1);
    }

    /** Commits 100 writes on members 2 and 3, stops all, and reverts member 2's volume to before the writes. */
    private void loseWritesOnMembers1And2() {
        node1.kill();
        SimulatedDisk olderDisk = node2.disk.copy();
        ensemble.commitWrites(node3, 100);
        ensemble.runForMillis(200);
        List.of(node2, node3).forEach(SimulatedNode::kill);
        node2.disk.restore(olderDisk);
    }

    private void assertMembers1And2WaitFor(int expectedCount) {
        node1.start();
        node2.start();
        ensemble.runForMillis(30_000);
        assertThat(ensemble.getNodes()).noneMatch(SimulatedNode::isLeading);

        ensemble.verifyDurabilityAcrossPowerLoss();
        assertThat(ensemble.getNodes()).allMatch(node -> node.getAppliedCount() == expectedCount);
    }
}
