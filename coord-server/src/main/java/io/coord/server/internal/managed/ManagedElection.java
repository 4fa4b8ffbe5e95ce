package io.coord.server.internal.managed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coord.server.Registration;
import io.coord.server.client.Election;
import io.coord.server.internal.executor.CallbackExecutorFactory;
import io.coord.server.internal.executor.SerialExecutor;
import io.coord.server.internal.recipe.LockQueue;
import io.coord.server.recipe.Hold;
import io.coord.server.recipe.LeaderElection;
import io.coord.server.session.NodeData;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Joins a {@link LeaderElection} in each session of a client, and observes its queue through a cache. */
record ManagedElection(
        SessionSupervisor supervisor, CallbackExecutorFactory executorFactory, String path, Duration timeout)
        implements Election {
    /** Keeps a task that returns at once from filling the log with terms. */
    private static final Duration REJOIN_DELAY = Duration.ofMillis(100);

    @Override
    public Optional<String> leader() throws InterruptedException {
        return new RequestRunner(supervisor)
                .read(Deadline.after(timeout), session -> LockQueue.readFirstEntry(session, path))
                .flatMap(name -> name);
    }

    @Override
    public Registration onLeaderChange(Consumer<Optional<String>> listener) {
        requireNonNull(listener);
        MirroredCache cache = new MirroredCache(supervisor, executorFactory, Namespace.ROOT, path);
        AtomicReference<@Nullable Optional<String>> lastName = new AtomicReference<>();
        cache.subscribe((view, _) -> {
            Map<String, NodeData> entries = view.getChildren(path);
            Optional<String> name = new LockQueue(List.copyOf(entries.keySet()))
                    .findFirstName()
                    .map(entries::get)
                    .map(node -> new String(node.data(), UTF_8));
            if (!name.equals(lastName.getAndSet(name))) {
                SerialExecutor.invokeCallback(listener, name);
            }
        });
        return cache::close;
    }

    @Override
    public Registration runWhileLeader(String name, LeaderTask task) {
        requireNonNull(name);
        LeaderElection.Listener listener = new TaskRunner(requireNonNull(task));
        return supervisor.startTask("its candidacy at " + path, session -> {
            LeaderElection election = LeaderElection.join(session, path, name, listener);
            try {
                Deadline.never().awaitResult(election.termination());
            } finally {
                election.close();
                election.termination().exceptionally(_ -> null).join();
            }
        });
    }

    private record TaskRunner(LeaderTask task) implements LeaderElection.Listener {
        @Override
        public void elected(Hold term) {
            try {
                task.run(term);
                if (term.isHeld()) {
                    term.close();
                    Thread.sleep(REJOIN_DELAY);
                }
            } catch (Exception e) {
                // Once the term has ended, the exception is the task's response to its interrupt.
                if (term.isHeld()) {
                    throw new CompletionException(e);
                }
            }
        }

        @Override
        public void deposed() {}
    }
}
