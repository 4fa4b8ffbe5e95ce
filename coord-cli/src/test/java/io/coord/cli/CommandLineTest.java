package io.coord.cli;

import static io.coord.cli.ChildProcess.awaitWithTimeout;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.coord.server.internal.config.Version;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "needs SIGTERM")
class CommandLineTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final int SIGTERM_EXIT_CODE = 143;

    @TempDir
    Path directory;

    @Test
    void printsVersionAndHelp() throws Exception {
        try (ChildProcess version = startCoord("--version");
                ChildProcess help = startCoord("server", "--help")) {
            assertThat(List.of(version.awaitExit(), help.awaitExit())).containsOnly(0);
            assertThat(version.readStdout().lines()).containsExactly("coord " + Version.getVersion());
            assertThat(help.readStdout()).contains("Usage: coord server", "zoo.cfg");
        }
    }

    @Test
    void listsSubcommandsWhenNoneIsSpecified() throws Exception {
        try (ChildProcess child = startCoord()) {
            assertThat(child.awaitExit()).isEqualTo(2);
            assertThat(child.readStderr()).contains("server", "ensemble");
        }
    }

    @Test
    void serverCombinesFileFlagsAndVariablesAndStopsOnSigterm() throws Exception {
        int port = findFreePorts(1);
        writeConfig("dataDir=my data", "clientPortAddress=127.0.0.1", "clientPort=" + port, "tiktime=1");
        Map<String, String> variables = Map.of("ZOO_4LW_COMMANDS_WHITELIST", "ruok", "ZOO_TICK_TIME", "1");
        try (ChildProcess child = startCoord(variables, List.of("-Dzookeeper.tickTime=2000"), "server", "zoo.cfg")) {
            awaitResponse(port, "srvr", "Mode: standalone");
            assertThat(sendCommand(port, "ruok")).isEqualTo("imok");

            assertThat(child.terminate()).isEqualTo(SIGTERM_EXIT_CODE);
            assertThat(child.readStderr())
                    .containsOnlyOnce("did you mean tickTime?")
                    .contains("tickTime (-Dzookeeper.tickTime) overrides tickTime (ZOO_TICK_TIME)");
            assertThat(child.readStderr().lines()).allMatch(line -> line.matches("\\S+Z (INFO|WARN) +\\[.+] .+"));
        }
    }

    @Test
    void serverWithoutConfigFileRunsStandaloneAndLogsDataDirectory() throws Exception {
        int port = findFreePorts(1);
        try (ChildProcess child = startCoord("server", "--port", Integer.toString(port))) {
            awaitResponse(port, "srvr", "Mode: standalone");
            Path dataDirectory = directory.toRealPath().resolve("data/standalone");
            awaitWithTimeout()
                    .untilAsserted(() -> assertThat(child.readStderr()).contains(dataDirectory.toString()));
            assertThat(dataDirectory).isNotEmptyDirectory();
        }
    }

    @Test
    void ensemblePrintsConnectStringWhenReadyAndStopsOnSigterm() throws Exception {
        int port = findFreePorts(6);
        try (ChildProcess child = startCoord("ensemble", "--port=" + port, "--peer-port=" + (port + 3))) {
            String connectString = "127.0.0.1:%d,127.0.0.1:%d,127.0.0.1:%d".formatted(port, port + 1, port + 2);
            awaitWithTimeout()
                    .untilAsserted(() -> assertThat(child.readStdout()).contains(connectString));
            assertThat(sendCommand(port, "srvr") + sendCommand(port + 1, "srvr") + sendCommand(port + 2, "srvr"))
                    .containsOnlyOnce("Mode: leader")
                    .doesNotContain("not currently serving");

            assertThat(child.terminate()).isEqualTo(SIGTERM_EXIT_CODE);
            assertThat(child.readStderr()).doesNotContain("ERROR", "Exception");
        }
    }

    @Test
    void reportsInvalidSettingInOneLine() throws Exception {
        writeConfig("dataDir=data", "tickTime=soon");
        assertFails("zoo.cfg line 2: tickTime is 'soon'", "server", "zoo.cfg");
        assertFails("--size is 9", "ensemble", "--size=9");
    }

    @Test
    void reportsPortInUseInOneLine() throws Exception {
        try (ServerSocket boundSocket = new ServerSocket(0, 1, LOOPBACK)) {
            String port = Integer.toString(boundSocket.getLocalPort());
            assertFails(port, "server", "--port", port);
        }
    }

    @Test
    void reportsUnusableDataDirectoryInOneLine() throws Exception {
        Files.createFile(directory.resolve("occupied"));
        assertFails("occupied", "server", "--port=0", "--data-dir=occupied/data");
    }

    private void assertFails(String expectedMessage, String... arguments) throws Exception {
        try (ChildProcess child = startCoord(arguments)) {
            assertThat(child.awaitExit()).isEqualTo(1);
            assertThat(child.readStderr().lines().filter(line -> !line.contains(" INFO ")))
                    .singleElement()
                    .asString()
                    .startsWith("coord: ")
                    .contains(expectedMessage);
        }
    }

    private void writeConfig(String... lines) throws IOException {
        Files.write(directory.resolve("zoo.cfg"), List.of(lines));
    }

    private ChildProcess startCoord(String... arguments) throws IOException {
        return startCoord(Map.of(), List.of(), arguments);
    }

    private ChildProcess startCoord(Map<String, String> variables, List<String> flags, String... arguments)
            throws IOException {
        List<String> command = new ArrayList<>(flags);
        command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "--enable-native-access=ALL-UNNAMED"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
        command.addAll(List.of(arguments));
        return new ChildProcess(directory, variables, command);
    }

    private static void awaitResponse(int port, String command, String expected) {
        awaitWithTimeout()
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(sendCommand(port, command)).contains(expected));
    }

    private static String sendCommand(int port, String command) throws IOException {
        try (Socket socket = new Socket(LOOPBACK, port)) {
            socket.setSoTimeout(30_000);
            socket.getOutputStream().write(command.getBytes(US_ASCII));
            return new String(socket.getInputStream().readAllBytes(), US_ASCII);
        }
    }

    /** Returns the first of {@code count} consecutive free ports, below the ephemeral port range. */
    private static int findFreePorts(int count) throws IOException {
        int port = ThreadLocalRandom.current().nextInt(20_000, 30_000);
        for (int freeCount = 0; freeCount < count; port++) {
            try {
                new ServerSocket(port, 1, LOOPBACK).close();
                freeCount++;
            } catch (BindException e) {
                freeCount = 0;
            }
        }
        return port - count;
    }
}
