package io.coord.server.internal.simulation;

import static io.coord.zab.internal.simulation.Scheduler.millisToMicros;

import io.coord.zab.internal.simulation.Scheduler;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Generates the clients' load: bursts of pipelined requests on a few shared paths, so that they conflict. */
final class ClientWorkload {
    private static final List<String> PARENT_PATHS = List.of("/a", "/b");
    private static final List<String> PATHS = List.of("/a", "/b", "/a/x", "/a/y", "/b/x", "/a/x/z");
    private static final List<SimulatedRequest.Mode> MODES = List.of(SimulatedRequest.Mode.values());
    private static final String LARGE_PATH = "/large";
    private static final int LARGE_BYTES = 12_000;
    private static final int BULK_BYTES = 1_500;

    /**
     * Exceeds the number of reads that may be queued behind a write and, for the large node, the output backlog
     * threshold.
     */
    private static final int FLOOD_READ_COUNT = 80;

    private static final int MAX_PENDING_REQUESTS = 12;

    private final SimulatedCluster cluster;
    private final Scheduler scheduler;
    private final boolean hasLargeNode;

    /**
     * Clients that write only when probed, because a blocked write would delay the reads behind it and leave them
     * untested.
     */
    private final Set<SimulatedClient> readOnlyClients = new HashSet<>();

    private final Set<SimulatedClient> idleClients = new HashSet<>();
    private int lastDataId;
    private boolean paused;

    ClientWorkload(SimulatedCluster cluster) {
        this.cluster = cluster;
        scheduler = cluster.scheduler;
        hasLargeNode = scheduler.randomBoolean(0.1);
    }

    void startClient(SimulatedClient client) {
        if (client != cluster.clients.getFirst() && scheduler.randomBoolean(0.35)) {
            readOnlyClients.add(client);
        }
        runClientLoop(client);
    }

    /** Sends bursts indefinitely, with pauses that are sometimes long enough for a ping. */
    private void runClientLoop(SimulatedClient client) {
        sendBurst(client);
        long maxPauseMillis =
                scheduler.randomBoolean(0.3) ? 3 : scheduler.randomBoolean(0.7) ? 400 : client.timeoutMillis / 2;
        scheduler.schedule(scheduler.randomBetween(0, millisToMicros(maxPauseMillis)), () -> runClientLoop(client));
    }

    void sendBurst(SimulatedClient client) {
        if (!paused && !idleClients.contains(client) && hasAtMostPending(client, MAX_PENDING_REQUESTS)) {
            List<SimulatedRequest> requests = new ArrayList<>();
            for (long remaining = scheduler.randomBetween(1, 4); remaining > 0; remaining--) {
                if (scheduler.randomBoolean(0.12)) {
                    requests.add(new SimulatedRequest.Sync());
                    requests.add(nextRead());
                } else {
                    requests.add(
                            !readOnlyClients.contains(client) && scheduler.randomBoolean(0.7)
                                    ? nextWrite()
                                    : nextRead());
                }
            }
            client.sendRequests(requests);
        }
    }

    /** Pauses or resumes the bursts. While they are paused, clients only ping. */
    void setPaused(boolean paused) {
        this.paused = paused;
    }

    /** Sends one write, unless {@code client} has pending requests. */
    void sendProbeWrite(SimulatedClient client) {
        if (hasAtMostPending(client, 0)) {
            client.sendRequests(List.of(nextWrite()));
        }
    }

    /** Sends three writes, each of which fills most of a small log segment. */
    void sendBulkWrites(SimulatedClient client) {
        if (hasAtMostPending(client, MAX_PENDING_REQUESTS)) {
            for (int i = 0; i < 3; i++) {
                client.sendRequests(List.of(new SimulatedRequest.SetData(
                        scheduler.randomElement(PARENT_PATHS), nextData(BULK_BYTES), SimulatedRequest.ANY_VERSION)));
            }
        }
    }

    /** Makes {@code client} watch the parent paths recursively, and then only ping until the returned action is run. */
    Runnable watchAllAndIdle(SimulatedClient client) {
        PARENT_PATHS.forEach(path -> client.sendRequests(List.of(new SimulatedRequest.AddWatch(path, true))));
        idleClients.add(client);
        return () -> idleClients.remove(client);
    }

