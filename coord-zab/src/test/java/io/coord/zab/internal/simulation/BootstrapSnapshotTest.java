package io.coord.zab.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.zab.internal.StorageBootstrapper;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.membership.BootstrapSnapshotId;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests ensembles that bootstrap from imported or restored snapshots. Each state is one number, stored as a client's
 * sequence number.
 */
class BootstrapSnapshotTest {
    private static final int MARKER_CLIENT_ID = -1;
    private static final long EARLY_ZXID = Zxid.of(7, 100);
    private static final long LATE_ZXID = Zxid.of(7, 105);

    private SimulatedEnsemble ensemble = createEnsemble(1);

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void latestSnapshotWinsEvenIfItsMemberStartsLate(int latestMemberId) throws IOException {
        for (SimulatedNode node : ensemble.getNodes()) {
            if (node.id != latestMemberId) {
                importState(node, EARLY_ZXID, 10);
                node.start();
            }
        }
        ensemble.runForMillis(8000);
        assertThat(ensemble.findLeader()).isEmpty();
        importState(ensemble.getNode(latestMemberId), LATE_ZXID, 20);

        ensemble.verifyDurabilityAcrossPowerLoss();

        assertThat(getStates()).containsOnly(20);
    }

    @Test
    void identicalSnapshotsNeedNoElectionDelayOrTransfer() throws IOException {
        for (SimulatedNode node : ensemble.getNodes()) {
            importState(node, EARLY_ZXID, 10);
        }
        ensemble.startAll();

        assertThat(ensemble.waitUntil(
                        "a leader is established", () -> ensemble.findLeader().isPresent()))
                .isLessThan(Duration.ofSeconds(1));
        ensemble.awaitConvergence();
        assertThat(ensemble.getNodes()).allMatch(node -> node.getProcess().stateMachine.snapshotInstallCount == 1);
    }

    @Test
    void differentSnapshotsAtSameZxidConverge() throws IOException {
        for (SimulatedNode node : ensemble.getNodes()) {
            importState(node, EARLY_ZXID, 10 * node.id);
        }

        ensemble.verifyDurabilityAcrossPowerLoss();

        assertThat(Set.copyOf(getStates())).hasSize(1);
    }

    @Test
    void laggingAndEmptyMembersWaitForIntactMember() throws IOException {
        importState(ensemble.getNode(3), EARLY_ZXID, 10);
        ensemble.getNode(2).start();
        ensemble.getNode(3).start();
        ensemble.runForMillis(60_000);
        assertThat(ensemble.findLeader()).isEmpty();

        importState(ensemble.getNode(1), LATE_ZXID, 20);
        ensemble.verifyDurabilityAcrossPowerLoss();

        assertThat(getStates()).containsOnly(20);
    }

