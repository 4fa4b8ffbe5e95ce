package io.coord.server.internal.inprocess;

import io.coord.server.session.ChildPage;
import io.coord.server.session.CoordSession;
import io.coord.server.session.SessionException;
import io.coord.server.session.SessionException.Code;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Deletes a subtree in batches. It tries to delete a batch of nodes, and builds the next batch from the children of
 * those that were not empty. It therefore keeps one batch per tree level in memory, and batches stay full whether the
 * children have one parent or many.
 */
final class RecursiveDelete {
    private static final int MAX_BATCH_NODES = 1000;
    private static final int MAX_BATCH_PATH_CHARS = 256 << 10;

    /** Stores a name instead of a full path, so that memory use is not quadratic in the depth. */
    private static final class SubtreeNode {
        final @Nullable SubtreeNode parent;
        final String name;

        SubtreeNode(@Nullable SubtreeNode parent, String name) {
            this.parent = parent;
            this.name = name;
        }

        String buildPath() {
            Deque<String> names = new ArrayDeque<>();
            for (SubtreeNode node = this; node != null; node = node.parent) {
                names.push(node.name);
            }
            return String.join("/", names);
        }
    }

    private record NodeRequest<T extends @Nullable Object>(SubtreeNode node, CompletableFuture<T> future) {}

    private final CoordSession session;
    private final CompletableFuture<Long> resultFuture;
    private final Deque<Deque<SubtreeNode>> levels = new ArrayDeque<>();
    private int namesPerBatch = MAX_BATCH_NODES;
    private long deletedCount;

    RecursiveDelete(CoordSession session, CompletableFuture<Long> resultFuture) {
        this.session = session;
        this.resultFuture = resultFuture;
    }

    CompletableFuture<Long> start(String path) {
        levels.push(new ArrayDeque<>(List.of(new SubtreeNode(null, path))));
        deleteBatch();
        return resultFuture;
    }

    private void deleteBatch() {
        while (!levels.isEmpty() && levels.getFirst().isEmpty()) {
            levels.pop();
        }
        if (levels.isEmpty() || resultFuture.isDone()) {
            resultFuture.complete(deletedCount);
            return;
        }
        Deque<SubtreeNode> level = levels.getFirst();
        List<NodeRequest<Void>> deletions = new ArrayList<>();
        for (long pathChars = 0; pathChars < MAX_BATCH_PATH_CHARS && !level.isEmpty(); ) {
            SubtreeNode node = level.pop();
            String path = node.buildPath();
            pathChars += path.length();
            deletions.add(new NodeRequest<>(node, session.delete(path, CoordSession.ANY_VERSION)));
        }
        runAfterAll(deletions, () -> listChildrenOfNonEmptyNodes(deletions));
    }

    private void listChildrenOfNonEmptyNodes(List<NodeRequest<Void>> deletions) {
        List<SubtreeNode> nonEmptyNodes = new ArrayList<>();
        for (NodeRequest<Void> deletion : deletions) {
            if (hasFailedWith(deletion, Code.NOT_EMPTY)) {
                nonEmptyNodes.add(deletion.node);
            } else if (!hasFailedWith(deletion, Code.NO_NODE)) {
                deletion.future.join();
                deletedCount++;
            }
        }
        if (nonEmptyNodes.isEmpty()) {
            deleteBatch();
            return;
        }
        levels.getFirst().addAll(nonEmptyNodes);
        int pageSize = Math.max(1, namesPerBatch / nonEmptyNodes.size());
        List<NodeRequest<ChildPage>> pages = nonEmptyNodes.stream()
                .map(node -> new NodeRequest<>(node, session.pageChildren(node.buildPath(), pageSize)))
                .toList();
        runAfterAll(pages, () -> pushChildLevel(pages));
    }

    private void pushChildLevel(List<NodeRequest<ChildPage>> pages) {
        Deque<SubtreeNode> children = new ArrayDeque<>();
        for (NodeRequest<ChildPage> page : pages) {
            if (namesPerBatch > 1 && hasFailedWith(page, Code.TOO_LARGE)) {
                namesPerBatch /= 2;
            } else if (!hasFailedWith(page, Code.NO_NODE)) {
                page.future.join().names().forEach(name -> children.add(new SubtreeNode(page.node, name)));
            }
        }
        levels.push(children);
        deleteBatch();
    }

    /**
     * Runs {@code continuation} once all {@code requests} have completed. It runs on the callback thread, where no
     * further reply can be delivered until it returns, so continuations do not nest.
     */
    private <T extends @Nullable Object> void runAfterAll(List<NodeRequest<T>> requests, Runnable continuation) {
        CompletableFuture.allOf(requests.stream().map(NodeRequest::future).toArray(CompletableFuture<?>[]::new))
                .whenComplete((_, _) -> {
                    try {
                        continuation.run();
                    } catch (RuntimeException e) {
                        resultFuture.completeExceptionally(e);
                    }
                });
    }

    private static boolean hasFailedWith(NodeRequest<?> request, Code code) {
        return request.future
                .handle((_, error) -> SessionException.is(error, code))
                .join();
    }
}
