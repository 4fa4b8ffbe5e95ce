package io.coord.server.internal.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coord.core.internal.tree.NodeStat;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Encodes requests and decodes replies: the client side of the ZooKeeper wire protocol. */
final class ClientWireCodec {
    static final int EVENT_XID = -1;
    static final int PING_XID = -2;

    private static final int ERROR_OPCODE = -1;
    private static final int ALL_PERMISSIONS = 31;

    private ClientWireCodec() {}

    static void writeHandshake(ByteBuf out, long lastZxidSeen, int timeoutMillis, long sessionId, ByteBuffer password) {
        writeFrame(out, () -> {
            out.writeInt(0).writeLong(lastZxidSeen).writeInt(timeoutMillis).writeLong(sessionId);
            writeBytes(out, password).writeBoolean(false);
        });
    }

    static void writePing(ByteBuf out) {
        writeFrame(out, () -> out.writeInt(PING_XID).writeInt(11));
    }

    static void writeRequest(ByteBuf out, int xid, SimulatedRequest request) {
        writeFrame(out, () -> writeBody(out.writeInt(xid).writeInt(getOpcode(request)), request));
    }

    static NodeChange readEvent(ByteBuffer in, long zxid) {
        NodeChange.Type type = NodeChange.Type.values()[in.getInt() - 1];
        in.getInt(); // The state of the connection.
        return new NodeChange(zxid, type, readString(in));
    }

    /** Reads the body of a successful reply. */
    static ReplyContent readReply(ByteBuffer in, SimulatedRequest request) {
        return switch (request) {
            case SimulatedRequest.Create _ -> ReplyContent.of(readString(in), readStat(in));
            case SimulatedRequest.GetData _ -> ReplyContent.of(readBytes(in), readStat(in));
            case SimulatedRequest.SetData _, SimulatedRequest.Exists _ -> ReplyContent.of(null, readStat(in));
            case SimulatedRequest.Reconfig _ -> {
                readBytes(in); // The config text, which depends on the member's static config while an address is
                // unknown.
                yield ReplyContent.of(readStat(in).mzxid(), null);
            }
            case SimulatedRequest.GetChildren _ -> {
                Set<String> children = new HashSet<>();
                for (int remaining = in.getInt(); remaining > 0; remaining--) {
                    children.add(readString(in));
                }
                yield ReplyContent.of(children, readStat(in));
            }
            case SimulatedRequest.Multi multi -> {
                List<ReplyContent> results = new ArrayList<>();
                for (SimulatedRequest.Write operation : multi.operations()) {
                    int opcode = in.getInt();
                    in.get(); // The done flag.
                    in.getInt(); // The error code, which the body repeats.
                    results.add(opcode == ERROR_OPCODE ? ReplyContent.ofError(in.getInt()) : readReply(in, operation));
                }
                yield ReplyContent.of(results, null);
            }
            case SimulatedRequest.Delete _,
                    SimulatedRequest.CheckVersion _,
                    SimulatedRequest.CloseSession _,
                    SimulatedRequest.AddWatch _,
                    SimulatedRequest.SetWatches _,
                    SimulatedRequest.Sync _ -> ReplyContent.EMPTY;
        };
    }

    static ByteBuffer readBytes(ByteBuffer in) {
        int length = in.getInt();
        ByteBuffer bytes = in.slice(in.position(), length);
        in.position(in.position() + length);
        return bytes;
    }

    private static int getOpcode(SimulatedRequest request) {
        return switch (request) {
            case SimulatedRequest.Create create ->
                switch (create.mode()) {
                    case PERSISTENT, EPHEMERAL, SEQUENTIAL, EPHEMERAL_SEQUENTIAL -> 15;
                    case CONTAINER -> 19;
                    case TTL -> 21;
                };
            case SimulatedRequest.Delete _ -> 2;
            case SimulatedRequest.Exists _ -> 3;
            case SimulatedRequest.GetData _ -> 4;
            case SimulatedRequest.SetData _ -> 5;
            case SimulatedRequest.Sync _ -> 9;
            case SimulatedRequest.GetChildren _ -> 12;
            case SimulatedRequest.CheckVersion _ -> 13;
            case SimulatedRequest.Multi _ -> 14;
            case SimulatedRequest.Reconfig _ -> 16;
            case SimulatedRequest.SetWatches _ -> 105;
            case SimulatedRequest.AddWatch _ -> 106;
            case SimulatedRequest.CloseSession _ -> -11;
        };
    }

