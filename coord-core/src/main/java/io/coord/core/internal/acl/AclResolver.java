package io.coord.core.internal.acl;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Validates the ACL in a client request and converts it to the ACL that the node stores. */
public final class AclResolver {
    /** Limits the expansion of {@code auth} entries, each of which yields one entry per authenticated identity. */
    private static final int MAX_EXPANDED_CHARACTERS = 1 << 20;

    private AclResolver() {}

    /**
     * Removes duplicate entries and replaces each {@code auth} entry with the authenticated identities of
     * {@code authContext}.
     *
     * @return the resolved ACL, or null if {@code requestedAcl} is invalid
     */
    public static @Nullable List<AclEntry> resolveAcl(
            @Nullable List<AclEntry> requestedAcl, AuthContext authContext, Set<String> extraSchemes) {
        if (AclEntry.OPEN.equals(requestedAcl)) {
            return AclEntry.OPEN;
        }
        if (requestedAcl == null || requestedAcl.isEmpty()) {
            return null;
        }
        List<Identity> authenticatedIdentities = authContext.getIdentities().stream()
                .filter(identity -> isAuthenticated(identity, extraSchemes))
                .toList();
        long authenticatedCharacters = authenticatedIdentities.stream()
                .mapToLong(Identity::getCharacterCount)
                .sum();
        long expandedCharacters = 0;
        List<AclEntry> resolvedAcl = new ArrayList<>();
        Set<AclEntry> seenEntries = new TreeSet<>();
        for (AclEntry entry : requestedAcl) {
            if (!seenEntries.add(entry)) {
                continue;
            }
            if (entry.identity().scheme().equals(Identity.AUTH)) {
                expandedCharacters += authenticatedCharacters;
                if (authenticatedIdentities.isEmpty() || expandedCharacters > MAX_EXPANDED_CHARACTERS) {
                    return null;
                }
                authenticatedIdentities.forEach(
                        identity -> resolvedAcl.add(new AclEntry(entry.permissions(), identity)));
            } else if (isValidIdentity(entry.identity(), extraSchemes)) {
                resolvedAcl.add(entry);
            } else {
                return null;
            }
        }
        return resolvedAcl;
    }

    private static boolean isAuthenticated(Identity identity, Set<String> extraSchemes) {
        return identity.scheme().equals(Identity.DIGEST) || isExtraScheme(identity.scheme(), extraSchemes);
    }

    private static boolean isValidIdentity(Identity identity, Set<String> extraSchemes) {
        String id = identity.id();
        return switch (identity.scheme()) {
            case Identity.WORLD -> identity.equals(Identity.ANYONE);
            case Identity.IP -> CidrBlock.parse(id) != null;
            case Identity.DIGEST -> id.split(":", 0).length == 2;
            case Identity.SASL -> extraSchemes.contains(Identity.SASL) && isKerberosName(id);
            // Check only the basic X.500 syntax: the JDK's parser accepts different names in different versions.
            case Identity.X509 -> extraSchemes.contains(Identity.X509) && (id.isEmpty() || id.indexOf('=') > 0);
            default -> isExtraScheme(identity.scheme(), extraSchemes);
        };
    }

    private static boolean isExtraScheme(String scheme, Set<String> extraSchemes) {
        return extraSchemes.contains(scheme) && !scheme.equals(Identity.IP) && !scheme.equals(Identity.SUPER.scheme());
    }

    /** Returns true for a name without a realm, or of the form {@code name[/host]@realm}. */
    private static boolean isKerberosName(String id) {
        int atIndex = id.indexOf('@');
        int slashIndex = id.indexOf('/');
        return atIndex < 0
                || (atIndex == id.lastIndexOf('@') && slashIndex == id.lastIndexOf('/') && slashIndex < atIndex);
    }
}
