package io.coord.server.internal.backup;

import io.coord.core.internal.session.Session;
import io.coord.zab.internal.log.EntryBatch;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.storage.CorruptionException;
import io.coord.zab.internal.storage.Manifest;
import io.coord.zab.internal.storage.Manifest.LogFile;
import io.coord.zab.internal.storage.Manifest.SnapshotFile;
import io.coord.zab.internal.storage.ReadOnlyStorage;
import io.coord.zab.internal.storage.SnapshotAndLogVisitor;
import io.coord.zab.internal.storage.StorageConfig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** Prints the contents of a member's files or a backup, line by line. It is read-only and takes no lock. */
public final class DataInspector {
    private final Consumer<String> output;

    public DataInspector(Consumer<String> output) {
        this.output = output;
    }

    /**
     * Verifies and lists every file, and then prints a summary of the resulting state. If any file is corrupt, throws
     * after the list.
     */
    public void verify(StorageConfig config) throws IOException {
        ReadOnlyStorage storage = OfflineStateLoader.openStorage(config);
        Manifest manifest = storage.getManifest();
        OptionalLong committedZxid = storage.getCommittedZxid();
        output.accept("directory " + Long.toHexString(manifest.directoryId()) + ", epoch "
                + manifest.hardState().epoch()
                + (committedZxid.isPresent()
                        ? ", committed at least to " + Zxid.toString(committedZxid.getAsLong())
                        : ""));
        List<CorruptionException> corruptions = new ArrayList<>();
        for (SnapshotFile file : manifest.snapshots()) {
            checkFile(file.fileName(), corruptions, counter -> {
                storage.readSnapshot(file, counter);
                return "the state at " + Zxid.toString(file.zxid());
            });
        }
        for (LogFile file : manifest.logFiles()) {
            checkFile(file.fileName(), corruptions, counter -> {
                long lastZxid = storage.readSegment(file, file.startZxid(), Long.MAX_VALUE, counter);
                return counter.entryCount + " entries after " + Zxid.toString(file.startZxid()) + ", up to "
                        + Zxid.toString(lastZxid);
            });
        }
        if (!corruptions.isEmpty()) {
            throw corruptions.getFirst();
        }
        output.accept("whole: " + OfflineStateLoader.loadState(storage));
    }

    public void verify(Path backup) throws IOException {
        output.accept("whole: " + OfflineStateLoader.loadBackup(backup));
    }

    /** Prints every entry of every segment, and then checks that the history is complete. */
    public void printLog(StorageConfig config) throws IOException {
        ReadOnlyStorage storage = OfflineStateLoader.openStorage(config);
        for (LogFile file : storage.getManifest().logFiles()) {
            storage.readSegment(file, file.startZxid(), Long.MAX_VALUE, new LogPrinter());
        }
        storage.readSnapshotAndLog(Long.MAX_VALUE, new CountingVisitor());
    }

    public void printLog(Path backup) throws IOException {
        BackupFile.read(backup, new LogPrinter());
    }

    /** Prints the state after the entire log or, if {@code snapshotOnly}, the state in the newest snapshot. */
    public void printState(StorageConfig config, boolean snapshotOnly) throws IOException {
        LogReplayer replayer = new LogReplayer();
        OfflineStateLoader.openStorage(config).readSnapshotAndLog(snapshotOnly ? 0 : Long.MAX_VALUE, replayer);
        printSessionsAndNodes(replayer.finishReplay());
    }

    public void printSessionsAndNodes(StateAndZxid state) {
        output.accept(state.toString());
        state.state().getSessions().stream()
                .sorted(Comparator.comparingLong(Session::getId))
                .forEach(session -> output.accept(EntryFormatter.formatSession(session)));
        state.state().dumpNodes().forEach(node -> output.accept(EntryFormatter.formatNode(node)));
    }

    private void checkFile(String fileName, List<CorruptionException> corruptions, FileCheck fileCheck)
            throws IOException {
        CountingVisitor counter = new CountingVisitor();
        try {
            output.accept(
                    fileName + ": ok, " + fileCheck.readAndDescribe(counter) + ", " + counter.sizeBytes + " bytes");
        } catch (CorruptionException e) {
            output.accept(fileName + ": DAMAGED at offset " + e.getOffset());
            corruptions.add(e);
        }
    }

    @FunctionalInterface
    private interface FileCheck {
        String readAndDescribe(CountingVisitor counter) throws IOException;
    }

    /** Counts the visited bytes and entries. */
    static class CountingVisitor implements SnapshotAndLogVisitor {
        long sizeBytes;
        long entryCount;

        @Override
        public void visitStart(long snapshotZxid) {}

        @Override
        public void visitChunk(ByteBuffer chunk) {
            sizeBytes += chunk.remaining();
        }

        @Override
        public void visitBatch(EntryBatch batch) {
            sizeBytes += batch.getEncodedLength();
            entryCount += batch.getEntryCount();
        }
    }

    private final class LogPrinter extends CountingVisitor {
        @Override
        public void visitBatch(EntryBatch batch) {
            String time = " " + Instant.ofEpochMilli(batch.getTimeMillis()) + " ";
            if (batch.getKind() == EntryBatch.Kind.CONTROL) {
                output.accept(Zxid.toString(batch.getFirstZxid())
                        + time
                        + EntryFormatter.formatControlEntry(batch.getFirstEntry()));
            } else {
                batch.forEach((zxid, bytes, offset, length) -> output.accept(
                        Zxid.toString(zxid) + time + EntryFormatter.formatCommand(bytes, offset, length)));
            }
        }
    }
}
