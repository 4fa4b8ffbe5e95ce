package io.coord.core.internal;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.Command;
import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.ReplicatedSettings;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.encoding.SeededHash;
import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.DataNode;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.NodePrefetcher;
import io.coord.core.internal.tree.NodeRecord;
import io.coord.core.internal.tree.SystemNodes;
import io.coord.core.internal.tree.TreeCursor;
import io.coord.core.internal.watch.WatchCursor;
import io.coord.core.internal.watch.WatchManager;
import io.coord.core.internal.watch.WatchQuota;
import io.coord.core.internal.watch.Watcher;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The state machine of one member: the replicated znodes and sessions, and the watches of its local clients. It is
 * deterministic: the same entries in the same order produce the same results on every member. Not thread-safe.
 */
public final class CoordStateMachine {
    /** Nodes share their ancestors' names, so their paths can take far more memory than the tree does. */
    public static final long MAX_EXPIRED_PATH_BYTES = 1 << 20;

    /** What a session may still add to a full state, so that its client can log in and delete nodes. */
    private static final long IDENTITY_BYTES_AT_LIMIT = 4096;

    private final ReplicatedData state;
    private final WatchManager watchManager;
    private final WatchEventDispatcher eventDispatcher;
    private final ConfigNodeOverlay configOverlay;
    private final WriteExecutor writeExecutor;
    private final ReadExecutor readExecutor;
    private final NodePrefetcher prefetcher;
    private byte[] pendingReconfig;

    /**
     * Creates the initial state of a new ensemble.
     *
     * @param hashSeed a random secret that prevents hash flooding by clients; it may differ between members
     */
    public CoordStateMachine(long hashSeed, WatchAndReplyLimits limits) {
        this(ReplicatedData.createInitial(new SeededHash(hashSeed)), new SeededHash(hashSeed), limits);
    }

    CoordStateMachine(ReplicatedData state, SeededHash hasher, WatchAndReplyLimits limits) {
        this(state, new byte[0], hasher, limits);
    }

    CoordStateMachine(ReplicatedData state, byte[] pendingReconfig, SeededHash hasher, WatchAndReplyLimits limits) {
        this.state = state;
        this.pendingReconfig = pendingReconfig;
        watchManager = new WatchManager(
                hasher,
                new WatchQuota(limits.maxTotalWatches(), limits.maxTotalWatchBytes()),
                () -> new WatchQuota(limits.maxWatchesPerWatcher(), limits.maxWatchBytesPerWatcher()));
        eventDispatcher = new WatchEventDispatcher(watchManager, state.accessPolicy());
        configOverlay = new ConfigNodeOverlay(state.tree());
        ChildListCache childListCache = new ChildListCache(limits.maxReplyBytes());
        writeExecutor = new WriteExecutor(state, eventDispatcher, configOverlay, childListCache);
        readExecutor = new ReadExecutor(state, watchManager, configOverlay, childListCache, limits.maxReplyBytes());
        prefetcher = new NodePrefetcher(state.tree(), hasher);
    }

    /** Returns the prefetcher, which warms the CPU cache for upcoming requests and does not modify the state. */
    public NodePrefetcher getPrefetcher() {
        return prefetcher;
    }

    /**
     * Applies one log entry. No reference to the data slices of {@code command} is retained.
     *
     * @param zxid greater than the zxid of every earlier entry
     * @param timeMillis the leader's wall-clock time, as logged with the entry
     */
    public void apply(long zxid, long timeMillis, Command command, ApplyListener listener) {
        writeExecutor.beginEntry(zxid, timeMillis);
        switch (command) {
            case Command.Write write -> applyWrite(write, zxid, listener);
            case Command.BindSession bind -> applyBindSession(bind, zxid, listener);
            case Command.ExpireSession expire -> applyExpireSession(expire, zxid, listener);
            case Command.DeleteExpiredNode(NodePath path) -> {
                boolean deleted = writeExecutor.deleteIfExpired(path);
                updateDigest(zxid);
                if (deleted) {
                    listener.onExpiredNodeDeleted(path);
                }
            }
            case Command.Reconfigure(byte[] payload) -> {
                updateDigest(zxid);
                listener.onReconfigCommand(payload);
            }
            case Command.UpdateSettings(ReplicatedSettings settings) -> {
                if (settings.hasContentDigest() && !getSettings().hasContentDigest()) {
                    state.digest().updateWithTree(state.tree());
                }
                state.accessPolicy().setSettings(settings);
                updateDigest(zxid);
            }
        }
    }

    /** Executes {@code request} with the identities of {@code watcher}, and registers any watch that it requests. */
    public RequestResult read(ReadRequest request, Watcher watcher) {
        return readExecutor.execute(request, watcher);
    }

