package io.coord.core.internal.watch;

import io.coord.core.internal.table.HashTableEntry;
import io.coord.core.internal.table.IntrusiveHashTable;
import io.coord.core.internal.tree.NodePath;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The watches of one type, indexed by path and by watcher. */
final class WatchTable {
    private final IntrusiveHashTable<WatchedPath> watchedPaths = new IntrusiveHashTable<>(0);
    private final IdentityHashMap<WatcherState, IntrusiveHashTable<Watch>> watchesByWatcher = new IdentityHashMap<>();
    private final WatchQuota totalQuota;
    private final boolean oneShot;

    /** A path and the doubly linked list of its watches, which is never empty. */
    private static final class WatchedPath extends HashTableEntry<WatchedPath> {
        @Nullable
        Watch head;

        WatchedPath(byte[] path, int hash) {
            super(path, hash);
        }
    }

    /** An entry in its watcher's hash table, and a node in its path's linked list. */
    private static final class Watch extends HashTableEntry<Watch> {
        final WatchedPath path;
        final WatcherState watcherState;
        final IntrusiveHashTable<Watch> table;

        @Nullable
        Watch previous;

        @Nullable
        Watch next;

        Watch(WatchedPath path, WatcherState watcherState, IntrusiveHashTable<Watch> table) {
            super(path.getKey(), path.getHash());
            this.path = path;
            this.watcherState = watcherState;
            this.table = table;
        }
    }

    WatchTable(WatchQuota totalQuota, boolean oneShot) {
        this.totalQuota = totalQuota;
        this.oneShot = oneShot;
    }

    boolean isEmpty() {
        return watchedPaths.size() == 0;
    }

    boolean contains(WatcherState watcherState, byte[] path, int hash) {
        return findWatch(watcherState, path, hash) != null;
    }

    /** Adds the watch if it is absent. Returns false if that would exceed a quota. */
    boolean add(WatcherState watcherState, byte[] path, int hash) {
        if (contains(watcherState, path, hash)) {
            return true;
        }
        if (!totalQuota.canAcquire(path) || !watcherState.quota.canAcquire(path)) {
            return false;
        }
        totalQuota.acquire(path);
        watcherState.quota.acquire(path);
        WatchedPath watchedPath = watchedPaths.find(hash, path, 0, path.length);
        if (watchedPath == null) {
            watchedPath = new WatchedPath(path, hash);
            watchedPaths.add(watchedPath);
        }
        Watch watch = new Watch(
                watchedPath,
                watcherState,
                watchesByWatcher.computeIfAbsent(watcherState, key -> new IntrusiveHashTable<>(0)));
        watch.table.add(watch);
        watch.next = watchedPath.head;
        if (watch.next != null) {
            watch.next.previous = watch;
        }
        watchedPath.head = watch;
        return true;
    }

    /** Removes the watch. Returns true if it existed. */
    boolean remove(WatcherState watcherState, byte[] path, int hash) {
        Watch watch = findWatch(watcherState, path, hash);
        if (watch != null) {
            remove(watch);
        }
        return watch != null;
    }

    void removeAll(WatcherState watcherState) {
        IntrusiveHashTable<Watch> watches = watchesByWatcher.remove(watcherState);
        if (watches != null) {
            for (Watch watch = watches.findCeiling(0); watch != null; watch = watches.getSuccessor(watch)) {
                detachFromPath(watch);
            }
        }
    }

    /**
     * Passes each watcher of the path in the first {@code length} bytes to {@code consumer}, and removes the watches if
     * they are one-shot.
     */
    void trigger(byte[] path, int length, int hash, Consumer<WatcherState> consumer) {
        WatchedPath watchedPath = watchedPaths.find(hash, path, 0, length);
        for (Watch watch = watchedPath == null ? null : watchedPath.head; watch != null; watch = watch.next) {
            if (oneShot) {
                remove(watch);
            }
            consumer.accept(watch.watcherState);
        }
    }

    /**
     * Visits about {@code batchSize} watches in path hash order, starting at {@code fromHash}. Returns the hash at
     * which to resume, or -1 at the end.
     */
    int scan(int fromHash, int batchSize, BiConsumer<NodePath, List<Watcher>> visitor) {
        int remaining = batchSize;
        int lastHash = -1;
        for (WatchedPath path = watchedPaths.findCeiling(fromHash);
                path != null;
                path = watchedPaths.getSuccessor(path)) {
            if (remaining <= 0 && path.getHash() != lastHash) {
                return path.getHash();
            }
            List<Watcher> watchers = new ArrayList<>();
            for (Watch watch = path.head; watch != null; watch = watch.next) {
                watchers.add(watch.watcherState.watcher);
            }
            visitor.accept(NodePath.of(path.getKey()), watchers);
            remaining -= watchers.size();
            lastHash = path.getHash();
        }
        return -1;
    }

    private @Nullable Watch findWatch(WatcherState watcherState, byte[] path, int hash) {
        IntrusiveHashTable<Watch> watches = watchesByWatcher.get(watcherState);
        return watches == null ? null : watches.find(hash, path, 0, path.length);
    }

    private void remove(Watch watch) {
        watch.table.remove(watch);
        detachFromPath(watch);
    }

    private void detachFromPath(Watch watch) {
        if (watch.next != null) {
            watch.next.previous = watch.previous;
        }
        if (watch.previous != null) {
            watch.previous.next = watch.next;
        } else if (watch.next != null) {
            watch.path.head = watch.next;
        } else {
            watchedPaths.remove(watch.path);
        }
        totalQuota.release(watch.getKey());
        watch.watcherState.quota.release(watch.getKey());
    }
}
