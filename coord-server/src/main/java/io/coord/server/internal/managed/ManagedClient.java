package io.coord.server.internal.managed;

import io.coord.server.Registration;
import io.coord.server.client.CoordClient;
import io.coord.server.client.Election;
import io.coord.server.client.SharedCounter;
import io.coord.server.client.SharedLock;
import io.coord.server.client.SubtreeCache;
import io.coord.server.internal.executor.CallbackExecutorFactory;
import io.coord.server.internal.recipe.LockKind;
import io.coord.server.internal.recipe.LockQueue;
import io.coord.server.session.CoordSession;
import io.coord.server.session.CreateMode;
import io.coord.server.session.CreatedNode;
import io.coord.server.session.NodeData;
import io.coord.server.session.Op;
import io.coord.server.session.OpResult;
import io.coord.server.session.SessionException;
import io.coord.server.session.SessionException.Code;
import io.coord.server.session.SessionState;
import io.coord.server.session.Stat;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** One view of a client: a namespace and a timeout over the shared {@link SessionSupervisor}. */
final class ManagedClient implements CoordClient {
    private final SessionSupervisor supervisor;
    private final RequestRunner runner;
    private final CallbackExecutorFactory executorFactory;
    private final Namespace namespace;
    private final Duration timeout;

    ManagedClient(
            SessionSupervisor supervisor,
            CallbackExecutorFactory executorFactory,
            Namespace namespace,
            Duration timeout) {
        this.supervisor = supervisor;
        this.executorFactory = executorFactory;
        this.namespace = namespace;
        this.timeout = timeout;
        runner = new RequestRunner(supervisor);
    }

    @Override
    public CoordClient withNamespace(String path) {
        return new ManagedClient(supervisor, executorFactory, namespace.resolveNamespace(path), timeout);
    }

    @Override
    public CoordClient withTimeout(Duration newTimeout) {
        if (!newTimeout.isPositive()) {
            throw new IllegalArgumentException("timeout (" + newTimeout + ") must be positive");
        }
        return new ManagedClient(supervisor, executorFactory, namespace, newTimeout);
    }

    @Override
    public SessionState state() {
        return supervisor.getState();
    }

    @Override
    public void authenticate(String scheme, byte[] credentials) throws InterruptedException {
        byte[] copy = credentials.clone();
        Deadline deadline = startDeadline();
        CoordSession authenticatedSession;
        do {
            authenticatedSession = runner.write(
                    deadline, session -> session.authenticate(scheme, copy).thenApply(_ -> session));
        } while (!supervisor.addCredentials(authenticatedSession, scheme, copy));
    }

    @Override
    public CreatedNode create(Op.Create create) throws InterruptedException {
        CreatedNode node =
                runner.createWithAncestors(startDeadline(), namespace.toAbsolute(create), CreateMode.PERSISTENT);
        return new CreatedNode(namespace.toRelative(node.path()), node.stat());
    }

    @Override
    public Stat put(String path, byte[] data) throws InterruptedException {
        Op.Create create = new Op.Create(namespace.toAbsolute(path), data, CreateMode.PERSISTENT);
        Deadline deadline = startDeadline();
        while (true) {
            try {
                return runner.write(
                        deadline, session -> session.setData(create.path(), data, CoordSession.ANY_VERSION));
            } catch (SessionException e) {
                if (e.code() != Code.NO_NODE) {
                    throw e;
                }
            }
            Optional<CreatedNode> created = runner.createIfAbsent(deadline, create, CreateMode.PERSISTENT);
            if (created.isPresent()) {
                return created.get().stat();
            }
        }
    }

    @Override
    public Stat setData(String path, byte[] data, int version) throws InterruptedException {
        String absolutePath = namespace.toAbsolute(path);
        return runner.write(startDeadline(), session -> session.setData(absolutePath, data, version));
    }

    @Override
    public boolean delete(String path) throws InterruptedException {
        String absolutePath = namespace.toAbsolute(path);
        return runner.tryWrite(
                startDeadline(), session -> session.delete(absolutePath, CoordSession.ANY_VERSION), Code.NO_NODE);
    }

    @Override
    public long deleteSubtree(String path) throws InterruptedException {
        String absolutePath = namespace.toAbsolute(path);
        Queue<Future<Long>> deletions = new ArrayDeque<>();
        try {
            return runner.write(startDeadline(), session -> {
                CompletableFuture<Long> deletion = session.deleteSubtree(absolutePath);
                deletions.add(deletion);
                return deletion;
            });
        } finally {
            // After a timeout or an interrupt, the deletion would otherwise continue in the background.
            deletions.forEach(deletion -> deletion.cancel(false));
        }
    }

    @Override
    public List<OpResult> multi(List<? extends Op> ops) throws InterruptedException {
        List<Op> absoluteOps = ops.stream().<Op>map(namespace::toAbsolute).toList();
        return runner.write(startDeadline(), session -> session.multi(absoluteOps)).stream()
                .map(result -> new OpResult(namespace.toRelative(result.path()), result.stat()))
                .toList();
    }

    @Override
    public Optional<NodeData> getData(String path) throws InterruptedException {
        String absolutePath = namespace.toAbsolute(path);
        return runner.read(startDeadline(), session -> session.getData(absolutePath));
    }

    @Override
    public List<String> getChildren(String path) throws InterruptedException {
        String absolutePath = namespace.toAbsolute(path);
        return runner.read(startDeadline(), session -> session.getChildren(absolutePath)).orElse(List.of()).stream()
                .sorted()
                .toList();
    }

    @Override
    public void sync() throws InterruptedException {
        runner.read(startDeadline(), CoordSession::sync);
    }

    @Override
    public SubtreeCache openCache(String path) throws InterruptedException {
        MirroredCache cache = new MirroredCache(supervisor, executorFactory, namespace, namespace.toAbsolute(path));
        cache.awaitLoadOrClose(startDeadline());
        return cache;
    }

    @Override
    public Registration register(String path, byte[] data) throws InterruptedException {
        return new RegisteredNode(supervisor, namespace.toAbsolute(path), data.clone()).register(startDeadline());
    }

    @Override
    public SharedCounter counter(String path) {
        String absolutePath = toQueuePath(path);
        return new VersionedCounter(
                runner, new QueuedLock(supervisor, absolutePath, LockKind.EXCLUSIVE), absolutePath, timeout);
    }

    @Override
    public SharedLock lock(String path) {
        return new QueuedLock(supervisor, toQueuePath(path), LockKind.EXCLUSIVE);
    }

    @Override
    public SharedLock readLock(String path) {
        return new QueuedLock(supervisor, toQueuePath(path), LockKind.READ);
    }

    @Override
    public SharedLock writeLock(String path) {
        return new QueuedLock(supervisor, toQueuePath(path), LockKind.WRITE);
    }

    @Override
    public SharedLock semaphore(String path, int permits) {
        return new QueuedLock(supervisor, toQueuePath(path), LockKind.ofSemaphore(permits));
    }

    @Override
    public Election election(String path) {
        return new ManagedElection(supervisor, executorFactory, toQueuePath(path), timeout);
    }

    @Override
    public void close() {
        supervisor.close();
    }

    private String toQueuePath(String path) {
        return LockQueue.validatePath(namespace.toAbsolute(path));
    }

    private Deadline startDeadline() {
        return Deadline.after(timeout);
    }
}
