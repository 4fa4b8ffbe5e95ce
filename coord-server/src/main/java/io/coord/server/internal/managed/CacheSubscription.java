package io.coord.server.internal.managed;

import static java.util.Objects.requireNonNullElse;

import io.coord.server.client.SubtreeView;
import io.coord.server.internal.managed.PersistentView.Difference;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Delivers a cache's changes to one listener, on that listener's own thread. The queue is bounded: if it overflows, the
 * listener next gets the differences between the last view that it saw and the latest one.
 */
final class CacheSubscription {
    private static final long MAX_QUEUED_BYTES = 16 << 20;

    /** A difference, with the parts of the persistent map that its view does not share. */
    private static final int DIFFERENCE_BYTES = 1024;

    /** @param differences null if they must be computed from the views */
    private record QueuedView(PersistentView view, @Nullable List<Difference> differences) {}

    private final Executor executor;
    private final BiConsumer<SubtreeView, List<Difference>> listener;
    private final ArrayDeque<QueuedView> queue = new ArrayDeque<>();
    private long queuedBytes;
    private boolean draining;

    /** Confined to the executor. */
    private PersistentView deliveredView = PersistentView.EMPTY;

    CacheSubscription(Executor executor, BiConsumer<SubtreeView, List<Difference>> listener) {
        this.executor = executor;
        this.listener = listener;
    }

    /** @param differences from the previous view, or null if they are not known */
    synchronized void publish(PersistentView view, @Nullable List<Difference> differences) {
        QueuedView queued = new QueuedView(view, differences);
        if (queuedBytes > MAX_QUEUED_BYTES) {
            queue.clear();
            queuedBytes = 0;
            queued = new QueuedView(view, null);
        }
        queue.add(queued);
        queuedBytes += estimateBytes(queued);
        if (!draining) {
            draining = true;
            executor.execute(this::drainQueue);
        }
    }

    private void drainQueue() {
        for (QueuedView queued = pollQueue(); queued != null; queued = pollQueue()) {
            listener.accept(
                    queued.view,
                    queued.differences == null ? queued.view.findDifferences(deliveredView) : queued.differences);
            deliveredView = queued.view;
        }
    }

    private synchronized @Nullable QueuedView pollQueue() {
        QueuedView queued = queue.poll();
        draining = queued != null;
        queuedBytes -= queued == null ? 0 : estimateBytes(queued);
        return queued;
    }

    private static long estimateBytes(QueuedView queued) {
        return DIFFERENCE_BYTES
                + requireNonNullElse(queued.differences, List.<Difference>of()).stream()
                        .mapToLong(difference -> DIFFERENCE_BYTES
                                + (difference.after() == null
                                        ? 0L
                                        : difference.after().data().length))
                        .sum();
    }
}
