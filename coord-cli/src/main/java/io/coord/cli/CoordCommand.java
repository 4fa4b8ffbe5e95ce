package io.coord.cli;

import io.coord.server.internal.config.Version;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The top-level command: declares the subcommands and their shared options. */
@Command(
        name = "coord",
        description = "A ZooKeeper-compatible coordination server.",
        mixinStandardHelpOptions = true,
        versionProvider = CoordCommand.class,
        scope = ScopeType.INHERIT,
        subcommands = {
            ServerCommand.class,
            EnsembleCommand.class,
            StatusCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            ExportCommand.class,
            InspectCommand.class,
            ForceQuorumCommand.class
        })
final class CoordCommand implements IVersionProvider {
    static int execute(String[] args) {
        return new CommandLine(new CoordCommand())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(args);
    }

    @Option(
            names = {"-v", "--verbose"},
            scope = ScopeType.INHERIT,
            description = "Log debug messages and stack traces.")
    void setVerbose(boolean verbose) {
        if (verbose) {
            LogbackProvider.enableDebugLogging();
        }
    }

    @Override
    public String[] getVersion() {
        return new String[] {"coord " + Version.getVersion()};
    }
}