    void sendSyncAndRead(SimulatedClient client) {
        client.sendRequests(List.of(new SimulatedRequest.Sync(), nextRead()));
    }

    /** Sends {@link #FLOOD_READ_COUNT} reads between two writes. */
    void sendReadFlood(SimulatedClient client) {
        if (hasAtMostPending(client, MAX_PENDING_REQUESTS)) {
            List<SimulatedRequest> requests = new ArrayList<>();
            requests.add(
                    hasLargeNode
                            ? new SimulatedRequest.Create(
                                    LARGE_PATH, ByteBuffer.allocate(LARGE_BYTES), SimulatedRequest.Mode.EPHEMERAL)
                            : nextWrite());
            for (int i = 0; i < FLOOD_READ_COUNT; i++) {
                requests.add(hasLargeNode ? new SimulatedRequest.GetData(LARGE_PATH, false) : nextRead());
            }
            requests.add(nextWrite());
            client.sendRequests(requests);
        }
    }

    private static boolean hasAtMostPending(SimulatedClient client, int maxPendingCount) {
        return client.getConnection()
                .filter(connection -> connection.checker.getPendingRequestCount() <= maxPendingCount)
                .isPresent();
    }

    private SimulatedRequest nextRead() {
        String path = scheduler.randomElement(PATHS);
        boolean watch = scheduler.randomBoolean(0.5);
        if (scheduler.randomBoolean(0.03)) {
            return new SimulatedRequest.AddWatch(path, scheduler.randomBoolean(0.5));
        }
        return switch ((int) scheduler.randomBetween(0, 2)) {
            case 0 -> new SimulatedRequest.GetData(path, watch);
            case 1 -> new SimulatedRequest.Exists(path, watch);
            default -> new SimulatedRequest.GetChildren(path, watch);
        };
    }

    private SimulatedRequest.Write nextWrite() {
        if (!scheduler.randomBoolean(0.15)) {
            return nextSingleWrite();
        }
        List<SimulatedRequest.Write> operations = new ArrayList<>();
        for (long remaining = scheduler.randomBetween(1, 3); remaining > 0; remaining--) {
            operations.add(
                    scheduler.randomBoolean(0.2)
                            ? new SimulatedRequest.CheckVersion(scheduler.randomElement(PATHS), nextVersion())
                            : nextSingleWrite());
        }
        return new SimulatedRequest.Multi(operations);
    }

    private SimulatedRequest.Write nextSingleWrite() {
        String path = scheduler.randomElement(PATHS);
        // Consult the model, so that most writes succeed.
        String parentPath = path.substring(0, 2);
        if (!nodeExists(parentPath) && scheduler.randomBoolean(0.7)) {
            path = parentPath;
        }
        if (scheduler.randomBoolean(nodeExists(path) ? 0.1 : 0.85)) {
            return new SimulatedRequest.Create(path, nextData(), nextCreateMode(path));
        }
        return scheduler.randomBoolean(0.3)
                ? new SimulatedRequest.Delete(path, nextVersion())
                : new SimulatedRequest.SetData(path, nextData(), nextVersion());
    }

    private boolean nodeExists(String path) {
        return cluster.model.tree.getNodeAt(path, cluster.model.getLastAppliedZxid()) != null;
    }

    private SimulatedRequest.Mode nextCreateMode(String path) {
        if (PARENT_PATHS.contains(path)) {
            return scheduler.randomBoolean(0.7) ? SimulatedRequest.Mode.PERSISTENT : SimulatedRequest.Mode.CONTAINER;
        }
        return scheduler.randomBoolean(0.3) ? SimulatedRequest.Mode.PERSISTENT : scheduler.randomElement(MODES);
    }

    private int nextVersion() {
        return scheduler.randomBoolean(0.75) ? SimulatedRequest.ANY_VERSION : (int) scheduler.randomBetween(0, 2);
    }

    private ByteBuffer nextData() {
        return nextData(scheduler.randomBoolean(0.05) ? 300 : Integer.BYTES);
    }

    /** Returns {@code sizeBytes} of data that no other write has used. */
    private ByteBuffer nextData(int sizeBytes) {
        return ByteBuffer.allocate(sizeBytes).putInt(0, ++lastDataId);
    }
}
