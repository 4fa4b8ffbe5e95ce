package io.coord.server.internal.inprocess;

import static java.util.Objects.requireNonNull;

import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.tree.NodePath;
import io.coord.server.Registration;
import io.coord.server.internal.executor.CallbackExecutorFactory;
import io.coord.server.internal.executor.Interrupts;
import io.coord.server.internal.executor.SerialExecutor;
import io.coord.server.internal.recipe.InternalSession;
import io.coord.server.internal.recipe.SubtreeMirror;
import io.coord.server.internal.security.AuthResult;
import io.coord.server.internal.security.Authenticator;
import io.coord.server.internal.security.ClientEndpoint;
import io.coord.server.session.Acl;
import io.coord.server.session.ChildPage;
import io.coord.server.session.CreatedNode;
import io.coord.server.session.NodeAcl;
import io.coord.server.session.NodeData;
import io.coord.server.session.Op;
import io.coord.server.session.OpResult;
import io.coord.server.session.SessionException;
import io.coord.server.session.SessionException.Code;
import io.coord.server.session.SessionState;
import io.coord.server.session.Stat;
import io.coord.server.session.WatchEvent;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The application's side of an in-process session. It validates and queues requests on the calling thread. */
final class InProcessSession implements InternalSession {
    static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

    private final SessionConnectionManager connectionManager;
    private final SerialExecutor callbackExecutor;
    private final Authenticator authenticator;
    private final int maxRequestBytes;
    private final CallbackExecutorFactory executorFactory;
    private final boolean forRecipes;

    InProcessSession(
            SessionConnectionManager connectionManager,
            CallbackExecutorFactory executorFactory,
            Authenticator authenticator,
            int maxRequestBytes,
            boolean forRecipes) {
        this.connectionManager = connectionManager;
        this.executorFactory = executorFactory;
        this.authenticator = authenticator;
        this.maxRequestBytes = maxRequestBytes;
        this.forRecipes = forRecipes;
        callbackExecutor = connectionManager.getCallbackDispatcher().getExecutor(forRecipes);
    }

    @Override
    public InternalSession getRecipeView() {
        return new InProcessSession(connectionManager, executorFactory, authenticator, maxRequestBytes, true);
    }

    @Override
    public int getFeatureLevel() {
        return connectionManager.getFeatureLevel();
    }

    @Override
    public CallbackExecutorFactory getExecutorFactory() {
        return executorFactory;
    }

    @Override
    public Registration addMirror(String path, SubtreeMirror mirror) {
        return connectionManager.addMirror(RequestConverter.parsePath(path), mirror);
    }

    // The application obtains the session only after its id and timeout are final.
    @Override
    public long id() {
        return connectionManager.getResumeState().getSessionId();
    }

    @Override
    public Duration timeout() {
        return Duration.ofMillis(connectionManager.getResumeState().getTimeoutMillis());
    }

    @Override
    public SessionState state() {
        return connectionManager.getStateTracker().getState();
    }

    @Override
    public Registration onStateChange(Consumer<SessionState> listener) {
        return connectionManager.getStateTracker().addListener(listener);
    }

    @Override
    public CompletableFuture<Void> authenticate(String scheme, byte[] credentials) {
        CompletableFuture<AuthResult> authResult = new CompletableFuture<>();
        authenticator.authenticate(scheme, credentials, ClientEndpoint.IN_PROCESS, authResult::complete);
        return authResult.join() instanceof AuthResult.Accepted accepted
                ? submitWrite("", new WriteRequest.Authenticate(accepted.identities()), ResultConverter::toVoid)
                : newFailedFuture(new SessionException(Code.AUTH_FAILED, ""));
    }

    @Override
    public CompletableFuture<CreatedNode> create(Op.Create create) {
        return submitWrite(create.path(), RequestConverter.toWriteRequest(create), ResultConverter::toCreatedNode);
    }

    @Override
    public CompletableFuture<Stat> setData(String path, byte[] data, int version) {
        return submitWrite(
                path, RequestConverter.toWriteRequest(new Op.SetData(path, data, version)), ResultConverter::toStat);
    }

    @Override
    public CompletableFuture<Stat> setAcl(String path, List<Acl> acl, int version) {
        return submitWrite(
                path,
                new WriteRequest.SetAcl(RequestConverter.parsePath(path), RequestConverter.toAclEntries(acl), version),
                ResultConverter::toStat);
    }

