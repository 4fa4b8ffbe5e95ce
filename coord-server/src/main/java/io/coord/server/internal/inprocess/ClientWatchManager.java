package io.coord.server.internal.inprocess;

import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WatchType;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.watch.EventType;
import io.coord.server.internal.executor.SerialExecutor;
import io.coord.server.session.WatchEvent;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Maps a session's watches to its watchers. It changes only with flushed output, so it is consistent with the last
 * flushed zxid, from which a new connection restores the watches.
 */
final class ClientWatchManager {
    private enum WatchKind {
        DATA(WatchType.DATA),
        EXISTS(WatchType.DATA),
        CHILDREN(WatchType.CHILDREN),
        PERSISTENT(WatchType.PERSISTENT),
        RECURSIVE(WatchType.RECURSIVE);

        final WatchType serverWatchType;

        WatchKind(WatchType serverWatchType) {
            this.serverWatchType = serverWatchType;
        }
    }

    /** A watcher that is notified on the recipe thread. */
    record RecipeWatcher(Consumer<WatchEvent> delegate) implements Consumer<WatchEvent> {
        @Override
        public void accept(WatchEvent event) {
            delegate.accept(event);
        }
    }

    private record WatchNotification(Consumer<WatchEvent> watcher, WatchEvent event) implements SessionCallback {
        @Override
        public boolean isForRecipe() {
            return watcher instanceof RecipeWatcher;
        }

        @Override
        public void run() {
            SerialExecutor.invokeCallback(watcher, event);
        }
    }

    private final Map<WatchKind, Map<String, Set<Consumer<WatchEvent>>>> tables = new EnumMap<>(WatchKind.class);

    /** Registers {@code watcher} on {@code path}, unless {@code result} shows that the read set no watch. */
    void addWatcher(String path, ReadRequest request, RequestResult result, Consumer<WatchEvent> watcher) {
        WatchKind kind;
        if (result instanceof RequestResult.ErrorResult failed) {
            if (!(request instanceof ReadRequest.Exists) || failed.error() != ErrorCode.NO_NODE) {
                return;
            }
            kind = WatchKind.EXISTS;
        } else if (request instanceof ReadRequest.AddWatch addWatch) {
            kind = addWatch.recursive() ? WatchKind.RECURSIVE : WatchKind.PERSISTENT;
        } else {
            kind = request instanceof ReadRequest.GetChildren ? WatchKind.CHILDREN : WatchKind.DATA;
        }
        getTable(kind).computeIfAbsent(path, _ -> new LinkedHashSet<>()).add(watcher);
    }

    /** Removes {@code watcher} from {@code path}, and returns the watch types that are left without a watcher there. */
    Set<WatchType> removeWatcher(String path, Consumer<WatchEvent> watcher) {
        Set<WatchType> unusedTypes = EnumSet.noneOf(WatchType.class);
        Set<WatchType> usedTypes = EnumSet.noneOf(WatchType.class);
        tables.forEach((kind, table) -> {
            Set<Consumer<WatchEvent>> watchers = table.get(path);
            if (watchers != null) {
                watchers.remove(watcher);
                (watchers.isEmpty() ? unusedTypes : usedTypes).add(kind.serverWatchType);
                table.remove(path, Set.of());
            }
        });
        unusedTypes.removeAll(usedTypes);
        return unusedTypes;
    }

    /** Removes the one-shot watches that an event matches, and adds one notification per matching watcher. */
    void triggerWatches(EventType type, String path, boolean catchingUp, List<SessionCallback> notifications) {
        Set<Consumer<WatchEvent>> watchers = new LinkedHashSet<>();
        if (type != EventType.CHILDREN_CHANGED) {
            collectWatchers(getTable(WatchKind.DATA).remove(path), watchers);
            collectWatchers(getTable(WatchKind.EXISTS).remove(path), watchers);
        }
        if (type == EventType.CHILDREN_CHANGED || type == EventType.DELETED) {
            collectWatchers(getTable(WatchKind.CHILDREN).remove(path), watchers);
        }
        if (!catchingUp) {
            collectWatchers(getTable(WatchKind.PERSISTENT).get(path), watchers);
            if (type != EventType.CHILDREN_CHANGED) {
                collectRecursiveWatchers(path, watchers);
            }
        }
        WatchEvent event = new WatchEvent(WatchEvent.Type.valueOf(type.name()), path);
        watchers.forEach(watcher -> notifications.add(new WatchNotification(watcher, event)));
    }

    /**
     * Returns the request that sets every watch again, and fires the one-shot watches on nodes changed after
     * {@code zxid}.
     */
    ReadRequest buildSetWatchesRequest(long zxid) {
        return new ReadRequest.SetWatches(
                zxid,
                getWatchedPaths(WatchKind.DATA),
                getWatchedPaths(WatchKind.EXISTS),
                getWatchedPaths(WatchKind.CHILDREN),
                getWatchedPaths(WatchKind.PERSISTENT),
                getWatchedPaths(WatchKind.RECURSIVE));
    }

    List<SessionCallback> buildGapNotifications() {
        return buildNotifications(WatchEvent.Type.GAP, List.of(WatchKind.PERSISTENT, WatchKind.RECURSIVE));
    }

    List<SessionCallback> endAllWatches() {
        List<SessionCallback> notifications =
                buildNotifications(WatchEvent.Type.SESSION_ENDED, List.of(WatchKind.values()));
        tables.clear();
        return notifications;
    }

    private List<SessionCallback> buildNotifications(WatchEvent.Type type, List<WatchKind> kinds) {
        Set<SessionCallback> notifications = new LinkedHashSet<>();
        for (WatchKind kind : kinds) {
            getTable(kind)
                    .forEach((path, watchers) -> watchers.forEach(
                            watcher -> notifications.add(new WatchNotification(watcher, new WatchEvent(type, path)))));
        }
        return List.copyOf(notifications);
    }

    private void collectRecursiveWatchers(String path, Set<Consumer<WatchEvent>> watchers) {
        Map<String, Set<Consumer<WatchEvent>>> recursiveTable = getTable(WatchKind.RECURSIVE);
        if (!recursiveTable.isEmpty()) {
            for (int endIndex = path.length(); endIndex > 0; endIndex = path.lastIndexOf('/', endIndex - 1)) {
                collectWatchers(recursiveTable.get(path.substring(0, endIndex)), watchers);
            }
            collectWatchers(recursiveTable.get("/"), watchers);
        }
    }

    private static void collectWatchers(
            @Nullable Set<Consumer<WatchEvent>> matchedWatchers, Set<Consumer<WatchEvent>> watchers) {
        if (matchedWatchers != null) {
            watchers.addAll(matchedWatchers);
        }
    }

    private List<NodePath> getWatchedPaths(WatchKind kind) {
        return getTable(kind).keySet().stream().map(NodePath::of).toList();
    }

    private Map<String, Set<Consumer<WatchEvent>>> getTable(WatchKind kind) {
        return tables.computeIfAbsent(kind, _ -> new HashMap<>());
    }
}
