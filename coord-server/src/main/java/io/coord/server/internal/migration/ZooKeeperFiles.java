package io.coord.server.internal.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.zab.internal.disk.LocalDisk;
import io.coord.zab.internal.storage.StorageConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The ZooKeeper files in a member's directories.
 *
 * @param snapshots keyed by the last zxid that was applied when writing began
 * @param logs keyed by the zxid of the first record
 * @param epochFiles {@code currentEpoch} and {@code acceptedEpoch}, if they exist
 */
record ZooKeeperFiles(NavigableMap<Long, Path> snapshots, NavigableMap<Long, Path> logs, List<Path> epochFiles) {
    static final String VERSION_DIRECTORY = "version-2";
    static final String CURRENT_EPOCH = "currentEpoch";
    static final String ACCEPTED_EPOCH = "acceptedEpoch";

    private static final Pattern SNAPSHOT_NAME = Pattern.compile("snapshot\\.(\\p{XDigit}{1,16})(\\.gz|\\.snappy)?");
    private static final Pattern LOG_NAME = Pattern.compile("log\\.(\\p{XDigit}{1,16})");

    /**
     * Searches both directories for snapshots and logs, so that none is missed after a change of {@code dataLogDir}.
     */
    static ZooKeeperFiles findFiles(StorageConfig config) throws IOException {
        ZooKeeperFiles files = new ZooKeeperFiles(new TreeMap<>(), new TreeMap<>(), new ArrayList<>());
        for (Path directory : getDirectories(config)) {
            Path versionDirectory = directory.resolve(VERSION_DIRECTORY);
            if (Files.exists(versionDirectory)) {
                for (String fileName : new LocalDisk().list(versionDirectory)) {
                    files.addFile(versionDirectory.resolve(fileName), fileName);
                }
            }
        }
        return files;
    }

    /** Returns the data directory, followed by the log directory if it is different. */
    static List<Path> getDirectories(StorageConfig config) {
        return Stream.of(config.dataDir(), config.dataLogDir()).distinct().toList();
    }

    boolean isEmpty() {
        return snapshots.isEmpty() && logs.isEmpty();
    }

    List<Path> getAllFiles() {
        return Stream.of(snapshots.values(), logs.values(), epochFiles)
                .flatMap(Collection::stream)
                .toList();
    }

    /** Returns whether a running ZooKeeper may modify {@code file} without changing its name or size. */
    boolean canChangeInPlace(Path file) {
        return epochFiles.contains(file) || isNewest(file, logs) || isNewest(file, snapshots);
    }

    /** Returns the value of an epoch file, or 0 if the file does not exist, as on a standalone server. */
    int readEpoch(String fileName) throws IOException {
        for (Path file : epochFiles) {
            if (file.endsWith(fileName)) {
                String text = new String(Files.readAllBytes(file), UTF_8).strip();
                if (!text.matches("[0-9]{1,9}")) {
                    throw new IOException(file + " does not contain a valid epoch");
                }
                return Integer.parseInt(text);
            }
        }
        return 0;
    }

    private void addFile(Path file, String fileName) {
        Matcher snapshotMatcher = SNAPSHOT_NAME.matcher(fileName);
        Matcher logMatcher = LOG_NAME.matcher(fileName);
        if (snapshotMatcher.matches()) {
            snapshots.putIfAbsent(Long.parseUnsignedLong(snapshotMatcher.group(1), 16), file);
        } else if (logMatcher.matches()) {
            logs.put(Long.parseUnsignedLong(logMatcher.group(1), 16), file);
        } else if (fileName.equals(CURRENT_EPOCH) || fileName.equals(ACCEPTED_EPOCH)) {
            epochFiles.add(file);
        }
    }

    private static boolean isNewest(Path file, NavigableMap<Long, Path> files) {
        return !files.isEmpty() && files.lastEntry().getValue().equals(file);
    }
}
