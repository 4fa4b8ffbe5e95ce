package io.coord.zab.internal.simulation;

import static io.coord.zab.internal.simulation.SimulatedEnsemble.createMembership;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.zab.internal.api.Membership;
import io.coord.zab.internal.api.Role;
import io.coord.zab.internal.message.QuorumMessage.AppendEntries;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MembershipChangeTest {
    @Test
    void growsFromOneToFiveVotersAndShrinksUnderLoad() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(1);
        for (int i = 0; i < 4; i++) {
            ensemble.addJoiner().start();
        }

        for (List<Integer> voters :
                List.of(List.of(1, 2), List.of(1, 2, 3), List.of(1, 2, 3, 4, 5), List.of(3, 4, 5), List.of(5))) {
            ensemble.getMembers().forEach(node -> node.submitWrites(5));
            ensemble.changeMembership(createMembership(voters, List.of()));
            ensemble.verifyDurabilityAcrossPowerLoss();

            assertThat(ensemble.awaitLeader().getStatus().membership().voters()).containsOnlyKeys(voters);
        }
    }

    @Test
    void removedLeaderTransfersLeadershipImmediately() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);

        ensemble.changeMembership(createMembership(List.of(1, 2), List.of()));
        Duration elapsed = ensemble.waitUntil(
                "member 1 or 2 is elected",
                () -> ensemble.getNode(1).isLeading() || ensemble.getNode(2).isLeading());
        ensemble.commitWrites(ensemble.getNode(1), 1);

        assertThat(elapsed).isLessThan(Duration.ofMillis(20));
    }

    @Test
    void addsUnreachableJoinerIfNewVotersHaveQuorumWithoutIt() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);
        SimulatedNode joiner = ensemble.addJoiner();

        ensemble.changeMembership(createMembership(List.of(1, 2, 3, 4), List.of()));
        ensemble.commitWrites(ensemble.getNode(1), 1);
        joiner.start();
        ensemble.awaitConvergence();

        assertThat(joiner.getStatus().role()).isEqualTo(Role.FOLLOWING);
    }

    @Test
    void defersChangeWithoutNewQuorumWhileWritesContinue() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(1);
        SimulatedNode joiner = ensemble.addJoiner();
        ReplicaProcess leader = ensemble.getNode(1).getProcess();
        Membership newMembership = createMembership(List.of(1, 2), List.of());

        leader.runOnEventLoop(() -> leader.replica.changeMembership(newMembership));
        ensemble.runForMillis(5000);
        ensemble.commitWrites(ensemble.getNode(1), 1);
        assertThat(ensemble.getMembership()).isNotEqualTo(newMembership);

        joiner.start();
        ensemble.waitUntil(
                "the membership change is applied",
                () -> ensemble.getMembership().equals(newMembership));
    }

    @Test
    void rejectsSecondChangeWhileFirstIsUncommitted() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);
        ReplicaProcess leader = ensemble.getNode(3).getProcess();
        ensemble.getNode(1).stallDisk();
        ensemble.getNode(2).stallDisk();

        leader.runOnEventLoop(() -> leader.replica.changeMembership(createMembership(List.of(2, 3), List.of())));
        ensemble.runForMillis(10);

        assertThat(leader.replica.changeMembership(createMembership(List.of(3), List.of())))
                .isFalse();
    }

    @Test
    void payloadOnlyChangeCommitsAndPersistsInSnapshot() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);
        Membership membershipWithPayload =
                new Membership(ensemble.getMembership().voters(), Map.of(), new byte[] {42});

        ensemble.changeMembership(membershipWithPayload);
        ensemble.awaitConvergence();
        ensemble.getNodes().forEach(SimulatedNode::takeSnapshot);
        ensemble.runForMillis(300);
        ensemble.verifyDurabilityAcrossPowerLoss();

        assertThat(ensemble.getNode(1).getStatus().membership()).isEqualTo(membershipWithPayload);
    }

    @Test
    void observerForwardsWritesAndSyncsButIsExcludedFromQuorums() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);
        SimulatedNode observer = ensemble.getNode(1);
        ensemble.changeMembership(createMembership(List.of(2, 3), List.of(1)));
        observer.submitSync();
        ensemble.commitWrites(observer, 1);
        ensemble.awaitConvergence();
        assertThat(observer.getStatus().role()).isEqualTo(Role.OBSERVING);

        ensemble.getNode(2).kill();
        observer.submitWrites(1);
        ensemble.runForMillis(10_000);

        assertThat(ensemble.checker.getAppliedCount()).isOne();
        assertThat(ensemble.getNodes()).noneMatch(SimulatedNode::isLeading);
    }

    @Test
    void memberWithStaleMembershipDiscoversUnknownLeader() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);
        SimulatedNode joiner = ensemble.addJoiner();
        joiner.start();
        ensemble.getNode(1).kill();
        ensemble.runForMillis(10);
        ensemble.changeMembership(createMembership(List.of(1, 2, 3, 4), List.of()));
        ensemble.awaitConvergence();
        ensemble.transferLeadershipTo(joiner);

        ensemble.getNode(1).start();
        ensemble.awaitConvergence();

        assertThat(ensemble.getNode(1).getStatus().leaderId()).isEqualTo(joiner.id);
    }

    @Test
    void leaderCompletesOwnUnreplicatedRemovalAfterRestart() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(2);
        SimulatedNode remainingNode = ensemble.getNode(1);
        SimulatedNode removedNode = ensemble.getNode(2);
        Membership newMembership = createMembership(List.of(1), List.of());
        long jointZxid = removedNode.getStatus().lastZxid() + 1;
        Runnable stopDropping = remainingNode.interceptor.dropMessages(
                message -> message instanceof AppendEntries append && append.lastZxid() > jointZxid);
        removedNode
                .getProcess()
                .runOnEventLoop(() -> removedNode.getProcess().replica.changeMembership(newMembership));
        ensemble.runForMillis(20);
        assertThat(removedNode.getStatus().lastZxid())
                .isGreaterThan(remainingNode.getStatus().lastZxid());

        removedNode.kill();
        stopDropping.run();
        removedNode.start();
        ensemble.waitUntil("member 1 is elected", remainingNode::isLeading);
        ensemble.commitWrites(remainingNode, 1);

        assertThat(remainingNode.getStatus().membership()).isEqualTo(newMembership);
    }
}
