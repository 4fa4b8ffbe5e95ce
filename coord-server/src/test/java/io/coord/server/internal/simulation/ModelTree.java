package io.coord.server.internal.simulation;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * A simple reference implementation of ZooKeeper's node operations. It keeps every version, so that a reply can be
 * checked at an earlier zxid.
 */
final class ModelTree {
    private static final String ROOT = "";

    /** The versions of a path, newest first. The node is null while the path does not exist. */
    private record NodeVersion(long zxid, ModelNode node, NodeVersion previous) {}

    private final Map<String, NodeVersion> versions = new HashMap<>();
    private final List<NodeChange> changes = new ArrayList<>();
    private long zxid;
    private long time;

    /** The size of the nodes, which the model counts by the documented rule. */
    private long sizeBytes;

    ModelTree() {
        addVersion(ROOT, ModelNode.create(ByteBuffer.allocate(0), SimulatedRequest.Mode.PERSISTENT, 0, 0, 0));
    }

    /** Returns every change so far, oldest first. */
    List<NodeChange> getChanges() {
        return changes;
    }

    /** Returns the node at {@code path} as of {@code readZxid}, or null. */
    ModelNode getNodeAt(String path, long readZxid) {
        NodeVersion version = versions.get(path);
        while (version != null && version.zxid() > readZxid) {
            version = version.previous();
        }
        return version == null ? null : version.node();
    }

    /** Returns the data and Stat of every node except the root, as of {@code readZxid}. */
    Map<String, ReplyContent> getNodesAt(long readZxid) {
        Map<String, ReplyContent> nodes = new HashMap<>();
        for (String path : versions.keySet()) {
            ModelNode node = getNodeAt(path, readZxid);
            if (node != null && !path.equals(ROOT)) {
                nodes.put(path, ReplyContent.of(node.data(), node.stat()));
            }
        }
        return nodes;
    }

    /** Returns the expected reply to a non-write request, as of {@code readZxid}. */
    ReplyContent executeRead(SimulatedRequest request, long readZxid) {
        return switch (request) {
            case SimulatedRequest.GetData get -> readNode(get.path(), readZxid, ModelNode::data);
            case SimulatedRequest.GetChildren get -> readNode(get.path(), readZxid, ModelNode::children);
            case SimulatedRequest.Exists exists -> readNode(exists.path(), readZxid, node -> null);
            case SimulatedRequest.AddWatch _, SimulatedRequest.SetWatches _, SimulatedRequest.Sync _ ->
                ReplyContent.EMPTY;
            case SimulatedRequest.Write _ -> throw new IllegalArgumentException(request + " is not a read");
        };
    }

    void beginEntry(long entryZxid, long entryTime) {
        zxid = entryZxid;
        time = entryTime;
    }

    /** Executes {@code write}, and reverts it if it leaves the nodes larger than before and than {@code maxSizeBytes}. */
    ReplyContent executeWrite(SimulatedRequest.Write write, long sessionId, long maxSizeBytes) {
        long allowedBytes = Math.max(sizeBytes, maxSizeBytes);
        if (write instanceof SimulatedRequest.Multi multi) {
            return executeMulti(multi.operations(), sessionId, allowedBytes);
        }
        int initialChangeCount = changes.size();
        ReplyContent result = executeOperation(write, sessionId);
        if (sizeBytes > allowedBytes) {
            rollBackChanges(initialChangeCount);
            return ReplyContent.ofError(ReplyContent.QUOTA_EXCEEDED);
        }
        return result;
    }

    private ReplyContent executeOperation(SimulatedRequest.Write write, long sessionId) {
        return switch (write) {
            case SimulatedRequest.Create create -> createNode(create, sessionId);
            case SimulatedRequest.Delete delete ->
                executeIfVersionMatches(
                        delete.path(),
                        delete.version(),
                        node -> node.children().isEmpty()
                                ? removeNode(delete.path())
                                : ReplyContent.ofError(ReplyContent.NOT_EMPTY));
            case SimulatedRequest.SetData set ->
                executeIfVersionMatches(set.path(), set.version(), node -> setData(set, node));
            case SimulatedRequest.CheckVersion check ->
                executeIfVersionMatches(check.path(), check.version(), node -> ReplyContent.EMPTY);
            case SimulatedRequest.Multi _, SimulatedRequest.Reconfig _, SimulatedRequest.CloseSession _ ->
                throw new IllegalArgumentException(write + " is not a tree operation");
        };
    }

    void removeEphemerals(long sessionId) {
        for (String path : List.copyOf(versions.keySet())) {
            ModelNode node = getNodeAt(path, zxid);
            if (node != null && node.stat().ephemeralOwner() == sessionId) {
                removeNode(path);
            }
        }
    }

    void deleteIfExpired(String path) {
        ModelNode node = getNodeAt(path, zxid);
        if (node != null && node.isExpired(time)) {
            removeNode(path);
        }
    }

    private ReplyContent readNode(String path, long readZxid, Function<ModelNode, Object> valueExtractor) {
        ModelNode node = getNodeAt(path, readZxid);
        return node == null
                ? ReplyContent.ofError(ReplyContent.NO_NODE)
                : ReplyContent.of(valueExtractor.apply(node), node.stat());
    }

