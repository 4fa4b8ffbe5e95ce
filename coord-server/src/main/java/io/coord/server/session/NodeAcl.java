package io.coord.server.session;

import java.util.List;

/**
 * The result of reading a node's access control list.
 *
 * @param acl the entries; password hashes are masked unless the session is permitted to set the ACL
 * @param stat the node's metadata, read atomically with the ACL
 */
public record NodeAcl(List<Acl> acl, Stat stat) {}