    private static void writeBody(ByteBuf out, SimulatedRequest request) {
        switch (request) {
            case SimulatedRequest.Create create -> {
                writeBytes(writeString(out, create.path()), create.data())
                        .writeInt(1)
                        .writeInt(ALL_PERMISSIONS);
                writeString(writeString(out, "world"), "anyone")
                        .writeInt(create.mode().ordinal());
                if (create.mode() == SimulatedRequest.Mode.TTL) {
                    out.writeLong(SimulatedRequest.Mode.TTL_MILLIS);
                }
            }
            case SimulatedRequest.Delete delete ->
                writeString(out, delete.path()).writeInt(delete.version());
            case SimulatedRequest.SetData set ->
                writeBytes(writeString(out, set.path()), set.data()).writeInt(set.version());
            case SimulatedRequest.CheckVersion check ->
                writeString(out, check.path()).writeInt(check.version());
            case SimulatedRequest.Multi multi -> {
                multi.operations()
                        .forEach(operation -> writeBody(
                                out.writeInt(getOpcode(operation))
                                        .writeBoolean(false)
                                        .writeInt(-1),
                                operation));
                out.writeInt(ERROR_OPCODE).writeBoolean(true).writeInt(-1);
            }
            case SimulatedRequest.GetData get -> writeString(out, get.path()).writeBoolean(get.watch());
            case SimulatedRequest.Exists exists ->
                writeString(out, exists.path()).writeBoolean(exists.watch());
            case SimulatedRequest.GetChildren get ->
                writeString(out, get.path()).writeBoolean(get.watch());
            case SimulatedRequest.AddWatch add -> writeString(out, add.path()).writeInt(add.recursive() ? 1 : 0);
            case SimulatedRequest.SetWatches set -> {
                out.writeLong(set.relativeZxid());
                for (ModelWatchSet.Kind kind : ModelWatchSet.Kind.values()) {
                    List<ModelWatchSet.Watch> watchesOfKind = new ArrayList<>(set.watches());
                    watchesOfKind.removeIf(watch -> watch.kind() != kind);
                    out.writeInt(watchesOfKind.size());
                    watchesOfKind.forEach(watch -> writeString(out, watch.path()));
                }
            }
            case SimulatedRequest.Reconfig reconfig -> {
                StringBuilder joining = new StringBuilder();
                reconfig.joining()
                        .forEach((id, isObserver) -> joining.append(
                                "server." + id + "=" + EnsembleTopology.formatAddress(id, isObserver) + ";2181,"));
                writeString(out, joining.toString());
                writeString(
                        out, reconfig.leaving().stream().map(String::valueOf).collect(Collectors.joining(",")));
                out.writeInt(-1).writeLong(reconfig.version());
            }
            case SimulatedRequest.Sync _ -> writeString(out, "/");
            case SimulatedRequest.CloseSession _ -> {}
        }
    }

    private static void writeFrame(ByteBuf out, Runnable bodyWriter) {
        int bodyStartIndex = out.writeInt(0).writerIndex();
        bodyWriter.run();
        out.setInt(bodyStartIndex - Integer.BYTES, out.writerIndex() - bodyStartIndex);
    }

    private static ByteBuf writeBytes(ByteBuf out, ByteBuffer bytes) {
        return out.writeInt(bytes.remaining()).writeBytes(bytes.duplicate());
    }

    private static ByteBuf writeString(ByteBuf out, String text) {
        return writeBytes(out, ByteBuffer.wrap(text.getBytes(UTF_8)));
    }

    private static String readString(ByteBuffer in) {
        ByteBuffer bytes = readBytes(in);
        return new String(bytes.array(), bytes.arrayOffset(), bytes.remaining(), UTF_8);
    }

    private static NodeStat readStat(ByteBuffer in) {
        return new NodeStat(
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getLong(),
                in.getInt(),
                in.getInt(),
                in.getInt(),
                in.getLong(),
                in.getInt(),
                in.getInt(),
                in.getLong());
    }
}
