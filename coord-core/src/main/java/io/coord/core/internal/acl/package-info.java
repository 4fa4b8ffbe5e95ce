/** Identities, access control lists and the permission check. */
@NullMarked
package io.coord.core.internal.acl;

import org.jspecify.annotations.NullMarked;
