package io.coord.bench.scenario;

import io.coord.bench.cluster.DirectoryTree;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Detects that a snapshot has started and completed, by polling a data directory about once a second. */
final class SnapshotDetector {
    private static final String NAME_PREFIX = "snapshot";

    private final DirectoryTree dataDirectory;
    private final Set<Path> ignoredFiles;
    private Map<Path, Long> latestSizes;
    private boolean firstPoll = true;

    SnapshotDetector(DirectoryTree dataDirectory) throws IOException {
        this.dataDirectory = dataDirectory;
        latestSizes = dataDirectory.getFileSizes(NAME_PREFIX);
        ignoredFiles = new HashSet<>(latestSizes.keySet());
    }

    /** Returns whether a new snapshot file has the same size as in the previous poll. */
    boolean pollForCompletedSnapshot() throws IOException {
        Map<Path, Long> previousSizes = latestSizes;
        latestSizes = dataDirectory.getFileSizes(NAME_PREFIX);
        if (firstPoll) {
            // A file that appears this early may have been started, under a temporary name, before this detector.
            ignoredFiles.addAll(latestSizes.keySet());
            firstPoll = false;
        }
        return latestSizes.entrySet().stream()
                .anyMatch(file -> !ignoredFiles.contains(file.getKey())
                        && file.getValue().equals(previousSizes.get(file.getKey())));
    }
}
