package io.coord.testkit.process;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.testkit.fixture.FourLetterCommandClient;
import io.coord.testkit.fixture.JavaProcess;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A server in a separate process, started from a zoo.cfg as an operator would start it. */
public final class ServerProcess {
    private final Path directory;
    private final String address;
    private Process process;

    /** The exit code and output of a command. */
    public record CommandResult(int exitCode, String output) {}

    ServerProcess(Path directory, int id, int clientPort, String sharedSettings) throws IOException {
        this.directory = Files.createDirectories(directory);
        address = "127.0.0.1:" + clientPort;
        Files.writeString(directory.resolve("myid"), id + "\n");
        Files.writeString(directory.resolve("zoo.cfg"), """
                tickTime=2000
                initLimit=10
                syncLimit=5
                dataDir=%s
                clientPort=%d
                clientPortAddress=127.0.0.1
                %s
                """.formatted(
                        directory.toString().replace('\\', '/'), clientPort, sharedSettings));
    }

    public String getAddress() {
        return address;
    }

    public Path getDataDir() {
        return directory;
    }

    public void start() throws IOException {
        process = createProcessBuilder("server")
                .redirectOutput(Redirect.appendTo(getOutputFile().toFile()))
                .start();
    }

    /** Runs a coord command with this member's zoo.cfg and waits for it to exit. */
    public CommandResult runCommand(String... command) throws IOException {
        Process commandProcess = createProcessBuilder(command).start();
        String output = new String(commandProcess.getInputStream().readAllBytes(), UTF_8);
        return new CommandResult(commandProcess.onExit().join().exitValue(), output);
    }

    /** Fails with the exit code and the output if the process has exited. */
    public void requireAlive() throws IOException {
        if (!process.isAlive()) {
            throw new IOException(
                    "the server at " + address + " exited with code " + process.exitValue() + ":\n" + readOutput());
        }
    }

    /** Waits for the process to exit, and returns its exit code. */
    public int awaitExit() {
        awaitWithTimeout().until(() -> !process.isAlive());
        return process.exitValue();
    }

    /** Returns the server's output, across all restarts. */
    public String readOutput() throws IOException {
        return new String(Files.readAllBytes(getOutputFile()), UTF_8);
    }

    public void pause() throws IOException {
        sendSignal("STOP");
    }

    public void resume() throws IOException {
        sendSignal("CONT");
    }

    /** Sends SIGTERM, and waits for the process to exit. */
    public void stop() {
        process.destroy();
        awaitExit();
    }

    /** Kills the process forcibly, like {@code kill -9}, and waits for it to exit. */
    public void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    /** Returns the mode that {@code srvr} reports, or an empty string if the server is not serving. */
    public String queryMode() {
        try {
            return FourLetterCommandClient.sendCommand(address, "srvr")
                    .lines()
                    .filter(line -> line.startsWith("Mode: "))
                    .map(line -> line.substring("Mode: ".length()))
                    .findAny()
                    .orElse("");
        } catch (IOException e) {
            return "";
        }
    }

    private void sendSignal(String signalName) throws IOException {
        requireAlive();
        Process killProcess = new ProcessBuilder("sh", "-c", "kill -" + signalName + " " + process.pid()).start();
        if (killProcess.onExit().join().exitValue() != 0) {
            throw new IOException("cannot send SIG" + signalName + " to the server at " + address);
        }
    }

    /**
     * Returns a builder for a coord command. The JVM exits on {@code OutOfMemoryError}, so that no test can miss one.
     */
    private ProcessBuilder createProcessBuilder(String... command) {
        List<String> arguments =
                new ArrayList<>(List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError", "io.coord.cli.Main"));
        arguments.addAll(List.of(command));
        arguments.add(directory.resolve("zoo.cfg").toString());
        return JavaProcess.of(arguments.toArray(String[]::new));
    }

    private Path getOutputFile() {
        return directory.resolve("output");
    }
}