    private ReplyContent executeMulti(List<SimulatedRequest.Write> operations, long sessionId, long allowedBytes) {
        int initialChangeCount = changes.size();
        int fittingCount = 0;
        List<ReplyContent> results = new ArrayList<>();
        for (SimulatedRequest.Write operation : operations) {
            ReplyContent result = executeOperation(operation, sessionId);
            if (!result.isOk()) {
                return failMulti(initialChangeCount, operations.size(), results.size(), result);
            }
            results.add(result);
            fittingCount = sizeBytes <= allowedBytes ? results.size() : fittingCount;
        }
        return fittingCount == operations.size()
                ? ReplyContent.of(results, null)
                : failMulti(
                        initialChangeCount,
                        operations.size(),
                        fittingCount,
                        ReplyContent.ofError(ReplyContent.QUOTA_EXCEEDED));
    }

    private ReplyContent failMulti(int initialChangeCount, int operationCount, int failedIndex, ReplyContent failure) {
        rollBackChanges(initialChangeCount);
        List<ReplyContent> results = new ArrayList<>(Collections.nCopies(failedIndex, ReplyContent.EMPTY));
        results.add(failure);
        results.addAll(Collections.nCopies(
                operationCount - failedIndex - 1, ReplyContent.ofError(ReplyContent.RUNTIME_INCONSISTENCY)));
        return ReplyContent.of(results, null);
    }

    private void rollBackChanges(int initialChangeCount) {
        while (changes.size() > initialChangeCount) {
            String path = changes.removeLast().path();
            sizeBytes -= getSizeBytes(path);
            versions.compute(path, (_, version) -> version.previous());
            sizeBytes += getSizeBytes(path);
        }
    }

    private ReplyContent createNode(SimulatedRequest.Create create, long sessionId) {
        SimulatedRequest.Mode mode = create.mode();
        ModelNode parent = getNodeAt(getParentPath(create.path()), zxid);
        if (parent == null) {
            return ReplyContent.ofError(ReplyContent.NO_NODE);
        }
        String path = create.path();
        if (mode == SimulatedRequest.Mode.SEQUENTIAL || mode == SimulatedRequest.Mode.EPHEMERAL_SEQUENTIAL) {
            String sequenceNumber = Integer.toString(parent.childCreateCount());
            path += "0".repeat(10 - sequenceNumber.length()) + sequenceNumber;
        }
        if (getNodeAt(path, zxid) != null) {
            return ReplyContent.ofError(ReplyContent.NODE_EXISTS);
        } else if (parent.stat().ephemeralOwner() != 0) {
            return ReplyContent.ofError(ReplyContent.NO_CHILDREN_FOR_EPHEMERALS);
        }
        boolean ephemeral =
                mode == SimulatedRequest.Mode.EPHEMERAL || mode == SimulatedRequest.Mode.EPHEMERAL_SEQUENTIAL;
        ModelNode node = ModelNode.create(create.data(), mode, ephemeral ? sessionId : 0, zxid, time);
        recordChange(NodeChange.Type.CREATED, path, node);
        updateParent(path);
        return ReplyContent.of(path, node.stat());
    }

    private ReplyContent setData(SimulatedRequest.SetData set, ModelNode node) {
        ModelNode updatedNode = node.withData(set.data(), zxid, time);
        recordChange(NodeChange.Type.DATA, set.path(), updatedNode);
        return ReplyContent.of(null, updatedNode.stat());
    }

    private ReplyContent removeNode(String path) {
        recordChange(NodeChange.Type.DELETED, path, null);
        updateParent(path);
        return ReplyContent.EMPTY;
    }

    private ReplyContent executeIfVersionMatches(
            String path, int expectedVersion, Function<ModelNode, ReplyContent> action) {
        ModelNode node = getNodeAt(path, zxid);
        if (node == null) {
            return ReplyContent.ofError(ReplyContent.NO_NODE);
        }
        boolean matches = expectedVersion == SimulatedRequest.ANY_VERSION
                || expectedVersion == node.stat().version();
        return matches ? action.apply(node) : ReplyContent.ofError(ReplyContent.BAD_VERSION);
    }

    private void updateParent(String path) {
        String parentPath = getParentPath(path);
        String name = path.substring(parentPath.length() + 1);
        recordChange(
                NodeChange.Type.CHILDREN,
                parentPath,
                getNodeAt(parentPath, zxid).withChildToggled(name, zxid));
    }

    private void recordChange(NodeChange.Type type, String path, ModelNode node) {
        changes.add(new NodeChange(zxid, type, path));
        addVersion(path, node);
    }

    private void addVersion(String path, ModelNode node) {
        sizeBytes -= getSizeBytes(path);
        versions.put(path, new NodeVersion(zxid, node, versions.get(path)));
        sizeBytes += getSizeBytes(path);
    }

    private long getSizeBytes(String path) {
        ModelNode node = path.equals(ROOT) ? null : getNodeAt(path, zxid);
        if (node == null) {
            return 0;
        }
        boolean persistent =
                node.mode() == SimulatedRequest.Mode.PERSISTENT || node.mode() == SimulatedRequest.Mode.SEQUENTIAL;
        return (persistent ? 144 : 272)
                + path.length()
                - path.lastIndexOf('/')
                - 1
                + node.data().remaining();
    }

    private static String getParentPath(String path) {
        return path.substring(0, path.lastIndexOf('/'));
    }
}
