package io.coord.server.internal.migration;

import io.coord.core.internal.CoordStateMachine;
import io.coord.server.internal.backup.IoErrorMessages;
import io.coord.server.internal.backup.StateAndZxid;
import io.coord.server.internal.config.Settings;
import io.coord.zab.internal.log.Zxid;
import io.coord.zab.internal.membership.BootstrapSnapshotId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The state that a ZooKeeper server would load at startup: its newest valid snapshot with the log replayed on top.
 *
 * @param snapshotId equal on all members whose files yield the same state
 */
record ZooKeeperDataLoader(StateAndZxid state, BootstrapSnapshotId snapshotId) {
    private static final Logger LOG = LoggerFactory.getLogger(ZooKeeperDataLoader.class);

    /** @throws IOException if the files are corrupt or transactions are missing */
    static ZooKeeperDataLoader load(ZooKeeperFiles files, boolean verifyDigest) throws IOException {
        if (files.snapshots().isEmpty()) {
            return loadFromLogsOnly(files);
        }
        // ZooKeeper's first snapshot is empty, and it takes the next one after logging. A later snapshot on its own
        // is a backup or an export.
        if (files.logs().isEmpty()
                && (files.snapshots().size() > 1 || files.snapshots().containsKey(0L))) {
            throw new IOException("the history is incomplete: "
                    + files.snapshots().lastEntry().getValue()
                    + " has no transaction log. Set dataLogDir (--data-log-dir) as for ZooKeeper. If there is no log,"
                    + " remove the other snapshots; if ZooKeeper never took a write, remove them all");
        }
        List<IOException> failures = new ArrayList<>();
        for (Map.Entry<Long, Path> snapshot : files.snapshots().descendingMap().entrySet()) {
            try {
                return loadFromSnapshot(files, snapshot.getValue(), snapshot.getKey(), verifyDigest);
            } catch (UnusableSnapshotException e) {
                LOG.warn("{}; trying the previous snapshot", e.getMessage());
                failures.add(e);
            } catch (IOException e) {
                throw failures.isEmpty()
                        ? e
                        : new IOException(
                                failures.getFirst().getMessage() + ", and " + IoErrorMessages.describeFailure(e), e);
            }
        }
        throw failures.getFirst();
    }

    private static ZooKeeperDataLoader loadFromSnapshot(
            ZooKeeperFiles files, Path snapshotFile, long zxid, boolean verifyDigest) throws IOException {
        ImportDataTree tree = new ImportDataTree();
        long endZxid = SnapshotParser.parse(snapshotFile, tree);
        TxnLogReplayer replayer = replayLogs(files, tree, zxid);
        long lastZxid = computeLastZxid(files, replayer);
        // A fuzzy snapshot may reflect any transaction up to endZxid, and a newer snapshot proves that more exist.
        long requiredZxid = Math.max(endZxid, files.snapshots().lastKey());
        // Only the log can stand in for a snapshot that was skipped, not the epoch that the member had joined.
        long reachedZxid = zxid == files.snapshots().lastKey() ? lastZxid : replayer.getLastZxid();
        if (reachedZxid < requiredZxid) {
            throw new UnusableSnapshotException(
                    snapshotFile + " is unusable: the log ends at " + Zxid.toString(reachedZxid)
                            + ", but the data had reached " + Zxid.toString(requiredZxid) + " (check dataLogDir)");
        }
        ZooKeeperStateConverter converter = new ZooKeeperStateConverter(lastZxid);
        ZooKeeperDataLoader loaded = convertState(converter, tree, replayer, lastZxid);
        if (replayer.getDigest().isPresent() && replayer.getDigest().getAsLong() != converter.getZooKeeperDigest()) {
            String message =
                    "the tree from " + snapshotFile + " and the log does not match the digest that ZooKeeper logged at "
                            + Zxid.toString(replayer.getLastZxid());
            if (verifyDigest) {
                throw new UnusableSnapshotException(
                        message + " (start this member with an empty directory to take the others' data, or set "
                                + Settings.IMPORT_VERIFY_DIGEST + "=false)");
            }
            LOG.warn("Importing although {}", message);
        }
        return loaded;
    }

    /** Supports ZooKeeper 3.4, which takes no snapshot until its log is long. Later releases start with a snapshot. */
    private static ZooKeeperDataLoader loadFromLogsOnly(ZooKeeperFiles files) throws IOException {
        ImportDataTree tree = ImportDataTree.ofNewServer();
        TxnLogReplayer replayer = replayLogs(files, tree, 0);
        if (replayer.getDigest().isPresent()) {
            throw new IOException(files.logs().firstEntry().getValue() + " has no snapshot (check dataDir)");
        }
        long lastZxid = computeLastZxid(files, replayer);
        return convertState(new ZooKeeperStateConverter(lastZxid), tree, replayer, lastZxid);
    }

    private static TxnLogReplayer replayLogs(ZooKeeperFiles files, ImportDataTree tree, long afterZxid)
            throws IOException {
        TxnLogReplayer replayer = new TxnLogReplayer(tree, afterZxid);
        long firstLogZxid = Objects.requireNonNullElse(files.logs().floorKey(afterZxid), afterZxid);
        for (Path logFile : files.logs().tailMap(firstLogZxid, true).values()) {
            replayer.replayLog(logFile);
        }
        return replayer;
    }

    /**
     * Returns the last replayed zxid, or the start of {@code currentEpoch} if that is higher, as ZooKeeper reports it.
     * A member that has joined an epoch is more up to date than any whose log ends in an earlier epoch, even before the
     * epoch's first transaction.
     */
    private static long computeLastZxid(ZooKeeperFiles files, TxnLogReplayer replayer) throws IOException {
        long epochStartZxid = Zxid.of(files.readEpoch(ZooKeeperFiles.CURRENT_EPOCH), 0);
        return Math.max(1, Math.max(replayer.getLastZxid(), epochStartZxid));
    }

    private static ZooKeeperDataLoader convertState(
            ZooKeeperStateConverter converter, ImportDataTree tree, TxnLogReplayer replayer, long zxid)
            throws IOException {
        CoordStateMachine state = converter.convertTree(tree, replayer.getLastZxid());
        return new ZooKeeperDataLoader(
                new StateAndZxid(state, zxid), BootstrapSnapshotId.ofImported(converter.getStateHash()));
    }
}
