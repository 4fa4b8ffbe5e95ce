package io.coord.core.internal.watch;

import io.coord.core.internal.command.WatchType;
import io.coord.core.internal.tree.NodePath;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** An incremental scan of all watches. A path that is watched throughout the scan is visited once per watch type. */
public final class WatchCursor {
    /** Receives the watchers that have a watch of one type on one path. */
    @FunctionalInterface
    public interface Visitor {
        void visit(WatchType type, NodePath path, List<Watcher> watchers);
    }

    private final WatchManager watchManager;
    private final Deque<WatchType> remainingTypes =
            new ArrayDeque<>(List.of(WatchType.DATA, WatchType.CHILDREN, WatchType.PERSISTENT, WatchType.RECURSIVE));
    private int nextHash;

    public WatchCursor(WatchManager watchManager) {
        this.watchManager = watchManager;
    }

    /** Visits about {@code batchSize} watches and returns true if more may remain. Watches may change between calls. */
    public boolean advance(int batchSize, Visitor visitor) {
        WatchType type = remainingTypes.peekFirst();
        if (type != null) {
            nextHash = watchManager
                    .getTable(type)
                    .scan(nextHash, batchSize, (path, watchers) -> visitor.visit(type, path, watchers));
            if (nextHash < 0) {
                nextHash = 0;
                remainingTypes.removeFirst();
            }
        }
        return !remainingTypes.isEmpty();
    }
}
