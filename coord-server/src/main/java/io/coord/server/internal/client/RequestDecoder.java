package io.coord.server.internal.client;

import static java.util.Objects.requireNonNullElse;

import io.coord.core.internal.acl.AclEntry;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.command.ByteSlice;
import io.coord.core.internal.command.ErrorCode;
import io.coord.core.internal.command.NodeCreateMode;
import io.coord.core.internal.command.ReadRequest;
import io.coord.core.internal.command.Request;
import io.coord.core.internal.command.WatchType;
import io.coord.core.internal.command.WriteRequest;
import io.coord.core.internal.tree.NodePath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.apache.zookeeper.data.ACL;
import org.jspecify.annotations.Nullable;

/** Decodes request bodies into state machine requests. A malformed body causes an IOException. */
final class RequestDecoder {
    /** The encoding of {@code world:anyone} with all five permissions, which is the ACL of most creates. */
    private static final byte[] OPEN_ACL =
            HexFormat.of().parseHex("00000001" + "0000001f" + "00000005776f726c64" + "00000006616e796f6e65");

    private static final long NO_TTL = -1;

    /** A multi or multiRead, with the op code under which each operation's result is sent. */
    record DecodedMulti(Request request, List<Integer> resultOpCodes) {}

    private RequestDecoder() {}

    /** Decodes a single read or write. Returns null for any other {@code opCode}. */
    static @Nullable Request decode(int opCode, FrameReader in) throws IOException {
        return switch (opCode) {
            case OpCode.GET_DATA -> new ReadRequest.GetData(in.readPath(), in.readBoolean());
            case OpCode.EXISTS -> new ReadRequest.Exists(in.readPath(), in.readBoolean());
            case OpCode.GET_CHILDREN, OpCode.GET_CHILDREN2 ->
                new ReadRequest.GetChildren(in.readPath(), in.readBoolean());
            case OpCode.SET_DATA ->
                new WriteRequest.SetData(in.readPathOrEmpty(), ByteSlice.of(in.readBytes()), in.readInt());
            case OpCode.DELETE -> new WriteRequest.Delete(in.readPath(), in.readInt());
            case OpCode.CREATE, OpCode.CREATE2, OpCode.CREATE_CONTAINER, OpCode.CREATE_TTL ->
                decodeCreate(opCode, in, false);
            default -> decodeUncommon(opCode, in);
        };
    }

    private static @Nullable Request decodeUncommon(int opCode, FrameReader in) throws IOException {
        return switch (opCode) {
            case OpCode.SET_ACL -> new WriteRequest.SetAcl(in.readPathOrEmpty(), readAcl(in), in.readInt());
            case OpCode.CLOSE_SESSION -> new WriteRequest.CloseSession();
            case OpCode.GET_ACL -> new ReadRequest.GetAcl(in.readPath());
            case OpCode.GET_ALL_CHILDREN_NUMBER -> new ReadRequest.CountDescendants(in.readPath());
            case OpCode.GET_EPHEMERALS -> new ReadRequest.GetEphemerals(in.readPathOrEmpty());
            case OpCode.WHO_AM_I -> new ReadRequest.WhoAmI();
            case OpCode.ADD_WATCH -> new ReadRequest.AddWatch(in.readPath(), isRecursive(in.readInt()));
            case OpCode.CHECK_WATCHES -> new ReadRequest.CheckWatches(in.readPath(), toWatchType(in.readInt()));
            case OpCode.REMOVE_WATCHES -> new ReadRequest.RemoveWatches(in.readPath(), toWatchType(in.readInt()));
            case OpCode.SET_WATCHES ->
                new ReadRequest.SetWatches(
                        in.readLong(), readPaths(in), readPaths(in), readPaths(in), List.of(), List.of());
            case OpCode.SET_WATCHES2 ->
                new ReadRequest.SetWatches(
                        in.readLong(), readPaths(in), readPaths(in), readPaths(in), readPaths(in), readPaths(in));
            default -> null;
        };
    }

