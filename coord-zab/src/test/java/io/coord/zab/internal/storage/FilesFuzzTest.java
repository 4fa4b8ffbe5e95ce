package io.coord.zab.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.disk.DiskFile;
import io.coord.zab.internal.disk.SimulatedDisk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Replaces the records of the manifest, the log or the snapshot with fuzzed records that have valid checksums. Recovery
 * must either reject the directory or return usable storage.
 *
 * <p>An input is one byte that selects the file, followed by each record's tag, two-byte length and body. Any remaining
 * bytes are appended after the records unchanged.
 */
class FilesFuzzTest {
    private static final int PREFIX_BYTES = Long.BYTES + Short.BYTES;
    private static final SimulatedDisk INTACT_DISK = createIntactDisk();
    private static final List<Path> FILES = INTACT_DISK.listFiles().stream()
            .filter(file -> !file.getFileName().toString().startsWith("lock"))
            .toList();

    static Stream<byte[]> createSeedInputs() {
        return IntStream.range(0, FILES.size()).mapToObj(FilesFuzzTest::encodeAsFuzzInput);
    }

    @MethodSource("createSeedInputs")
    @FuzzTest
    void anyRecordsAreRefusedOrRecovered(byte[] input) throws IOException {
        if (input.length == 0) {
            return;
        }
        SimulatedDisk disk = INTACT_DISK.copy();
        Path path = FILES.get(Math.floorMod(input[0], FILES.size()));
        try (DiskFile file = disk.open(path, Disk.Mode.WRITE)) {
            file.truncate(FileHeader.BYTES);
            file.write(encodeRecords(ByteBuffer.wrap(input).position(1), createHeaderCodec(path)), FileHeader.BYTES);
        }
        try (StorageFixture fixture = new StorageFixture(disk, StorageFixture.STANDALONE_CONFIG)) {
            RecoveredState recovered = fixture.getRecoveredState();
            if (recovered.snapshot().isPresent()) {
                fixture.loadSnapshot();
            }
            fixture.read(recovered.snapshotZxid(), Integer.MAX_VALUE);
        } catch (StorageException e) {
            assertThat(e.getMessage()).isNotBlank();
            assertThat(e.getCause())
                    .satisfiesAnyOf(
                            cause -> assertThat(cause).isNull(),
                            cause -> assertThat(cause).isInstanceOf(IOException.class));
        }
        assertThat(disk.getOpenResourceCount()).isZero();
    }

    private static ByteBuffer encodeRecords(ByteBuffer in, RecordHeaderCodec headerCodec) {
        ByteBuffer out = ByteBuffer.allocate(3 * in.remaining());
        while (in.remaining() >= PREFIX_BYTES) {
            long tag = in.getLong();
            int length = Math.min(in.getChar(), in.remaining());
            int checksum = headerCodec.computeBodyChecksum(new byte[0], in.array(), in.position(), length);
            headerCodec.writeHeader(out, FileHeader.BYTES + out.position(), length, tag, checksum);
            out.put(in.array(), in.position(), length);
            in.position(in.position() + length);
        }
        return out.put(in).flip();
    }

    private static byte[] encodeAsFuzzInput(int fileIndex) {
        Path path = FILES.get(fileIndex);
        ByteBuffer file = ByteBuffer.wrap(INTACT_DISK.readAllBytes(path));
        ByteBuffer input = ByteBuffer.allocate(file.limit()).put((byte) fileIndex);
        int offset = FileHeader.BYTES;
        while (offset + RecordHeaderCodec.HEADER_BYTES <= file.limit()
                && createHeaderCodec(path).isValidHeader(file, offset, offset)) {
            int length = RecordHeaderCodec.readBodyLength(file, offset);
            input.putLong(RecordHeaderCodec.readTag(file, offset)).putChar((char) length);
            input.put(file.array(), offset + RecordHeaderCodec.HEADER_BYTES, length);
            offset += RecordHeaderCodec.HEADER_BYTES + length;
        }
        return Arrays.copyOf(input.array(), input.position());
    }

    private static RecordHeaderCodec createHeaderCodec(Path file) {
        int saltOffset = FileHeader.BYTES - Integer.BYTES - Long.BYTES;
        return new RecordHeaderCodec(
                ByteBuffer.wrap(INTACT_DISK.readAllBytes(file)).getLong(saltOffset));
    }

    private static SimulatedDisk createIntactDisk() {
        SimulatedDisk disk = new SimulatedDisk(1);
        try (StorageFixture fixture =
                new StorageFixture(disk, StorageFixture.STANDALONE_CONFIG.withSegmentBytes(400))) {
            fixture.append(StorageFixture.createBatches(1, 7));
            fixture.takeSnapshot(6);
            fixture.append(StorageFixture.createBatches(8, 9));
        } catch (StorageException e) {
            throw new UncheckedIOException(e);
        }
        return disk;
    }
}
