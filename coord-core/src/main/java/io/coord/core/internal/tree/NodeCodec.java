package io.coord.core.internal.tree;

import io.coord.core.internal.encoding.ByteReader;
import io.coord.core.internal.encoding.ByteWriter;
import io.coord.core.internal.encoding.DecodeException;
import java.util.List;

/** Encodes and decodes a node's metadata in a snapshot. Fields that still have their initial value are omitted. */
final class NodeCodec {
    private static final int MODIFIED = 1;
    private static final int HAD_CHILDREN = 2;
    private static final int ACL_CHANGED = 4;
    private static final int NON_PERSISTENT = 8;
    private static final int ALL_FLAGS = MODIFIED | HAD_CHILDREN | ACL_CHANGED | NON_PERSISTENT;

    /** A kind is encoded as its index in this list. */
    private static final List<NodeType.Kind> NON_PERSISTENT_KINDS =
            List.of(NodeType.Kind.EPHEMERAL, NodeType.Kind.CONTAINER, NodeType.Kind.TTL);

    private NodeCodec() {}

    static void writeFields(ByteWriter out, DataNode node) {
        boolean modified = node.mzxid != node.czxid || node.mtime != node.ctime || node.version != 0;
        NodeType type = node.getType();
        int flags = (modified ? MODIFIED : 0)
                | (node.hasEverHadChildren() ? HAD_CHILDREN : 0)
                | (node.getAversion() != 0 ? ACL_CHANGED : 0)
                | (type.kind() != NodeType.Kind.PERSISTENT ? NON_PERSISTENT : 0);
        out.writeByte(flags);
        out.writeLong(node.czxid);
        out.writeLong(node.ctime);
        if ((flags & MODIFIED) != 0) {
            out.writeLong(node.mzxid);
            out.writeLong(node.mtime);
            out.writeVarInt(node.version);
        }
        if ((flags & HAD_CHILDREN) != 0) {
            out.writeLong(node.pzxid);
            out.writeVarInt(node.childCreateCount);
        }
        if ((flags & ACL_CHANGED) != 0) {
            out.writeVarInt(node.getAversion());
        }
        if ((flags & NON_PERSISTENT) != 0) {
            out.writeByte(NON_PERSISTENT_KINDS.indexOf(type.kind()));
            out.writeLong(type.value());
        }
    }

    static void readFields(ByteReader in, DataNode node) throws DecodeException {
        int flags = in.readByte();
        if ((flags & ~ALL_FLAGS) != 0) {
            throw new DecodeException("unknown node flags " + flags);
        }
        node.initZxidsAndTimes(in.readLong(), in.readLong());
        if ((flags & MODIFIED) != 0) {
            node.mzxid = in.readLong();
            node.mtime = in.readLong();
            node.version = in.readVarInt();
        }
        if ((flags & HAD_CHILDREN) != 0) {
            node.pzxid = in.readLong();
            node.childCreateCount = in.readVarInt();
        }
        if ((flags & ACL_CHANGED) != 0) {
            node.setAversion(in.readVarInt());
        }
        if ((flags & NON_PERSISTENT) != 0) {
            node.setType(readNodeType(in));
        }
    }

    private static NodeType readNodeType(ByteReader in) throws DecodeException {
        int kindIndex = in.readByte();
        if (kindIndex < 0 || kindIndex >= NON_PERSISTENT_KINDS.size()) {
            throw new DecodeException("unknown node kind " + kindIndex);
        }
        try {
            return new NodeType(NON_PERSISTENT_KINDS.get(kindIndex), in.readLong());
        } catch (IllegalArgumentException e) {
            throw new DecodeException("invalid node type: " + e.getMessage());
        }
    }
}
