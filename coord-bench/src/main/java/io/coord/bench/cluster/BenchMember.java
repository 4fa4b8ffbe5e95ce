package io.coord.bench.cluster;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One server process and its files. It can be killed and restarted. */
public final class BenchMember {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(20);
    private static final long STOP_TIMEOUT_SECONDS = 15;

    private final int id;
    private final InetSocketAddress clientAddress;
    private final Path baseDirectory;
    private final Path logFile;
    private final List<String> arguments = new ArrayList<>();
    private @Nullable Process process;

    BenchMember(int id, InetSocketAddress clientAddress, Path baseDirectory, Path logFile) {
        this.id = id;
        this.clientAddress = clientAddress;
        this.baseDirectory = baseDirectory;
        this.logFile = logFile;
    }

    /** Writes zoo.cfg and myid. {@code serverLines} are this member's {@code server.N} lines. */
    void initializeDirectory(ServerLauncher launcher, Topology topology, List<String> serverLines) throws IOException {
        wipeData();
        writeConfig(launcher, topology, serverLines);
    }

    /** Configures the next start to run {@code launcher}'s server, standalone, on the same data. */
    public void replaceServer(ServerLauncher launcher, Topology topology) throws IOException {
        arguments.clear();
        writeConfig(launcher, topology, List.of());
    }

    private void writeConfig(ServerLauncher launcher, Topology topology, List<String> serverLines) throws IOException {
        List<String> config = new ArrayList<>(List.of(
                "tickTime=2000",
                "initLimit=10",
                "syncLimit=5",
                "maxClientCnxns=0",
                "admin.enableServer=false",
                "dataDir=" + getDataDirectory().path(),
                "clientPortAddress=" + clientAddress.getAddress().getHostAddress(),
                "clientPort=" + clientAddress.getPort()));
        config.addAll(serverLines);
        config.addAll(topology.config());
        config.addAll(launcher.config());
        Path zooCfg = Files.write(baseDirectory.resolve("zoo.cfg"), config);

        arguments.addAll(List.of("-Xms1g", "-Xmx" + topology.maxHeapGiB() + "g"));
        if (topology.gcLogEnabled()) {
            arguments.add("-Xlog:gc:file=" + getGcLogFile() + ":timenanos");
        }
        arguments.addAll(launcher.arguments());
        arguments.add(zooCfg.toString());
    }

    public InetSocketAddress getClientAddress() {
        return clientAddress;
    }

    public DirectoryTree getDataDirectory() {
        return new DirectoryTree(baseDirectory.resolve("data"));
    }

    public Path getGcLogFile() {
        return baseDirectory.resolve("gc.log");
    }

    public JvmProcess getJvm() {
        return new JvmProcess(getProcess().toHandle());
    }

    public boolean isRunning() {
        return process != null && process.isAlive();
    }

    /**
     * Starts the process without waiting for it. The kernel kills it when the calling thread terminates for any reason.
     */
    public void start(String... jvmFlags) throws IOException {
        List<String> command =
                new ArrayList<>(List.of("setpriv", "--pdeathsig", "KILL", JvmProcess.getToolPath("java")));
        command.addAll(List.of(jvmFlags));
        command.addAll(arguments);
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(logFile.toFile()))
                .start();
    }

    /** Waits until the member is serving, and returns its {@code srvr} response. */
    public SrvrResponse awaitServing() throws IOException {
        return Retry.callWithRetry(POLL_INTERVAL, () -> {
            requireRunning();
            return SrvrResponse.fetch(clientAddress)
                    .orElseThrow(() -> new IOException("member " + id + " is not serving"));
        });
    }

    public void requireRunning() {
        if (!isRunning()) {
            throw new IllegalStateException(
                    "member " + id + " exited with status " + getProcess().exitValue() + "; see " + logFile);
        }
    }

    /** Sends SIGKILL and waits for the process to exit. */
    public void kill() {
        getProcess().destroyForcibly().onExit().join();
    }

    /** Replaces the data directory with one that contains only myid. */
    public void wipeData() throws IOException {
        getDataDirectory().delete();
        Files.writeString(Files.createDirectories(getDataDirectory().path()).resolve("myid"), id + "\n");
    }

    /** Sends SIGTERM first, so that an attached profiler can write its file. */
    void stop() {
        if (isRunning()) {
            getProcess().destroy();
            getProcess()
                    .onExit()
                    .completeOnTimeout(getProcess(), STOP_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                    .join();
            kill();
        }
    }

    private Process getProcess() {
        return Objects.requireNonNull(process, "not started");
    }
}
