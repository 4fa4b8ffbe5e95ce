package io.coord.core.internal.watch;

import io.coord.core.internal.command.WatchType;
import io.coord.core.internal.encoding.SeededHash;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.PathSegments;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** All watches on one member. They are keyed by path, because a watched node need not exist. */
public final class WatchManager {
    /** The session id breaks ties, because the iteration order of an IdentityHashMap differs between runs. */
    private static final Comparator<WatcherState> LARGEST_LAST = Comparator.<WatcherState>comparingLong(
                    state -> state.quota.getUsedBytes())
            .thenComparingLong(state -> state.watcher.session().getId());

    private final SeededHash hasher;
    private final WatchQuota totalQuota;
    private final Supplier<WatchQuota> watcherQuotaFactory;
    private final IdentityHashMap<Watcher, WatcherState> watcherStates = new IdentityHashMap<>();
    private final WatchTable dataWatches;
    private final WatchTable childWatches;
    private final WatchTable persistentWatches;
    private final WatchTable recursiveWatches;
    private final int rootHash;
    private long lastEventId;

    /** No watcher holds more than this, so that refusing the largest ones needs no search. */
    private long largestHoldingBound;

    public WatchManager(SeededHash hasher, WatchQuota totalQuota, Supplier<WatchQuota> watcherQuotaFactory) {
        this.hasher = hasher;
        this.totalQuota = totalQuota;
        this.watcherQuotaFactory = watcherQuotaFactory;
        dataWatches = new WatchTable(totalQuota, true);
        childWatches = new WatchTable(totalQuota, true);
        persistentWatches = new WatchTable(totalQuota, false);
        recursiveWatches = new WatchTable(totalQuota, false);
        rootHash = hashPath(NodePath.ROOT.getBytes());
    }

    public int getWatchCount() {
        return totalQuota.getWatchCount();
    }

    public int getWatchCount(Watcher watcher) {
        WatcherState watcherState = watcherStates.get(watcher);
        return watcherState == null ? 0 : watcherState.quota.getWatchCount();
    }

    /**
     * Adds the watch if it is absent. Returns false if that would exceed a quota. The total quota falls on whoever holds the
     * most: a watcher that holds more than twice as much as this one would is evicted instead.
     */
    public boolean addWatch(Watcher watcher, NodePath path, WatchType type) {
        WatcherState watcherState = watcherStates.get(watcher);
        if (watcherState == null) {
            watcherState = new WatcherState(watcher, watcherQuotaFactory.get());
            watcherStates.put(watcher, watcherState);
        }
        int hash = hashPath(path.getBytes());
        while (!getTable(type).add(watcherState, path.getBytes(), hash)) {
            if (!watcherState.quota.canAcquire(path.getBytes()) || !evictWatcherLargerThan(watcherState, path)) {
                return false;
            }
        }
        largestHoldingBound = Math.max(largestHoldingBound, watcherState.quota.getUsedBytes());
        return true;
    }

    public boolean hasWatch(Watcher watcher, NodePath path, WatchType type) {
        WatcherState watcherState = watcherStates.get(watcher);
        int hash = hashPath(path.getBytes());
        return watcherState != null
                && getTables(type).stream().anyMatch(table -> table.contains(watcherState, path.getBytes(), hash));
    }

    /** Removes the matching watches. Returns true if any existed. */
    public boolean removeWatch(Watcher watcher, NodePath path, WatchType type) {
        WatcherState watcherState = watcherStates.get(watcher);
        boolean removed = false;
        if (watcherState != null) {
            int hash = hashPath(path.getBytes());
            for (WatchTable table : getTables(type)) {
                removed |= table.remove(watcherState, path.getBytes(), hash);
            }
        }
        return removed;
    }

    public void removeWatcher(Watcher watcher) {
        WatcherState watcherState = watcherStates.remove(watcher);
        if (watcherState != null) {
            getTables(WatchType.ANY).forEach(table -> table.removeAll(watcherState));
        }
    }

