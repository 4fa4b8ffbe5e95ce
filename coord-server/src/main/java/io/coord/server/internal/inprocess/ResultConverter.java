package io.coord.server.internal.inprocess;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.tree.NodeStat;
import io.coord.server.session.Acl;
import io.coord.server.session.CreatedNode;
import io.coord.server.session.NodeAcl;
import io.coord.server.session.NodeData;
import io.coord.server.session.Op;
import io.coord.server.session.OpResult;
import io.coord.server.session.SessionException;
import io.coord.server.session.SessionException.Code;
import io.coord.server.session.Stat;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Converts the state machine's results to the types of the public session API. */
final class ResultConverter {
    private static final byte[] NO_DATA = {};

    private ResultConverter() {}

    /**
     * Returns the size of the data or child names in {@code result}: the part that the request's size does not bound.
     */
    static long getPayloadBytes(RequestResult result) {
        return switch (result) {
            case RequestResult.DataResult dataResult -> dataResult.stat().dataLength();
            case RequestResult.StatResult _,
                    RequestResult.CreateResult _,
                    RequestResult.EmptyResult _,
                    RequestResult.ErrorResult _ -> 0;
            case RequestResult.ChildrenResult children -> children.names().bytes().length;
            case RequestResult.PageResult page -> page.names().bytes().length;
            case RequestResult.MultiResult _,
                    RequestResult.AclResult _,
                    RequestResult.CountResult _,
                    RequestResult.PathsResult _,
                    RequestResult.IdentitiesResult _ -> 0;
        };
    }

    /**
     * Returns {@code result} with a copy of any array that the tree may modify. It runs on the event loop.
     */
    static RequestResult copyMutableData(RequestResult result) {
        return result instanceof RequestResult.DataResult dataResult && dataResult.data() != null
                ? new RequestResult.DataResult(dataResult.data().clone(), dataResult.stat())
                : result;
    }

    static @Nullable Void toVoid(RequestResult result, PendingRequest<?> request) {
        castOrThrow(RequestResult.EmptyResult.class, result, request);
        return null;
    }

    static CreatedNode toCreatedNode(RequestResult result, PendingRequest<?> request) {
        RequestResult.CreateResult created = castOrThrow(RequestResult.CreateResult.class, result, request);
        return new CreatedNode(created.path().toString(), convertStat(created.stat()));
    }

    static Stat toStat(RequestResult result, PendingRequest<?> request) {
        return convertStat(
                castOrThrow(RequestResult.StatResult.class, result, request).stat());
    }

    static Optional<Stat> toOptionalStat(RequestResult result, PendingRequest<?> request) {
        return result instanceof RequestResult.ErrorResult failed && failed.error() == ErrorCode.NO_NODE
                ? Optional.empty()
                : Optional.of(toStat(result, request));
    }

    static NodeData toNodeData(RequestResult result, PendingRequest<?> request) {
        return convertNode(castOrThrow(RequestResult.DataResult.class, result, request));
    }

    static NodeData convertNode(RequestResult.DataResult dataResult) {
        return new NodeData(Objects.requireNonNullElse(dataResult.data(), NO_DATA), convertStat(dataResult.stat()));
    }

    static List<String> toChildNames(RequestResult result, PendingRequest<?> request) {
        return castOrThrow(RequestResult.ChildrenResult.class, result, request)
                .names()
                .toList();
    }

    static NodeAcl toNodeAcl(RequestResult result, PendingRequest<?> request) {
        RequestResult.AclResult acls = castOrThrow(RequestResult.AclResult.class, result, request);
        return new NodeAcl(
                acls.acl().stream().map(ResultConverter::convertAclEntry).toList(), convertStat(acls.stat()));
    }

    static List<OpResult> toOpResults(List<Op> ops, RequestResult result, PendingRequest<?> request) {
        List<OpResult> opResults = new ArrayList<>();
        for (RequestResult subResult :
                castOrThrow(RequestResult.MultiResult.class, result, request).results()) {
            opResults.add(toOpResult(subResult, ops.get(opResults.size()), opResults.size(), request));
        }
        return opResults;
    }

    private static OpResult toOpResult(RequestResult result, Op op, int opIndex, PendingRequest<?> request) {
        String path = op.path();
        return switch (result) {
            case RequestResult.StatResult statResult -> new OpResult(path, Optional.of(convertStat(statResult.stat())));
            case RequestResult.CreateResult created ->
                new OpResult(created.path().toString(), Optional.of(convertStat(created.stat())));
            case RequestResult.ErrorResult failed
            when failed.error() != ErrorCode.OK ->
                throw op instanceof Op.Fence
                        ? new SessionException(Code.HOLD_LOST, path, opIndex)
                        : new SessionException(
                                convertErrorCode(failed.error()), path, opIndex, request.getFailureDetail());
            case RequestResult.EmptyResult _, RequestResult.ErrorResult _ -> new OpResult(path, Optional.empty());
            case RequestResult.DataResult _,
                    RequestResult.ChildrenResult _,
                    RequestResult.PageResult _,
                    RequestResult.AclResult _,
                    RequestResult.CountResult _,
                    RequestResult.PathsResult _,
                    RequestResult.IdentitiesResult _,
                    RequestResult.MultiResult _ ->
                throw new IllegalArgumentException("operation " + opIndex + " of a multi returned "
                        + result.getClass().getSimpleName());
        };
    }

    static <R extends RequestResult> R castOrThrow(Class<R> type, RequestResult result, PendingRequest<?> request) {
        if (result instanceof RequestResult.ErrorResult failed) {
            throw new SessionException(
                    convertErrorCode(failed.error()), request.getPath(), -1, request.getFailureDetail());
        }
        return type.cast(result);
    }

    private static Code convertErrorCode(ErrorCode error) {
        return switch (error) {
            case NO_NODE -> Code.NO_NODE;
            case NODE_EXISTS -> Code.NODE_EXISTS;
            case BAD_VERSION -> Code.BAD_VERSION;
            case NOT_EMPTY -> Code.NOT_EMPTY;
            case NO_CHILDREN_FOR_EPHEMERALS -> Code.NO_CHILDREN_FOR_EPHEMERALS;
            case NO_AUTH -> Code.NO_AUTH;
            case INVALID_ACL -> Code.INVALID_ACL;
            case AUTH_FAILED -> Code.AUTH_FAILED;
            case QUOTA_EXCEEDED -> Code.QUOTA_EXCEEDED;
            case BAD_ARGUMENTS -> Code.BAD_ARGUMENTS;
            case UNIMPLEMENTED -> Code.UNIMPLEMENTED;
            case MARSHALLING_ERROR -> Code.TOO_LARGE;
            case SESSION_EXPIRED -> Code.SESSION_EXPIRED;
            case NOT_READ_ONLY -> Code.READ_ONLY;
            default -> Code.OTHER;
        };
    }

    private static Acl convertAclEntry(AclEntry entry) {
        Set<Acl.Permission> permissions = EnumSet.allOf(Acl.Permission.class);
        permissions.removeIf(permission -> (entry.permissions() & RequestConverter.toPermissionBit(permission)) == 0);
        return new Acl(entry.identity().scheme(), entry.identity().id(), permissions);
    }

    static Stat convertStat(NodeStat stat) {
        return new Stat(
                stat.czxid(),
                stat.mzxid(),
                stat.ctime(),
                stat.mtime(),
                stat.version(),
                stat.cversion(),
                stat.aversion(),
                stat.ephemeralOwner(),
                stat.dataLength(),
                stat.numChildren(),
                stat.pzxid());
    }
}
