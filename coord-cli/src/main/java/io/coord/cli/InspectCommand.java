package io.coord.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.server.CoordException;
import io.coord.server.internal.backup.DataInspector;
import io.coord.server.internal.backup.OfflineStateLoader;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.migration.ZooKeeperImporter;
import io.coord.zab.internal.storage.StorageConfig;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code coord inspect}. */
@Command(
        name = "inspect",
        description = "List and verify a member's files or a backup, or print their contents.",
        footer = {"", "Read-only. Exits with 1 if files are corrupt or missing. Node data is printed as it is stored."})
final class InspectCommand extends DataCommand {
    /** What to print instead of the file list. */
    enum PrintMode {
        LOG,
        SNAPSHOT,
        TREE
    }

    @Option(names = "--from", paramLabel = "FILE", description = "Read this backup instead of a member's files.")
    private @Nullable Path backup;

    @Option(
            names = "--print",
            paramLabel = "WHAT",
            description = "log: every entry. snapshot: the sessions and nodes of the newest snapshot."
                    + " tree: the sessions and nodes after replaying the log.")
    private @Nullable PrintMode printMode;

    @Override
    void run() throws IOException {
        PrintWriter out = new PrintWriter(System.out, false, UTF_8);
        try {
            DataInspector inspector = new DataInspector(out::println);
            if (backup != null) {
                inspectBackup(backup, inspector);
            } else {
                inspectStorage(loadConfig(), inspector, out);
            }
        } finally {
            out.flush();
        }
    }

    private void inspectBackup(Path file, DataInspector inspector) throws IOException {
        switch (printMode) {
            case null -> inspector.verify(file);
            case LOG -> inspector.printLog(file);
            case SNAPSHOT -> throw new CoordException("--print must be log or tree for a backup");
            case TREE -> inspector.printSessionsAndNodes(OfflineStateLoader.loadBackup(file));
        }
    }

    private void inspectStorage(ServerConfig config, DataInspector inspector, PrintWriter out) throws IOException {
        StorageConfig storage = config.toStorageConfig();
        switch (printMode) {
            case null -> verifyStorage(config, inspector, out);
            case LOG -> inspector.printLog(storage);
            case SNAPSHOT, TREE -> inspector.printState(storage, printMode == PrintMode.SNAPSHOT);
        }
    }

    private static void verifyStorage(ServerConfig config, DataInspector inspector, PrintWriter out)
            throws IOException {
        Optional<String> importSummary = ZooKeeperImporter.dryRunImport(config);
        if (importSummary.isPresent()) {
            out.println("ZooKeeper's files, not imported yet: " + importSummary.get());
        } else {
            inspector.verify(config.toStorageConfig());
        }
    }
}
