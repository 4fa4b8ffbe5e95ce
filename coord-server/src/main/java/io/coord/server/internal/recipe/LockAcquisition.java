package io.coord.server.internal.recipe;

import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import io.coord.server.session.SessionException;
import io.coord.server.session.SessionException.Code;
import io.coord.server.session.WatchEvent;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to acquire a lock, from creating its queue entry to deleting it.
 *
 * <p>After any unexpected result it lists the queue again and continues from what it finds. A session's requests run in
 * order, and a write whose reply was lost cannot take effect after the next read, so the listing always shows whether
 * its entry exists.
 *
 * <p>It runs on the recipe thread, so the futures that it returns must not be passed to the application.
 */
public final class LockAcquisition {
    /** The delay before retrying a request that failed with {@code OVERLOADED} or {@code READ_ONLY}. */
    private static final long RETRY_DELAY_MILLIS = 50;

    private final InternalSession session;
    private final String path;
    private final LockKind kind;
    private final byte[] data;
    private final String entryPrefix;
    private final Consumer<WatchEvent> blockerWatcher = this::onBlockerChanged;
    private final CompletableFuture<QueueHold> grantFuture = new CompletableFuture<>();
    private final CompletableFuture<Void> blockedFuture = new CompletableFuture<>();
    private final CompletableFuture<Void> removalFuture = new CompletableFuture<>();
    private final Set<String> watchedPaths = new HashSet<>();
    private int listingCount;
    private boolean withdrawn;

    /** Null from a create request until the entry has been listed. */
    private @Nullable String entryPath;

    private LockAcquisition(InternalSession session, String path, LockKind kind, byte[] data) {
        this.session = session.getRecipeView();
        this.path = path;
        this.kind = kind;
        this.data = data;
        entryPrefix = LockQueue.newEntryPrefix(kind, session.getFeatureLevel());
    }

    /** Joins the queue of the lock at {@code path}, with an entry that contains {@code data}. */
    public static LockAcquisition start(InternalSession session, String path, LockKind kind, byte[] data) {
        LockAcquisition acquisition = new LockAcquisition(session, path, kind, data);
        acquisition.createEntry();
        return acquisition;
    }

    public CompletableFuture<QueueHold> getGrantFuture() {
        return grantFuture;
    }

    /** Returns a future that completes when this attempt has found that it must wait for others. */
    public CompletableFuture<Void> getBlockedFuture() {
        return blockedFuture;
    }

    /** Leaves the queue, or releases the lock if it has been granted. The future completes when the entry is deleted. */
    public CompletableFuture<Void> cancel() {
        grantFuture.cancel(false);
        grantFuture.thenAccept(QueueHold::markEnded);
        return withdrawFromQueue();
    }

    private void createEntry() {
        submitUnlessWithdrawn(
                () -> {
                    entryPath = null;
                    return session.create(path + "/" + entryPrefix, data, CreateMode.EPHEMERAL_SEQUENTIAL);
                },
                (_, failure) -> continueAfterRequest(failure));
    }

    private void continueAfterRequest(@Nullable Throwable failure) {
        if (SessionException.is(failure, Code.NO_NODE)) {
            createAncestor(0);
        } else if (failure == null) {
            checkQueuePosition();
        } else {
            retryOrFail(failure);
        }
    }

    private void createAncestor(int previousSlashIndex) {
        int slashIndex = path.indexOf('/', previousSlashIndex + 1);
        String ancestorPath = slashIndex < 0 ? path : path.substring(0, slashIndex);
        submitUnlessWithdrawn(() -> session.create(ancestorPath, new byte[0], CreateMode.CONTAINER), (_, failure) -> {
            // NO_AUTH may only mean that the ancestor exists under a parent where this session cannot create
            // nodes.
            boolean canContinue = SessionException.is(failure, Code.NODE_EXISTS)
                    || (slashIndex >= 0 && SessionException.is(failure, Code.NO_AUTH));
            if (failure != null && !canContinue) {
                retryOrFail(failure);
            } else if (slashIndex < 0) {
                checkQueuePosition();
            } else {
                createAncestor(slashIndex);
            }
        });
    }

    /** Starts listing the queue. An earlier listing that is still in progress no longer counts. */
    private synchronized void checkQueuePosition() {
        int listingNumber = ++listingCount;
        submitUnlessWithdrawn(
                () -> session.getChildren(path),
                (children, failure) -> onQueueListed(listingNumber, children, failure));
    }

    private synchronized void onQueueListed(int listingNumber, List<String> children, @Nullable Throwable failure) {
        if (listingNumber != listingCount) {
            return;
        }
        if (failure == null) {
            continueInQueue(new LockQueue(children));
        } else {
            continueAfterRequest(failure);
        }
    }

