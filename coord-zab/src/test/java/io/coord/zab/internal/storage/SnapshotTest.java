package io.coord.zab.internal.storage;

import static io.coord.zab.internal.storage.StorageFixture.COORD_DATA_DIR;
import static io.coord.zab.internal.storage.StorageFixture.STANDALONE_CONFIG;
import static io.coord.zab.internal.storage.StorageFixture.createBatch;
import static io.coord.zab.internal.storage.StorageFixture.createBatches;
import static io.coord.zab.internal.storage.StorageFixture.createChunks;
import static io.coord.zab.internal.storage.StorageFixture.getSegmentPath;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.coord.zab.internal.disk.SimulatedDisk;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class SnapshotTest {
    private static final StorageConfig SMALL_SEGMENT_CONFIG = STANDALONE_CONFIG.withSegmentBytes(250);

    private final SimulatedDisk disk = new SimulatedDisk(1);

    @Test
    void recoversSnapshotMetadataAndChunkBoundaries() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG);
        fixture.append(createBatches(1, 5));
        fixture.takeSnapshot(3);
        assertThat(fixture.storage.getBytesSinceSnapshot()).isZero();
        SnapshotInfo writtenInfo = fixture.storage.getNewestSnapshot().orElseThrow();
        disk.crash();

        StorageFixture restarted = new StorageFixture(disk, STANDALONE_CONFIG);

        SnapshotInfo recoveredInfo = restarted.getRecoveredState().snapshot().orElseThrow();
        assertThat(recoveredInfo).usingRecursiveComparison().isEqualTo(writtenInfo);
        assertThat(recoveredInfo.metadata()).asString(UTF_8).isEqualTo("about 3");
        assertThat(recoveredInfo.sizeBytes())
                .isEqualTo(String.join("", createChunks(3)).length());
        assertThat(restarted.loadSnapshot()).isEqualTo(createChunks(3));
        assertThat(restarted.storage.getBytesSinceSnapshot())
                .isEqualTo(2L * createBatch(4).getEncodedLength());
    }

    @Test
    void snapshotTakesEffectOnlyAfterLogIsSynced() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG);
        fixture.storage.append(createBatches(1, 3), () -> {});
        fixture.startSnapshot(3).finish(() -> {});
        StorageFixture.runQueuedTasks(fixture.backgroundTasks);
        StorageFixture.runQueuedTasks(fixture.eventLoopTasks);
        assertThat(fixture.storage.getNewestSnapshot()).isEmpty();
        assertThat(new StorageFixture(disk.copy(), STANDALONE_CONFIG)
                        .getRecoveredState()
                        .snapshot())
                .isEmpty();

        fixture.runUntilIdle();

        assertThat(fixture.storage.getNewestSnapshot().orElseThrow().zxid()).isEqualTo(3);
    }

    @Test
    void rejectsSnapshotAheadOfLog() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG);

        assertThatIllegalArgumentException().isThrownBy(() -> fixture.takeSnapshot(1));
        assertThatIllegalStateException().isThrownBy(fixture.storage::openSnapshot);
    }

    @Test
    void largeSnapshotSyncsIncrementallyWithoutBlockingAppends() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG);
        SnapshotSink sink = fixture.storage.writeSnapshot(7, new byte[0]);
        for (int i = 0; i < 9; i++) {
            sink.writeChunk(ByteBuffer.allocateDirect(1 << 20), () -> {});
        }
        List<String> events = new ArrayList<>();
        fixture.storage.append(createBatches(1, 1), () -> events.add("synced"));
        StorageFixture.runQueuedTasks(fixture.logTasks);
        StorageFixture.runQueuedTasks(fixture.eventLoopTasks);
        assertThat(events).containsExactly("synced");

        long initialSyncCount = disk.getSyncCount();
        fixture.runUntilIdle();

        assertThat(disk.getSyncCount() - initialSyncCount).isEqualTo(2);
    }

    @Test
    void interruptedTransferKeepsOldStateAndLeavesNoFile() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG);
        fixture.append(createBatches(1, 2));
        fixture.startSnapshot(50).abort();
        fixture.startSnapshot(60);
        fixture.runUntilIdle();
        assertThat(listSnapshotFiles()).hasSize(1);
        disk.syncDirectory(COORD_DATA_DIR);
        disk.crash();

        StorageFixture restarted = new StorageFixture(disk, STANDALONE_CONFIG);

        assertThat(listSnapshotFiles()).isEmpty();
        assertThat(restarted.readLogAfter(0)).isEqualTo(createBatches(1, 2));
    }

    @Test
    void installDiscardsLogAndDefersLaterAppends() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, SMALL_SEGMENT_CONFIG);
        fixture.append(createBatches(1, 9));
        fixture.takeSnapshot(4);
        SnapshotSink supersededSink = fixture.startSnapshot(9);
        List<String> events = new ArrayList<>();

        fixture.startSnapshot(50).install(() -> events.add("installed"));
        fixture.storage.append(createBatches(51, 52), () -> events.add("appended"));
        StorageFixture.runQueuedTasks(fixture.logTasks);
        StorageFixture.runQueuedTasks(fixture.eventLoopTasks);
        assertThat(events).isEmpty();
        fixture.runToCompletion(supersededSink::finish);

        assertThat(events).containsExactly("installed", "appended");
        assertThat(fixture.read(9, 1000)).isEqualTo(new LogReadResult.Purged(50));
        assertThat(listSnapshotFiles()).hasSize(1);
        disk.crash();
        StorageFixture restarted = new StorageFixture(disk, SMALL_SEGMENT_CONFIG);
        assertThat(restarted.loadSnapshot()).isEqualTo(createChunks(50));
        assertThat(restarted.readLogAfter(50)).isEqualTo(createBatches(51, 52));
    }

    @Test
    void installIsAtomicUnderPowerFailure() throws IOException {
        for (int seed = 0; seed < 600; seed++) {
            SimulatedDisk faultyDisk = new SimulatedDisk(seed);
            StorageFixture fixture = new StorageFixture(faultyDisk, STANDALONE_CONFIG);
            fixture.append(createBatches(1, 2));
            faultyDisk.crashAfter(seed % 20);
            boolean installed = fixture.runOperation(fixture.startSnapshot(50)::install);
            faultyDisk.crash();

            StorageFixture restarted = new StorageFixture(faultyDisk, STANDALONE_CONFIG);

            if (installed || restarted.getRecoveredState().lastZxid() == 50) {
                assertThat(restarted.loadSnapshot()).isEqualTo(createChunks(50));
            } else {
                assertThat(restarted.readLogAfter(0)).isEqualTo(createBatches(1, 2));
            }
        }
    }

    @Test
    void purgeBoundsDiskUsageAndKeepsLogOfRetainedSnapshots() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, SMALL_SEGMENT_CONFIG);
        for (long zxid = 5; zxid <= 300; zxid += 5) {
            fixture.append(createBatches(zxid - 4, zxid));
            fixture.takeSnapshot(zxid);

            long oldestRetainedZxid = Math.max(0, zxid - 10);
            assertThat(fixture.readLogAfter(oldestRetainedZxid)).isEqualTo(createBatches(oldestRetainedZxid + 1, zxid));
            assertThat(listSnapshotFiles()).hasSize((int) Math.min(3, zxid / 5));
            assertThat(disk.listFiles().stream().mapToLong(disk::getFileSize).sum())
                    .isLessThan(2500);
        }
        assertThat(fixture.read(0, 1000)).isInstanceOf(LogReadResult.Purged.class);
        assertThat(fixture.storage.getStats().snapshotBytes())
                .isEqualTo(listSnapshotFiles().stream()
                        .mapToLong(disk::getFileSize)
                        .sum());
    }

    @Test
    void recycledSegmentDoesNotExposeOldRecords() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, SMALL_SEGMENT_CONFIG.withRetainedSnapshots(1));
        fixture.append(createBatches(1, 5));
        fixture.takeSnapshot(5);
        assertThat(disk.listFiles()).contains(getSegmentPath(1));

        fixture.append(createBatches(6, 9));
        assertThat(disk.listFiles()).doesNotContain(getSegmentPath(1)).contains(getSegmentPath(3));
        assertThat(disk.readAllBytes(getSegmentPath(3))).asString(UTF_8).contains("entry 4");
        disk.crash();

        assertThat(new StorageFixture(disk, SMALL_SEGMENT_CONFIG).readLogAfter(4))
                .isEqualTo(createBatches(5, 9));
    }

    @Test
    void pinnedSnapshotAndItsLogAreNotPurged() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, SMALL_SEGMENT_CONFIG.withRetainedSnapshots(1));
        fixture.append(createBatches(1, 30));
        fixture.takeSnapshot(5);
        SnapshotSource source = fixture.storage.openSnapshot();
        fixture.takeSnapshot(20);
        fixture.takeSnapshot(30);

        assertThat(readAllChunks(fixture, source)).isEqualTo(createChunks(5));
        assertThat(fixture.readLogAfter(5)).isEqualTo(createBatches(6, 30));

        source.close();
        fixture.runUntilIdle();
        assertThat(listSnapshotFiles()).hasSize(1);
        assertThat(fixture.read(5, 1000)).isInstanceOf(LogReadResult.Purged.class);
    }

    @Test
    void snapshotOpenedDuringReplacementRemainsReadable() throws IOException {
        for (int seed = 0; seed < 100; seed++) {
            StorageFixture fixture =
                    new StorageFixture(new SimulatedDisk(seed), SMALL_SEGMENT_CONFIG.withRetainedSnapshots(1), seed);
            fixture.append(createBatches(1, 9));
            fixture.takeSnapshot(2);
            fixture.startSnapshot(5).finish(() -> {});
            fixture.startSnapshot(9).finish(() -> {});
            for (int i = 0; i < seed % 33; i++) {
                fixture.runOneTask();
            }

            SnapshotSource source = fixture.storage.openSnapshot();
            fixture.runToCompletion(fixture.startSnapshot(50)::install);

            assertThat(readAllChunks(fixture, source))
                    .isEqualTo(createChunks(source.getInfo().zxid()));
        }
    }

    @Test
    void chunkConsumerExceptionFailsStorageWithSingleLineMessage() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG);
        fixture.runToCompletion(fixture.startSnapshot(5)::install);
        Consumer<ByteBuffer> throwingConsumer = _ -> {
            throw new IllegalStateException("two\nlines");
        };

        assertThat(fixture.runOperation(onDone -> fixture.storage.loadSnapshot(throwingConsumer, onDone)))
                .isFalse();

        assertThat(fixture.failures.getFirst()).hasMessageEndingWith("two lines");
    }

    private static List<String> readAllChunks(StorageFixture fixture, SnapshotSource source) {
        List<String> chunks = new ArrayList<>();
        fixture.runToCompletion(onDone -> readRemainingChunks(source, chunks, onDone));
        return chunks;
    }

    private static void readRemainingChunks(SnapshotSource source, List<String> chunks, Runnable onDone) {
        source.readChunk(
                chunk -> {
                    chunks.add(new String(chunk, UTF_8));
                    readRemainingChunks(source, chunks, onDone);
                },
                onDone);
    }

    private List<Path> listSnapshotFiles() {
        return disk.listFiles().stream()
                .filter(file -> file.getFileName().toString().startsWith("snapshot"))
                .toList();
    }
}
