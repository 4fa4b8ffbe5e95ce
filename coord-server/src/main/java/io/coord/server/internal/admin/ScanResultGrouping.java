package io.coord.server.internal.admin;

import io.coord.core.internal.command.WatchType;
import io.coord.server.internal.admin.AdminScans.BoundedList;
import io.coord.server.internal.admin.AdminScans.SessionEntry;
import io.coord.server.internal.admin.AdminScans.WatchEntry;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Groups scan results in the same way for a four-letter command and for its HTTP equivalent. */
final class ScanResultGrouping {
    private static final long EXPIRY_BUCKET_MILLIS = 1000;

    private ScanResultGrouping() {}

    static Map<Long, Set<String>> groupPathsBySession(BoundedList<WatchEntry> watches) {
        return groupWatches(
                watches, WatchEntry::sessionId, watch -> watch.path().toString());
    }

    static Map<String, Set<Long>> groupSessionsByPath(BoundedList<WatchEntry> watches) {
        return groupWatches(watches, watch -> watch.path().toString(), WatchEntry::sessionId);
    }

    /** Groups session ids by wall-clock expiry time, rounded up to a second. Empty unless this member is the leader. */
    static Map<Long, List<Long>> groupSessionsByExpiry(BoundedList<SessionEntry> sessions) {
        long nowMillis = System.currentTimeMillis();
        return sessions.items.stream()
                .filter(session -> session.expiresInMillis() >= 0)
                .collect(Collectors.groupingBy(
                        session -> ((nowMillis + session.expiresInMillis()) / EXPIRY_BUCKET_MILLIS + 1)
                                * EXPIRY_BUCKET_MILLIS,
                        TreeMap::new,
                        Collectors.mapping(SessionEntry::id, Collectors.toList())));
    }

    static Map<Long, List<String>> groupEphemeralsBySession(BoundedList<SessionEntry> sessions) {
        Map<Long, List<String>> paths = new TreeMap<>();
        for (SessionEntry session : sessions.items) {
            if (!session.ephemerals().isEmpty()) {
                paths.put(
                        session.id(),
                        session.ephemerals().stream().map(Object::toString).toList());
            }
        }
        return paths;
    }

    /** Groups {@code watches}, excluding child watches as ZooKeeper does. */
    private static <K, V> Map<K, Set<V>> groupWatches(
            BoundedList<WatchEntry> watches, Function<WatchEntry, K> keyMapper, Function<WatchEntry, V> valueMapper) {
        return watches.items.stream()
                .filter(watch -> watch.type() != WatchType.CHILDREN)
                .collect(Collectors.groupingBy(
                        keyMapper,
                        TreeMap::new,
                        Collectors.mapping(valueMapper, Collectors.toCollection(TreeSet::new))));
    }
}
