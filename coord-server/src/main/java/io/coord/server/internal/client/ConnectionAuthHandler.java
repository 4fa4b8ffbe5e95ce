package io.coord.server.internal.client;

import static java.util.Objects.requireNonNullElse;

import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.server.internal.member.RequestProcessor;
import io.coord.server.internal.security.AuthResult;
import io.coord.server.internal.security.Authenticator;
import io.coord.server.internal.security.ClientEndpoint;
import io.coord.server.internal.security.SaslExchange;
import java.io.IOException;
import java.util.List;
import org.apache.zookeeper.proto.AuthPacket;
import org.apache.zookeeper.proto.GetSASLRequest;
import org.jspecify.annotations.Nullable;

/**
 * Handles one connection's auth packets and SASL tokens. Decoding pauses until each has a result. The new identities
 * are replicated like a write, so later requests run with them.
 */
final class ConnectionAuthHandler {
    /** The zxid that ZooKeeper puts in replies that do not come from its data tree. */
    private static final long NO_ZXID = 0;

    private record AuthRequest(int xid, int opCode, int sizeBytes) {}

    private final Authenticator authenticator;
    private final ServerConnection connection;
    private final RequestProcessor processor;
    private final ClientEndpoint clientEndpoint;
    private @Nullable SaslExchange saslExchange;
    private boolean authRequirementMet;

    ConnectionAuthHandler(
            Authenticator authenticator,
            ServerConnection connection,
            RequestProcessor processor,
            ClientEndpoint clientEndpoint) {
        this.authenticator = authenticator;
        this.connection = connection;
        this.processor = processor;
        this.clientEndpoint = clientEndpoint;
        authRequirementMet = authenticator.hasRequiredIdentity(authenticator.getConnectionIdentities(clientEndpoint));
    }

    /**
     * Returns true if a request with {@code opCode} may run. Otherwise replies with an error and closes the connection.
     */
    boolean authorizeRequest(int xid, int opCode) {
        if (authRequirementMet || opCode == OpCode.AUTH || opCode == OpCode.SASL) {
            return true;
        }
        rejectAndClose(
                new AuthRequest(xid, opCode, 0),
                ErrorCode.SESSION_CLOSED_REQUIRE_SASL_AUTH,
                "it sent opCode=" + opCode + " without the required authentication");
        return false;
    }

    void handleAuthPacket(int xid, FrameReader frame) throws IOException {
        AuthPacket packet = frame.readRecord(new AuthPacket());
        AuthRequest request = new AuthRequest(xid, OpCode.AUTH, frame.getFrameLength());
        connection.pauseDecoding();
        authenticator.authenticate(
                requireNonNullElse(packet.getScheme(), ""),
                requireNonNullElse(packet.getAuth(), new byte[0]),
                clientEndpoint,
                authResult -> onAuthResult(request, authResult));
    }

    void handleSaslToken(int xid, FrameReader frame) throws IOException {
        byte[] token = requireNonNullElse(frame.readRecord(new GetSASLRequest()).getToken(), new byte[0]);
        AuthRequest request = new AuthRequest(xid, OpCode.SASL, frame.getFrameLength());
        if (saslExchange == null) {
            saslExchange = authenticator.newSaslExchange();
        }
        connection.pauseDecoding();
        saslExchange.processToken(token, authResult -> onAuthResult(request, authResult));
    }

    void close() {
        if (saslExchange != null) {
            saslExchange.close();
        }
    }

    private void onAuthResult(AuthRequest request, AuthResult authResult) {
        if (!connection.resumeDecoding()) {
            return;
        }
        switch (authResult) {
            case AuthResult.Accepted accepted -> acceptAuthentication(request, accepted);
            case AuthResult.Rejected rejected -> {
                connection.recordAuthFailure();
                boolean saslRequired = request.opCode == OpCode.SASL && authenticator.requiresSasl();
                rejectAndClose(
                        request,
                        saslRequired ? ErrorCode.SESSION_CLOSED_REQUIRE_SASL_AUTH : ErrorCode.AUTH_FAILED,
                        rejected.reason());
            }
            case AuthResult.Dropped dropped -> connection.reject(dropped.reason());
        }
    }

    private void acceptAuthentication(AuthRequest request, AuthResult.Accepted accepted) {
        if (accepted.identities().isEmpty()) {
            processor.replyImmediately(
                    RequestResult.EMPTY, (_, _) -> sendReply(request, ErrorCode.OK, accepted.token()));
            return;
        }
        authRequirementMet |= authenticator.hasRequiredIdentity(accepted.identities());
        processor.processWrite(new WriteRequest.Authenticate(accepted.identities()), request.sizeBytes, (_, result) -> {
            if (result instanceof RequestResult.ErrorResult failed) {
                rejectAndClose(request, failed.error(), "its identity count exceeds coord.maxIdentities");
            } else {
                sendReply(request, ErrorCode.OK, accepted.token());
            }
        });
    }

    private void rejectAndClose(AuthRequest request, ErrorCode error, String reason) {
        processor.replyImmediately(RequestResult.EMPTY, (_, _) -> sendReply(request, error, null));
        connection.reject(reason);
    }

    /** Sends the reply. A client reads a token from every SASL reply, even one with an error. */
    private void sendReply(AuthRequest request, ErrorCode error, byte @Nullable [] token) {
        FrameWriter out = connection.getFrameWriter();
        if (request.opCode == OpCode.SASL) {
            ReplyEncoder.writeBytesReply(out, request.xid, NO_ZXID, error, token);
        } else {
            ReplyEncoder.writeReply(
                    out, request.xid, NO_ZXID, request.opCode, List.of(), new RequestResult.ErrorResult(error));
        }
        connection.onFrameWritten();
    }
}