    /** Returns true if any registered watch can match a {@link EventType#CHILDREN_CHANGED} event. */
    public boolean hasChildEventWatches() {
        return !childWatches.isEmpty() || !persistentWatches.isEmpty();
    }

    /** Passes each watcher with a matching watch to {@code consumer} once, and removes matching one-shot watches. */
    public void triggerWatches(EventType type, NodePath path, Consumer<Watcher> consumer) {
        long eventId = ++lastEventId;
        Consumer<WatcherState> deduplicatingConsumer = watcherState -> {
            if (watcherState.lastEventId != eventId) {
                watcherState.lastEventId = eventId;
                consumer.accept(watcherState.watcher);
            }
        };
        byte[] pathBytes = path.getBytes();
        int hash = hashPath(pathBytes);
        if (type != EventType.CHILDREN_CHANGED) {
            dataWatches.trigger(pathBytes, pathBytes.length, hash, deduplicatingConsumer);
            triggerRecursiveWatches(pathBytes, deduplicatingConsumer);
        }
        if (type == EventType.CHILDREN_CHANGED || type == EventType.DELETED) {
            childWatches.trigger(pathBytes, pathBytes.length, hash, deduplicatingConsumer);
        }
        persistentWatches.trigger(pathBytes, pathBytes.length, hash, deduplicatingConsumer);
    }

    /** Passes each {@linkplain Watcher#isMirror mirror} with a recursive watch that matches {@code path} to {@code consumer}. */
    public void forEachMirror(NodePath path, Consumer<Watcher> consumer) {
        triggerRecursiveWatches(path.getBytes(), watcherState -> {
            if (watcherState.watcher.isMirror()) {
                consumer.accept(watcherState.watcher);
            }
        });
    }

    private boolean evictWatcherLargerThan(WatcherState requester, NodePath path) {
        long thresholdBytes = 2 * (requester.quota.getUsedBytes() + WatchQuota.getWatchBytes(path.getBytes()));
        if (largestHoldingBound <= thresholdBytes) {
            return false;
        }
        WatcherState largest = Collections.max(watcherStates.values(), LARGEST_LAST);
        largestHoldingBound = largest.quota.getUsedBytes();
        if (largestHoldingBound <= thresholdBytes) {
            return false;
        }
        removeWatcher(largest.watcher);
        largest.watcher.onEvicted();
        return true;
    }

    private void triggerRecursiveWatches(byte[] path, Consumer<WatcherState> consumer) {
        if (recursiveWatches.isEmpty()) {
            return;
        }
        recursiveWatches.trigger(path, 1, rootHash, consumer);
        long runningHash = 0;
        for (int from = 0; from < path.length; ) {
            int to = PathSegments.findSegmentEnd(path, from + 1, path.length);
            runningHash = hasher.updateHash(runningHash, path, from, to);
            recursiveWatches.trigger(path, to, SeededHash.finishHash(runningHash), consumer);
            from = to;
        }
    }

    /** Hashes segment by segment, so that one pass over a path also yields the hash of each ancestor. */
    private int hashPath(byte[] path) {
        long runningHash = 0;
        for (int from = 0; from < path.length; ) {
            int to = PathSegments.findSegmentEnd(path, from + 1, path.length);
            runningHash = hasher.updateHash(runningHash, path, from, to);
            from = to;
        }
        return SeededHash.finishHash(runningHash);
    }

    private List<WatchTable> getTables(WatchType type) {
        return type == WatchType.ANY
                ? List.of(dataWatches, childWatches, persistentWatches, recursiveWatches)
                : List.of(getTable(type));
    }

    WatchTable getTable(WatchType type) {
        return switch (type) {
            case DATA -> dataWatches;
            case CHILDREN -> childWatches;
            case PERSISTENT -> persistentWatches;
            case RECURSIVE -> recursiveWatches;
            case ANY -> throw new IllegalArgumentException("type must be a specific watch type, got ANY");
        };
    }
}
