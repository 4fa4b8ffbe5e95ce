package io.coord.server.internal.migration;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.tree.NodeType;
import io.coord.server.internal.backup.ProgressLogger;
import io.coord.zab.internal.log.Zxid;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.apache.jute.BinaryInputArchive;
import org.apache.jute.Record;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.data.StatPersisted;
import org.apache.zookeeper.txn.CheckVersionTxn;
import org.apache.zookeeper.txn.CloseSessionTxn;
import org.apache.zookeeper.txn.CreateContainerTxn;
import org.apache.zookeeper.txn.CreateSessionTxn;
import org.apache.zookeeper.txn.CreateTTLTxn;
import org.apache.zookeeper.txn.CreateTxnV0;
import org.apache.zookeeper.txn.DeleteTxn;
import org.apache.zookeeper.txn.ErrorTxn;
import org.apache.zookeeper.txn.MultiTxn;
import org.apache.zookeeper.txn.SetACLTxn;
import org.apache.zookeeper.txn.SetDataTxn;
import org.apache.zookeeper.txn.Txn;
import org.apache.zookeeper.txn.TxnDigest;
import org.apache.zookeeper.txn.TxnHeader;
import org.jspecify.annotations.Nullable;

/** Applies ZooKeeper's logged transactions to a tree, and fails if any is missing. */
final class TxnLogReplayer {
    private static final int CLOSE_SESSION = -11;
    private static final int CREATE_SESSION = -10;
    private static final int ERROR = -1;
    private static final int CREATE = 1;
    private static final int DELETE = 2;
    private static final int SET_DATA = 5;
    private static final int SET_ACL = 7;
    private static final int CHECK = 13;
    private static final int MULTI = 14;
    private static final int CREATE2 = 15;
    private static final int RECONFIG = 16;
    private static final int CREATE_CONTAINER = 19;
    private static final int DELETE_CONTAINER = 20;
    private static final int CREATE_TTL = 21;

    private static final int DIGEST_VERSION = 2;
    private static final int DIGEST_BYTES = Integer.BYTES + Long.BYTES;

    private final ImportDataTree tree;
    private final TxnHeader header = new TxnHeader();
    private long lastZxid;
    private OptionalLong digest = OptionalLong.empty();

    /** @param afterZxid the last zxid that {@code tree} is guaranteed to reflect */
    TxnLogReplayer(ImportDataTree tree, long afterZxid) {
        this.tree = tree;
        lastZxid = afterZxid;
    }

    long getLastZxid() {
        return lastZxid;
    }

    /** Returns ZooKeeper's tree digest after the last transaction, if it logged one. */
    OptionalLong getDigest() {
        return digest;
    }

    void replayLog(Path logFile) throws IOException {
        ProgressLogger progress = new ProgressLogger("Replaying " + logFile, "transactions");
        try (TxnLogReader reader = new TxnLogReader(logFile)) {
            for (byte[] payload = reader.readNextPayload(); payload != null; payload = reader.readNextPayload()) {
                TxnBody body = new TxnBody(payload);
                long zxid = body.readRecord(header).getZxid();
                if (zxid > lastZxid) {
                    requireNoGap(logFile, zxid);
                    applyTxn(header.getType(), body);
                    lastZxid = zxid;
                    digest = body.hasOnlyDigest()
                            ? OptionalLong.of(body.readRecord(new TxnDigest()).getTreeDigest())
                            : OptionalLong.empty();
                }
                progress.addUnits(1);
            }
        }
    }

    private void requireNoGap(Path logFile, long zxid) throws IOException {
        boolean beginsEpoch = Zxid.getEpoch(zxid) > Zxid.getEpoch(lastZxid) && Zxid.getCounter(zxid) == 1;
        if (zxid != lastZxid + 1 && !beginsEpoch) {
            throw new IOException("the transactions between " + Zxid.toString(lastZxid) + " and " + Zxid.toString(zxid)
                    + " are missing from " + logFile + " and the log before it");
        }
    }

    private void applyTxn(int type, TxnBody body) throws IOException {
        switch (type) {
            case CREATE_SESSION ->
                tree.getSessionTimeouts()
                        .put(
                                header.getClientId(),
                                body.readRecord(new CreateSessionTxn()).getTimeOut());
            case CLOSE_SESSION -> applyCloseSession(body);
            case MULTI -> applyMulti(body.readRecord(new MultiTxn()).getTxns());
            default -> applyNodeTxn(type, body);
        }
    }

