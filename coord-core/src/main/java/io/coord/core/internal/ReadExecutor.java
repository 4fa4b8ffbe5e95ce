package io.coord.core.internal;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.ChildNames;
import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.RequestResult.ErrorResult;
import io.coord.core.internal.command.WatchType;
import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.DataNode;
import io.coord.core.internal.tree.DataTree;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.watch.EventType;
import io.coord.core.internal.watch.WatchManager;
import io.coord.core.internal.watch.Watcher;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Executes read requests and registers their watches. */
final class ReadExecutor {
    /** Cost is measured in visited nodes. Above this value, execution costs more than receiving and replying. */
    private static final int EXPENSIVE_COST_THRESHOLD = 1024;
    /** Copying this many bytes costs about as much as visiting one node. */
    private static final int BYTES_PER_COST_UNIT = 256;

    private static final int LARGE_DATA_BYTES = 32 << 10;

    private static final RequestResult REPLY_TOO_LARGE = new ErrorResult(ErrorCode.MARSHALLING_ERROR);
    private static final RequestResult TOO_MANY_WATCHES = new ErrorResult(ErrorCode.QUOTA_EXCEEDED);

    private final DataTree tree;
    private final AccessPolicy accessPolicy;
    private final WatchManager watchManager;
    private final ConfigNodeOverlay configOverlay;
    private final ChildListCache childListCache;
    private final int maxReplyBytes;
    private long cost;

    ReadExecutor(
            ReplicatedData state,
            WatchManager watchManager,
            ConfigNodeOverlay configOverlay,
            ChildListCache childListCache,
            int maxReplyBytes) {
        this.tree = state.tree();
        this.accessPolicy = state.accessPolicy();
        this.watchManager = watchManager;
        this.configOverlay = configOverlay;
        this.childListCache = childListCache;
        this.maxReplyBytes = maxReplyBytes;
    }

    long getCost() {
        return cost;
    }

    void resetCost() {
        cost = 0;
    }

    boolean isExpensive(ReadRequest request) {
        return switch (request) {
            case ReadRequest.GetData _, ReadRequest.Exists _ -> false;
            case ReadRequest.GetChildren _ -> estimateCost(request) > EXPENSIVE_COST_THRESHOLD;
            case ReadRequest.MultiRead multi ->
                multi.requests().stream().mapToLong(this::estimateCost).sum() > EXPENSIVE_COST_THRESHOLD;
            case ReadRequest.GetEphemerals _ -> true;
            case ReadRequest.CountDescendants _,
                    ReadRequest.GetAcl _,
                    ReadRequest.ChildrenPage _,
                    ReadRequest.SetWatches _,
                    ReadRequest.AddWatch _,
                    ReadRequest.CheckWatches _,
                    ReadRequest.RemoveWatches _,
                    ReadRequest.WhoAmI _ -> false;
        };
    }

    boolean hasLargeReply(ReadRequest request) {
        return request instanceof ReadRequest.GetData
                ? estimateCost(request) >= LARGE_DATA_BYTES / BYTES_PER_COST_UNIT
                : isExpensive(request);
    }

    /** Estimates the cost of a request of either type that a multiRead may contain. */
    private long estimateCost(ReadRequest request) {
        if (request instanceof ReadRequest.GetChildren get) {
            DataNode node = tree.findNode(get.path());
            return node == null ? 0 : node.getChildCount();
        }
        DataNode node = tree.findNode(((ReadRequest.GetData) request).path());
        byte[] data = node == null ? null : configOverlay.getVisibleData(node);
        return data == null ? 0 : data.length / BYTES_PER_COST_UNIT;
    }

    RequestResult execute(ReadRequest request, Watcher watcher) {
        return switch (request) {
            case ReadRequest.GetData get -> getData(get.path(), get.watch(), watcher);
            case ReadRequest.Exists exists -> checkExists(exists.path(), exists.watch(), watcher);
            case ReadRequest.GetChildren get -> getChildren(get.path(), get.watch(), watcher);
            case ReadRequest.GetAcl get -> getAcl(get.path(), watcher);
            case ReadRequest.MultiRead multi -> executeMultiRead(multi.requests(), watcher);
            case ReadRequest.CountDescendants count -> countDescendants(count.path(), watcher);
            case ReadRequest.ChildrenPage page -> getChildrenPage(page, watcher);
            case ReadRequest.GetEphemerals get -> getEphemerals(get.prefix(), watcher.session());
            case ReadRequest.SetWatches set -> setWatches(set, watcher);
            case ReadRequest.AddWatch add -> addPersistentWatch(add, watcher);
            case ReadRequest.CheckWatches check ->
                toWatchResult(watchManager.hasWatch(watcher, check.path(), check.type()));
            case ReadRequest.RemoveWatches remove ->
                toWatchResult(watchManager.removeWatch(watcher, remove.path(), remove.type()));
            case ReadRequest.WhoAmI _ -> getIdentities(watcher.session());
        };
    }

