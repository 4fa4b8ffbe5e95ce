package io.coord.server;

import io.coord.server.client.CoordClient;
import io.coord.server.session.CoordSession;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * A running coord server: either a standalone server or one member of an ensemble. It is thread-safe.
 *
 * <pre>{@code
 * try (CoordServer server = CoordServer.builder().clientAddress("127.0.0.1:2181").dataDir(dir).start()) {
 *     server.awaitReady(Duration.ofSeconds(30));
 *     connectTo(server.connectString());
 * }
 * }</pre>
 *
 * <p>Each listener is called in order on a dedicated thread, never on a thread that serves requests. A listener may
 * throw, block or close the server.
 *
 * <p>Applications must not implement this interface: a later release may add methods to it.
 */
public interface CoordServer extends AutoCloseable {
    /** Returns a builder with every setting at its default. */
    static CoordServerBuilder builder() {
        return new CoordServerBuilder();
    }

    /**
     * Blocks until this member is part of a quorum and has caught up with its leader.
     *
     * @throws CoordException if {@code timeout} elapses first, the server stops, or the thread is interrupted
     */
    void awaitReady(Duration timeout);

    /**
     * Returns the {@code host:port} with which a ZooKeeper client on this machine connects to this member. If the
     * member has only a secure client port, it returns that port.
     *
     * @throws IllegalStateException if no client address is configured
     */
    String connectString();

    /**
     * Returns the {@code host:port} with which a TLS client connects to this member.
     *
     * @throws IllegalStateException if no client port accepts TLS
     */
    String secureConnectString();

    /** Returns this member's current role and progress, without blocking. */
    ServerStatus status();

    /** Returns the address of the admin server and its web console, or empty if the admin server is not running. */
    Optional<URI> adminAddress();

    /**
     * Returns the numeric metrics of {@code mntr}, keyed by name without the {@code zk_} prefix. Leader-only metrics
     * are NaN on other members. The map is empty if the server is out of service or does not respond within five
     * seconds.
     */
    Map<String, Number> metrics();

    /**
     * Registers {@code listener}, which is called with the current status and again whenever the role, the leader or
     * the readiness changes.
     *
     * @return a registration that removes the listener when it is closed
     */
    Registration onRoleChange(Consumer<ServerStatus> listener);

    /**
     * Registers {@code listener}, which is called if a fatal error stops the server or has already stopped it. The
     * server's ports and files are released before the call.
     */
    void onFatalError(Consumer<CoordException> listener);

    /**
     * Transfers the leadership to any other member that is caught up, and blocks until that member leads.
     *
     * @throws CoordException if this member is not the leader, or no other member has become leader within
     *     {@code timeout}
     */
    void transferLeadership(Duration timeout);

    /**
     * Transfers the leadership to the member {@code successorId}, and blocks until that member leads.
     *
     * @throws IllegalArgumentException if {@code successorId} is negative or is this member's id
     * @throws CoordException if this member is not the leader, or the successor has not become leader within
     *     {@code timeout}
     */
    void transferLeadership(int successorId, Duration timeout);

    /**
     * Returns the address of each member by id, in the syntax of {@link CoordServerBuilder#member}. It reflects the
     * last membership change that this member has applied, and is empty for a standalone server.
     *
     * @throws CoordException if the server is out of service, or does not respond within five seconds
     */
    SortedMap<Integer, String> members();

    /** Returns the members like {@link #members()}, but waits up to {@code timeout} for the server. */
    SortedMap<Integer, String> members(Duration timeout);

    /**
     * Changes the membership, and blocks until this member has applied the change. It requires
     * {@link CoordServerBuilder#reconfigEnabled}, and is not subject to ACL checks. A member that removes itself first closes its
     * clients and in-process sessions, so that their locks pass on at once.
     *
     * @param joining the addresses, by id, of the members to add or whose address or role changes
     * @param leaving the ids of the members to remove
     * @param timeout the maximum time to wait
     * @throws IllegalArgumentException if an id or an address is malformed
     * @throws CoordException if the change is rejected, or its outcome is unknown when {@code timeout} elapses; its
     *     {@linkplain CoordException#reason reason} is then {@code TIMEOUT}
     */
    void reconfigure(Map<Integer, String> joining, Set<Integer> leaving, Duration timeout);

    /**
     * Removes this member from the ensemble, and blocks until that has taken effect. It first closes the clients and the
     * in-process sessions, and waits for its turn if another change is in progress. Close the server afterward.
     *
     * @throws CoordException if this member is the only voter, or the change does not complete within {@code timeout}
     */
    void leave(Duration timeout);

    /** Opens a client with a session timeout of ten seconds, like {@link #openClient(Duration)}. */
    default CoordClient openClient() {
        return openClient(Duration.ofSeconds(10));
    }

    /**
     * Opens a blocking client with recipes, which replaces its session after an expiry. This method does not wait for a quorum;
     * the client's calls do.
     *
     * @param sessionTimeout as for {@link #openSession}
     */
    CoordClient openClient(Duration sessionTimeout);

    /**
     * Opens an in-process session, which requires no client port.
     *
     * @param timeout the requested session timeout, which is how long the session's ephemeral nodes outlive a failure
     *     of this member. It is clamped to the server's minimum and maximum.
     * @throws IllegalArgumentException if {@code timeout} is not positive
     * @throws CoordException if the server has stopped, or has no quorum for ten seconds
     */
    CoordSession openSession(Duration timeout);

    /** Returns a future that completes when the server has stopped. It completes exceptionally after a fatal error. */
    CompletableFuture<Void> termination();

    /**
     * Stops the server, and blocks until its threads, ports and files are released. It first closes the clients and
     * the in-process sessions and, on a leader, transfers the leadership. A member that has {@linkplain CoordServerBuilder#join joined}
     * {@linkplain #leave leaves} if three voters remain. The thread's interrupt status has no effect, and is kept. A callback that is still running after two seconds is
     * interrupted. Further calls have no effect.
     */
    @Override
    void close();
}
