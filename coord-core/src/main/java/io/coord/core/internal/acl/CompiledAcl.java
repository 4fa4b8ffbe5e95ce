package io.coord.core.internal.acl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;

/**
 * A node's ACL, indexed so that a permission check takes about the same time for any number of entries. Nodes with equal
 * ACLs share an instance via {@link AclCache}.
 */
public final class CompiledAcl {
    private static final int MAX_COMPACT_ENTRIES = 8;

    private final List<AclEntry> entries;
    private final Map<Identity, Integer> permissionsByIdentity;
    private final Map<BigInteger, Integer> permissionsByPrefixKey;
    private final int[] prefixLengths;
    private final int worldPermissions;
    private final long contentHash;

    int referenceCount;

    CompiledAcl(List<AclEntry> entries) {
        this.entries = List.copyOf(entries);
        Map<Identity, Integer> byIdentity = new HashMap<>();
        Map<BigInteger, Integer> byPrefixKey = new HashMap<>();
        BitSet usedPrefixLengths = new BitSet();
        for (AclEntry entry : entries) {
            Identity identity = entry.identity();
            CidrBlock block = identity.scheme().equals(Identity.IP) ? CidrBlock.parse(identity.id()) : null;
            if (block == null) {
                byIdentity.merge(identity, entry.permissions(), (left, right) -> left | right);
            } else {
                byPrefixKey.merge(
                        block.getPrefixKey(block.getPrefixLength()),
                        entry.permissions(),
                        (left, right) -> left | right);
                usedPrefixLengths.set(block.getPrefixLength());
            }
        }
        this.permissionsByIdentity = compact(byIdentity);
        this.permissionsByPrefixKey = compact(byPrefixKey);
        this.prefixLengths = usedPrefixLengths.stream().toArray();
        this.worldPermissions = byIdentity.getOrDefault(Identity.ANYONE, 0);
        this.contentHash = computeContentHash(entries);
    }

    /** Returns a hash of the entries that is the same on every JVM. Digests depend on it, so it must never change. */
    public long getContentHash() {
        return contentHash;
    }

    public List<AclEntry> getEntries() {
        return entries;
    }

    /** Returns the entries with password hashes masked. */
    public List<AclEntry> getMaskedEntries() {
        return entries.stream()
                .map(entry -> new AclEntry(entry.permissions(), entry.identity().maskPasswordHash()))
                .toList();
    }

    /** Returns true if {@code authContext} has at least one of the {@code permissions} bits. */
    public boolean hasPermission(AuthContext authContext, int permissions) {
        return (worldPermissions & permissions) != 0
                || authContext.isSuperUser()
                || hasMatchingEntry(authContext, permissions);
    }

    private static long computeContentHash(List<AclEntry> entries) {
        CRC32C crc = new CRC32C();
        for (AclEntry entry : entries) {
            crc.update((entry.permissions() + ":" + entry.identity().scheme() + ":"
                            + entry.identity().id() + "\n")
                    .getBytes(UTF_8));
        }
        return crc.getValue();
    }

    /** Returns a smaller form of a small map. A large one stays a HashMap, which tolerates colliding hash codes. */
    private static <K> Map<K, Integer> compact(Map<K, Integer> map) {
        return map.size() <= MAX_COMPACT_ENTRIES ? Map.copyOf(map) : map;
    }

    private boolean hasMatchingEntry(AuthContext authContext, int permissions) {
        for (Identity identity : authContext.getIdentities()) {
            if ((permissionsByIdentity.getOrDefault(identity, 0) & permissions) != 0) {
                return true;
            }
        }
        for (int prefixLength : prefixLengths) {
            for (CidrBlock address : authContext.getAddresses()) {
                BigInteger key = address.getPrefixKey(prefixLength);
                if (key != null && (permissionsByPrefixKey.getOrDefault(key, 0) & permissions) != 0) {
                    return true;
                }
            }
        }
        return false;
    }
}
