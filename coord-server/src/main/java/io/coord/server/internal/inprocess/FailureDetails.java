package io.coord.server.internal.inprocess;

import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.NodeStat;
import io.coord.core.internal.tree.NodeType;
import io.coord.server.session.SessionException;
import java.util.List;
import java.util.function.ToIntFunction;

/** Finds the values or the setting behind an error code, for the message of a {@link SessionException}. */
final class FailureDetails {
    private FailureDetails() {}

    /** Returns an empty string if there is nothing to add. Call it on the event loop, as soon as the result is known. */
    static String describeFailure(SessionRequest request, RequestResult result, InProcessConnection connection) {
        if (result instanceof RequestResult.ErrorResult(ErrorCode error)) {
            if (error == ErrorCode.MARSHALLING_ERROR) {
                return "the reply exceeds coord.maxReplyBytes, which is " + connection.getMaxReplyBytes();
            }
            return request instanceof SessionRequest.Write write
                    ? describeWriteFailure(write.request(), error, connection)
                    : "";
        }
        if (result instanceof RequestResult.MultiResult(List<RequestResult> results)
                && request instanceof SessionRequest.Write(WriteRequest.Multi multi)) {
            for (int step = 0;
                    step < results.size() && results.get(step) instanceof RequestResult.ErrorResult(ErrorCode error);
                    step++) {
                if (error != ErrorCode.OK) {
                    return describeWriteFailure(multi.operations().get(step), error, connection);
                }
            }
        }
        return "";
    }

    private static String describeWriteFailure(WriteRequest request, ErrorCode error, InProcessConnection connection) {
        boolean badVersion = error == ErrorCode.BAD_VERSION;
        return switch (request) {
            case WriteRequest.SetData set
            when badVersion -> describeVersions(set.path(), set.version(), NodeStat::version, connection);
            case WriteRequest.Delete delete
            when badVersion -> describeVersions(delete.path(), delete.version(), NodeStat::version, connection);
            case WriteRequest.Check check
            when badVersion -> describeVersions(check.path(), check.version(), NodeStat::version, connection);
            case WriteRequest.SetAcl set
            when badVersion -> describeVersions(set.path(), set.version(), NodeStat::aversion, connection);
            case WriteRequest.Create _
            when error == ErrorCode.UNIMPLEMENTED -> "a TTL requires extendedTypesEnabled=true";
            case WriteRequest.Create create
            when create.mode().hasTtl() && !NodeType.isValidTtl(create.ttlMillis()) ->
                "the TTL (" + create.ttlMillis() + " ms) must be from 1 to " + NodeType.MAX_TTL_MILLIS + " ms";
            default ->
                error == ErrorCode.QUOTA_EXCEEDED
                        ? "a hard quota, coord.maxStateBytes or the work budget of a multi is exhausted"
                        : "";
        };
    }

    private static String describeVersions(
            NodePath path, int expectedVersion, ToIntFunction<NodeStat> getVersion, InProcessConnection connection) {
        RequestResult current = connection
                .getMember()
                .getStateMachine()
                .read(new ReadRequest.Exists(path, false), connection.getRequestProcessor());
        return "expected version " + expectedVersion
                + (current instanceof RequestResult.StatResult(NodeStat stat)
                        ? ", but the node has version " + getVersion.applyAsInt(stat)
                        : "");
    }
}
