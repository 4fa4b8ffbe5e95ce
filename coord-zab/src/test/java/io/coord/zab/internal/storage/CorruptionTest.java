package io.coord.zab.internal.storage;

import static io.coord.zab.internal.storage.StorageFixture.CONFIG_WITH_PEERS;
import static io.coord.zab.internal.storage.StorageFixture.COORD_DATA_DIR;
import static io.coord.zab.internal.storage.StorageFixture.COORD_LOG_DIR;
import static io.coord.zab.internal.storage.StorageFixture.DATA_DIR;
import static io.coord.zab.internal.storage.StorageFixture.DATA_LOG_DIR;
import static io.coord.zab.internal.storage.StorageFixture.MANIFEST_PATH;
import static io.coord.zab.internal.storage.StorageFixture.STANDALONE_CONFIG;
import static io.coord.zab.internal.storage.StorageFixture.createBatches;
import static io.coord.zab.internal.storage.StorageFixture.createChunks;
import static io.coord.zab.internal.storage.StorageFixture.getSegmentPath;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.disk.DiskFile;
import io.coord.zab.internal.disk.SimulatedDisk;
import io.coord.zab.internal.storage.RecoveredState.Origin;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Starts from closed storage with two snapshots and segments 2, 3 and 4, which hold zxids 4-6, 7-9 and 10-11. */
class CorruptionTest {
    private static final HardState HARD_STATE = new HardState(3, 2, new byte[] {1});

    private final SimulatedDisk disk = new SimulatedDisk(1);
    private final SimulatedDisk staleDisk;
    private final long directoryId;
    private final Path olderSnapshot;
    private final Path newerSnapshot;

    CorruptionTest() throws IOException {
        try (StorageFixture fixture =
                new StorageFixture(disk, STANDALONE_CONFIG.withSegmentBytes(200).withRetainedSnapshots(2))) {
            directoryId = fixture.getRecoveredState().directoryId();
            fixture.append(createBatches(1, 8));
            fixture.takeSnapshot(4);
            fixture.takeSnapshot(7);
            fixture.runToCompletion(onDone -> fixture.storage.saveHardState(HARD_STATE, onDone));
            staleDisk = disk.copy();
            fixture.append(createBatches(9, 11));
        }
        disk.wipe(getSegmentPath(1));
        Manifest manifest = Manifest.read(disk, MANIFEST_PATH);
        olderSnapshot = COORD_DATA_DIR.resolve(manifest.snapshots().getFirst().fileName());
        newerSnapshot = COORD_DATA_DIR.resolve(manifest.snapshots().get(1).fileName());
        assertThat(manifest.logFiles()).extracting(Manifest.LogFile::startZxid).containsExactly(3L, 6L, 9L);
    }

    @Test
    void corruptByteInRedundantFileLosesNoData() throws IOException {
        for (Path file : List.of(getSegmentPath(2), olderSnapshot, newerSnapshot)) {
            for (long offset = 0; offset < disk.getFileSize(file); offset++) {
                SimulatedDisk corruptDisk = disk.copy();
                corruptDisk.flipByte(file, offset);

                assertFullyRecovered(corruptDisk, file.equals(newerSnapshot) ? 4 : 7);
            }
        }
    }

    @Test
    void detectsCorruptByteInRequiredFileUnlessAfterLastBatch() throws IOException {
        for (Path file : List.of(MANIFEST_PATH, getSegmentPath(3), getSegmentPath(4))) {
            long endOffset = file.equals(MANIFEST_PATH) ? disk.getFileSize(file) : findEndOfBatches(file);
            for (long offset = 0; offset < disk.getFileSize(file); offset++) {
                SimulatedDisk corruptDisk = disk.copy();
                corruptDisk.flipByte(file, offset);

                if (offset < endOffset) {
                    assertThat(assertUnrecoverable(corruptDisk, file).getOffset())
                            .isLessThanOrEqualTo(offset);
                } else {
                    assertFullyRecovered(corruptDisk, 7);
                }
            }
        }
    }

