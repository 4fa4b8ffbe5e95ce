package io.coord.server.internal.inprocess;

import static java.util.Objects.requireNonNull;

import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WatchType;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.watch.EventType;
import io.coord.core.internal.watch.Watcher;
import io.coord.server.internal.config.ServerConfig;
import io.coord.server.internal.config.Settings;
import io.coord.server.internal.member.MemberServer;
import io.coord.server.internal.member.ReplyCallback;
import io.coord.server.internal.member.RequestProcessor;
import io.coord.server.internal.member.ResponseSink;
import io.coord.server.internal.recipe.SubtreeMirror;
import io.coord.server.session.SessionException.Code;
import io.coord.server.session.SessionState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection of an in-process session to its member. It is confined to the event loop. */
final class InProcessConnection implements ResponseSink {
    private static final Logger LOG = LoggerFactory.getLogger(InProcessConnection.class);

    private enum Phase {
        HANDSHAKE,
        SESSION_BOUND,
        RESTORING_WATCHES,
        SERVING
    }

    /** Output that is buffered until the next flush. */
    private sealed interface BufferedOutput {}

    private record BufferedReply(PendingRequest<?> request) implements BufferedOutput {}

    private record BufferedEvent(EventType type, NodePath path, long zxid) implements BufferedOutput {}

    private record BufferedCallback(SessionCallback callback) implements BufferedOutput {}

    private final SessionConnectionManager connectionManager;
    private final SessionResumeState resumeState;
    private final OutgoingRequestQueue requestQueue;
    private final CallbackDispatcher callbackDispatcher;
    private final long connectionId;
    private final long maxReplyBytes;
    private final long maxOutputBytes;
    private final MemberServer member;
    private final boolean readOnly;
    private final RequestProcessor requestProcessor;
    private final Map<SubtreeMirror, SubtreeFeed> feeds = new LinkedHashMap<>();

    /** The submitted requests without a reply. Replies arrive in order, so they share one callback. */
    private final ArrayDeque<PendingRequest<?>> pendingRequests = new ArrayDeque<>();

    private final ReplyCallback replyCallback = this::onReply;
    private final List<BufferedOutput> bufferedOutput = new ArrayList<>();
    private long bufferedBytes;
    private long bufferedZxid;
    private long flushCount;
    private Phase phase = Phase.HANDSHAKE;
    private boolean waitingForFlush;
    private long lastDeliveredCount;
    private long lastDeliveryMillis;

    InProcessConnection(
            SessionConnectionManager connectionManager,
            long connectionId,
            ServerConfig config,
            MemberServer member,
            boolean readOnly) {
        this.connectionManager = connectionManager;
        this.connectionId = connectionId;
        this.member = member;
        this.readOnly = readOnly;
        resumeState = connectionManager.getResumeState();
        requestQueue = connectionManager.getRequestQueue();
        callbackDispatcher = connectionManager.getCallbackDispatcher();
        maxReplyBytes = config.get(Settings.MAX_REPLY_BYTES);
        maxOutputBytes = config.get(Settings.MAX_QUEUED_BYTES_PER_CONNECTION);
        if (readOnly) {
            requestProcessor = requireNonNull(member.connectReadOnly(resumeState.toReadOnlyParameters(), this));
            requestProcessor.resumeNextIteration();
        } else {
            requestProcessor = member.connectInProcess(resumeState.toConnectParameters(), connectionId, this);
        }
    }

    MemberServer getMember() {
        return member;
    }

    RequestProcessor getRequestProcessor() {
        return requestProcessor;
    }

    boolean isServing() {
        return phase == Phase.SERVING;
    }

    long getMaxReplyBytes() {
        return maxReplyBytes;
    }

    long getFlushCount() {
        return flushCount;
    }

    /** Does nothing until the connection is serving. The feed produces its first output in the next iteration. */
    void startFeed(SubtreeMirror mirror, NodePath root) {
        if (isServing()) {
            SubtreeFeed feed = new SubtreeFeed(this, root, mirror);
            feeds.put(mirror, feed);
            feed.startLoad();
        }
    }

    void stopFeed(SubtreeMirror mirror) {
        SubtreeFeed feed = feeds.remove(mirror);
        if (feed != null) {
            feed.close();
        }
    }

