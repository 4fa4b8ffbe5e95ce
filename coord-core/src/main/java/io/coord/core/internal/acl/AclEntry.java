package io.coord.core.internal.acl;

import java.util.List;

/** One entry of an access control list: the permission bits granted to an identity. */
public record AclEntry(int permissions, Identity identity) implements Comparable<AclEntry> {
    public static final int READ = 1;
    public static final int WRITE = 2;
    public static final int CREATE = 4;
    public static final int DELETE = 8;
    public static final int ADMIN = 16;
    public static final int ALL = READ | WRITE | CREATE | DELETE | ADMIN;

    /** Grants all permissions to {@code world:anyone}. Passing this instance makes the equality check fastest. */
    public static final List<AclEntry> OPEN = List.of(new AclEntry(ALL, Identity.ANYONE));

    @Override
    public int compareTo(AclEntry other) {
        int comparison = Integer.compare(permissions, other.permissions);
        return comparison != 0 ? comparison : identity.compareTo(other.identity);
    }
}
