package io.coord.server.session;

import io.coord.server.CoordServer;
import io.coord.server.Registration;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * A session with the server in the same process. It has the semantics of a ZooKeeper client session, but uses no
 * socket. Obtain one from {@link CoordServer#openSession}. It is thread-safe.
 *
 * <p>Requests execute in the order in which they are submitted. A failed request completes its future with a
 * {@link SessionException}; a malformed path throws {@link IllegalArgumentException} immediately. Cancelling a future
 * does not cancel its request. Reads are served by the local member and may be stale; see {@link #sync}.
 *
 * <p>Futures complete and watchers run in order on the session's callback thread. A callback that blocks delays only
 * the session's later callbacks. A callback that waits for an incomplete future of the same session gets an
 * {@link IllegalStateException}, because that wait would deadlock.
 *
 * <p>The session sends its own heartbeats, and restores its identities and watches when it reconnects. A request
 * submitted while it is disconnected waits for up to the session timeout.
 *
 * <p>Applications must not implement this interface: a later release may add methods to it.
 */
public interface CoordSession extends AutoCloseable {
    /** The expected version that matches any version, which makes an update or delete unconditional. */
    int ANY_VERSION = -1;

    /** Returns the session id, which is the {@link Stat#ephemeralOwner} of the session's ephemeral nodes. */
    long id();

    /** Returns the session timeout that the server granted. */
    Duration timeout();

    /** Returns the current state. It checks the clock itself, so it is accurate even just after a process pause. */
    SessionState state();

    /**
     * Registers {@code listener}, which is called with the current state and after each change, in order, on a
     * dedicated thread.
     *
     * @return a registration that removes the listener when it is closed
     */
    Registration onStateChange(Consumer<SessionState> listener);

    /**
     * Adds an identity to the session for all later requests, like ZooKeeper's {@code addAuthInfo}. A custom
     * {@link io.coord.server.AuthenticationScheme} runs on the calling thread.
     *
     * @param scheme the authentication scheme, such as {@code digest}
     * @param credentials the credentials in the format of {@code scheme}; for {@code digest}, {@code user:password}
     * @return a future that fails with {@link SessionException.Code#AUTH_FAILED} if the scheme is unknown or rejects
     *     the credentials
     */
    CompletableFuture<Void> authenticate(String scheme, byte[] credentials);

    /**
     * Creates a node with the ACL {@link Acl#OPEN}.
     *
     * @param path the node's path; for a sequential {@code mode}, the prefix before the sequence number
     * @param data the node's data
     * @param mode the node's lifetime, and whether it is sequential
     */
    default CompletableFuture<CreatedNode> create(String path, byte[] data, CreateMode mode) {
        return create(new Op.Create(path, data, mode));
    }

    /** Creates the node that {@code create} describes. Use this overload to specify an ACL or a time to live. */
    CompletableFuture<CreatedNode> create(Op.Create create);

    /**
     * Replaces the data of the node at {@code path}.
     *
     * @param version the expected {@link Stat#version}, or {@link #ANY_VERSION}
     * @return a future of the node's metadata after the update
     */
    CompletableFuture<Stat> setData(String path, byte[] data, int version);

    /**
     * Replaces the ACL of the node at {@code path}.
     *
     * @param version the expected {@link Stat#aversion}, or {@link #ANY_VERSION}
     * @return a future of the node's metadata after the update
     */
    CompletableFuture<Stat> setAcl(String path, List<Acl> acl, int version);

    /**
     * Deletes the node at {@code path}, which must have no children.
     *
     * @param version the expected {@link Stat#version}, or {@link #ANY_VERSION}
     */
    CompletableFuture<Void> delete(String path, int version);

    /**
     * Deletes the node at {@code path} and all its descendants, for a subtree of any size or depth. The deletion runs
     * in batches and is not atomic: after a failure, call this method again.
     *
     * @return a future of the number of deleted nodes, which is 0 if the node does not exist
     */
    CompletableFuture<Long> deleteSubtree(String path);

    /**
     * Executes {@code ops} atomically: either all take effect, or none does.
     *
     * @return a future of one result per operation, in order. If an operation fails, {@link SessionException#step} is
     *     its index.
     */
    CompletableFuture<List<OpResult>> multi(List<? extends Op> ops);

    /**
     * Makes all later reads of this session observe every write that had completed, for any client, before this call.
     */
    CompletableFuture<Void> sync();

    /** Reads the metadata of the node at {@code path}. The result is empty if the node does not exist. */
    CompletableFuture<Optional<Stat>> exists(String path);

    /**
     * Reads the metadata of the node at {@code path}, and sets a one-shot watch even if the node does not exist.
     *
     * @param watcher called once, when the node is next created or deleted or its data is set
     */
    CompletableFuture<Optional<Stat>> exists(String path, Consumer<WatchEvent> watcher);

    /** Reads the data and metadata of the node at {@code path}. */
    CompletableFuture<NodeData> getData(String path);

    /**
     * Reads the data and metadata of the node at {@code path}, and sets a one-shot watch if the read succeeds.
     *
     * @param watcher called once, when the node's data is next set or the node is deleted
     */
    CompletableFuture<NodeData> getData(String path, Consumer<WatchEvent> watcher);

    /** Lists the child names of the node at {@code path}, in unspecified order. */
    CompletableFuture<List<String>> getChildren(String path);

    /**
     * Lists the child names of the node at {@code path}, and sets a one-shot watch if the read succeeds.
     *
     * @param watcher called once, when a child is next created or deleted, or the node itself is deleted
     */
    CompletableFuture<List<String>> getChildren(String path, Consumer<WatchEvent> watcher);

    /**
     * Reads the first page of the child names of the node at {@code path}. Use it for a node with too many children for
     * one reply.
     *
     * @param pageSize the approximate number of names per page
     * @throws IllegalArgumentException if {@code pageSize} is less than 1
     */
    CompletableFuture<ChildPage> pageChildren(String path, int pageSize);

    /** Reads the ACL and metadata of the node at {@code path}. */
    CompletableFuture<NodeAcl> getAcl(String path);

    /**
     * Sets a persistent watch on {@code path}, which lasts until {@link #unwatch}. The node need not exist.
     *
     * @param watcher called for every change to the node or its list of children, and with {@link WatchEvent.Type#GAP}
     *     after a reconnect
     */
    CompletableFuture<Void> watch(String path, Consumer<WatchEvent> watcher);

    /**
     * Sets a persistent recursive watch on {@code path}, which lasts until {@link #unwatch}.
     *
     * @param watcher called whenever the node or a descendant is created or deleted or its data is set, and with
     *     {@link WatchEvent.Type#GAP} after a reconnect
     */
    CompletableFuture<Void> watchSubtree(String path, Consumer<WatchEvent> watcher);

    /**
     * Removes all watches that {@code watcher} has on {@code path}. It receives no event from them after the future
     * completes.
     */
    CompletableFuture<Void> unwatch(String path, Consumer<WatchEvent> watcher);

    /**
     * Closes the session after the requests already submitted, and waits up to five seconds for its ephemeral nodes to
     * be deleted. If no quorum is reachable, they are deleted when the session expires. Further calls have no effect.
     */
    @Override
    void close();
}