    @Override
    public CompletableFuture<Void> delete(String path, int version) {
        CompletableFuture<Void> deletion = submitWrite(
                path, RequestConverter.toWriteRequest(new Op.Delete(path, version)), ResultConverter::toVoid);
        if (forRecipes) {
            connectionManager.getCallbackDispatcher().ignoreBacklogUntil(deletion);
        }
        return deletion;
    }

    @Override
    public CompletableFuture<Long> deleteSubtree(String path) {
        return new RecursiveDelete(this, new SessionFuture<>(callbackExecutor)).start(path);
    }

    @Override
    public CompletableFuture<List<OpResult>> multi(List<? extends Op> ops) {
        List<Op> submittedOps = List.copyOf(ops);
        for (int step = 0; step < submittedOps.size(); step++) {
            if (submittedOps.get(step) instanceof Op.Fence fence
                    && !fence.held().getAsBoolean()) {
                return newFailedFuture(new SessionException(Code.HOLD_LOST, fence.path(), step));
            }
        }
        WriteRequest multi = new WriteRequest.Multi(
                submittedOps.stream().map(RequestConverter::toWriteRequest).toList());
        return submitWrite("", multi, (result, request) -> ResultConverter.toOpResults(submittedOps, result, request));
    }

    @Override
    public CompletableFuture<Void> sync() {
        return submitRequest(new SessionRequest.Sync(), "", 0, ResultConverter::toVoid);
    }

    @Override
    public CompletableFuture<Optional<Stat>> exists(String path) {
        return submitRead(
                path, nodePath -> new ReadRequest.Exists(nodePath, false), null, ResultConverter::toOptionalStat);
    }

    @Override
    public CompletableFuture<Optional<Stat>> exists(String path, Consumer<WatchEvent> watcher) {
        return submitRead(
                path,
                nodePath -> new ReadRequest.Exists(nodePath, true),
                requireNonNull(watcher),
                ResultConverter::toOptionalStat);
    }

    @Override
    public CompletableFuture<NodeData> getData(String path) {
        return submitRead(
                path, nodePath -> new ReadRequest.GetData(nodePath, false), null, ResultConverter::toNodeData);
    }

    @Override
    public CompletableFuture<NodeData> getData(String path, Consumer<WatchEvent> watcher) {
        return submitRead(
                path,
                nodePath -> new ReadRequest.GetData(nodePath, true),
                requireNonNull(watcher),
                ResultConverter::toNodeData);
    }

    @Override
    public CompletableFuture<List<String>> getChildren(String path) {
        return submitRead(
                path, nodePath -> new ReadRequest.GetChildren(nodePath, false), null, ResultConverter::toChildNames);
    }

    @Override
    public CompletableFuture<List<String>> getChildren(String path, Consumer<WatchEvent> watcher) {
        return submitRead(
                path,
                nodePath -> new ReadRequest.GetChildren(nodePath, true),
                requireNonNull(watcher),
                ResultConverter::toChildNames);
    }

    @Override
    public CompletableFuture<ChildPage> pageChildren(String path, int pageSize) {
        if (pageSize < 1) {
            throw new IllegalArgumentException("pageSize (" + pageSize + ") must be at least 1");
        }
        return submitRead(
                path,
                nodePath -> new ReadRequest.ChildrenPage(nodePath, ReadRequest.ChildrenPage.START_CURSOR, pageSize),
                null,
                newPageMapper(pageSize));
    }

    @Override
    public CompletableFuture<NodeAcl> getAcl(String path) {
        return submitRead(path, ReadRequest.GetAcl::new, null, ResultConverter::toNodeAcl);
    }

    @Override
    public CompletableFuture<Void> watch(String path, Consumer<WatchEvent> watcher) {
        return submitRead(
                path,
                nodePath -> new ReadRequest.AddWatch(nodePath, false),
                requireNonNull(watcher),
                ResultConverter::toVoid);
    }

    @Override
    public CompletableFuture<Void> watchSubtree(String path, Consumer<WatchEvent> watcher) {
        return submitRead(
                path,
                nodePath -> new ReadRequest.AddWatch(nodePath, true),
                requireNonNull(watcher),
                ResultConverter::toVoid);
    }

    @Override
    public CompletableFuture<Void> unwatch(String path, Consumer<WatchEvent> watcher) {
        return submitRequest(
                new SessionRequest.Unwatch(markWatcher(requireNonNull(watcher))),
                path,
                RequestConverter.estimateSizeBytes(RequestConverter.parsePath(path)),
                ResultConverter::toVoid);
    }

