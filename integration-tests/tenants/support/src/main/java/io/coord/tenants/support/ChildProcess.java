package io.coord.tenants.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A process that can be started, killed, suspended and restarted. All its runs append to one log file. */
public final class ChildProcess {
    /** Makes the kernel kill the process when the test's thread exits, so that no child outlives a killed JVM. */
    private static final List<String> PARENT_DEATH_SIGNAL_PREFIX = List.of("setpriv", "--pdeathsig", "KILL");

    private static final int LOG_TAIL_LINES = 40;

    private final ProcessBuilder builder;
    private final Path logFile;

    /** Null unless the process is expected to be running. */
    private volatile @Nullable Process process;

    ChildProcess(List<String> command, Path directory, Path logFile) {
        this.logFile = logFile;
        builder = new ProcessBuilder(Stream.concat(PARENT_DEATH_SIGNAL_PREFIX.stream(), command.stream())
                        .toList())
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(logFile.toFile()));
    }

    public void start() throws IOException {
        if (process != null) {
            throw new IllegalStateException("already started: " + logFile);
        }
        process = builder.start();
    }

    /** Starts the process, waits for it to exit, and fails unless the exit status is 0. */
    public void runToCompletion() throws IOException, InterruptedException {
        start();
        if (getProcess().waitFor() != 0) {
            throw createExitError(getProcess());
        }
        process = null;
    }

    /** Sends SIGKILL and waits for the process to exit. */
    public void kill() {
        Process current = process;
        process = null;
        if (current != null) {
            current.destroyForcibly().onExit().join();
        }
    }

    /** Sends SIGSTOP to simulate a long pause. The process's sockets stay open but send nothing. */
    public void suspend() throws IOException, InterruptedException {
        sendSignal("STOP");
    }

    public void resume() throws IOException, InterruptedException {
        sendSignal("CONT");
    }

    /** Returns the output of all runs. */
    public List<String> readLogLines() {
        try {
            // ISO-8859-1 decodes any bytes, including a partially written multi-byte character.
            return Files.readAllLines(logFile, ISO_8859_1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void requireNoCrash() {
        Process current = process;
        if (current != null && !current.isAlive()) {
            throw createExitError(current);
        }
    }

    private AssertionError createExitError(Process exited) {
        List<String> lines = readLogLines();
        List<String> tail = lines.subList(Math.max(0, lines.size() - LOG_TAIL_LINES), lines.size());
        return new AssertionError("exit status %d. Last lines of %s:%n%s"
                .formatted(exited.exitValue(), logFile, String.join("\n", tail)));
    }

    private void sendSignal(String signalName) throws IOException, InterruptedException {
        String command = "kill -" + signalName + " " + getProcess().pid();
        if (new ProcessBuilder("sh", "-c", command).start().waitFor() != 0) {
            throw new IOException(command + " failed for " + logFile);
        }
    }

    private Process getProcess() {
        return Objects.requireNonNull(process, () -> "not started: " + logFile);
    }
}
