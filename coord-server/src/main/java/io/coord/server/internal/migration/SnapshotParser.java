package io.coord.server.internal.migration;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.server.CoordException;
import io.coord.server.internal.backup.IoErrorMessages;
import io.coord.server.internal.backup.ProgressLogger;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.apache.zookeeper.data.StatPersisted;

/** Parses a ZooKeeper snapshot: a header, the sessions, the ACL table, the nodes and, since 3.6, a trailer. */
final class SnapshotParser {
    /** "ZKSN" in ASCII. */
    static final int MAGIC = 0x5A4B534E;

    static final String END_MARKER = "/";
    /** The key of the open ACL, which is not stored in the table. */
    static final long OPEN_ACL_KEY = -1;

    /** The two parts of the trailer are untagged and optional, so they can be distinguished only by size. */
    private static final int DIGEST_BYTES = 33;

    private static final int LAST_ZXID_BYTES = 21;

    private final SnapshotInput in;
    private final ImportDataTree tree;
    private final Map<Long, List<AclEntry>> acls = new HashMap<>(Map.of(OPEN_ACL_KEY, AclEntry.OPEN));

    private SnapshotParser(InputStream in, ImportDataTree tree) {
        this.in = new SnapshotInput(in);
        this.tree = tree;
    }

    /**
     * Loads {@code file} into the empty {@code tree}. Returns the zxid at which writing ended, or 0 if the file does
     * not record it.
     */
    static long parse(Path file, ImportDataTree tree) throws IOException {
        try (InputStream fileInput = Files.newInputStream(file)) {
            try (InputStream decompressed = openDecompressed(file, fileInput)) {
                return new SnapshotParser(decompressed, tree)
                        .parseSnapshot(new ProgressLogger("Reading " + file, "znodes"));
            } catch (IOException e) {
                throw new UnusableSnapshotException(file + " is corrupt: " + IoErrorMessages.describeFailure(e));
            }
        }
    }

    private static InputStream openDecompressed(Path file, InputStream fileInput) throws IOException {
        if (file.toString().endsWith(".gz")) {
            return new GZIPInputStream(fileInput, 64 * 1024);
        }
        if (!file.toString().endsWith(".snappy")) {
            return fileInput;
        }
        try {
            return new SnappyInput(fileInput);
        } catch (LinkageError e) {
            throw new CoordException(
                    "cannot read " + file + ": org.xerial.snappy:snappy-java is required on the class path (" + e + ")",
                    e);
        }
    }

    private long parseSnapshot(ProgressLogger progress) throws IOException {
        if (in.readInt() != MAGIC) {
            throw new IOException("wrong magic number for a snapshot");
        }
        in.readInt(); // Skip the format version and the database id, which have never changed.
        in.readLong();
        for (int remaining = in.readInt(); remaining > 0; remaining--) {
            tree.getSessionTimeouts().put(in.readLong(), in.readInt());
        }
        for (int remaining = in.readInt(); remaining > 0; remaining--) {
            acls.put(in.readLong(), readAcl());
        }
        for (String path = in.readString(); !path.equals(END_MARKER); path = in.readString()) {
            if (!tree.putNode(path, new ImportedNode(in.readBytes(), acls.get(in.readLong()), readStat()))) {
                throw new IOException("a node has no parent in the snapshot");
            }
            progress.addUnits(1);
        }
        in.verifySeal();
        return readTrailer();
    }

    private List<AclEntry> readAcl() throws IOException {
        List<AclEntry> acl = new ArrayList<>();
        for (int remaining = in.readInt(); remaining > 0; remaining--) {
            acl.add(new AclEntry(in.readInt(), new Identity(in.readString(), in.readString())));
        }
        // ZooKeeper treats an empty ACL as open.
        return acl.isEmpty() ? AclEntry.OPEN : acl;
    }

    private StatPersisted readStat() throws IOException {
        return new StatPersisted(
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readInt(),
                in.readInt(),
                in.readInt(),
                in.readLong(),
                in.readLong());
    }

    private long readTrailer() throws IOException {
        long endZxid = 0;
        if (in.getRemainingBytes() >= DIGEST_BYTES) {
            endZxid = in.readLong();
            in.readInt(); // Skip the digest's version and value. The log has newer digests.
            in.readLong();
            in.verifySeal();
        }
        if (in.getRemainingBytes() >= LAST_ZXID_BYTES) {
            endZxid = Math.max(endZxid, in.readLong());
            in.verifySeal();
        }
        return endZxid;
    }
}
