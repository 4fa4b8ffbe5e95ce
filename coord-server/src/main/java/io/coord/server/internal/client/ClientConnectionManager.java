package io.coord.server.internal.client;

import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.security.Authenticator;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Manages all of a server's client connections, and enforces the limits on their number. */
public final class ClientConnectionManager {
    private static final Logger LOG = LoggerFactory.getLogger(ClientConnectionManager.class);

    /** Rate-limits the warnings, so that many rejections cannot flood the log. */
    private static final int MAX_REJECTIONS_LOGGED_PER_SECOND = 10;

    private final ServerConfig config;
    private final ClientService service;
    private final LongSupplier monotonicMillis;
    private final Authenticator authenticator;
    private final int maxRequestBytes;
    private final int maxReplyBytes;
    private final ClientMemoryManager memoryManager;

    private final Set<ServerConnection> connections = new LinkedHashSet<>();
    private final Map<InetAddress, Integer> countByAddress = new HashMap<>();

    /** Connections that have not sent a connect request or not read their final output, earliest deadline first. */
    private final SequencedMap<ServerConnection, Long> deadlines = new LinkedHashMap<>();

    private ServerStats stats = new ServerStats();
    private long cachedTimeMillis;
    private long rejectionWindowSecond;
    private int rejectionsThisSecond;

    /** Creates a manager that needs no other thread, and therefore does not support SASL. */
    public ClientConnectionManager(ServerConfig config, ClientService service, LongSupplier monotonicMillis) {
        this(config, service, monotonicMillis, new Authenticator(config));
    }

    public ClientConnectionManager(
            ServerConfig config, ClientService service, LongSupplier monotonicMillis, Authenticator authenticator) {
        this.config = config;
        this.service = service;
        this.monotonicMillis = monotonicMillis;
        this.authenticator = authenticator;
        maxRequestBytes = config.get(Settings.JUTE_MAXBUFFER);
        maxReplyBytes = config.get(Settings.MAX_REPLY_BYTES);
        memoryManager = new ClientMemoryManager(config, connections, this::abortConnection);
    }

    /**
     * Registers {@code socket}. If that exceeds a connection limit, the result is already closed and ignores its input.
     */
    public ServerConnection accept(ClientSocket socket) {
        refreshClock();
        ServerConnection connection = new ServerConnection(this, socket);
        connections.add(connection);
        int addressConnectionCount = countByAddress.merge(connection.getAddress(), 1, Integer::sum);
        setDeadline(connection);
        if (exceedsLimit(connections.size(), config.get(Settings.MAX_CNXNS))) {
            stats.rejectedConnections++;
            connection.reject(
                    "connectionCount=" + connections.size() + " exceeds maxCnxns=" + config.get(Settings.MAX_CNXNS));
        } else if (exceedsLimit(addressConnectionCount, config.get(Settings.MAX_CLIENT_CNXNS))) {
            stats.rejectedConnections++;
            connection.reject(addressConnectionCount + " connections from its address exceed maxClientCnxns="
                    + config.get(Settings.MAX_CLIENT_CNXNS));
        }
        return connection;
    }

    /** Refreshes the cached time used for latencies, because reading the clock for each request is too expensive. */
    public void refreshClock() {
        cachedTimeMillis = monotonicMillis.getAsLong();
    }

    /** Closes the sockets that are past their deadline, and resumes those that wait for memory. */
    public void tick() {
        refreshClock();
        memoryManager.tick();
        while (!deadlines.isEmpty()) {
            Map.Entry<ServerConnection, Long> earliest = deadlines.firstEntry();
            if (earliest.getValue() > cachedTimeMillis) {
                return;
            }
            abortConnection(
                    earliest.getKey(),
                    "it did not finish connecting or closing within coord.handshakeTimeoutMs="
                            + config.get(Settings.HANDSHAKE_TIMEOUT_MS));
        }
    }

    public void closeAll() {
        List.copyOf(connections).forEach(ServerConnection::abort);
        memoryManager.getSharedValues().clear();
    }

    public int getConnectionCount() {
        return connections.size();
    }

    public ServerStats getStats() {
        return stats;
    }

    public List<ConnectionInfo> getConnectionInfos() {
        return connections.stream().map(ServerConnection::getInfo).toList();
    }

    public void resetStats() {
        stats = new ServerStats();
    }

    public void resetConnectionStats() {
        connections.forEach(ServerConnection::resetStats);
    }

    void setDeadline(ServerConnection connection) {
        deadlines.putLast(connection, cachedTimeMillis + config.get(Settings.HANDSHAKE_TIMEOUT_MS));
    }

    void clearDeadline(ServerConnection connection) {
        deadlines.remove(connection);
    }

    void removeConnection(ServerConnection connection) {
        connections.remove(connection);
        deadlines.remove(connection);
        countByAddress.compute(connection.getAddress(), (_, count) -> decrementOrRemove(count));
    }

    void logRejection(ServerConnection connection, String action, String reason) {
        if (rejectionWindowSecond != cachedTimeMillis / 1000) {
            rejectionWindowSecond = cachedTimeMillis / 1000;
            rejectionsThisSecond = 0;
        }
        if (rejectionsThisSecond++ < MAX_REJECTIONS_LOGGED_PER_SECOND) {
            LOG.warn("{} of client {}: {}", action, connection, reason);
        }
    }

    ClientMemoryManager getMemoryManager() {
        return memoryManager;
    }

    long getCachedTimeMillis() {
        return cachedTimeMillis;
    }

    int getMaxRequestBytes() {
        return maxRequestBytes;
    }

    int getMaxReplyBytes() {
        return maxReplyBytes;
    }

    ServerConfig getConfig() {
        return config;
    }

    ClientService getService() {
        return service;
    }

    Authenticator getAuthenticator() {
        return authenticator;
    }

    private void abortConnection(ServerConnection connection, String reason) {
        logRejection(connection, "Closed the connection", reason);
        connection.abort();
    }

    private static boolean exceedsLimit(int count, int limit) {
        return limit != 0 && count > limit;
    }

    private static @Nullable Integer decrementOrRemove(@Nullable Integer count) {
        return count == null || count == 1 ? null : count - 1;
    }
}
