package io.coord.server.internal.recipe;

import io.coord.server.Registration;
import io.coord.server.recipe.Hold;
import io.coord.server.session.Op;
import io.coord.server.session.SessionState;
import io.coord.server.session.Stat;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The hold of a granted queue entry. */
public final class QueueHold extends Hold {
    private final InternalSession session;
    private final String entryPath;
    private final Stat entryStat;
    private final Supplier<CompletableFuture<Void>> releaseAction;
    private final CompletableFuture<Void> endedFuture = new CompletableFuture<>();

    /** Set by the first thread that sees a cause for the end, so that the hold never becomes valid again. */
    private volatile boolean invalidated;

    QueueHold(
            InternalSession session,
            String entryPath,
            Stat entryStat,
            Supplier<CompletableFuture<Void>> releaseAction) {
        this.session = session;
        this.entryPath = entryPath;
        this.entryStat = entryStat;
        this.releaseAction = releaseAction;
    }

    @Override
    public long fencingToken() {
        return entryStat.czxid();
    }

    @Override
    public Op fence() {
        return new Op.Fence(entryPath, this::isHeld);
    }

    @Override
    public boolean isHeld() {
        if (session.state() != SessionState.CONNECTED) {
            invalidated = true;
        }
        return !invalidated;
    }

    @Override
    public CompletableFuture<Void> ended() {
        return endedFuture.copy();
    }

    @Override
    public CompletableFuture<Void> release() {
        markEnded();
        return releaseAction.get().whenCompleteAsync((_, _) -> {}, session.getExecutorFactory()::runInNewThread);
    }

    @Override
    public void close() {
        markEnded();
        var _ = releaseAction.get();
    }

    /** Ends the hold without deleting its entry. The application's callbacks run on the calling thread. */
    public void markEnded() {
        invalidated = true;
        endedFuture.complete(null);
    }

    /** Makes the hold end when the session is no longer connected, or {@code entryChanged} completes. */
    void endWithSessionOr(CompletableFuture<?> entryChanged) {
        Registration stateRegistration = session.onStateChange(state -> {
            if (state != SessionState.CONNECTED) {
                markEnded();
            }
        });
        endedFuture.thenRun(stateRegistration::close);
        entryChanged.thenRun(() -> {
            invalidated = true;
            if (!endedFuture.isDone()) {
                session.getExecutorFactory().runInNewThread(this::markEnded);
            }
        });
    }
}
