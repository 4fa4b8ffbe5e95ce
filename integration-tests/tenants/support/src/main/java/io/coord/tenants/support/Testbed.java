package io.coord.tenants.support;

import io.coord.testkit.ReservedPorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One scenario's directory, ports and processes. */
public final class Testbed {
    public static final String HOST = "127.0.0.1";

    private static final Logger LOG = LoggerFactory.getLogger(Testbed.class);
    private static final Duration AWAIT_TIMEOUT = Duration.ofSeconds(90);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

    private final Path directory;
    private final Consumer<AutoCloseable> cleanupRegistry;
    private final ReservedPorts ports = new ReservedPorts();
    private final List<ChildProcess> processes = new CopyOnWriteArrayList<>();

    Testbed(Path directory, Consumer<AutoCloseable> cleanupRegistry) throws IOException {
        this.directory = directory;
        this.cleanupRegistry = cleanupRegistry;
        cleanupRegistry.accept(ports);
        FileUtils.deleteDirectory(directory.toFile());
        Files.createDirectories(directory);
        JavaCommandBuilder.writeHostsFile();
    }

    /** Returns the subdirectory {@code name}, creating it if necessary. */
    public Path getOrCreateDirectory(String name) throws IOException {
        return Files.createDirectories(directory.resolve(name));
    }

    /** Returns a loopback port that stays reserved while its process is down. */
    public int reservePort() throws IOException {
        return ports.reservePort();
    }

    /** Returns a newly reserved port as {@code host:port}. */
    public String reserveAddress() throws IOException {
        return HOST + ":" + reservePort();
    }

    /**
     * Creates a process without starting it. It runs in the subdirectory {@code name}, and logs to {@code name.log}.
     */
    public ChildProcess createProcess(String name, List<String> command) throws IOException {
        ChildProcess process = new ChildProcess(command, getOrCreateDirectory(name), directory.resolve(name + ".log"));
        processes.add(process);
        cleanupRegistry.accept(process::kill);
        return process;
    }

    public void closeAfterTest(AutoCloseable resource) {
        cleanupRegistry.accept(resource);
    }

    /** Returns an Awaitility condition factory that fails immediately if any process exits unexpectedly. */
    public ConditionFactory awaitCondition(String expectation) {
        LOG.info("Waiting until {}", expectation);
        return Awaitility.await(expectation + " (logs are in " + directory + ")")
                .atMost(AWAIT_TIMEOUT)
                .pollDelay(Duration.ZERO)
                .pollInterval(POLL_INTERVAL)
                .dontCatchUncaughtExceptions()
                .failFast(() -> processes.forEach(ChildProcess::requireNoCrash));
    }
}