    private void applyNodeTxn(int type, TxnBody body) throws IOException {
        switch (type) {
            case CREATE, CREATE2 -> {
                // The current CreateTxn format is CreateTxnV0 followed by the parent's cversion.
                CreateTxnV0 txn = body.readRecord(new CreateTxnV0());
                int parentCversion = body.bytes.isReadable() ? body.bytes.readInt() : ImportDataTree.UNKNOWN_CVERSION;
                long ephemeralOwner = txn.getEphemeral() ? header.getClientId() : 0;
                tree.createNode(txn.getPath(), newNode(txn.getData(), txn.getAcl(), ephemeralOwner), parentCversion);
            }
            case CREATE_CONTAINER -> {
                CreateContainerTxn txn = body.readRecord(new CreateContainerTxn());
                ImportedNode node =
                        newNode(txn.getData(), txn.getAcl(), EphemeralOwnerCodec.encode(NodeType.CONTAINER));
                tree.createNode(txn.getPath(), node, txn.getParentCVersion());
            }
            case CREATE_TTL -> {
                CreateTTLTxn txn = body.readRecord(new CreateTTLTxn());
                ImportedNode node = newNode(txn.getData(), txn.getAcl(), EphemeralOwnerCodec.encodeTtl(txn.getTtl()));
                tree.createNode(txn.getPath(), node, txn.getParentCVersion());
            }
            case DELETE, DELETE_CONTAINER ->
                tree.deleteNode(body.readRecord(new DeleteTxn()).getPath(), header.getZxid());
            case SET_DATA, RECONFIG -> applySetData(body.readRecord(new SetDataTxn()));
            case SET_ACL -> applySetAcl(body.readRecord(new SetACLTxn()));
            case CHECK -> body.readRecord(new CheckVersionTxn());
            case ERROR -> body.readRecord(new ErrorTxn());
            default ->
                throw new IOException(
                        "transaction " + Zxid.toString(header.getZxid()) + " has the unknown type " + type);
        }
    }

    /** Applies a multi unless it failed. ZooKeeper logs the operations before a failure as if they had succeeded. */
    private void applyMulti(List<Txn> operations) throws IOException {
        if (operations.stream().noneMatch(operation -> operation.getType() == ERROR)) {
            for (Txn operation : operations) {
                applyNodeTxn(operation.getType(), new TxnBody(operation.getData()));
            }
        }
    }

    /**
     * Closes the session. Since 3.6 the record may list its ephemeral nodes, so that parents are updated for children
     * that the snapshot missed.
     */
    private void applyCloseSession(TxnBody body) throws IOException {
        if (body.bytes.isReadable() && !body.hasOnlyDigest()) {
            for (String path : body.readRecord(new CloseSessionTxn()).getPaths2Delete()) {
                tree.deleteNode(path, header.getZxid());
            }
        }
        tree.closeSession(header.getClientId(), header.getZxid());
    }

    private void applySetData(SetDataTxn txn) {
        ImportedNode node = tree.findNode(txn.getPath());
        if (node != null) {
            node.data = txn.getData();
            node.stat.setVersion(txn.getVersion());
            node.stat.setMzxid(header.getZxid());
            node.stat.setMtime(header.getTime());
        }
    }

    private void applySetAcl(SetACLTxn txn) {
        ImportedNode node = tree.findNode(txn.getPath());
        if (node != null) {
            node.acl = convertAcl(txn.getAcl());
            node.stat.setAversion(txn.getVersion());
        }
    }

    private ImportedNode newNode(byte @Nullable [] data, @Nullable List<ACL> acl, long ephemeralOwner) {
        long zxid = header.getZxid();
        long time = header.getTime();
        return new ImportedNode(
                data, convertAcl(acl), new StatPersisted(zxid, zxid, time, time, 0, 0, 0, ephemeralOwner, zxid));
    }

    private static List<AclEntry> convertAcl(@Nullable List<ACL> loggedAcl) {
        List<AclEntry> acl = new ArrayList<>(1);
        for (ACL entry : loggedAcl == null ? List.<ACL>of() : loggedAcl) {
            Id id = entry.getId();
            acl.add(new AclEntry(
                    entry.getPerms(), new Identity(id.getScheme(), Objects.requireNonNullElse(id.getId(), ""))));
        }
        return acl.isEmpty() || acl.equals(AclEntry.OPEN) ? AclEntry.OPEN : acl;
    }

    /** The unread part of a transaction. */
    private static final class TxnBody {
        final ByteBuf bytes;
        private final BinaryInputArchive archive;

        TxnBody(byte[] array) {
            bytes = Unpooled.wrappedBuffer(array);
            archive = new BinaryInputArchive(new ByteBufInputStream(bytes), array.length, 0);
        }

        <R extends Record> R readRecord(R record) throws IOException {
            record.deserialize(archive, "");
            return record;
        }

        boolean hasOnlyDigest() {
            return bytes.readableBytes() == DIGEST_BYTES && bytes.getInt(bytes.readerIndex()) == DIGEST_VERSION;
        }
    }
}
