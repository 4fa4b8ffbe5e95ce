package io.coord.zab.internal;

import io.coord.zab.internal.disk.Disk;
import io.coord.zab.internal.storage.FileStorage;
import io.coord.zab.internal.storage.Storage;
import io.coord.zab.internal.storage.StorageConfig;
import io.coord.zab.internal.storage.StorageException;
import io.coord.zab.internal.storage.StorageExecutors;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** The locked storage of a stopped member. Its tasks run on the calling thread. */
final class OfflineStorage implements AutoCloseable {
    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private final List<StorageException> failures = new ArrayList<>();
    private final Storage storage;

    OfflineStorage(StorageConfig config, Disk disk) throws StorageException {
        StorageExecutors executors = new StorageExecutors(tasks::add, tasks::add, tasks::add);
        storage = FileStorage.open(config, disk, executors, new SecureRandom(), failures::add);
    }

    Storage getStorage() {
        return storage;
    }

    /** Runs all queued storage tasks, and throws the first failure, if any. */
    void runPendingTasks() throws StorageException {
        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }
        if (!failures.isEmpty()) {
            throw failures.getFirst();
        }
    }

    @Override
    public void close() {
        storage.close();
    }
}
