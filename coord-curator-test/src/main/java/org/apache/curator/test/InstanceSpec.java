package org.apache.curator.test;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;

/** The address, directory and settings of one server. Two specs are equal if they have the same host and client port. */
public class InstanceSpec {
    private static final int MAX_SERVER_ID = 255;
    private static final int UNSET = -1;
    private static final AtomicInteger GENERATED_ID_COUNT = new AtomicInteger();

    private final File dataDirectory;
    private final int port;
    private final int electionPort;
    private final int quorumPort;
    private final boolean deleteDataDirectoryOnClose;
    private final int serverId;
    private final int tickTime;
    private final int maxClientCnxns;
    private final Map<String, Object> customProperties;
    private final String hostname;

    /** Creates a spec with the default tick time and connection limit. */
    public InstanceSpec(
            File dataDirectory,
            int port,
            int electionPort,
            int quorumPort,
            boolean deleteDataDirectoryOnClose,
            int serverId) {
        this(dataDirectory, port, electionPort, quorumPort, deleteDataDirectoryOnClose, serverId, UNSET, UNSET);
    }

    /** Creates a spec without custom properties. */
    public InstanceSpec(
            File dataDirectory,
            int port,
            int electionPort,
            int quorumPort,
            boolean deleteDataDirectoryOnClose,
            int serverId,
            int tickTime,
            int maxClientCnxns) {
        this(
                dataDirectory,
                port,
                electionPort,
                quorumPort,
                deleteDataDirectoryOnClose,
                serverId,
                tickTime,
                maxClientCnxns,
                null);
    }

    /** Creates a spec for 127.0.0.1. */
    public InstanceSpec(
            File dataDirectory,
            int port,
            int electionPort,
            int quorumPort,
            boolean deleteDataDirectoryOnClose,
            int serverId,
            int tickTime,
            int maxClientCnxns,
            Map<String, Object> customProperties) {
        this(
                dataDirectory,
                port,
                electionPort,
                quorumPort,
                deleteDataDirectoryOnClose,
                serverId,
                tickTime,
                maxClientCnxns,
                customProperties,
                null);
    }

    /**
     * Creates a spec. A null or negative argument selects a default: a temporary directory, a free port, the next id, a tick of
     * one second, or 127.0.0.1.
     *
     * @param customProperties zoo.cfg entries, which override the other arguments
     */
    public InstanceSpec(
            File dataDirectory,
            int port,
            int electionPort,
            int quorumPort,
            boolean deleteDataDirectoryOnClose,
            int serverId,
            int tickTime,
            int maxClientCnxns,
            Map<String, Object> customProperties,
            String hostname) {
        this.dataDirectory = Objects.requireNonNullElseGet(dataDirectory, DirectoryUtils::createTempDirectory);
        this.port = choosePort(port);
        this.electionPort = choosePort(electionPort);
        this.quorumPort = choosePort(quorumPort);
        this.deleteDataDirectoryOnClose = deleteDataDirectoryOnClose;
        this.serverId =
                serverId < 0 ? 1 + Math.floorMod(GENERATED_ID_COUNT.getAndIncrement(), MAX_SERVER_ID) : serverId;
        this.tickTime = tickTime < 1 ? UNSET : tickTime;
        this.maxClientCnxns = Math.max(UNSET, maxClientCnxns);
        this.customProperties = Collections.unmodifiableMap(requireNonNullElse(customProperties, Map.of()));
        this.hostname = requireNonNullElse(hostname, "127.0.0.1");
    }

    /** Makes the next generated id 1. */
    public static void reset() {
        GENERATED_ID_COUNT.set(0);
    }

    /** Returns a spec with every default, whose directory is deleted when its server closes. */
    public static InstanceSpec newInstanceSpec() {
        return new InstanceSpec(null, UNSET, UNSET, UNSET, true, UNSET);
    }

    /** Returns a port that is free on 127.0.0.1 at this moment. */
    public static int getRandomPort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the member id. */
    public int getServerId() {
        return serverId;
    }

    /** Returns the data directory. */
    public File getDataDirectory() {
        return dataDirectory;
    }

    /** Returns the client port, or 0 if the server chooses it. */
    public int getPort() {
        return port;
    }

    /** Returns the election port, which coord does not bind. */
    public int getElectionPort() {
        return electionPort;
    }

    /** Returns the port for traffic between members. */
    public int getQuorumPort() {
        return quorumPort;
    }

    /** Returns {@code host:port} for clients. */
    public String getConnectString() {
        return hostname + ":" + port;
    }

    /** Returns the tick time in milliseconds, or -1 for the default. */
    public int getTickTime() {
        return tickTime;
    }

    /** Returns the connection limit per address, or -1 for the default. */
    public int getMaxClientCnxns() {
        return maxClientCnxns;
    }

    /** Returns whether closing the server deletes its directory. */
    public boolean deleteDataDirectoryOnClose() {
        return deleteDataDirectoryOnClose;
    }

    /** Returns the additional zoo.cfg entries. */
    public Map<String, Object> getCustomProperties() {
        return customProperties;
    }

    /** Returns the host on which the server listens. */
    public String getHostname() {
        return hostname;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof InstanceSpec that && getConnectString().equals(that.getConnectString());
    }

    @Override
    public int hashCode() {
        return getConnectString().hashCode();
    }

    @Override
    public String toString() {
        return "InstanceSpec[serverId=" + serverId + ", address=" + getConnectString() + ", dataDirectory="
                + dataDirectory + "]";
    }

    private static int choosePort(int port) {
        return port < 0 ? getRandomPort() : port;
    }
}
