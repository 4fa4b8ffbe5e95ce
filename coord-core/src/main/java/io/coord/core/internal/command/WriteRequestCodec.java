package io.coord.core.internal.command;

import io.coord.core.internal.acl.AclCodec;
import io.coord.core.internal.encoding.ByteReader;
import io.coord.core.internal.encoding.ByteWriter;
import io.coord.core.internal.encoding.DecodeException;
import io.coord.core.internal.tree.NodePath;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encodes and decodes the request of a {@link Command.Write}. */
final class WriteRequestCodec {
    private static final int CREATE = 1;
    private static final int DELETE = 2;
    private static final int SET_DATA = 3;
    private static final int SET_ACL = 4;
    private static final int CHECK = 5;
    private static final int REJECT = 6;
    private static final int MULTI = 7;
    private static final int AUTHENTICATE = 8;
    private static final int CLOSE_SESSION = 9;
    private static final int RECONFIGURE = 10;

    private WriteRequestCodec() {}

    static void writeRequest(ByteWriter out, WriteRequest request) {
        switch (request) {
            case WriteRequest.SetData set -> {
                writeTagAndPath(out, SET_DATA, set.path());
                writeData(out, set.data());
                out.writeVarInt(set.version());
            }
            case WriteRequest.Create create -> {
                writeTagAndPath(out, CREATE, create.path());
                writeData(out, create.data());
                AclCodec.writeAcl(out, create.acl());
                out.writeByte(create.mode().getFlags());
                out.writeVarLong(create.ttlMillis() + 1);
            }
            case WriteRequest.Delete delete -> {
                writeTagAndPath(out, DELETE, delete.path());
                out.writeVarInt(delete.version());
            }
            case WriteRequest.Check check -> {
                writeTagAndPath(out, CHECK, check.path());
                out.writeVarInt(check.version());
            }
            case WriteRequest.SetAcl set -> {
                writeTagAndPath(out, SET_ACL, set.path());
                AclCodec.writeAcl(out, set.acl());
                out.writeVarInt(set.version());
            }
            case WriteRequest.Multi multi -> {
                out.writeByte(MULTI);
                out.writeVarInt(multi.operations().size());
                for (WriteRequest operation : multi.operations()) {
                    writeRequest(out, operation);
                }
            }
            case WriteRequest.Reject reject -> {
                out.writeByte(REJECT);
                out.writeVarInt(-reject.error().getCode());
            }
            case WriteRequest.Authenticate authenticate -> {
                out.writeByte(AUTHENTICATE);
                AclCodec.writeIdentities(out, authenticate.identities());
            }
            case WriteRequest.Reconfigure reconfigure -> {
                out.writeByte(RECONFIGURE);
                out.writeBytes(reconfigure.payload());
            }
            case WriteRequest.CloseSession _ -> out.writeByte(CLOSE_SESSION);
        }
    }

    static WriteRequest readRequest(ByteReader in) throws DecodeException {
        int tag = in.readByte();
        return switch (tag) {
            case MULTI -> readMulti(in);
            case AUTHENTICATE -> new WriteRequest.Authenticate(AclCodec.readIdentities(in));
            case CLOSE_SESSION -> new WriteRequest.CloseSession();
            case RECONFIGURE -> new WriteRequest.Reconfigure(in.readBytes());
            default -> readOperation(tag, in);
        };
    }

    private static WriteRequest readMulti(ByteReader in) throws DecodeException {
        WriteRequest[] operations = new WriteRequest[in.readCount()];
        for (int i = 0; i < operations.length; i++) {
            operations[i] = readOperation(in.readByte(), in);
        }
        return new WriteRequest.Multi(List.of(operations));
    }

    /** Reads an operation of a type that a multi may contain. */
    private static WriteRequest readOperation(int tag, ByteReader in) throws DecodeException {
        return switch (tag) {
            case CREATE ->
                new WriteRequest.Create(
                        readPath(in), readData(in), AclCodec.readAcl(in), readMode(in), in.readVarLong() - 1);
            case DELETE -> new WriteRequest.Delete(readPath(in), in.readVarInt());
            case SET_DATA -> new WriteRequest.SetData(readPath(in), readData(in), in.readVarInt());
            case SET_ACL -> new WriteRequest.SetAcl(readPath(in), AclCodec.readAcl(in), in.readVarInt());
            case CHECK -> new WriteRequest.Check(readPath(in), in.readVarInt());
            case REJECT -> new WriteRequest.Reject(requireKnown(ErrorCode.of(-in.readVarInt()), "error code"));
            default -> throw new DecodeException("operation tag " + tag + " is unknown or not allowed in a multi");
        };
    }

    private static void writeTagAndPath(ByteWriter out, int tag, NodePath path) {
        out.writeByte(tag);
        out.writeBytes(path.getBytes());
    }

    private static NodePath readPath(ByteReader in) throws DecodeException {
        return NodePath.of(in.readBytes());
    }

    private static void writeData(ByteWriter out, @Nullable ByteSlice data) {
        if (data == null) {
            out.writeBytes(null);
        } else {
            out.writeBytes(data.array(), data.offset(), data.length());
        }
    }

    private static @Nullable ByteSlice readData(ByteReader in) throws DecodeException {
        int length = in.readVarInt();
        return length == -1 ? null : new ByteSlice(in.array(), in.skip(length), length);
    }

    private static NodeCreateMode readMode(ByteReader in) throws DecodeException {
        return requireKnown(NodeCreateMode.of(in.readByte()), "create mode");
    }

    private static <T> T requireKnown(@Nullable T value, String fieldName) throws DecodeException {
        if (value == null) {
            throw new DecodeException("unknown " + fieldName);
        }
        return value;
    }
}
