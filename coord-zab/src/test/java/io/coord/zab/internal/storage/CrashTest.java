package io.coord.zab.internal.storage;

import static io.coord.zab.internal.storage.StorageFixture.STANDALONE_CONFIG;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.zab.internal.disk.SimulatedDisk;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.EntryBatchBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/**
 * Interrupts a workload at each of its disk operations. The storage has no peers, so recovery throws if it mistakes the
 * interruption for corruption.
 */
class CrashTest {
    private static final StorageConfig CONFIG =
            STANDALONE_CONFIG.withSegmentBytes(300).withRetainedSnapshots(2);

    @Test
    void powerFailureAtAnyOperationPreservesPrefixIncludingCompletedChanges() throws Exception {
        for (int seed = 0; seed < 4; seed++) {
            for (long operationIndex = 0, operationCount = countOperations(seed);
                    operationIndex <= operationCount;
                    operationIndex++) {
                SimulatedDisk disk = new SimulatedDisk(seed * 1000L + operationIndex);
                disk.crashAfter(operationIndex);
                Workload workload = Workload.run(disk, seed);
                disk.crash();

                workload.verifyRecovery(disk);
            }
        }
    }

    @Test
    void stateRecoveredAfterIoErrorSurvivesPowerFailure() throws Exception {
        for (int seed = 4; seed < 7; seed++) {
            for (long operationIndex = 0, operationCount = countOperations(seed);
                    operationIndex <= operationCount;
                    operationIndex++) {
                SimulatedDisk disk = new SimulatedDisk(seed * 1000L + operationIndex);
                disk.failAfter(operationIndex);
                Workload workload = Workload.run(disk, seed);
                disk.clearFaults();
                assertThat(disk.getOpenResourceCount()).isZero();

                ExpectedState recoveredState = workload.verifyRecovery(disk);
                disk.crash();

                assertThat(workload.verifyRecovery(disk)).isEqualTo(recoveredState);
            }
        }
    }

    @Test
    void recoveryToleratesRepeatedInterruption() throws Exception {
        SplittableRandom random = new SplittableRandom(7);
        for (long operationIndex = 0, operationCount = countOperations(7);
                operationIndex <= operationCount;
                operationIndex++) {
            SimulatedDisk disk = new SimulatedDisk(operationIndex);
            disk.failAfter(operationIndex);
            Workload workload = Workload.run(disk, 7);
            for (int attempt = 0; attempt < 4; attempt++) {
                boolean isPowerFailure = random.nextBoolean();
                if (isPowerFailure) {
                    disk.crashAfter(random.nextInt(10));
                } else {
                    disk.failAfter(random.nextInt(10));
                }
                try {
                    new StorageFixture(disk, CONFIG, attempt).close();
                } catch (StorageException e) {
                    assertThat(e).isNotInstanceOf(CorruptionException.class);
                }
                if (isPowerFailure) {
                    disk.crash();
                }
                disk.clearFaults();
            }

            workload.verifyRecovery(disk);
        }
    }

    private static long countOperations(long seed) {
        SimulatedDisk disk = new SimulatedDisk(0);
        Workload workload = Workload.run(disk, seed);
        assertThat(workload.completedCount).isEqualTo(workload.states.size() - 1);
        return disk.getOperationCount();
    }

    /** The hard state, and the batches since the last snapshot installation, which was at {@code baseZxid}. */
    private record ExpectedState(HardState hardState, long baseZxid, List<EntryBatch> batches) {
        long lastZxid() {
            return batches.isEmpty() ? baseZxid : batches.getLast().getLastZxid();
        }

        List<EntryBatch> batchesAfter(long zxid) {
            return batches.stream().filter(batch -> batch.getLastZxid() > zxid).toList();
        }
    }

    /** Submits every type of change without waiting for earlier ones, and records the expected state after each. */
    private static final class Workload {
        private final List<ExpectedState> states =
                new ArrayList<>(List.of(new ExpectedState(HardState.EMPTY, 0, List.of())));
        private final SplittableRandom random;
        private StorageFixture fixture;
        private int completedCount;
        private long snapshotZxid;

        private Workload(long seed) {
            random = new SplittableRandom(seed);
        }

        static Workload run(SimulatedDisk disk, long seed) {
            Workload workload = new Workload(seed);
            try (StorageFixture fixture = new StorageFixture(disk, CONFIG, seed)) {
                workload.fixture = fixture;
                workload.submitChanges();
                fixture.runUntilIdle();
                assertThat(fixture.failures).hasSizeLessThan(2).noneMatch(CorruptionException.class::isInstance);
            } catch (StorageException e) {
                assertThat(e).hasMessageStartingWith("Cannot open storage");
            }
            return workload;
        }

