package io.coord.zab.internal.storage;

import io.coord.zab.internal.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Records a vote with one sync, where replacing the manifest takes two. A marker is an empty file whose name holds the
 * epoch and votedFor, so it can be neither torn nor corrupted. It is needed only until the next manifest is written.
 *
 * <p>The marker in the data directory is synced. A second one in the log directory survives the loss of the first.
 */
final class VoteMarkers {
    private static final Pattern FILE_NAME = Pattern.compile("vote-([0-9a-f]{8})-([0-9a-f]{16})");

    private final StorageDirectories directories;

    VoteMarkers(StorageDirectories directories) {
        this.directories = directories;
    }

    /** Durably records the epoch and votedFor of {@code hardState}, whose epoch exceeds every recorded one. */
    void write(HardState hardState) throws IOException {
        List<Path> earlierMarkers = listMarkers();
        String fileName = "vote-" + HexFormat.of().toHexDigits(hardState.epoch()) + "-"
                + HexFormat.of().toHexDigits(hardState.votedFor());
        for (Path directory : getDirectories()) {
            directories
                    .getDisk()
                    .open(directory.resolve(fileName), Disk.Mode.CREATE)
                    .close();
        }
        directories.syncDirectory(directories.getDataDirectory());
        directories.deleteFiles(earlierMarkers);
    }

    /** Returns {@code manifestState}, updated with the marker of the highest later epoch, if there is one. */
    HardState read(HardState manifestState) throws IOException {
        HardState hardState = manifestState;
        for (Path marker : listMarkers()) {
            Matcher fields = FILE_NAME.matcher(marker.getFileName().toString());
            if (fields.matches() && HexFormat.fromHexDigits(fields.group(1)) > hardState.epoch()) {
                hardState = new HardState(
                        HexFormat.fromHexDigits(fields.group(1)),
                        HexFormat.fromHexDigitsToLong(fields.group(2)),
                        manifestState.attachment());
            }
        }
        return hardState;
    }

    void deleteAll() throws IOException {
        directories.deleteFiles(listMarkers());
    }

    private List<Path> listMarkers() throws IOException {
        List<Path> markers = new ArrayList<>();
        for (Path directory : getDirectories()) {
            markers.addAll(directories.listMatchingFiles(directory, FILE_NAME.pattern()));
        }
        return markers;
    }

    private List<Path> getDirectories() {
        return List.of(directories.getDataDirectory(), directories.getLogDirectory());
    }
}
