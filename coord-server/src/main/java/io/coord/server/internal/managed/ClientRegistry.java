package io.coord.server.internal.managed;

import io.coord.server.client.CoordClient;
import io.coord.server.internal.executor.CallbackExecutorFactory;
import io.coord.server.internal.inprocess.InProcessSessionManager;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Opens the clients of one server, and closes them before the server's sessions close. */
public final class ClientRegistry {
    private final InProcessSessionManager sessionManager;
    private final CallbackExecutorFactory executorFactory;
    private final Set<SessionSupervisor> supervisors = ConcurrentHashMap.newKeySet();

    public ClientRegistry(InProcessSessionManager sessionManager, CallbackExecutorFactory executorFactory) {
        this.sessionManager = sessionManager;
        this.executorFactory = executorFactory;
    }

    /** Returns a client whose session opens in the background. */
    public CoordClient openClient(Duration sessionTimeout) {
        if (!sessionTimeout.isPositive()) {
            throw new IllegalArgumentException("sessionTimeout (" + sessionTimeout + ") must be positive");
        }
        SessionSupervisor supervisor =
                new SessionSupervisor(() -> sessionManager.openSession(sessionTimeout), supervisors::remove);
        supervisors.add(supervisor);
        supervisor.start();
        return new ManagedClient(supervisor, executorFactory, Namespace.ROOT, sessionTimeout);
    }

    /** Closes the clients concurrently, because each may wait for its tasks and its session. */
    public void closeAll() {
        CompletableFuture.allOf(supervisors.stream()
                        .map(supervisor -> CompletableFuture.runAsync(supervisor::close, Thread::startVirtualThread))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }
}
