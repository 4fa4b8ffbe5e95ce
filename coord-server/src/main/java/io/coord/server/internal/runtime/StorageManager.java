package io.coord.server.internal.runtime;

import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.migration.ZooKeeperImporter;
import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.disk.DiskFile;
import io.coord.zab.internal.storage.FileStorage;
import io.coord.zab.internal.storage.RecoveredState;
import io.coord.zab.internal.storage.Storage;
import io.coord.zab.internal.storage.StorageException;
import io.coord.zab.internal.storage.StorageExecutors;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Owns a server's storage, and reopens it after a failure. Its methods block: never call them on the event loop. */
final class StorageManager {
    /** More than the log preallocates, plus the largest request of the default settings. */
    private static final int PROBE_BYTES = 4 << 20;

    private static final int PROBE_BLOCK_BYTES = 64 << 10;

    private final ServerConfig config;
    private final Disk disk;
    private final StorageExecutors executors;
    private final MemberEventLoop memberLoop;
    private @Nullable Storage storage;
    private boolean closed;

    StorageManager(ServerConfig config, Disk disk, ServerThreads threads, MemberEventLoop memberLoop) {
        this.disk = disk;
        this.memberLoop = memberLoop;
        this.config = config;
        executors = new StorageExecutors(
                threads.getLogExecutor(),
                threads.getBackgroundExecutor(),
                completion -> memberLoop.execute(() -> memberLoop.runWithMember(_ -> completion.run())));
    }

    /** Closes the storage if it is open, and recovers it from disk. Returns empty after {@link #close}. */
    synchronized Optional<Storage> open() throws StorageException {
        closeStorage();
        if (!closed) {
            prepareDirectories();
            storage = FileStorage.open(
                    config.toStorageConfig(), disk, executors, memberLoop.getRandom(), memberLoop::failMember);
        }
        return Optional.ofNullable(storage);
    }

    /**
     * Opens the storage like {@link #open}, but only if its volume accepts writes again. Recovery alone needs almost no space,
     * so a member on a full volume would otherwise become ready, and fail with the next write.
     */
    synchronized Optional<Storage> reopen() throws StorageException {
        Optional<Storage> reopenedStorage = open();
        if (reopenedStorage.isPresent()
                && reopenedStorage.get().getRecoveredState().origin() != RecoveredState.Origin.CORRUPT) {
            try {
                writeProbeFile(config.toStorageConfig().logDirectory().resolve("probe"));
            } catch (IOException e) {
                closeStorage();
                throw StorageException.of("Cannot write " + PROBE_BYTES + " bytes", e);
            }
        }
        return reopenedStorage;
    }

    synchronized void close() {
        closed = true;
        closeStorage();
    }

    private void prepareDirectories() throws StorageException {
        AutocreateGuard guard = new AutocreateGuard(config, disk);
        try {
            guard.checkDirectories();
            ZooKeeperImporter.importIfNeeded(config, disk);
            guard.checkDatabase();
        } catch (IOException e) {
            throw StorageException.of("Cannot open storage", e);
        }
    }

    private void writeProbeFile(Path path) throws IOException {
        disk.delete(path);
        try (DiskFile file = disk.open(path, Disk.Mode.CREATE)) {
            ByteBuffer block = ByteBuffer.allocate(PROBE_BLOCK_BYTES);
            for (long position = 0; position < PROBE_BYTES; position += PROBE_BLOCK_BYTES) {
                file.write(block.clear(), position);
            }
        } finally {
            disk.delete(path);
        }
    }

    private void closeStorage() {
        if (storage != null) {
            storage.close();
            storage = null;
        }
    }
}
