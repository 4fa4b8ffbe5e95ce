package io.coord.testkit.repair;

import io.coord.zab.internal.disk.LocalDisk;
import io.coord.zab.internal.storage.LogReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Lists, copies and corrupts the data files of a stopped member. */
record MemberDataFiles(Path dataDir) {
    /** An offset past the segment header, inside the header of the first record. */
    static final long FIRST_RECORD_OFFSET = 28;

    Path getManifestPath() {
        return dataDir.resolve("coord-data/manifest");
    }

    /** Returns the snapshot files. Unlike {@link #listAll}, this is safe while the member is running. */
    List<Path> listSnapshots() throws IOException {
        try (Stream<Path> files = Files.list(getManifestPath().getParent())) {
            return files.filter(file -> file.getFileName().toString().startsWith("snapshot-"))
                    .toList();
        }
    }

    Path findNewestSnapshot() throws IOException {
        return Collections.max(listSnapshots());
    }

    Path findNewestSegment() throws IOException {
        return Collections.max(listByPrefix("log-"));
    }

    /** Returns the files whose names start with {@code prefix}, excluding quarantined ones. */
    List<Path> listByPrefix(String prefix) throws IOException {
        return listAll().stream()
                .filter(file ->
                        !isQuarantined(file) && file.getFileName().toString().startsWith(prefix))
                .toList();
    }

    List<Path> listQuarantined() throws IOException {
        return listAll().stream().filter(MemberDataFiles::isQuarantined).toList();
    }

    List<Path> listAll() throws IOException {
        try (Stream<Path> files = Files.walk(dataDir)) {
            return files.filter(Files::isRegularFile)
                    .filter(file -> !file.getParent().equals(dataDir))
                    .sorted()
                    .toList();
        }
    }

    Map<Path, ByteBuffer> readContents() throws IOException {
        Map<Path, ByteBuffer> contents = new TreeMap<>();
        for (Path file : listAll()) {
            contents.put(file, ByteBuffer.wrap(Files.readAllBytes(file)));
        }
        return contents;
    }

    void restoreContents(Map<Path, ByteBuffer> contents) throws IOException {
        deleteFiles(listAll());
        for (Map.Entry<Path, ByteBuffer> entry : contents.entrySet()) {
            Files.write(entry.getKey(), entry.getValue().array());
        }
    }

    /** Returns the offset in the newest segment at which the last batch ends. */
    long findLogEndOffset() throws IOException {
        try (LogReader reader = LogReader.open(new LocalDisk(), findNewestSegment())) {
            long endOffset = reader.getPosition();
            while (reader.readBatch() != null) {
                endOffset = reader.getPosition();
            }
            return endOffset;
        }
    }

    static void flipBit(Path file, long offset) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[Math.toIntExact(offset)] ^= 0x10;
        Files.write(file, bytes);
    }

    static void flipMiddleBit(Path file) throws IOException {
        flipBit(file, Files.size(file) / 2);
    }

    static void truncateFile(Path file, long length) throws IOException {
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), Math.toIntExact(length)));
    }

    static void appendGarbage(Path file) throws IOException {
        byte[] garbage = new byte[1000];
        new Random(1).nextBytes(garbage);
        Files.write(file, garbage, StandardOpenOption.APPEND);
    }

    static void deleteFiles(List<Path> files) throws IOException {
        for (Path file : files) {
            Files.delete(file);
        }
    }

    private static boolean isQuarantined(Path file) {
        return file.getParent().getFileName().toString().startsWith("damaged-");
    }
}