    /** Buffers {@code callback} in order with the replies. */
    void bufferCallback(SessionCallback callback) {
        bufferOutput(new BufferedCallback(callback), 0);
        requestProcessor.onUnsolicitedOutput();
    }

    /** Removes and returns the requests whose replies were never flushed, oldest first. */
    List<PendingRequest<?>> drainUnflushedRequests() {
        List<PendingRequest<?>> unflushedRequests = new ArrayList<>();
        for (BufferedOutput output : bufferedOutput) {
            if (output instanceof BufferedReply reply) {
                unflushedRequests.add(reply.request);
            }
        }
        unflushedRequests.addAll(pendingRequests);
        bufferedOutput.clear();
        pendingRequests.clear();
        return unflushedRequests;
    }

    @Override
    public void onSessionBound(long sessionId, byte[] password, int timeoutMillis) {
        if (!readOnly) {
            resumeState.onSessionBound(sessionId, password, timeoutMillis);
        }
        phase = Phase.SESSION_BOUND;
    }

    @Override
    public void onSessionRejected() {
        connectionManager.endSession(SessionState.EXPIRED);
    }

    @Override
    public void onLimitExceeded(String reason) {
        if (phase == Phase.HANDSHAKE) {
            connectionManager.onConnectRejected(reason);
        } else {
            abortConnection(reason);
        }
    }

    @Override
    public void onWatchEvent(EventType type, NodePath path, long zxid) {
        bufferOutput(new BufferedEvent(type, path, zxid), path.getBytes().length);
    }

    @Override
    public boolean isBacklogged() {
        return bufferedBytes > CallbackDispatcher.BACKLOG_THRESHOLD_BYTES || callbackDispatcher.isBacklogged();
    }

    @Override
    public boolean isLagging() {
        if (bufferedBytes + callbackDispatcher.getUndeliveredBytes() <= maxOutputBytes / 2) {
            return false;
        }
        if (callbackDispatcher.getDeliveredCount() != lastDeliveredCount) {
            lastDeliveredCount = callbackDispatcher.getDeliveredCount();
            lastDeliveryMillis = member.getMonotonicMillis();
        }
        return lastDeliveredCount != 0 && member.getMonotonicMillis() - lastDeliveryMillis < STALL_TIMEOUT_MILLIS;
    }

    /** Submits queued requests for as long as the request processor accepts them. */
    @Override
    public void resumeInput() {
        if (phase == Phase.SESSION_BOUND) {
            phase = Phase.RESTORING_WATCHES;
            requestProcessor.processRead(resumeState.buildSetWatchesRequest(), 0, this::onWatchesRestored);
        }
        if (phase != Phase.SERVING) {
            return;
        }
        requestProcessor.touchSession();
        for (PendingRequest<?> request = requestQueue.peek();
                request != null && canSubmitRequest(request);
                request = requestQueue.peek()) {
            requestQueue.remove();
            pendingRequests.add(request);
            submitRequest(request);
        }
        feeds.values().forEach(SubtreeFeed::continueLoad);
    }

    @Override
    public void flush() {
        List<SessionCallback> callbacks = new ArrayList<>(bufferedOutput.size());
        for (BufferedOutput output : bufferedOutput) {
            switch (output) {
                case BufferedReply(PendingRequest<?> request) -> {
                    resumeState.onReplyFlushed(request);
                    callbacks.add(request);
                }
                case BufferedEvent(EventType type, NodePath path, long zxid) ->
                    resumeState
                            .getWatchManager()
                            .triggerWatches(type, path.toString(), zxid == Watcher.MISSED_EVENT_ZXID, callbacks);
                case BufferedCallback(SessionCallback callback) -> callbacks.add(callback);
            }
        }
        boolean wasBacklogged = isBacklogged();
        resumeState.advanceLastZxid(bufferedZxid);
        if (phase == Phase.RESTORING_WATCHES) {
            phase = Phase.SERVING;
            callbacks.addAll(resumeState.getWatchManager().buildGapNotifications());
            connectionManager.onConnectionServing();
        } else if (waitingForFlush) {
            waitingForFlush = false;
            connectionManager.wakeUp();
        }
        connectionManager.extendConnectedDeadline(requestProcessor);
        callbackDispatcher.dispatchBatch(callbacks, bufferedBytes);
        bufferedOutput.clear();
        bufferedBytes = 0;
        flushCount++;
        if (wasBacklogged && !isBacklogged()) {
            requestProcessor.resumeNextIteration();
        }
    }

