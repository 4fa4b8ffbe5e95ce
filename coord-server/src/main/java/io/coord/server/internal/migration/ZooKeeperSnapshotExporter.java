package io.coord.server.internal.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.NodeRecord;
import io.coord.core.internal.tree.NodeStat;
import io.coord.server.internal.backup.AtomicFileWriter;
import io.coord.server.internal.backup.ProgressLogger;
import io.coord.server.internal.backup.StateAndZxid;
import io.coord.zab.internal.disk.LocalDisk;
import java.io.BufferedOutputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.Adler32;
import java.util.zip.CheckedOutputStream;
import org.apache.jute.BinaryOutputArchive;
import org.apache.jute.OutputArchive;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.data.StatPersisted;

/** Writes a state as a single ZooKeeper snapshot, in the format that every release since 3.4 reads. */
public final class ZooKeeperSnapshotExporter {
    private static final int FORMAT_VERSION = 2;
    private static final long DATABASE_ID = -1;

    private final CheckedOutputStream checkedOutput;
    private final DataOutputStream out;
    private final OutputArchive archive;
    private final Map<List<AclEntry>, Long> aclKeys = new LinkedHashMap<>();
    private final ProgressLogger progress = new ProgressLogger("Writing", "znodes");

    private ZooKeeperSnapshotExporter(OutputStream target) {
        checkedOutput = new CheckedOutputStream(target, new Adler32());
        out = new DataOutputStream(new BufferedOutputStream(checkedOutput, 64 * 1024));
        archive = new Utf8OutputArchive(out);
    }

    /**
     * Writes {@code state} so that ZooKeeper can use {@code dataDir} as its data directory.
     *
     * @return the snapshot file
     * @throws IOException if {@code dataDir} already contains ZooKeeper files, which would be mixed with the new
     *     snapshot
     */
    public static Path exportState(StateAndZxid state, Path dataDir) throws IOException {
        Path versionDirectory = dataDir.resolve(ZooKeeperFiles.VERSION_DIRECTORY);
        if (!new LocalDisk().list(versionDirectory).isEmpty()) {
            throw new IOException(versionDirectory + " is not empty");
        }
        Path file = Files.createDirectories(versionDirectory).resolve("snapshot." + Long.toHexString(state.zxid()));
        try (AtomicFileWriter fileWriter = new AtomicFileWriter(file)) {
            new ZooKeeperSnapshotExporter(fileWriter.getOutputStream()).writeSnapshot(state.state());
            fileWriter.commit();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        return file;
    }

    private void writeSnapshot(CoordStateMachine state) throws IOException {
        archive.writeInt(SnapshotParser.MAGIC, "magic");
        archive.writeInt(FORMAT_VERSION, "version");
        archive.writeLong(DATABASE_ID, "databaseId");
        archive.writeInt(state.getSessions().size(), "sessionCount");
        for (Session session : state.getSessions()) {
            archive.writeLong(session.getId(), "sessionId");
            archive.writeInt(session.getTimeoutMillis(), "timeoutMillis");
        }
        state.forEachNode(node -> {
            if (!node.acl().equals(AclEntry.OPEN)) {
                aclKeys.putIfAbsent(node.acl(), aclKeys.size() + 1L);
            }
        });
        writeAcls();
        state.forEachNode(this::writeNode);
        archive.writeString(SnapshotParser.END_MARKER, "endMarker");
        out.flush();
        archive.writeLong(checkedOutput.getChecksum().getValue(), "checksum");
        archive.writeString(SnapshotParser.END_MARKER, "endMarker");
        out.flush();
    }

    private void writeAcls() throws IOException {
        archive.writeInt(aclKeys.size(), "aclCount");
        for (Map.Entry<List<AclEntry>, Long> keyedAcl : aclKeys.entrySet()) {
            archive.writeLong(keyedAcl.getValue(), "aclKey");
            archive.writeInt(keyedAcl.getKey().size(), "entryCount");
            for (AclEntry entry : keyedAcl.getKey()) {
                Id id = new Id(entry.identity().scheme(), entry.identity().id());
                archive.writeRecord(new ACL(entry.permissions(), id), "entry");
            }
        }
    }

    private void writeNode(NodeRecord node) {
        try {
            archive.writeBuffer(
                    node.path().equals(NodePath.ROOT)
                            ? new byte[0]
                            : node.path().getBytes(),
                    "path");
            archive.writeBuffer(node.data(), "data");
            archive.writeLong(aclKeys.getOrDefault(node.acl(), SnapshotParser.OPEN_ACL_KEY), "aclKey");
            archive.writeRecord(toStatPersisted(node), "stat");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        progress.addUnits(1);
    }

    private static StatPersisted toStatPersisted(NodeRecord node) {
        NodeStat stat = node.stat();
        return new StatPersisted(
                stat.czxid(),
                stat.mzxid(),
                stat.ctime(),
                stat.mtime(),
                stat.version(),
                node.childCreateCount(),
                stat.aversion(),
                EphemeralOwnerCodec.encode(node.type()),
                stat.pzxid());
    }

    /** Jute encodes each half of a surrogate pair separately, which is not UTF-8 and which Jute cannot read back. */
    private static final class Utf8OutputArchive extends BinaryOutputArchive {
        Utf8OutputArchive(DataOutput out) {
            super(out);
        }

        @Override
        public void writeString(String text, String tag) throws IOException {
            writeBuffer(text.getBytes(UTF_8), tag);
        }
    }
}
