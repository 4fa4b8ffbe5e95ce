package io.coord.server.session;

import static java.util.Objects.requireNonNull;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * One entry of a node's access control list (ACL).
 *
 * @param scheme the authentication scheme, such as {@code world}, {@code digest} or {@code ip}
 * @param id the identity that the entry applies to, in the format of {@code scheme}
 * @param permissions the permissions granted to that identity
 */
public record Acl(String scheme, String id, Set<Permission> permissions) {
    /** Grants all permissions to everyone, like ZooKeeper's {@code OPEN_ACL_UNSAFE}. */
    public static final List<Acl> OPEN = List.of(new Acl("world", "anyone", EnumSet.allOf(Permission.class)));

    /** Grants all permissions to the session's authenticated identities, like ZooKeeper's {@code CREATOR_ALL_ACL}. */
    public static final List<Acl> CREATOR = List.of(new Acl("auth", "", EnumSet.allOf(Permission.class)));

    /** Creates an entry with an immutable copy of {@code permissions}. */
    public Acl {
        requireNonNull(scheme);
        requireNonNull(id);
        permissions = Set.copyOf(permissions);
    }

    /** A permission that an ACL entry can grant on a node. */
    public enum Permission {
        /** Permits reading the node's data and listing its children. */
        READ,
        /** Permits setting the node's data. */
        WRITE,
        /** Permits creating children of the node. */
        CREATE,
        /** Permits deleting children of the node. */
        DELETE,
        /** Permits setting the node's ACL. */
        ADMIN
    }
}
