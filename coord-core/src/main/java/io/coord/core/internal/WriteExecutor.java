package io.coord.core.internal;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.command.ByteSlice;
import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.NodeCreateMode;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.RequestResult.ErrorResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.quota.QuotaManager;
import io.coord.core.internal.session.Session;
import io.coord.core.internal.table.HeapSizes;
import io.coord.core.internal.tree.DataNode;
import io.coord.core.internal.tree.DataTree;
import io.coord.core.internal.tree.NodeExpiryQueue;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.NodeStat;
import io.coord.core.internal.tree.NodeType;
import io.coord.core.internal.tree.PathSegments;
import io.coord.core.internal.tree.SystemNodes;
import io.coord.core.internal.watch.EventType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Validates and executes writes to the tree. Checks run in the same order as in ZooKeeper. */
final class WriteExecutor {
    private static final RequestResult QUOTA_EXCEEDED = new ErrorResult(ErrorCode.QUOTA_EXCEEDED);

    /** Exceeds what a write adds besides its payload: a node, the rounding of two arrays, and a session's identities. */
    private static final long GROWTH_MARGIN_BYTES = 4 << 20;

    private final ReplicatedData state;
    private final WorkBudget workBudget = new WorkBudget();
    private final DataTree tree;
    private final AccessPolicy accessPolicy;
    private final StateDigest digest;
    private final QuotaManager quotaManager;
    private final WatchEventDispatcher eventDispatcher;
    private final ConfigNodeOverlay configOverlay;
    private final ChildListCache childListCache;

    // The zxid and timestamp of the entry being applied.
    private long zxid;
    private long timeMillis;

    WriteExecutor(
            ReplicatedData state,
            WatchEventDispatcher eventDispatcher,
            ConfigNodeOverlay configOverlay,
            ChildListCache childListCache) {
        this.state = state;
        this.tree = state.tree();
        this.accessPolicy = state.accessPolicy();
        this.digest = state.digest();
        this.quotaManager = new QuotaManager(tree);
        this.eventDispatcher = eventDispatcher;
        this.configOverlay = configOverlay;
        this.childListCache = childListCache;
    }

    void beginEntry(long zxid, long timeMillis) {
        this.zxid = zxid;
        this.timeMillis = timeMillis;
    }

    boolean deleteIfExpired(NodePath path) {
        DataNode node = tree.findNode(path);
        if (node == null
                || !NodeExpiryQueue.isExpired(
                        node, timeMillis, accessPolicy.getSettings().maxNeverUsedMillis())) {
            return false;
        }
        removeNode(node, path);
        return true;
    }

    /**
     * Deletes the session's ephemeral nodes. Their order may differ between members, so the result must not depend on
     * it. Nodes under {@code /zookeeper} are therefore deleted last: a quota definition must outlive the nodes that
     * count toward it.
     */
    void deleteEphemerals(Session session) {
        List<DataNode> reservedNodes = new ArrayList<>();
        for (DataNode node : tree.getEphemeralNodes(session.getId())) {
            NodePath path = node.getPath();
            if (SystemNodes.isReserved(path)) {
                reservedNodes.add(node);
            } else {
                removeNode(node, path);
            }
        }
        reservedNodes.forEach(node -> removeNode(node, node.getPath()));
    }

    /** Executes a write that is not part of a multi. */
    RequestResult executeSingle(Session session, WriteRequest operation) {
        if (!mayExceedStateLimit(operation)) {
            return executeOperation(session, operation);
        }
        return executeMulti(session, List.of(operation)).results().getFirst();
    }

    /**
     * Executes {@code operations} in a transaction. It fails if it exhausts the work budget, or leaves the state larger than
     * both the limit and the size that it had before.
     */
    RequestResult.MultiResult executeMulti(Session session, List<WriteRequest> operations) {
        List<RequestResult> results = new ArrayList<>(operations.size());
        long minAvailableBytes = Math.min(0, state.getAvailableBytes());
        int overflowIndex = -1;
        tree.beginTransaction();
        eventDispatcher.startBuffering();
        workBudget.reset();
        for (WriteRequest operation : operations) {
            RequestResult result =
                    workBudget.isExhausted() && accessPolicy.getSettings().hasLimits()
                            ? QUOTA_EXCEEDED
                            : executeOperation(session, operation);
            if (result instanceof ErrorResult) {
                return rollBackMulti(operations.size(), results.size(), result);
            }
            if (state.getAvailableBytes() >= minAvailableBytes) {
                overflowIndex = -1;
            } else if (overflowIndex < 0) {
                overflowIndex = results.size();
            }
            results.add(result);
        }
        if (overflowIndex >= 0) {
            return rollBackMulti(operations.size(), overflowIndex, QUOTA_EXCEEDED);
        }
        tree.commitTransaction();
        eventDispatcher.flushBuffer();
        return new RequestResult.MultiResult(results);
    }

