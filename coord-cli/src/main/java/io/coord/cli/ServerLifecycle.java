package io.coord.cli;

import io.coord.server.CoordException;
import io.coord.server.CoordServer;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.runtime.ServerHooks;
import io.coord.server.internal.runtime.ServerRuntime;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;

/** Owns the servers of this process and closes them when it exits, whether on a signal or on a failure. */
final class ServerLifecycle {
    private final List<CoordServer> servers = new CopyOnWriteArrayList<>();
    private volatile boolean stopping;

    private ServerLifecycle() {}

    static ServerLifecycle createWithShutdownHook() {
        ServerLifecycle lifecycle = new ServerLifecycle();
        Runtime.getRuntime().addShutdownHook(new Thread(lifecycle::stopServers, "coord-shutdown"));
        return lifecycle;
    }

    /**
     * Starts a server. The shutdown hook does not wait for a start in progress, because exiting then is as safe as a
     * crash.
     */
    CoordServer startServer(ServerConfig config) {
        CoordServer server = ServerRuntime.start(config, ServerHooks.DEFAULT);
        servers.add(server);
        return server;
    }

    /** Waits until all servers are ready and returns true, or returns false if a signal arrives first. */
    boolean awaitReady(Duration timeout) {
        try {
            servers.forEach(server -> server.awaitReady(timeout));
        } catch (CoordException e) {
            if (!stopping) {
                throw e;
            }
        }
        return !stopping;
    }

    /** Blocks until a signal stops the servers. Throws the cause if any server fails. */
    void awaitTermination() {
        try {
            CompletableFuture.anyOf(
                            servers.stream().map(CoordServer::termination).toArray(CompletableFuture<?>[]::new))
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof CoordException cause
                    ? cause
                    : new CoordException("the server terminated with " + e.getCause(), e);
        }
    }

    private void stopServers() {
        stopping = true;
        if (servers.size() > 1) {
            // Otherwise each member would log warnings about its peers' shutdown.
            LogbackProvider.logErrorsOnly();
        }
        servers.forEach(CoordServer::close);
    }
}