    @Test
    void treatsMissingFileAsCorrupt() throws IOException {
        for (Path file : disk.listFiles()) {
            SimulatedDisk corruptDisk = disk.copy();
            corruptDisk.wipe(file);

            if (List.of(MANIFEST_PATH, getSegmentPath(3), getSegmentPath(4)).contains(file)) {
                assertUnrecoverable(corruptDisk, file);
            } else {
                assertFullyRecovered(corruptDisk, file.equals(newerSnapshot) ? 4 : 7);
            }
        }
    }

    @Test
    void cannotFallBackToOlderSnapshotWithCorruptLog() throws IOException {
        disk.flipByte(newerSnapshot, 100);
        disk.flipByte(getSegmentPath(2), 100);

        assertUnrecoverable(disk, getSegmentPath(2));
    }

    @Test
    void detectsLogTruncatedAfterCleanShutdown() throws IOException {
        try (DiskFile file = disk.open(getSegmentPath(4), Disk.Mode.WRITE)) {
            file.truncate(findEndOfBatches(getSegmentPath(4)) - 1);
            file.sync();
        }

        assertUnrecoverable(disk, getSegmentPath(4));
    }

    @Test
    void cannotRecoverPurgedLogWithoutValidSnapshot() throws IOException {
        disk.flipByte(newerSnapshot, 100);
        disk.flipByte(olderSnapshot, 100);

        assertUnrecoverable(disk, newerSnapshot);
    }

    @Test
    void ignoresTrailingGarbageInEveryFile() throws IOException {
        byte[] garbage = new byte[500];
        new SplittableRandom(1).nextBytes(garbage);
        for (Path path : disk.listFiles()) {
            try (DiskFile file = disk.open(path, Disk.Mode.WRITE)) {
                file.write(ByteBuffer.wrap(garbage), file.size());
                file.sync();
            }
        }

        assertFullyRecovered(disk, 7);
    }

    @Test
    void detectsMissingOrStaleLogDirectory() throws IOException {
        SimulatedDisk diskWithoutDirectory = disk.copy();
        diskWithoutDirectory.wipe(DATA_LOG_DIR);
        assertOpenRejected(diskWithoutDirectory, CONFIG_WITH_PEERS, "check dataLogDir and mount its volume");
        assertThat(diskWithoutDirectory.exists(DATA_LOG_DIR)).isFalse();

        disk.restore(staleDisk, COORD_LOG_DIR);
        assertUnrecoverable(disk, getSegmentPath(3));
    }

    @Test
    void detectsMissingOrStaleDataDirectory() throws IOException {
        SimulatedDisk diskWithoutDirectory = disk.copy();
        diskWithoutDirectory.wipe(DATA_DIR);
        assertOpenRejected(diskWithoutDirectory, CONFIG_WITH_PEERS, "check dataDir and mount its volume");
        assertThat(diskWithoutDirectory.exists(DATA_DIR)).isFalse();

        disk.restore(staleDisk, COORD_DATA_DIR);
        assertUnrecoverable(disk, MANIFEST_PATH);
    }

    @Test
    void rejectsMissingDataDirectoryOfEmptyLog() throws IOException {
        disk.wipe();
        new StorageFixture(disk, CONFIG_WITH_PEERS).close();
        disk.wipe(DATA_DIR);

        assertOpenRejected(disk, CONFIG_WITH_PEERS, "check dataDir and mount its volume");
    }

    @Test
    void rejectsWrongLogDirectoryEvenWithPeers() throws IOException {
        Path otherDirectory = Path.of("/elsewhere");
        new StorageFixture(disk, StorageConfig.of(otherDirectory), 2).close();

        assertOpenRejected(disk, CONFIG_WITH_PEERS.withDataLogDir(otherDirectory), "belongs to another data directory");
        assertOpenRejected(disk, CONFIG_WITH_PEERS.withDataLogDir(DATA_DIR), "move it here from " + DATA_LOG_DIR);
        assertFullyRecovered(disk, 7);
    }

