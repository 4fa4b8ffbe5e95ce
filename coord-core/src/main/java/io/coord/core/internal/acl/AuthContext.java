package io.coord.core.internal.acl;

import io.coord.core.internal.table.HeapSizes;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The identities of one connection, preprocessed for permission checks. Immutable. */
public final class AuthContext {
    /** Limits the total length of a connection's identities, independently of their count. */
    private static final int MAX_IDENTITY_CHARACTERS = 64 * 1024;

    private final List<Identity> identities;
    private final List<CidrBlock> addresses = new ArrayList<>(1);
    private final boolean superUser;

    /** Creates a context from {@code identities}, keeping the first occurrence of duplicates. */
    public AuthContext(List<Identity> identities) {
        this.identities = List.copyOf(new LinkedHashSet<>(identities));
        this.superUser =
                identities.stream().anyMatch(identity -> identity.scheme().equals(Identity.SUPER.scheme()));
        for (Identity identity : this.identities) {
            CidrBlock address =
                    identity.scheme().equals(Identity.IP) ? CidrBlock.parseRemoteAddress(identity.id()) : null;
            if (address != null) {
                addresses.add(address);
            }
        }
    }

    public List<Identity> getIdentities() {
        return identities;
    }

    /**
     * Returns a copy that includes {@code addedIdentities}, or null if they would exceed {@code maxIdentities} or the
     * total length limit.
     */
    public @Nullable AuthContext withIdentities(List<Identity> addedIdentities, int maxIdentities) {
        List<Identity> allIdentities = new ArrayList<>(identities);
        allIdentities.addAll(addedIdentities);
        AuthContext extendedContext = new AuthContext(allIdentities);
        int identityCount = extendedContext.identities.size();
        long characterCount = extendedContext.identities.stream()
                .mapToLong(Identity::getCharacterCount)
                .sum();
        return identityCount == identities.size()
                        || (identityCount <= maxIdentities && characterCount <= MAX_IDENTITY_CHARACTERS)
                ? extendedContext
                : null;
    }

    boolean isSuperUser() {
        return superUser;
    }

    List<CidrBlock> getAddresses() {
        return addresses;
    }

    /** Returns the {@link HeapSizes} of the identities. */
    public long getSizeBytes() {
        return identities.stream().mapToLong(Identity::getSizeBytes).sum();
    }
}
