package io.coord.server.internal.admin;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.command.WatchType;
import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.TreeCursor;
import io.coord.core.internal.watch.WatchCursor;
import io.coord.core.internal.watch.Watcher;
import io.coord.server.internal.admin.AdminQueryService.IncrementalScan;
import io.coord.server.internal.member.MemberServer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

/** The admin queries whose cost grows with the data. A result is approximate if the data changes during the scan. */
final class AdminScans {
    /** Items per slice: well under a millisecond of work. */
    private static final int SLICE_SIZE = 2_000;

    /** The approximate output size at which a list is truncated. */
    private static final long MAX_LIST_BYTES = 16 << 20;

    private static final int RANKING_SIZE = 20;

    record WatchEntry(long sessionId, WatchType type, NodePath path) {}

    record WatchSummary(int connectionCount, int pathCount, int watchCount) {}

    /** @param expiresInMillis the time until the session expires, or -1 if this member is not the leader */
    record SessionEntry(long id, int timeoutMillis, long expiresInMillis, List<NodePath> ephemerals) {}

    record RankedPath(NodePath path, long amount) {}

    record Rankings(List<RankedPath> mostWatched, List<RankedPath> largest, List<RankedPath> mostChildren) {}

    /** A list that is truncated at {@link #MAX_LIST_BYTES} and records whether it is complete. */
    static final class BoundedList<T> {
        final List<T> items = new ArrayList<>();
        private long sizeBytes;

        boolean isComplete() {
            return sizeBytes < MAX_LIST_BYTES;
        }

        private boolean tryReserve(NodePath path) {
            sizeBytes += path.getBytes().length + 32;
            return isComplete();
        }
    }

    private AdminScans() {}

    /** Counts watches, excluding child watches as ZooKeeper does. */
    static IncrementalScan<WatchSummary> scanWatchSummary(MemberServer member) {
        WatchCursor cursor = member.getStateMachine().openWatchCursor();
        Set<Watcher> connections = Collections.newSetFromMap(new IdentityHashMap<>());
        int[] pathAndWatchCounts = new int[2];
        return createScan(
                () -> cursor.advance(SLICE_SIZE, (type, _, watchers) -> {
                    if (type != WatchType.CHILDREN) {
                        connections.addAll(watchers);
                        pathAndWatchCounts[0]++;
                        pathAndWatchCounts[1] += watchers.size();
                    }
                }),
                () -> new WatchSummary(connections.size(), pathAndWatchCounts[0], pathAndWatchCounts[1]));
    }

    static IncrementalScan<BoundedList<WatchEntry>> scanWatches(
            MemberServer member, AdminPrincipal principal, LongPredicate sessionFilter) {
        CoordStateMachine state = member.getStateMachine();
        WatchCursor cursor = state.openWatchCursor();
        BoundedList<WatchEntry> list = new BoundedList<>();
        WatchCursor.Visitor visitor = (type, path, watchers) -> {
            List<Long> sessionIds = watchers.stream()
                    .map(watcher -> watcher.session().getId())
                    .filter(sessionFilter::test)
                    .toList();
            if (!sessionIds.isEmpty() && principal.canReadPath(state, path)) {
                sessionIds.stream()
                        .takeWhile(_ -> list.tryReserve(path))
                        .forEach(id -> list.items.add(new WatchEntry(id, type, path)));
            }
        };
        return createScan(() -> cursor.advance(SLICE_SIZE, visitor) && list.isComplete(), () -> list);
    }

    static IncrementalScan<BoundedList<SessionEntry>> scanSessions(
            MemberServer member, AdminPrincipal principal, LongPredicate sessionFilter) {
        CoordStateMachine state = member.getStateMachine();
        Iterator<Session> sessions = List.copyOf(state.getSessions()).iterator();
        BoundedList<SessionEntry> list = new BoundedList<>();
        EphemeralCollector collector = new EphemeralCollector(state, principal, list);
        BooleanSupplier slice = () -> {
            for (int step = 0; step < SLICE_SIZE; step++) {
                if (collector.collectNextPath()) {
                    continue;
                }
                if (!sessions.hasNext()) {
                    return false;
                }
                Session session = sessions.next();
                if (sessionFilter.test(session.getId())) {
                    long expiresInMillis = member.getMillisUntilExpiry(session.getId());
                    collector.beginSession(new SessionEntry(
                            session.getId(), session.getTimeoutMillis(), expiresInMillis, new ArrayList<>()));
                }
            }
            return true;
        };
        return createScan(slice, () -> list);
    }

