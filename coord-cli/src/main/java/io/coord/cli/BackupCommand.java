package io.coord.cli;

import io.coord.server.CoordException;
import io.coord.server.internal.backup.Backup;
import io.coord.server.internal.backup.StateAndZxid;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code coord backup}. */
@Command(
        name = "backup",
        description = "Save a member's committed data to one file. The member may be running.",
        footer = {
            "",
            "The backup is verified by loading it before it is renamed to FILE. This needs as much heap as a server."
        })
final class BackupCommand extends DataCommand {
    private static final String TOKEN_VARIABLE = "COORD_ADMIN_TOKEN";

    @Option(
            names = "--to",
            required = true,
            paramLabel = "FILE",
            description = "The backup file to create. It must not exist.")
    private Path backupFile = Path.of("");

    @Option(
            names = "--url",
            paramLabel = "URL",
            description =
                    "Download from a member's admin server, such as http://127.0.0.1:8080, instead of reading local files.")
    private @Nullable URI url;

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "A file that contains the admin token for --url (default: the environment variable "
                    + TOKEN_VARIABLE + ").")
    private @Nullable Path tokenFile;

    @Override
    void run() throws IOException {
        StateAndZxid saved = url == null
                ? Backup.createBackup(loadStorageConfig(), backupFile)
                : Backup.saveAndVerify(new BackupDownloader(url, readToken()), backupFile);
        System.out.println("Saved and verified " + saved + " in " + backupFile);
    }

    private String readToken() throws IOException {
        String token = tokenFile == null ? System.getenv(TOKEN_VARIABLE) : Files.readString(tokenFile);
        if (token == null || token.isBlank()) {
            throw new CoordException("--url requires the admin token; use --token-file or set " + TOKEN_VARIABLE);
        }
        return token.strip();
    }
}
