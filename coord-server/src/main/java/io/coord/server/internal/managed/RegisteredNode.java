package io.coord.server.internal.managed;

import io.coord.server.Registration;
import io.coord.server.internal.recipe.InternalSession;
import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import io.coord.server.session.Op;
import io.coord.server.session.SessionException;
import io.coord.server.session.SessionException.Code;
import io.coord.server.session.Stat;
import io.coord.server.session.WatchEvent;
import java.util.concurrent.CompletableFuture;

/** Keeps an ephemeral node in existence, in every session of a client. Its state is confined to its task's thread. */
final class RegisteredNode implements SessionSupervisor.SessionTask {
    /** The top byte of a session id is the id of the member that opened the session. */
    private static final int MEMBER_ID_SHIFT = 56;

    private static final long RETRY_DELAY_MILLIS = 200;

    private final SessionSupervisor supervisor;
    private final RequestRunner runner;
    private final Op.Create create;
    private final CompletableFuture<Void> firstCreation = new CompletableFuture<>();
    private boolean createSubmitted;

    RegisteredNode(SessionSupervisor supervisor, String path, byte[] data) {
        this.supervisor = supervisor;
        runner = new RequestRunner(supervisor);
        create = new Op.Create(path, data, CreateMode.EPHEMERAL);
    }

    /** Blocks until the node exists. If that fails, the node is deleted again. */
    Registration register(Deadline deadline) throws InterruptedException {
        supervisor.awaitSession(deadline, true);
        Registration registration = supervisor.startTask("its registration at " + create.path(), this);
        try {
            deadline.awaitResult(firstCreation);
            return registration;
        } catch (InterruptedException | RuntimeException e) {
            Thread.startVirtualThread(registration::close);
            throw e;
        }
    }

    /** Makes one step toward owning the node, or waits for its next change. */
    @Override
    public void run(InternalSession session) throws InterruptedException {
        try {
            CompletableFuture<WatchEvent> nodeChanged = new CompletableFuture<>();
            Stat stat = Deadline.never()
                    .awaitResult(session.exists(create.path(), nodeChanged::complete))
                    .orElse(null);
            if (firstCreation.isCompletedExceptionally()) {
                Deadline.never().awaitDone(nodeChanged);
            } else if (stat == null) {
                createSubmitted = true;
                runner.createIfAbsent(Deadline.never(), create, CreateMode.CONTAINER);
            } else if (firstCreation.isDone() || (createSubmitted && stat.ephemeralOwner() == session.id())) {
                firstCreation.complete(null);
                Deadline.never().awaitDone(nodeChanged);
            } else {
                deleteLeftoverNode(session, stat);
            }
        } catch (SessionException e) {
            if (e.code() != Code.CONNECTION_LOSS && e.code() != Code.SESSION_EXPIRED) {
                firstCreation.completeExceptionally(e);
            }
            throw e;
        }
    }

    private void deleteLeftoverNode(InternalSession session, Stat stat) throws InterruptedException {
        long ownerId = stat.ephemeralOwner();
        if (ownerId == 0
                || ownerId == session.id()
                || ownerId >>> MEMBER_ID_SHIFT != session.id() >>> MEMBER_ID_SHIFT) {
            String owner =
                    ownerId == 0 ? "it is not ephemeral" : "it belongs to session 0x" + Long.toHexString(ownerId);
            throw new SessionException(Code.NODE_EXISTS, create.path(), -1, owner);
        }
        runner.tryWrite(
                Deadline.never(),
                current -> current.delete(create.path(), stat.version()),
                Code.NO_NODE,
                Code.BAD_VERSION);
    }

    /** Deletes the node if {@code session} owns it. It retries, because the session could outlive the registration. */
    @Override
    public void cleanUp(InternalSession session) throws InterruptedException {
        while (createSubmitted && !session.state().isFinal()) {
            try {
                CoordSession view = session.getRecipeView();
                Stat stat =
                        Deadline.never().awaitResult(view.exists(create.path())).orElse(null);
                if (stat == null || stat.ephemeralOwner() != session.id()) {
                    return;
                }
                Deadline.never().awaitResult(view.delete(create.path(), stat.version()));
                return;
            } catch (SessionException _) {
                Thread.sleep(RETRY_DELAY_MILLIS);
            }
        }
    }
}