    @Test
    void copiedFilesKeepTheirDataUnderNewDirectoryId() throws IOException {
        disk.replaceFilesWithCopies();

        long newDirectoryId;
        try (StorageFixture fixture = new StorageFixture(disk, CONFIG_WITH_PEERS, 2)) {
            newDirectoryId = fixture.getRecoveredState().directoryId();
            assertThat(fixture.getRecoveredState().origin()).isEqualTo(Origin.UNVERIFIED);
            assertThat(fixture.readLogAfter(7)).isEqualTo(createBatches(8, 11));
        }

        assertThat(new StorageFixture(disk, CONFIG_WITH_PEERS, 3)
                        .getRecoveredState()
                        .directoryId())
                .isEqualTo(newDirectoryId)
                .isNotEqualTo(directoryId);
    }

    @Test
    void acceptsLogMovedToNewDataLogDir() throws IOException {
        disk.createDirectory(DATA_DIR.resolve("coord-log"));
        for (String name : disk.list(COORD_LOG_DIR)) {
            disk.rename(
                    COORD_LOG_DIR.resolve(name), DATA_DIR.resolve("coord-log").resolve(name));
        }

        assertThat(new StorageFixture(disk, StorageConfig.of(DATA_DIR)).readLogAfter(3))
                .isEqualTo(createBatches(4, 11));
    }

    @Test
    void rejectsNewerFormatVersionWithoutQuarantine() throws IOException {
        for (Path path : List.of(MANIFEST_PATH, getSegmentPath(2), getSegmentPath(4), newerSnapshot)) {
            SimulatedDisk newerFormatDisk = disk.copy();
            ByteBuffer header = ByteBuffer.wrap(disk.readAllBytes(path), 0, FileHeader.BYTES)
                    .putInt(4, 2);
            int checksum = Checksums.computeCrc32c(header, 0, 24);
            try (DiskFile file = newerFormatDisk.open(path, Disk.Mode.WRITE)) {
                file.write(header.putInt(24, checksum), 0);
            }

            assertOpenRejected(newerFormatDisk, CONFIG_WITH_PEERS, path + " has format version 2");
        }
    }

    @Test
    void corruptionAtRuntimeFailsStorageAndIsHandledOnReopen() throws IOException {
        try (StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG)) {
            disk.flipByte(newerSnapshot, 100);
            assertThat(fixture.runOperation(onDone -> fixture.storage.loadSnapshot(_ -> {}, onDone)))
                    .isFalse();
            assertThat(fixture.failures).singleElement().isInstanceOf(CorruptionException.class);
        }
        assertFullyRecovered(disk, 4);
        assertThat(disk.listFiles())
                .contains(COORD_DATA_DIR.resolve("damaged-1").resolve(newerSnapshot.getFileName()));

