package io.coord.server.internal.simulation;

import io.coord.core.internal.tree.NodeStat;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;

/** One version of a node in the model. */
record ModelNode(
        ByteBuffer data, SimulatedRequest.Mode mode, NodeStat stat, Set<String> children, int childCreateCount) {
    static ModelNode create(ByteBuffer data, SimulatedRequest.Mode mode, long ephemeralOwner, long zxid, long time) {
        NodeStat stat = new NodeStat(zxid, zxid, time, time, 0, 0, 0, ephemeralOwner, data.remaining(), 0, zxid);
        return new ModelNode(data, mode, stat, Set.of(), 0);
    }

    ModelNode withData(ByteBuffer newData, long zxid, long time) {
        NodeStat newStat = new NodeStat(
                stat.czxid(),
                zxid,
                stat.ctime(),
                time,
                stat.version() + 1,
                stat.cversion(),
                0,
                stat.ephemeralOwner(),
                newData.remaining(),
                stat.numChildren(),
                stat.pzxid());
        return new ModelNode(newData, mode, newStat, children, childCreateCount);
    }

    /** Returns a copy with the child {@code name} added if it is absent, and removed otherwise. */
    ModelNode withChildToggled(String name, long zxid) {
        Set<String> newChildren = new HashSet<>(children);
        boolean added = !newChildren.remove(name) && newChildren.add(name);
        NodeStat newStat = new NodeStat(
                stat.czxid(),
                stat.mzxid(),
                stat.ctime(),
                stat.mtime(),
                stat.version(),
                stat.cversion() + 1,
                0,
                stat.ephemeralOwner(),
                stat.dataLength(),
                newChildren.size(),
                zxid);
        return new ModelNode(data, mode, newStat, newChildren, childCreateCount + (added ? 1 : 0));
    }

    boolean isExpired(long time) {
        return children.isEmpty()
                && (mode == SimulatedRequest.Mode.CONTAINER
                        ? childCreateCount > 0
                        : mode == SimulatedRequest.Mode.TTL && time - stat.mtime() > SimulatedRequest.Mode.TTL_MILLIS);
    }
}
