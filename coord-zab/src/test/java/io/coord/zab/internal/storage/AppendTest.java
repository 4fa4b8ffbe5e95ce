package io.coord.zab.internal.storage;

import static io.coord.zab.internal.storage.StorageFixture.CONFIG_WITH_PEERS;
import static io.coord.zab.internal.storage.StorageFixture.MANIFEST_PATH;
import static io.coord.zab.internal.storage.StorageFixture.STANDALONE_CONFIG;
import static io.coord.zab.internal.storage.StorageFixture.SYNC_CHECKPOINT_PATH;
import static io.coord.zab.internal.storage.StorageFixture.createBatch;
import static io.coord.zab.internal.storage.StorageFixture.createBatches;
import static io.coord.zab.internal.storage.StorageFixture.getSegmentPath;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.coord.zab.internal.disk.SimulatedDisk;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.EntryBatchBuilder;
import io.coord.zab.internal.storage.RecoveredState.Origin;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;

class AppendTest {
    private final SimulatedDisk disk = new SimulatedDisk(1);

    @Test
    void freshDirectoryIsSmallAndKeepsDirectoryIdAcrossCrash() throws IOException {
        RecoveredState fresh = new StorageFixture(disk, STANDALONE_CONFIG).getRecoveredState();
        assertThat(fresh.origin()).isEqualTo(Origin.FRESH);
        assertThat(fresh.hardState()).isEqualTo(HardState.EMPTY);
        assertThat(disk.listFiles())
                .containsExactly(getSegmentPath(1), SYNC_CHECKPOINT_PATH, MANIFEST_PATH)
                .allMatch(file -> disk.getFileSize(file) < 200);
        disk.crash();

        RecoveredState reopened = new StorageFixture(disk, STANDALONE_CONFIG, 2).getRecoveredState();

        assertThat(reopened.origin()).isEqualTo(Origin.INTACT);
        assertThat(reopened.directoryId()).isEqualTo(fresh.directoryId()).isNotZero();
    }

