/**
 * Builds TLS contexts, and converts client credentials to identities. Only identities enter the replicated log, and
 * ACLs are checked against them.
 */
@NullMarked
package io.coord.server.internal.security;

import org.jspecify.annotations.NullMarked;