    /** Returns true if the execution time of {@code request} can be far out of proportion to its size. */
    public boolean isExpensive(ReadRequest request) {
        return readExecutor.isExpensive(request);
    }

    /** Returns true if the reply to {@code request} would now take much more memory than the request does. */
    public boolean hasLargeReply(ReadRequest request) {
        return readExecutor.hasLargeReply(request);
    }

    /** Returns the approximate number of nodes visited by list requests since {@link #resetReadCost}. */
    public long getReadCost() {
        return readExecutor.getCost();
    }

    public void resetReadCost() {
        readExecutor.resetCost();
    }

    /** Removes all watches of {@code watcher}. Must be called when its connection closes, or the watcher leaks. */
    public void removeWatcher(Watcher watcher) {
        watchManager.removeWatcher(watcher);
    }

    /**
     * Sets the content of {@code /zookeeper/config} for reads on this member, and triggers its data watches if the
     * content changed. The text is empty in a new or loaded state.
     *
     * @param version the node's mzxid, and the zxid of the watch event
     */
    public void publishConfig(byte[] text, long version) {
        if (configOverlay.publish(text, version)) {
            eventDispatcher.onDataChanged(configOverlay.getNode(), SystemNodes.CONFIG, version);
        }
    }

    /** Returns the data and stat of {@code /zookeeper/config} without an ACL check. */
    public RequestResult.DataResult readConfigNode() {
        return new RequestResult.DataResult(
                configOverlay.getVisibleData(configOverlay.getNode()),
                configOverlay.getVisibleStat(configOverlay.getNode()));
    }

    /** Returns the server's opaque encoding of the pending membership change, or an empty array. Do not modify it. */
    public byte[] getPendingReconfig() {
        return pendingReconfig;
    }

    /**
     * Replaces the pending membership change. It is replicated state: every member must set the same value at the same
     * log entry.
     */
    public void setPendingReconfig(byte[] encodedChange) {
        pendingReconfig = encodedChange.clone();
        state.digest().update(Arrays.hashCode(encodedChange));
    }

    /**
     * Starts a point-in-time snapshot. Entries may be applied while it is being written.
     *
     * @throws IllegalStateException if the previous snapshot has neither completed nor been aborted
     */
    public StateSnapshotWriter beginSnapshot() {
        return new StateSnapshotWriter(state, pendingReconfig);
    }

    public @Nullable Session getSession(long sessionId) {
        return state.sessions().get(sessionId);
    }

    /** Returns a live view of the open sessions, in unspecified order. */
    public Collection<Session> getSessions() {
        return state.sessions().getAll();
    }

    /** Returns the paths of the session's current ephemeral nodes, in unspecified order. Paths are built lazily. */
    public Iterable<NodePath> getEphemeralPaths(long sessionId) {
        List<DataNode> nodes = state.tree().getEphemeralNodes(sessionId);
        return () -> nodes.stream().map(DataNode::getPath).iterator();
    }

    /** Returns copies of at most {@code limit} of the session's ephemeral nodes. */
    public List<NodeRecord> dumpEphemeralNodes(long sessionId, int limit) {
        return state.tree().getEphemeralNodes(sessionId).stream()
                .limit(limit)
                .map(DataNode::toRecord)
                .toList();
    }

    public ReplicatedSettings getSettings() {
        return state.accessPolicy().getSettings();
    }

    /**
     * Returns container and TTL nodes that a {@link Command.DeleteExpiredNode} would delete at {@code nowMillis}, until there
     * are {@code limit} or their paths reach {@link #MAX_EXPIRED_PATH_BYTES}.
     */
    public List<NodePath> findExpiredNodes(long nowMillis, int limit) {
        return state.tree()
                .getExpiryQueue()
                .findExpiredPaths(nowMillis, getSettings().maxNeverUsedMillis(), limit, MAX_EXPIRED_PATH_BYTES);
    }

    /** Returns the running hash of all results. Members with different digests at the same zxid have diverged. */
    public long getDigest() {
        return state.digest().getValue();
    }

    /** Returns the number of nodes, including the root and the other system nodes. */
    public int getNodeCount() {
        return state.tree().size();
    }

    public int getEphemeralCount() {
        return state.tree().getEphemeralCount();
    }

    /** Returns the number of distinct ACLs in use. */
    public int getAclCount() {
        return state.tree().getAclCount();
    }

    public WatchCursor openWatchCursor() {
        return new WatchCursor(watchManager);
    }

    public TreeCursor openTreeCursor(NodePath rootPath) {
        return new TreeCursor(state.tree(), rootPath);
    }

    /** Returns true if the node exists and {@code session} has none of the {@link AclEntry} permission bits. */
    public boolean isAccessDenied(Session session, NodePath path, int permissions) {
        DataNode node = state.tree().findNode(path);
        return node != null && !state.accessPolicy().hasPermission(session, node.getAcl(), permissions);
    }