    @Test
    void groupCommitUsesOneSyncAndCompletesAppendsInOrder() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG);
        long initialSyncCount = disk.getSyncCount();
        List<EntryBatch> syncedBatches = new ArrayList<>();
        createBatches(1, 50).forEach(batch -> fixture.storage.append(List.of(batch), () -> syncedBatches.add(batch)));
        StorageFixture.runQueuedTasks(fixture.eventLoopTasks);
        assertThat(syncedBatches).isEmpty();

        fixture.runUntilIdle();

        assertThat(syncedBatches).isEqualTo(createBatches(1, 50));
        assertThat(disk.getSyncCount() - initialSyncCount).isOne();
        assertThat(fixture.storage.getStats().syncCount()).isOne();
    }

    @Test
    void disabledFsyncSkipsSyncsAndRecoversAfterCleanRestart() throws IOException {
        StorageConfig config = STANDALONE_CONFIG.withFsync(false).withSegmentBytes(200);
        try (StorageFixture fixture = new StorageFixture(disk, config)) {
            fixture.append(createBatches(1, 9));
            fixture.takeSnapshot(5);
        }

        assertThat(new StorageFixture(disk, config).readLogAfter(0)).isEqualTo(createBatches(1, 9));
        assertThat(disk.getSyncCount()).isZero();
    }

    @Test
    void rejectsEntireAppendWithGapOrDuplicateBatch() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG);
        fixture.storage.append(createBatches(1, 2), () -> {});

        assertThatIllegalArgumentException().isThrownBy(() -> fixture.storage.append(createBatches(2, 3), () -> {}));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> fixture.storage.append(List.of(createBatch(3), createBatch(5)), () -> {}));

        fixture.append(createBatches(3, 3));
        assertThat(fixture.readLogAfter(0)).isEqualTo(createBatches(1, 3));
    }

    @Test
    void earlierAppendsAreDurableBeforeHardStateSaveCompletes() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG);
        HardState hardState = new HardState(2, 3, new byte[] {4});
        fixture.storage.append(createBatches(1, 3), () -> {});
        fixture.storage.saveHardState(hardState, disk::crash);
        fixture.runUntilIdle();

        StorageFixture restarted = new StorageFixture(disk, STANDALONE_CONFIG);

        assertThat(restarted.getRecoveredState().hardState()).isEqualTo(hardState);
        assertThat(restarted.readLogAfter(0)).isEqualTo(createBatches(1, 3));
    }

    @Test
    void readRespectsMaxBytesButReturnsAtLeastOneBatch() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG.withSegmentBytes(150));
        fixture.append(createBatches(1, 9));
        int batchLength = createBatch(1).getEncodedLength();

        assertThat(fixture.read(1, 4 * batchLength + 1)).isEqualTo(new LogReadResult.Batches(createBatches(2, 5)));
        assertThat(fixture.read(4, 0)).isEqualTo(new LogReadResult.Batches(createBatches(5, 5)));
        assertThat(fixture.readLogAfter(9)).isEmpty();
        assertThat(fixture.readLogAfter(500)).isEmpty();
    }

    @Test
    void readSeeksByIndexWithoutScanningSegment() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG);
        fixture.runToCompletion(onDone -> fixture.storage.append(createBatches(1, 30_000), onDone));
        assertReadsUseIndex(fixture);
        disk.crash();

        assertReadsUseIndex(new StorageFixture(disk, STANDALONE_CONFIG));
    }

    private void assertReadsUseIndex(StorageFixture fixture) {
        for (long zxid = 0; zxid < 30_000; zxid += 997) {
            long initialBytesRead = disk.getBytesRead();
            assertThat(fixture.read(zxid, 1)).isEqualTo(new LogReadResult.Batches(List.of(createBatch(zxid + 1))));
            assertThat(disk.getBytesRead() - initialBytesRead).isLessThan(200_000);
        }
    }

    @Test
    void concurrentReadNeverReturnsTruncatedBatches() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG);
        fixture.append(createBatches(1, 3));
        List<LogReadResult> results = new ArrayList<>();
        fixture.storage.read(0, 1000, results::add);
        StorageFixture.runQueuedTasks(fixture.logTasks);
        StorageFixture.runQueuedTasks(fixture.backgroundTasks);

        fixture.storage.truncateAfter(1, () -> {});
        fixture.append(List.of(createBatch(2, "replacement")));

        assertThat(results)
                .containsExactly(new LogReadResult.Batches(List.of(createBatch(1), createBatch(2, "replacement"))));
    }

    @Test
    void truncationAfterAnyBatchSurvivesCrash() throws IOException {
        for (int retainedCount = 0; retainedCount <= 12; retainedCount++) {
            disk.wipe();
            long zxid = retainedCount;
            StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG.withSegmentBytes(150_000));
            List<EntryBatch> expected = new ArrayList<>();
            for (int i = 1; i <= 12; i++) {
                expected.add(createBatch(i, new byte[40_000]));
            }
            fixture.append(expected);

            fixture.runToCompletion(onDone -> fixture.storage.truncateAfter(zxid, onDone));
            expected.subList(retainedCount, 12).clear();
            expected.add(createBatch(retainedCount + 1, "new"));
            fixture.append(expected.subList(retainedCount, retainedCount + 1));

            assertThat(fixture.readLogAfter(0)).isEqualTo(expected);
            assertThat(fixture.readLogAfter(retainedCount)).containsExactly(createBatch(retainedCount + 1, "new"));
            disk.crash();
            assertThat(new StorageFixture(disk, STANDALONE_CONFIG).readLogAfter(0))
                    .isEqualTo(expected);
        }
    }

    @Test
    void rejectsTruncationInsideBatchOrBeforeSnapshotWithoutDataLoss() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG);
        EntryBatch twoEntryBatch =
                new EntryBatchBuilder().add(new byte[1]).add(new byte[1]).build(2, 3, 0);
        fixture.append(List.of(createBatch(1), createBatch(2), twoEntryBatch));
        fixture.takeSnapshot(2);

        assertThatIllegalArgumentException().isThrownBy(() -> fixture.storage.truncateAfter(1, () -> {}));
        assertThatIllegalArgumentException().isThrownBy(() -> fixture.storage.truncateAfter(5, () -> {}));
        assertThat(fixture.runOperation(onDone -> fixture.storage.truncateAfter(3, onDone)))
                .isFalse();

        assertThat(fixture.failures.getFirst()).hasMessageContaining("not a batch boundary");
        fixture.close();
        assertThat(new StorageFixture(disk, STANDALONE_CONFIG)
                        .getRecoveredState()
                        .lastZxid())
                .isEqualTo(4);
    }

    @Test
    void failedSyncStopsStorageAndIsReportedOnce() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG);
        disk.failNextSync();

        assertThat(fixture.runOperation(onDone -> fixture.storage.append(createBatches(1, 1), onDone)))
                .isFalse();
        long operationCount = disk.getOperationCount();
        assertThat(fixture.runOperation(onDone -> fixture.storage.append(createBatches(2, 2), onDone)))
                .isFalse();
        assertThat(fixture.runOperation(onDone -> fixture.storage.saveHardState(HardState.EMPTY, onDone)))
                .isFalse();
        fixture.close();

        assertThat(disk.getOperationCount()).isEqualTo(operationCount);
        assertThat(fixture.failures)
                .extracting(Throwable::getMessage)
                .containsExactly("Storage failed: " + getSegmentPath(1) + ": sync failed: Input/output error");
    }

    @Test
    void fullDiskFailsEveryChangeTypeUntilSpaceIsFreed() throws IOException {
        List<BiConsumer<StorageFixture, Runnable>> changes = List.of(
                (fixture, onDone) -> fixture.storage.append(List.of(createBatch(4, new byte[5000])), onDone),
                (fixture, onDone) -> fixture.storage.truncateAfter(1, onDone),
                (fixture, onDone) ->
                        fixture.storage.saveHardState(new HardState(1, 1, new byte[0]).withLostHistory(), onDone),
                (fixture, onDone) -> fixture.startSnapshot(3).finish(onDone),
                (fixture, onDone) -> fixture.startSnapshot(9).install(onDone));
        for (BiConsumer<StorageFixture, Runnable> change : changes) {
            disk.wipe();
            try (StorageFixture fixture = new StorageFixture(disk, CONFIG_WITH_PEERS)) {
                fixture.append(createBatches(1, 3));
                disk.setFull(true);
                assertThat(fixture.runOperation(onDone -> change.accept(fixture, onDone)))
                        .isFalse();
                assertThat(fixture.failures).singleElement().asString().contains("No space left on device");
            }
            assertThat(disk.listFiles()).noneMatch(file -> file.toString().contains("snapshot"));
            assertThatExceptionOfType(StorageException.class)
                    .isThrownBy(() -> new StorageFixture(disk, CONFIG_WITH_PEERS))
                    .withMessageContaining("No space left on device");

            disk.setFull(false);

            StorageFixture reopened = new StorageFixture(disk, CONFIG_WITH_PEERS);
            assertThat(reopened.readLogAfter(0)).isEqualTo(createBatches(1, 3));
            reopened.runToCompletion(onDone -> change.accept(reopened, onDone));
        }
    }

    @Test
    void closeReleasesResourcesAndDiscardsQueuedWrites() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG);
        fixture.append(createBatches(1, 2));
        fixture.takeSnapshot(1);
        fixture.storage.openSnapshot();
        fixture.startSnapshot(2);
        fixture.runUntilIdle();

        assertThat(fixture.runOperation(onDone -> {
                    fixture.storage.append(createBatches(3, 3), onDone);
                    fixture.close();
                    fixture.close();
                }))
                .isFalse();

        assertThat(disk.getOpenResourceCount()).isZero();
        assertThat(fixture.failures).isEmpty();
        assertThat(new StorageFixture(disk, STANDALONE_CONFIG).readLogAfter(0)).isEqualTo(createBatches(1, 2));
    }
}