    private void continueInQueue(LockQueue queue) {
        int index = queue.indexOf(entryPrefix);
        if (index < 0) {
            createEntry();
            return;
        }
        String ownPath = path + "/" + queue.getEntryName(index);
        entryPath = ownPath;
        List<String> blockers = queue.findBlockers(index, kind);
        if (blockers.isEmpty()) {
            unwatchBlockers();
            watchOwnEntry(ownPath);
        } else {
            blockers.forEach(name -> watchBlocker(path + "/" + name));
            blockedFuture.complete(null);
        }
    }

    /** Watches with {@code getData}, because {@code exists} would leave a watch on an entry that is already deleted. */
    private void watchBlocker(String blockerPath) {
        submitUnlessWithdrawn(
                () -> watchedPaths.add(blockerPath)
                        ? session.getData(blockerPath, blockerWatcher)
                        : CompletableFuture.completedFuture(null),
                (_, failure) -> {
                    if (failure != null) {
                        forgetWatch(blockerPath);
                        handleEntryReadFailure(failure);
                    }
                });
    }

    private void onBlockerChanged(WatchEvent event) {
        if (forgetWatch(event.path())) {
            checkQueuePosition();
        }
    }

    private synchronized boolean forgetWatch(String blockerPath) {
        return watchedPaths.remove(blockerPath);
    }

    private synchronized void unwatchBlockers() {
        watchedPaths.forEach(blockerPath -> session.unwatch(blockerPath, blockerWatcher));
        watchedPaths.clear();
    }

    private void watchOwnEntry(String ownPath) {
        CompletableFuture<WatchEvent> entryChanged = new CompletableFuture<>();
        submitUnlessWithdrawn(() -> session.getData(ownPath, entryChanged::complete), (node, failure) -> {
            if (failure != null) {
                handleEntryReadFailure(failure);
            } else if (!grantFuture.isDone()) {
                grantHold(new QueueHold(session, ownPath, node.stat(), this::withdrawFromQueue), entryChanged);
            }
        });
    }

    /** Grants {@code hold}, unless it is already invalid: then waits for the session and checks the queue again. */
    private void grantHold(QueueHold hold, CompletableFuture<WatchEvent> entryChanged) {
        hold.endWithSessionOr(entryChanged);
        if (!hold.isHeld()) {
            hold.markEnded();
            submitUnlessWithdrawn(session::sync, (_, failure) -> continueAfterRequest(failure));
        } else if (!grantFuture.complete(hold)) {
            hold.markEnded();
        }
    }

    private void handleEntryReadFailure(Throwable failure) {
        if (SessionException.is(failure, Code.NO_NODE)) {
            checkQueuePosition();
        } else {
            retryOrFail(failure);
        }
    }

    private void retryOrFail(Throwable failure) {
        if (!retryIfTransient(failure, this::checkQueuePosition) && grantFuture.completeExceptionally(failure)) {
            withdrawFromQueue();
        }
    }

    /** Submits {@code request} unless this attempt was withdrawn or granted, so that no request can follow the cleanup. */
    private <T extends @Nullable Object> void submitUnlessWithdrawn(
            Supplier<CompletableFuture<T>> request, BiConsumer<T, @Nullable Throwable> completionHandler) {
        CompletableFuture<T> replyFuture;
        synchronized (this) {
            if (withdrawn || grantFuture.isDone()) {
                return;
            }
            replyFuture = request.get();
        }
        replyFuture.whenComplete(completionHandler);
    }

    private synchronized CompletableFuture<Void> withdrawFromQueue() {
        if (!withdrawn) {
            withdrawn = true;
            removeFromQueue();
            unwatchBlockers();
        }
        return removalFuture.copy();
    }

    private synchronized void removeFromQueue() {
        CompletableFuture<Void> deletion = entryPath == null
                ? session.getChildren(path).thenCompose(this::deleteEntry)
                : session.delete(entryPath, CoordSession.ANY_VERSION);
        deletion.whenComplete((_, failure) -> {
            if (failure == null
                    || SessionException.is(failure, Code.NO_NODE)
                    || session.state().isFinal()) {
                removalFuture.complete(null);
            } else if (!retryIfTransient(failure, this::removeFromQueue)) {
                removalFuture.completeExceptionally(failure);
            }
        });
    }

    private CompletableFuture<Void> deleteEntry(List<String> children) {
        return children.stream()
                .filter(name -> name.startsWith(entryPrefix))
                .findFirst()
                .map(name -> session.delete(path + "/" + name, CoordSession.ANY_VERSION))
                .orElseGet(CompletableFuture::allOf);
    }

    /**
     * Retries {@code action} and returns true, or returns false if {@code failure} is permanent. A connection loss
     * needs no delay, because the session queues requests until it has reconnected.
     */
    private static boolean retryIfTransient(Throwable failure, Runnable action) {
        if (SessionException.is(failure, Code.CONNECTION_LOSS)) {
            action.run();
        } else if (SessionException.is(failure, Code.OVERLOADED) || SessionException.is(failure, Code.READ_ONLY)) {
            CompletableFuture.delayedExecutor(RETRY_DELAY_MILLIS, TimeUnit.MILLISECONDS)
                    .execute(action);
        } else {
            return false;
        }
        return true;
    }
}
