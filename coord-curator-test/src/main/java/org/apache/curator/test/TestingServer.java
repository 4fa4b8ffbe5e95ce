package org.apache.curator.test;

import io.coord.testkit.CoordEnsemble;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;

/** A standalone server in this JVM. */
public class TestingServer implements Closeable {
    private final TestingZooKeeperServer server;

    /** Starts a server on a free port. */
    public TestingServer() throws Exception {
        this(true);
    }

    /** Creates a server on a free port. */
    public TestingServer(boolean start) throws Exception {
        this(0, start);
    }

    /** Starts a server on {@code port}, or on a free one if that is not positive. */
    public TestingServer(int port) throws Exception {
        this(port, true);
    }

    /** Creates a server on {@code port}. */
    public TestingServer(int port, boolean start) throws Exception {
        this(port, null, start);
    }

    /** Starts a server with its data in {@code tempDirectory}, which {@link #close} deletes. */
    public TestingServer(int port, File tempDirectory) throws Exception {
        this(port, tempDirectory, true);
    }

    /** Creates a server with its data in {@code tempDirectory}, which {@link #close} deletes. */
    public TestingServer(int port, File tempDirectory, boolean start) throws Exception {
        this(new InstanceSpec(tempDirectory, Math.max(port, 0), 0, 0, true, 1), start);
    }

    /** Creates the server of {@code spec}. */
    public TestingServer(InstanceSpec spec, boolean start) throws Exception {
        server = new TestingZooKeeperServer(new QuorumConfigBuilder(spec));
        if (start) {
            try {
                server.start();
            } catch (Exception e) {
                try (server) {
                    throw e;
                }
            }
        }
    }

    /** Returns this server as an ensemble of one member, for coord's faults. */
    public CoordEnsemble ensemble() {
        return server.ensemble();
    }

    /** Returns the client port. */
    public int getPort() {
        return server.getLocalPort();
    }

    /** Returns {@code host:port} for clients. */
    public String getConnectString() {
        return server.getInstanceSpec().getHostname() + ":" + getPort();
    }

    /** Returns the data directory. */
    public File getTempDirectory() {
        return server.getInstanceSpec().getDataDirectory();
    }

    /** Starts the server, unless it was started before. */
    public void start() throws Exception {
        server.start();
    }

    /** Stops the server, and keeps its data. */
    public void stop() throws IOException {
        server.stop();
    }

    /** Starts the server again on its port and its data, after stopping it if necessary. */
    public void restart() throws Exception {
        server.restart();
    }

    /** Stops the server for good, and deletes its directory unless its spec says otherwise. */
    @Override
    public void close() throws IOException {
        server.close();
    }
}
