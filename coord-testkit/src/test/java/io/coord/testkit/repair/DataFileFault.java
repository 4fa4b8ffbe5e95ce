package io.coord.testkit.repair;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A corruption or loss of files, injected while a member is stopped. */
enum DataFileFault {
    LAST_RECORD_TRUNCATED(
            true, files -> MemberDataFiles.truncateFile(files.findNewestSegment(), files.findLogEndOffset() - 10)),
    LAST_RECORD_BIT_FLIP(
            true, files -> MemberDataFiles.flipBit(files.findNewestSegment(), files.findLogEndOffset() - 10)),
    GARBAGE_AFTER_LAST_RECORD(false, files -> {
        MemberDataFiles.truncateFile(files.findNewestSegment(), files.findLogEndOffset());
        MemberDataFiles.appendGarbage(files.findNewestSegment());
    }),
    GARBAGE_AFTER_EVERY_FILE(false, files -> {
        for (Path file : files.listAll()) {
            MemberDataFiles.appendGarbage(file);
        }
    }),
    LOCK_FILES_DELETED(false, files -> MemberDataFiles.deleteFiles(files.listByPrefix("lock"))),
    LOG_BIT_FLIP(true, files -> MemberDataFiles.flipBit(files.findNewestSegment(), files.findLogEndOffset() / 2)),
    LOG_HEADER_BIT_FLIP(true, files -> MemberDataFiles.flipBit(files.findNewestSegment(), 10)),
    MANIFEST_BIT_FLIP(true, files -> MemberDataFiles.flipMiddleBit(files.getManifestPath())),
    DIRECTORY_ID_BIT_FLIP(true, files -> MemberDataFiles.flipBit(files.getManifestPath(), 10)),
    NEWEST_SNAPSHOT_BIT_FLIP(true, files -> MemberDataFiles.flipMiddleBit(files.findNewestSnapshot())),
    LOG_TRUNCATED(
            true,
            files -> MemberDataFiles.truncateFile(files.findNewestSegment(), MemberDataFiles.FIRST_RECORD_OFFSET + 10)),
    LOG_DELETED(true, files -> MemberDataFiles.deleteFiles(files.listByPrefix("log-"))),
    MANIFEST_DELETED(true, files -> Files.delete(files.getManifestPath())),
    SNAPSHOTS_DELETED(false, files -> MemberDataFiles.deleteFiles(files.listSnapshots())),
    ALL_FILES_DELETED(false, files -> MemberDataFiles.deleteFiles(files.listAll()));

    interface DataFileMutation {
        void applyTo(MemberDataFiles files) throws IOException;
    }

    /** Whether the fault leaves unusable files, which the member must quarantine for the operator. */
    final boolean requiresQuarantine;

    final DataFileMutation mutation;

    DataFileFault(boolean requiresQuarantine, DataFileMutation mutation) {
        this.requiresQuarantine = requiresQuarantine;
        this.mutation = mutation;
    }
}