    @Test
    void replacesLaterSnapshotThatMissedFirstElection() throws IOException {
        allowBootstrapWithMajority();
        importState(ensemble.getNode(1), EARLY_ZXID, 10);
        importState(ensemble.getNode(2), EARLY_ZXID, 10);
        importState(ensemble.getNode(3), LATE_ZXID, 20);
        ensemble.getNode(1).start();
        ensemble.getNode(2).start();
        ensemble.commitWrites(ensemble.awaitLeader(), 3);

        ensemble.verifyDurabilityAcrossPowerLoss();

        assertThat(getStates()).containsOnly(10);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void majorityStateWinsAtSameZxid(int minorityId) throws IOException {
        for (SimulatedNode node : ensemble.getNodes()) {
            importState(node, EARLY_ZXID, node.id == minorityId ? 20 : 10);
        }

        ensemble.verifyDurabilityAcrossPowerLoss();

        assertThat(getStates()).containsOnly(10);
    }

    @Test
    void firstEpochExceedsEveryUsedEpoch() throws IOException {
        importState(ensemble.getNode(1), LATE_ZXID, 20);
        installBootstrapSnapshot(ensemble.getNode(2), BootstrapSnapshotId.ofImported(20), EARLY_ZXID, 31, 10);

        ensemble.verifyDurabilityAcrossPowerLoss();

        assertThat(ensemble.awaitLeader().getStatus().epoch()).isGreaterThan(31);
        assertThat(getStates()).containsOnly(20);
    }

    @Test
    void reimportingMembersDoNotRollBackEnsemble() throws IOException {
        for (SimulatedNode node : ensemble.getNodes()) {
            importState(node, EARLY_ZXID, 10);
        }
        ensemble.verifyDurabilityAcrossPowerLoss();
        ensemble.commitWrites(ensemble.getNode(3), 3);
        for (SimulatedNode node : List.of(ensemble.getNode(1), ensemble.getNode(2))) {
            node.wipeDisk();
            importState(node, EARLY_ZXID, 10);
        }
        ensemble.runForMillis(3000);

        ensemble.verifyDurabilityAcrossPowerLoss();

        assertThat(ensemble.getNodes()).allMatch(node -> node.getAppliedCount() == 3);
    }

    @Test
    void importedMemberDoesNotJoinEnsembleBootstrappedEmpty() throws IOException {
        allowBootstrapWithMajority();
        ensemble.getNode(1).start();
        ensemble.getNode(2).start();
        ensemble.awaitConvergence();
        importState(ensemble.getNode(3), LATE_ZXID, 20);

        ensemble.getNode(3).start();
        ensemble.runForMillis(15_000);

        assertThat(ensemble.getNode(3).isReady()).isFalse();
        assertThat(getStates()).containsExactly(0, 0, 20);
    }

    @Test
    void restoredMemberAndOriginalEnsembleDoNotOverwriteEachOther() throws IOException {
        ensemble.verifyDurabilityAcrossPowerLoss();
        ensemble.getNode(1).wipeDisk();
        installBootstrapSnapshot(ensemble.getNode(1), BootstrapSnapshotId.ofRestored(20), Zxid.of(10_001, 1), 0, 20);

        ensemble.getNode(1).start();
        ensemble.runForMillis(15_000);

        assertThat(ensemble.getNode(1).isReady()).isFalse();
        assertThat(ensemble.awaitLeader().getStatus().epoch()).isLessThan(10_000);
        assertThat(getStates()).containsExactly(20, 0, 0);
    }

    @Test
    void convergesAfterPowerLossDuringFirstElections() throws IOException {
        for (int seed = 1; seed <= 30; seed++) {
            ensemble = createEnsemble(seed);
            var random = ensemble.scheduler.getRandom();
            for (SimulatedNode node : ensemble.getNodes()) {
                importState(node, EARLY_ZXID + random.nextInt(3), 10 * node.id);
            }
            for (int round = 0; round < 4; round++) {
                ensemble.startAll();
                SimulatedNode target = ensemble.getNode(1 + random.nextInt(3));
                ensemble.waitUntil(
                        "a leader is elected",
                        () -> ensemble.getNodes().stream().anyMatch(SimulatedNode::isLeading));
                ensemble.runForMillis(random.nextInt(6));
                target.powerOff();
                ensemble.runForMillis(random.nextBoolean() ? 12_000 : 5);
            }

            ensemble.verifyDurabilityAcrossPowerLoss();

            assertThat(Set.copyOf(getStates())).as("seed %d", seed).hasSize(1);
        }
    }

    private static SimulatedEnsemble createEnsemble(long seed) {
        return new SimulatedEnsemble(new Scheduler(seed), 3, UnaryOperator.identity());
    }

    private void allowBootstrapWithMajority() {
        ensemble.getNodes().forEach(node -> node.config = node.config.withBootstrapWithMajority(true));
    }

    private List<Integer> getStates() {
        return ensemble.getNodes().stream()
                .map(node -> node.getProcess().stateMachine.getLastSequence(MARKER_CLIENT_ID))
                .toList();
    }

    private static void importState(SimulatedNode node, long zxid, int state) throws IOException {
        installBootstrapSnapshot(node, BootstrapSnapshotId.ofImported(2 * (zxid + 1000L * state)), zxid, 0, state);
    }

    private static void installBootstrapSnapshot(
            SimulatedNode node, BootstrapSnapshotId snapshotId, long zxid, int usedEpoch, int state)
            throws IOException {
        Queue<byte[]> chunks =
                new ArrayDeque<>(List.of(HashChainStateMachine.encodeCommand(MARKER_CLIENT_ID, state, 0)));
        try (StorageBootstrapper bootstrapper = new StorageBootstrapper(node.storageConfig, node.disk)) {
            bootstrapper.installBootstrapSnapshot(snapshotId, zxid, usedEpoch, chunks::poll);
        }
    }
}