        try (StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG)) {
            disk.flipByte(getSegmentPath(4), 110);
            assertThat(fixture.runOperation(onDone -> fixture.storage.read(4, 1000, _ -> onDone.run())))
                    .isFalse();
            assertThat(fixture.failures).singleElement().isInstanceOf(CorruptionException.class);
        }
        assertUnrecoverable(disk, getSegmentPath(4));
    }

    @Test
    void crashDuringQuarantineNeverReusesDirectoryIdOrLosesFiles() throws IOException {
        disk.restore(staleDisk, COORD_DATA_DIR);
        for (int iteration = 0; iteration < 150; iteration++) {
            SimulatedDisk corruptDisk = disk.copy();
            Map<Path, ByteBuffer> originalContents = readAllFiles(corruptDisk);
            originalContents.remove(StorageFixture.SYNC_CHECKPOINT_PATH);
            crashWhileOpening(corruptDisk, iteration / 3);
            quarantineIfCorrupt(corruptDisk);
            RecoveredState recovered = new StorageFixture(corruptDisk, CONFIG_WITH_PEERS, 3).getRecoveredState();
            assertThat(recovered.origin()).isNotEqualTo(Origin.CORRUPT);

            assertThat(recovered.directoryId()).isNotEqualTo(directoryId);
            assertThat(recovered.lastZxid()).isZero();
            assertThat(readAllFiles(corruptDisk).values()).containsAll(originalContents.values());
        }
    }

    @Test
    void crashWhileQuarantiningRedundantFileLosesNoData() throws IOException {
        disk.flipByte(getSegmentPath(2), 100);
        for (int iteration = 0; iteration < 75; iteration++) {
            SimulatedDisk corruptDisk = disk.copy();
            crashWhileOpening(corruptDisk, iteration / 3);

            assertFullyRecovered(corruptDisk, 7);
        }
    }

    private static void crashWhileOpening(SimulatedDisk disk, int operationCount) {
        disk.crashAfter(operationCount);
        try {
            quarantineIfCorrupt(disk);
        } catch (StorageException e) {
            assertThat(e).hasMessageContaining("simulated power failure");
        }
        disk.crash();
    }

    private static void quarantineIfCorrupt(SimulatedDisk disk) throws StorageException {
        try (StorageFixture fixture = new StorageFixture(disk, CONFIG_WITH_PEERS, 2)) {
            if (fixture.getRecoveredState().origin() == Origin.CORRUPT) {
                fixture.storage.quarantine("a leader was heard");
            }
        }
    }

    private void assertFullyRecovered(SimulatedDisk disk, long snapshotZxid) throws IOException {
        try (StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG)) {
            assertThat(fixture.getRecoveredState().directoryId()).isEqualTo(directoryId);
            assertThat(fixture.getRecoveredState().hardState()).isEqualTo(HARD_STATE);
            assertThat(fixture.loadSnapshot()).isEqualTo(createChunks(snapshotZxid));
            assertThat(fixture.readLogAfter(snapshotZxid)).isEqualTo(createBatches(snapshotZxid + 1, 11));
        }
    }

    /**
     * Asserts that without peers, opening fails, names {@code file} and modifies nothing; and that with peers, the files are unchanged until they are quarantined, and the storage then starts empty.
     */
    private CorruptionException assertUnrecoverable(SimulatedDisk disk, Path file) throws IOException {
        Map<Path, ByteBuffer> originalContents = readAllFiles(disk);
        CorruptionException corruption =
                catchThrowableOfType(CorruptionException.class, () -> new StorageFixture(disk, STANDALONE_CONFIG));
        assertThat(corruption).hasMessageStartingWith(file + " is corrupt at offset " + corruption.getOffset());
        assertThat(corruption.getFile()).isEqualTo(file);
        assertThat(readAllFiles(disk)).isEqualTo(originalContents);

        try (StorageFixture fixture = new StorageFixture(disk, CONFIG_WITH_PEERS, 2)) {
            assertThat(fixture.getRecoveredState().origin()).isEqualTo(Origin.CORRUPT);
        }
        assertThat(readAllFiles(disk)).isEqualTo(originalContents);

        quarantineIfCorrupt(disk);
        RecoveredState recovered = new StorageFixture(disk, CONFIG_WITH_PEERS, 2).getRecoveredState();
        assertThat(recovered.origin()).isEqualTo(Origin.FRESH);
        assertThat(recovered.directoryId()).isNotEqualTo(directoryId);
        assertThat(recovered.hardState()).isEqualTo(HardState.EMPTY);
        assertThat(recovered.lastZxid()).isZero();
        originalContents.remove(StorageFixture.SYNC_CHECKPOINT_PATH);
        assertThat(readAllFiles(disk).values()).containsAll(originalContents.values());
        return corruption;
    }

    private static void assertOpenRejected(SimulatedDisk disk, StorageConfig config, String expectedMessage) {
        Map<Path, ByteBuffer> originalContents = readAllFiles(disk);
        assertThatExceptionOfType(StorageException.class)
                .isThrownBy(() -> new StorageFixture(disk, config))
                .withMessageContaining(expectedMessage);
        assertThat(readAllFiles(disk)).isEqualTo(originalContents);
        assertThat(disk.getOpenResourceCount()).isZero();
    }

    private long findEndOfBatches(Path file) throws IOException {
        long endOffset = 0;
        try (LogReader reader = LogReader.open(disk, file)) {
            while (reader.readBatch() != null) {
                endOffset = reader.getPosition();
            }
        }
        return endOffset;
    }

    private static Map<Path, ByteBuffer> readAllFiles(SimulatedDisk disk) {
        Map<Path, ByteBuffer> contents = new TreeMap<>();
        disk.listFiles().forEach(file -> contents.put(file, ByteBuffer.wrap(disk.readAllBytes(file))));
        return contents;
    }
}