    static DecodedMulti decodeMulti(int opCode, FrameReader in) throws IOException {
        List<WriteRequest> writeRequests = new ArrayList<>();
        List<ReadRequest> readRequests = new ArrayList<>();
        List<Integer> resultOpCodes = new ArrayList<>();
        while (true) {
            int subOpCode = in.readInt();
            boolean done = in.readBoolean();
            in.readInt();
            if (done) {
                Request request = opCode == OpCode.MULTI
                        ? new WriteRequest.Multi(writeRequests)
                        : new ReadRequest.MultiRead(readRequests);
                return new DecodedMulti(request, resultOpCodes);
            }
            if (opCode == OpCode.MULTI) {
                WriteRequest writeRequest = decodeMultiOperation(subOpCode, in);
                writeRequests.add(writeRequest);
                resultOpCodes.add(getResultOpCode(subOpCode, writeRequest));
            } else if ((subOpCode == OpCode.GET_DATA || subOpCode == OpCode.GET_CHILDREN)
                    && decode(subOpCode, in) instanceof ReadRequest readRequest) {
                readRequests.add(readRequest);
                resultOpCodes.add(subOpCode);
            } else {
                throw new IOException("opCode=" + subOpCode + " is not allowed in a multiRead");
            }
        }
    }

    private static WriteRequest decodeMultiOperation(int opCode, FrameReader in) throws IOException {
        return switch (opCode) {
            case OpCode.CHECK -> new WriteRequest.Check(in.readPath(), in.readInt());
            case OpCode.SET_DATA -> new WriteRequest.SetData(in.readPath(), ByteSlice.of(in.readBytes()), in.readInt());
            case OpCode.DELETE -> new WriteRequest.Delete(in.readPath(), in.readInt());
            case OpCode.CREATE, OpCode.CREATE2, OpCode.CREATE_CONTAINER, OpCode.CREATE_TTL ->
                decodeCreate(opCode, in, true);
            default -> throw new IOException("opCode=" + opCode + " is not allowed in a multi");
        };
    }

    private static int getResultOpCode(int subOpCode, WriteRequest writeRequest) {
        if (writeRequest instanceof WriteRequest.Create create) {
            return subOpCode == OpCode.CREATE && create.mode() != NodeCreateMode.CONTAINER
                    ? OpCode.CREATE
                    : OpCode.CREATE2;
        }
        return subOpCode;
    }

    /** Decodes a create. Its op code and flags may conflict, which ZooKeeper resolves differently inside a multi. */
    private static WriteRequest decodeCreate(int opCode, FrameReader in, boolean inMulti) throws IOException {
        NodePath path = in.readPath();
        ByteSlice data = ByteSlice.of(in.readBytes());
        List<AclEntry> acl = readAcl(in);
        NodeCreateMode mode = NodeCreateMode.of(in.readInt());
        long ttlMillis = opCode == OpCode.CREATE_TTL ? in.readLong() : NO_TTL;
        if (inMulti && opCode != OpCode.CREATE_TTL && (mode == null || mode.hasTtl() || acl == null)) {
            throw new IOException("a create in a multi has a null ACL, or flags that are invalid for opCode=" + opCode);
        }
        if (mode == null
                || (opCode == OpCode.CREATE_TTL && !mode.hasTtl())
                || (opCode == OpCode.CREATE_CONTAINER && mode.isSequential())) {
            return new WriteRequest.Reject(ErrorCode.BAD_ARGUMENTS);
        }
        if (opCode == OpCode.CREATE_CONTAINER && !mode.hasTtl()) {
            mode = NodeCreateMode.CONTAINER;
        } else if (mode == NodeCreateMode.CONTAINER && !inMulti) {
            mode = NodeCreateMode.PERSISTENT;
        }
        return new WriteRequest.Create(path, data, acl, mode, ttlMillis);
    }

    private static @Nullable List<AclEntry> readAcl(FrameReader in) throws IOException {
        if (in.skipIfNext(OPEN_ACL)) {
            return AclEntry.OPEN;
        }
        int count = in.readInt();
        if (count == -1) {
            return null;
        }
        List<AclEntry> acl = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            ACL entry = in.readRecord(new ACL());
            String scheme = requireNonNullElse(entry.getId().getScheme(), "");
            String id = requireNonNullElse(entry.getId().getId(), "");
            acl.add(new AclEntry(entry.getPerms(), new Identity(scheme, id)));
        }
        return acl;
    }

    private static List<NodePath> readPaths(FrameReader in) throws IOException {
        int count = in.readInt();
        if (count == -1) {
            throw new IOException("a list of paths is null");
        }
        List<NodePath> paths = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            paths.add(in.readPath());
        }
        return paths;
    }

    private static boolean isRecursive(int mode) throws IOException {
        if (mode != 0 && mode != 1) {
            throw new IOException("unknown watch mode " + mode);
        }
        return mode == 1;
    }

    private static WatchType toWatchType(int code) throws IOException {
        WatchType type = WatchType.of(code);
        if (type == null) {
            throw new IOException("unknown watch type " + code);
        }
        return type;
    }
}
