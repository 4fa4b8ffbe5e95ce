package io.coord.server.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.RequestResult;
import io.coord.core.internal.tree.NodePath;
import io.coord.core.internal.tree.NodeStat;
import io.coord.core.internal.watch.EventType;
import io.netty.buffer.ByteBufUtil;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Encodes the frames that are sent to a client. */
final class ReplyEncoder {
    /** Enough for a frame's length, its header, a Stat and the lengths of its fields. */
    private static final int FIXED_OVERHEAD_BYTES = 96;

    static final int PING_XID = -2;

    private static final int EVENT_XID = -1;
    private static final int STATE_CONNECTED = 3;

    private ReplyEncoder() {}

    /** Returns an upper bound on the size of the reply for {@code result}, for checking the reply size limit. */
    static long estimateBytes(RequestResult result) {
        long variableBytes = switch (result) {
            case RequestResult.DataResult dataResult -> {
                byte[] data = dataResult.data();
                yield data == null ? 0 : data.length;
            }
            case RequestResult.StatResult _, RequestResult.EmptyResult _, RequestResult.ErrorResult _ -> 0;
            case RequestResult.CreateResult created -> created.path().getBytes().length;
            case RequestResult.ChildrenResult children -> children.names().bytes().length;
            case RequestResult.MultiResult multi -> sumBytes(multi.results(), ReplyEncoder::estimateBytes);
            case RequestResult.PathsResult paths ->
                sumBytes(paths.paths(), path -> Integer.BYTES + path.getBytes().length);
            case RequestResult.AclResult acls ->
                sumBytes(acls.acl(), entry -> Integer.BYTES + getEncodedSize(entry.identity()));
            case RequestResult.IdentitiesResult identities ->
                sumBytes(identities.identities(), ReplyEncoder::getEncodedSize);
            case RequestResult.CountResult _, RequestResult.PageResult _ -> 0;
        };
        return FIXED_OVERHEAD_BYTES + variableBytes;
    }

    private static <T> long sumBytes(List<T> elements, ToLongFunction<T> sizeFunction) {
        long sizeBytes = 0;
        for (T element : elements) {
            sizeBytes += sizeFunction.applyAsLong(element);
        }
        return sizeBytes;
    }

    private static long getEncodedSize(Identity identity) {
        return 2L * Integer.BYTES + ByteBufUtil.utf8Bytes(identity.scheme()) + ByteBufUtil.utf8Bytes(identity.id());
    }

    /**
     * Writes the response to a connect request.
     *
     * @param readOnly null if the request omitted the optional last byte, which the response must then omit too
     */
    static void writeConnectResponse(
            FrameWriter out, int timeoutMillis, long sessionId, byte[] password, @Nullable Boolean readOnly) {
        out.beginFrame();
        out.writeInt(0).writeInt(timeoutMillis).writeLong(sessionId);
        writeBuffer(out, password);
        if (readOnly != null) {
            out.writeBoolean(readOnly);
        }
        out.endFrame();
    }

    static void writeWatchEvent(FrameWriter out, EventType type, NodePath path, long zxid) {
        beginReply(out, EVENT_XID, zxid, ErrorCode.OK);
        out.writeInt(type.getCode()).writeInt(STATE_CONNECTED);
        writeBuffer(out, path.getBytes());
        out.endFrame();
    }

    /** Writes a reply whose body is one string or buffer. */
    static void writeBytesReply(FrameWriter out, int xid, long zxid, ErrorCode error, byte @Nullable [] body) {
        beginReply(out, xid, zxid, error);
        writeBuffer(out, body);
        out.endFrame();
    }

    /**
     * Writes the reply for {@code result}.
     *
     * @param resultOpCodes for a multi, the op code of each operation's result
     */
    static void writeReply(
            FrameWriter out, int xid, long zxid, int opCode, List<Integer> resultOpCodes, RequestResult result) {
        beginReply(out, xid, zxid, result instanceof RequestResult.ErrorResult failed ? failed.error() : ErrorCode.OK);
        writeBody(out, opCode, resultOpCodes, result);
        out.endFrame();
    }

