package io.coord.server.internal.migration;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.StateMachineBuilder;
import io.coord.core.internal.WatchAndReplyLimits;
import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.NodeRecord;
import io.coord.core.internal.tree.NodeStat;
import io.coord.core.internal.tree.NodeType;
import io.coord.core.internal.tree.SystemNodes;
import io.coord.server.internal.backup.ProgressLogger;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.zip.CRC32;
import org.apache.zookeeper.data.StatPersisted;

/** Converts a replayed ZooKeeper tree into coord's state, and computes its hash and digest in the same pass. */
final class ZooKeeperStateConverter {
    /** ZooKeeper does not store session passwords. It derives each from the session id and this mask. */
    private static final long PASSWORD_MASK = 0xB3415C00L;

    private static final long ODD_MULTIPLIER = 0x9E3779B97F4A7C15L;
    private static final String RESERVED_PATH_PREFIX = SystemNodes.ZOOKEEPER + "/";

    private final StateMachineBuilder builder =
            new StateMachineBuilder(new SecureRandom().nextLong(), WatchAndReplyLimits.DEFAULT);
    private final CRC32 crc = new CRC32();
    private final ByteBuffer statBuffer = ByteBuffer.allocate(6 * Long.BYTES + 3 * Integer.BYTES);
    private long stateHash;
    private long zooKeeperDigest;

    ZooKeeperStateConverter(long zxid) {
        stateHash = mixHash(zxid, 1);
    }

    /** Converts {@code tree} and empties it incrementally, so that two complete copies are never in memory. */
    CoordStateMachine convertTree(ImportDataTree tree, long lastZxid) throws IOException {
        tree.deleteOrphanedEphemerals(lastZxid);
        tree.getSessionTimeouts().forEach((sessionId, timeoutMillis) -> {
            builder.addSession(sessionId, timeoutMillis, Session.hashPassword(derivePassword(sessionId)));
            stateHash += mixHash(sessionId, timeoutMillis);
        });
        ProgressLogger progress = new ProgressLogger("Converting", "znodes");
        Set<Long> sessionIds = tree.getSessionTimeouts().keySet();
        for (var entries = tree.getNodes().entrySet().iterator(); entries.hasNext(); progress.addUnits(1)) {
            Map.Entry<String, ImportedNode> entry = entries.next();
            if (entry.getValue().isInTree()) {
                addNode(entry.getKey(), entry.getValue(), sessionIds);
            }
            entries.remove();
        }
        return builder.build();
    }

    /** Returns a hash of the entire state and its zxid. */
    long getStateHash() {
        return stateHash;
    }

    /** Returns the digest that ZooKeeper would log for this tree. */
    long getZooKeeperDigest() {
        return zooKeeperDigest;
    }

    private void addNode(String storedPath, ImportedNode importedNode, Set<Long> sessionIds) throws IOException {
        NodePath path = storedPath.equals(ImportDataTree.ROOT) ? NodePath.ROOT : NodePath.of(storedPath);
        List<AclEntry> acl = importedNode.acl;
        if (acl == null) {
            throw new IOException("the ACL of " + path + " is in neither the snapshot nor the log");
        }
        ImportedNode node = path.equals(SystemNodes.CONFIG) ? stripMembership(importedNode) : importedNode;
        StatPersisted stat = node.stat;
        long checksum = computeNodeChecksum(storedPath.isEmpty() ? new byte[0] : path.getBytes(), node);
        zooKeeperDigest += storedPath.startsWith(RESERVED_PATH_PREFIX) ? 0 : checksum;
        stateHash += mixHash(checksum, acl.hashCode());
        NodeType nodeType =
                EphemeralOwnerCodec.decode(stat.getEphemeralOwner(), sessionIds).orElseThrow();
        try {
            builder.addNode(new NodeRecord(path, node.data, acl, toNodeStat(stat), stat.getCversion(), nodeType));
        } catch (IllegalArgumentException e) {
            throw new IOException(path + " cannot be imported: " + e.getMessage(), e);
        }
    }

    /**
     * Clears the config node: each ZooKeeper member writes its own Stat there, and coord publishes its own membership
     * in it.
     */
    private static ImportedNode stripMembership(ImportedNode configNode) {
        StatPersisted stat = new StatPersisted();
        stat.setAversion(configNode.stat.getAversion());
        stat.setCversion(configNode.stat.getCversion());
        return new ImportedNode(new byte[0], configNode.acl, stat);
    }

    /** Converts {@code stat}, omitting the fields that the builder derives. */
    private static NodeStat toNodeStat(StatPersisted stat) {
        return new NodeStat(
                stat.getCzxid(),
                stat.getMzxid(),
                stat.getCtime(),
                stat.getMtime(),
                stat.getVersion(),
                0,
                stat.getAversion(),
                0,
                0,
                0,
                stat.getPzxid());
    }

    private long computeNodeChecksum(byte[] path, ImportedNode node) {
        StatPersisted stat = node.stat;
        statBuffer.clear().putLong(stat.getCzxid()).putLong(stat.getMzxid()).putLong(stat.getPzxid());
        statBuffer.putLong(stat.getCtime()).putLong(stat.getMtime());
        statBuffer.putInt(stat.getVersion()).putInt(stat.getCversion()).putInt(stat.getAversion());
        statBuffer.putLong(stat.getEphemeralOwner());
        crc.reset();
        crc.update(path);
        if (node.data != null) {
            crc.update(node.data);
        }
        crc.update(statBuffer.array());
        return crc.getValue();
    }

    private static long mixHash(long first, long second) {
        return Long.rotateLeft(first * ODD_MULTIPLIER + second, 29) * ODD_MULTIPLIER;
    }

    private static byte[] derivePassword(long sessionId) {
        byte[] password = new byte[Session.PASSWORD_BYTES];
        new Random(sessionId ^ PASSWORD_MASK).nextBytes(password);
        return password;
    }
}
