package io.coord.server.client;

import io.coord.server.Registration;
import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import io.coord.server.session.CreatedNode;
import io.coord.server.session.NodeData;
import io.coord.server.session.Op;
import io.coord.server.session.OpResult;
import io.coord.server.session.SessionException;
import io.coord.server.session.SessionState;
import io.coord.server.session.Stat;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A blocking client of the server in the same process. Obtain one from {@link io.coord.server.CoordServer#openClient}. It is
 * thread-safe, and suits virtual threads.
 *
 * <pre>{@code
 * client.put("/config/limit", "100".getBytes(UTF_8));
 * try (Hold hold = client.lock("/locks/billing").acquire()) {
 *     client.multi(List.of(hold.fence(), new Op.SetData("/invoice", data, CoordSession.ANY_VERSION)));
 * }
 * }</pre>
 *
 * <p>When its session expires, the client opens a new one and restores its identities, caches, registrations and candidacies.
 * Holds, and ephemeral nodes that were created with {@link #create}, end with the session.
 *
 * <p>A call waits for a quorum, up to its {@linkplain #withTimeout timeout}. It throws a {@link SessionException} if the server
 * rejects the request, and otherwise a {@link io.coord.server.CoordException} with a reason. A write is never applied twice. It
 * may have been applied after an interrupt, the reason {@code TIMEOUT}, or the code {@code CONNECTION_LOSS} or {@code
 * SESSION_CLOSED}; after any other failure it was not. Reads are served by the local member and may be stale; see {@link #sync}.
 *
 * <p>Applications must not implement this package's interfaces: a later release may add methods to them.
 */
public interface CoordClient extends AutoCloseable {
    /** Returns a view of this client whose paths are relative to {@code path}. The node is created when it is first needed. */
    CoordClient withNamespace(String path);

    /** Returns a view of this client whose calls fail after {@code timeout}. The default is the session timeout. */
    CoordClient withTimeout(Duration timeout);

    /** Returns the current session's state, or {@link SessionState#IN_DOUBT} between two sessions. */
    SessionState state();

    /** Adds an identity to this session and all later ones, like {@link CoordSession#authenticate}. */
    void authenticate(String scheme, byte[] credentials) throws InterruptedException;

    /** Creates a node with an open ACL, like {@link #create(Op.Create)}. */
    default CreatedNode create(String path, byte[] data, CreateMode mode) throws InterruptedException {
        return create(new Op.Create(path, data, mode));
    }

    /** Creates a node. Missing ancestors are created as persistent nodes with an open ACL. */
    CreatedNode create(Op.Create create) throws InterruptedException;

    /** Replaces the data of the node at {@code path}, or creates it and its ancestors as persistent nodes. */
    Stat put(String path, byte[] data) throws InterruptedException;

    /** Replaces the data of the node at {@code path} if it has {@code version}. */
    Stat setData(String path, byte[] data, int version) throws InterruptedException;

    /** Deletes the node at {@code path}, which must have no children. Returns false if it does not exist. */
    boolean delete(String path) throws InterruptedException;

    /** Deletes a subtree like {@link CoordSession#deleteSubtree}, and returns the number of deleted nodes. */
    long deleteSubtree(String path) throws InterruptedException;

    /** Executes {@code ops} atomically, and returns one result for each. Ancestors are not created. */
    List<OpResult> multi(List<? extends Op> ops) throws InterruptedException;

    /** Reads the node at {@code path}. The result is empty if it does not exist. */
    Optional<NodeData> getData(String path) throws InterruptedException;

    /** Returns the sorted child names of the node at {@code path}, or none if it does not exist. */
    List<String> getChildren(String path) throws InterruptedException;

    /** Makes later reads and cache views include every write that had completed, for any client, before this call. */
    void sync() throws InterruptedException;

    /** Opens a cache of the subtree at {@code path}, and blocks until it is loaded. The node need not exist. */
    SubtreeCache openCache(String path) throws InterruptedException;

    /**
     * Creates an ephemeral node, and creates it again whenever it is lost, until the registration is closed. It replaces a node
     * that an earlier process with this member's id has left. Missing ancestors are created as containers.
     *
     * @throws SessionException with the code {@code NODE_EXISTS} if the node is persistent or belongs to another member
     */
    Registration register(String path, byte[] data) throws InterruptedException;

    /** Returns the counter at {@code path}. */
    SharedCounter counter(String path);

    /** Returns the exclusive lock at {@code path}. It is the same lock as {@link io.coord.server.recipe.CoordLock}. */
    SharedLock lock(String path);

    /** Returns the read lock at {@code path}, which any number of readers hold together while no writer precedes them. */
    SharedLock readLock(String path);

    /** Returns the write lock that belongs to {@link #readLock}. */
    SharedLock writeLock(String path);

    /**
     * Returns the semaphore at {@code path}, in which a hold is one permit.
     *
     * @param permits the most holds at one time; use the same value on every instance
     */
    SharedLock semaphore(String path, int permits);

    /** Returns the election at {@code path}. It is the same election as {@link io.coord.server.recipe.LeaderElection}. */
    Election election(String path);

    /**
     * Closes this client and all views of it. It interrupts the leader tasks and waits up to five seconds for them, and then
     * closes the session, which releases every hold and registration.
     */
    @Override
    void close();
}
