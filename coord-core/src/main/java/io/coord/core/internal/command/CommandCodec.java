package io.coord.core.internal.command;

import io.coord.core.internal.encoding.ByteReader;
import io.coord.core.internal.encoding.ByteWriter;
import io.coord.core.internal.encoding.DecodeException;
import io.coord.core.internal.tree.NodePath;

/** Encodes and decodes commands as log entries. An instance holds a reusable buffer and is not thread-safe. */
public final class CommandCodec {
    private static final int WRITE = 1;
    private static final int BIND_SESSION = 2;
    private static final int EXPIRE_SESSION = 3;
    private static final int DELETE_EXPIRED_NODE = 4;
    private static final int UPDATE_SETTINGS = 5;
    private static final int RECONFIGURE = 6;

    private final ByteWriter out = new ByteWriter(1024);

    /** Encodes {@code command}, replacing the content of the buffer. */
    public void encode(Command command) {
        out.clear();
        switch (command) {
            case Command.Write write -> {
                out.writeByte(WRITE);
                out.writeLong(write.sessionId());
                out.writeLong(write.connectionZxid());
                out.writeVarLong(write.sequence());
                WriteRequestCodec.writeRequest(out, write.request());
            }
            case Command.BindSession bind -> {
                out.writeByte(BIND_SESSION);
                CommandFieldCodec.writeBindSession(out, bind);
            }
            case Command.ExpireSession expire -> {
                out.writeByte(EXPIRE_SESSION);
                out.writeLong(expire.sessionId());
                out.writeLong(expire.connectionZxid());
            }
            case Command.DeleteExpiredNode deleteExpired -> {
                out.writeByte(DELETE_EXPIRED_NODE);
                out.writeBytes(deleteExpired.path().getBytes());
            }
            case Command.Reconfigure reconfigure -> {
                out.writeByte(RECONFIGURE);
                out.writeBytes(reconfigure.payload());
            }
            case Command.UpdateSettings update -> {
                out.writeByte(UPDATE_SETTINGS);
                CommandFieldCodec.writeSettings(out, update.settings());
            }
        }
    }

    /** Returns the backing array, which holds the encoded command from index 0 until the next {@link #encode}. */
    public byte[] array() {
        return out.array();
    }

    public int length() {
        return out.length();
    }

    /** Returns a copy of the encoded command. */
    public byte[] toByteArray() {
        return out.toByteArray();
    }

    /** Decodes exactly one command. Its {@link ByteSlice} fields reference {@code bytes} without copying. */
    public static Command decode(byte[] bytes, int offset, int length) throws DecodeException {
        ByteReader in = new ByteReader(bytes, offset, length);
        int tag = in.readByte();
        Command command = switch (tag) {
            case WRITE ->
                new Command.Write(in.readLong(), in.readLong(), in.readVarLong(), WriteRequestCodec.readRequest(in));
            case BIND_SESSION -> CommandFieldCodec.readBindSession(in);
            case EXPIRE_SESSION -> new Command.ExpireSession(in.readLong(), in.readLong());
            case DELETE_EXPIRED_NODE -> new Command.DeleteExpiredNode(NodePath.of(in.readBytes()));
            case UPDATE_SETTINGS -> new Command.UpdateSettings(CommandFieldCodec.readSettings(in));
            case RECONFIGURE -> new Command.Reconfigure(in.readBytes());
            default -> throw new DecodeException("unknown command tag " + tag);
        };
        if (in.hasRemaining()) {
            throw new DecodeException(
                    "trailing bytes after a command with tag " + tag + " in an entry of " + length + " bytes");
        }
        return command;
    }
}
