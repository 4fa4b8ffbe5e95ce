package io.coord.server.internal.recipe;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.core.internal.tree.NodePath;
import io.coord.server.session.CoordSession;
import io.coord.server.session.SessionException;
import io.coord.server.session.SessionException.Code;
import io.coord.zab.internal.api.FeatureLevel;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The entries under a lock's node, in sequence order. Each name contains a UUID, so that a waiter can identify its entry even
 * if the reply to its create request was lost. The names are those of Curator's locks, so both exclude each other.
 */
public final class LockQueue {
    private static final Pattern ENTRY_PATTERN =
            Pattern.compile(".*?(lock-[0-9a-f-]{36}-|lock-|permit-|__READ__|__WRIT__)(-?[0-9]{9,10})");

    private record QueueEntry(String name, int sequence, boolean reader) {}

    private final List<QueueEntry> entries = new ArrayList<>();

    public LockQueue(List<String> children) {
        for (String name : children) {
            Matcher matcher = ENTRY_PATTERN.matcher(name);
            if (matcher.matches()) {
                entries.add(new QueueEntry(
                        name,
                        (int) Long.parseLong(matcher.group(2)),
                        matcher.group(1).equals(LockKind.READ.marker())));
            }
        }
        // Compare by subtraction, because the sequence number wraps around.
        entries.sort((left, right) -> left.sequence - right.sequence);
    }

    /**
     * Returns {@code path} if it can be a lock's node.
     *
     * @throws IllegalArgumentException if {@code path} is malformed or is the root
     */
    public static String validatePath(String path) {
        if (!NodePath.of(path).isValid() || path.equals("/")) {
            throw new IllegalArgumentException("a lock or election path must be a valid znode path below the root");
        }
        return path;
    }

    /** Reads the data of the first entry at {@code path} as text. The result is empty if there is no entry. */
    public static CompletableFuture<Optional<String>> readFirstEntry(CoordSession session, String path) {
        return session.getChildren(path)
                .thenApply(children -> new LockQueue(children).findFirstName())
                .exceptionallyCompose(failure ->
                        recoverFromNoNode(failure, () -> CompletableFuture.completedFuture(Optional.empty())))
                .thenCompose(firstName -> firstName
                        .map(name -> session.getData(path + "/" + name)
                                .thenApply(node -> Optional.of(new String(node.data(), UTF_8)))
                                .exceptionallyCompose(
                                        failure -> recoverFromNoNode(failure, () -> readFirstEntry(session, path))))
                        .orElseGet(() -> CompletableFuture.completedFuture(Optional.empty())));
    }

    public Optional<String> findFirstName() {
        return entries.stream().findFirst().map(QueueEntry::name);
    }

    /** At feature level 1, other members may run locks that recognize only their own form of name. */
    static String newEntryPrefix(LockKind kind, int featureLevel) {
        return featureLevel < FeatureLevel.INTEGRITY_CHECKS && kind.equals(LockKind.EXCLUSIVE)
                ? "lock-" + UUID.randomUUID() + "-"
                : "_c_" + UUID.randomUUID() + "-" + kind.marker();
    }

    /** Returns the index of the entry whose name starts with {@code prefix}, or -1 if there is none. */
    int indexOf(String prefix) {
        return IntStream.range(0, entries.size())
                .filter(index -> getEntryName(index).startsWith(prefix))
                .findFirst()
                .orElse(-1);
    }

    String getEntryName(int index) {
        return entries.get(index).name;
    }

    /** Returns entries of which one must be deleted before the entry at {@code index} can be granted. None means that it is. */
    List<String> findBlockers(int index, LockKind kind) {
        List<QueueEntry> blockers = entries.subList(0, index).reversed().stream()
                .filter(entry -> !(entry.reader && kind.equals(LockKind.READ)))
                .limit(kind.permits())
                .toList();
        return blockers.size() < kind.permits()
                ? List.of()
                : blockers.stream().map(QueueEntry::name).toList();
    }

    private static <T> CompletableFuture<T> recoverFromNoNode(
            Throwable failure, Supplier<CompletableFuture<T>> recovery) {
        return SessionException.is(failure, Code.NO_NODE) ? recovery.get() : CompletableFuture.failedFuture(failure);
    }
}
