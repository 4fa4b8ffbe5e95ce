package io.coord.core.internal.acl;

import io.coord.core.internal.encoding.ByteReader;
import io.coord.core.internal.encoding.ByteWriter;
import io.coord.core.internal.encoding.DecodeException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encodes and decodes ACLs and identities, for both commands and snapshots. */
public final class AclCodec {
    private static final int NULL_ACL = 0;
    private static final int OPEN_ACL = 1;
    private static final int EXPLICIT_ACL = 2;

    private AclCodec() {}

    public static void writeAcl(ByteWriter out, @Nullable List<AclEntry> acl) {
        if (acl == null) {
            out.writeByte(NULL_ACL);
        } else if (AclEntry.OPEN.equals(acl)) {
            out.writeByte(OPEN_ACL);
        } else {
            out.writeByte(EXPLICIT_ACL);
            out.writeVarInt(acl.size());
            for (AclEntry entry : acl) {
                out.writeVarInt(entry.permissions());
                writeIdentity(out, entry.identity());
            }
        }
    }

    public static @Nullable List<AclEntry> readAcl(ByteReader in) throws DecodeException {
        int tag = in.readByte();
        return switch (tag) {
            case NULL_ACL -> null;
            case OPEN_ACL -> AclEntry.OPEN;
            case EXPLICIT_ACL -> {
                List<AclEntry> acl = new ArrayList<>();
                for (int remaining = in.readCount(); remaining > 0; remaining--) {
                    acl.add(new AclEntry(in.readVarInt(), readIdentity(in)));
                }
                yield acl;
            }
            default -> throw new DecodeException("unknown ACL tag " + tag);
        };
    }

    public static void writeIdentities(ByteWriter out, List<Identity> identities) {
        out.writeVarInt(identities.size());
        for (Identity identity : identities) {
            writeIdentity(out, identity);
        }
    }

    public static List<Identity> readIdentities(ByteReader in) throws DecodeException {
        List<Identity> identities = new ArrayList<>();
        for (int remaining = in.readCount(); remaining > 0; remaining--) {
            identities.add(readIdentity(in));
        }
        return identities;
    }

    static void writeIdentity(ByteWriter out, Identity identity) {
        out.writeString(identity.scheme());
        out.writeString(identity.id());
    }

    static Identity readIdentity(ByteReader in) throws DecodeException {
        return new Identity(in.readString(), in.readString());
    }
}
