package org.apache.curator.test;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A base class for JUnit tests that each need a new {@link TestingServer}. */
public class BaseClassForTests {
    /** Curator's own checks of its watchers, which are on during a test. */
    private static final List<String> CHECK_PROPERTIES =
            List.of("curator-remove-watchers-in-foreground", "curator-validate-namespace-watcher-map-empty");

    /** The test class's logger. */
    protected final Logger log = LoggerFactory.getLogger(getClass());

    /** The current test's server. */
    protected volatile TestingServer server;

    /** Starts the server. */
    @BeforeEach
    public void setup() throws Exception {
        System.setProperty("curator-dont-log-connection-problems", "true");
        CHECK_PROPERTIES.forEach(name -> System.setProperty(name, "true"));
        createServer();
    }

    /** Closes the server. */
    @AfterEach
    public void teardown() throws Exception {
        CHECK_PROPERTIES.forEach(System::clearProperty);
        closeServer();
    }

    /** Returns a running cluster of {@code instanceCount} servers, which the caller must close. */
    public TestingCluster createAndStartCluster(int instanceCount) throws Exception {
        TestingCluster cluster = new TestingCluster(instanceCount);
        try {
            cluster.start();
            return cluster;
        } catch (Exception e) {
            try (cluster) {
                throw e;
            }
        }
    }

    /** Starts {@link #server}, unless there is one. */
    protected void createServer() throws Exception {
        if (server == null) {
            server = new TestingServer();
        }
    }

    /** Restarts {@link #server}, if there is one. */
    protected void restartServer() throws Exception {
        if (server != null) {
            server.restart();
        }
    }

    /** Closes {@link #server}, if there is one, and sets it to null. */
    protected void closeServer() {
        try (TestingServer _ = server) {
            server = null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
