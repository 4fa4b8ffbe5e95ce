package io.coord.cli;

import io.coord.server.CoordException;
import io.coord.server.CoordServer;
import io.coord.server.internal.config.ConfigEntry;
import io.coord.server.internal.config.HostPortParser;
import io.coord.server.internal.config.MemberListValidator;
import io.coord.server.internal.config.ServerConfigBuilder;
import io.coord.server.internal.config.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code coord ensemble}: runs all members of an ensemble in one process, for development. */
@Command(name = "ensemble", description = "Run three members in this process, on 127.0.0.1:2181-2183.")
final class EnsembleCommand implements Callable<Integer> {
    /**
     * Peer ports derive from the client ports, so that ensembles can run concurrently and keep their ports on restart.
     */
    private static final int PEER_PORT_OFFSET = 700;

    private static final Duration READY_TIMEOUT = Duration.ofMinutes(5);

    @Option(names = "--size", paramLabel = "N", description = "The number of members, from 1 to 7 (default: 3).")
    private int size = 3;

    @Option(names = "--port", paramLabel = "PORT", description = "The first client port (default: 2181).")
    private int port = ConfigSources.DEFAULT_CLIENT_PORT;

    @Option(
            names = "--peer-port",
            paramLabel = "PORT",
            description = "The first peer port (default: the first client port + " + PEER_PORT_OFFSET + ").")
    private @Nullable Integer peerPort;

    @Option(
            names = "--data-dir",
            paramLabel = "DIR",
            description = "The parent of the members' data directories (default: data/ensemble-N, for N members).")
    private @Nullable String dataDir;

    @Override
    public Integer call() {
        return Main.runCommand(this::run);
    }

    private void run() {
        requireRange("--size", size, MemberListValidator.MAX_VOTERS);
        int maxFirstPort = HostPortParser.MAX_PORT - size + 1;
        requireRange("--port", port, maxFirstPort);
        int firstPeerPort = peerPort == null ? port + PEER_PORT_OFFSET : peerPort;
        requireRange("--peer-port", firstPeerPort, maxFirstPort);
        Path directory =
                new ConfigEntry("--data-dir", dataDir == null ? "data/ensemble-" + size : dataDir, "").toPath();

        ServerLifecycle lifecycle = ServerLifecycle.createWithShutdownHook();
        List<CoordServer> servers = new ArrayList<>();
        StringJoiner connectString = new StringJoiner(",");
        for (int id = 1; id <= size; id++) {
            String clientAddress = HostPortParser.formatHostPort(HostPortParser.LOOPBACK, port + id - 1);
            connectString.add(clientAddress);
            servers.add(lifecycle.startServer(createMemberConfig(id, firstPeerPort, directory)
                    .clientAddress(clientAddress)
                    .build()));
        }
        if (!lifecycle.awaitReady(READY_TIMEOUT)) {
            return;
        }
        System.out.println("Data directory: " + directory);
        for (CoordServer server : servers) {
            server.adminAddress()
                    .ifPresent(url -> System.out.println(
                            "Console of member " + server.status().id() + ": " + url));
        }
        System.out.println("Connect string: " + connectString);
        lifecycle.awaitTermination();
    }

    private ServerConfigBuilder createMemberConfig(int id, int firstPeerPort, Path directory) {
        ServerConfigBuilder builder = new ServerConfigBuilder();
        builder.set(Settings.FOUR_LETTER_COMMAND_WHITELIST.getKey(), ConfigSources.LOOPBACK_FOUR_LETTER_COMMANDS);
        builder.set(Settings.ADMIN_ENABLE_SERVER.getKey(), "true");
        builder.addEntries(ProcessConfigSource.ofCurrentProcess().readSystemProperties());
        if (id > 1) {
            builder.set(Settings.ADMIN_SERVER_PORT.getKey(), "0");
        }
        String memberDirectory = directory.resolve("member-" + id).toString();
        builder.set(Settings.MY_ID.getKey(), String.valueOf(id))
                .set(Settings.DATA_DIR.getKey(), memberDirectory)
                .set(Settings.DATA_LOG_DIR.getKey(), memberDirectory);
        for (int memberId = 1; memberId <= size; memberId++) {
            builder.set(
                    "server." + memberId,
                    HostPortParser.formatHostPort(HostPortParser.LOOPBACK, firstPeerPort + memberId - 1));
        }
        return builder;
    }

    private static void requireRange(String option, int value, int max) {
        if (value < 1 || value > max) {
            throw new CoordException(option + " is " + value + ", but must be from 1 to " + max);
        }
    }
}
