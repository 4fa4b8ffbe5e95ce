package io.coord.compat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;

/** A client process that a test drives through its standard streams. */
final class ClientProcess implements AutoCloseable {
    static final Path CLIENTS_DIRECTORY = Path.of("src/test/clients").toAbsolutePath();

    private static final int TIMEOUT_SECONDS = 60;

    private final Process process;
    private final BlockingQueue<String> pendingLines = new LinkedBlockingQueue<>();
    private final List<String> consumedLines = new ArrayList<>();

    private ClientProcess(Process process) {
        this.process = process;
        new Thread(() -> process.inputReader(UTF_8).lines().forEach(pendingLines::add), "client-output").start();
    }

    static ClientProcess start(String... command) throws IOException {
        return new ClientProcess(new ProcessBuilder(command)
                .directory(CLIENTS_DIRECTORY.toFile())
                .redirectErrorStream(true)
                .start());
    }

    /** Runs {@code mainClass} on the test class path, with the ZooKeeper jars replaced by {@code zooKeeperVersion}. */
    static ClientProcess startJava(String zooKeeperVersion, Class<?> mainClass, String... arguments)
            throws IOException {
        Path jarDirectory = Path.of("target/java-clients").toAbsolutePath();
        List<String> classPath = new ArrayList<>();
        classPath.add(
                jarDirectory.resolve("zookeeper-" + zooKeeperVersion + ".jar").toString());
        classPath.add(jarDirectory
                .resolve("zookeeper-jute-" + zooKeeperVersion + ".jar")
                .toString());
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !new File(entry).getName().startsWith("zookeeper-"))
                .forEach(classPath::add);
        Stream<String> launcher = Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djdk.net.hosts.file=" + CLIENTS_DIRECTORY.resolve("hosts"),
                "-cp",
                String.join(File.pathSeparator, classPath),
                mainClass.getName());
        return start(Stream.concat(launcher, Stream.of(arguments)).toArray(String[]::new));
    }

    /**
     * Runs {@code command}, which succeeds only if a client is installed. On failure, reports {@code installCommand}.
     */
    static void requireInstalled(String installCommand, String... command) throws InterruptedException {
        try (ClientProcess check = start(command)) {
            check.expectSuccess();
        } catch (IOException | AssertionError e) {
            throw new AssertionError("A prerequisite is missing or too old. Install it with: " + installCommand, e);
        }
    }

    void writeLine(String line) throws IOException {
        process.outputWriter(UTF_8).append(line).append('\n').flush();
    }

    /** Consumes output lines until each of {@code expectedTexts} has appeared, in order. */
    void expectOutput(String... expectedTexts) throws InterruptedException {
        for (String expectedText : expectedTexts) {
            String line;
            do {
                line = pendingLines.poll(TIMEOUT_SECONDS, SECONDS);
                assertThat(line)
                        .withFailMessage(
                                () -> "Expected \"" + expectedText + "\" after:\n" + String.join("\n", consumedLines))
                        .isNotNull();
                consumedLines.add(line);
            } while (!line.contains(expectedText));
        }
    }

    void expectSuccess() throws InterruptedException {
        assertThat(process.waitFor(TIMEOUT_SECONDS, SECONDS))
                .as("process exited within %d s", TIMEOUT_SECONDS)
                .isTrue();
        assertThat(process.exitValue()).as("exit code after %s", pendingLines).isZero();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
