package io.coord.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ConditionFactory;

/** A child process whose output is redirected to files. {@link #close} kills it. */
final class ChildProcess implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final Path stdoutFile;
    private final Path stderrFile;
    private final Process process;

    ChildProcess(Path directory, Map<String, String> variables, List<String> command) throws IOException {
        stdoutFile = Files.createTempFile(directory, "out", ".txt");
        stderrFile = Files.createTempFile(directory, "err", ".txt");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectOutput(stdoutFile.toFile())
                .redirectError(stderrFile.toFile());
        builder.environment().keySet().removeIf(name -> name.matches("ZOO_.*|.*JAVA.*_OPT(ION)?S"));
        builder.environment().putAll(variables);
        process = builder.start();
    }

    static ConditionFactory awaitWithTimeout() {
        return await().atMost(TIMEOUT).pollInterval(Duration.ofMillis(20));
    }

    String readStdout() throws IOException {
        return Files.readString(stdoutFile);
    }

    String readStderr() throws IOException {
        return Files.readString(stderrFile);
    }

    int awaitExit() throws InterruptedException {
        assertThat(process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS))
                .as("the process exits within %s", TIMEOUT)
                .isTrue();
        return process.exitValue();
    }

    /** Sends SIGTERM and returns the exit code. */
    int terminate() throws InterruptedException {
        process.destroy();
        return awaitExit();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
