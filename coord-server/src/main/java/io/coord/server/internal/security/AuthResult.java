package io.coord.server.internal.security;

import io.coord.core.internal.acl.Identity;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The result of one auth packet or SASL token. A {@code reason} is for the log, and contains no credentials. */
public sealed interface AuthResult {
    /**
     * The client may continue.
     *
     * @param identities the newly authenticated identities; may be empty
     * @param token the SASL token to send in the reply, or null
     */
    record Accepted(List<Identity> identities, byte @Nullable [] token) implements AuthResult {
        static final Accepted EMPTY = new Accepted(List.of(), null);

        /**
         * Returns a result for {@code identity}. A super user's {@code super} identity comes first, as in ZooKeeper.
         */
        static Accepted of(Identity identity, boolean isSuperUser, byte @Nullable [] token) {
            return new Accepted(isSuperUser ? List.of(Identity.SUPER, identity) : List.of(identity), token);
        }
    }

    /** The client receives an authentication failure, which is fatal to the standard ZooKeeper client. */
    record Rejected(String reason) implements AuthResult {}

    /** The connection is closed without a reply, so that the client retries on this or another member. */
    record Dropped(String reason) implements AuthResult {}
}
