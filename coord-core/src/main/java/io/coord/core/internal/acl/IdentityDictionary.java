package io.coord.core.internal.acl;

import io.coord.core.internal.encoding.ByteReader;
import io.coord.core.internal.encoding.ByteWriter;
import io.coord.core.internal.encoding.DecodeException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Encodes or decodes the ACLs of one snapshot. An identity is written in full on first use and referenced by index
 * afterwards, so that the snapshot is no larger than the state, in which ACLs share their identities.
 */
public final class IdentityDictionary {
    private final Map<Identity, Integer> writtenIndexes = new HashMap<>();
    private final List<Identity> readIdentities = new ArrayList<>();

    public void writeAcl(ByteWriter out, List<AclEntry> acl) {
        out.writeVarInt(acl.size());
        for (AclEntry entry : acl) {
            out.writeVarInt(entry.permissions());
            int nextIndex = writtenIndexes.size();
            int index = writtenIndexes.computeIfAbsent(entry.identity(), _ -> nextIndex);
            out.writeVarInt(index);
            if (index == nextIndex) {
                AclCodec.writeIdentity(out, entry.identity());
            }
        }
    }

    public List<AclEntry> readAcl(ByteReader in) throws DecodeException {
        List<AclEntry> acl = new ArrayList<>();
        for (int remaining = in.readCount(); remaining > 0; remaining--) {
            int permissions = in.readVarInt();
            int index = in.readVarInt();
            if (index == readIdentities.size()) {
                readIdentities.add(AclCodec.readIdentity(in));
            } else if (index < 0 || index > readIdentities.size()) {
                throw new DecodeException("identity index " + index + " is out of range 0 to " + readIdentities.size());
            }
            acl.add(new AclEntry(permissions, readIdentities.get(index)));
        }
        return acl;
    }
}
