package io.coord.core.internal.acl;

import static java.util.Objects.requireNonNull;

import io.coord.core.internal.table.HeapSizes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Interns ACLs so that nodes share equal ones, and their identities so that ACLs do. Each is evicted when its reference count
 * drops to zero.
 */
public final class AclCache {
    private static final class SharedIdentity {
        final Identity identity;
        int referenceCount;

        SharedIdentity(Identity identity) {
            this.identity = identity;
        }
    }

    // A sorted map, because a client could choose ids with colliding String hash codes.
    private final Map<List<AclEntry>, CompiledAcl> aclsByEntries = new TreeMap<>(AclCache::compareEntries);
    private final Map<Identity, SharedIdentity> identities = new HashMap<>();
    private final CompiledAcl openAcl = new CompiledAcl(AclEntry.OPEN);
    private long sizeBytes;

    public AclCache() {
        retain(openAcl);
    }

    /** Returns the cached ACL for {@code entries}, or a new one, which is cached only after {@link #retain}. */
    public CompiledAcl getOrCompile(List<AclEntry> entries) {
        CompiledAcl acl = AclEntry.OPEN.equals(entries) ? openAcl : aclsByEntries.get(entries);
        return acl != null ? acl : new CompiledAcl(internIdentities(entries));
    }

    public void retain(CompiledAcl acl) {
        if (acl.referenceCount++ == 0) {
            aclsByEntries.put(acl.getEntries(), acl);
            sizeBytes += getOwnBytes(acl);
            for (AclEntry entry : acl.getEntries()) {
                if (identities.computeIfAbsent(entry.identity(), SharedIdentity::new).referenceCount++ == 0) {
                    sizeBytes += entry.identity().getSizeBytes();
                }
            }
        }
    }

    public void release(CompiledAcl acl) {
        if (--acl.referenceCount == 0) {
            aclsByEntries.remove(acl.getEntries());
            sizeBytes -= getOwnBytes(acl);
            for (AclEntry entry : acl.getEntries()) {
                if (--requireNonNull(identities.get(entry.identity())).referenceCount == 0) {
                    identities.remove(entry.identity());
                    sizeBytes -= entry.identity().getSizeBytes();
                }
            }
        }
    }

    /** Returns the number of distinct ACLs in use, always including the open ACL. */
    public int size() {
        return aclsByEntries.size();
    }

    /** Returns the {@link HeapSizes} of the distinct ACLs and identities. */
    public long getSizeBytes() {
        return sizeBytes;
    }

    private List<AclEntry> internIdentities(List<AclEntry> entries) {
        Map<Identity, Identity> newIdentities = new HashMap<>();
        List<AclEntry> internedEntries = new ArrayList<>(entries.size());
        for (AclEntry entry : entries) {
            SharedIdentity shared = identities.get(entry.identity());
            Identity identity =
                    shared != null ? shared.identity : newIdentities.computeIfAbsent(entry.identity(), key -> key);
            internedEntries.add(new AclEntry(entry.permissions(), identity));
        }
        return internedEntries;
    }

    private static long getOwnBytes(CompiledAcl acl) {
        return HeapSizes.ACL_BYTES
                + (long) HeapSizes.ACL_ENTRY_BYTES * acl.getEntries().size();
    }

    private static int compareEntries(List<AclEntry> left, List<AclEntry> right) {
        int comparison = Integer.compare(left.size(), right.size());
        for (int i = 0; comparison == 0 && i < left.size(); i++) {
            comparison = left.get(i).compareTo(right.get(i));
        }
        return comparison;
    }
}
