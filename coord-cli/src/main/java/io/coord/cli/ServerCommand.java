package io.coord.cli;

import io.coord.server.CoordServer;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Version;
import java.util.concurrent.Callable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code coord server}: runs one member or a standalone server. */
@Command(
        name = "server",
        description = "Run one member, or without a file a standalone server on 127.0.0.1:2181.",
        footer = {
            "",
            "Settings come from ZOO_* variables, -D flags, the file and these options, in increasing order of precedence."
        })
final class ServerCommand implements Callable<Integer> {
    @Mixin
    private ConfigSources configSources = new ConfigSources();

    /** Runs {@code server [file]} without picocli. */
    static void runWithoutOptions(String[] args) {
        ServerCommand command = new ServerCommand();
        if (args.length > 1) {
            command.configSources.setFile(args[1]);
        }
        command.run();
    }

    @Override
    public Integer call() {
        return Main.runCommand(this::run);
    }

    private void run() {
        ServerConfig config = configSources
                .createConfigBuilder(ProcessConfigSource.ofCurrentProcess())
                .build();
        Logger log = LoggerFactory.getLogger(ServerCommand.class);
        ServerLifecycle lifecycle = ServerLifecycle.createWithShutdownHook();
        CoordServer server = lifecycle.startServer(config);
        log.info("coord {} started with dataDir={}", Version.getVersion(), config.getDataDir());
        if (config.getSecurity().hasClientTls()) {
            log.info("Connect string for TLS: {}", server.secureConnectString());
        }
        if (config.getClientAddress().isPresent()) {
            log.info("Connect string: {}", server.connectString());
        } else if (!config.getSecurity().hasClientTls()) {
            log.warn("No client can connect to this member: set clientPort, or end its server.N line with ;2181");
        }
        server.adminAddress().ifPresent(address -> log.info("Console: {}", address));
        lifecycle.awaitTermination();
    }
}
