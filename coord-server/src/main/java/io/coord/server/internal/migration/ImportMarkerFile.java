package io.coord.server.internal.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.server.internal.backup.AtomicFileWriter;
import io.coord.zab.internal.disk.LocalDisk;
import io.coord.zab.internal.storage.StorageConfig;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/**
 * Records the state of ZooKeeper's files at the time of the import. The marker is stored next to coord's directories,
 * not in them, so that it survives their deletion.
 *
 * @param fingerprints for each file name, the size and, if the file can change in place, a space and a checksum
 */
record ImportMarkerFile(Map<String, String> fingerprints) {
    static final String FILE_NAME = "coord-import";

    private static final String HEADER = "# ZooKeeper's files as coord found them. Keep this as long as they remain.";

    static ImportMarkerFile of(ZooKeeperFiles zooKeeperFiles) throws IOException {
        Map<String, String> fingerprints = new TreeMap<>();
        for (Path file : zooKeeperFiles.getAllFiles()) {
            fingerprints.put(
                    file.getFileName().toString(), computeFingerprint(file, zooKeeperFiles.canChangeInPlace(file)));
        }
        return new ImportMarkerFile(fingerprints);
    }

    /** Reads the marker from the data directory or, if it is missing there, from the log directory. */
    static Optional<ImportMarkerFile> read(StorageConfig config) throws IOException {
        for (Path directory : ZooKeeperFiles.getDirectories(config)) {
            Path file = directory.resolve(FILE_NAME);
            if (new LocalDisk().exists(file)) {
                Map<String, String> fingerprints = new TreeMap<>();
                new String(Files.readAllBytes(file), UTF_8)
                        .lines()
                        .map(line -> line.split(" ", 2))
                        .filter(fields -> fields.length == 2 && !fields[0].equals("#"))
                        .forEach(fields -> fingerprints.put(fields[0], fields[1]));
                return Optional.of(new ImportMarkerFile(fingerprints));
            }
        }
        return Optional.empty();
    }

    void write(StorageConfig config) throws IOException {
        StringJoiner text = new StringJoiner("\n", HEADER + "\n", "\n");
        fingerprints.forEach((name, fingerprint) -> text.add(name + " " + fingerprint));
        for (Path directory : ZooKeeperFiles.getDirectories(config)) {
            try (AtomicFileWriter fileWriter = new AtomicFileWriter(directory.resolve(FILE_NAME))) {
                fileWriter.getOutputStream().write(text.toString().getBytes(UTF_8));
                fileWriter.commit(StandardCopyOption.ATOMIC_MOVE);
            }
        }
    }

    /** Describes the first file that is new or modified. A missing file is not a change, because it was only purged. */
    Optional<String> findChange(ZooKeeperFiles zooKeeperFiles) throws IOException {
        for (Path file : zooKeeperFiles.getAllFiles()) {
            String recorded = fingerprints.get(file.getFileName().toString());
            if (recorded == null) {
                return Optional.of(file + " is new");
            }
            if (!recorded.equals(computeFingerprint(file, recorded.contains(" ")))) {
                return Optional.of(file + " was modified");
            }
        }
        return Optional.empty();
    }

    private static String computeFingerprint(Path file, boolean withChecksum) throws IOException {
        if (!withChecksum) {
            return Long.toString(Files.size(file));
        }
        try (CheckedInputStream in = new CheckedInputStream(Files.newInputStream(file), new CRC32C())) {
            return in.transferTo(OutputStream.nullOutputStream()) + " "
                    + Long.toHexString(in.getChecksum().getValue());
        }
    }
}
