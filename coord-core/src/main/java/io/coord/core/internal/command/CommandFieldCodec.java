package io.coord.core.internal.command;

import io.coord.core.internal.acl.AclCodec;
import io.coord.core.internal.acl.Identity;
import io.coord.core.internal.encoding.ByteReader;
import io.coord.core.internal.encoding.ByteWriter;
import io.coord.core.internal.encoding.DecodeException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Encodes and decodes session bindings and replicated settings, for both commands and snapshots. */
public final class CommandFieldCodec {
    private CommandFieldCodec() {}

    public static void writeBindSession(ByteWriter out, Command.BindSession bind) {
        out.writeBoolean(bind instanceof Command.ResumeSession);
        out.writeLong(bind.sessionId());
        out.writeLong(bind.connectionId());
        out.writeVarInt(bind.timeoutMillis());
        out.writeBytes(bind.passwordHash());
        AclCodec.writeIdentities(out, bind.identities());
    }

    public static Command.BindSession readBindSession(ByteReader in) throws DecodeException {
        boolean isResume = in.readBoolean();
        long sessionId = in.readLong();
        long connectionId = in.readLong();
        int timeoutMillis = in.readVarInt();
        byte[] passwordHash = in.readBytes();
        List<Identity> identities = AclCodec.readIdentities(in);
        return isResume
                ? new Command.ResumeSession(sessionId, connectionId, timeoutMillis, passwordHash, identities)
                : new Command.OpenSession(sessionId, connectionId, timeoutMillis, passwordHash, identities);
    }

    public static void writeSettings(ByteWriter out, ReplicatedSettings settings) {
        out.writeVarInt(settings.version());
        out.writeBoolean(settings.enforceQuota());
        out.writeBoolean(settings.skipAcl());
        out.writeBoolean(settings.ttlEnabled());
        out.writeVarLong(settings.maxNeverUsedMillis());
        out.writeVarInt(settings.extraSchemes().size());
        settings.extraSchemes().forEach(out::writeString);
        out.writeVarInt(settings.maxIdentities());
        out.writeBoolean(settings.showsMembership());
        if (settings.hasLimits()) {
            out.writeLong(settings.maxStateBytes());
        }
    }

    public static ReplicatedSettings readSettings(ByteReader in) throws DecodeException {
        int version = in.readVarInt();
        if (version < 1 || version > ReplicatedSettings.LATEST_VERSION) {
            throw new DecodeException("unsupported replicated settings version " + version + ", expected 1 to "
                    + ReplicatedSettings.LATEST_VERSION);
        }
        boolean enforceQuota = in.readBoolean();
        boolean skipAcl = in.readBoolean();
        boolean ttlEnabled = in.readBoolean();
        long maxNeverUsedMillis = in.readVarLong();
        Set<String> extraSchemes = new TreeSet<>();
        for (int remaining = in.readCount(); remaining > 0; remaining--) {
            extraSchemes.add(in.readString());
        }
        try {
            return new ReplicatedSettings(
                    version,
                    enforceQuota,
                    skipAcl,
                    ttlEnabled,
                    maxNeverUsedMillis,
                    extraSchemes,
                    in.readVarInt(),
                    in.readBoolean(),
                    version >= ReplicatedSettings.LIMITS_VERSION ? in.readLong() : ReplicatedSettings.UNLIMITED);
        } catch (IllegalArgumentException e) {
            throw new DecodeException("invalid replicated settings: " + e.getMessage());
        }
    }
}