    /** Returns the text last passed to {@link #publishConfig}. Do not modify it. */
    public byte[] getPublishedConfig() {
        return configOverlay.getText();
    }

    public int getWatchCount() {
        return watchManager.getWatchCount();
    }

    public int getWatchCount(Watcher watcher) {
        return watchManager.getWatchCount(watcher);
    }

    /** Returns the estimated heap size of the replicated state, which {@link ReplicatedSettings#maxStateBytes} limits. */
    public long getSizeBytes() {
        return state.getSizeBytes();
    }

    /** Returns a live view of the number of sessions by {@link Session#getAddress}. */
    public Map<String, Integer> getSessionCountsByAddress() {
        return state.sessions().getCountsByAddress();
    }

    /** Returns the total size in bytes of all node names and data. */
    public long getApproximateDataSize() {
        return state.tree().getDataSizeBytes();
    }

    /**
     * Passes a copy of every replicated node to {@code visitor}, in pre-order with unspecified sibling order. The
     * visitor must not apply entries.
     */
    public void forEachNode(Consumer<NodeRecord> visitor) {
        DataNode root = state.tree().getRoot();
        for (DataNode node = root; node != null; node = node.getNextInSubtree(root)) {
            visitor.accept(node.toRecord());
        }
    }

    /** Returns every replicated node sorted by path, so that members in the same state return equal lists. */
    public List<NodeRecord> dumpNodes() {
        List<NodeRecord> nodes = new ArrayList<>(getNodeCount());
        forEachNode(nodes::add);
        nodes.sort(Comparator.comparing(node -> node.path().getBytes(), Arrays::compareUnsigned));
        return nodes;
    }

    private void applyWrite(Command.Write write, long zxid, ApplyListener listener) {
        Session session = state.sessions().acceptWrite(write);
        if (session == null) {
            return;
        }
        WriteRequest request = write.request();
        switch (request) {
            case WriteRequest.SetData _,
                    WriteRequest.Create _,
                    WriteRequest.Delete _,
                    WriteRequest.Check _,
                    WriteRequest.SetAcl _,
                    WriteRequest.Reject _ ->
                completeWrite(session, writeExecutor.executeSingle(session, request), zxid, listener);
            case WriteRequest.Multi multi ->
                completeWrite(session, writeExecutor.executeMulti(session, multi.operations()), zxid, listener);
            case WriteRequest.Authenticate authenticate ->
                completeWrite(session, addIdentities(session, authenticate.identities()), zxid, listener);
            case WriteRequest.CloseSession _ -> {
                closeSession(session, zxid, listener);
                listener.onWriteApplied(session, RequestResult.EMPTY);
                listener.onSessionClosed(session, false);
            }
            case WriteRequest.Reconfigure reconfigure -> {
                updateDigest(zxid);
                listener.onReconfigRequest(session, reconfigure.payload());
            }
        }
    }

    private void completeWrite(Session session, RequestResult result, long zxid, ApplyListener listener) {
        updateDigest(zxid);
        listener.onWriteApplied(session, result);
    }

    private RequestResult addIdentities(Session session, List<Identity> identities) {
        boolean added = state.sessions()
                .addIdentities(
                        session,
                        identities,
                        getSettings().maxIdentities(),
                        state.getAvailableBytes() > 0 ? Long.MAX_VALUE : IDENTITY_BYTES_AT_LIMIT);
        state.digest().update(session.getIdentities().size());
        return added ? RequestResult.EMPTY : new RequestResult.ErrorResult(ErrorCode.AUTH_FAILED);
    }

    private void applyBindSession(Command.BindSession bind, long zxid, ApplyListener listener) {
        if (state.sessions().isDuplicateBind(bind)) {
            return;
        }
        Session session = state.sessions().bindSession(bind, zxid);
        if (session == null) {
            listener.onBindRejected(bind.connectionId());
        } else {
            updateDigest(zxid);
            listener.onSessionBound(session, bind.connectionId());
        }
    }

    private void applyExpireSession(Command.ExpireSession expire, long zxid, ApplyListener listener) {
        Session session = getSession(expire.sessionId());
        if (session != null
                && (expire.connectionZxid() == session.getConnectionZxid()
                        || expire.connectionZxid() == Command.ExpireSession.ANY_CONNECTION_ZXID)) {
            closeSession(session, zxid, listener);
            listener.onSessionClosed(session, true);
        }
    }

    private void closeSession(Session session, long zxid, ApplyListener listener) {
        listener.onSessionClosing(session);
        writeExecutor.deleteEphemerals(session);
        state.sessions().remove(session);
        updateDigest(zxid);
    }

    private void updateDigest(long zxid) {
        state.digest().update(zxid);
        state.digest().update(state.tree().size());
        state.digest().update(state.tree().getDataSizeBytes());
    }
}
