package io.coord.testkit;

import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.runtime.ServerRuntime;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One run of a member's server, from start to termination. */
final class ServerInstance {
    private final ServerRuntime runtime;
    private volatile @Nullable FreezeState freezeState;

    /** The event loop blocks until {@code resumeAction} completes, and then runs that action on {@code member}. */
    private record FreezeState(Optional<MemberServer> member, CompletableFuture<Consumer<MemberServer>> resumeAction) {}

    ServerInstance(ServerRuntime runtime) {
        this.runtime = runtime;
    }

    ServerRuntime getRuntime() {
        return runtime;
    }

    boolean isFrozen() {
        return freezeState != null;
    }

    /** Blocks the event loop, and returns once it is blocked. */
    synchronized void freeze() {
        if (freezeState == null) {
            CompletableFuture<FreezeState> eventLoopBlocked = new CompletableFuture<>();
            runtime.callWithMember(member -> {
                FreezeState newState = new FreezeState(Optional.ofNullable(member), new CompletableFuture<>());
                eventLoopBlocked.complete(newState);
                Consumer<MemberServer> resumeAction = newState.resumeAction().join();
                newState.member().ifPresent(resumeAction);
                return newState;
            });
            freezeState = eventLoopBlocked.join();
        }
    }

    void resume() {
        resumeWith(_ -> {});
    }

    /** Kills the server. A frozen member is closed before it can process its queued input. */
    void kill(Runnable powerOff) {
        resumeWith(MemberServer::close);
        runtime.kill(powerOff);
    }

    /**
     * Applies {@code function} to the member if it is in service. The function runs on the event loop, or on the
     * calling thread while the event loop is frozen, in which case it must be read-only.
     */
    synchronized <T> CompletableFuture<Optional<T>> queryMember(Function<MemberServer, T> function) {
        FreezeState currentState = freezeState;
        if (currentState != null) {
            return CompletableFuture.completedFuture(currentState.member().map(function));
        }
        try {
            return runtime.callWithMember(member -> Optional.ofNullable(member).map(function));
        } catch (RejectedExecutionException eventLoopTerminated) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
    }

    private synchronized void resumeWith(Consumer<MemberServer> resumeAction) {
        FreezeState currentState = freezeState;
        if (currentState != null) {
            freezeState = null;
            currentState.resumeAction().complete(resumeAction);
        }
    }
}
