package io.coord.zab.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.coord.zab.internal.message.QuorumMessage.AppendEntries;
import io.coord.zab.internal.message.QuorumMessage.ForwardRequest;
import org.junit.jupiter.api.Test;

class BroadcastTest {
    private final SimulatedEnsemble ensemble = SimulatedEnsemble.of(3, config -> config.withBatchBytes(1024));
    private final SimulatedNode follower = ensemble.getNode(1);
    private final SimulatedNode otherFollower = ensemble.getNode(2);
    private final SimulatedNode leader = ensemble.getNode(3);

    @Test
    void idleEnsembleSendsOnlyHeartbeatsAndDoesNoDiskIo() { // The commit checkpoint follows the last commit by a tick.
        ensemble.runForMillis(100);
        long initialFrameCount = ensemble.network.getFramesSent();
        long initialDiskOperationCount = leader.disk.getOperationCount();

        ensemble.runForMillis(10_000);

        // Per second and follower: five heartbeats, five replies and one progress report.
        assertThat(ensemble.network.getFramesSent() - initialFrameCount).isLessThanOrEqualTo(10 * 2 * (5 + 5 + 1));
        assertThat(leader.disk.getOperationCount()).isEqualTo(initialDiskOperationCount);
    }

    @Test
    void singleWriteSendsAppendAckAndCommitPerFollower() {
        long initialFrameCount = ensemble.network.getFramesSent();

        leader.submitWrites(1);
        ensemble.runForMillis(10);

        assertThat(ensemble.getNodes()).allMatch(node -> node.getAppliedCount() == 1);
        assertThat(ensemble.network.getFramesSent() - initialFrameCount).isEqualTo(6);
    }

    @Test
    void groupCommitsWritesThatArriveDuringDiskSync() {
        ensemble.getNodes().forEach(node -> node.maxDiskDelayMicros = 5000);
        long initialSyncCount = follower.disk.getSyncCount();

        for (int i = 0; i < 500; i++) {
            ensemble.scheduler.schedule(100L * i, () -> leader.submitWrites(1));
        }
        ensemble.waitUntil("the follower has applied 500 commands", () -> follower.getAppliedCount() == 500);

        assertThat(follower.disk.getSyncCount() - initialSyncCount).isLessThan(50);
    }

    @Test
    void batchesReadBarriersIntoOneHeartbeatRound() {
        long initialFrameCount = ensemble.network.getFramesSent();

        for (int i = 0; i < 100; i++) {
            ensemble.scheduler.schedule(5L * i, leader::submitSync);
        }
        ensemble.runForMillis(10);

        assertThat(leader.getProcess().client.getPendingSyncCount()).isZero();
        assertThat(ensemble.network.getFramesSent() - initialFrameCount).isLessThan(30);
    }

    @Test
    void leaderReadBarrierCoversCommandsSubmittedBeforePayloadDelivery() {
        ReplicaClient client = leader.getProcess().client;
        follower.stallDisk();
        Runnable resumeDisk = otherFollower.stallDisk();

        leader.getProcess().runOnEventLoop(() -> {
            client.submitSync();
            client.submitWrite(0);
        });
        ensemble.runForMillis(100);
        assertThat(client.getPendingSyncCount()).isOne();

        resumeDisk.run();
        ensemble.waitUntil("the read barrier completes", () -> client.getPendingSyncCount() == 0);
    }

    @Test
    void commitsOnlyAfterMajorityHasSynced() {
        follower.stallDisk();
        Runnable resumeDisk = otherFollower.stallDisk();

        leader.submitWrites(1);
        ensemble.runForMillis(3000);
        assertThat(ensemble.checker.getAppliedCount()).isZero();
        assertThat(leader.isLeading()).isTrue();

        resumeDisk.run();
        ensemble.waitUntil("the leader applies the write", () -> leader.getAppliedCount() == 1);
    }

    @Test
    void leaderWithStalledDiskStopsProposingAndStepsDown() {
        leader.stallDisk();

        follower.submitWrites(200, 500);
        ensemble.runForMillis(3000);
        assertThat(follower.getAppliedCount()).isBetween(1, 40);

        ensemble.waitUntil(
                "the follower has applied its writes",
                () -> follower.getProcess().client.getPendingWriteCount() == 0);
        assertThat(leader.isLeading()).isFalse();
    }

    @Test
    void replicatesEntryLargerThanInflightWindow() {
        follower.submitWrites(2, 1 << 20);
        ensemble.awaitConvergence();

        assertThat(otherFollower.getAppliedCount()).isEqualTo(2);
        ensemble.verifyDurabilityAcrossPowerLoss();
    }

    @Test
    void resendsDroppedForwardRequest() {
        Runnable stopDropping = leader.interceptor.dropMessages(ForwardRequest.class::isInstance);
        follower.submitWrites(1);
        ensemble.runForMillis(5);
        stopDropping.run();

        ensemble.awaitConvergence();

        assertThat(leader.getAppliedCount()).isOne();
    }

    @Test
    void resendsDroppedAppendEntriesWithoutLinkReset() {
        Runnable stopDropping = follower.interceptor.dropMessages(AppendEntries.class::isInstance);
        ensemble.commitWrites(leader, 1);
        ensemble.runForMillis(5);
        stopDropping.run();

        ensemble.awaitConvergence();

        assertThat(follower.getAppliedCount()).isOne();
        assertThat(leader.linkResetCount).isZero();
    }

    @Test
    void limitsFrozenFollowerToInflightWindowThenResetsLink() {
        follower.freeze();
        long initialBytesSent = ensemble.network.getBytesSent();

        leader.submitWrites(1000, 500);
        ensemble.waitUntil("the majority commits", () -> otherFollower.getAppliedCount() == 1000);
        long bytesSentToFrozenFollower = ensemble.network.getBytesSent() - initialBytesSent - 1000 * 512;
        ensemble.waitUntil("the link is reset", () -> leader.linkResetCount > 0);

        assertThat(bytesSentToFrozenFollower).isLessThan(100_000);
    }

    @Test
    void undecodableForwardedCommandResetsLinkAndIsNotLogged() {
        long lastZxid = leader.getStatus().lastZxid();
        ReplicaProcess process = follower.getProcess();

        process.runOnEventLoop(() -> process.replica.submitCommand(new byte[1], 0, 1));
        ensemble.waitUntil("the link is reset", () -> leader.linkResetCount == 1);
        ensemble.awaitConvergence();

        assertThat(leader.getStatus().lastZxid()).isEqualTo(lastZxid);
    }

    @Test
    void malformedFrameResetsOnlyItsLink() {
        leader.getProcess()
                .runOnEventLoop(() -> leader.getProcess().replica.onFrame(follower.id, new byte[] {1, 2, 3}));
        ensemble.commitWrites(otherFollower, 1);
        ensemble.awaitConvergence();

        assertThat(leader.linkResetCount).isOne();
        assertThat(leader.isLeading()).isTrue();
    }
}