    static IncrementalScan<Rankings> scanRankings(MemberServer member, AdminPrincipal principal) {
        CoordStateMachine state = member.getStateMachine();
        WatchCursor watchCursor = state.openWatchCursor();
        TreeCursor nodeCursor = state.openTreeCursor(NodePath.ROOT);
        TopNCollector mostWatched = new TopNCollector(state, principal);
        TopNCollector largest = new TopNCollector(state, principal);
        TopNCollector mostChildren = new TopNCollector(state, principal);
        return createScan(
                () -> watchCursor.advance(
                                SLICE_SIZE, (_, path, watchers) -> mostWatched.offer(watchers.size(), () -> path))
                        || nodeCursor.advance(SLICE_SIZE, node -> {
                            largest.offer(node.getDataLength(), node::getPath);
                            mostChildren.offer(node.getChildCount(), node::getPath);
                        }),
                () -> new Rankings(mostWatched.getRanking(), largest.getRanking(), mostChildren.getRanking()));
    }

    private static <T> IncrementalScan<T> createScan(BooleanSupplier slice, Supplier<T> resultSupplier) {
        return new IncrementalScan<>() {
            @Override
            public boolean advance() {
                return slice.getAsBoolean();
            }

            @Override
            public T getResult() {
                return resultSupplier.get();
            }
        };
    }

    /** Collects the ephemeral paths of one session at a time, one path per call. */
    private static final class EphemeralCollector {
        private final CoordStateMachine state;
        private final AdminPrincipal principal;
        private final BoundedList<SessionEntry> list;
        private Iterator<NodePath> remainingPaths = Collections.emptyIterator();
        private List<NodePath> collectedPaths = List.of();

        EphemeralCollector(CoordStateMachine state, AdminPrincipal principal, BoundedList<SessionEntry> list) {
            this.state = state;
            this.principal = principal;
            this.list = list;
        }

        void beginSession(SessionEntry session) {
            list.items.add(session);
            collectedPaths = session.ephemerals();
            remainingPaths = state.getEphemeralPaths(session.id()).iterator();
        }

        boolean collectNextPath() {
            if (!remainingPaths.hasNext() || !list.isComplete()) {
                return false;
            }
            NodePath path = remainingPaths.next();
            if (principal.canReadPath(state, path) && list.tryReserve(path)) {
                collectedPaths.add(path);
            }
            return true;
        }
    }

    /** Keeps the paths with the highest amounts. A path is built only if its amount qualifies for the ranking. */
    private static final class TopNCollector {
        private static final Comparator<RankedPath> BY_AMOUNT = Comparator.comparingLong(RankedPath::amount);

        private final CoordStateMachine state;
        private final AdminPrincipal principal;
        private final PriorityQueue<RankedPath> minHeap = new PriorityQueue<>(BY_AMOUNT);

        TopNCollector(CoordStateMachine state, AdminPrincipal principal) {
            this.state = state;
            this.principal = principal;
        }

        void offer(long amount, Supplier<NodePath> pathSupplier) {
            if (amount > (minHeap.size() < RANKING_SIZE ? 0 : minHeap.element().amount())) {
                NodePath path = pathSupplier.get();
                if (principal.canReadPath(state, path)) {
                    minHeap.add(new RankedPath(path, amount));
                }
                if (minHeap.size() > RANKING_SIZE) {
                    minHeap.remove();
                }
            }
        }

        List<RankedPath> getRanking() {
            return minHeap.stream().sorted(BY_AMOUNT.reversed()).toList();
        }
    }
}