    @Override
    public void onClosed() {
        feeds.values().forEach(SubtreeFeed::close);
        feeds.clear();
        connectionManager.onConnectionClosed(this);
    }

    private boolean canSubmitRequest(PendingRequest<?> request) {
        // Whether an Unwatch must remove the member's watch is known only after every earlier reply has been flushed to
        // the ClientWatchManager.
        waitingForFlush = request.getSessionRequest() instanceof SessionRequest.Unwatch
                && !(pendingRequests.isEmpty() && bufferedOutput.isEmpty());
        return !waitingForFlush && requestProcessor.tryAccept(request.getSizeBytes());
    }

    private void submitRequest(PendingRequest<?> request) {
        int sizeBytes = request.getSizeBytes();
        if (readOnly && request.isForRecipe() && !(request.getSessionRequest() instanceof SessionRequest.Unwatch)) {
            requestProcessor.replyInOrder(new RequestResult.ErrorResult(ErrorCode.NOT_READ_ONLY), replyCallback);
            return;
        }
        switch (request.getSessionRequest()) {
            case SessionRequest.Read read -> requestProcessor.processRead(read.request(), sizeBytes, replyCallback);
            case SessionRequest.Write write -> requestProcessor.processWrite(write.request(), sizeBytes, replyCallback);
            case SessionRequest.Sync _ -> requestProcessor.processSync(sizeBytes, replyCallback);
            case SessionRequest.NextPage page
            when page.connectionId() == connectionId ->
                requestProcessor.processRead(page.request(), sizeBytes, replyCallback);
            case SessionRequest.NextPage _ -> {
                request.setFailure(Code.STALE_PAGE);
                requestProcessor.replyInOrder(RequestResult.EMPTY, replyCallback);
            }
            case SessionRequest.Unwatch unwatch -> {
                for (WatchType type :
                        resumeState.getWatchManager().removeWatcher(request.getPath(), unwatch.watcher())) {
                    requestProcessor.processRead(
                            new ReadRequest.RemoveWatches(NodePath.of(request.getPath()), type), 0, (_, _) -> {});
                }
                requestProcessor.replyInOrder(RequestResult.EMPTY, replyCallback);
            }
        }
    }

    private void onWatchesRestored(long zxid, RequestResult result) {
        bufferedZxid = zxid;
        if (result instanceof RequestResult.ErrorResult) {
            abortConnection("restoring its watches exceeds the member's watch limits");
        }
    }

    private void onReply(long zxid, RequestResult result) {
        PendingRequest<?> request = pendingRequests.remove();
        bufferedZxid = zxid;
        long sizeBytes = ResultConverter.getPayloadBytes(result);
        if (sizeBytes > maxReplyBytes) {
            request.setFailure(Code.TOO_LARGE);
            request.setFailureDetail(
                    "the reply has " + sizeBytes + " bytes, and coord.maxReplyBytes is " + maxReplyBytes);
            sizeBytes = 0;
        } else {
            request.setFailureDetail(FailureDetails.describeFailure(request.getSessionRequest(), result, this));
            request.setResult(ResultConverter.copyMutableData(result), connectionId);
        }
        bufferOutput(new BufferedReply(request), sizeBytes + request.getSizeBytes());
        if (request.getSessionRequest() instanceof SessionRequest.Write(WriteRequest.Authenticate _)) {
            feeds.values().forEach(SubtreeFeed::startLoad);
        }
    }

    private void bufferOutput(BufferedOutput output, long sizeBytes) {
        bufferedOutput.add(output);
        addBufferedBytes(sizeBytes);
    }

    /** Counts the memory of one item of output. */
    void addBufferedBytes(long sizeBytes) {
        bufferedBytes += sizeBytes + OutgoingRequestQueue.OVERHEAD_BYTES;
        if (bufferedBytes + callbackDispatcher.getUndeliveredBytes() > maxOutputBytes) {
            abortConnection("undelivered callback output exceeds coord.maxQueuedBytesPerConnection=" + maxOutputBytes);
        }
    }

    private void abortConnection(String reason) {
        LOG.warn("In-process session 0x{} must reconnect: {}", Long.toHexString(resumeState.getSessionId()), reason);
        requestProcessor.abort();
    }
}
