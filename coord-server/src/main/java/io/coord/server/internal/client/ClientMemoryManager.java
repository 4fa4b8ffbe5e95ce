package io.coord.server.internal.client;

import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * Bounds the memory of a server's client connections. When output fills half of the limit, large replies wait and writes slow
 * down. Connections are closed only if they have stopped reading meanwhile, or the whole limit is reached.
 */
final class ClientMemoryManager {
    private final long maxBytesPerConnection;
    private final long maxTotalBytes;
    private final Collection<ServerConnection> connections;
    private final BiConsumer<ServerConnection, String> abortConnection;
    private final SharedValueCache sharedValues;
    private final Set<ServerConnection> waitingConnections = new LinkedHashSet<>();
    private long totalBytes;
    private long outputBytes;

    /** Whether the next large reply may exceed the half, so that slow readers cannot stop all others. */
    private boolean admitsOneReply;

    /**
     * Creates a manager.
     *
     * @param connections a live view of the open connections
     * @param abortConnection closes a connection for the given reason
     */
    ClientMemoryManager(
            ServerConfig config,
            Collection<ServerConnection> connections,
            BiConsumer<ServerConnection, String> abortConnection) {
        this.connections = connections;
        this.abortConnection = abortConnection;
        maxBytesPerConnection = config.get(Settings.MAX_QUEUED_BYTES_PER_CONNECTION);
        maxTotalBytes = config.get(Settings.MAX_QUEUED_BYTES);
        sharedValues = new SharedValueCache(maxTotalBytes / 8);
    }

    SharedValueCache getSharedValues() {
        return sharedValues;
    }

    /** Adds to the totals what {@code connection} has acquired or freed, and enforces the limits. */
    void updateUsage(ServerConnection connection, long deltaBytes, long deltaOutputBytes) {
        totalBytes += deltaBytes;
        outputBytes += deltaOutputBytes;
        if (connection.getQueuedBytes() > maxBytesPerConnection) {
            abortConnection.accept(
                    connection,
                    "queuedBytes=" + connection.getQueuedBytes() + " exceeds coord.maxQueuedBytesPerConnection="
                            + maxBytesPerConnection);
        }
        if (totalBytes + sharedValues.getSizeBytes() > maxTotalBytes) {
            closeLargestConnections();
        } else if (!waitingConnections.isEmpty() && outputBytes < maxTotalBytes / 8 * 3) {
            resumeWaitingConnections();
        }
    }

    void removeConnection(ServerConnection connection, long memoryBytes, long connectionOutputBytes) {
        waitingConnections.remove(connection);
        totalBytes -= memoryBytes;
        outputBytes -= connectionOutputBytes;
    }

    /** Returns true if {@code connection} has so much output queued that it should get no more for now. */
    boolean isNearLimit(ServerConnection connection) {
        return connection.getQueuedBytes() > maxBytesPerConnection / 2 || isHalfFull();
    }

    boolean isShortOfMemory() {
        return isHalfFull() || !waitingConnections.isEmpty();
    }

    /** Returns true if a large reply must wait while memory is short. {@code connection} is then resumed later. */
    boolean deferLargeReply(ServerConnection connection) {
        if (admitsOneReply) {
            admitsOneReply = false;
            return false;
        }
        waitingConnections.add(connection);
        return true;
    }

    void tick() {
        sharedValues.releaseUnusedValues();
        if (waitingConnections.isEmpty()) {
            return;
        }
        for (ServerConnection connection : listInClosingOrder()) {
            if (isHalfFull() && connection.hasStoppedReading()) {
                abortConnection.accept(
                        connection,
                        "it has stopped reading queuedBytes=" + connection.getQueuedBytes()
                                + ", and other replies wait for coord.maxQueuedBytes=" + maxTotalBytes);
            }
        }
        admitsOneReply = outputBytes < maxTotalBytes / 4 * 3;
        resumeWaitingConnections();
    }

    private boolean isHalfFull() {
        return outputBytes > maxTotalBytes / 2;
    }

    private void resumeWaitingConnections() {
        List<ServerConnection> resumedConnections = List.copyOf(waitingConnections);
        waitingConnections.clear();
        resumedConnections.forEach(ServerConnection::onMemoryAvailable);
    }

    /** Closes connections until 1/16 of the limit is free, so that overload does not cause a sort for every frame. */
    private void closeLargestConnections() {
        sharedValues.releaseUnusedValues();
        if (totalBytes + sharedValues.getSizeBytes() <= maxTotalBytes) {
            return;
        }
        for (ServerConnection connection : listInClosingOrder()) {
            if (totalBytes + sharedValues.getSizeBytes() <= maxTotalBytes - maxTotalBytes / 16) {
                return;
            }
            abortConnection.accept(
                    connection,
                    "coord.maxQueuedBytes=" + maxTotalBytes + " is exhausted, and its queuedBytes="
                            + connection.getQueuedBytes() + " is the largest share");
        }
    }

    /** Returns the connections that have stopped reading before the others, and within each group the largest first. */
    private List<ServerConnection> listInClosingOrder() {
        return connections.stream()
                .sorted(Comparator.comparing(ServerConnection::hasStoppedReading)
                        .thenComparingLong(ServerConnection::getQueuedBytes)
                        .reversed())
                .toList();
    }
}
