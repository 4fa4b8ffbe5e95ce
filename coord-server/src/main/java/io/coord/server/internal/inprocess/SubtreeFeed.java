package io.coord.server.internal.inprocess;

import io.coord.core.internal.CoordStateMachine;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.session.Session;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.TreeCursor;
import io.coord.core.internal.watch.EventType;
import io.coord.core.internal.watch.Watcher;
import io.coord.server.internal.member.RequestProcessor;
import io.coord.server.internal.recipe.SubtreeMirror;
import io.coord.server.internal.recipe.SubtreeMirror.Update;
import io.coord.server.session.SessionException;
import io.coord.server.session.SessionException.Code;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sends a subtree and its changes to a {@link SubtreeMirror}, for the duration of one connection. It reads each changed node
 * directly from the tree, as the write is applied.
 *
 * <p>The load visits a slice of the subtree in each event loop iteration, while changes are already being sent. Every update
 * holds a node's state at that moment, so when the last slice has been sent, the mirror is exact.
 */
final class SubtreeFeed implements Watcher {
    private static final int MAX_SLICE_NODES = 2048;

    private final InProcessConnection connection;
    private final RequestProcessor processor;
    private final CoordStateMachine state;
    private final NodePath root;
    private final SubtreeMirror mirror;

    private boolean loadRequested;
    private boolean loaded;
    private @Nullable TreeCursor cursor;

    /** The buffered updates, to which further changes of the write at {@link #batchZxid} are added. */
    private List<Update> batch = new ArrayList<>();

    private long batchZxid = -1;
    private long batchFlushCount;

    SubtreeFeed(InProcessConnection connection, NodePath root, SubtreeMirror mirror) {
        this.connection = connection;
        this.root = root;
        this.mirror = mirror;
        processor = connection.getRequestProcessor();
        state = connection.getMember().getStateMachine();
    }

    /** Makes the next {@link #continueLoad} start from the beginning. */
    void startLoad() {
        loadRequested = true;
        processor.resumeNextIteration();
    }

    /** Sends the next slice of the load, if there is one. It must not be called while an entry is being applied. */
    void continueLoad() {
        if (loadRequested) {
            loadRequested = false;
            beginLoad();
        }
        TreeCursor currentCursor = cursor;
        if (currentCursor == null || connection.isBacklogged()) {
            return;
        }
        List<Update> updates = new ArrayList<>();
        for (int i = 0; i < MAX_SLICE_NODES && !loaded && !connection.isBacklogged(); i++) {
            loaded = !currentCursor.advance(1, node -> updates.add(readNode(node.getPath())));
        }
        bufferUpdates(connection.getMember().getReplica().getAppliedZxid(), updates);
        if (loaded) {
            cursor = null;
        } else {
            processor.resumeNextIteration();
        }
    }

    void close() {
        state.removeWatcher(this);
    }

    @Override
    public Session session() {
        return processor.session();
    }

    @Override
    public boolean isMirror() {
        return true;
    }

    @Override
    public void onEvent(EventType type, NodePath path, long zxid) {
        if (zxid != batchZxid || batchFlushCount != connection.getFlushCount()) {
            batch = new ArrayList<>();
            batchZxid = zxid;
            batchFlushCount = connection.getFlushCount();
            bufferUpdates(zxid, batch);
        }
        batch.add(readNode(path));
        if (type != EventType.DATA_CHANGED
                && !path.equals(root)
                && state.read(new ReadRequest.Exists(path.getParent(), false), this)
                        instanceof RequestResult.StatResult parent) {
            batch.add(new SubtreeMirror.StatChanged(
                    path.getParent().toString(), ResultConverter.convertStat(parent.stat())));
        }
    }

    @Override
    public void onEvicted() {
        processor.onEvicted();
    }

    private void beginLoad() {
        if (state.read(new ReadRequest.AddWatch(root, true), this) instanceof RequestResult.ErrorResult) {
            connection.bufferCallback(() -> mirror.onFailure(new SessionException(
                    Code.QUOTA_EXCEEDED,
                    root.toString(),
                    -1,
                    "the member has reached coord.maxWatches or coord.maxWatchBytes")));
        } else {
            loaded = false;
            cursor = state.openTreeCursor(root);
            connection.bufferCallback(mirror::onLoadStarted);
        }
    }

    private void bufferUpdates(long zxid, List<Update> updates) {
        boolean complete = loaded;
        connection.bufferCallback(() -> mirror.onUpdates(zxid, updates, complete));
    }

    private Update readNode(NodePath path) {
        RequestResult result = state.read(new ReadRequest.GetData(path, false), this);
        connection.addBufferedBytes(path.getBytes().length + ResultConverter.getPayloadBytes(result));
        return ResultConverter.copyMutableData(result) instanceof RequestResult.DataResult node
                ? new SubtreeMirror.NodeWritten(path.toString(), ResultConverter.convertNode(node))
                : new SubtreeMirror.NodeAbsent(path.toString());
    }
}
