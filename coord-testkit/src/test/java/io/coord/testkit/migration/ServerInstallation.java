package io.coord.testkit.migration;

import static io.coord.testkit.fixture.StockClient.awaitWithTimeout;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.server.CoordServer;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.ServerConfigBuilder;
import io.coord.testkit.ReservedPorts;
import io.coord.testkit.fixture.FourLetterCommandClient;
import io.coord.testkit.fixture.JavaProcess;
import io.coord.testkit.fixture.StockClient;
import io.coord.testkit.wire.DigestIdentities;
import io.coord.zab.internal.storage.StorageConfig;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** One server's zoo.cfg and data directories, used alternately by Apache ZooKeeper and coord. */
final class ServerInstallation implements AutoCloseable {
    private static final String COMMON_SETTINGS = """
            tickTime=200
            initLimit=150
            syncLimit=50
            maxSessionTimeout=120000
            admin.enableServer=false
            clientPortAddress=127.0.0.1
            forceSync=no
            extendedTypesEnabled=true
            enforceQuota=true
            preAllocSize=256
            """;

    /** During startup, ZooKeeper may accept a four-letter command and never close the connection. */
    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(1);

    final Path baseDirectory;
    final Path dataDir;
    final Path logDir;
    final Path zooCfg;
    final String address;

    private final ReservedPorts ports = new ReservedPorts();
    private Process process;
    private CoordServer coordServer;

    ServerInstallation(Path baseDirectory, String... settings) throws IOException {
        this.baseDirectory = baseDirectory;
        dataDir = Files.createDirectories(baseDirectory.resolve("data"));
        logDir = Files.createDirectories(baseDirectory.resolve("log"));
        int port = ports.reservePort();
        address = "127.0.0.1:" + port;
        List<String> lines = new ArrayList<>(List.of(settings));
        lines.add(COMMON_SETTINGS + DigestIdentities.SUPER_DIGEST_KEY + "=" + DigestIdentities.SUPER_DIGEST);
        lines.add("dataDir=" + dataDir.toString().replace('\\', '/'));
        lines.add("dataLogDir=" + logDir.toString().replace('\\', '/'));
        lines.add("clientPort=" + port);
        zooCfg = Files.write(baseDirectory.resolve("zoo.cfg"), lines);
    }

    /** Creates the installations of a three-member ensemble. */
    static List<ServerInstallation> createEnsemble(Path baseDirectory, ReservedPorts ports) throws IOException {
        String[] serverLines = new String[3];
        for (int id = 1; id <= serverLines.length; id++) {
            serverLines[id - 1] = "server.%d=127.0.0.1:%d:%d".formatted(id, ports.reservePort(), ports.reservePort());
        }
        List<ServerInstallation> installations = new ArrayList<>();
        for (int id = 1; id <= serverLines.length; id++) {
            ServerInstallation installation =
                    new ServerInstallation(baseDirectory.resolve("member-" + id), serverLines);
            Files.writeString(installation.dataDir.resolve("myid"), id + "\n");
            installations.add(installation);
        }
        return installations;
    }

    /** Starts ZooKeeper without waiting until it is ready. */
    void startZooKeeper() throws IOException {
        startProcess(
                JavaProcess.of("-Xmx256m", "org.apache.zookeeper.server.quorum.QuorumPeerMain", zooCfg.toString()));
    }

    /** Starts the server of the previous release without waiting until it is ready. */
    void startReleasedCoord() throws IOException {
        startProcess(newReleasedCommand("server", zooCfg.toString()));
    }

    /** Returns a command of the previous release, whose jar is in the system property {@code upgrade.jar}. */
    static ProcessBuilder newReleasedCommand(String... arguments) {
        String jar =
                Objects.requireNonNull(System.getProperty("upgrade.jar"), "set -Dupgrade.jar; see docs/development.md");
        ProcessBuilder command = JavaProcess.of("-Xmx256m", "-jar", jar);
        command.command().addAll(List.of(arguments));
        return command;
    }

    /** Stops the process as SIGTERM does, and waits for it to exit. */
    void stopProcess() {
        process.destroy();
        process.onExit().join();
    }

