package io.coord.server.internal.managed;

import io.coord.server.CoordException;
import io.coord.server.CoordException.Reason;
import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import io.coord.server.session.CreatedNode;
import io.coord.server.session.Op;
import io.coord.server.session.SessionException;
import io.coord.server.session.SessionException.Code;
import io.coord.server.session.SessionState;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a client's requests on the calling thread, and retries those that are known to have had no effect. */
final class RequestRunner {
    private static final long RETRY_DELAY_MILLIS = 20;

    private final SessionSupervisor supervisor;

    RequestRunner(SessionSupervisor supervisor) {
        this.supervisor = supervisor;
    }

    /** Returns the result of {@code request}, or empty if it fails with {@code NO_NODE}. */
    <T> Optional<T> read(Deadline deadline, Function<CoordSession, CompletableFuture<T>> request)
            throws InterruptedException {
        try {
            return Optional.ofNullable(run(deadline, false, request));
        } catch (CoordException e) {
            if (SessionException.is(e, Code.NO_NODE)) {
                return Optional.empty();
            }
            throw e.reason() == Reason.TIMEOUT && supervisor.getState() == SessionState.IN_DOUBT
                    ? deadline.createException(Reason.NO_QUORUM)
                    : e;
        }
    }

    <T extends @Nullable Object> T write(Deadline deadline, Function<CoordSession, CompletableFuture<T>> request)
            throws InterruptedException {
        return run(deadline, true, request);
    }

    /** Executes a write, and returns false if it fails with one of {@code expectedCodes}. */
    boolean tryWrite(Deadline deadline, Function<CoordSession, CompletableFuture<?>> request, Code... expectedCodes)
            throws InterruptedException {
        try {
            write(deadline, session -> request.apply(session));
            return true;
        } catch (SessionException e) {
            if (List.of(expectedCodes).contains(e.code())) {
                return false;
            }
            throw e;
        }
    }

    /** Creates a node, and its missing ancestors with {@code ancestorMode}. */
    CreatedNode createWithAncestors(Deadline deadline, Op.Create create, CreateMode ancestorMode)
            throws InterruptedException {
        while (true) {
            try {
                return write(deadline, session -> session.create(create));
            } catch (SessionException e) {
                if (e.code() != Code.NO_NODE) {
                    throw e;
                }
                createAncestors(deadline, create.path(), ancestorMode);
            }
        }
    }

    /** Creates a node like {@link #createWithAncestors}, or returns empty if it exists. */
    Optional<CreatedNode> createIfAbsent(Deadline deadline, Op.Create create, CreateMode ancestorMode)
            throws InterruptedException {
        try {
            return Optional.of(createWithAncestors(deadline, create, ancestorMode));
        } catch (SessionException e) {
            if (e.code() != Code.NODE_EXISTS) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** Searches upward first, because the session may lack the permission to create an ancestor that exists. */
    private void createAncestors(Deadline deadline, String path, CreateMode mode) throws InterruptedException {
        int endIndex = path.lastIndexOf('/');
        while (endIndex > 0 && !tryCreateEmpty(deadline, path.substring(0, endIndex), mode)) {
            endIndex = path.lastIndexOf('/', endIndex - 1);
        }
        for (endIndex = path.indexOf('/', endIndex + 1); endIndex > 0; endIndex = path.indexOf('/', endIndex + 1)) {
            tryCreateEmpty(deadline, path.substring(0, endIndex), mode);
        }
    }

    /** Returns false if the parent is missing. */
    private boolean tryCreateEmpty(Deadline deadline, String path, CreateMode mode) throws InterruptedException {
        return tryWrite(
                deadline,
                session -> session.create(path, new byte[0], mode)
                        .exceptionallyCompose(failure -> SessionException.is(failure, Code.NODE_EXISTS)
                                ? CompletableFuture.completedFuture(null)
                                : CompletableFuture.failedFuture(failure)),
                Code.NO_NODE);
    }

    private <T extends @Nullable Object> T run(
            Deadline deadline, boolean isWrite, Function<CoordSession, CompletableFuture<T>> request)
            throws InterruptedException {
        while (true) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            try {
                return deadline.awaitResult(request.apply(supervisor.awaitSession(deadline, isWrite)));
            } catch (SessionException e) {
                boolean retryable = switch (e.code()) {
                    case SESSION_EXPIRED, OVERLOADED, READ_ONLY -> true;
                    case CONNECTION_LOSS -> !isWrite;
                    default -> false;
                };
                if (!retryable) {
                    throw e;
                }
                if (deadline.hasPassed()) {
                    throw e.code() == Code.OVERLOADED ? e : deadline.createException(Reason.NO_QUORUM);
                }
                Thread.sleep(RETRY_DELAY_MILLIS);
            }
        }
    }
}