    @Override
    public void close() {
        beginClose();
        awaitClosed(System.nanoTime() + CLOSE_TIMEOUT.toNanos());
    }

    @Override
    public String toString() {
        return "session 0x" + Long.toHexString(id());
    }

    void beginClose() {
        SessionRequest closeRequest = new SessionRequest.Write(new WriteRequest.CloseSession());
        connectionManager.beginClose(
                new PendingRequest<>(closeRequest, "", 0, (result, _) -> result, new CompletableFuture<>(), false));
    }

    void awaitClosed(long deadlineNanos) {
        if (!Interrupts.awaitUninterruptibly(
                connectionManager.getTerminationFuture(), Duration.ofNanos(deadlineNanos - System.nanoTime()))) {
            connectionManager.closeLocally();
        }
    }

    private Consumer<WatchEvent> markWatcher(Consumer<WatchEvent> watcher) {
        return forRecipes ? new ClientWatchManager.RecipeWatcher(watcher) : watcher;
    }

    private PendingRequest.ResultMapper<ChildPage> newPageMapper(int pageSize) {
        return (result, request) -> new InProcessChildPage(
                ResultConverter.castOrThrow(RequestResult.PageResult.class, result, request), request, pageSize);
    }

    private <T extends @Nullable Object> CompletableFuture<T> submitRead(
            String path,
            Function<NodePath, ReadRequest> requestFactory,
            @Nullable Consumer<WatchEvent> watcher,
            PendingRequest.ResultMapper<T> resultMapper) {
        NodePath nodePath = RequestConverter.parsePath(path);
        return submitRequest(
                new SessionRequest.Read(requestFactory.apply(nodePath), watcher == null ? null : markWatcher(watcher)),
                path,
                RequestConverter.estimateSizeBytes(nodePath),
                resultMapper);
    }

    private <T extends @Nullable Object> CompletableFuture<T> submitWrite(
            String path, WriteRequest operation, PendingRequest.ResultMapper<T> resultMapper) {
        return submitRequest(
                new SessionRequest.Write(operation), path, RequestConverter.estimateSizeBytes(operation), resultMapper);
    }

    private <T extends @Nullable Object> CompletableFuture<T> submitRequest(
            SessionRequest sessionRequest, String path, long sizeBytes, PendingRequest.ResultMapper<T> resultMapper) {
        if (sizeBytes > maxRequestBytes) {
            return newFailedFuture(new SessionException(
                    Code.TOO_LARGE,
                    path,
                    -1,
                    "the request has " + sizeBytes + " bytes, and jute.maxbuffer is " + maxRequestBytes));
        }
        CompletableFuture<T> future = new SessionFuture<>(callbackExecutor);
        Code rejectionCode = connectionManager
                .getRequestQueue()
                .offer(new PendingRequest<>(sessionRequest, path, (int) sizeBytes, resultMapper, future, forRecipes));
        return rejectionCode == null ? future : newFailedFuture(new SessionException(rejectionCode, path));
    }

    private <T extends @Nullable Object> CompletableFuture<T> newFailedFuture(SessionException failure) {
        CompletableFuture<T> future = new SessionFuture<>(callbackExecutor);
        future.completeExceptionally(failure);
        return future;
    }

    private final class InProcessChildPage implements ChildPage {
        private final List<String> names;
        private final long cursor;
        private final String path;
        private final long connectionId;
        private final int pageSize;

        InProcessChildPage(RequestResult.PageResult page, PendingRequest<?> request, int pageSize) {
            names = Collections.unmodifiableList(page.names().toList());
            cursor = page.cursor();
            path = request.getPath();
            connectionId = request.getConnectionId();
            this.pageSize = pageSize;
        }

        @Override
        public List<String> names() {
            return names;
        }

        @Override
        public boolean hasNext() {
            return cursor != RequestResult.PageResult.END_CURSOR;
        }

        @Override
        public CompletableFuture<ChildPage> next() {
            if (!hasNext()) {
                throw new NoSuchElementException("this is the last page");
            }
            NodePath nodePath = NodePath.of(path);
            SessionRequest sessionRequest =
                    new SessionRequest.NextPage(new ReadRequest.ChildrenPage(nodePath, cursor, pageSize), connectionId);
            return submitRequest(
                    sessionRequest, path, RequestConverter.estimateSizeBytes(nodePath), newPageMapper(pageSize));
        }
    }
}