    /** Returns false if {@code operation} certainly fits, so that most writes need no transaction. */
    private boolean mayExceedStateLimit(WriteRequest operation) {
        long payloadBytes = switch (operation) {
            case WriteRequest.SetData set -> getLength(set.data());
            case WriteRequest.Create create ->
                create.path().getBytes().length + getLength(create.data()) + estimateMaxAclBytes(create.acl());
            case WriteRequest.SetAcl set -> estimateMaxAclBytes(set.acl());
            default -> -1;
        };
        return payloadBytes >= 0 && payloadBytes + GROWTH_MARGIN_BYTES > state.getAvailableBytes();
    }

    /** Returns an upper bound on the size of {@code acl}, in which each entry may expand to every identity of a session. */
    private long estimateMaxAclBytes(@Nullable List<AclEntry> acl) {
        long sizeBytes = 0;
        for (AclEntry entry : acl == null ? List.<AclEntry>of() : acl) {
            sizeBytes += (HeapSizes.ACL_ENTRY_BYTES
                            + HeapSizes.getIdentityBytes(entry.identity().getCharacterCount()))
                    * (1L + accessPolicy.getSettings().maxIdentities());
        }
        return sizeBytes;
    }

    private static long getLength(@Nullable ByteSlice data) {
        return data == null ? 0 : data.length();
    }

    private RequestResult.MultiResult rollBackMulti(int operationCount, int failedIndex, RequestResult failure) {
        tree.rollBackTransaction();
        eventDispatcher.discardBuffer();
        List<RequestResult> results = new ArrayList<>(Collections.nCopies(failedIndex, new ErrorResult(ErrorCode.OK)));
        results.add(failure);
        results.addAll(Collections.nCopies(
                operationCount - failedIndex - 1, new ErrorResult(ErrorCode.RUNTIME_INCONSISTENCY)));
        return new RequestResult.MultiResult(results);
    }

    /** Executes a single operation of a type that a multi may contain. */
    private RequestResult executeOperation(Session session, WriteRequest operation) {
        RequestResult result = switch (operation) {
            case WriteRequest.SetData set -> setData(session, set);
            case WriteRequest.Create create -> createNode(session, create);
            case WriteRequest.Delete delete -> deleteNode(session, delete);
            case WriteRequest.Check check -> checkVersion(session, check);
            case WriteRequest.SetAcl set -> setAcl(session, set);
            case WriteRequest.Reject reject -> new ErrorResult(reject.error());
            case WriteRequest.Multi _,
                    WriteRequest.Authenticate _,
                    WriteRequest.Reconfigure _,
                    WriteRequest.CloseSession _ ->
                throw new IllegalArgumentException("operation must be a single tree operation, got "
                        + operation.getClass().getSimpleName());
        };
        digest.update(
                result instanceof ErrorResult errorResult ? errorResult.error().getCode() : 1);
        return result;
    }

