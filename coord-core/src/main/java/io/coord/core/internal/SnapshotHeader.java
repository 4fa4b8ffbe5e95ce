package io.coord.core.internal;

import io.coord.core.internal.command.CommandFieldCodec;
import io.coord.core.internal.command.ReplicatedSettings;
import io.coord.core.internal.encoding.ByteReader;
import io.coord.core.internal.encoding.ByteWriter;
import io.coord.core.internal.encoding.DecodeException;

/** The first record of a snapshot. It is followed by the session records and then the node records. */
record SnapshotHeader(
        ReplicatedSettings settings, long digest, int sessionCount, int nodeCount, byte[] pendingReconfig) {
    private static final int FORMAT_VERSION = 1;

    void writeTo(ByteWriter out) {
        out.writeVarInt(FORMAT_VERSION);
        CommandFieldCodec.writeSettings(out, settings);
        out.writeLong(digest);
        out.writeVarInt(sessionCount);
        out.writeVarInt(nodeCount);
        out.writeBytes(pendingReconfig);
    }

    static SnapshotHeader readFrom(ByteReader in) throws DecodeException {
        int formatVersion = in.readVarInt();
        if (formatVersion != FORMAT_VERSION) {
            throw new DecodeException(
                    "unsupported snapshot format version " + formatVersion + ", expected " + FORMAT_VERSION);
        }
        return new SnapshotHeader(
                CommandFieldCodec.readSettings(in), in.readLong(), in.readVarInt(), in.readVarInt(), in.readBytes());
    }
}
