package io.coord.server.internal.executor;

import static java.util.Objects.requireNonNull;

import io.coord.server.Registration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Notifies listeners of a changing value. Each has its own executor, so that none can delay another. */
public final class ListenerRegistry<T> {
    private final CallbackExecutorFactory executorFactory;
    private final Map<SerialExecutor, Consumer<T>> listenersByExecutor = new HashMap<>();
    private @Nullable T latestValue;

    public ListenerRegistry(CallbackExecutorFactory executorFactory) {
        this.executorFactory = executorFactory;
    }

    /** Adds {@code listener}, which first receives the latest value if there is one. */
    public synchronized Registration addListener(Consumer<T> listener) {
        SerialExecutor executor = executorFactory.newExecutor();
        listenersByExecutor.put(executor, requireNonNull(listener));
        if (latestValue != null) {
            notifyListener(executor, listener, latestValue);
        }
        return () -> removeListener(executor);
    }

    public synchronized void publish(T value) {
        latestValue = value;
        listenersByExecutor.forEach((executor, listener) -> notifyListener(executor, listener, value));
    }

    private synchronized void removeListener(SerialExecutor executor) {
        listenersByExecutor.remove(executor);
    }

    private void notifyListener(SerialExecutor executor, Consumer<T> listener, T value) {
        executor.execute(() -> listener.accept(value));
    }
}
