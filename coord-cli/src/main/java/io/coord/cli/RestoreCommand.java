package io.coord.cli;

import io.coord.server.internal.backup.Restore;
import io.coord.server.internal.backup.StateAndZxid;
import io.coord.server.internal.migration.ZooKeeperImporter;
import io.coord.zab.internal.storage.StorageConfig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code coord restore}. */
@Command(
        name = "restore",
        description = "Restore a backup into a stopped member's empty data directory.",
        footer = {
            "",
            "Restore the same file on every member. All sessions expire, and their ephemeral nodes are deleted."
        })
final class RestoreCommand extends DataCommand {
    @Option(names = "--from", required = true, paramLabel = "FILE", description = "The backup file.")
    private Path backup = Path.of("");

    @Option(
            names = "--epoch",
            paramLabel = "N",
            description =
                    "The epoch of new zxids; must be the same on every member and above the ensemble's last epoch (default: from the system clock).")
    private @Nullable Long epoch;

    @Override
    void run() throws IOException {
        StorageConfig storage = loadStorageConfig();
        StateAndZxid restored =
                Restore.restoreBackup(storage, backup, epoch == null ? OptionalLong.empty() : OptionalLong.of(epoch));
        ZooKeeperImporter.markFilesSuperseded(storage);
        System.out.println("Restored " + restored + " in " + storage.dataDir());
    }
}