    private RequestResult createNode(Session session, WriteRequest.Create request) {
        NodeCreateMode mode = request.mode();
        if (mode.hasTtl() && !accessPolicy.getSettings().ttlEnabled()) {
            return new ErrorResult(ErrorCode.UNIMPLEMENTED);
        }
        int lastSlashIndex = request.path().lastIndexOfSlash();
        if ((mode.hasTtl() && !NodeType.isValidTtl(request.ttlMillis()))
                || lastSlashIndex < 0
                || request.path().containsNul()) {
            return new ErrorResult(ErrorCode.BAD_ARGUMENTS);
        }
        List<AclEntry> acl = accessPolicy.resolveAcl(session, request.acl());
        if (acl == null) {
            return new ErrorResult(ErrorCode.INVALID_ACL);
        }
        workBudget.chargeAcl(acl);
        DataNode parent = tree.findNode(request.path().getBytes(), lastSlashIndex);
        if (parent == null) {
            return new ErrorResult(ErrorCode.NO_NODE);
        }
        if (!accessPolicy.hasPermission(session, parent.getAcl(), AclEntry.CREATE)) {
            return new ErrorResult(ErrorCode.NO_AUTH);
        }
        NodePath path =
                mode.isSequential() ? request.path().withSequence(parent.getChildCreateCount()) : request.path();
        byte[] pathBytes = path.getBytes();
        if (isDoubleSlash(lastSlashIndex) || !PathSegments.isValid(pathBytes, lastSlashIndex + 1, pathBytes.length)) {
            return new ErrorResult(path.equals(NodePath.ROOT) ? ErrorCode.NODE_EXISTS : ErrorCode.BAD_ARGUMENTS);
        }
        if (tree.findChild(parent, pathBytes, lastSlashIndex + 1, pathBytes.length) != null) {
            return new ErrorResult(ErrorCode.NODE_EXISTS);
        }
        if (parent.getType().getEphemeralOwner() != 0) {
            return new ErrorResult(ErrorCode.NO_CHILDREN_FOR_EPHEMERALS);
        }
        ByteSlice data = request.data();
        if (exceedsQuota(path, 1, data == null ? 0 : data.length())) {
            return QUOTA_EXCEEDED;
        }
        return addNode(
                tree.createUnlinkedChild(
                        parent, path, data == null ? null : data.toByteArray(), acl, toNodeType(session, request)),
                path);
    }

    private static NodeType toNodeType(Session session, WriteRequest.Create request) {
        return switch (request.mode()) {
            case PERSISTENT, PERSISTENT_SEQUENTIAL -> NodeType.PERSISTENT;
            case EPHEMERAL, EPHEMERAL_SEQUENTIAL -> NodeType.ephemeral(session.getId());
            case CONTAINER -> NodeType.CONTAINER;
            case TTL, TTL_SEQUENTIAL -> NodeType.ttl(request.ttlMillis());
        };
    }

    private RequestResult addNode(DataNode node, NodePath path) {
        tree.addNode(node, zxid, timeMillis);
        NodeStat stat = node.getStat();
        digest.update(stat);
        digest.update(node.getParent().getChildCreateCount());
        addContentToDigest(path, node);
        quotaManager.updateUsage(path, 1, node.getDataLength());
        workBudget.chargeVisitedNodes(quotaManager.recomputeUsageIfStatsNode(node, path));
        eventDispatcher.onNodeCreatedOrDeleted(EventType.CREATED, node, path, zxid);
        return new RequestResult.CreateResult(path, stat);
    }

    private RequestResult deleteNode(Session session, WriteRequest.Delete request) {
        NodePath path = request.path();
        int lastSlashIndex = path.lastIndexOfSlash();
        if (lastSlashIndex < 0 || path.containsNul() || SystemNodes.isSystemPath(path)) {
            return new ErrorResult(ErrorCode.BAD_ARGUMENTS);
        }
        DataNode parent = tree.findNode(path.getBytes(), lastSlashIndex);
        if (parent == null) {
            return new ErrorResult(ErrorCode.NO_NODE);
        }
        if (!accessPolicy.hasPermission(session, parent.getAcl(), AclEntry.DELETE)) {
            return new ErrorResult(ErrorCode.NO_AUTH);
        }
        DataNode node = isDoubleSlash(lastSlashIndex)
                ? null
                : tree.findChild(parent, path.getBytes(), lastSlashIndex + 1, path.getBytes().length);
        if (node == null) {
            return new ErrorResult(ErrorCode.NO_NODE);
        }
        if (!matchesVersion(request.version(), node.getVersion())) {
            return new ErrorResult(ErrorCode.BAD_VERSION);
        }
        if (node.getChildCount() > 0) {
            return new ErrorResult(ErrorCode.NOT_EMPTY);
        }
        addContentToDigest(path, node);
        removeNode(node, path);
        return RequestResult.EMPTY;
    }

    private void addContentToDigest(NodePath path, DataNode node) {
        if (accessPolicy.getSettings().hasContentDigest()) {
            digest.updateWithContent(path, node);
        }
    }

    private void removeNode(DataNode node, NodePath path) {
        tree.removeNode(node, zxid);
        childListCache.invalidate(node);
        quotaManager.updateUsage(path, -1, -node.getDataLength());
        eventDispatcher.onNodeCreatedOrDeleted(EventType.DELETED, node, path, zxid);
    }

