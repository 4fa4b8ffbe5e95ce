package io.coord.zab.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.EntryBatchBuilder;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One member's storage, on executors that the test runs manually or in a seeded random interleaving. */
final class StorageFixture implements AutoCloseable {
    static final Path DATA_DIR = Path.of("/srv/data").toAbsolutePath();
    static final Path DATA_LOG_DIR = Path.of("/fast/log").toAbsolutePath();
    static final Path COORD_DATA_DIR = DATA_DIR.resolve("coord-data");
    static final Path COORD_LOG_DIR = DATA_LOG_DIR.resolve("coord-log");
    static final Path MANIFEST_PATH = COORD_DATA_DIR.resolve("manifest");
    static final Path SYNC_CHECKPOINT_PATH = COORD_LOG_DIR.resolve("synced");
    static final StorageConfig STANDALONE_CONFIG = StorageConfig.of(DATA_DIR).withDataLogDir(DATA_LOG_DIR);
    static final StorageConfig CONFIG_WITH_PEERS = STANDALONE_CONFIG.withPeers(true);

    final Queue<Runnable> logTasks = new ArrayDeque<>();
    final Queue<Runnable> backgroundTasks = new ArrayDeque<>();
    final Queue<Runnable> eventLoopTasks = new ArrayDeque<>();
    final List<StorageException> failures = new ArrayList<>();
    final Storage storage;
    private final SplittableRandom random;

    StorageFixture(Disk disk, StorageConfig config, long seed) throws StorageException {
        random = new SplittableRandom(seed);
        StorageExecutors executors = new StorageExecutors(logTasks::add, backgroundTasks::add, eventLoopTasks::add);
        storage = FileStorage.open(config, disk, executors, random.split(), failures::add);
    }

    StorageFixture(Disk disk, StorageConfig config) throws StorageException {
        this(disk, config, 1);
    }

    /** Creates a batch of one entry whose {@code prevZxid} is {@code zxid - 1}. */
    static EntryBatch createBatch(long zxid) {
        return createBatch(zxid, "entry " + zxid);
    }

    static EntryBatch createBatch(long zxid, String entry) {
        return createBatch(zxid, entry.getBytes(UTF_8));
    }

    static EntryBatch createBatch(long zxid, byte[] entry) {
        return new EntryBatchBuilder().add(entry).build(zxid - 1, zxid, 1000 + zxid);
    }

    static List<EntryBatch> createBatches(long firstZxid, long lastZxid) {
        return LongStream.rangeClosed(firstZxid, lastZxid)
                .mapToObj(StorageFixture::createBatch)
                .toList();
    }

    /** Returns the chunks that {@link #startSnapshot} writes. */
    static List<String> createChunks(long zxid) {
        return List.of("state at " + zxid, "", "and more of it");
    }

    static Path getSegmentPath(long number) {
        return COORD_LOG_DIR.resolve(Manifest.LogFile.formatFileName(number));
    }

    static void runQueuedTasks(Queue<Runnable> tasks) {
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
    }

    RecoveredState getRecoveredState() {
        return storage.getRecoveredState();
    }

    /** Runs one task of a random executor. Returns false if no task is queued. */
    boolean runOneTask() {
        List<Queue<Runnable>> nonEmptyQueues = Stream.of(logTasks, backgroundTasks, eventLoopTasks)
                .filter(queue -> !queue.isEmpty())
                .toList();
        if (!nonEmptyQueues.isEmpty()) {
            nonEmptyQueues.get(random.nextInt(nonEmptyQueues.size())).remove().run();
        }
        return !nonEmptyQueues.isEmpty();
    }

    void runUntilIdle() {
        boolean ranTask = true;
        while (ranTask) {
            ranTask = runOneTask();
        }
    }

    /** Starts {@code operation} and runs all tasks. Returns true if the operation completed. */
    boolean runOperation(Consumer<Runnable> operation) {
        List<Boolean> completions = new ArrayList<>();
        operation.accept(() -> completions.add(true));
        runUntilIdle();
        assertThat(completions).hasSizeLessThan(2);
        return !completions.isEmpty();
    }

    void runToCompletion(Consumer<Runnable> operation) {
        assertThat(runOperation(operation))
                .as("operation completed; storage failures: %s", failures)
                .isTrue();
    }

    /** Appends each batch with a separate sync. */
    void append(List<EntryBatch> batches) {
        batches.forEach(batch -> runToCompletion(onDone -> storage.append(List.of(batch), onDone)));
    }

    SnapshotSink startSnapshot(long zxid) {
        SnapshotSink sink = storage.writeSnapshot(zxid, ("about " + zxid).getBytes(UTF_8));
        createChunks(zxid).forEach(chunk -> sink.writeChunk(UTF_8.encode(chunk), () -> {}));
        return sink;
    }

    void takeSnapshot(long zxid) {
        runToCompletion(startSnapshot(zxid)::finish);
    }

    LogReadResult read(long afterZxid, int maxBytes) {
        List<LogReadResult> results = new ArrayList<>();
        runToCompletion(onDone -> storage.read(afterZxid, maxBytes, result -> {
            results.add(result);
            onDone.run();
        }));
        return results.getFirst();
    }

    List<EntryBatch> readLogAfter(long zxid) {
        return ((LogReadResult.Batches) read(zxid, Integer.MAX_VALUE)).batches();
    }

    List<String> loadSnapshot() {
        List<String> chunks = new ArrayList<>();
        runToCompletion(onDone -> storage.loadSnapshot(chunk -> chunks.add(decodeUtf8(chunk)), onDone));
        return chunks;
    }

    @Override
    public void close() {
        storage.close();
    }

    private static String decodeUtf8(ByteBuffer chunk) {
        return UTF_8.decode(chunk).toString();
    }
}
