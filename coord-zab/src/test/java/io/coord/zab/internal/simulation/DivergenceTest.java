package io.coord.zab.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests members whose state differs although their logs agree. Member 3 is the leader. */
class DivergenceTest {
    private final SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void minorityQuarantinesItsFilesAndResynchronizes(int id) {
        SimulatedNode diverged = ensemble.getNode(id);
        diverged.getProcess().stateMachine.digestErrorMask = 1;
        ensemble.getNode(2).submitWrites(1);

        ensemble.waitUntil(diverged + " stops", () -> !diverged.isUp());

        assertThat(diverged.failure).hasMessageContaining("differs from that of a quorum");
        assertThat(diverged.disk.listFiles()).anyMatch(file -> file.endsWith("damaged-1/manifest"));
        assertThat(ensemble.getNodes()).filteredOn(SimulatedNode::isUp).hasSize(2);
        ensemble.commitWrites(ensemble.getNode(2), 1);
        ensemble.verifyDurabilityAcrossPowerLoss();
    }

    @Test
    void divergedLeaderCompletesNoSnapshotThatCouldSpreadItsState() {
        ensemble.getNode(1).kill();
        SimulatedNode leader = ensemble.getNode(3);
        ensemble.commitWrites(leader, 1);
        leader.getProcess().stateMachine.digestErrorMask = 1;

        leader.takeSnapshot();
        ensemble.runForMillis(10_000);

        assertThat(leader.getProcess().storage.getNewestSnapshot()).isEmpty();
    }

    @Test
    void twoMembersThatDifferServeNothingUntilThirdDecides() {
        ensemble.getNode(1).kill();
        SimulatedNode leader = ensemble.getNode(3);
        leader.getProcess().stateMachine.digestErrorMask = 1;
        leader.submitWrites(1);

        ensemble.runForMillis(10_000);

        assertThat(ensemble.getNodes()).noneMatch(SimulatedNode::isReady);
        assertThat(ensemble.getNodes()).filteredOn(SimulatedNode::isUp).hasSize(2);

        ensemble.getNode(1).start();
        ensemble.waitUntil("member 3 stops", () -> !leader.isUp());
        ensemble.commitWrites(ensemble.getNode(2), 1);
    }
}
