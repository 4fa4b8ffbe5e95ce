package io.coord.zab.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.zab.internal.api.Role;
import io.coord.zab.internal.consensus.Replica;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.message.QuorumMessage.AppendEntries;
import io.coord.zab.internal.message.QuorumMessage.PreVoteResponse;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Durations are in virtual time, with disk syncs of up to 1 ms, so they show which timers a step waits for. */
class ElectionTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 5, 7})
    void newEnsembleBecomesReadyWithoutWaitingForTimeout(int memberCount) {
        for (long seed = 0; seed < 20; seed++) {
            SimulatedEnsemble ensemble =
                    new SimulatedEnsemble(new Scheduler(seed), memberCount, UnaryOperator.identity());
            ensemble.startAll();

            Duration elapsed = ensemble.waitUntil(
                    "all members are ready", () -> ensemble.getNodes().stream().allMatch(SimulatedNode::isReady));

            assertThat(elapsed).isLessThan(Duration.ofMillis(20));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 5})
    void writesResumeWithinMillisecondsOfLeaderCrash(int memberCount) {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(memberCount);
        for (int round = 0; round < 20; round++) {
            SimulatedNode leader = ensemble.awaitLeader();
            SimulatedNode follower = ensemble.getNode(leader.id % memberCount + 1);
            int initialSequence = follower.getProcess()
                    .stateMachine
                    .getLastSequence(follower.getProcess().client.getId());
            leader.kill();
            follower.submitWrites(1);

            Duration elapsed = ensemble.waitUntil(
                    "the write is applied",
                    () -> follower.getProcess()
                                    .stateMachine
                                    .getLastSequence(
                                            follower.getProcess().client.getId())
                            > initialSequence);

            assertThat(elapsed).isLessThan(Duration.ofMillis(20));
            leader.start();
            ensemble.awaitConvergence();
        }
    }

    @Test
    void frozenLeaderIsReplacedAfterElectionTimeoutAndResumesAsFollower() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);
        Runnable resume = ensemble.getNode(3).freeze();
        ensemble.getNode(1).submitWrites(1);

        Duration elapsed = ensemble.waitUntil(
                "the write is applied", () -> ensemble.getNode(1).getAppliedCount() > 0);
        resume.run();
        ensemble.awaitConvergence();

        assertThat(elapsed).isBetween(Duration.ofMillis(800), Duration.ofMillis(1100));
        assertThat(ensemble.getNode(3).getStatus().role()).isEqualTo(Role.FOLLOWING);
    }

    @Test
    void electsLongerLogOverHigherId() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);
        ensemble.getNode(2).kill();
        ensemble.commitWrites(ensemble.getNode(1), 5);
        ensemble.getNode(3).kill();
        ensemble.getNode(2).start();

        assertThat(ensemble.awaitLeader().id).isEqualTo(1);
    }

    @Test
    void rejectsShorterLogEvenIfLongerLogCannotBeElected() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);
        ensemble.getNode(2).kill();
        ensemble.commitWrites(ensemble.getNode(1), 5);
        ensemble.getNode(1).interceptor.dropMessages(PreVoteResponse.class::isInstance);
        ensemble.getNode(3).kill();

        ensemble.getNode(2).start();
        ensemble.runForMillis(10_000);

        assertThat(ensemble.getNodes()).noneMatch(SimulatedNode::isLeading);
    }

    @Test
    void electsHighestIdAmongEqualLogs() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(5);
        ensemble.getNode(5).kill();

        assertThat(ensemble.awaitLeader().id).isEqualTo(4);
    }

    @Test
    void frozenOrIsolatedFollowerDoesNotTriggerElection() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);
        int epoch = ensemble.getNode(3).getStatus().epoch();

        Runnable resume = ensemble.getNode(1).freeze();
        ensemble.runForMillis(10_000);
        resume.run();
        ensemble.awaitConvergence();
        Runnable reconnect = ensemble.isolateNode(ensemble.getNode(2));
        ensemble.runForMillis(10_000);
        reconnect.run();
        ensemble.awaitConvergence();

        assertThat(ensemble.getNodes()).allMatch(node -> node.getStatus().epoch() == epoch);
    }

    @ParameterizedTest
    @ValueSource(strings = {"both ways", "to the leader", "from the leader"})
    void keepsLeaderDuringPartialPartition(String direction) {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);
        int epoch = ensemble.getNode(3).getStatus().epoch();
        if (!direction.equals("from the leader")) {
            ensemble.network.partitionOneWay(1, 3);
        }
        if (!direction.equals("to the leader")) {
            ensemble.network.partitionOneWay(3, 1);
        }

        ensemble.runForMillis(30_000);
        ensemble.commitWrites(ensemble.getNode(2), 3);

        assertThat(ensemble.awaitLeader().getStatus().epoch()).isEqualTo(epoch);
        assertThat(ensemble.getNode(1).isReady()).isFalse();
    }

    @Test
    void electsOnlyMemberConnectedToQuorumDespiteLowestId() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(5);
        ensemble.network.partition(List.of(5), List.of(2, 3, 4));
        ensemble.network.partition(List.of(4), List.of(2, 3));
        ensemble.network.partition(List.of(3), List.of(2));

        ensemble.waitUntil("member 1 is elected", ensemble.getNode(1)::isLeading);
        ensemble.awaitConvergence();

        assertThat(ensemble.getNodes()).allMatch(node -> node.getStatus().leaderId() == 1);
    }

    @Test
    void leaderWithoutInboundMessagesStepsDownSoFollowersElectAnother() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);
        ensemble.network.partitionOneWay(1, 3);
        ensemble.network.partitionOneWay(2, 3);

        Duration elapsed = ensemble.waitUntil(
                "member 1 or 2 is elected",
                () -> ensemble.getNode(1).isLeading() || ensemble.getNode(2).isLeading());

        assertThat(elapsed).isLessThan(Duration.ofMillis(1600));
        assertThat(ensemble.getNode(3).isReady()).isFalse();
    }

    @Test
    void electsLeaderDespiteSlowDisks() {
        SimulatedEnsemble ensemble = new SimulatedEnsemble(new Scheduler(1), 3, UnaryOperator.identity());
        ensemble.getNodes().forEach(node -> node.maxDiskDelayMicros = Scheduler.millisToMicros(1500));
        ensemble.startAll();

        ensemble.commitWrites(ensemble.awaitLeader(), 1);

        assertThat(ensemble.checker.getAppliedCount()).isPositive();
    }

    @Test
    void readBarrierOnStaleLeaderDoesNotCompleteOnStaleState() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);
        SimulatedNode oldLeader = ensemble.getNode(3);
        Runnable reconnect = ensemble.isolateNode(oldLeader);
        Runnable resume = oldLeader.freeze();
        ensemble.commitWrites(ensemble.getNode(1), 1);
        resume.run();

        oldLeader.submitSync();
        ensemble.runForMillis(500);
        assertThat(oldLeader.isLeading()).isTrue();
        assertThat(oldLeader.getStatus().pendingBarrierCount()).isOne();

        reconnect.run();
        ensemble.waitUntil(
                "the read barrier completes",
                () -> oldLeader.getProcess().client.getPendingSyncCount() == 0);
        assertThat(oldLeader.getAppliedCount()).isPositive();
    }

    @Test
    void startsNewEpochOnZxidCounterRollover() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(3, config -> config.withZxidCounterLimit(20));
        int epoch = ensemble.getNode(3).getStatus().epoch();

        for (int i = 0; i < 30; i++) {
            ensemble.getNodes().forEach(node -> node.submitWrites(2));
            ensemble.runForMillis(1);
        }
        ensemble.awaitConvergence();

        assertThat(ensemble.awaitLeader().id).isEqualTo(3);
        assertThat(Zxid.getEpoch(ensemble.getNode(1).getStatus().appliedZxid())).isGreaterThan(epoch + 1);
        ensemble.verifyDurabilityAcrossPowerLoss();
    }

    @Test
    void leadershipTransferUnderLoadTakesMillisecondsAndLosesNoWrite() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);
        ReplicaProcess oldLeader = ensemble.getNode(3).getProcess();
        ensemble.getNodes().forEach(node -> node.submitWrites(10));
        oldLeader.runOnEventLoop(
                () -> assertThat(oldLeader.replica.transferLeadership(1)).isTrue());

        Duration elapsed = ensemble.waitUntil(
                "member 1 is the leader", () -> ensemble.findLeader().orElse(null) == ensemble.getNode(1));
        ensemble.awaitConvergence();

        assertThat(elapsed).isLessThan(Duration.ofMillis(20));
        assertThat(ensemble.checker.getAppliedCount()).isGreaterThanOrEqualTo(30);
    }

    @Test
    void rejectsLeadershipTransferWithoutCaughtUpVoter() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);
        ensemble.getNode(1).kill();
        ensemble.awaitConvergence();

        assertThat(ensemble.getNode(3).getProcess().replica.transferLeadership(1))
                .isFalse();
        assertThat(ensemble.getNode(2).getProcess().replica.transferLeadership(Replica.NO_MEMBER))
                .isFalse();
        assertThat(SimulatedEnsemble.of(1).getNode(1).getProcess().replica.transferLeadership(Replica.NO_MEMBER))
                .isFalse();
    }

    @Test
    void transfereeWinsOnlyOnceItsOwnVoteIsSynced() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(3);
        ReplicaProcess leader = ensemble.getNode(3).getProcess();
        Runnable resumeDisk = ensemble.getNode(1).stallDisk();

        leader.runOnEventLoop(() -> leader.replica.transferLeadership(1));
        ensemble.runForMillis(150);
        assertThat(ensemble.getNodes()).noneMatch(SimulatedNode::isLeading);
        resumeDisk.run();

        assertThat(ensemble.awaitLeader().id).isOne();
    }

    @Test
    void candidateWithStalledDiskDoesNotDelayElection() {
        SimulatedEnsemble ensemble = SimulatedEnsemble.of(5);
        ensemble.getNode(4).stallDisk();

        ensemble.getNode(5).kill();

        assertThat(ensemble.waitUntil(
                        "a leader is established", () -> ensemble.findLeader().isPresent()))
                .isLessThan(Duration.ofSeconds(1));
    }

    @Test
    void leaderOfUncommittedFirstEpochRejoinsSameCluster() {
        SimulatedEnsemble ensemble =
                new SimulatedEnsemble(new Scheduler(1), 3, config -> config.withBootstrapWithMajority(true));
        List<Runnable> stopDroppingActions = ensemble.getNodes().stream()
                .map(node -> node.interceptor.dropMessages(AppendEntries.class::isInstance))
                .toList();
        ensemble.startAll();
        ensemble.runForMillis(50);
        SimulatedNode firstLeader = ensemble.getNodes().stream()
                .filter(SimulatedNode::isLeading)
                .findAny()
                .orElseThrow();
        firstLeader.kill();
        ensemble.runForMillis(1);
        stopDroppingActions.forEach(Runnable::run);
        ensemble.commitWrites(ensemble.awaitLeader(), 1);

        firstLeader.start();
        ensemble.awaitConvergence();

        assertThat(firstLeader.getAppliedCount()).isOne();
    }
}
