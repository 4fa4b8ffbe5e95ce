package io.coord.server.internal.client;

import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.Request;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.server.internal.member.ReplyCallback;
import io.coord.server.internal.member.RequestProcessor;
import io.coord.server.internal.membership.MembershipChange;
import java.io.IOException;
import java.util.List;
import org.apache.zookeeper.proto.ReconfigRequest;
import org.jspecify.annotations.Nullable;

/** Handles the frames after the connect request: passes each request to the processor, and encodes its reply. */
final class RequestHandler {
    private static final long UNKNOWN_OP_CODE_ZXID = -1;

    private static final RequestResult MARSHALLING_ERROR = new RequestResult.ErrorResult(ErrorCode.MARSHALLING_ERROR);
    private static final String WATCH_LIMIT_MESSAGE =
            "it has reached coord.maxWatchesPerConnection, coord.maxWatches or coord.maxWatchBytes";

    private final ClientConnectionManager connectionManager;
    private final ServerConnection connection;
    private final RequestProcessor processor;
    private final ConnectionAuthHandler authHandler;

    RequestHandler(
            ClientConnectionManager connectionManager,
            ServerConnection connection,
            RequestProcessor processor,
            ConnectionAuthHandler authHandler) {
        this.connectionManager = connectionManager;
        this.connection = connection;
        this.processor = processor;
        this.authHandler = authHandler;
    }

    /**
     * Handles one request. A malformed body only causes an error reply.
     *
     * @throws IOException if {@code frame} has no request header
     */
    void handleFrame(FrameReader frame) throws IOException {
        int xid = frame.readInt();
        int opCode = frame.readInt();
        if (!authHandler.authorizeRequest(xid, opCode)) {
            return;
        }
        try {
            Request request = RequestDecoder.decode(opCode, frame);
            if (request != null) {
                dispatchRequest(request, frame, new ReplyWriter(xid, opCode, List.of()));
            } else {
                handleSpecialRequest(xid, opCode, frame);
            }
        } catch (IOException e) {
            connectionManager.logRejection(
                    connection,
                    "Rejected a request",
                    "the body of opCode=" + opCode + " is malformed: " + e.getMessage());
            processor.replyInOrder(MARSHALLING_ERROR, new ReplyWriter(xid, opCode, List.of())::sendReply);
        }
    }

    private void dispatchRequest(Request request, FrameReader frame, ReplyCallback callback) {
        switch (request) {
            case ReadRequest readRequest -> processor.processRead(readRequest, frame.getFrameLength(), callback);
            case WriteRequest.Reject reject ->
                processor.replyInOrder(new RequestResult.ErrorResult(reject.error()), callback);
            case WriteRequest writeRequest -> processor.processWrite(writeRequest, frame.getFrameLength(), callback);
        }
    }

    private void handleSpecialRequest(int xid, int opCode, FrameReader frame) throws IOException {
        switch (opCode) {
            case OpCode.PING ->
                processor.replyImmediately(
                        RequestResult.EMPTY, new ReplyWriter(ReplyEncoder.PING_XID, opCode, List.of()));
            case OpCode.MULTI, OpCode.MULTI_READ -> {
                RequestDecoder.DecodedMulti multi = RequestDecoder.decodeMulti(opCode, frame);
                dispatchRequest(multi.request(), frame, new ReplyWriter(xid, opCode, multi.resultOpCodes()));
            }
            case OpCode.SYNC -> {
                byte[] path = frame.readBytes();
                processor.processSync(frame.getFrameLength(), (zxid, result) -> {
                    if (result instanceof RequestResult.ErrorResult) {
                        new ReplyWriter(xid, opCode, List.of()).onReply(zxid, result);
                    } else {
                        sendBytesReply(xid, zxid, path);
                    }
                });
            }
            case OpCode.RECONFIG -> handleReconfig(frame, new ReplyWriter(xid, opCode, List.of()));
            case OpCode.AUTH -> authHandler.handleAuthPacket(xid, frame);
            case OpCode.SASL -> authHandler.handleSaslToken(xid, frame);
            default ->
                rejectAndClose(new ReplyWriter(xid, opCode, List.of()), UNKNOWN_OP_CODE_ZXID, ErrorCode.UNIMPLEMENTED);
        }
    }

    private void handleReconfig(FrameReader frame, ReplyWriter replyWriter) throws IOException {
        ReconfigRequest request = frame.readRecord(new ReconfigRequest());
        WriteRequest writeRequest = MembershipChange.toWriteRequest(
                connectionManager.getConfig(),
                request.getJoiningServers(),
                request.getLeavingServers(),
                request.getNewMembers(),
                request.getCurConfigId());
        if (writeRequest instanceof WriteRequest.Reject) {
            dispatchRequest(writeRequest, frame, replyWriter);
        } else {
            processor.processExclusiveWrite(writeRequest, frame.getFrameLength(), replyWriter);
        }
    }

    private void rejectAndClose(ReplyWriter replyWriter, long zxid, ErrorCode error) {
        processor.replyImmediately(
                new RequestResult.ErrorResult(error), (_, failed) -> replyWriter.onReply(zxid, failed));
        connection.reject("a request with opCode=" + replyWriter.opCode + " failed with " + error);
    }

    private void sendBytesReply(int xid, long zxid, byte @Nullable [] body) {
        ReplyEncoder.writeBytesReply(connection.getFrameWriter(), xid, zxid, ErrorCode.OK, body);
        connection.onFrameWritten();
    }

    private final class ReplyWriter implements ReplyCallback {
        private final int xid;
        private final int opCode;
        private final List<Integer> resultOpCodes;
        private final long receivedAtMillis = connectionManager.getCachedTimeMillis();

        ReplyWriter(int xid, int opCode, List<Integer> resultOpCodes) {
            this.xid = xid;
            this.opCode = opCode;
            this.resultOpCodes = resultOpCodes;
        }

        @Override
        public void onReply(long zxid, RequestResult result) {
            sendReply(zxid, result);
            if (result instanceof RequestResult.ErrorResult failed) {
                reportExceededLimit(failed.error());
            }
        }

        private void reportExceededLimit(ErrorCode error) {
            if (error == ErrorCode.MARSHALLING_ERROR) {
                connectionManager.logRejection(
                        connection,
                        "Rejected a read",
                        "its reply exceeds coord.maxReplyBytes=" + connectionManager.getMaxReplyBytes());
            } else if (error == ErrorCode.QUOTA_EXCEEDED && OpCode.restoresWatches(opCode)) {
                // Clients ignore this reply, and would wait forever on watches that are not set.
                connection.reject(WATCH_LIMIT_MESSAGE);
            } else if (error == ErrorCode.QUOTA_EXCEEDED && OpCode.setsOneWatch(opCode)) {
                connectionManager.logRejection(connection, "Rejected a watch", WATCH_LIMIT_MESSAGE);
            }
        }

        private void sendReply(long zxid, RequestResult result) {
            long estimatedBytes = ReplyEncoder.estimateBytes(result);
            // An applied write must be reported as such. Its reply is never much larger than its request.
            if (estimatedBytes > connectionManager.getMaxReplyBytes()
                    && (opCode != OpCode.MULTI && !(result instanceof RequestResult.CreateResult))) {
                onReply(zxid, MARSHALLING_ERROR);
                return;
            }
            ReplyEncoder.writeReply(connection.getFrameWriter(), xid, zxid, opCode, resultOpCodes, result);
            connection.recordReply(opCode, xid, zxid, receivedAtMillis);
            connection.onFrameWritten();
        }
    }
}