    private void startProcess(ProcessBuilder command) throws IOException {
        process = command.redirectOutput(
                        Redirect.appendTo(baseDirectory.resolve("output").toFile()))
                .start();
    }

    void addSetting(String line) throws IOException {
        Files.writeString(zooCfg, line + "\n", StandardOpenOption.APPEND);
    }

    /** Kills ZooKeeper as {@code kill -9} does, and waits for the process to exit. */
    void killZooKeeper() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    /** Starts coord without waiting until it is ready. */
    CoordServer startCoord() {
        coordServer = CoordServer.builder()
                .configFile(zooCfg)
                .containerCheckInterval(Duration.ofMillis(50))
                .start();
        return coordServer;
    }

    void awaitCoordReady() {
        coordServer.awaitReady(Duration.ofSeconds(60));
    }

    void stopCoord() {
        if (coordServer != null) {
            coordServer.close();
        }
    }

    /** Waits until the running server, ZooKeeper or coord, is serving, and connects as the superuser. */
    StockClient connectAsSuperuser() throws IOException {
        return connectAsSuperuser(Duration.ofSeconds(120));
    }

    StockClient connectAsSuperuser(Duration sessionTimeout) throws IOException {
        awaitWithTimeout()
                .ignoreExceptions()
                .until(() -> FourLetterCommandClient.sendCommand(address, "srvr", PROBE_TIMEOUT)
                        .contains("Mode: "));
        StockClient client = StockClient.connect(address, sessionTimeout);
        client.addAuthInfo("digest", DigestIdentities.SUPER_CREDENTIALS.getBytes(UTF_8));
        return client;
    }

    Map<String, String> readTree() throws Exception {
        try (StockClient client = connectAsSuperuser()) {
            return MigrationTreeFixtures.readTree(client);
        }
    }

    ServerConfig loadConfig() {
        return new ServerConfigBuilder().addFile(zooCfg).build();
    }

    StorageConfig getStorageConfig() {
        return StorageConfig.of(dataDir).withDataLogDir(logDir);
    }

    /** Returns ZooKeeper's files whose names start with {@code prefix}, in zxid order. */
    List<Path> listZooKeeperFiles(String prefix) throws IOException {
        try (Stream<Path> files = Files.walk(baseDirectory)) {
            return files.filter(file -> file.getParent().endsWith("version-2"))
                    .filter(file -> file.getFileName().toString().startsWith(prefix))
                    .sorted(Comparator.comparing((Path file) -> file.toString().length())
                            .thenComparing(Path::toString))
                    .toList();
        }
    }

    /** Copies the {@code data} and {@code log} directories under {@code source}. */
    void copyDirectoriesFrom(Path source) throws IOException {
        FileUtils.copyDirectory(
                source.resolve("data/coord-data").toFile(),
                dataDir.resolve("coord-data").toFile());
        FileUtils.copyDirectory(
                source.resolve("log/coord-log").toFile(),
                logDir.resolve("coord-log").toFile());
    }

    void copyZooKeeperFilesFrom(ServerInstallation source) throws IOException {
        for (Path file : source.listZooKeeperFiles("")) {
            Path copy = baseDirectory.resolve(source.baseDirectory.relativize(file));
            Files.createDirectories(copy.getParent());
            Files.copy(file, copy);
        }
    }

    /** Recursively deletes the entries of both data directories whose names start with one of {@code prefixes}. */
    void deleteByPrefix(String... prefixes) throws IOException {
        try (Stream<Path> files = Files.walk(baseDirectory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Path relativePath = baseDirectory.relativize(file);
                if (relativePath.getNameCount() > 1
                        && Stream.of(prefixes).anyMatch(relativePath.getName(1).toString()::startsWith)) {
                    Files.delete(file);
                }
            }
        }
    }

    static void flipBit(Path file, long offset) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[(int) offset] ^= 0x10;
        Files.write(file, bytes);
    }

    @Override
    public void close() throws IOException {
        killZooKeeper();
        stopCoord();
        ports.close();
    }
}