    private RequestResult getData(NodePath path, boolean watch, Watcher watcher) {
        DataNode node = findReadableNode(path, watcher);
        if (node == null) {
            return getReadError(path);
        }
        if (watch && !watchManager.addWatch(watcher, path, WatchType.DATA)) {
            return TOO_MANY_WATCHES;
        }
        return new RequestResult.DataResult(configOverlay.getVisibleData(node), configOverlay.getVisibleStat(node));
    }

    private RequestResult checkExists(NodePath path, boolean watch, Watcher watcher) {
        DataNode node = tree.findNode(path);
        if (node == null && path.containsNul()) {
            return new ErrorResult(ErrorCode.BAD_ARGUMENTS);
        }
        if (node != null && !canRead(watcher, node)) {
            return new ErrorResult(ErrorCode.NO_AUTH);
        }
        if (watch && !watchManager.addWatch(watcher, path, WatchType.DATA)) {
            return TOO_MANY_WATCHES;
        }
        return node == null
                ? new ErrorResult(ErrorCode.NO_NODE)
                : new RequestResult.StatResult(configOverlay.getVisibleStat(node));
    }

    private RequestResult getChildren(NodePath path, boolean watch, Watcher watcher) {
        DataNode node = findReadableNode(path, watcher);
        if (node == null) {
            return getReadError(path);
        }
        cost += node.getChildCount();
        ChildNames names = childListCache.getChildNames(node);
        if (names == null) {
            return REPLY_TOO_LARGE;
        }
        if (watch && !watchManager.addWatch(watcher, path, WatchType.CHILDREN)) {
            return TOO_MANY_WATCHES;
        }
        return new RequestResult.ChildrenResult(names, configOverlay.getVisibleStat(node));
    }

    private RequestResult getChildrenPage(ReadRequest.ChildrenPage page, Watcher watcher) {
        DataNode node = findReadableNode(page.path(), watcher);
        return node == null ? getReadError(page.path()) : childListCache.getPage(node, page.cursor(), page.limit());
    }

    private RequestResult getAcl(NodePath path, Watcher watcher) {
        DataNode node = tree.findNode(path);
        if (node == null
                || !accessPolicy.hasPermission(watcher.session(), node.getAcl(), AclEntry.READ | AclEntry.ADMIN)) {
            return getReadError(path);
        }
        boolean hasAdminPermission = accessPolicy.hasPermission(watcher.session(), node.getAcl(), AclEntry.ADMIN);
        return new RequestResult.AclResult(
                hasAdminPermission ? node.getAcl().getEntries() : node.getAcl().getMaskedEntries(),
                configOverlay.getVisibleStat(node));
    }

    private RequestResult executeMultiRead(List<ReadRequest> requests, Watcher watcher) {
        List<RequestResult> results = new ArrayList<>(requests.size());
        long replyBytes = 0;
        for (ReadRequest request : requests) {
            RequestResult result = request instanceof ReadRequest.GetData get
                    ? getData(get.path(), false, watcher)
                    : getChildren(((ReadRequest.GetChildren) request).path(), false, watcher);
            if (result instanceof RequestResult.DataResult dataResult) {
                replyBytes += dataResult.stat().dataLength();
                cost += dataResult.stat().dataLength() / BYTES_PER_COST_UNIT;
            } else if (result instanceof RequestResult.ChildrenResult children) {
                replyBytes += children.names().bytes().length;
            }
            if (replyBytes > maxReplyBytes || result.equals(REPLY_TOO_LARGE)) {
                return REPLY_TOO_LARGE;
            }
            results.add(result);
        }
        return new RequestResult.MultiResult(results);
    }

    private RequestResult countDescendants(NodePath path, Watcher watcher) {
        DataNode subtreeRoot = findReadableNode(path, watcher);
        return subtreeRoot == null
                ? getReadError(path)
                : new RequestResult.CountResult(subtreeRoot.getDescendantCount());
    }

