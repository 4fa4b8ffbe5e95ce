package io.coord.server.internal.managed;

import static java.util.Objects.requireNonNull;

import io.coord.server.Registration;
import io.coord.server.client.NodeChange;
import io.coord.server.client.SubtreeCache;
import io.coord.server.client.SubtreeView;
import io.coord.server.internal.executor.CallbackExecutorFactory;
import io.coord.server.internal.executor.SerialExecutor;
import io.coord.server.internal.managed.PersistentView.Difference;
import io.coord.server.internal.recipe.InternalSession;
import io.coord.server.internal.recipe.SubtreeMirror;
import io.coord.server.session.SessionException;
import io.coord.server.session.SessionState;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A cache that the member feeds in each session of a client. It keeps its last view while the next one is loaded. */
final class MirroredCache implements SubtreeCache {
    private final CallbackExecutorFactory executorFactory;
    private final Namespace namespace;
    private final String root;
    private final Set<CacheSubscription> subscriptions = new HashSet<>();
    private final CompletableFuture<Void> firstLoad = new CompletableFuture<>();
    private final Registration task;
    private volatile PersistentView view = PersistentView.EMPTY;
    private @Nullable SessionMirror currentMirror;

    /** Starts loading the subtree at the absolute path {@code root}. */
    MirroredCache(
            SessionSupervisor supervisor, CallbackExecutorFactory executorFactory, Namespace namespace, String root) {
        this.executorFactory = executorFactory;
        this.namespace = namespace;
        this.root = root;
        task = supervisor.startTask("its cache of " + root, this::mirrorUntilSessionEnds);
    }

    void awaitLoadOrClose(Deadline deadline) throws InterruptedException {
        try {
            deadline.awaitResult(firstLoad);
        } catch (InterruptedException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** Registers a listener of whole views. It must not throw. */
    synchronized Registration subscribe(BiConsumer<SubtreeView, List<Difference>> listener) {
        CacheSubscription subscription = new CacheSubscription(executorFactory.newExecutor(), listener);
        subscriptions.add(subscription);
        if (firstLoad.isDone()) {
            subscription.publish(view, null);
        }
        return () -> unsubscribe(subscription);
    }

    @Override
    public SubtreeView view() {
        return view;
    }

    @Override
    public Registration onChange(Consumer<NodeChange> listener) {
        requireNonNull(listener);
        return subscribe((changedView, differences) -> differences.forEach(difference -> SerialExecutor.invokeCallback(
                listener,
                new NodeChange(
                        difference.path(),
                        PersistentView.copyNode(difference.before()),
                        PersistentView.copyNode(difference.after()),
                        changedView))));
    }

    @Override
    public void close() {
        task.close();
    }

    private void mirrorUntilSessionEnds(InternalSession session) throws InterruptedException {
        SessionMirror mirror = new SessionMirror();
        setCurrentMirror(mirror);
        try (Registration _ = session.addMirror(root, mirror);
                Registration _ = session.onStateChange(mirror::onSessionState)) {
            Deadline.never().awaitResult(mirror.ended);
        } finally {
            setCurrentMirror(null);
        }
    }

    private synchronized void setCurrentMirror(@Nullable SessionMirror mirror) {
        currentMirror = mirror;
    }

    private synchronized void unsubscribe(CacheSubscription subscription) {
        subscriptions.remove(subscription);
    }

    /** Ignores a view from the callback thread of an earlier session. */
    private synchronized void publishView(
            SessionMirror source, PersistentView newView, @Nullable List<Difference> differences) {
        if (source.equals(currentMirror)) {
            view = newView;
            firstLoad.complete(null);
            subscriptions.forEach(subscription -> subscription.publish(newView, differences));
        }
    }

    private final class SessionMirror implements SubtreeMirror {
        final CompletableFuture<Void> ended = new CompletableFuture<>();
        private PersistentView mirroredView = PersistentView.EMPTY;
        private boolean published;

        @Override
        public void onLoadStarted() {
            mirroredView = PersistentView.EMPTY;
            published = false;
        }

        @Override
        public void onUpdates(long zxid, List<Update> updates, boolean complete) {
            List<Difference> differences = new ArrayList<>();
            mirroredView = mirroredView.applyUpdates(zxid, updates, namespace, differences::add);
            if (complete) {
                publishView(this, mirroredView, published ? differences : null);
                published = true;
            }
        }

        @Override
        public void onFailure(SessionException failure) {
            firstLoad.completeExceptionally(failure);
            ended.completeExceptionally(failure);
        }

        void onSessionState(SessionState state) {
            if (state.isFinal()) {
                ended.complete(null);
            }
        }
    }
}