        /** Reopens the storage, verifies its contents and that it accepts appends, and returns the matching state. */
        ExpectedState verifyRecovery(SimulatedDisk disk) throws StorageException {
            try (StorageFixture reopened = new StorageFixture(disk, CONFIG, 99)) {
                RecoveredState recovered = reopened.getRecoveredState();
                List<EntryBatch> log = reopened.readLogAfter(recovered.logStartZxid());
                ExpectedState matchingState = states.subList(completedCount, states.size()).stream()
                        .filter(state -> state.hardState().equals(recovered.hardState())
                                && state.lastZxid() == recovered.lastZxid()
                                && state.baseZxid() <= recovered.logStartZxid()
                                && state.batchesAfter(recovered.logStartZxid()).equals(log))
                        .findFirst()
                        .orElseThrow(() -> new AssertionError("recovered state matches no state from change "
                                + completedCount + " on: " + recovered));
                assertThat(recovered.snapshotZxid())
                        .isGreaterThanOrEqualTo(snapshotZxid)
                        .isBetween(recovered.logStartZxid(), recovered.lastZxid());
                assertThat(recovered.controlBatches())
                        .isEqualTo(log.stream()
                                .filter(batch -> batch.getKind() == EntryBatch.Kind.CONTROL)
                                .toList());
                if (fixture != null) {
                    assertThat(recovered.directoryId())
                            .isEqualTo(fixture.getRecoveredState().directoryId());
                }
                if (recovered.snapshot().isPresent()) {
                    assertThat(reopened.loadSnapshot())
                            .isEqualTo(StorageFixture.createChunks(recovered.snapshotZxid()));
                }
                verifyAppendIsDurable(disk.copy(), recovered.lastZxid());
                return matchingState;
            }
        }

        private static void verifyAppendIsDurable(SimulatedDisk disk, long lastZxid) throws StorageException {
            try (StorageFixture beforeCrash = new StorageFixture(disk, CONFIG)) {
                beforeCrash.append(List.of(StorageFixture.createBatch(lastZxid + 1)));
                disk.crash();
            }
            try (StorageFixture afterCrash = new StorageFixture(disk, CONFIG)) {
                assertThat(afterCrash.readLogAfter(lastZxid)).containsExactly(StorageFixture.createBatch(lastZxid + 1));
            }
        }

        private void submitChanges() {
            saveHardState(1);
            appendBatches(4);
            truncateBatches(4);
            appendBatches(6);
            takeSnapshot();
            appendBatches(5);
            saveHardState(2);
            truncateBatches(2);
            appendBatches(3);
            takeSnapshot();
            appendBatches(4);
            takeSnapshot();
            appendBatches(2);
            saveHardState(3);
            installSnapshot();
            appendBatches(3);
            truncateBatches(1);
            saveHardState(4);
            appendBatches(4);
            takeSnapshot();
            appendBatches(2);
        }

        private void appendBatches(int batchCount) {
            for (int i = 0; i < batchCount; i++) {
                long lastZxid = getLatestState().lastZxid();
                byte[] entry = new byte[random.nextInt(40)];
                random.nextBytes(entry);
                EntryBatch batch = random.nextInt(4) == 0
                        ? EntryBatch.ofControlEntry(lastZxid, lastZxid + 10, 0, entry)
                        : new EntryBatchBuilder().add(entry).add(entry).build(lastZxid, lastZxid + 1, 0);
                List<EntryBatch> batches = new ArrayList<>(getLatestState().batches());
                batches.add(batch);
                fixture.storage.append(
                        List.of(batch),
                        expectState(new ExpectedState(
                                getLatestState().hardState(), getLatestState().baseZxid(), batches)));
                runRandomTasks();
            }
        }

        private void truncateBatches(int batchCount) {
            List<EntryBatch> batches = getLatestState()
                    .batches()
                    .subList(0, getLatestState().batches().size() - batchCount);
            ExpectedState state = new ExpectedState(
                    getLatestState().hardState(), getLatestState().baseZxid(), batches);
            fixture.storage.truncateAfter(state.lastZxid(), expectState(state));
            runRandomTasks();
        }

        private void saveHardState(int epoch) {
            HardState hardState = new HardState(epoch, epoch + 10, new byte[] {(byte) epoch});
            fixture.storage.saveHardState(
                    hardState,
                    expectState(new ExpectedState(
                            hardState,
                            getLatestState().baseZxid(),
                            getLatestState().batches())));
            runRandomTasks();
        }

        private void takeSnapshot() {
            fixture.startSnapshot(getLatestState().lastZxid())
                    .finish(() -> fixture.storage.getNewestSnapshot().ifPresent(info -> snapshotZxid = info.zxid()));
            runRandomTasks();
        }

        private void installSnapshot() {
            long zxid = getLatestState().lastZxid() + 100;
            fixture.startSnapshot(zxid)
                    .install(expectState(new ExpectedState(getLatestState().hardState(), zxid, List.of())));
            runRandomTasks();
        }

        private ExpectedState getLatestState() {
            return states.getLast();
        }

        private Runnable expectState(ExpectedState state) {
            states.add(state);
            int index = states.size() - 1;
            return () -> assertThat(++completedCount).as("completion order").isEqualTo(index);
        }

        private void runRandomTasks() {
            for (int remainingTasks = random.nextInt(3) * random.nextInt(6); remainingTasks > 0; remainingTasks--) {
                fixture.runOneTask();
            }
        }
    }
}