    private RequestResult getEphemerals(NodePath prefix, Session session) {
        String trimmedPrefix = prefix.toString().trim();
        boolean matchesAll = trimmedPrefix.isEmpty() || trimmedPrefix.equals("/");
        List<NodePath> paths = new ArrayList<>();
        long replyBytes = 0;
        for (DataNode node : tree.getEphemeralNodes(session.getId())) {
            NodePath path = node.getPath();
            cost += 1 + path.getBytes().length / BYTES_PER_COST_UNIT;
            if (matchesAll || path.startsWith(prefix)) {
                paths.add(path);
                replyBytes += path.getBytes().length;
                if (replyBytes > maxReplyBytes) {
                    return REPLY_TOO_LARGE;
                }
            }
        }
        return new RequestResult.PathsResult(paths);
    }

    private static RequestResult getIdentities(Session session) {
        return new RequestResult.IdentitiesResult(session.getIdentities().stream()
                .map(identity -> new Identity(identity.scheme(), identity.getUserName()))
                .toList());
    }

    private RequestResult addPersistentWatch(ReadRequest.AddWatch request, Watcher watcher) {
        WatchType type = request.recursive() ? WatchType.RECURSIVE : WatchType.PERSISTENT;
        return watchManager.addWatch(watcher, request.path(), type) ? RequestResult.EMPTY : TOO_MANY_WATCHES;
    }

    /** Restores the watches. Continues after a watch exceeds a limit, so that all missed events are still sent. */
    private RequestResult setWatches(ReadRequest.SetWatches setWatches, Watcher watcher) {
        boolean allRegistered = true;
        for (NodePath path : setWatches.dataWatches()) {
            DataNode node = tree.findNode(path);
            if (node == null || configOverlay.getVisibleStat(node).mzxid() > setWatches.relativeZxid()) {
                sendMissedEvent(EventType.DATA_CHANGED, node, path, watcher);
            } else {
                allRegistered &= watchManager.addWatch(watcher, path, WatchType.DATA);
            }
        }
        for (NodePath path : setWatches.existWatches()) {
            DataNode node = tree.findNode(path);
            if (node != null) {
                sendMissedEvent(EventType.CREATED, node, path, watcher);
            } else {
                allRegistered &= watchManager.addWatch(watcher, path, WatchType.DATA);
            }
        }
        for (NodePath path : setWatches.childWatches()) {
            DataNode node = tree.findNode(path);
            if (node == null || node.getPzxid() > setWatches.relativeZxid()) {
                sendMissedEvent(EventType.CHILDREN_CHANGED, node, path, watcher);
            } else {
                allRegistered &= watchManager.addWatch(watcher, path, WatchType.CHILDREN);
            }
        }
        for (NodePath path : setWatches.persistentWatches()) {
            allRegistered &= watchManager.addWatch(watcher, path, WatchType.PERSISTENT);
        }
        for (NodePath path : setWatches.recursiveWatches()) {
            allRegistered &= watchManager.addWatch(watcher, path, WatchType.RECURSIVE);
        }
        return allRegistered ? RequestResult.EMPTY : TOO_MANY_WATCHES;
    }

    /** Sends a {@code changeType} event, or a deleted event if {@code node} is null. */
    private void sendMissedEvent(EventType changeType, @Nullable DataNode node, NodePath path, Watcher watcher) {
        if (node == null || canRead(watcher, node)) {
            watcher.onEvent(node == null ? EventType.DELETED : changeType, path, Watcher.MISSED_EVENT_ZXID);
        }
    }

    private static RequestResult toWatchResult(boolean watchFound) {
        return watchFound ? RequestResult.EMPTY : new ErrorResult(ErrorCode.NO_WATCHER);
    }

    /** Returns the node if it exists and is readable, otherwise null. {@link #getReadError} returns the reason. */
    private @Nullable DataNode findReadableNode(NodePath path, Watcher watcher) {
        DataNode node = tree.findNode(path);
        return node != null && canRead(watcher, node) ? node : null;
    }

    private RequestResult getReadError(NodePath path) {
        return new ErrorResult(tree.findNode(path) == null ? ErrorCode.NO_NODE : ErrorCode.NO_AUTH);
    }

    private boolean canRead(Watcher watcher, DataNode node) {
        return accessPolicy.hasPermission(watcher.session(), node.getAcl(), AclEntry.READ);
    }
}
