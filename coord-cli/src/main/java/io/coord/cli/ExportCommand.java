package io.coord.cli;

import io.coord.server.internal.backup.OfflineStateLoader;
import io.coord.server.internal.backup.StateAndZxid;
import io.coord.server.internal.migration.ZooKeeperSnapshotExporter;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code coord export}. */
@Command(
        name = "export",
        description = "Write a data directory for Apache ZooKeeper, from a stopped member or a backup.",
        footer = {
            "",
            "Stop every member, export the one with the highest zxid, and copy the result to every ZooKeeper server."
        })
final class ExportCommand extends DataCommand {
    @Option(names = "--to", required = true, paramLabel = "DIR", description = "ZooKeeper's dataDir.")
    private Path directory = Path.of("");

    @Option(names = "--from", paramLabel = "FILE", description = "Read this backup instead of a member's files.")
    private @Nullable Path backup;

    @Override
    void run() throws IOException {
        StateAndZxid state = backup == null
                ? OfflineStateLoader.loadStoppedMember(loadStorageConfig())
                : OfflineStateLoader.loadBackup(backup);
        Path snapshot = ZooKeeperSnapshotExporter.exportState(state, directory);
        System.out.println("Exported " + state + " to " + snapshot);
        if (!state.state().getSessions().isEmpty()) {
            System.out.println(
                    "Sessions that were opened on coord cannot resume on ZooKeeper. Their clients see a session"
                            + " expiry, and their ephemeral nodes are deleted after one session timeout.");
        }
        if (state.state().getSettings().ttlEnabled()) {
            System.out.println("Start ZooKeeper with -Dzookeeper.extendedTypesEnabled=true to support TTL nodes.");
        }
    }
}
