package io.coord.zab.internal.storage;

import static io.coord.zab.internal.storage.StorageFixture.MANIFEST_PATH;
import static io.coord.zab.internal.storage.StorageFixture.STANDALONE_CONFIG;
import static io.coord.zab.internal.storage.StorageFixture.SYNC_CHECKPOINT_PATH;
import static io.coord.zab.internal.storage.StorageFixture.createBatch;
import static io.coord.zab.internal.storage.StorageFixture.createBatches;
import static io.coord.zab.internal.storage.StorageFixture.getSegmentPath;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.disk.DiskFile;
import io.coord.zab.internal.disk.SimulatedDisk;
import io.coord.zab.internal.log.EntryBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class TornWriteTest {
    private static final HardState HARD_STATE = new HardState(3, 2, new byte[0]);
    private static final int RECORD_BYTES =
            RecordHeaderCodec.HEADER_BYTES + createBatch(1).getEncodedLength();

    private final SimulatedDisk disk = new SimulatedDisk(1);

    @Test
    void tornLastWriteLosesOnlyIncompleteRecordsAndKeepsHardState() throws IOException {
        StorageFixture fixture = startWithTwoBatches();
        SimulatedDisk diskBeforeWrite = disk.copy();
        fixture.runToCompletion(onDone -> fixture.storage.append(createBatches(3, 4), onDone));
        for (long size = getRecordOffset(3); size < getRecordOffset(5); size++) {
            SimulatedDisk tornDisk = disk.copy();
            tornDisk.restore(diskBeforeWrite, SYNC_CHECKPOINT_PATH);
            tornDisk.truncateFile(getSegmentPath(1), size);

            RecoveredState recovered = new StorageFixture(tornDisk, STANDALONE_CONFIG).getRecoveredState();

            assertThat(recovered.lastZxid()).isEqualTo(size < getRecordOffset(4) ? 2 : 3);
            assertThat(recovered.hardState()).isEqualTo(HARD_STATE);
            assertThat(recovered.directoryId())
                    .isEqualTo(fixture.getRecoveredState().directoryId());
        }
    }

    @Test
    void syncedWriteThatIsShortenedOrCorruptIsNotTreatedAsTornWrite() throws IOException {
        startWithTwoBatches().append(createBatches(3, 4));

        for (long offset = getRecordOffset(1); offset < getRecordOffset(5); offset++) {
            SimulatedDisk shortenedDisk = disk.copy();
            shortenedDisk.truncateFile(getSegmentPath(1), offset);
            SimulatedDisk corruptDisk = disk.copy();
            corruptDisk.flipByte(getSegmentPath(1), offset);

            for (SimulatedDisk faultyDisk : List.of(shortenedDisk, corruptDisk)) {
                assertThatExceptionOfType(CorruptionException.class)
                        .isThrownBy(() -> new StorageFixture(faultyDisk, STANDALONE_CONFIG));
            }
        }
    }

    @Test
    void logThatEndsBeforeCommitCheckpointIsCorrupt() throws IOException {
        StorageFixture fixture = startWithTwoBatches();
        SimulatedDisk olderDisk = disk.copy();
        fixture.append(createBatches(3, 4));
        fixture.storage.recordCommittedZxid(4);
        fixture.runUntilIdle();
        SimulatedDisk faultyDisk = disk.copy();
        faultyDisk.restore(olderDisk, StorageFixture.COORD_LOG_DIR);

        assertThatExceptionOfType(CorruptionException.class)
                .isThrownBy(() -> new StorageFixture(faultyDisk, STANDALONE_CONFIG))
                .withMessageContaining("the log ends at zxid 0x2, before committedZxid=0x4");
    }

    @Test
    void validRecordAfterTornWriteDoesNotReappearWhenLogGrows() throws IOException {
        StorageFixture fixture = startWithTwoBatches();
        fixture.runToCompletion(onDone -> fixture.storage.append(createBatches(3, 9), onDone));
        disk.crash();
        disk.flipByte(getSegmentPath(1), getRecordOffset(3) + 30);

        new StorageFixture(disk, STANDALONE_CONFIG.withFsync(false)).append(createBatches(3, 3));

        assertThat(new StorageFixture(disk.copy(), STANDALONE_CONFIG).readLogAfter(0))
                .isEqualTo(createBatches(1, 3));
    }

    @Test
    void corruptionBeforeLastWriteIsNotTreatedAsTornWrite() throws IOException {
        startWithTwoBatches().append(createBatches(3, 4));
        disk.crash();
        for (long offset = getRecordOffset(1); offset < getRecordOffset(4); offset++) {
            SimulatedDisk corruptDisk = disk.copy();
            corruptDisk.flipByte(getSegmentPath(1), offset);

            assertThatExceptionOfType(CorruptionException.class)
                    .isThrownBy(() -> new StorageFixture(corruptDisk, STANDALONE_CONFIG))
                    .withMessage(
                            "%s is corrupt at offset %d: invalid record",
                            getSegmentPath(1), offset - (offset - getRecordOffset(1)) % RECORD_BYTES);
        }
    }

    @Test
    void detectsCorruptionWhenNextRecordIsBeyondReadAhead() throws IOException {
        for (int size = 65_400; size < 65_600; size++) {
            disk.wipe();
            new StorageFixture(disk, STANDALONE_CONFIG).append(List.of(createBatch(1, new byte[size]), createBatch(2)));
            disk.crash();

            disk.flipByte(getSegmentPath(1), getRecordOffset(1));

            assertThatExceptionOfType(CorruptionException.class)
                    .isThrownBy(() -> new StorageFixture(disk, STANDALONE_CONFIG));
        }
    }

    @Test
    void recoveryMarksLogTailAsSynced() throws IOException {
        startWithTwoBatches();
        disk.crash();
        new StorageFixture(disk, STANDALONE_CONFIG);
        disk.crash();

        disk.flipByte(getSegmentPath(1), getRecordOffset(2) + 30);

        assertThatExceptionOfType(CorruptionException.class)
                .isThrownBy(() -> new StorageFixture(disk, STANDALONE_CONFIG));
    }

    @Test
    void entryDataInTornWriteIsNotAcceptedAsRecordHeader() throws IOException {
        StorageFixture fixture = startWithTwoBatches();
        long entryOffset = getRecordOffset(3)
                + RecordHeaderCodec.HEADER_BYTES
                + EntryBatch.HEADER_BYTES
                + EntryBatch.LENGTH_PREFIX_BYTES;
        long salt = Manifest.read(disk, MANIFEST_PATH).logFiles().getFirst().salt();
        ByteBuffer forgedHeaders = ByteBuffer.allocate(2 * RecordHeaderCodec.HEADER_BYTES);
        new RecordHeaderCodec(salt + 1).writeHeader(forgedHeaders, entryOffset, 0, entryOffset, 0);
        new RecordHeaderCodec(salt).writeHeader(forgedHeaders, entryOffset + 1000, 0, entryOffset + 1000, 0);
        fixture.append(List.of(createBatch(3, forgedHeaders.array())));
        disk.crash();

        disk.flipByte(getSegmentPath(1), getRecordOffset(3));

        assertThat(new StorageFixture(disk, STANDALONE_CONFIG)
                        .getRecoveredState()
                        .lastZxid())
                .isEqualTo(2);
    }

    @Test
    void recoveryRewritesLogTailAfterFailedSync() throws IOException {
        for (int seed = 0; seed < 20; seed++) {
            SimulatedDisk faultyDisk = new SimulatedDisk(seed);
            try (StorageFixture fixture = new StorageFixture(faultyDisk, STANDALONE_CONFIG)) {
                faultyDisk.failNextSync();
                assertThat(fixture.runOperation(onDone -> fixture.storage.append(createBatches(1, 3), onDone)))
                        .isFalse();
            }
            assertThat(new StorageFixture(faultyDisk, STANDALONE_CONFIG)
                            .getRecoveredState()
                            .lastZxid())
                    .isEqualTo(3);

            faultyDisk.crash();

            assertThat(new StorageFixture(faultyDisk, STANDALONE_CONFIG).readLogAfter(0))
                    .isEqualTo(createBatches(1, 3));
        }
    }

    @Test
    void ignoresRecordWithLengthBeyondEndOfFile() throws IOException {
        startWithTwoBatches();
        long salt = Manifest.read(disk, MANIFEST_PATH).logFiles().getFirst().salt();
        for (int length : new int[] {RecordHeaderCodec.MAX_BODY_BYTES, Integer.MAX_VALUE, -1}) {
            ByteBuffer header = ByteBuffer.allocate(RecordHeaderCodec.HEADER_BYTES);
            new RecordHeaderCodec(salt).writeHeader(header, getRecordOffset(3), length, getRecordOffset(3), 0);
            try (DiskFile file = disk.open(getSegmentPath(1), Disk.Mode.WRITE)) {
                file.write(header.flip(), getRecordOffset(3));
            }

            try (LogReader reader = LogReader.open(disk, getSegmentPath(1))) {
                assertThat(reader.readBatch()).isEqualTo(createBatch(1));
                assertThat(reader.readBatch()).isEqualTo(createBatch(2));
                assertThat(reader.readBatch()).isNull();
            }
        }
    }

    private StorageFixture startWithTwoBatches() throws IOException {
        StorageFixture fixture = new StorageFixture(disk, STANDALONE_CONFIG);
        fixture.runToCompletion(onDone -> fixture.storage.saveHardState(HARD_STATE, onDone));
        fixture.append(createBatches(1, 2));
        return fixture;
    }

    private static long getRecordOffset(long zxid) {
        return FileHeader.BYTES + (zxid - 1) * RECORD_BYTES;
    }
}