    private static void writeMultiResults(FrameWriter out, List<Integer> resultOpCodes, List<RequestResult> results) {
        for (int i = 0; i < results.size(); i++) {
            if (results.get(i) instanceof RequestResult.ErrorResult failed) {
                int code = failed.error().getCode();
                out.writeInt(OpCode.ERROR).writeBoolean(false).writeInt(code).writeInt(code);
            } else {
                out.writeInt(resultOpCodes.get(i)).writeBoolean(false).writeInt(0);
                writeBody(out, resultOpCodes.get(i), List.of(), results.get(i));
            }
        }
        out.writeInt(OpCode.ERROR).writeBoolean(true).writeInt(-1);
    }

    private static void writeBody(FrameWriter out, int opCode, List<Integer> resultOpCodes, RequestResult result) {
        switch (result) {
            case RequestResult.DataResult dataResult -> {
                byte[] data = dataResult.data();
                if (data == null) {
                    writeBuffer(out, null);
                } else {
                    out.writeInt(data.length).writeValue(data, dataResult.stat().mzxid());
                }
                writeStat(out, dataResult.stat());
            }
            case RequestResult.StatResult statResult -> writeStat(out, statResult.stat());
            case RequestResult.CreateResult created -> {
                writeBuffer(out, created.path().getBytes());
                if (opCode != OpCode.CREATE) {
                    writeStat(out, created.stat());
                }
            }
            case RequestResult.ChildrenResult children -> {
                out.writeInt(children.names().count())
                        .writeValue(children.names().bytes(), 0);
                if (opCode == OpCode.GET_CHILDREN2) {
                    writeStat(out, children.stat());
                }
            }
            case RequestResult.EmptyResult _ -> {
                if (opCode == OpCode.ADD_WATCH) {
                    out.writeInt(ErrorCode.OK.getCode());
                }
            }
            case RequestResult.ErrorResult _ -> {}
            case RequestResult.MultiResult multi -> writeMultiResults(out, resultOpCodes, multi.results());
            case RequestResult.AclResult acls -> {
                writeAcl(out, acls.acl());
                writeStat(out, acls.stat());
            }
            case RequestResult.PathsResult paths -> writePaths(out, paths.paths());
            case RequestResult.IdentitiesResult identities -> writeIdentities(out, identities.identities());
            case RequestResult.CountResult count -> out.writeInt(count.count());
            case RequestResult.PageResult _ ->
                throw new IllegalArgumentException("a PageResult has no wire format, opCode=" + opCode);
        }
    }

    private static void writeAcl(FrameWriter out, List<AclEntry> acl) {
        out.writeInt(acl.size());
        acl.forEach(entry -> writeIdentity(out.writeInt(entry.permissions()), entry.identity()));
    }

    private static void writePaths(FrameWriter out, List<NodePath> paths) {
        out.writeInt(paths.size());
        paths.forEach(path -> writeBuffer(out, path.getBytes()));
    }

    private static void writeIdentities(FrameWriter out, List<Identity> identities) {
        out.writeInt(identities.size());
        identities.forEach(identity -> writeIdentity(out, identity));
    }

    private static void writeStat(FrameWriter out, NodeStat stat) {
        out.writeLong(stat.czxid())
                .writeLong(stat.mzxid())
                .writeLong(stat.ctime())
                .writeLong(stat.mtime())
                .writeInt(stat.version())
                .writeInt(stat.cversion())
                .writeInt(stat.aversion())
                .writeLong(stat.ephemeralOwner())
                .writeInt(stat.dataLength())
                .writeInt(stat.numChildren())
                .writeLong(stat.pzxid());
    }

    private static void writeIdentity(FrameWriter out, Identity identity) {
        writeBuffer(out, identity.scheme().getBytes(UTF_8));
        writeBuffer(out, identity.id().getBytes(UTF_8));
    }

    private static void writeBuffer(FrameWriter out, byte @Nullable [] bytes) {
        if (bytes == null) {
            out.writeInt(-1);
        } else {
            out.writeInt(bytes.length).writeBytes(bytes);
        }
    }

    private static void beginReply(FrameWriter out, int xid, long zxid, ErrorCode error) {
        out.beginFrame();
        out.writeInt(xid).writeLong(zxid).writeInt(error.getCode());
    }
}