    private RequestResult setData(Session session, WriteRequest.SetData request) {
        DataNode node = findNodeStrict(request.path());
        if (node == null) {
            return getLookupError(request.path());
        }
        if (!accessPolicy.hasPermission(session, node.getAcl(), AclEntry.WRITE)) {
            return new ErrorResult(ErrorCode.NO_AUTH);
        }
        if (node == configOverlay.getNode() && accessPolicy.getSettings().showsMembership()) {
            // The data is the ensemble membership, which only a reconfig may change.
            return new ErrorResult(ErrorCode.BAD_ARGUMENTS);
        }
        ByteSlice data = request.data();
        int addedBytes = (data == null ? 0 : data.length()) - node.getDataLength();
        if (exceedsQuota(request.path(), 0, addedBytes)) {
            return QUOTA_EXCEEDED;
        }
        if (!matchesVersion(request.version(), node.getVersion())) {
            return new ErrorResult(ErrorCode.BAD_VERSION);
        }
        if (data == null) {
            tree.setData(node, null, 0, 0, zxid, timeMillis);
        } else {
            tree.setData(node, data.array(), data.offset(), data.length(), zxid, timeMillis);
        }
        NodeStat stat = node.getStat();
        digest.update(stat);
        addContentToDigest(request.path(), node);
        quotaManager.updateUsage(request.path(), 0, addedBytes);
        eventDispatcher.onDataChanged(node, request.path(), zxid);
        return new RequestResult.StatResult(stat);
    }

    private RequestResult setAcl(Session session, WriteRequest.SetAcl request) {
        if (!request.path().isValid()) {
            return new ErrorResult(ErrorCode.BAD_ARGUMENTS);
        }
        List<AclEntry> acl = accessPolicy.resolveAcl(session, request.acl());
        if (acl == null) {
            return new ErrorResult(ErrorCode.INVALID_ACL);
        }
        DataNode node = tree.findNode(request.path());
        if (node == null) {
            return new ErrorResult(ErrorCode.NO_NODE);
        }
        if (!accessPolicy.hasPermission(session, node.getAcl(), AclEntry.ADMIN)) {
            return new ErrorResult(ErrorCode.NO_AUTH);
        }
        if (!matchesVersion(request.version(), node.getAversion())) {
            return new ErrorResult(ErrorCode.BAD_VERSION);
        }
        workBudget.chargeAcl(acl);
        tree.setAcl(node, acl);
        digest.update(node.getStat());
        digest.update(acl.size());
        addContentToDigest(request.path(), node);
        eventDispatcher.onAclChanged(request.path(), zxid);
        return new RequestResult.StatResult(configOverlay.getVisibleStat(node));
    }

    private RequestResult checkVersion(Session session, WriteRequest.Check request) {
        DataNode node = findNodeStrict(request.path());
        if (node == null) {
            return getLookupError(request.path());
        }
        if (!accessPolicy.hasPermission(session, node.getAcl(), AclEntry.READ)) {
            return new ErrorResult(ErrorCode.NO_AUTH);
        }
        return matchesVersion(request.version(), node.getVersion())
                ? RequestResult.EMPTY
                : new ErrorResult(ErrorCode.BAD_VERSION);
    }

    /**
     * Returns the node at {@code path}, or null, without treating the empty path as the root. A path that is found is
     * therefore valid.
     */
    private @Nullable DataNode findNodeStrict(NodePath path) {
        return path.getBytes().length == 0 ? null : tree.findNode(path);
    }

    private static RequestResult getLookupError(NodePath path) {
        return new ErrorResult(path.isValid() ? ErrorCode.NO_NODE : ErrorCode.BAD_ARGUMENTS);
    }

    /** Detects a path like {@code //a}, the only case where the parent lookup succeeds for an invalid parent path. */
    private static boolean isDoubleSlash(int lastSlashIndex) {
        return lastSlashIndex == 1;
    }

    private boolean exceedsQuota(NodePath path, int addedNodes, long addedBytes) {
        return accessPolicy.getSettings().enforceQuota()
                && quotaManager.wouldExceedHardLimit(path, addedNodes, addedBytes);
    }

    private static boolean matchesVersion(int expectedVersion, int actualVersion) {
        return expectedVersion == WriteRequest.ANY_VERSION || expectedVersion == actualVersion;
    }
}
