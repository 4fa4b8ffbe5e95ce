package io.coord.zab.internal.storage;

import static io.coord.zab.internal.storage.StorageFixture.createBatch;
import static io.coord.zab.internal.storage.StorageFixture.createBatches;
import static io.coord.zab.internal.storage.StorageFixture.createChunks;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.disk.LocalDisk;
import io.coord.zab.internal.log.EntryBatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RealFilesTest {
    private final Disk disk = new LocalDisk();

    @TempDir
    Path directory;

    @Test
    void batchesOfVaryingSizesWrittenOnRealThreadsSurviveRestart() throws Exception {
        StorageConfig config = StorageConfig.of(directory.resolve("new/data")).withSegmentBytes(1 << 20);
        SplittableRandom random = new SplittableRandom(1);
        List<EntryBatch> batches = new ArrayList<>();
        for (int zxid = 1; zxid <= 2000; zxid++) {
            byte[] entry = new byte[zxid == 1000 ? 20 << 20 : random.nextInt(1 << random.nextInt(18))];
            random.nextBytes(entry);
            batches.add(createBatch(zxid, entry));
        }
        ExecutorService logExecutor = Executors.newSingleThreadExecutor();
        ExecutorService backgroundExecutor = Executors.newSingleThreadExecutor();
        ExecutorService eventLoop = Executors.newSingleThreadExecutor();
        StorageExecutors executors = new StorageExecutors(logExecutor, backgroundExecutor, eventLoop);
        CompletableFuture<LogReadResult> readResult = new CompletableFuture<>();
        List<EntryBatch> syncedBatches = new ArrayList<>();
        try (Storage storage = FileStorage.open(config, disk, executors, random, readResult::completeExceptionally)) {
            for (EntryBatch batch : batches) {
                eventLoop.execute(() -> storage.append(List.of(batch), () -> syncedBatches.add(batch)));
            }
            eventLoop.execute(() -> {
                SnapshotSink sink = storage.writeSnapshot(1500, new byte[0]);
                sink.writeChunk(UTF_8.encode("state").asReadOnlyBuffer(), () -> {});
                sink.finish(() -> storage.read(0, Integer.MAX_VALUE, readResult::complete));
            });

            assertThat(readResult.get(1, TimeUnit.MINUTES)).isEqualTo(new LogReadResult.Batches(batches));
        } finally {
            Stream.of(logExecutor, backgroundExecutor, eventLoop).forEach(ExecutorService::shutdown);
        }

        assertThat(syncedBatches).isEqualTo(batches);
        try (StorageFixture restarted = new StorageFixture(disk, config)) {
            assertThat(restarted.readLogAfter(0)).isEqualTo(batches);
            assertThat(restarted.loadSnapshot()).containsExactly("state");
        }
    }

    @Test
    void snapshotFileIsReadableWhileStorageIsOpen() throws IOException {
        try (StorageFixture fixture = new StorageFixture(disk, StorageConfig.of(directory))) {
            fixture.runToCompletion(fixture.startSnapshot(9)::install);
            Path dataDirectory = directory.resolve("coord-data");
            Manifest manifest = Manifest.read(disk, dataDirectory.resolve("manifest"));

            try (SnapshotReader reader = SnapshotReader.open(
                    disk, dataDirectory.resolve(manifest.snapshots().getFirst().fileName()))) {
                assertThat(reader.getZxid()).isEqualTo(9);
                for (String chunk : createChunks(9)) {
                    assertThat(reader.readChunk()).isEqualTo(UTF_8.encode(chunk));
                }
                assertThat(reader.readChunk()).isNull();
            }
        }
    }

    @Test
    void rejectsSecondServerOnLockedDataOrLogDirectory() throws IOException {
        StorageConfig config = StorageConfig.of(directory);
        Files.createDirectories(directory.resolve("b/coord-data"));
        try (StorageFixture firstFixture = new StorageFixture(disk, config)) {
            assertThatExceptionOfType(StorageException.class)
                    .isThrownBy(() -> new StorageFixture(disk, config))
                    .withMessage(
                            "Cannot open storage: %s: in use by another server in this process",
                            directory.resolve("coord-data"));
            assertThatExceptionOfType(StorageException.class)
                    .isThrownBy(() -> new StorageFixture(
                            disk, StorageConfig.of(directory.resolve("b")).withDataLogDir(directory)))
                    .withMessageContaining("coord-log: in use");

            firstFixture.append(createBatches(1, 1));
        }
    }

    @Test
    void reportsUncreatableDirectoryInSingleLineMessage() throws IOException {
        Path file = Files.createFile(directory.resolve("file"));

        assertThatExceptionOfType(StorageException.class)
                .isThrownBy(() -> new StorageFixture(disk, StorageConfig.of(file)))
                .withMessageMatching("Cannot open storage: .*")
                .withMessageContaining(file.toString());
    }
}
